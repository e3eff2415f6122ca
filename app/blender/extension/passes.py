"""The engine's passes as Blender's."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from .axes import TO_ENGINE
from .protocol import Array

_NO_SURFACE_DEPTH = 1e10  # as in Cycles


@dataclass(frozen=True)
class Pass:
    name: str
    source: str
    """The engine's name."""
    switch: str
    """The view layer's."""
    channels: str
    socket: str
    first_channel: int = 0

    def values(self, arrays: dict[str, Array]) -> Array:
        values = arrays[self.source][..., self.first_channel : self.first_channel + len(self.channels)]
        if self.source == "depth":
            return np.where(values == 0, np.float32(_NO_SURFACE_DEPTH), values)
        return values @ TO_ENGINE if self.socket == "VECTOR" else values


_PASSES = (
    Pass("Depth", "depth", "use_pass_z", "Z", "VALUE"),
    Pass("Position", "position", "use_pass_position", "XYZ", "VECTOR"),
    Pass("Normal", "normal", "use_pass_normal", "XYZ", "VECTOR"),
    *(
        Pass(name.title(), name, f"equilux.use_pass_{name}", "RGB", "COLOR")
        for name in ("albedo", "emitted", "direct", "indirect")
    ),
    Pass("Samples", "samples", "equilux.use_pass_samples", "X", "VALUE"),
    *(
        Pass(
            f"Crypto{name.title()}{level:02}",
            name,
            f"use_pass_cryptomatte_{name}",
            "rgba",
            "COLOR",
            4 * level,
        )
        for name in ("object", "material")
        for level in range(3)
    ),
)


def passes_of(layer: Any) -> list[Pass]:
    return [one for one in _PASSES if attrgetter(one.switch)(layer)]


def missing_passes(layer: Any) -> list[str]:
    """The names of those that the layer asks for, and the engine does not make."""
    known = {one.switch for one in _PASSES} | {"use_pass_combined", "use_pass_cryptomatte_accurate"}
    switches = [about for about in layer.bl_rna.properties if about.identifier.startswith("use_pass_")]
    asked = [
        about for about in switches if about.identifier not in known and getattr(layer, about.identifier)
    ]
    names = [about.identifier.removeprefix("use_pass_").replace("_", " ") for about in asked]
    return names + [item.name for item in (*layer.aovs, *layer.lightgroups)]
