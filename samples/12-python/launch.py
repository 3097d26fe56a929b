"""Launches the kernel of scale.hip through hsalite/launch.h, with the standard library alone."""

import ctypes
import os
import shutil
import sys
from ctypes import POINTER, byref, c_char_p, c_float, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

MEMORY_HOST = 0
FOREVER = 2**64 - 1
COUNT = 1000


class Options(ctypes.Structure):
    """hsalite_launch_options"""

    _fields_ = [
        ("size", c_uint32),
        ("grid", c_uint32 * 3),
        ("block", c_uint32 * 3),
        ("lds_size", c_uint32),
        ("stack_size", c_uint32),
    ]


class Argument(ctypes.Structure):
    """hsalite_argument"""

    _fields_ = [("value", c_void_p), ("size", c_size_t)]


# Without its parameter types, ctypes would pass every Python integer as a 32-bit int.
PARAMETERS: dict[str, list[type]] = {
    "hsalite_gpu_open": [c_uint32, POINTER(c_void_p)],
    "hsalite_module_load_file": [c_void_p, c_char_p, POINTER(c_void_p)],
    "hsalite_module_find_kernel": [c_void_p, c_char_p, POINTER(c_void_p)],
    "hsalite_allocate": [c_void_p, c_uint32, c_size_t, POINTER(c_void_p)],
    "hsalite_launch": [c_void_p, POINTER(Options), POINTER(Argument), c_uint32],
    "hsalite_wait": [c_void_p, c_uint64],
}


class HsaliteError(Exception):
    """A call has failed. The text says why, and what to do."""


class Hsalite:
    """The library, which lies beside the hsalite command in a build and in an installation."""

    def __init__(self) -> None:
        command = shutil.which("hsalite")
        if command is None:
            raise HsaliteError("there is no hsalite on PATH. Add the build's bin folder")
        self.library = ctypes.CDLL(str(Path(command).resolve().parents[1] / "lib/libhsalite.so"))
        self.library.hsalite_last_error.restype = c_char_p
        self.library.hsalite_gpu_close.restype = None

    def call(self, name: str, *arguments: object) -> None:
        """Calls a function that returns a status, and turns a failure into an exception."""
        function = getattr(self.library, name)
        function.argtypes = PARAMETERS[name]
        if function(*arguments) != 0:
            raise HsaliteError(self.library.hsalite_last_error().decode())


def scale(hsalite: Hsalite, gpu: c_void_p, path: str, numbers: list[float]) -> list[float]:
    """Multiplies the numbers by 1.5 on the GPU."""
    module, kernel, memory = c_void_p(), c_void_p(), c_void_p()
    hsalite.call("hsalite_module_load_file", gpu, os.fsencode(path), byref(module))
    hsalite.call("hsalite_module_find_kernel", module, b"scale", byref(kernel))

    # The GPU cannot see Python's memory, so Python gets a view of the GPU's.
    array = c_float * len(numbers)
    hsalite.call("hsalite_allocate", gpu, MEMORY_HOST, ctypes.sizeof(array), byref(memory))
    values = ctypes.cast(memory, POINTER(array)).contents
    values[:] = list(numbers)

    # An argument is the address of a value, so each value needs a name that keeps it alive.
    factor = c_float(1.5)
    arguments = (Argument * 2)(
        Argument(ctypes.addressof(memory), ctypes.sizeof(memory)),
        Argument(ctypes.addressof(factor), ctypes.sizeof(factor)),
    )
    options = Options(size=ctypes.sizeof(Options), grid=(len(numbers),), block=(256,))
    hsalite.call("hsalite_launch", kernel, byref(options), arguments, len(arguments))
    hsalite.call("hsalite_wait", gpu, FOREVER)
    return list(values)  # a copy: the view ends when the GPU is closed


def main(path: str) -> None:
    hsalite = Hsalite()
    gpu = c_void_p()
    hsalite.call("hsalite_gpu_open", 0, byref(gpu))
    try:
        scaled = scale(hsalite, gpu, path, [float(i) for i in range(COUNT)])
    finally:
        hsalite.library.hsalite_gpu_close(gpu)
    print(*scaled[:4], "...", scaled[-1])
    print("sum", sum(scaled))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        print("usage: python3 launch.py scale.co", file=sys.stderr)
        sys.exit(2)
    try:
        main(sys.argv[1])
    except HsaliteError as error:
        sys.exit(f"launch.py: {error}")
