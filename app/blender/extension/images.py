"""Blender's images, copied so that any thread may use them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .cache import digest_of
from .notes import unmet
from .protocol import Array

_CODES = np.arange(256, dtype=np.float32) / 255
_SRGB_LEVELS = np.where(_CODES <= 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4)
_LINEAR_SPACES = ("Non-Color", "Linear Rec.709")


@dataclass(frozen=True, eq=False)
class Image:
    texels: Array
    """RGBA in rows from the bottom: bytes, or linear floats."""
    is_srgb: bool = False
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
        return Image(texels, self.is_srgb, self.notes)

    def colour(self) -> Array:
        colour = self.texels[..., :3]
        if colour.dtype != np.uint8:
            return colour
        return np.take(_SRGB_LEVELS if self.is_srgb else _CODES, colour)

    def alpha(self) -> Array:
        alpha = self.texels[..., 3:]
        return np.take(_CODES, alpha) if alpha.dtype == np.uint8 else alpha


def encode_srgb(linear: Array) -> Array:
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def read_image(image: Any) -> Image:
    width, height = image.size
    if width * height == 0:
        magenta = np.array([[[1, 0, 1, 1]]], np.float32)
        return Image(magenta, notes=(f"the image '{image.name}' cannot be read, and shows as magenta",))
    texels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(texels.ravel())
    if image.channels < 4:
        texels = np.dstack([np.broadcast_to(texels, (height, width, 3)), np.ones_like(texels[..., 0])])
    if image.alpha_mode == "NONE":
        texels[..., 3] = 1
    space = image.colorspace_settings.name
    notes = unmet(
        {
            f"only the first tile of the image '{image.name}' is used": len(image.tiles) > 1,
            f"the image '{image.name}' does not play": image.source in ("SEQUENCE", "MOVIE"),
            f"the image '{image.name}' is read as sRGB, not as {space}": (
                not image.is_float and space not in ("sRGB", *_LINEAR_SPACES)
            ),
        }
    )
    is_data = image.alpha_mode == "CHANNEL_PACKED" or image.colorspace_settings.is_data
    has_coverage = not is_data and bool(texels[..., 3].min() < 1)
    if image.is_float:  # which Blender has already made linear
        return Image(
            np.nan_to_num(texels, copy=False, posinf=65504, neginf=0), False, tuple(notes), has_coverage
        )
    texels *= 255
    codes = np.rint(texels, out=texels).astype(np.uint8)
    return Image(codes, space not in _LINEAR_SPACES, tuple(notes), has_coverage)
