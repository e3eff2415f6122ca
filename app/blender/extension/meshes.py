"""Blender's evaluated meshes, copied so that any thread may use them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .cache import digest_of
from .graph import DEFAULT_COLOUR, GENERATED
from .protocol import Array

_ATTRIBUTE_FORMS: dict[str, tuple[str, int, Any]] = {
    "FLOAT": ("value", 1, np.float32),
    "INT": ("value", 1, np.int32),
    "BOOLEAN": ("value", 1, np.bool_),
    "FLOAT2": ("vector", 2, np.float32),
    "FLOAT_VECTOR": ("vector", 3, np.float32),
    "FLOAT_COLOR": ("color", 4, np.float32),
    "BYTE_COLOR": ("color", 4, np.float32),
}


@dataclass(frozen=True, eq=False)
class Mesh:
    positions: Array
    corner_vertices: Array
    triangles: Array
    """Three corners each."""
    slots: Array
    """Each triangle's material."""
    vertex_normals: Array | None = None
    corner_normals: Array | None = None
    uv_maps: dict[str, Array] = field(default_factory=dict)
    attributes: dict[str, Array] = field(default_factory=dict)
    """RGBA for each corner."""
    notes: tuple[str, ...] = ()

    def geometry(self) -> dict[str, Array]:
        names = ("positions", "corner_vertices", "triangles", "vertex_normals", "corner_normals")
        return {name: array for name in names if (array := getattr(self, name)) is not None}

    @cached_property
    def digest(self) -> str:
        parts = (self.geometry(), self.uv_maps, self.attributes)
        return digest_of(self.slots, *(item for part in parts for pair in part.items() for item in pair))

    @cached_property
    def used_slots(self) -> list[int]:
        return [int(slot) for slot in np.flatnonzero(np.bincount(self.slots))]

    def unshared(self, slot: int | None = None) -> "Mesh":
        """All its triangles, or those of one slot, each with three corners of its own, in order."""
        chosen = slice(None) if slot is None else self.slots == slot
        corners = self.triangles[chosen].ravel()
        return replace(
            self,
            corner_vertices=self.corner_vertices[corners],
            triangles=np.arange(len(corners), dtype=np.int32).reshape(-1, 3),
            slots=self.slots[chosen],
            corner_normals=None if self.corner_normals is None else self.corner_normals[corners],
            uv_maps={name: values[corners] for name, values in self.uv_maps.items()},
            attributes={name: values[corners] for name, values in self.attributes.items()},
        )


def _array(items: Any, member: str, width: int, kind: Any = np.float32) -> Array:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(member, values)
    return values.reshape(-1, width) if width > 1 else values


def _finite(values: Array) -> Array:
    return values if np.isfinite(values).all() else np.nan_to_num(values, posinf=0, neginf=0)


def _generated(mesh: Any, corner_vertices: Array) -> Array:
    space = mesh.texture_mesh or mesh
    offsets: Array = _array(mesh.vertices, "undeformed_co", 3) - np.array(space.texspace_location, np.float32)
    return np.asarray(offsets / (2 * np.array(space.texspace_size, np.float32)) + 0.5)[corner_vertices]


def _attribute(mesh: Any, name: str, corner_vertices: Array) -> Array | None:
    if name == GENERATED:
        values = _generated(mesh, corner_vertices)
    else:
        source = mesh.attributes.get(mesh.attributes.default_color_name if name == DEFAULT_COLOUR else name)
        if source is None or source.data_type not in _ATTRIBUTE_FORMS or source.domain == "EDGE":
            return None
        values = _array(source.data, *_ATTRIBUTE_FORMS[source.data_type]).reshape(len(source.data), -1)
        if source.domain == "POINT":
            values = values[corner_vertices]
        elif source.domain == "FACE":
            values = values.repeat(_array(mesh.polygons, "loop_total", 1, np.int32), axis=0)
    rgba = np.zeros((len(values), 4), np.float32)
    rgba[:, 3] = 1
    rgba[:, : 3 if values.shape[1] == 1 else values.shape[1]] = values
    return _finite(rgba)


def read_mesh(mesh: Any, slot_count: int, uv_maps: frozenset[str], attributes: frozenset[str]) -> Mesh | None:
    """With only those UV maps and attributes. None if it has no faces."""
    if not mesh.polygons:
        return None
    notes = []
    # Attributes are copied whole, whereas vertices and loops are read one by one.
    positions = _array(mesh.attributes["position"].data, "vector", 3)
    corner_vertices = _array(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)
    triangles = _array(mesh.loop_triangles, "loops", 3, np.int32)
    slots = np.zeros(len(triangles), np.int32)
    if slot_count > 1 and (indices := mesh.attributes.get("material_index")):
        faces = _array(mesh.loop_triangle_polygons, "value", 1, np.int32)
        slots = _array(indices.data, "value", 1, np.int32).clip(0, slot_count - 1)[faces]
    if not np.isfinite(positions).all():
        notes.append("faces whose positions are not finite are left out")
        kept = np.isfinite(positions).all(axis=1)[corner_vertices[triangles]].all(axis=1)
        positions, triangles, slots = _finite(positions), triangles[kept], slots[kept]

    read_maps, read_attributes = {}, {}
    for name in sorted(uv_maps):
        usual = next((layer for layer in mesh.uv_layers if layer.active_render), None)
        layer = mesh.uv_layers.get(name) if name else usual
        missing = np.zeros((len(corner_vertices), 2), np.float32)
        read_maps[name] = _finite(_array(layer.uv, "vector", 2)) if layer else missing
    for name in sorted(attributes):
        values = _attribute(mesh, name, corner_vertices)
        if values is None:
            notes.append(
                f"it has no attribute '{name}' that can be read".replace(f"'{DEFAULT_COLOUR}'", "of colours")
            )
        read_attributes[name] = np.zeros((len(corner_vertices), 4), np.float32) if values is None else values
    domain = mesh.normals_domain
    return Mesh(
        positions,
        corner_vertices,
        triangles,
        slots,
        _finite(_array(mesh.vertex_normals, "vector", 3)) if domain == "POINT" else None,
        _finite(_array(mesh.corner_normals, "vector", 3)) if domain == "CORNER" else None,
        read_maps,
        read_attributes,
        tuple(notes),
    )
