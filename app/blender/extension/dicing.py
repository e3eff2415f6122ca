"""Cycles' adaptive subdivision, as the rule by which the engine splits a displaced mesh's edges."""

import math
from typing import Any

from .axes import to_engine
from .protocol import Json

_FROM_EVERYWHERE: Json = {"eye": [0, 0, 0], "forward": [0, 0, -1], "least_cosine": -1, "outside_scale": 1}


def read_dicing(source: Any, depsgraph: Any) -> Json | None:
    """None if the object is not subdivided adaptively. Its mesh comes as its modifier subdivides it."""
    scene, is_final = depsgraph.scene_eval, depsgraph.mode == "RENDER"
    last = source.modifiers[-1] if source.modifiers else None
    if not (last and last.type == "SUBSURF" and (last.show_render if is_final else last.show_viewport)):
        return None
    if not hasattr(scene, "cycles"):  # its add-on is switched off
        return None
    cycles = scene.cycles
    if hasattr(last, "use_adaptive_subdivision"):
        is_adaptive, pixels = last.use_adaptive_subdivision, last.adaptive_pixel_size
    else:
        is_adaptive = cycles.feature_set == "EXPERIMENTAL" and source.cycles.use_adaptive_subdivision
        pixels = source.cycles.dicing_rate
    levels = cycles.max_subdivisions - (last.render_levels if is_final else last.levels)
    if not is_adaptive or levels < 1:
        return None
    rate = cycles.dicing_rate if is_final else cycles.preview_dicing_rate
    if getattr(last, "adaptive_space", "") == "OBJECT":
        length = rate * last.adaptive_object_edge_length * source.matrix_world.median_scale
        return _FROM_EVERYWHERE | {"angle": 0, "length": length, "levels": levels}

    camera = cycles.dicing_camera or scene.camera
    if camera is None or camera.type != "CAMERA":
        return None
    camera, render = camera.evaluated_get(depsgraph), scene.render
    projection = camera.calc_matrix_camera(depsgraph, x=render.resolution_x, y=render.resolution_y)
    rows = render.resolution_y * render.resolution_percentage / 100
    span = max(rate * pixels, 0.1) * 2 / (projection[1][1] * rows)
    is_flat, place = camera.data.type == "ORTHO", camera.matrix_world
    # The tangent of the angle from the axis to the furthest corner.
    corner = math.hypot(*((1 + abs(projection[axis][2])) / projection[axis][axis] for axis in (0, 1)))
    return {
        "eye": to_engine(place.translation),
        "forward": to_engine(-place.col[2].xyz.normalized()),
        "least_cosine": -1 if is_flat else math.cos(math.atan(corner)),
        "outside_scale": cycles.offscreen_dicing_scale,
        "angle": 0 if is_flat else span,
        "length": span if is_flat else 0,
        "levels": levels,
    }
