"""Blender's images, copied so that any thread may use them."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .cache import digest_of
from .colour_spaces import from_rec709
from .image_files import Decoder, DecodingError
from .protocol import Array

_CODES = np.arange(256, dtype=np.float32) / 255
_SRGB_LEVELS = np.where(_CODES <= 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4)
_REC709_SPACES = ("sRGB", "Linear Rec.709")
_MAGENTA = np.array([[[1, 0, 1, 1]]], np.float32)


@dataclass(frozen=True, eq=False)
class Image:
    texels: Array
    """RGBA in rows from the bottom: bytes, or linear floats."""
    is_srgb: bool = False
    is_rec709: bool = False
    """Otherwise it is data, or in the working colour space."""
    notes: tuple[str, ...] = ()
    has_coverage: bool = False
    """Its alpha is not data, and not all 1. Then bytes are straight, and floats are premultiplied."""

    @cached_property
    def digest(self) -> str:
        return digest_of(self.texels, self.is_srgb)

    def for_node(self, *, reads_alpha: bool) -> "Image":
        """Cycles gives straight colour to a node whose alpha is used, and otherwise premultiplied colour."""
        is_straight = self.texels.dtype == np.uint8
        return self._other_form if self.has_coverage and reads_alpha != is_straight else self

    @cached_property
    def _other_form(self) -> "Image":
        texels, alpha = self.texels.copy(), self.alpha()
        if texels.dtype == np.uint8:
            texels[..., :3] = np.rint(texels[..., :3] * alpha)
        else:
            texels[..., :3] /= np.where(alpha > 0, alpha, 1)
        return replace(self, texels=texels, has_coverage=False)

    def as_floats(self) -> "Image":
        """In the working colour space."""
        if self.texels.dtype != np.uint8:
            return self
        matrix = from_rec709() if self.is_rec709 else None
        colour = self.colour() if matrix is None else self.colour() @ matrix.T
        texels = np.dstack([colour * self.alpha() if self.has_coverage else colour, self.alpha()])
        return Image(texels.astype(np.float32), notes=self.notes, has_coverage=self.has_coverage)

    def colour(self) -> Array:
        colour = self.texels[..., :3]
        if colour.dtype != np.uint8:
            return colour
        return np.take(_SRGB_LEVELS if self.is_srgb else _CODES, colour)

    def alpha(self) -> Array:
        alpha = self.texels[..., 3:]
        return np.take(_CODES, alpha) if alpha.dtype == np.uint8 else alpha


def _rgba(texels: Array) -> Array:
    """From grey or colour, with or without alpha."""
    channels = texels.shape[2]
    if channels >= 4:
        return texels[..., :4]
    colour = texels if channels == 3 else texels[..., :1].repeat(3, axis=2)
    return np.dstack([colour, texels[..., 1] if channels == 2 else np.ones_like(texels[..., 0])])


def _image_of(
    source: Any, texels: Array, space: str, decoder: Decoder, *, is_float: bool, is_linear: bool
) -> Image:
    """`texels` are floats. Unless they are linear, they are straight and in that colour space."""
    texels, is_data = _rgba(texels), source.colorspace_settings.is_data
    if source.alpha_mode == "NONE":
        texels[..., 3] = 1
    has_coverage = not is_data and source.alpha_mode != "CHANNEL_PACKED" and bool(texels[..., 3].min() < 1)
    notes = (f"the image '{source.name}' does not play",) if source.source in ("SEQUENCE", "MOVIE") else ()
    if not is_float and (is_data or space in _REC709_SPACES):
        texels *= 255
        codes = np.rint(texels, out=texels).astype(np.uint8)
        return Image(codes, space == "sRGB", not is_data, notes, has_coverage)
    if not is_linear and not is_data:
        texels[..., :3] = decoder.to_working_space(texels[..., :3], space)
        texels[..., :3] *= texels[..., 3:] if has_coverage else 1
    texels = np.nan_to_num(texels, copy=False, posinf=65504, neginf=0)
    return Image(texels, notes=notes, has_coverage=has_coverage)


def _missing(source: Any, cause: str) -> Image:
    return Image(_MAGENTA, notes=(f"the image '{source.name}' {cause}, and shows as magenta",))


def _read_whole(source: Any, space: str, decoder: Decoder) -> Image:
    width, height = source.size
    if width * height == 0:
        return _missing(source, "cannot be read")
    texels = np.empty((height, width, source.channels), np.float32)
    source.pixels.foreach_get(texels.ravel())
    return _image_of(source, texels, space, decoder, is_float=source.is_float, is_linear=source.is_float)


def _read_tile(source: Any, tile: Any, decoder: Decoder) -> Image:
    found = decoder.read_tile(source, tile.number)
    if found is None:
        return _missing(source, f"has no file for the tile {tile.number}")
    space = source.colorspace_settings.name
    return _image_of(source, found[0], space, decoder, is_float=found[1], is_linear=False)


def read_image(source: Any) -> dict[str, Image]:
    """Its UDIM tiles by their numbers, or else itself by ""."""
    space = source.colorspace_settings.name
    try:
        with closing(Decoder()) as decoder:
            if source.source != "TILED":
                return {"": _read_whole(source, space, decoder)}
            # Blender gives the pixels of only the first tile.
            tiles = {str(tile.number): _read_tile(source, tile, decoder) for tile in source.tiles}
    except DecodingError as error:
        image = _read_whole(source, space if space in _REC709_SPACES else "sRGB", Decoder())
        outcome = "has only its first tile" if source.source == "TILED" else "is read as sRGB"
        note = f"the image '{source.name}' {outcome}, since {error}"
        return {"": replace(image, notes=(*image.notes, note))}
    # A node has one colour space for all its tiles.
    if len({(tile.is_srgb, tile.is_rec709) for tile in tiles.values()}) > 1:
        return {number: tile.as_floats() for number, tile in tiles.items()}
    return tiles
