"""What an object gives to render: its own geometry, and the hair of its particles."""

from typing import Any, Literal

from .geometry import Geometry
from .meshes import read_mesh
from .particle_hair import hair_modifiers, read_particle_hair
from .strands import read_curves, read_points
from .volumes import read_smoke, read_volume, smoke_domain

Part = Literal["MESH", "CURVES", "POINTCLOUD", "VOLUME", "SMOKE", "HAIR"]
# Legacy curves, text and metaballs come again as meshes.
OBJECT_TYPES = ("MESH", "CURVES", "POINTCLOUD", "VOLUME")
MEDIA = ("VOLUME", "SMOKE")
# The switch of a view layer that leaves each out. As in Cycles, points have none.
_FILTERS = {
    "MESH": "use_solid",
    "CURVES": "use_strand",
    "HAIR": "use_strand",
    "VOLUME": "use_volumes",
    "SMOKE": "use_volumes",
}


def parts_of(instance: Any, depsgraph: Any) -> list[Part]:
    source = instance.object
    is_mesh, parts = source.type == "MESH", list[Part]()
    if instance.show_self:
        parts.append("SMOKE" if is_mesh and smoke_domain(source) else source.type)
    if is_mesh and instance.show_particles and hair_modifiers(source, is_final=depsgraph.mode == "RENDER"):
        parts.append("HAIR")
    layer = depsgraph.view_layer_eval
    return [part for part in parts if part not in _FILTERS or getattr(layer, _FILTERS[part])]


def read_part(instance: Any, part: Part, depsgraph: Any, slot_count: int, names: frozenset[str]) -> Geometry:
    """With only the attributes, or the grids, of those names."""
    source = instance.object
    if part == "HAIR":
        return read_particle_hair(source, slot_count, names, is_final=depsgraph.mode == "RENDER")
    if part == "CURVES":
        return read_curves(source.data, names)
    if part == "POINTCLOUD":
        return read_points(source.data, names)
    if part == "VOLUME":
        return read_volume(source, names)
    if part == "SMOKE":
        return read_smoke(source, names, depsgraph.scene_eval.frame_current)
    # In edit mode, the data only stands in for the mesh that is being edited.
    in_edit_mode = source.data.is_editmode or (instance.parent or source).mode == "EDIT"
    mesh = read_mesh(source.to_mesh() if in_edit_mode else source.data, slot_count, names)
    if in_edit_mode:
        source.to_mesh_clear()
    return mesh
