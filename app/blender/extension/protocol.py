"""Messages between processes. engine/io/blend/message.hpp describes their form."""

import json
import socket
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]

_LENGTH_BYTES = 8
# Without it, writing to a process that has died would kill Blender with SIGPIPE. Windows has neither.
_NO_SIGNAL = getattr(socket, "MSG_NOSIGNAL", 0)


class Connection(Protocol):
    """A socket, or on Windows a pair of pipes."""

    def sendall(self, data: bytes | memoryview, flags: int, /) -> None: ...

    def recv_into(self, buffer: memoryview, count: int, flags: int, /) -> int: ...


@dataclass(frozen=True)
class Message:
    header: Json
    arrays: dict[str, Array] = field(default_factory=dict)


def pieces_of(message: Message) -> Iterator[bytes | memoryview]:
    arrays = {name: np.ascontiguousarray(array) for name, array in message.arrays.items()}
    listing = [
        {"name": name, "type": array.dtype.str, "shape": array.shape, "bytes": array.nbytes}
        for name, array in arrays.items()
    ]
    text = json.dumps({**message.header, "arrays": listing}, allow_nan=False).encode()
    yield len(text).to_bytes(_LENGTH_BYTES, "little") + text
    yield from (array.data.cast("B") for array in arrays.values() if array.size)


def write_message(connection: Connection, message: Message) -> None:
    for piece in pieces_of(message):
        connection.sendall(piece, _NO_SIGNAL)


def _read_bytes(connection: Connection, count: int) -> Array:
    result = np.empty(count, np.uint8)
    rest = result.data
    while len(rest):
        received = connection.recv_into(rest, 0, socket.MSG_WAITALL)
        if received == 0:
            raise EOFError
        rest = rest[received:]
    return result


def read_message(connection: Connection) -> Message:
    """Raises EOFError once the other end has gone."""
    length = int.from_bytes(_read_bytes(connection, _LENGTH_BYTES).tobytes(), "little")
    header = json.loads(_read_bytes(connection, length).tobytes())
    arrays = {
        item["name"]: _read_bytes(connection, item["bytes"]).view(item["type"]).reshape(item["shape"])
        for item in header.pop("arrays")
    }
    return Message(header, arrays)
