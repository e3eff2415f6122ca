"""Follows the camera and the objects while the shutter is open, at the times at which Cycles does."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .attributes import array_of, finite, positions_of
from .geometry import Geometry
from .meshes import normals_of
from .notes import unmet
from .parts import MEDIA, Part, read_part
from .protocol import Array, Json
from .scene_reader import SceneReader, instance_matrices
from .snapshot import Snapshot

_MIDDLES = {"START": 0.5, "CENTER": 0.0, "END": -0.5}
_MOVING_ARRAYS = ("positions", "vertex_normals", "corner_normals")
# Blender gives hair in the world's space, so it trembles in that of an object that moves.
_HAIR_TREMBLE = 1e-5

Pose = dict[str, Array]


def _times_of(owners: list[Any], switch: str = "use_motion_blur") -> tuple[float, ...]:
    """From -1 as the shutter opens to 1 as it closes, or none if one of them has it switched off."""
    settings = [owner.cycles for owner in owners if hasattr(owner, "cycles")]  # its add-on may be off
    if not all(own.use_motion_blur and getattr(own, switch) for own in settings):
        return ()
    half = 2 ** (max((own.motion_steps for own in settings), default=1) - 1)
    return tuple(step / half for step in range(-half, half + 1))


def _identity(instance: Any) -> Hashable:
    parent = instance.parent
    return instance.object.name_full, parent and (parent.name_full, instance.persistent_id[:])


def _with_keys(mesh: Geometry, poses: list[Pose]) -> Geometry:
    keys = {f"key{step}:{name}": values for step, pose in enumerate(poses) for name, values in pose.items()}
    return replace(mesh, fields=mesh.fields | {"keys": len(poses)}, arrays=mesh.arrays | keys)


@dataclass
class _Deformation:
    """Of one geometry, as the first of its instances shows it."""

    mesh: Geometry
    part: Part
    subject: str = ""
    times: tuple[float, ...] = ()
    poses: dict[float, Pose] = field(default_factory=dict)
    changes_topology: bool = False

    def middle(self) -> Pose:
        return {name: values for name, values in self.mesh.arrays.items() if name in _MOVING_ARRAYS}

    def begin(self, instance: Any, times: tuple[float, ...], seconds: float) -> None:
        """As in Cycles, a velocity attribute counts for more than the other times do."""
        self.subject, middle = f"Object '{instance.object.name_full}'", self.middle()
        velocity = self.part != "HAIR" and instance.object.data.attributes.get("velocity")
        if times and velocity and (velocity.domain, velocity.data_type) == ("POINT", "FLOAT_VECTOR"):
            reach = finite(array_of(velocity.data, "vector", 3)) * np.float32(seconds / 2)
            self.times = (-1.0, 1.0)
            self.poses = {
                time: middle | {"positions": middle["positions"] + time * reach} for time in self.times
            }
        else:
            self.times, self.poses = times, {0.0: middle}

    def take(self, instance: Any, depsgraph: Any, time: float) -> None:
        if time not in self.times or time in self.poses:
            return
        data, middle = instance.object.data, self.middle()
        if self.part == "HAIR":
            positions = read_part(instance, "HAIR", depsgraph, 1, frozenset()).arrays.get("positions")
        else:
            positions = finite(positions_of(data)) if "position" in data.attributes else None
        if positions is None or positions.shape != middle["positions"].shape:
            self.changes_topology = True
        elif np.abs(positions - middle["positions"]).max() <= _HAIR_TREMBLE * (self.part == "HAIR"):
            self.poses[time] = self.poses[0.0]
        else:
            pose = self.poses[time] = {
                "positions": positions,
                **(normals_of(data) if self.part == "MESH" else {}),
            }
            self.changes_topology |= [len(one) for one in pose.values()] != [
                len(one) for one in middle.values()
            ]

    def result(self, snapshot: Snapshot) -> Geometry:
        if self.changes_topology:
            text = "its shape is not blurred, since its points come and go and have no velocity attribute"
            snapshot.notes.add(self.subject, [text])
            return self.mesh
        poses = [self.poses.get(time) or self.poses[0.0] for time in self.times]  # it may have been absent
        return self.mesh if all(pose is poses[0] for pose in poses) else _with_keys(self.mesh, poses)


class _Follower:
    """It is made at the middle of the shutter's time, at which the snapshot was taken."""

    def __init__(self, snapshot: Snapshot, depsgraph: Any, seconds: float) -> None:
        self._snapshot, self._depsgraph = snapshot, depsgraph
        self._numbers: dict[Hashable, int] = {}
        self._by_times: dict[tuple[float, ...], list[int]] = {}
        self._matrices = {0.0: snapshot.matrices}
        self._deformations: dict[int, list[_Deformation]] = {}
        placed, seen = set[int](), set[Geometry]()
        for shape in snapshot.shapes.values():
            numbers = [number for copies in shape.copies() for number in copies.numbers.tolist()]
            placed.update(numbers)
            if shape.part not in MEDIA and shape.mesh not in seen:
                seen.add(shape.mesh)
                self._deformations.setdefault(numbers[0], []).append(_Deformation(shape.mesh, shape.part))
        known_times: dict[Hashable, tuple[float, ...]] = {}
        for number, instance in enumerate(depsgraph.object_instances):
            if number not in placed:
                continue
            self._numbers[_identity(instance)] = number
            owners = [owner for owner in (instance.object, instance.parent) if owner]
            names = tuple(owner.name_full for owner in owners)
            if names not in known_times:
                known_times[names] = _times_of(owners)
            self._by_times.setdefault(known_times[names], []).append(number)
            for deformation in self._deformations.get(number, ()):
                deformation.begin(instance, _times_of(owners, "use_deform_motion"), seconds)

    def times(self) -> set[float]:
        return {time for times in self._by_times for time in times}

    def take(self, time: float) -> None:
        """The times on each side come in order from the middle. What is absent stays where it last was."""
        found = instance_matrices(self._depsgraph)
        matrices = self._matrices[min(self._matrices, key=lambda known: abs(known - time))].copy()
        for place, instance in enumerate(self._depsgraph.object_instances):
            if (number := self._numbers.get(_identity(instance))) is not None:
                matrices[number] = found[place]
                for deformation in self._deformations.get(number, ()):
                    deformation.take(instance, self._depsgraph, time)
        self._matrices[time] = matrices

    def finish(self) -> None:
        snapshot = self._snapshot
        for times, numbers in self._by_times.items():
            if times:
                paths = np.stack([self._matrices[time][numbers] for time in times], axis=1)
                moves = (paths != paths[:, :1]).any(axis=(1, 2, 3)) & np.isfinite(paths).all(axis=(1, 2, 3))
                snapshot.paths.update(zip(np.array(numbers)[moves].tolist(), paths[moves], strict=True))
        keyed = {one.mesh: one.result(snapshot) for some in self._deformations.values() for one in some}
        for shape in snapshot.shapes.values():
            shape.mesh = keyed.get(shape.mesh, shape.mesh)


def _scene_notes(scene: Any, snapshot: Snapshot) -> list[str]:
    curve = scene.render.motion_blur_shutter_curve.curves[0]
    rolling = getattr(getattr(scene, "cycles", None), "rolling_shutter_type", "NONE")
    return unmet(
        {
            "its shutter opens and closes at once": len({point.location.y for point in curve.points}) > 1,
            "its shutter does not roll": rolling != "NONE",
            "a volume is blurred as its object moves, but not as it flows": any(
                shape.part in MEDIA for shape in snapshot.shapes.values()
            ),
        }
    )


def read_with_motion(
    reader: SceneReader, host: Any, depsgraph: Any, camera: Any, view_of: Callable[[Any], Json]
) -> Snapshot:
    """`host` is Blender's RenderEngine, and `view_of` reads the evaluated camera."""
    scene = depsgraph.scene_eval
    render, frame, subframe = scene.render, scene.frame_current, scene.frame_subframe
    shutter = render.motion_blur_shutter
    if not (render.use_motion_blur and depsgraph.view_layer_eval.use_motion_blur) or shutter <= 0:
        return reader.read(depsgraph)
    middle = frame + subframe + shutter * _MIDDLES[render.motion_blur_position]

    def go_to(time: float) -> None:
        moment = middle + time * shutter / 2
        host.frame_set(math.floor(moment), moment % 1)

    try:
        if render.motion_blur_position != "CENTER":
            go_to(0)
        snapshot = reader.read(depsgraph)
        snapshot.notes.add(f"Scene '{scene.name_full}'", _scene_notes(scene, snapshot))
        follower = _Follower(snapshot, depsgraph, shutter * render.fps_base / render.fps)
        camera_times, views = _times_of([camera]), {0.0: view_of(camera.evaluated_get(depsgraph))}
        for time in sorted(follower.times().union(camera_times) - {0.0}, key=abs):
            go_to(time)
            follower.take(time)
            views[time] = view_of(camera.evaluated_get(depsgraph))
        follower.finish()
        snapshot.views = [views[time] for time in camera_times or (0.0,)]
    finally:
        host.frame_set(frame, subframe)
    return snapshot
