"""Calls into the C libraries: where they are, how values get there, and how failures come back."""

import atexit
import ctypes
import functools
import operator
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from . import _abi

# The package lies in PREFIX/lib/python3/dist-packages, in a build as in an installation.
PREFIX = Path(os.path.realpath(Path(__file__).resolve().parent / "../../../.."))
# Python handles Ctrl-C only between calls, so a long wait is made of short ones.
WAIT_SLICE_NS = 100_000_000
WHOLE_NUMBERS = (ctypes.c_uint32, ctypes.c_uint64, ctypes.c_size_t)


class Error(Exception):
    """A call has failed. The text says why and what to do; the members are hsalite_failure's."""

    status = 0x1000  # HSA_STATUS_ERROR
    cause = _abi.Cause.OTHER
    kernel = ""
    page = pc = 0
    group: tuple[int, int, int] | None = None


class Timeout(Error, TimeoutError):
    """A wait has run out of time. The work goes on."""


def text_of(data: bytes | None) -> str:
    return os.fsdecode(data or b"")


def c_text(text: str | os.PathLike[str]) -> bytes:
    data = os.fsencode(text)
    if b"\0" in data:
        raise ValueError(f"cannot use {text!r}: C would end it at its null character")
    return data


def unsigned(number: int, bits: int, what: str) -> int:
    """ctypes would cut the number down in silence."""
    if not 0 <= operator.index(number) < 1 << bits:
        raise ValueError(f"cannot use {number} as {what}: it must be from 0 to 2**{bits} - 1")
    return operator.index(number)


def nanoseconds(seconds: float | None) -> int:
    if seconds is None:
        return _abi.FOREVER
    if not seconds >= 0:
        raise ValueError(f"cannot wait for {seconds} seconds: give 0 or more, or None for no limit")
    return int(min(seconds * 1e9, _abi.FOREVER))


class Library:
    """One of the shared libraries. It is loaded by the first call."""

    def __init__(self, file: str, signatures: _abi.Signatures,
                 failure: Callable[[int], Error]) -> None:
        self._path = PREFIX / "lib" / file
        self._signatures, self._failure = signatures, failure
        self._functions: dict[str, Any] = {}

    @functools.cached_property
    def _loaded(self) -> ctypes.CDLL:
        try:
            return ctypes.CDLL(str(self._path))
        except OSError as error:
            raise Error(f"cannot load {self._path.name}: {error}. Import the package from "
                        "lib/python3/dist-packages of a build or an installation, or through a "
                        "link to it.") from None

    def get(self, name: str, *arguments: Any) -> Any:
        """Calls a function, and gives its result."""
        function = self._functions.get(name)
        if function is None:
            function = getattr(self._loaded, name)
            function.restype, *parameters = self._signatures[name]
            function.argtypes = parameters
            self._functions[name] = function
        return function(*(
            unsigned(value, 8 * ctypes.sizeof(kind), f"an argument of {name}")
            if kind in WHOLE_NUMBERS else value
            for kind, value in zip(function.argtypes, arguments, strict=True)))

    def call(self, name: str, *arguments: Any) -> None:
        """Calls a function that returns a status."""
        if status := self.get(name, *arguments):
            raise self._failure(status)

    def has_item(self, name: str, *arguments: Any) -> bool:
        """Calls a function that takes an index. Is there something at that index?"""
        status = self.get(name, *arguments)
        if status not in (0, _abi.STATUS_INVALID_INDEX):
            raise self._failure(status)
        return bool(status == 0)


def last_failure(status: int) -> Error:
    failure = _abi.Failure()
    runtime.get("hsalite_last_failure", failure)
    error = (Timeout if status == _abi.STATUS_TIMEOUT else Error)(text_of(failure.message))
    error.status, error.cause = status, _abi.Cause(failure.cause)
    error.kernel, error.page, error.pc = text_of(failure.kernel), failure.page, failure.pc
    if failure.knows_group:
        error.group = (failure.group[0], failure.group[1], failure.group[2])
    return error


runtime: Library = Library("libhsalite.so.0", _abi.RUNTIME, last_failure)


def wait_in_slices(wait: Callable[[int], None], timeout: float | None, for_what: str) -> None:
    deadline = time.monotonic_ns() + nanoseconds(timeout)
    while True:
        try:
            return wait(max(0, min(WAIT_SLICE_NS, deadline - time.monotonic_ns())))
        except Timeout as error:
            if time.monotonic_ns() >= deadline:
                # The library's words would name the last slice, and not the whole wait.
                error.args = (f"waited {timeout} seconds for {for_what}. The work goes on, so wait "
                              "again or for longer.",)
                raise


def version() -> str:
    """The library's, such as "0.2.0"."""
    return text_of(runtime.get("hsalite_version"))


AnOwner = TypeVar("AnOwner", bound="Owner")


class Owner:
    """Holds a handle until close(), the end of a `with`, or the end of the program."""

    def __init__(self, handle: ctypes.c_void_p) -> None:
        self._open_handle: ctypes.c_void_p | None = handle
        self._process = os.getpid()
        # Else Python would free arrays and callbacks under kernels that still run.
        atexit.register(self.close)

    def _require_open(self) -> ctypes.c_void_p:
        if self._open_handle is None:
            raise Error(f"cannot use this {type(self).__name__}, or what came from it: it is "
                        "closed. Use it before close(), or inside its `with`.")
        return self._open_handle

    @property
    def _handle(self) -> ctypes.c_void_p:
        return self._require_open()

    def _release(self, handle: ctypes.c_void_p) -> None:
        raise NotImplementedError

    def close(self) -> None:
        """May be called again."""
        handle, self._open_handle = self._open_handle, None
        atexit.unregister(self.close)
        # After a fork, the GPU is still the parent's.
        if handle is not None and os.getpid() == self._process:
            self._release(handle)

    def __enter__(self: AnOwner) -> AnOwner:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
