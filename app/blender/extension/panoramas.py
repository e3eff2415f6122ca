"""Blender's panoramic cameras, as engine/scene/panorama.hpp describes them."""

import math
from typing import Any

from .protocol import Json


def _ranges(kind: str, across: tuple[float, float], upwards: tuple[float, float]) -> Json:
    pairs = (across, upwards)
    return {
        "kind": kind,
        "span": [last - first for first, last in pairs],
        "middle": [(first + last) / 2 for first, last in pairs],
    }


def _in_degrees(camera: Any, name: str) -> tuple[float, float]:
    return math.degrees(getattr(camera, f"{name}_min")), math.degrees(getattr(camera, f"{name}_max"))


def _mapping(camera: Any, sensor: tuple[float, float]) -> Json:
    kind, field = camera.panorama_type, math.degrees(camera.fisheye_fov)
    if kind == "EQUIRECTANGULAR":
        return _ranges("equirectangular", _in_degrees(camera, "longitude"), _in_degrees(camera, "latitude"))
    if kind == "EQUIANGULAR_CUBEMAP_FACE":
        return _ranges("cubeface", (-45, 45), (-45, 45))
    if kind == "CENTRAL_CYLINDRICAL":
        radius = camera.central_cylindrical_radius
        heights = (
            camera.central_cylindrical_range_v_min / radius,
            camera.central_cylindrical_range_v_max / radius,
        )
        return _ranges("cylinder", _in_degrees(camera, "central_cylindrical_range_u"), heights)
    if kind == "MIRRORBALL":
        return _ranges("equisolid", (-1, 1), (-1, 1))
    fisheye = {"middle": [0, 0], "field_of_view": field}
    if kind == "FISHEYE_EQUIDISTANT":
        return fisheye | {"kind": "polynomial", "span": [field, field]}
    if kind == "FISHEYE_EQUISOLID":
        span = [side / (2 * camera.fisheye_lens) for side in sensor]
        return fisheye | {"kind": "equisolid", "span": span, "keeps_shape": True}
    terms = [-math.degrees(getattr(camera, f"fisheye_polynomial_k{power}")) for power in range(5)]
    return fisheye | {"kind": "polynomial", "span": list(sensor), "keeps_shape": True, "terms": terms}


def read_panorama(camera: Any, sensor_height: float, shape: tuple[float, float], shift_x: float) -> Json:
    """`shape` is the picture's width over its height, and a pixel's."""
    panorama = _mapping(camera, (sensor_height * shape[1], sensor_height))
    across, upwards = panorama["span"]
    panorama["middle"][0] += shift_x * across * (shape[0] if "keeps_shape" in panorama else 1)
    panorama["middle"][1] += camera.shift_y * upwards
    return panorama


def spherical_stereo(stereo: Any, view: str) -> list[float]:
    offset = {"left": -0.5, "right": 0.5}.get(view, 0) * stereo.interocular_distance
    convergence = 0 if stereo.convergence_mode == "PARALLEL" else stereo.convergence_distance
    merges = (stereo.pole_merge_angle_from, stereo.pole_merge_angle_to)
    return [offset, convergence, *(map(math.degrees, sorted(merges)) if stereo.use_pole_merge else (90, 90))]
