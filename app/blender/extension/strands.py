"""Hair curves and point clouds, which the engine renders as round splines and as spheres."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .attributes import array_of, attribute_arrays, finite, positions_of, rgba_of
from .geometry import Geometry
from .protocol import Array

# Cycles' radii for those that have none.
_CURVE_RADIUS, _POINT_RADIUS = 0.005, 0.01


def round_geometry(
    positions: Array,
    radii: Array,
    strands: dict[str, Array],
    attributes: frozenset[str],
    read: Callable[[str], Array | None],
) -> Geometry:
    """`strands` has their point_counts and materials, or is empty. `read` gives each point's RGBA."""
    notes: list[str] = []
    radii = np.abs(finite(radii))
    if not np.isfinite(positions).all():
        notes.append("what has positions that are not finite is left out")
        # It only loses its width, since the random number of each of the rest comes from its index.
        is_lost = ~np.isfinite(positions).all(axis=1)
        if (counts := strands.get("point_counts")) is not None:
            is_lost = np.logical_or.reduceat(is_lost, counts.cumsum() - counts).repeat(counts)
        positions, radii = finite(positions), np.where(is_lost, np.float32(0), radii)
    arrays = {"positions": positions, "radii": radii, **strands}
    arrays |= attribute_arrays(attributes, read, len(positions), notes)
    return Geometry({"shape": "curves" if strands else "points"}, arrays, tuple(notes))


def _stored(data: Any, name: str, counts: Array | int = 1) -> Array | None:
    kind, _, own_name = name.partition(":")
    if kind == "uv" and not own_name:
        maps = (one for one in data.attributes if (one.data_type, one.domain) == ("FLOAT2", "CURVE"))
        attribute: Any = next(maps, None)
    else:
        attribute = data.attributes.get(own_name) if kind in ("uv", "colour", "mesh") else None
    values = rgba_of(attribute)
    return values.repeat(counts, axis=0) if values is not None and attribute.domain == "CURVE" else values


def _radii(data: Any, usual: float, counts: Array | int = 1) -> Array:
    attribute = data.attributes.get("radius")
    if attribute is None or attribute.data_type != "FLOAT":
        return np.full(len(data.points), usual, np.float32)
    radii = array_of(attribute.data, "value", 1)
    return radii.repeat(counts) if attribute.domain == "CURVE" else radii


def read_curves(curves: Any, attributes: frozenset[str]) -> Geometry:
    """As in Cycles, each is a Catmull-Rom spline through its control points, with the first material."""
    if len(curves.points) <= len(curves.curves):
        return Geometry()
    counts = np.diff(array_of(curves.curve_offset_data, "value", 1, np.int32))
    return round_geometry(
        positions_of(curves),
        _radii(curves, _CURVE_RADIUS, counts),
        {"point_counts": counts, "materials": np.zeros(len(counts), np.int32)},
        attributes,
        lambda name: _stored(curves, name, counts),
    )


def read_points(cloud: Any, attributes: frozenset[str]) -> Geometry:
    if not len(cloud.points):
        return Geometry()
    radii = _radii(cloud, _POINT_RADIUS)
    return round_geometry(positions_of(cloud), radii, {}, attributes, lambda name: _stored(cloud, name))
