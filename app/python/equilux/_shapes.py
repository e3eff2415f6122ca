"""Triangles, curves, points and voxels, from arrays."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._values import attribute, rows


def whole_numbers(values: ArrayLike, complaint: str) -> NDArray[np.uint32]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu" or ((array < 0) | (array > np.iinfo(np.uint32).max)).any():
        raise ValueError(complaint)
    return np.ascontiguousarray(array, np.uint32)


def geometry(
    points: ArrayLike,
    uvs: ArrayLike | None,
    vertex_colours: ArrayLike | None,
    attributes: Mapping[str, ArrayLike] | None,
    motion: ArrayLike | None,
    *,
    triangles: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    radii: ArrayLike = (),
) -> _core.Geometry:
    positions = rows(points, 3, np.float64, "the points")
    if vertex_colours is not None:
        vertex_colours = np.asarray(vertex_colours)
        if vertex_colours.ndim == 2 and vertex_colours.shape[1] == 3:
            vertex_colours = np.pad(vertex_colours, ((0, 0), (0, 1)), constant_values=1)
    later = np.empty((0, *positions.shape)) if motion is None else np.asarray(motion, np.float64)
    if positions.shape not in (later.shape, later.shape[1:]):
        raise ValueError(
            f"found a shape of {later.shape} for the motion, expected {positions.shape} or several of those"
        )
    return _core.Geometry(
        positions,
        rows(triangles, 3, np.uint32, "the triangles"),
        rows(normals, 3, np.float32, "the normals"),
        rows(uvs, 2, np.float32, "the uvs"),
        rows(vertex_colours, 4, np.float32, "the vertex colours"),
        {key: attribute(values, key) for key, values in (attributes or {}).items()},
        np.ascontiguousarray(radii, np.float32),
        [np.ascontiguousarray(moment) for moment in (later if later.ndim == 3 else [later])],
    )


def voxels(values: ArrayLike, name: str) -> NDArray[np.generic]:
    array = np.ascontiguousarray(values, np.float32)
    if array.ndim < 3 or array.shape[3:] not in ((), (3,)):
        raise ValueError(f"found a shape of {array.shape} for {name}, expected (X, Y, Z) or (X, Y, Z, 3)")
    return array
