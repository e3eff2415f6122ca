"""Turns what Python programs have into what the library takes."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Kind = TypeVar("Kind")


def numbers(value: object) -> list[float]:
    return [float(number) for number in np.ravel(np.asarray(value, np.float64))]


def point(value: ArrayLike, what: str) -> list[float]:
    if np.shape(value) != (3,):
        raise ValueError(f"found a shape of {np.shape(value)} for {what}, expected three numbers")
    return numbers(value)


def colour(value: ArrayLike, what: str) -> list[float]:
    """One number is a grey."""
    return point(np.repeat(value, 3) if np.ndim(value) == 0 else value, what)


def rows(value: ArrayLike | None, columns: int, dtype: DTypeLike, what: str) -> NDArray[np.generic]:
    """None gives no rows."""
    array: NDArray[np.generic] = np.ascontiguousarray(
        np.empty((0, columns)) if value is None else value, dtype
    )
    if array.ndim != 2 or array.shape[1] != columns:
        raise ValueError(f"found a shape of {array.shape} for {what}, expected (N, {columns})")
    return array


def four_by_four(value: ArrayLike) -> list[list[float]]:
    array = np.asarray(value, np.float64)
    if array.shape != (4, 4):
        raise ValueError(f"found a shape of {array.shape} for the matrix, expected (4, 4)")
    return [[float(number) for number in row] for row in array]


def linear(codes: NDArray[np.uint8]) -> NDArray[np.float32]:
    """From an image file's sRGB."""
    levels = np.arange(256) / 255
    table = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    return table.astype(np.float32)[codes]


def kind_named(name: str, kinds: Mapping[str, Kind]) -> Kind:
    if name not in kinds:
        raise ValueError(f"found {name!r}, expected one of {', '.join(kinds)}")
    return kinds[name]


def _spelling(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return ",".join(f"{name}={_spelling(item)}" for name, item in value.items())
    if isinstance(value, Iterable):
        return ",".join(_spelling(item) for item in value)
    return str(value)


def spelled(settings: Mapping[str, object]) -> dict[str, bytes]:
    """Each value as the command line takes it. None leaves a setting at its default."""
    texts = {name: _spelling(value) for name, value in settings.items() if value is not None}
    if "size" in texts:
        texts["size"] = texts["size"].replace(",", "x")
    return {name: os.fsencode(text) for name, text in texts.items()}


def attribute(values: ArrayLike, name: str) -> NDArray[np.float32]:
    """As rows of RGBA. One number makes a grey."""
    array = np.asarray(values, np.float32)
    array = array[:, np.newaxis] if array.ndim == 1 else array
    if array.ndim != 2 or not 1 <= array.shape[1] <= 4:
        raise ValueError(f"found a shape of {array.shape} for {name}, expected rows of 1 to 4 numbers")
    rgba = np.tile(np.array([0, 0, 0, 1], np.float32), (len(array), 1))
    rgba[:, : 3 if array.shape[1] == 1 else array.shape[1]] = array
    return rgba
