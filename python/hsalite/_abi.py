"""The C headers' enums, structs and functions, in ctypes. A test holds them against the headers."""

import ctypes
from ctypes import (CFUNCTYPE, POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_size_t,
                    c_uint16, c_uint32, c_uint64, c_void_p)
from enum import IntEnum
from typing import Any

FOREVER = 2**64 - 1
STATUS_INVALID_INDEX = 0x100e
STATUS_TIMEOUT = 0x1f02


class Cause(IntEnum):
    """hsalite_cause"""

    OTHER = 0
    ARGUMENT = 1
    SKIPPED_GPU = 2
    NO_USABLE_GPU = 3
    WAVE = 4
    DISPATCH = 5
    PACKET = 6
    MEMORY_FAULT = 7
    CORRUPT_MEMORY = 8
    RESET = 9


class MemoryKind(IntEnum):
    """hsalite_memory_kind"""

    HOST = 0
    DEVICE = 1
    GUARDED = 2


class ArgumentKind(IntEnum):
    """hsalite_argument_kind"""

    VALUE = 0
    POINTER = 1
    LDS = 2
    OTHER = 3


class EventKind(IntEnum):
    """hsalite_debug_event_kind"""

    WAVE_STOPPED = 0
    WAVE_ENDED = 1
    MEMORY_FAULT = 2
    CODE_LOADED = 3
    CODE_UNLOADED = 4
    DISPATCH_STARTED = 5
    DISPATCH_ENDED = 6


class Stop(IntEnum):
    """hsalite_stop_reason"""

    NONE = 0
    BREAKPOINT = 1
    STEP = 2
    WATCHPOINT = 3
    TRAP = 4
    ABORT = 5
    MATH_ERROR = 6
    ILLEGAL_INSTRUCTION = 7
    MEMORY_FAULT = 8
    APERTURE_VIOLATION = 9


class Register(IntEnum):
    """hsalite_register"""

    SGPR = 0
    VGPR = 1
    AGPR = 2
    TTMP = 3
    PC = 4
    EXEC = 5
    VCC = 6
    M0 = 7
    STATUS = 8
    MODE = 9
    TRAPSTS = 10
    SCC = 11
    STATE_PRIV = 12
    EXCP_FLAG_PRIV = 13
    EXCP_FLAG_USER = 14
    TRAP_CTRL = 15


class Space(IntEnum):
    """hsalite_address_space"""

    GLOBAL = 0
    LDS = 1
    SCRATCH = 2
    GENERIC = 3


class Watch(IntEnum):
    """hsalite_watch_kind"""

    WRITES = 0
    READS = 1
    ALL = 2


class TypeKind(IntEnum):
    """hsalite_type_kind"""

    OTHER = 0
    SIGNED = 1
    UNSIGNED = 2
    BOOL = 3
    ENUM = 4
    FLOAT = 5
    POINTER = 6
    ARRAY = 7
    STRUCT = 8


class Sized(ctypes.Structure):
    """A struct that begins with its own size."""

    def __init__(self, **members: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **members)


class Handle(ctypes.Structure):
    """hsa_agent_t"""

    _fields_ = [("handle", c_uint64)]


class Packet(ctypes.Structure):
    """hsa_kernel_dispatch_packet_t"""

    _fields_ = [("header", c_uint16), ("setup", c_uint16), ("workgroup_size_x", c_uint16),
                ("workgroup_size_y", c_uint16), ("workgroup_size_z", c_uint16),
                ("reserved0", c_uint16), ("grid_size_x", c_uint32), ("grid_size_y", c_uint32),
                ("grid_size_z", c_uint32), ("private_segment_size", c_uint32),
                ("group_segment_size", c_uint32), ("kernel_object", c_uint64),
                ("kernarg_address", c_void_p), ("reserved2", c_uint64),
                ("completion_signal", Handle)]


class FaultBuffer(ctypes.Structure):
    """hsalite_fault_buffer"""

    _fields_ = [("address", c_uint64), ("size", c_uint64), ("is_freed", c_bool)]


class Failure(Sized):
    """hsalite_failure"""

    _fields_ = [("size", c_uint32), ("status", c_uint32), ("cause", c_uint32),
                ("message", c_char_p), ("problem", c_char_p), ("remedy", c_char_p),
                ("function", c_char_p), ("argument", c_char_p), ("gpu", Handle),
                ("kernel", c_char_p), ("page", c_uint64), ("buffer_count", c_uint32),
                ("buffers", FaultBuffer * 3), ("pc", c_uint64), ("exec", c_uint64),
                ("knows_group", c_bool), ("group", c_uint32 * 3), ("index_in_group", c_uint32)]


class KernelInfo(Sized):
    """hsalite_kernel_info"""

    _fields_ = [("size", c_uint32), ("wavefront_size", c_uint32), ("symbol_name", c_char_p),
                ("symbol", Handle), ("argument_count", c_uint32),
                ("describes_arguments", c_bool), ("makes_host_calls", c_bool)]


class ArgumentInfo(Sized):
    """hsalite_argument_info"""

    _fields_ = [("size", c_uint32), ("kind", c_uint32), ("name", c_char_p),
                ("type_name", c_char_p), ("value_size", c_uint32)]


class Argument(ctypes.Structure):
    """hsalite_argument"""

    _fields_ = [("value", c_void_p), ("size", c_size_t)]


class LaunchOptions(Sized):
    """hsalite_launch_options"""

    _fields_ = [("size", c_uint32), ("grid", c_uint32 * 3), ("block", c_uint32 * 3),
                ("lds_size", c_uint32), ("stack_size", c_uint32)]


class DebugCode(Sized):
    """hsalite_debug_code"""

    _fields_ = [("size", c_uint32), ("id", c_uint64), ("gpu", Handle), ("address", c_uint64),
                ("length", c_uint64), ("load_delta", c_uint64), ("uri", c_char_p),
                ("file", c_void_p), ("file_size", c_size_t)]


class DebugPlace(Sized):
    """hsalite_debug_place"""

    _fields_ = [("size", c_uint32), ("code", c_uint64), ("in_file", c_uint64),
                ("symbol", c_char_p), ("offset", c_uint64)]


class DebugEvent(Sized):
    """hsalite_debug_event"""

    _fields_ = [("size", c_uint32), ("kind", c_uint32), ("gpu", Handle), ("wave", c_uint64),
                ("code", c_uint64), ("queue", c_void_p), ("dispatch", c_uint64),
                ("kernel_entry", c_uint64), ("packet", Packet)]


class DebugWave(Sized):
    """hsalite_debug_wave"""

    _fields_ = [("size", c_uint32), ("reason", c_uint32), ("id", c_uint64), ("point", c_uint64),
                ("pc", c_uint64), ("exec", c_uint64), ("gpu", Handle), ("queue", c_void_p),
                ("lanes", c_uint32), ("sgprs", c_uint32), ("vgprs", c_uint32),
                ("agprs", c_uint32), ("lds_size", c_uint32), ("scratch_size", c_uint32),
                ("knows_dispatch", c_bool), ("dispatch", c_uint64), ("kernel_entry", c_uint64),
                ("group", c_uint32 * 3), ("index_in_group", c_uint32), ("packet", Packet),
                ("lds_aperture", c_uint64), ("scratch_aperture", c_uint64),
                ("processor", c_char_p)]


class DebugItem(Sized):
    """hsalite_debug_item"""

    _fields_ = [("size", c_uint32), ("local", c_uint32 * 3), ("global", c_uint32 * 3),
                ("group", c_uint32 * 3), ("group_size", c_uint32 * 3), ("groups", c_uint32 * 3)]


class Line(ctypes.Structure):
    """hsalite_line"""

    _fields_ = [("path", c_char_p), ("number", c_uint32)]


class Frame(ctypes.Structure):
    """hsalite_frame"""

    _fields_ = [("pc", c_uint64), ("entry", c_uint64), ("function", c_char_p), ("line", Line),
                ("inlined_copy", c_uint64), ("is_toolchain", c_bool)]


class Backtrace(Sized):
    """hsalite_backtrace"""

    _fields_ = [("size", c_uint32), ("count", c_uint32), ("frames", POINTER(POINTER(Frame))),
                ("first_of_user", c_uint32), ("cut_short", c_char_p)]


class Scope(ctypes.Structure):
    """hsalite_scope"""

    _fields_ = [("wave", c_uint64), ("lane", c_uint32), ("frame", c_uint32)]


class Value(Sized):
    """hsalite_value"""

    _fields_ = [("size", c_uint32), ("kind", c_uint32), ("name", c_char_p), ("type", c_char_p),
                ("text", c_char_p), ("bytes", c_uint64), ("is_known", c_bool),
                ("integer", c_uint64), ("real", c_double), ("pointed_space", c_uint32),
                ("pointed_address", c_uint64), ("is_in_memory", c_bool), ("space", c_uint32),
                ("address", c_uint64), ("is_argument", c_bool), ("is_per_lane", c_bool),
                ("names_lanes", c_bool), ("used_length", c_size_t)]


class Instruction(Sized):
    """hsalite_instruction"""

    _fields_ = [("size", c_uint32), ("length", c_uint32), ("text", c_char * 256)]


OutputCallback = CFUNCTYPE(None, c_void_p, c_int, c_void_p, c_size_t)

# What a function returns, and then its parameters.
Signatures = dict[str, tuple[Any, ...]]
Status = Enum = c_uint32
Object = c_void_p

RUNTIME: Signatures = {
    "hsa_init": (Status,),
    "hsa_shut_down": (Status,),
    "hsa_memory_copy": (Status, c_void_p, c_void_p, c_size_t),
    "hsa_memory_free": (Status, c_void_p),
    "hsa_amd_memory_lock": (Status, c_void_p, c_size_t, POINTER(Handle), c_int, POINTER(c_void_p)),
    "hsa_amd_memory_unlock": (Status, c_void_p),

    "hsalite_version": (c_char_p,),
    "hsalite_last_failure": (Status, POINTER(Failure)),
    "hsalite_services_set_output": (Status, Object, OutputCallback, c_void_p),

    "hsalite_gpu_open": (Status, c_uint32, POINTER(Object)),
    "hsalite_gpu_close": (None, Object),
    "hsalite_gpu_agent": (Handle, Object),
    "hsalite_gpu_services": (Object, Object),
    "hsalite_allocate": (Status, Object, Enum, c_size_t, POINTER(c_void_p)),
    "hsalite_module_load_file": (Status, Object, c_char_p, POINTER(Object)),
    "hsalite_module_load_memory": (Status, Object, c_void_p, c_size_t, POINTER(Object)),
    "hsalite_module_unload": (None, Object),
    "hsalite_module_find_variable": (Status, Object, c_char_p, POINTER(c_void_p),
                                     POINTER(c_size_t)),
    "hsalite_module_find_kernel": (Status, Object, c_char_p, POINTER(Object)),
    "hsalite_module_kernel_at": (Object, Object, c_uint32),
    "hsalite_kernel_get_info": (Status, Object, POINTER(KernelInfo)),
    "hsalite_kernel_get_argument": (Status, Object, c_uint32, POINTER(ArgumentInfo)),
    "hsalite_launch": (Status, Object, POINTER(LaunchOptions), POINTER(Argument), c_uint32),
    "hsalite_wait": (Status, Object, c_uint64),
    "hsalite_gpu_time_launches": (Status, Object, c_bool),
    "hsalite_gpu_last_duration": (Status, Object, POINTER(c_uint64)),

    "hsalite_debug_attach": (Status, POINTER(Object)),
    "hsalite_debug_detach": (None, Object),
    "hsalite_debug_open_core": (Status, c_char_p, POINTER(Object)),
    "hsalite_debug_code_at": (Status, Object, c_uint32, POINTER(DebugCode)),
    "hsalite_debug_locate": (Status, Object, c_uint64, POINTER(DebugPlace)),
    "hsalite_debug_instruction_length": (Status, Object, c_uint64, POINTER(c_uint32)),
    "hsalite_debug_follow_dispatches": (Status, Object, c_bool),
    "hsalite_debug_wait": (Status, Object, c_uint64, POINTER(DebugEvent)),
    "hsalite_debug_descriptor": (c_int, Object),
    "hsalite_debug_stop": (Status, Object, c_void_p),
    "hsalite_debug_resume": (Status, Object),
    "hsalite_debug_step": (Status, Object, c_uint64, c_uint64, POINTER(DebugEvent)),
    "hsalite_debug_advance": (Status, Object, c_uint64, c_uint64, POINTER(DebugEvent)),
    "hsalite_debug_kill": (Status, Object, c_uint64),
    "hsalite_debug_wave_at": (Status, Object, c_uint32, POINTER(DebugWave)),
    "hsalite_debug_find_wave": (Status, Object, c_uint64, POINTER(DebugWave)),
    "hsalite_debug_work_item": (Status, Object, c_uint64, c_uint32, POINTER(DebugItem)),
    "hsalite_debug_read_register": (Status, Object, c_uint64, Enum, c_uint32, c_uint32,
                                    POINTER(c_uint64)),
    "hsalite_debug_write_register": (Status, Object, c_uint64, Enum, c_uint32, c_uint32, c_uint64),
    "hsalite_debug_read_memory": (Status, Object, Enum, c_uint64, c_uint32, c_uint64, c_void_p,
                                  c_size_t),
    "hsalite_debug_write_memory": (Status, Object, Enum, c_uint64, c_uint32, c_uint64, c_void_p,
                                   c_size_t),
    "hsalite_debug_break_at": (Status, Object, c_uint64, POINTER(c_uint64)),
    "hsalite_debug_break_at_symbol": (Status, Object, c_char_p, c_uint64, POINTER(c_uint64)),
    "hsalite_debug_watch": (Status, Object, c_uint64, c_uint64, Enum, POINTER(c_uint64)),
    "hsalite_debug_remove": (Status, Object, c_uint64),
}

SOURCE: Signatures = {
    "hsalite_source_error": (c_char_p,),
    "hsalite_source_open": (Status, Object, POINTER(Object)),
    "hsalite_source_close": (None, Object),
    "hsalite_source_lines": (Object, Object, c_uint64),
    "hsalite_lines_find": (Status, Object, c_char_p, POINTER(c_uint32),
                           POINTER(POINTER(c_uint64)), POINTER(c_size_t)),
    "hsalite_source_backtrace": (Status, Object, c_uint64, POINTER(Backtrace)),
    "hsalite_source_variable_at": (Status, Object, POINTER(Scope), c_uint32, c_char,
                                   POINTER(Value)),
    "hsalite_source_evaluate": (Status, Object, POINTER(Scope), c_char_p, c_char, POINTER(Value)),
    "hsalite_source_test": (Status, Object, POINTER(Scope), c_uint64, c_char_p, POINTER(c_uint64)),
    "hsalite_source_instruction": (Status, Object, c_uint64, POINTER(Instruction)),
    "hsalite_source_assign": (Status, Object, POINTER(Scope), c_uint64, c_char_p),
}
