"""What Windows has in place of a pair of sockets, which there would be a connection through the network."""

import contextlib
import os
import subprocess
import sys
from typing import Any

# Windows copies all of one transfer into the kernel's own memory.
_MOST_BYTES = 1 << 24


class Pipes:
    """One for each direction, with a socket's methods, since a handle that is being read cannot be written.

    Closing one waits for any thread that is using it, so they are closed only when this is dropped.
    """

    def __init__(self, reading: int, writing: int) -> None:
        self._reader = open(reading, "rb", buffering=0)  # noqa: SIM115
        self._writer = open(writing, "wb", buffering=0)  # noqa: SIM115

    def __del__(self) -> None:
        self._reader.close()
        self._writer.close()

    def sendall(self, data: bytes | memoryview, _flags: int, /) -> None:
        rest = memoryview(data)
        while len(rest):
            rest = rest[self._writer.write(rest[:_MOST_BYTES]) :]

    def recv_into(self, buffer: memoryview, _count: int, _flags: int, /) -> int:
        return self._reader.readinto(buffer[:_MOST_BYTES])


if sys.platform == "win32":
    import msvcrt

    def start_with_pipes(
        command: list[str], environment: dict[str, str] | None, **streams: Any
    ) -> tuple["subprocess.Popen[bytes]", Pipes]:
        """It has no console window, and inherits nothing else of Blender's."""
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        ours = Pipes(our_input, our_output)
        with contextlib.ExitStack() as theirs:
            handles = []
            for end in (their_input, their_output):
                theirs.callback(os.close, end)
                os.set_inheritable(end, True)
                handles.append(msvcrt.get_osfhandle(end))
            process = subprocess.Popen(
                command,
                env={**(environment or os.environ), "EQUILUX_PIPES": ",".join(map(str, handles))},
                stdin=subprocess.DEVNULL,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": handles}),
                creationflags=subprocess.CREATE_NO_WINDOW,
                **streams,
            )
        return process, ours

    def pipes_to_parent() -> Pipes:
        """In a process that start_with_pipes() has started."""
        handles = map(int, os.environ["EQUILUX_PIPES"].split(","))
        return Pipes(*(msvcrt.open_osfhandle(handle, os.O_NOINHERIT) for handle in handles))
