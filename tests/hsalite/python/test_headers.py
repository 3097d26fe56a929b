"""The C compiler judges the package's structs, enums and functions by the headers."""

import ctypes
import os
import subprocess
import unittest
from collections.abc import Iterable, Iterator
from enum import IntEnum
from pathlib import Path
from typing import Any

from hsalite import _abi

INCLUDE = Path(__file__).resolve().parents[3] / "include"
HEADERS = ("hsa/hsa_ext_amd.h", "hsalite/launch.h", "hsalite/source.h")
PREFIXES = {"Cause": "CAUSE", "MemoryKind": "MEMORY", "ArgumentKind": "ARGUMENT",
            "EventKind": "EVENT", "Stop": "STOP", "Register": "REGISTER", "Space": "SPACE",
            "Watch": "WATCH", "TypeKind": "TYPE"}

# C cannot take a function's type apart, so the checks are C++. A type's shape is what matters to a
# call: its size, whether it is a float, and for a pointer the size of what it points to, if the
# package says that.
SHAPES = """
template <class T> struct Size { static constexpr long of = sizeof(T); };
template <> struct Size<void> { static constexpr long of = 0; };
template <class T, long size> constexpr bool plain = Size<T>::of == size && !__is_pointer(T) &&
    !__is_floating_point(T);
template <class T, long size> constexpr bool real = Size<T>::of == size && __is_floating_point(T);
template <class T, long> constexpr bool opaque = __is_pointer(T);
template <class T, long size> constexpr bool pointer = false;
template <class T, long size> constexpr bool pointer<T *, size> = sizeof(T) == size;
template <class F> struct Parts;
template <class R, class... P> struct Parts<R(P...)> {
    static constexpr int count = 1 + sizeof...(P);
    template <int i> using At = __type_pack_element<i, R, P...>;
};
"""


def classes(base: type) -> list[Any]:
    return [each for each in vars(_abi).values() if isinstance(each, type)
            and issubclass(each, base) and each.__module__ == _abi.__name__
            and each is not _abi.Sized]


def has_shape(c_type: str, kind: Any) -> str:
    if kind is None:
        return f"plain<{c_type}, 0>"
    if kind in (ctypes.c_void_p, ctypes.c_char_p, _abi.OutputCallback):
        return f"opaque<{c_type}, 0>"
    if issubclass(kind, ctypes._Pointer):
        return f"pointer<{c_type}, {ctypes.sizeof(getattr(kind, '_type_'))}>"
    return f"{'real' if kind is ctypes.c_double else 'plain'}<{c_type}, {ctypes.sizeof(kind)}>"


def claims_on_struct(struct: Any) -> Iterator[str]:
    name = struct.__doc__
    yield f"sizeof({name}) == {ctypes.sizeof(struct)}"
    for member, kind in struct._fields_:
        yield f"__builtin_offsetof({name}, {member}) == {getattr(struct, member).offset}"
        yield has_shape(f"decltype({name}::{member})", kind)


def claims_on_function(name: str, signature: tuple[Any, ...]) -> Iterator[str]:
    yield f"Parts<decltype({name})>::count == {len(signature)}"
    for index, kind in enumerate(signature):
        yield has_shape(f"Parts<decltype({name})>::At<{index}>", kind)


def objections(claims: Iterable[str], more: str = "") -> str:
    text = "".join([*(f"#include <{header}>\n" for header in HEADERS), SHAPES, more,
                    *(f"static_assert({claim});\n" for claim in claims)])
    clang = Path(os.environ["HSALITE_TEST_LLVM"], "clang")
    done = subprocess.run([clang, "-xc++", "-std=c++17", "-fsyntax-only", "-Werror=switch",
                           f"-I{INCLUDE}", "-"], input=text, text=True, capture_output=True)
    return done.stderr if done.returncode else ""


def switch_over(enum: Any) -> str:
    """The compiler objects if the C enum has a value that this lacks."""
    cases = "".join(f"case {each.value}: " for each in enum)
    return f"void over({enum.__doc__} value) {{ switch (value) {{ {cases}; }} }}\n"


class Headers(unittest.TestCase):
    def test_structs_have_the_compilers_layout(self) -> None:
        structs = classes(ctypes.Structure)
        self.assertIn(_abi.DebugWave, structs)
        self.assertFalse(objections(claim for each in structs for claim in claims_on_struct(each)))

    def test_functions_have_the_headers_parameters(self) -> None:
        self.assertFalse(objections(claim for each in (_abi.RUNTIME | _abi.SOURCE).items()
                                    for claim in claims_on_function(*each)))

    def test_enums_have_all_of_the_headers_values(self) -> None:
        enums = classes(IntEnum)
        self.assertEqual(len(enums), len(PREFIXES))
        claims = [f"HSALITE_{PREFIXES[enum.__name__]}_{each.name} == {each.value}"
                  for enum in enums for each in enum]
        claims += [f"HSALITE_FOREVER == {_abi.FOREVER}u",
                   f"HSALITE_STATUS_TIMEOUT == {_abi.STATUS_TIMEOUT}",
                   f"HSA_STATUS_ERROR_INVALID_INDEX == {_abi.STATUS_INVALID_INDEX}"]
        self.assertFalse(objections(claims, "".join(map(switch_over, enums))))

    def test_a_wrong_binding_is_noticed(self) -> None:
        class Swapped(ctypes.Structure):
            """hsalite_scope"""

            _fields_ = [("wave", ctypes.c_uint64), ("frame", ctypes.c_uint32),
                        ("lane", ctypes.c_uint32)]

        short = (_abi.Status, _abi.Object, ctypes.c_uint32)
        said = objections([*claims_on_struct(Swapped), *claims_on_function("hsalite_wait", short)])
        self.assertEqual(said.count("error: static assertion failed"), 3, said)


if __name__ == "__main__":
    unittest.main()
