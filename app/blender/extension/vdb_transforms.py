"""Moves the grids of an OpenVDB file. engine/io/vdb/vdb_reader.cpp reads the same layout."""

import struct
from typing import Any

import numpy as np

from .protocol import Array

_HAS_OFFSETS, _END_OF_UUID = 20, 57
_AFFINE = b"AffineMap"


class _Reader:
    def __init__(self, data: memoryview, place: int) -> None:
        self._data, self.place = data, place

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self._data, self.place)
        self.place += struct.calcsize(f"<{layout}")
        return values

    def text(self) -> bytes:
        return bytes(self.take(f"{self.take('I')[0]}s")[0])

    def skip_metadata(self) -> None:
        for _ in range(3 * self.take("I")[0]):
            self.text()

    def transform(self) -> Array:
        """Its last row is its origin."""
        kind, matrix = self.text(), np.eye(4)
        if kind in (_AFFINE, b"UnitaryMap"):
            return np.array(self.take("16d")).reshape(4, 4)
        if not kind.endswith((b"TranslationMap", b"ScaleTranslateMap", b"ScaleMap")):
            raise ValueError
        if b"Translat" in kind:
            matrix[3, :3] = self.take("3d")
        if b"Scale" in kind:
            matrix[:3, :3] = np.diag(self.take("15d")[:3])
        return matrix


def _moved(data: memoryview, voxels: float) -> bytes:
    reader = _Reader(data, _END_OF_UUID)
    reader.skip_metadata()
    (count,) = reader.take("I")
    pieces: list[bytes | memoryview] = [data[: reader.place]]
    growth = 0
    for _ in range(count):
        entry = reader.place
        for _ in ("name", "type", "parent"):
            reader.text()
        names = data[entry : reader.place]
        start, leaves, end = reader.take("3Q")
        if not reader.place == start < end <= len(data):
            raise ValueError
        reader.take("I")
        reader.skip_metadata()
        old_start, matrix = reader.place, reader.transform()
        matrix[3] += voxels * matrix[:3].sum(axis=0)
        new = struct.pack(f"<I{len(_AFFINE)}s16d", len(_AFFINE), _AFFINE, *matrix.ravel())
        grown = growth + len(new) - (reader.place - old_start)
        offsets = struct.pack("<3Q", start + growth, leaves and leaves + grown, end + grown)
        pieces += [names, offsets, data[start:old_start], new, data[reader.place : end]]
        reader.place, growth = end, grown
    return b"".join(pieces)


def moved(file: Array, voxels: float) -> Array | None:
    """By that many voxels along each of their axes. None if the file was written as a stream, whose grids
    cannot be found without decoding them, or if it cannot be read."""
    try:
        return np.frombuffer(_moved(file.data, voxels), np.uint8) if file[_HAS_OFFSETS] else None
    except (ValueError, IndexError, struct.error):
        return None
