"""Copies what a render needs out of Blender's dependency graph. No later step touches Blender."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import bpy

from .cache import Cache
from .graph import Value
from .images import Image, read_image
from .lamps import read_lamp
from .materials import (
    NO_MATERIAL,
    Material,
    depends_on_object,
    depends_on_scale,
    read_emission,
    read_material,
)
from .meshes import Mesh, read_mesh
from .notes import Notes, unmet
from .protocol import Json

_VISIBILITY = {
    "camera_visible": "visible_camera",
    "casts_shadow": "visible_shadow",
    "diffuse_visible": "visible_diffuse",
    "glossy_visible": "visible_glossy",
    "transmission_visible": "visible_transmission",
}
# Curves, text and metaballs come again as meshes, and are not among these.
_UNSUPPORTED = {
    "CURVES": "hair curves are left out",
    "POINTCLOUD": "point clouds are left out",
    "VOLUME": "volumes are left out",
}


@dataclass
class Shape:
    """A mesh with its materials, and everywhere that it stands."""

    mesh: Mesh
    materials: tuple[Material, ...]
    switches: dict[str, bool]
    owner: Json
    """The first of its objects, as far as nodes can ask about it."""
    matrices: dict[str, list[Any]] = field(default_factory=dict)
    """By the names of the objects."""


@dataclass
class Lamp:
    name: str
    fields: Json
    tint: Value


@dataclass
class Snapshot:
    bake_size: int
    shapes: dict[Hashable, Shape] = field(default_factory=dict)
    lamps: list[Lamp] = field(default_factory=list)
    world: Value = 0.0
    world_name: str = ""
    notes: Notes = field(default_factory=Notes)


def _switches_of(source: Any, parent: Any) -> dict[str, bool]:
    owners = [source, parent] if parent else [source]
    switches = {name: all(getattr(owner, flag) for owner in owners) for name, flag in _VISIBILITY.items()}
    return switches | {"shadow_catcher": any(owner.is_shadow_catcher for owner in owners)}


def _object_notes(source: Any, materials: tuple[Material, ...], switches: dict[str, bool]) -> list[str]:
    glows = any(material.parameters.get("emission", 0.0) != 0.0 for material in materials)
    linking = source.light_linking
    return unmet(
        {
            "a holdout is rendered as an ordinary object": source.is_holdout or source.holdout_get(),
            "light linking is left out": linking.receiver_collection or linking.blocker_collection,
            "its light reaches even the bounces that do not see it": (
                glows and not (switches["diffuse_visible"] and switches["glossy_visible"])
            ),
        }
    )


class SceneReader:
    """Reads one scene again and again. In a viewport, it reads only the meshes and materials that changed."""

    def __init__(self) -> None:
        self._meshes, self._materials, self._images = Cache(), Cache(), Cache()
        self._depsgraph: Any = None
        self._snapshot = Snapshot(0)
        self._reshaped: set[int] | None = None
        self._shading_changed = True

    def read(self, depsgraph: Any, space: Any = None) -> Snapshot:
        """`space` is the 3D view, which may hide objects of its own."""
        self._depsgraph = depsgraph
        self._note_changes()
        snapshot = self._snapshot = Snapshot(depsgraph.scene_eval.equilux.bake_size)
        # Finding its shape takes much longer than placing one more instance.
        places: dict[Hashable, list[Any] | None] = {}
        for instance in depsgraph.object_instances:
            source, parent = instance.object, instance.parent
            if space and not (parent or source).visible_in_viewport_get(space):
                continue
            if source.type == "LIGHT":
                self._add_lamp(source, instance.matrix_world)
            elif source.type in _UNSUPPORTED:
                snapshot.notes.add(f"Object '{source.name_full}'", [_UNSUPPORTED[source.type]])
            elif source.type == "MESH":
                key = (
                    source.data.as_pointer(),
                    source.name_full,
                    parent and parent.name_full,
                    instance.show_self,
                )
                if key not in places:
                    self._note_hair(source)
                    places[key] = self._matrices_of(instance) if instance.show_self else None
                if (matrices := places[key]) is not None:
                    matrices.append(instance.matrix_world.copy())
        self._add_world(depsgraph.scene_eval.world)
        self._meshes.sweep()
        self._materials.sweep()
        if self._shading_changed:  # otherwise no material has asked for its images
            self._images.sweep()
        self._depsgraph = None
        return snapshot

    def _note_changes(self) -> None:
        depsgraph = self._depsgraph
        if depsgraph.mode == "RENDER":
            # Each frame may have a graph of its own, whose addresses mean nothing to the last one's.
            self._reshaped, self._shading_changed = None, True
            return
        self._reshaped = {
            update.id.original.session_uid
            for update in depsgraph.updates
            if update.is_updated_geometry and isinstance(update.id, bpy.types.Object)
        }
        if depsgraph.id_type_updated("IMAGE"):
            self._images = Cache()
        self._shading_changed = any(map(depsgraph.id_type_updated, ("IMAGE", "MATERIAL", "NODETREE")))

    def _image_of(self, evaluated: Any) -> Image:
        image = evaluated.original
        key = (image.session_uid, image.filepath, image.colorspace_settings.name, image.alpha_mode)
        return self._images.get(key, lambda: read_image(image))

    def _material_of(self, source: Any) -> Material:
        source = self._depsgraph.view_layer_eval.material_override or source
        if source is None:
            return NO_MATERIAL
        evaluated = source.evaluated_get(self._depsgraph)
        material = self._materials.get(
            (source.original.session_uid, source.name_full),
            lambda: read_material(evaluated, self._image_of),
            stale=self._shading_changed,
        )
        self._snapshot.notes.add(f"Material '{material.name}'", material.notes)
        return material

    def _mesh_of(self, source: Any, parent: Any, materials: tuple[Material, ...]) -> Mesh | None:
        uv_maps = frozenset[str]().union(*(material.uv_maps for material in materials))
        attributes = frozenset[str]().union(*(material.attributes for material in materials))

        def read() -> Mesh | None:
            # In edit mode, the data only stands in for the mesh that is being edited.
            in_edit_mode = source.data.is_editmode or (parent or source).mode == "EDIT"
            mesh = read_mesh(
                source.to_mesh() if in_edit_mode else source.data, len(materials), uv_maps, attributes
            )
            if in_edit_mode:
                source.to_mesh_clear()
            return mesh

        owners = {owner.original.session_uid for owner in (source, parent) if owner}
        key = (source.data.as_pointer(), len(materials), uv_maps, attributes)
        return self._meshes.get(key, read, stale=self._reshaped is None or bool(owners & self._reshaped))

    def _matrices_of(self, instance: Any) -> list[Any] | None:
        source, parent, matrix = instance.object, instance.parent, instance.matrix_world
        materials = tuple(self._material_of(slot.material) for slot in source.material_slots)
        materials = materials or (self._material_of(None),)
        mesh = self._mesh_of(source, parent, materials)
        if mesh is None:
            return None
        name, switches = source.name_full, _switches_of(source, parent)
        notes = [*mesh.notes, *_object_notes((parent or source).original, materials, switches)]
        nodes = [node for material in materials for node in material.nodes]
        if parent and depends_on_object(nodes):
            notes.append("its instances all have the textures that were baked for the first")
        self._snapshot.notes.add(f"Object '{name}'", notes)
        if not len(mesh.triangles):
            return None
        scale = tuple(round(part, 4) for part in matrix.to_scale())
        own = name if depends_on_object(nodes) else scale if depends_on_scale(nodes) else None
        owner = {
            "name": source.name,
            "matrix": [tuple(row) for row in matrix],
            "scale": scale,
            "color": source.color[:],
            "pass_index": source.pass_index,
        }
        key = (mesh, materials, tuple(switches.values()), own)
        shape = self._snapshot.shapes.setdefault(key, Shape(mesh, materials, switches, owner))
        return shape.matrices.setdefault(name, [])

    def _note_hair(self, source: Any) -> None:
        kinds = [(system.settings.type, system.settings.render_type) for system in source.particle_systems]
        if ("HAIR", "PATH") in kinds:
            self._snapshot.notes.add(f"Object '{source.name_full}'", ["hair particles are left out"])

    def _add_lamp(self, source: Any, matrix: Any) -> None:
        notes: list[str] = []
        if fields := read_lamp(source, matrix, notes):
            tree = source.data.node_tree if source.data.use_nodes else None
            tint = read_emission(tree, self._image_of, notes) if tree else 1.0
            self._snapshot.lamps.append(Lamp(source.name_full, fields, tint))
        self._snapshot.notes.add(f"Lamp '{source.name_full}'", notes)

    def _add_world(self, world: Any) -> None:
        if world is None:
            return
        snapshot, notes = self._snapshot, list[str]()
        tree = world.node_tree if world.use_nodes else None
        snapshot.world = read_emission(tree, self._image_of, notes) if tree else world.color[:]
        snapshot.world_name = world.name_full
        seen_by = getattr(world, "cycles_visibility", None)
        if seen_by and not (seen_by.camera and seen_by.diffuse and seen_by.glossy and seen_by.transmission):
            notes.append("it is seen by every kind of ray")
        snapshot.notes.add(f"World '{world.name_full}'", notes)
