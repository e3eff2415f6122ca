"""The Sky Texture, as pictures that sky_baker.py has Cycles render."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from . import second_blender
from .cache import digest_of
from .child import Child
from .protocol import Array, Json

_NARROWEST_SUN = 0.0005  # as in Cycles
_KEPT_PICTURES = 4

# They outlive each render, so that pressing F12 again bakes nothing.
_pictures: dict[str, Array] = {}


@dataclass(frozen=True)
class Sky:
    """A panorama without the sun, or with `sun_disc` a square that the sun's disc just fills."""

    settings: Json
    sun_disc: bool = False

    @staticmethod
    def of(node: Any) -> "Sky":
        common = bpy.types.ShaderNode.bl_rna.properties
        own = [about for about in node.bl_rna.properties if about.identifier not in common]
        values = {about.identifier: getattr(node, about.identifier) for about in own if not about.is_readonly}
        return Sky(values | {"sun_direction": node.sun_direction[:]})

    @property
    def key(self) -> str:
        return digest_of(self)

    def disc(self) -> "Sky | None":
        has_sun = self.settings["sun_disc"] and self.settings["sky_type"] not in ("PREETHAM", "HOSEK_WILKIE")
        return replace(self, sun_disc=True) if has_sun else None

    def angle(self) -> float:
        return float(max(self.settings["sun_size"], _NARROWEST_SUN))

    def chord(self) -> float:
        """From the direction of the sun's middle to that of its rim."""
        return 2 * math.sin(self.angle() / 4)

    def direction(self) -> tuple[float, ...]:
        up, around = self.settings["sun_elevation"], self.settings["sun_rotation"]
        return (math.cos(up) * math.sin(around), math.cos(up) * math.cos(around), math.sin(up))

    def orientation(self) -> Any:
        """Of a camera that looks at the sun."""
        return Vector(self.direction()).to_track_quat("-Z", "Y")

    def projection(self) -> list[list[float]]:
        """Takes a direction in the disc to its place in the square."""
        right, up, _ = self.orientation().to_matrix().col
        width = 2 * math.sin(self.angle() / 2)
        return [[*(right / width), 0.5], [*(up / width), 0.5], [0, 0, 0, 0]]

    def mean_radiance(self, square: Array) -> tuple[float, ...]:
        """Over the disc."""
        offsets = (np.arange(len(square)) + 0.5) * 2 / len(square) - 1
        radii = np.hypot(*np.meshgrid(offsets, offsets))
        # A texel's solid angle falls with the cube of the cosine.
        weights = (radii < 1) * (1 + (radii * math.tan(self.angle() / 2)) ** 2) ** -1.5
        return tuple((np.tensordot(weights, square[..., :3], 2) / weights.sum()).tolist())


class SkyBaker:
    """Its process starts when it is first needed, and ends with this one if it is not closed."""

    def __init__(self, is_cancelled: Callable[[], bool], on_bake: Callable[[], None]) -> None:
        self._is_cancelled, self._on_bake = is_cancelled, on_bake
        self._child: Child | None = None

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def texels(self, sky: Sky) -> Array:
        """RGBA in linear Rec. 709, in rows from the bottom."""
        texels = _pictures.pop(sky.key, None)
        _pictures[sky.key] = texels = self._bake(sky) if texels is None else texels
        for key in list(_pictures)[:-_KEPT_PICTURES]:
            _pictures.pop(key, None)
        return texels

    def _bake(self, sky: Sky) -> Array:
        self._on_bake()
        if self._child is None:
            self._child = second_blender.start("sky's baker", "sky_baker")
        self._child.send({"kind": "sky", "settings": sky.settings, "sun_disc": sky.sun_disc})
        return self._child.wait(self._is_cancelled).arrays["texels"]
