"""What graphs read at the corners of a mesh, by the names that they ask for it.

The standard ones are the engine's. The rest are "uv:NAME", "tangent:NAME", "colour:NAME" and "mesh:NAME".
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from .mesh_analysis import island_randoms, pointiness, sphere_coordinates, tangents
from .protocol import Array

STANDARD_ATTRIBUTES = ("uv", "generated", "pointiness", "random_per_island")

_FORMS: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "INT8": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


def array_of(items: Any, member: str, width: int, kind: Any = np.float32) -> Array:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(member, values)
    return values.reshape(-1, width) if width > 1 else values


def finite(values: Array) -> Array:
    return values if np.isfinite(values).all() else np.nan_to_num(values, posinf=0, neginf=0)


def padded(values: Array) -> Array:
    """A number is a grey."""
    rgba = np.zeros((len(values), 4), np.float32)
    rgba[:, 3] = 1
    if values.ndim == 1:
        rgba[:, :3] = values[:, None]
    else:
        rgba[:, : values.shape[1]] = values
    return finite(rgba)


def rgba_of(attribute: Any) -> Array | None:
    """In its own domain. None if there is none, or if it holds no numbers."""
    if attribute is None or attribute.data_type not in _FORMS:
        return None
    return padded(array_of(attribute.data, *_FORMS[attribute.data_type]))


def positions_of(data: Any) -> Array:
    """Attributes are copied whole, whereas vertices and points are read one by one."""
    return array_of(data.attributes["position"].data, "vector", 3)


def generated_of(mesh: Any, positions: Array) -> Array:
    return np.asarray(
        (positions - np.array(mesh.texspace_location)) / (2 * np.array(mesh.texspace_size)) + 0.5
    )


def attribute_arrays(
    names: frozenset[str], read: Callable[[str], Array | None], count: int, notes: list[str]
) -> dict[str, Array]:
    """Those that `read` finds, as a message names them."""
    found = {}
    for name in sorted(names):
        kind, _, own_name = name.partition(":")
        if (values := read(name)) is not None:
            found[f"attribute:{name}"] = values
        elif kind == "colour":  # whose alpha is then 0, where the engine's would be 1
            found[f"attribute:{name}"] = np.zeros((count, 4), np.float32)
        if values is None and own_name:
            notes.append(f"it has no attribute '{own_name}', so its nodes read zeros")
    return found


class AttributeReader:
    def __init__(self, mesh: Any, positions: Array, corner_vertices: Array, triangles: Array) -> None:
        self._mesh, self._positions = mesh, positions
        self._corner_vertices, self._triangles = corner_vertices, triangles

    def read(self, name: str) -> Array | None:
        """RGBA for each corner, or None if the mesh lacks it."""
        mesh, (kind, _, own_name) = self._mesh, name.partition(":")
        if kind == "uv":
            places = self._uv(own_name)
            return None if places is None else padded(places)
        if kind == "tangent":
            return self._tangents(own_name)
        if kind == "colour":
            return self._stored(own_name or mesh.attributes.default_color_name)
        if kind == "mesh":
            return self._stored(own_name)
        if kind == "generated":
            values = generated_of(mesh.texture_mesh or mesh, array_of(mesh.vertices, "undeformed_co", 3))
        elif kind == "pointiness":
            values = pointiness(self._positions, array_of(mesh.vertex_normals, "vector", 3), self._edges())
        else:
            values = island_randoms(len(self._positions), self._edges())
        return np.asarray(padded(values)[self._corner_vertices])

    def _edges(self) -> Array:
        return array_of(self._mesh.attributes[".edge_verts"].data, "value", 2, np.int32)

    def _uv(self, name: str) -> Array | None:
        layers = self._mesh.uv_layers
        layer = layers.get(name) if name else next((one for one in layers if one.active_render), None)
        return finite(array_of(layer.uv, "vector", 2)) if layer else None

    def _tangents(self, name: str) -> Array | None:
        positions, places = self._positions[self._corner_vertices], self._uv(name)
        if places is None and name:
            return None
        normals = finite(array_of(self._mesh.corner_normals, "vector", 3))
        places = sphere_coordinates(positions) if places is None else places
        return finite(tangents(positions, normals, places, self._triangles))

    def _stored(self, name: str) -> Array | None:
        attribute = self._mesh.attributes.get(name)
        values = rgba_of(attribute)
        if values is None or attribute.domain == "CORNER":
            return values
        if attribute.domain == "FACE":
            return values.repeat(array_of(self._mesh.polygons, "loop_total", 1, np.int32), axis=0)
        if attribute.domain == "EDGE":
            ends, totals = self._edges().ravel(), np.zeros((len(self._positions), 4), np.float32)
            np.add.at(totals, ends, values.repeat(2, axis=0))
            values = totals / np.bincount(ends, minlength=len(totals)).clip(1)[:, None].astype(np.float32)
        return np.asarray(values[self._corner_vertices])
