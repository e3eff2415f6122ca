"""Blender's cameras and views, from their matrices."""

import math
from typing import Any

from .axes import to_engine
from .child import RenderError
from .notes import unmet
from .protocol import Json

# The engine spends its precision within some tens of this distance from the eye.
_USUAL_RANGE = 10.0


def _lens(source: Any) -> tuple[float, float]:
    """Its radius, and the distance in focus."""
    camera, matrix = source.data, source.matrix_world
    dof = camera.dof
    if not dof.use_dof:
        return 0, 0
    distance = dof.focus_distance
    if target := dof.focus_object:
        bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
        point = (target.matrix_world @ bone.matrix if bone else target.matrix_world).translation
        distance = abs((point - matrix.translation).dot(matrix.col[2].xyz.normalized()))
    focal_length = 1 if camera.type == "ORTHO" else camera.lens / 1000
    return focal_length / (2 * max(dof.aperture_fstop, 1e-5)), max(distance, 1e-5)


def _view(to_world: Any, projection: Any, lens: tuple[float, float], view_range: float) -> Json:
    eye, forward = to_world.translation, -to_world.col[2].xyz.normalized()
    height, aspect = 2 / projection[1][1], projection[1][1] / projection[0][0]
    if projection[3][3] == 0:
        view = {"field_of_view": math.degrees(2 * math.atan(height / 2))}
        right, above = projection[0][2], projection[1][2]
        near = projection[2][3] / (projection[2][2] - 1)
    else:
        view = {"orthographic_height": height}
        right, above = -projection[0][3], -projection[1][3]
        near = (projection[2][3] + 1) / projection[2][2]
    # An orthographic viewport sees what is behind its eye too.
    behind = max(-near, 0)
    start = to_engine(eye - forward * behind)
    return {
        **view,
        "eye": start,
        # In double precision, or a distant eye would lose the direction's digits.
        "target": [
            at + step * (view_range + behind) for at, step in zip(start, to_engine(forward), strict=True)
        ],
        "up": to_engine(to_world.col[1].xyz.normalized()),
        "ray_start": near + behind,
        "lens_radius": lens[0],
        "focus_distance": lens[1],
        "shift_x": right / 2 * aspect,
        "shift_y": above / 2,
    }


def read_camera(source: Any, depsgraph: Any, size: tuple[int, int], notes: list[str]) -> Json:
    if source.type != "CAMERA" or source.data.type not in ("PERSP", "ORTHO"):
        raise RenderError(f"'{source.name}' is neither a perspective nor an orthographic camera")
    dof = source.data.dof
    notes += unmet(
        {
            "its aperture is round": dof.use_dof and (dof.aperture_blades >= 3 or dof.aperture_ratio != 1),
            "a mirrored camera is rendered unmirrored": source.matrix_world.is_negative,
        }
    )
    projection = source.calc_matrix_camera(depsgraph, x=size[0], y=size[1])
    return _view(source.matrix_world, projection, _lens(source), _USUAL_RANGE)


def read_viewport_camera(view: Any, camera: Any) -> Json:
    """`view` is a RegionView3D, and `camera` the evaluated object that it may look through."""
    has_lens = view.view_perspective == "CAMERA" and camera and camera.type == "CAMERA"
    lens = _lens(camera) if has_lens else (0, 0)
    return _view(view.view_matrix.inverted_safe(), view.window_matrix, lens, max(view.view_distance, 1e-3))
