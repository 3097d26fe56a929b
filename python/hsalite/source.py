"""hsalite/source.h: lines, frames, variables and C expressions. Session and Wave offer them."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from . import _abi
from ._abi import Space, TypeKind
from ._library import Error, Library, c_text, text_of, unsigned

BY_ITS_TYPE = b"\0"  # the format of a value's text


def last_failure(status: int) -> Error:
    error = Error(text_of(library.get("hsalite_source_error")))
    error.status = status
    return error


library: Library = Library("libhsalite-source.so.0", _abi.SOURCE, last_failure)


@dataclass(frozen=True)
class Frame:
    pc: int
    function: str
    path: str
    line: int  # 0, with the path "", if there is none
    is_inlined: bool
    is_toolchain: bool  # it has no line, or one in the headers of the compiler or of HIP
    cut_short: str = ""  # in the last frame: why it is not the kernel's


@dataclass(frozen=True)
class Value:
    kind: TypeKind
    type: str
    text: str
    size: int
    number: int | float | None  # None for an array, a struct, and what is optimised out
    address: int | None  # if it lies in memory
    space: Space  # of that address

    def __str__(self) -> str:
        return self.text


def value_of(value: _abi.Value) -> Value:
    number: int | float | None = value.integer
    if not value.is_known:
        number = None
    elif value.kind == TypeKind.FLOAT:
        number = value.real
    elif value.kind in (TypeKind.SIGNED, TypeKind.ENUM) and value.real < 0:
        number = ctypes.c_int64(value.integer).value
    return Value(TypeKind(value.kind), text_of(value.type), text_of(value.text), value.bytes,
                 number, value.address if value.is_in_memory else None, Space(value.space))


class Source:
    """It is opened by the first use, so that other programs need no libdw."""

    def __init__(self, session: Callable[[], ctypes.c_void_p]) -> None:
        self._session = session
        self._opened = ctypes.c_void_p()

    @property
    def _handle(self) -> ctypes.c_void_p:
        session = self._session()
        if not self._opened:
            library.call("hsalite_source_open", session, ctypes.byref(self._opened))
        return self._opened

    def close(self) -> None:
        if self._opened:
            library.get("hsalite_source_close", self._opened)

    def find_line(self, code: int, file: str, line: int) -> list[int]:
        """The addresses are the ELF file's own."""
        number = ctypes.c_uint32(unsigned(line, 32, "a line"))
        addresses, found = ctypes.POINTER(ctypes.c_uint64)(), ctypes.c_size_t()
        library.call("hsalite_lines_find", library.get("hsalite_source_lines", self._handle, code),
                     c_text(file), ctypes.byref(number), ctypes.byref(addresses),
                     ctypes.byref(found))
        return [addresses[index] for index in range(found.value)]

    def disassemble(self, address: int) -> str:
        instruction = _abi.Instruction()
        library.call("hsalite_source_instruction", self._handle, address, instruction)
        return text_of(instruction.text)

    def backtrace(self, wave: int) -> list[Frame]:
        trace = _abi.Backtrace()
        library.call("hsalite_source_backtrace", self._handle, wave, trace)
        frames = [trace.frames[index].contents for index in range(trace.count)]
        return [Frame(frame.pc, text_of(frame.function), text_of(frame.line.path),
                      frame.line.number, bool(frame.inlined_copy), frame.is_toolchain,
                      text_of(trace.cut_short) if frame is frames[-1] else "")
                for frame in frames]

    def variables(self, scope: _abi.Scope) -> dict[str, Value]:
        found: dict[str, Value] = {}
        value = _abi.Value()
        for index in count():
            if not library.has_item("hsalite_source_variable_at", self._handle, scope, index,
                                    BY_ITS_TYPE, value):
                break
            found.setdefault(text_of(value.name), value_of(value))  # the innermost hides the rest
        return found

    def evaluate(self, scope: _abi.Scope, expression: str) -> Value:
        value, text = _abi.Value(), c_text(expression)
        library.call("hsalite_source_evaluate", self._handle, scope, text, BY_ITS_TYPE, value)
        if text[value.used_length:].strip():
            raise Error(f"cannot evaluate {expression!r}: it is an assignment. Use assign(), or "
                        "compare with ==.")
        return value_of(value)

    def test(self, scope: _abi.Scope, lanes: int, condition: str) -> int:
        met = ctypes.c_uint64()
        library.call("hsalite_source_test", self._handle, scope, lanes, c_text(condition),
                     ctypes.byref(met))
        return met.value

    def assign(self, scope: _abi.Scope, lanes: int, assignment: str) -> None:
        library.call("hsalite_source_assign", self._handle, scope, lanes, c_text(assignment))
