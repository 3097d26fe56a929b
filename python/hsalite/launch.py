"""hsalite/launch.h: open a GPU, load a code object, launch, wait."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, takewhile

from . import _abi
from ._abi import ArgumentKind
from ._library import Error, Owner, c_text, runtime, text_of, unsigned, wait_in_slices
from .memory import Array, Buffer, Pins, bytes_of, view_of

Extent = int | Sequence[int]


class Gpu(Owner):
    """A GPU, with a queue on which launches run in order. Closing it ends whatever still runs."""

    def __init__(self, index: int = 0) -> None:
        handle = ctypes.c_void_p()
        runtime.call("hsalite_gpu_open", index, ctypes.byref(handle))
        super().__init__(handle)
        self._launched_with, self._pinned = Pins(), Pins()
        self._buffers: list[Buffer] = []
        self._callbacks: list[object] = []
        self.agent: int = runtime.get("hsalite_gpu_agent", handle).handle

    def _release(self, handle: ctypes.c_void_p) -> None:
        # Memory may go only once the kernels have ended, and must go before the runtime does.
        runtime.call("hsa_init")
        runtime.get("hsalite_gpu_close", handle)
        self._launched_with.release()
        self._pinned.release()
        for buffer in self._buffers:
            if buffer._address is not None:
                runtime.call("hsa_memory_free", buffer._address)
        runtime.call("hsa_shut_down")

    def load(self, code: str | os.PathLike[str] | bytes) -> "Module":
        """Takes the path or the bytes of a code object, a bundle or a HIP program."""
        module = ctypes.c_void_p()
        if isinstance(code, bytes):
            runtime.call("hsalite_module_load_memory", self._handle, code, len(code),
                         ctypes.byref(module))
        else:
            runtime.call("hsalite_module_load_file", self._handle, c_text(code),
                         ctypes.byref(module))
        return Module(self, module)

    def allocate(self, size: int, *, guarded: bool = False) -> Buffer:
        """Bytes of VRAM. If they are guarded, even a short overrun faults."""
        address = ctypes.c_void_p()
        kind = _abi.MemoryKind.GUARDED if guarded else _abi.MemoryKind.DEVICE
        runtime.call("hsalite_allocate", self._handle, kind, size, ctypes.byref(address))
        self._buffers.append(Buffer(address.value or 0, size, check=self._require_open,
                                    wait=self.wait, is_allocation=True))
        return self._buffers[-1]

    def upload(self, array: Array, *, guarded: bool = False) -> Buffer:
        """A copy of the array in VRAM."""
        buffer = self.allocate(view_of(array).nbytes, guarded=guarded)
        buffer.write(array)
        return buffer

    def address_of(self, array: Array) -> int:
        """Where kernels find the array, which stays pinned until the GPU is closed."""
        view = view_of(array)
        if view.readonly:
            raise ValueError("cannot pin this array: it is read-only. Use a copy of it.")
        self._require_open()
        return self._pinned.add(view)

    def wait(self, timeout: float | None = None) -> None:
        """Waits, for at most so many seconds, for the launches so far. Raises the first failure."""
        # Another thread may launch meanwhile, and its arrays have to stay.
        pins = self._launched_with.take_all()
        try:
            wait_in_slices(lambda ns: runtime.call("hsalite_wait", self._handle, ns), timeout,
                           "the GPU's launches")
        except BaseException:
            self._launched_with.absorb(pins)
            raise
        pins.release()

    def on_output(self, callback: Callable[[int, str], object]) -> None:
        """Sends each printf to callback(stream, text), on a thread of the runtime."""
        function = _abi.OutputCallback(lambda _, stream, text, length: callback(
            stream, ctypes.string_at(text, length).decode(errors="replace")))
        self._callbacks.append(function)  # an earlier one may still be running
        runtime.call("hsalite_services_set_output",
                     runtime.get("hsalite_gpu_services", self._handle), function, None)

    def time_launches(self, is_timing: bool = True) -> None:
        runtime.call("hsalite_gpu_time_launches", self._handle, is_timing)

    def last_duration(self) -> float:
        """After a wait: the seconds that the last timed launch took, by the GPU's clock."""
        ns = ctypes.c_uint64()
        runtime.call("hsalite_gpu_last_duration", self._handle, ctypes.byref(ns))
        return ns.value / 1e9


class Module:
    """A code object, loaded on one GPU."""

    def __init__(self, gpu: Gpu, handle: ctypes.c_void_p) -> None:
        self.gpu = gpu
        self._loaded_handle: ctypes.c_void_p | None = handle

    def _require_loaded(self) -> ctypes.c_void_p:
        self.gpu._require_open()
        if self._loaded_handle is None:
            raise Error("cannot use this Module, or what came from it: it has been unloaded. "
                        "Load it again.")
        return self._loaded_handle

    @property
    def _handle(self) -> ctypes.c_void_p:
        return self._require_loaded()

    def kernel(self, name: str) -> "Kernel":
        """By its linker's name, or its C++ name without the parameters."""
        kernel = ctypes.c_void_p()
        runtime.call("hsalite_module_find_kernel", self._handle, c_text(name), ctypes.byref(kernel))
        return Kernel(self, kernel)

    def kernels(self) -> list["Kernel"]:
        handles = (runtime.get("hsalite_module_kernel_at", self._handle, i) for i in count())
        return [Kernel(self, ctypes.c_void_p(handle)) for handle in takewhile(bool, handles)]

    def variable(self, name: str) -> Buffer:
        address, size = ctypes.c_void_p(), ctypes.c_size_t()
        runtime.call("hsalite_module_find_variable", self._handle, c_text(name),
                     ctypes.byref(address), ctypes.byref(size))
        return Buffer(address.value or 0, size.value, check=self._require_loaded,
                      wait=self.gpu.wait, is_allocation=False)

    def unload(self) -> None:
        """Lets the GPU's launches finish first."""
        handle, self._loaded_handle = self._handle, None
        runtime.get("hsalite_module_unload", handle)


@dataclass(frozen=True)
class Parameter:
    kind: ArgumentKind
    name: str  # "" if the compiler gave none, and so is the type's
    type_name: str
    size: int


def three_sizes(extent: Extent, what: str) -> tuple[int, ...]:
    sizes = tuple(extent) if isinstance(extent, Sequence) else (extent,)
    # To C, 0 means 1, which would run a work-item on an empty array.
    if not 1 <= len(sizes) <= 3 or 0 in sizes:
        raise ValueError(f"cannot launch with {what}={extent!r}: give one to three sizes above 0")
    return tuple(unsigned(size, 32, f"a size of the {what}") for size in sizes)


class Kernel:
    def __init__(self, module: Module, handle: ctypes.c_void_p) -> None:
        self.module, self._kernel = module, handle
        info = _abi.KernelInfo()
        runtime.call("hsalite_kernel_get_info", handle, info)
        self.name = text_of(info.symbol_name).removesuffix(".kd")
        self.wave_size: int = info.wavefront_size
        self.makes_host_calls: bool = info.makes_host_calls
        self.parameters = [self._parameter(index) for index in range(info.argument_count)]

    def _parameter(self, index: int) -> Parameter:
        info = _abi.ArgumentInfo()
        runtime.call("hsalite_kernel_get_argument", self._kernel, index, info)
        return Parameter(ArgumentKind(info.kind), text_of(info.name), text_of(info.type_name),
                         info.value_size)

    def _encode(self, index: int, argument: object, pins: Pins) -> bytes:
        kind = self.parameters[index].kind if index < len(self.parameters) else None
        refusal = f"cannot launch {self.name!r}: its argument {index + 1}"
        # Exact types, since NumPy's float64 is a float too, and says what it is.
        if type(argument) is int and kind is ArgumentKind.POINTER:
            return bytes(ctypes.c_uint64(unsigned(argument, 64, "an address")))
        if type(argument) in (int, float, bool):
            raise TypeError(f"{refusal} is a plain {type(argument).__name__}, and a code object "
                            "does not say how its kernel reads that. Give it a type, as in "
                            "hsalite.i32(3), hsalite.f32(1.5) or numpy.float32(1.5).")
        view = None if argument is None or isinstance(argument, Buffer) else view_of(argument)
        if view is not None and view.ndim == 0:
            return view.tobytes()
        if kind not in (None, ArgumentKind.POINTER):
            raise TypeError(f"{refusal} is no pointer, so it takes neither an array, a Buffer nor "
                            "None. Pass a typed number or a ctypes.Structure.")
        if view is not None:
            return bytes(ctypes.c_uint64(pins.add(view)))
        return bytes(ctypes.c_uint64(argument.address if isinstance(argument, Buffer) else 0))

    def launch(self, *arguments: object, grid: Extent = 1, block: Extent = 1, lds_size: int = 0,
               stack_size: int = 0) -> None:
        """Queues the kernel and returns. The grid counts work-items, and not blocks.

        The kernel works on an array in place, so leave that alone until Gpu.wait() has returned.
        """
        self.module._require_loaded()
        options = _abi.LaunchOptions(
            grid=three_sizes(grid, "grid"), block=three_sizes(block, "block"),
            lds_size=unsigned(lds_size, 32, "lds_size"),
            stack_size=unsigned(stack_size, 32, "stack_size"))
        if sys.stdout:
            sys.stdout.flush()  # what Python has printed belongs before what the kernel prints
        pins = Pins()
        try:
            values = [bytes_of(memoryview(self._encode(index, argument, pins)))
                      for index, argument in enumerate(arguments)]
            places = (_abi.Argument * len(values))(
                *(_abi.Argument(ctypes.addressof(value), len(value)) for value in values))
            runtime.call("hsalite_launch", self._kernel, options, places, len(places))
        finally:
            # Only now, or another thread's wait could unpin them before the launch.
            self.module.gpu._launched_with.absorb(pins)
