"""Images, from arrays and files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core


@dataclass(frozen=True)
class Texture:
    """An image of shape (H, W) or (H, W, 1 to 4), or a file, with how it is looked up. A bare one will do.

    uint8 and uint16 are as an image file holds them. Floats are linear, from 0 to 1 unless they are an
    emission or a height. A file's name may hold <UDIM> or <UVTILE>, for a set of tiles.
    """

    image: ArrayLike | os.PathLike[str]
    nearest: bool = False
    repeat: bool = True
    cubic: bool = False


_FLOAT_RANGES = {"emission": (0.0, 1e15), "height": (-1e15, 1e15), "image": (-1e15, 1e15)}


def _rgba(image: ArrayLike, name: str) -> NDArray[Any]:
    array = np.asarray(image)
    if array.ndim not in (2, 3) or not 1 <= np.atleast_3d(array).shape[2] <= 4 or array.size == 0:
        raise ValueError(
            f"found a shape of {array.shape} for {name}_texture, expected (H, W) or (H, W, 1 to 4)"
        )
    if array.dtype.kind == "u" and array.itemsize <= 2:
        array = array.astype(np.uint8 if array.itemsize == 1 else np.uint16, copy=False)
    else:
        is_float = array.dtype.kind == "f"
        least, most = _FLOAT_RANGES[name] if is_float and name in _FLOAT_RANGES else (0, 1)
        if not least <= float(array.min()) <= float(array.max()) <= most:
            raise ValueError(
                f"{name}_texture must be of uint8 or uint16, or of numbers from {least:g} to {most:g}"
            )
        # Whole numbers are then 0 or 1, which bytes hold exactly.
        is_mask = array.dtype.kind in "biu"
        array = array.astype(np.uint8) * np.uint8(255) if is_mask else array.astype(np.float32, copy=False)
    array = np.atleast_3d(array)
    channels = array.shape[2]
    # A grey goes into every channel, so that it serves whichever one the map reads.
    texels = array[:, :, {1: [0, 0, 0, 0], 2: [0, 0, 0, 1], 3: [0, 1, 2, 0], 4: [0, 1, 2, 3]}[channels]]
    if channels == 3:
        texels[:, :, 3] = 1 if array.dtype == np.float32 else np.iinfo(array.dtype).max
    return np.ascontiguousarray(texels)


def texture_map(value: ArrayLike | os.PathLike[str] | Texture | None, name: str) -> _core.TextureMap:
    no_texels = np.empty(0, np.uint8)
    if value is None:
        return _core.TextureMap(0, 0, no_texels, b"", False, False, True)
    texture = value if isinstance(value, Texture) else Texture(value)
    lookup = texture.nearest, texture.cubic, texture.repeat
    if isinstance(texture.image, str | os.PathLike):
        return _core.TextureMap(0, 0, no_texels, os.fsencode(Path(texture.image)), *lookup)
    texels = _rgba(texture.image, name)
    return _core.TextureMap(texels.shape[1], texels.shape[0], texels, b"", *lookup)
