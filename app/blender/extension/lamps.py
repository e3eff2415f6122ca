"""Blender's lamps, in the engine's units."""

import math
from typing import Any

from .axes import to_engine
from .notes import unmet
from .protocol import Json

# Blender fades a spot by smoothstep, and the engine by a square. With these ends, in the width of Blender's
# fade, the two have the same middle and the same spread.
_FADE_START, _FADE_END = 0.5 - 2 / 3 * math.sqrt(0.9), 0.5 + math.sqrt(0.9) / 3


def _spot(light: Any) -> Json:
    edge = math.cos(light.spot_size / 2)
    fade = (1 - edge) * light.spot_blend
    return {
        "kind": "spot",
        "outer_angle": math.acos(max(edge + fade * _FADE_START, 0)),
        "inner_angle": math.acos(edge + fade * _FADE_END),
    }


def _area(light: Any, scale: Any, notes: list[str]) -> tuple[Json, float]:
    width = light.size * abs(scale.x)
    height = (light.size if light.shape in ("SQUARE", "DISK") else light.size_y) * abs(scale.y)
    if light.spread < math.pi - 1e-3:
        notes.append("its spread is 180 degrees")
    if light.shape in ("SQUARE", "RECTANGLE"):
        return {"kind": "rectangle", "width": width, "height": height}, width * height
    if not math.isclose(width, height, rel_tol=1e-3):
        notes.append("its ellipse becomes a disc of the same area")
    return {"kind": "disc", "radius": math.sqrt(width * height) / 2}, math.pi * width * height / 4


def read_lamp(source: Any, matrix: Any, notes: list[str]) -> Json | None:
    """Without the colour that its nodes give. None if it gives no light."""
    light, scale = source.data, matrix.to_scale()
    if light.type == "SUN":
        lamp: Json = {"kind": "sun", "sun_angle": light.angle}
        area, per_watt = math.pi * math.sin(light.angle / 2) ** 2 or 1.0, 1.0
    elif light.type == "AREA":
        (lamp, area), per_watt = _area(light, scale, notes), 1 / math.pi
    else:
        lamp = _spot(light) if light.type == "SPOT" else {"kind": "point"}
        lamp["radius"] = light.shadow_soft_size
        area, per_watt = 4 * math.pi * (light.shadow_soft_size or 0.5) ** 2, 1 / (4 * math.pi)

    # Exposure, temperature and lamps that are not normalised came with Blender 4.5.
    strength = light.energy * per_watt * 2 ** getattr(light, "exposure", 0)
    strength *= 1 if getattr(light, "normalize", True) else area
    warmth = light.temperature_color if getattr(light, "use_temperature", False) else (1, 1, 1)
    is_portal = light.type == "AREA" and getattr(getattr(light, "cycles", None), "is_portal", False)
    notes += unmet(
        {
            "a negative lamp is left out": strength < 0,
            "the camera does not see lamps": source.visible_camera and light.type != "SUN",
            "a lamp is seen by every kind of bounce": not (
                source.visible_diffuse
                and source.visible_glossy
                and source.visible_transmission
                and source.visible_volume_scatter
            ),
            "a lamp always casts shadows": not light.use_shadow,
            "light linking is left out": (
                source.light_linking.receiver_collection or source.light_linking.blocker_collection
            ),
            "its cone stays round, whatever its scale": (
                light.type == "SPOT" and max(map(abs, scale)) > 1.001 * min(map(abs, scale))
            ),
        }
    )
    if strength <= 0 or area == 0 or is_portal or matrix.col[2].length == 0:
        return None
    return lamp | {
        "intensity": [strength * part * tint for part, tint in zip(light.color, warmth, strict=True)],
        "position": to_engine(matrix.translation),
        "direction": to_engine(-matrix.col[2].xyz.normalized()),
        "up": to_engine(matrix.col[1].xyz.normalized()),
    }
