"""The processes that do the work. Nothing here waits for one without a limit."""

import contextlib
import ctypes
import os
import queue
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import IO

from .protocol import Array, Connection, Json, Message, read_message, write_message

if sys.platform == "win32":
    from . import pipes

ENGINE = Path(__file__).parent / "bin" / ("equilux-blender" + ".exe" * (sys.platform == "win32"))
# Longer than the longest silent step, which is denoising a very large picture on a small CPU.
SILENCE_SECONDS = 1800.0
_FIRST_WINDOWS_EXCEPTION = 0xC0000000


class RenderError(Exception):
    """Something that the user should be told, in words for them."""


class CancelledError(Exception):
    pass


def _start(
    command: list[str], environment: dict[str, str] | None, log: IO[bytes], *, on_stdout: bool
) -> tuple["subprocess.Popen[bytes]", Connection]:
    if sys.platform == "win32":
        output = log if on_stdout else subprocess.DEVNULL
        return pipes.start_with_pipes(command, environment, stdout=output, stderr=log)
    ours, theirs = socket.socketpair()
    with theirs:
        output = theirs.fileno() if on_stdout else subprocess.DEVNULL
        process = subprocess.Popen(command, env=environment, stdin=theirs.fileno(), stdout=output, stderr=log)
    return process, ours


def connection_to_parent() -> Connection:
    """In the process of a Child."""
    if sys.platform == "win32":
        return pipes.pipes_to_parent()
    return socket.fromfd(0, socket.AF_UNIX, socket.SOCK_STREAM)


def _ending(code: int) -> str:
    if code < 0:
        return f"was ended by a signal ({signal.strsignal(-code)})"
    return f"crashed with code 0x{code:X}" if code >= _FIRST_WINDOWS_EXCEPTION else f"ended with code {code}"


class Child:
    """A process that exchanges messages. Threads do the reading and writing, since it may hang."""

    def __init__(
        self, name: str, command: list[str], environment: dict[str, str] | None = None, *, on_stdout: bool
    ) -> None:
        self._name = name
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._fault = ""
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._log.close)
        self.process, self._connection = _start(command, environment, self._log, on_stdout=on_stdout)
        if isinstance(self._connection, socket.socket):
            weakref.finalize(self, self._connection.close)  # when neither thread can still be using it
        for loop in (self._read_messages, self._write_messages):
            threading.Thread(target=loop, daemon=True).start()

    def send(self, header: Json, arrays: dict[str, Array] | None = None) -> None:
        """The arrays must not change afterwards."""
        self._outbox.put(Message(header, arrays or {}))

    def receive(self, seconds: float) -> Message | None:
        """Waits that long at most. Raises RenderError if the process has failed."""
        try:
            message = self._inbox.get(timeout=seconds)
        except queue.Empty:
            return None
        if message is None:
            self._inbox.put(None)
            raise RenderError(self._cause_of_ending())
        if message.header["kind"] == "error":
            raise RenderError(message.header["text"])
        return message

    def wait(self, is_cancelled: Callable[[], bool]) -> Message:
        deadline = time.monotonic() + SILENCE_SECONDS
        while not is_cancelled():
            if message := self.receive(0.05):
                return message
            if time.monotonic() > deadline:
                raise RenderError(f"the {self._name} has not answered for {SILENCE_SECONDS:g} s")
        raise CancelledError

    def close(self) -> None:
        self.process.kill()
        self._outbox.put(None)
        if isinstance(self._connection, socket.socket):
            with contextlib.suppress(OSError):
                self._connection.shutdown(socket.SHUT_RDWR)
        # One that is stuck in the kernel cannot be killed, so only a thread may wait for it.
        threading.Thread(target=self.process.wait, daemon=True).start()

    def _read_messages(self) -> None:
        with contextlib.suppress(EOFError, OSError, ValueError, MemoryError):
            while True:
                self._inbox.put(read_message(self._connection))
        self._inbox.put(None)

    def _write_messages(self) -> None:
        try:
            while message := self._outbox.get():
                write_message(self._connection, message)
        except OSError:
            pass  # the reader finds out why
        except ValueError:
            self._fault = "the scene holds a number that is not finite"
            self.close()

    def _cause_of_ending(self) -> str:
        if self._fault:
            return self._fault
        try:
            code = self.process.wait(1)
        except subprocess.TimeoutExpired:
            return f"the {self._name} stopped answering"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
        tail = self._log.read().decode(errors="replace")
        return ": ".join([f"the {self._name} {_ending(code)}", *tail.strip().splitlines()[-1:]])


def _denoiser_folders() -> list[str]:
    """Those of Blender's own Open Image Denoise, which has modules for GPUs, and of what that needs."""
    if sys.platform == "win32":
        kernel, folders = ctypes.WinDLL("kernel32"), []
        kernel.GetModuleHandleW.restype = ctypes.c_void_p
        # Blender keeps the C++ runtime in another folder, and the system may have none, or an older one.
        for library in ("OpenImageDenoise.dll", "msvcp140.dll"):
            name = ctypes.create_unicode_buffer(1 << 15)
            if handle := kernel.GetModuleHandleW(library):
                kernel.GetModuleFileNameW(ctypes.c_void_p(handle), name, len(name))
                folders.append(os.path.dirname(name.value))
        return folders
    mapped = re.findall(rb" (/.*)/libOpenImageDenoise\.so", Path("/proc/self/maps").read_bytes())
    return [os.fsdecode(folder) for folder in mapped[:1]]


def _engine_environment() -> dict[str, str]:
    return {"EQUILUX_DENOISER_PATH": os.pathsep.join(_denoiser_folders()), **os.environ}


def start_engine() -> Child:
    try:
        if not os.access(ENGINE, os.X_OK):
            ENGINE.chmod(0o755)  # Blender unpacks an extension without its modes
        return Child("engine", [str(ENGINE)], _engine_environment(), on_stdout=True)
    except OSError as error:
        raise RenderError(f"cannot start the engine: {error}") from error
