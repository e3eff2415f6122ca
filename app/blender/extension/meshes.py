"""Blender's evaluated meshes, copied so that any thread may use them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .attributes import AttributeReader, array_of, finite
from .cache import digest_of
from .protocol import Array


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
    attributes: dict[str, Array] = field(default_factory=dict)
    """RGBA for each corner."""
    notes: tuple[str, ...] = ()

    def arrays(self) -> dict[str, Array]:
        """Those of its message."""
        names = ("positions", "corner_vertices", "triangles", "vertex_normals", "corner_normals")
        arrays = {name: array for name in names if (array := getattr(self, name)) is not None}
        arrays |= {f"attribute:{name}": values for name, values in self.attributes.items()}
        return arrays | {"materials": self.slots}

    @cached_property
    def digest(self) -> str:
        return digest_of(*(item for pair in self.arrays().items() for item in pair))


def read_mesh(mesh: Any, slot_count: int, attributes: frozenset[str]) -> Mesh | None:
    """With only those attributes. None if it has no faces."""
    if not mesh.polygons:
        return None
    notes = []
    # Attributes are copied whole, whereas vertices and loops are read one by one.
    positions = array_of(mesh.attributes["position"].data, "vector", 3)
    corner_vertices = array_of(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)
    triangles = array_of(mesh.loop_triangles, "loops", 3, np.int32)
    slots = np.zeros(len(triangles), np.int32)
    if slot_count > 1 and (indices := mesh.attributes.get("material_index")):
        faces = array_of(mesh.loop_triangle_polygons, "value", 1, np.int32)
        slots = array_of(indices.data, "value", 1, np.int32).clip(0, slot_count - 1)[faces]
    if not np.isfinite(positions).all():
        notes.append("faces whose positions are not finite are left out")
        kept = np.isfinite(positions).all(axis=1)[corner_vertices[triangles]].all(axis=1)
        positions, triangles, slots = finite(positions), triangles[kept], slots[kept]

    reader, found = AttributeReader(mesh, positions, corner_vertices, triangles), {}
    for name in sorted(attributes):
        kind, _, own_name = name.partition(":")
        if (values := reader.read(name)) is not None:
            found[name] = values
        elif kind == "colour":  # whose alpha is then 0, where the engine's would be 1
            found[name] = np.zeros((len(corner_vertices), 4), np.float32)
        if values is None and own_name:
            notes.append(f"it has no attribute '{own_name}', so its nodes read zeros")
    domain = mesh.normals_domain
    return Mesh(
        positions,
        corner_vertices,
        triangles,
        slots,
        finite(array_of(mesh.vertex_normals, "vector", 3)) if domain == "POINT" else None,
        finite(array_of(mesh.corner_normals, "vector", 3)) if domain == "CORNER" else None,
        found,
        tuple(notes),
    )
