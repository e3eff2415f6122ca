"""The processes that do the work. Nothing here waits for one without a limit."""

import contextlib
import os
import queue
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
from typing import Any

from .protocol import Array, Json, Message, read_message, write_message

ENGINE = Path(__file__).parent / "bin/equilux-blender"
# Longer than the longest silent step, which is denoising a very large picture on a small CPU.
SILENCE_SECONDS = 1800.0


class RenderError(Exception):
    """Something that the user should be told, in words for them."""


class CancelledError(Exception):
    pass


class Child:
    """A process whose standard input is a socket. Threads do the reading and writing, since it may hang."""

    def __init__(
        self, name: str, command: list[str], environment: dict[str, str] | None = None, *, on_stdout: bool
    ) -> None:
        self._name = name
        self._inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._fault = ""
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._socket, theirs = socket.socketpair()
        for file in (self._log, self._socket):
            weakref.finalize(self, file.close)  # when neither thread can still be using it
        with theirs:
            options: dict[str, Any] = {"stdin": theirs.fileno(), "env": environment}
            if sys.platform == "win32":  # where a socket is no file, so the process is told its number
                theirs.set_inheritable(True)
                told = {**(environment or os.environ), "EQUILUX_SOCKET": str(theirs.fileno())}
                options = {"stdin": subprocess.DEVNULL, "env": told, "close_fds": False}
            output = theirs.fileno() if on_stdout else subprocess.DEVNULL
            self.process = subprocess.Popen(command, stdout=output, stderr=self._log, **options)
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
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        # One that is stuck in the kernel cannot be killed, so only a thread may wait for it.
        threading.Thread(target=self.process.wait, daemon=True).start()

    def _read_messages(self) -> None:
        with contextlib.suppress(EOFError, OSError, ValueError, MemoryError):
            while True:
                self._inbox.put(read_message(self._socket))
        self._inbox.put(None)

    def _write_messages(self) -> None:
        try:
            while message := self._outbox.get():
                write_message(self._socket, message)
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
        how = f"was ended by a signal ({signal.strsignal(-code)})" if code < 0 else f"ended with code {code}"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 300))
        tail = self._log.read().decode(errors="replace")
        return ": ".join([f"the {self._name} {how}", *tail.strip().splitlines()[-1:]])


def start_engine() -> Child:
    try:
        if not os.access(ENGINE, os.X_OK):
            ENGINE.chmod(0o755)  # Blender unpacks an extension without its modes
        return Child("engine", [str(ENGINE)], on_stdout=True)
    except OSError as error:
        raise RenderError(f"cannot start the engine: {error}") from error
