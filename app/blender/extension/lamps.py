"""Blender's lamps, in the engine's units."""

import math
from typing import Any

from .axes import to_engine
from .notes import unmet
from .protocol import Json

_LEAST_STRETCH = 1e-6


def _spot(light: Any, scale: list[float]) -> Json:
    edge = math.cos(light.spot_size / 2)
    return {
        "kind": "spot",
        "outer_angle": light.spot_size / 2,
        "inner_angle": math.acos(edge + (1 - edge) * light.spot_blend),
        "stretch_x": max(scale[0] / scale[2], _LEAST_STRETCH),
        "stretch_y": max(scale[1] / scale[2], _LEAST_STRETCH),
    }


def _area(light: Any, scale: list[float]) -> tuple[Json, float]:
    width = light.size * scale[0]
    height = (light.size if light.shape in ("SQUARE", "DISK") else light.size_y) * scale[1]
    # The engine takes 0 for a lamp that shines all around.
    beam = {"spread": max(light.spread, 1e-9)} if light.spread < math.pi - 1e-6 else {}
    if light.shape in ("SQUARE", "RECTANGLE"):
        return {"kind": "rectangle", "width": width, "height": height, **beam}, width * height
    disc = {"kind": "disc", "radius": width / 2, "stretch_y": height / width if width else 1}
    return disc | beam, math.pi * width * height / 4


def read_lamp(source: Any, matrix: Any, notes: list[str]) -> Json | None:
    """Without the colour that its nodes give. None if it gives no light."""
    light, scale = source.data, [axis.xyz.length for axis in matrix.col[:3]]
    if scale[2] == 0:
        return None
    if light.type == "SUN":
        lamp: Json = {"kind": "sun", "sun_angle": light.angle}
        area, per_watt = math.pi * math.sin(light.angle / 2) ** 2 or 1.0, 1.0
    elif light.type == "AREA":
        (lamp, area), per_watt = _area(light, scale), 1 / math.pi
    else:
        lamp = _spot(light, scale) if light.type == "SPOT" else {"kind": "point"}
        lamp |= {"radius": light.shadow_soft_size, "soft_falloff": light.use_soft_falloff, "hollow": True}
        area, per_watt = 4 * math.pi * (light.shadow_soft_size or 0.5) ** 2, 1 / (4 * math.pi)

    # Exposure, temperature and lamps that are not normalised came with Blender 4.5.
    strength = light.energy * per_watt * 2 ** getattr(light, "exposure", 0)
    strength *= 1 if getattr(light, "normalize", True) else area
    warmth = light.temperature_color if getattr(light, "use_temperature", False) else (1, 1, 1)
    own = getattr(light, "cycles", None)  # its add-on may be off
    if strength == 0 or area == 0 or (own and own.is_portal and light.type == "AREA"):
        return None
    if own:
        lamp |= {"most_bounces": own.max_bounces, "met_by_rays": own.use_multiple_importance_sampling}
    notes += unmet({"where it takes away more light than there is, the picture is black": strength < 0})
    return lamp | {
        "intensity": [abs(strength) * part * tint for part, tint in zip(light.color, warmth, strict=True)],
        "subtracts": strength < 0,
        "casts_shadow": light.use_shadow,
        "position": to_engine(matrix.translation),
        "direction": to_engine(-matrix.col[2].xyz.normalized()),
        "up": to_engine(matrix.col[1].xyz.normalized()),
    }
