"""The attributes that Cycles works out from a mesh's shape."""

import numpy as np

from .hashes import as_fractions, lookup3
from .protocol import Array

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _dot(one: Array, other: Array) -> Array:
    return np.asarray(np.einsum("...i,...i", one, other))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(_dot(vectors, vectors)).clip(1e-30)[..., None])


def _sums(groups: Array, vectors: Array, count: int) -> Array:
    return np.stack([np.bincount(groups, part, count) for part in vectors.T], axis=1)


def _first_equal(*arrays: Array) -> Array:
    """For each row, the first that is the same in every array. Hashes sort far sooner than rows."""
    keys = np.zeros(len(arrays[0]), np.uint64)
    for column in (column for array in arrays for column in array.T):
        keys = (keys + (column.astype(np.float32) + np.float32(0)).view(np.uint32)) * _MIXER
        keys ^= keys >> np.uint64(32)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.asarray(first[inverse])


def sphere_coordinates(positions: Array) -> Array:
    x, y, z = _unit(positions).T
    return np.stack([0.5 - np.arctan2(x, y) / (2 * np.pi), 1 - np.arccos(z.clip(-1, 1)) / np.pi], axis=1)


def tangents(positions: Array, normals: Array, places: Array, triangles: Array) -> Array:
    """For corners, with the bitangent's sign (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008).

    Blender's own calc_tangents() refuses a mesh that has a face of more than four sides.
    """
    points, count = positions[triangles], len(positions)
    sides, steps = points[:, 1:] - points[:, :1], places[triangles[:, 1:]] - places[triangles[:, :1]]
    sign = np.sign(steps[:, 0, 0] * steps[:, 1, 1] - steps[:, 0, 1] * steps[:, 1, 0])
    along_u = _unit(steps[:, 1, 1:] * sides[:, 0] - steps[:, 0, 1:] * sides[:, 1]) * sign[:, None]
    signs = np.where(np.bincount(triangles.ravel(), sign.repeat(3), count) > 0, 1, -1)[:, None]
    groups, totals = _first_equal(positions, normals, places, signs), np.zeros((count, 3))
    for corner in range(3):
        normal = normals[triangles[:, corner]]
        vectors = (
            along_u,
            points[:, corner - 1] - points[:, corner],
            points[:, corner - 2] - points[:, corner],
        )
        tangent, one, other = (_unit(each - normal * _dot(normal, each)[:, None]) for each in vectors)
        angles = np.arccos(_dot(one, other).clip(-1, 1))
        totals += _sums(groups[triangles[:, corner]], tangent * angles[:, None], count)
    totals[~totals.any(axis=1), 0] = 1
    return np.hstack([_unit(totals)[groups], signs]).astype(np.float32)


def pointiness(positions: Array, normals: Array, edges: Array) -> Array:
    """For vertices: the angle from the normal to the mean of the edges, in half turns, blurred once."""
    welded, count = _first_equal(positions), len(positions)
    ends = np.sort(welded[edges], axis=1)
    one, other = np.divmod(np.unique(ends[:, 0] * count + ends[:, 1]), count)
    starts, stops = np.concatenate([one, other]), np.concatenate([other, one])
    degrees = np.bincount(starts, minlength=count)
    means = _sums(starts, _unit(positions[stops] - positions[starts]), count) / degrees.clip(1)[:, None]
    angles = np.arccos(_dot(_unit(_sums(welded, normals, count)), means).clip(-1, 1)) / np.pi
    return np.asarray((angles + np.bincount(starts, angles[stops], count)) / (degrees + 1))[welded]


def island_randoms(count: int, edges: Array) -> Array:
    """For vertices: the hash of the root that a union by rank, in the edges' order, gives each island."""
    parents, ranks = list(range(count)), [0] * count
    for one, other in zip(*edges.T.tolist(), strict=True):
        while one != parents[one]:
            one = parents[one]
        while other != parents[other]:
            other = parents[other]
        if ranks[one] < ranks[other]:
            parents[one] = other
        elif one != other:
            parents[other] = one
            ranks[one] += ranks[one] == ranks[other]
    roots = np.array(parents)
    for _ in range(max(ranks).bit_length()):
        roots = roots[roots]
    return as_fractions(lookup3(roots))
