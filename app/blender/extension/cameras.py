"""Blender's cameras and views, from their matrices."""

import math
from typing import Any

from .axes import to_engine
from .child import RenderError
from .notes import unmet
from .panoramas import read_panorama, spherical_stereo
from .protocol import Json

# The engine spends its precision within some tens of this distance from the eye.
_USUAL_RANGE = 10.0
_PINHOLE: Json = {"lens_radius": 0, "focus_distance": 0}


def _lens(source: Any) -> Json:
    camera, matrix = source.data, source.matrix_world
    dof = camera.dof
    if not dof.use_dof:
        return _PINHOLE
    distance = dof.focus_distance
    if target := dof.focus_object:
        bone = target.pose.bones.get(dof.focus_subtarget) if target.pose else None
        point = (target.matrix_world @ bone.matrix if bone else target.matrix_world).translation
        distance = abs((point - matrix.translation).dot(matrix.col[2].xyz.normalized()))
    focal_length = 1 if camera.type == "ORTHO" else camera.lens / 1000
    return {
        "lens_radius": focal_length / (2 * max(dof.aperture_fstop, 1e-5)),
        "focus_distance": max(distance, 1e-5),
        "blades": dof.aperture_blades,
        "aperture_rotation": math.degrees(dof.aperture_rotation),
        "aperture_ratio": max(dof.aperture_ratio, 1e-3),
    }


def _view(to_world: Any, projection: Any, view_range: float) -> Json:
    eye, forward = to_world.translation, -to_world.col[2].xyz.normalized()
    height, aspect = 2 / projection[1][1], projection[1][1] / projection[0][0]
    if projection[3][3] == 0:
        view = {"field_of_view": math.degrees(2 * math.atan(height / 2))}
        right, above = projection[0][2], projection[1][2]
        near = projection[2][3] / (projection[2][2] - 1)
        far = projection[2][3] / min(projection[2][2] + 1, -1e-30)
    else:
        view = {"orthographic_height": height}
        right, above = -projection[0][3], -projection[1][3]
        near, far = ((projection[2][3] + end) / projection[2][2] for end in (1, -1))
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
        "far_plane": far + behind,
        "shift_x": right / 2 * aspect,
        "shift_y": above / 2,
    }


def _fitted_side(camera: Any, aspect: float) -> float:
    """The side of the picture that the sensor is fitted to, over the picture's height."""
    return aspect if camera.sensor_fit == "HORIZONTAL" or (camera.sensor_fit == "AUTO" and aspect > 1) else 1


def read_camera(
    source: Any, depsgraph: Any, size: tuple[int, int], notes: list[str], host: Any = None
) -> Json:
    """With Blender's RenderEngine as `host`, it is that engine's active view of a stereo pair."""
    if source.type != "CAMERA" or source.data.type not in ("PERSP", "ORTHO", "PANO"):
        raise RenderError(f"'{source.name}' is not a perspective, orthographic or panoramic camera")
    camera, render = source.data, depsgraph.scene_eval.render
    matrix, shift_x, is_panorama = source.matrix_world, camera.shift_x, camera.type == "PANO"
    is_spherical = bool(host and host.use_spherical_stereo(source))
    if host and render.use_multiview:
        spherical = {"use_spherical_stereo": is_spherical and is_panorama}
        matrix = host.camera_model_matrix(source, **spherical)
        shift_x = host.camera_shift_x(source, **spherical)
    notes += unmet(
        {
            "a mirrored camera is rendered unmirrored": matrix.is_negative,
            "its stereo is not spherical, since it is not a panorama": is_spherical and not is_panorama,
        }
    )
    pixel_aspect = render.pixel_aspect_x / render.pixel_aspect_y
    fitted = _fitted_side(camera, size[0] / size[1] * pixel_aspect)
    projection = source.calc_matrix_camera(depsgraph, x=size[0], y=size[1], scale_x=pixel_aspect)
    view = _view(matrix, projection, _USUAL_RANGE) | _lens(source)
    view["shift_x"] = (view["shift_x"] + (shift_x - camera.shift_x) * fitted) / pixel_aspect
    view |= {"pixel_aspect": pixel_aspect, "far_plane": camera.clip_end}
    if is_panorama:
        sensor = camera.sensor_height if camera.sensor_fit == "VERTICAL" else camera.sensor_width
        view["panorama"] = read_panorama(camera, sensor / fitted, (size[0] / size[1], pixel_aspect), shift_x)
        if is_spherical:
            view["panorama"]["stereo"] = spherical_stereo(camera.stereo, host.active_view_get())
    return view


def read_viewport_camera(view: Any, camera: Any) -> Json:
    """`view` is a RegionView3D, and `camera` the evaluated object that it may look through."""
    has_lens = view.view_perspective == "CAMERA" and camera and camera.type == "CAMERA"
    lens = _lens(camera) if has_lens else _PINHOLE
    return _view(view.view_matrix.inverted_safe(), view.window_matrix, max(view.view_distance, 1e-3)) | lens
