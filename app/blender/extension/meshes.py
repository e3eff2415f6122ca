"""Blender's evaluated meshes."""

from typing import Any

import numpy as np

from .attributes import AttributeReader, array_of, attribute_arrays, finite, positions_of
from .geometry import Geometry
from .protocol import Array


def normals_of(mesh: Any) -> dict[str, Array]:
    """By their name in a message. Flat faces need none."""
    name = {"POINT": "vertex_normals", "CORNER": "corner_normals"}.get(mesh.normals_domain)
    return {name: finite(array_of(getattr(mesh, name), "vector", 3))} if name else {}


def read_mesh(mesh: Any, slot_count: int, attributes: frozenset[str]) -> Geometry:
    """With only those attributes, as RGBA for each corner."""
    if not mesh.polygons:
        return Geometry()
    notes = []
    positions = positions_of(mesh)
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
    if not len(triangles):
        return Geometry(notes=tuple(notes))

    reader = AttributeReader(mesh, positions, corner_vertices, triangles)
    arrays = {
        "positions": positions,
        "corner_vertices": corner_vertices,
        "triangles": triangles,
        "materials": slots,
        **normals_of(mesh),
        **attribute_arrays(attributes, reader.read, len(corner_vertices), notes),
    }
    return Geometry({}, arrays, tuple(notes))
