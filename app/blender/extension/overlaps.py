"""Finds faces that lie in the same place as others, where the camera sees them.

Most such faces are hidden, like the bottom of a box on a floor, so they are looked for along a few rays.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from .protocol import Array
from .snapshot import Shape, Snapshot

# These bound the time that each frame spends here.
_MOST_TRIANGLES, _MOST_PLACEMENTS, _RAYS, _MOST_LAYERS = 50_000, 1000, 2000, 4
_MOST_CANDIDATES = 50_000
_FEWEST_RAYS = 4
# Both are fractions of the size of a hit's coordinates. The first is a few roundings of a float.
_TOUCHING, _NEARBY = 5e-7, 1e-4


@dataclass(frozen=True)
class _Triangles:
    points: Array
    """In the world's coordinates."""
    faces: Array
    owners: Array
    """Their objects' names."""
    is_sheer: Array


def _placements(snapshot: Snapshot) -> Iterator[tuple[str, Shape, Array]]:
    """The simplest meshes first, since their faces tend to be the largest."""
    shapes = [one for one in snapshot.shapes.values() if one.part == "MESH"]
    for shape in sorted(shapes, key=lambda one: len(one.mesh.arrays["triangles"])):
        is_plain = not any("volume" in one.graph.roots or one.displaces for one in shape.materials)
        if is_plain and shape.parameters["camera_visible"]:
            for name, own in shape.objects.items():
                numbers = (number for copies in own for number in copies.numbers)
                yield from ((name, shape, snapshot.matrices[number]) for number in numbers)


def _triangles_of(snapshot: Snapshot) -> _Triangles:
    points, faces = [np.empty((0, 3))], [np.empty((0, 3), np.intp)]
    owners, is_sheer = [np.empty(0, object)], [np.empty(0, bool)]
    room, first_point = _MOST_TRIANGLES, 0
    for name, shape, matrix in _placements(snapshot):
        arrays = shape.mesh.arrays
        room -= len(arrays["triangles"])
        if room < 0 or len(faces) > _MOST_PLACEMENTS:
            break
        if np.isfinite(matrix).all():
            # A mesh may have any number of vertices that no face uses.
            used, own = np.unique(arrays["corner_vertices"][arrays["triangles"]], return_inverse=True)
            points.append(arrays["positions"][used].astype(float) @ matrix[:3, :3].T + matrix[:3, 3])
            faces.append(own.reshape(-1, 3) + first_point)
            first_point += len(used)
            owners.append(np.repeat(np.array([name], object), len(faces[-1])))
            is_sheer.append(np.array([one.is_sheer for one in shape.materials])[arrays["materials"]])
    return _Triangles(
        np.concatenate(points), np.concatenate(faces), np.concatenate(owners), np.concatenate(is_sheer)
    )


def _rays_of(camera: Any, scene: Any) -> tuple[Array, Array]:
    """Their origins and unit directions. Those of a panorama go everywhere."""
    lens, chance = camera.data, np.random.default_rng(0)
    frame = np.array(lens.view_frame(scene=scene))
    points = frame[0] + chance.random((_RAYS, 2)) @ (frame[[1, 3]] - frame[0])
    if lens.type == "ORTHO":
        origins, directions = points * (1, 1, 0), np.tile((0.0, 0.0, -1.0), (_RAYS, 1))
    else:
        origins = np.zeros_like(points)
        directions = chance.normal(size=points.shape) if lens.type == "PANO" else points / -points[:, 2:]
    matrix = np.array(camera.matrix_world.normalized())
    origins = (origins + lens.clip_start * directions) @ matrix[:3, :3].T + matrix[:3, 3]
    directions = directions @ matrix[:3, :3].T
    return origins, directions / np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-30)


def _candidates(triangles: _Triangles, origins: Array, directions: Array) -> Iterator[tuple[int, int, int]]:
    """A ray, a triangle that it meets, and another that is near that point."""
    # As many lists would set off Python's garbage collector again and again, but it soon ignores tuples.
    points, faces = (list(zip(*rows.T.tolist(), strict=True)) for rows in (triangles.points, triangles.faces))
    tree = BVHTree.FromPolygons(points, faces, all_triangles=True)
    for ray, (origin, direction) in enumerate(zip(origins.tolist(), directions.tolist(), strict=True)):
        start = origin
        for _ in range(_MOST_LAYERS):
            point, _, met, distance = tree.ray_cast(start, direction)
            if point is None:
                break
            reach = _NEARBY * (point.length + distance)
            yield from (
                (ray, met, near[2]) for near in tree.find_nearest_range(point, reach) if near[2] != met
            )
            if not triangles.is_sheer[met]:
                break
            start = point + reach * Vector(direction)


def _distances(corners: Array, origins: Array, directions: Array) -> Array:
    """Along each ray to its triangle, in double precision. Not a number where it misses."""
    around = corners - origins[:, None]
    weights = np.einsum("ijk,ik->ij", np.cross(around[:, [1, 2, 0]], around[:, [2, 0, 1]]), directions)
    is_inside = (weights > 0).all(axis=1) | (weights < 0).all(axis=1)
    weighted = np.einsum("ij,ijk,ik->i", weights, around, directions)
    return np.asarray(weighted / np.where(is_inside, weights.sum(axis=1), np.nan))


def overlapping_objects(snapshot: Snapshot, camera: Any, scene: Any) -> list[tuple[str, str]]:
    """Pairs of names, which are equal if an object overlaps itself."""
    triangles = _triangles_of(snapshot)
    if camera.type != "CAMERA" or not len(triangles.faces):
        return []
    origins, directions = _rays_of(camera, scene)
    found = np.array(list(islice(_candidates(triangles, origins, directions), _MOST_CANDIDATES)), np.intp)
    rays, met, near = found.reshape(-1, 3).T
    origins, directions = origins[rays], directions[rays]
    corners = (triangles.points[triangles.faces[one]] for one in (met, near))
    first, second = (_distances(one, origins, directions) for one in corners)
    size = np.linalg.norm(origins + first[:, None] * directions, axis=1) + first
    touch = np.abs(first - second) <= _TOUCHING * size
    seen = zip(rays[touch], triangles.owners[met[touch]], triangles.owners[near[touch]], strict=True)
    sightings = {(ray, (min(one, other), max(one, other))) for ray, one, other in seen}
    counts = Counter(pair for _, pair in sightings)
    return sorted(pair for pair, count in counts.items() if count >= _FEWEST_RAYS)
