"""Runs and debugs AMDGPU kernels through hsalite. docs/python.md is the manual.

    hsalite.simulate(unless_gpu=True)
    values = numpy.arange(1000, dtype="float32")
    with hsalite.Gpu() as gpu:
        gpu.load("scale.co").kernel("scale").launch(values, hsalite.f32(1.5), grid=1000, block=256)
        gpu.wait()
"""

from ctypes import c_double as f64
from ctypes import c_float as f32
from ctypes import c_int8 as i8
from ctypes import c_int16 as i16
from ctypes import c_int32 as i32
from ctypes import c_int64 as i64
from ctypes import c_uint8 as u8
from ctypes import c_uint16 as u16
from ctypes import c_uint32 as u32
from ctypes import c_uint64 as u64

from ._abi import ArgumentKind, Cause, EventKind, Register, Space, Stop, TypeKind, Watch
from ._library import Error, Timeout, version
from .debug import Code, Dispatch, Event, Item, Place, Session, Wave
from .launch import Gpu, Kernel, Module, Parameter
from .memory import Buffer
from .simulator import is_simulated, simulate
from .source import Frame, Value

__all__ = [
    "ArgumentKind", "Buffer", "Cause", "Code", "Dispatch", "Error", "Event", "EventKind", "Frame",
    "Gpu", "Item", "Kernel", "Module", "Parameter", "Place", "Register", "Session", "Space", "Stop",
    "Timeout", "TypeKind", "Value", "Watch", "Wave", "f32", "f64", "i16", "i32", "i64", "i8",
    "is_simulated", "simulate", "u16", "u32", "u64", "u8", "version",
]
