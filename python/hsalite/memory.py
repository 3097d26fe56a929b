"""Memory that a kernel can reach: Python's own arrays, pinned where they are, and VRAM."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

from ._library import Error, runtime, unsigned

# Anything with Python's buffer protocol. Before Python 3.12, that has no type.
Array = Any
AnArray = TypeVar("AnArray")


def view_of(array: Array) -> memoryview:
    try:
        view = memoryview(array)
    except TypeError:
        raise TypeError(f"cannot give a {type(array).__name__} to the GPU: it is no block of "
                        "bytes. Use a NumPy array, an array.array or a bytearray.") from None
    if not view.c_contiguous:
        raise ValueError("cannot give this array to the GPU: its elements do not follow each "
                         "other in C's order. Use numpy.ascontiguousarray().")
    if view.format == "O" or view.format[0] in ">!":
        raise ValueError("cannot give this array to the GPU: it holds Python objects or "
                         "big-endian numbers. Convert it, as with astype('float32').")
    return view


def bytes_of(view: memoryview) -> "ctypes.Array[ctypes.c_char]":
    """The view's own bytes, which cannot move while the result lives; a copy if it is read-only."""
    kind = ctypes.c_char * view.nbytes
    return kind.from_buffer_copy(view) if view.readonly else kind.from_buffer(view)


class Pins:
    """Arrays that are locked for the GPUs. Each is kept alive meanwhile."""

    def __init__(self) -> None:
        self._pins: dict[tuple[int, int], tuple[object, int]] = {}

    def add(self, view: memoryview) -> int:
        """Gives the GPUs' address, which need not be the host's."""
        if not view.nbytes:
            return 0
        data = bytes_of(view)
        place = ctypes.addressof(data), view.nbytes
        if place not in self._pins:
            address = ctypes.c_void_p()
            runtime.call("hsa_amd_memory_lock", *place, None, 0, ctypes.byref(address))
            self._pins[place] = data, address.value or 0
        return self._pins[place][1]

    def take_all(self) -> "Pins":
        taken = Pins()
        taken._pins, self._pins = self._pins, {}
        return taken

    def absorb(self, other: "Pins") -> None:
        for place in other._pins.keys() & self._pins.keys():
            runtime.call("hsa_amd_memory_unlock", place[0])  # it was locked twice
        self._pins |= other._pins

    def release(self) -> None:
        while self._pins:
            (address, _), _kept_until_unlocked = self._pins.popitem()
            runtime.call("hsa_amd_memory_unlock", address)


class Buffer:
    """Bytes in VRAM, from Gpu.allocate(), Gpu.upload() or Module.variable()."""

    def __init__(self, address: int, size: int, *, check: Callable[[], object],
                 wait: Callable[[], None], is_allocation: bool) -> None:
        self.size = size
        self._address: int | None = address
        self._check_owner, self._wait, self._is_allocation = check, wait, is_allocation

    @property
    def address(self) -> int:
        self._check_owner()
        if self._address is None:
            raise Error("cannot use this Buffer: it is freed. Call free() after the last use.")
        return self._address

    def _ready_at(self, offset: int, size: int) -> int:
        if unsigned(offset, 64, "an offset") + size > self.size:
            raise ValueError(f"cannot copy {size} bytes at offset {offset}: the buffer has only "
                             f"{self.size}. Use a smaller array.")
        self._wait()
        return self.address + offset

    def write(self, array: Array, offset: int = 0) -> None:
        """Waits for the GPU's launches, and copies the array here."""
        data = bytes_of(view_of(array))
        runtime.call("hsa_memory_copy", self._ready_at(offset, len(data)), data, len(data))

    def read_into(self, array: AnArray, offset: int = 0) -> AnArray:
        """Waits for the GPU's launches, fills the array, and returns it."""
        view = view_of(array)
        if view.readonly:
            raise ValueError("cannot read into this array: it is read-only. Use a copy of it.")
        data = bytes_of(view)
        runtime.call("hsa_memory_copy", data, self._ready_at(offset, len(data)), len(data))
        return array

    def read(self) -> bytes:
        return bytes(self.read_into(bytearray(self.size)))

    def free(self) -> None:
        """Waits for the GPU's launches first. Closing the GPU frees its buffers too."""
        if not self._is_allocation:
            raise Error("cannot free this Buffer: it is a module's variable. Unload the module.")
        address = self._ready_at(0, 0)
        self._address = None
        runtime.call("hsa_memory_free", address)
