"""hsalite/debug.h: stop waves, look at them, change them, and let them go on."""

import ctypes
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from . import _abi
from ._abi import EventKind, Register, Space, Stop, Watch
from ._library import (Error, Owner, Timeout, c_text, nanoseconds, runtime, text_of, unsigned,
                       wait_in_slices)
from .launch import Gpu
from .memory import Array, bytes_of, view_of
from .source import Frame, Source, Value

Triple = tuple[int, int, int]
# How long Session.stops() waits for an event before it asks whether the launches have finished.
POLL_SECONDS = 0.002


def triple(numbers: Any) -> Triple:
    return numbers[0], numbers[1], numbers[2]


@dataclass(frozen=True)
class Code:
    """A loaded code object."""

    id: int
    address: int
    length: int
    load_delta: int  # a loaded address minus the file's own
    uri: str


@dataclass(frozen=True)
class Place:
    code: int
    in_file: int  # the address as llvm-objdump shows it
    symbol: str
    offset: int

    def __str__(self) -> str:
        return f"{self.symbol}+{self.offset:#x}"


@dataclass(frozen=True)
class Dispatch:
    index: int  # of the packet, in its queue
    kernel_entry: int
    grid: Triple
    block: Triple
    arguments: int  # their address


def dispatch_of(known: _abi.DebugEvent | _abi.DebugWave) -> Dispatch:
    packet = known.packet
    return Dispatch(known.dispatch, known.kernel_entry,
                    (packet.grid_size_x, packet.grid_size_y, packet.grid_size_z),
                    (packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z),
                    packet.kernarg_address or 0)


@dataclass(frozen=True)
class Item:
    """The work-item that a lane runs."""

    in_group: Triple  # threadIdx
    group: Triple  # blockIdx
    in_grid: Triple


@dataclass(frozen=True)
class Event:
    kind: EventKind
    wave: int  # its id, or 0
    code: int  # likewise
    dispatch: Dispatch | None


def event_of(event: _abi.DebugEvent) -> Event:
    has_dispatch = event.kind in (EventKind.DISPATCH_STARTED, EventKind.DISPATCH_ENDED)
    return Event(EventKind(event.kind), event.wave, event.code,
                 dispatch_of(event) if has_dispatch else None)


class Session(Owner):
    """Attaches to this process, or opens a core file. Closing it lets every wave go on."""

    def __init__(self, core: str | os.PathLike[str] | None = None) -> None:
        handle = ctypes.c_void_p()
        if core is None:
            runtime.call("hsalite_debug_attach", ctypes.byref(handle))
        else:
            runtime.call("hsalite_debug_open_core", c_text(core), ctypes.byref(handle))
        super().__init__(handle)
        self._source = Source(self._require_open)

    def _release(self, handle: ctypes.c_void_p) -> None:
        self._source.close()
        runtime.get("hsalite_debug_detach", handle)

    def _call(self, name: str, *arguments: object) -> None:
        runtime.call(f"hsalite_debug_{name}", self._handle, *arguments)

    def _ask_number(self, name: str, *arguments: object) -> int:
        number = ctypes.c_uint64()
        self._call(name, *arguments, ctypes.byref(number))
        return number.value

    # Code

    def code_objects(self) -> list[Code]:
        found: list[Code] = []
        code = _abi.DebugCode()
        while runtime.has_item("hsalite_debug_code_at", self._handle, len(found), code):
            found.append(Code(code.id, code.address, code.length, code.load_delta,
                              text_of(code.uri)))
        return found

    def locate(self, address: int) -> Place:
        place = _abi.DebugPlace()
        self._call("locate", address, place)
        return Place(place.code, place.in_file, text_of(place.symbol), place.offset)

    def instruction(self, address: int) -> bytes:
        """The machine code of the instruction that begins there."""
        length = ctypes.c_uint32()
        self._call("instruction_length", address, ctypes.byref(length))
        return self.read(address, length.value)

    def disassemble(self, address: int) -> str:
        """Its text, which needs libLLVM."""
        return self._source.disassemble(address)

    # Breakpoints and watchpoints. Wave.point tells which one has stopped a wave.

    def break_at(self, where: int | str, offset: int = 0) -> int:
        """At an address, or at a function's linker's name, also in code that is loaded later."""
        if isinstance(where, str):
            return self._ask_number("break_at_symbol", c_text(where), offset)
        return self._ask_number("break_at", where + offset)

    def break_at_line(self, file: str, line: int) -> list[int]:
        """In the code that is loaded now. The file is the end of a path."""
        points = [self.break_at(address + code.load_delta) for code in self.code_objects()
                  for address in self._source.find_line(code.id, file, line)]
        if not points:
            raise Error(f"cannot break at line {line} of {file!r}: no loaded code comes from there "
                        "or further down. Compile it with -g, and load it first.")
        return points

    def watch(self, address: int, size: int, kind: Watch = Watch.WRITES) -> int:
        """The hardware covers a whole aligned block, of at least 64 bytes."""
        return self._ask_number("watch", address, size, kind)

    def remove(self, point: int) -> None:
        self._call("remove", point)

    # Stopping and going on

    def follow_dispatches(self, follows: bool = True) -> None:
        """Has wait() also give the start and the end of each later dispatch."""
        self._call("follow_dispatches", follows)

    def wait(self, timeout: float | None = None) -> Event:
        """Takes the oldest event, waiting for at most so many seconds."""
        event = _abi.DebugEvent()
        wait_in_slices(lambda ns: self._call("wait", ns, event), timeout, "an event")
        return event_of(event)

    def stops(self, gpu: Gpu) -> Iterator["Wave"]:
        """Gives each wave that stops, and then resumes, until the GPU's launches have finished.

        It ends as Gpu.wait() does, so a fatal stop is first given and then raised.
        """
        while True:
            try:
                event = self.wait(POLL_SECONDS)
            except Timeout:
                self.resume()  # in case an earlier loop was left in the middle of a stop
                try:
                    return gpu.wait(0)
                except Timeout:
                    continue
            if event.kind is EventKind.WAVE_STOPPED:
                yield self.wave(event.wave)
            if event.kind in (EventKind.WAVE_STOPPED, EventKind.MEMORY_FAULT):
                self.resume()

    def stop(self) -> None:
        """Takes all queues off their GPUs, wherever their waves are."""
        self._call("stop", None)

    def resume(self) -> None:
        self._call("resume")

    def fileno(self) -> int:
        """For select(): readable while an event may be waiting."""
        return int(runtime.get("hsalite_debug_descriptor", self._handle))

    # Waves and memory

    def waves(self) -> list["Wave"]:
        """There are waves only between a stop and the next resume."""
        found: list[Wave] = []
        wave = _abi.DebugWave()
        while runtime.has_item("hsalite_debug_wave_at", self._handle, len(found), wave):
            found.append(self._wave_of(wave))
        return found

    def wave(self, id: int) -> "Wave":
        wave = _abi.DebugWave()
        self._call("find_wave", id, wave)
        return self._wave_of(wave)

    def _wave_of(self, wave: _abi.DebugWave) -> "Wave":
        return Wave(self, wave.id, Stop(wave.reason), wave.point, wave.pc, wave.exec,
                    text_of(wave.processor), wave.lanes, wave.sgprs, wave.vgprs, wave.agprs,
                    wave.lds_size, wave.scratch_size,
                    dispatch_of(wave) if wave.knows_dispatch else None,
                    triple(wave.group), wave.index_in_group)

    def _read(self, space: Space, wave: int, lane: int, address: int, size: int) -> bytes:
        data = ctypes.create_string_buffer(unsigned(size, 63, "a size"))
        self._call("read_memory", space, wave, lane, address, data, size)
        return data.raw

    def _write(self, space: Space, wave: int, lane: int, address: int, array: Array) -> None:
        data = bytes_of(view_of(array))
        self._call("write_memory", space, wave, lane, address, data, len(data))

    def read(self, address: int, size: int) -> bytes:
        """Global memory, which needs no stop."""
        return self._read(Space.GLOBAL, 0, 0, address, size)

    def write(self, address: int, array: Array) -> None:
        self._write(Space.GLOBAL, 0, 0, address, array)


@dataclass(frozen=True)
class Wave:
    """The members are as they were when the session gave the wave. The methods ask it anew."""

    session: Session = field(repr=False)
    id: int
    reason: Stop
    point: int
    pc: int
    exec: int
    processor: str
    lanes: int
    sgprs: int
    vgprs: int
    agprs: int
    lds_size: int
    scratch_size: int
    dispatch: Dispatch | None  # without it, the next two mean nothing
    group: Triple
    index_in_group: int

    @property
    def active_lanes(self) -> list[int]:
        return self._lanes_in(self.exec)

    @property
    def place(self) -> Place:
        return self.session.locate(self.pc)

    def _lanes_in(self, mask: int) -> list[int]:
        return [lane for lane in range(self.lanes) if mask >> lane & 1]

    def item(self, lane: int) -> Item:
        item = _abi.DebugItem()
        self.session._call("work_item", self.id, lane, item)
        return Item(triple(item.local), triple(item.group), triple(getattr(item, "global")))

    def register(self, kind: Register, number: int = 0, lane: int = 0) -> int:
        return self.session._ask_number("read_register", self.id, kind, number, lane)

    def set_register(self, kind: Register, number: int = 0, lane: int = 0, *, to: int) -> None:
        self.session._call("write_register", self.id, kind, number, lane, to)

    def read(self, address: int, size: int, space: Space = Space.GENERIC, lane: int = 0) -> bytes:
        return self.session._read(space, self.id, lane, address, size)

    def write(self, address: int, array: Array, space: Space = Space.GENERIC,
              lane: int = 0) -> None:
        self.session._write(space, self.id, lane, address, array)

    def _run(self, how: str, timeout: float) -> "Wave | None":
        event = _abi.DebugEvent()
        self.session._call(how, self.id, nanoseconds(timeout), event)
        return None if event.kind == EventKind.WAVE_ENDED else self.session.wave(self.id)

    def step(self, timeout: float = 10) -> "Wave | None":
        """Runs one instruction. Gives the wave as it is then, or None if it has ended."""
        return self._run("step", timeout)

    def advance(self, timeout: float = 10) -> "Wave | None":
        """As step(), but runs to the wave's next stop."""
        return self._run("advance", timeout)

    def kill(self) -> None:
        """The wave ends at the next resume."""
        self.session._call("kill", self.id)

    # The source. A frame is an index into the backtrace, and the lane is by default the first
    # active one.

    def _scope(self, lane: int | None, frame: int) -> _abi.Scope:
        if lane is None:
            lane = next(iter(self.active_lanes), 0)
        return _abi.Scope(self.id, unsigned(lane, 6, "a lane"), unsigned(frame, 32, "a frame"))

    def backtrace(self) -> list[Frame]:
        """From the inside out."""
        return self.session._source.backtrace(self.id)

    def evaluate(self, expression: str, lane: int | None = None, frame: int = 0) -> Value:
        """A C expression, as `hsalite debug` prints it."""
        return self.session._source.evaluate(self._scope(lane, frame), expression)

    def variables(self, lane: int | None = None, frame: int = 0) -> dict[str, Value]:
        """The frame's arguments and locals."""
        return self.session._source.variables(self._scope(lane, frame))

    def lanes_where(self, condition: str, frame: int = 0) -> list[int]:
        """The active lanes that meet a condition in C."""
        scope = self._scope(None, frame)
        return self._lanes_in(self.session._source.test(scope, self.exec, condition))

    def assign(self, assignment: str, lane: int | None = None, frame: int = 0) -> None:
        """Carries out an assignment in C, such as "a[i] = 2", in one lane."""
        scope = self._scope(lane, frame)
        self.session._source.assign(scope, 1 << scope.lane, assignment)
