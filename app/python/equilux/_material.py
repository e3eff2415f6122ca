"""Materials, from keyword arguments."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._values import kind_named

WORDS = {
    "alpha_mode": ("opaque", "mask", "blend"),
    "kind": ("layered", "matte", "mirror", "glass", "translucent_matte", "glossy", "translucent_glossy"),
}


@dataclass(frozen=True)
class Texture:
    """An image of shape (H, W) or (H, W, 1 to 4), with how it is looked up. A bare array will also do.

    Bytes are as an image file holds them. Floats are linear, from 0 to 1.
    """

    image: ArrayLike
    nearest: bool = False
    repeat: bool = True


MaterialValue: TypeAlias = ArrayLike | Texture | None


def _rgba(image: ArrayLike, name: str) -> NDArray[np.uint8]:
    array = np.asarray(image)
    if array.ndim not in (2, 3) or not 1 <= np.atleast_3d(array).shape[2] <= 4 or array.size == 0:
        raise ValueError(
            f"found a shape of {array.shape} for {name}_texture, expected (H, W) or (H, W, 1 to 4)"
        )
    linear = array.dtype != np.uint8
    full = 1 if linear else 255
    if not ((array >= 0) & (array <= full)).all():
        raise ValueError(f"{name}_texture must be of uint8, or of numbers from 0 to 1")
    array = np.atleast_3d(array)
    channels = array.shape[2]
    # A grey goes into every channel, so that it serves whichever one the map reads.
    texels = array[:, :, {1: [0, 0, 0, 0], 2: [0, 0, 0, 1], 3: [0, 1, 2, 0], 4: [0, 1, 2, 3]}[channels]]
    if channels == 3:
        texels[:, :, 3] = full
    if linear:
        texels = texels.astype(np.float32)
        if _core.is_srgb_map(name):
            rgb = texels[:, :, :3]
            rgb[:] = np.where(rgb <= 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)
        texels = np.rint(texels * 255)
    return np.ascontiguousarray(texels, np.uint8)


def _texture_map(value: MaterialValue, name: str) -> _core.TextureMap:
    if value is None:
        return _core.TextureMap(0, 0, np.empty(0, np.uint8), False, True)
    texture = value if isinstance(value, Texture) else Texture(value)
    texels = _rgba(texture.image, name)
    return _core.TextureMap(texels.shape[1], texels.shape[0], texels, texture.nearest, texture.repeat)


def surface(material: Mapping[str, MaterialValue]) -> _core.Surface:
    """The library knows the names, and checks them."""
    parameters: dict[str, list[float]] = {}
    textures: dict[str, _core.TextureMap] = {}
    for name, value in material.items():
        if name.endswith("_texture"):
            textures[name.removesuffix("_texture")] = _texture_map(value, name.removesuffix("_texture"))
        elif name in WORDS and isinstance(value, str):
            parameters[name] = [kind_named(value, {word: number for number, word in enumerate(WORDS[name])})]
        elif value is None or isinstance(value, Texture | str) or np.ndim(value) > 1:
            raise ValueError(f"{name} takes one number or three; an image goes in {name}_texture")
        else:
            parameters[name] = [float(number) for number in np.ravel(np.asarray(value, np.float64))]
    return _core.Surface(parameters, textures)
