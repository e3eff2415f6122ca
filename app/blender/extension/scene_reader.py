"""Copies what a render needs out of Blender's dependency graph. No later step touches Blender."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from .attributes import array_of
from .cache import Cache
from .dicing import read_dicing
from .geometry import Geometry
from .graph import Graph
from .images import Image, read_image
from .lamps import read_lamp
from .materials import NO_MATERIAL, NO_MEDIUM, Material, read_material, read_medium
from .nodes import Surroundings, has_nodes, read_emitter
from .notes import Notes
from .objects import ObjectRules
from .parts import MEDIA, OBJECT_TYPES, Part, parts_of, read_part
from .properties import Reader, Rgba, property_reader
from .protocol import Array, Json
from .worlds import world_of


@dataclass
class Copies:
    """Everywhere that one object stands, and the properties of each copy that its graphs read."""

    properties: dict[str, list[Rgba]]
    numbers: list[int] = field(default_factory=list)
    """Their places among the snapshot's matrices."""


@dataclass
class Shape:
    """A mesh with its materials."""

    mesh: Geometry
    part: Part
    materials: tuple[Material, ...]
    parameters: dict[str, int]
    dicing: Json | None
    objects: dict[str, Copies] = field(default_factory=dict)


@dataclass
class Lamp:
    name: str
    fields: Json
    graph: Graph | None


@dataclass
class Snapshot:
    matrices: Array
    """Of every instance, by rows."""
    shapes: dict[Hashable, Shape] = field(default_factory=dict)
    lamps: list[Lamp] = field(default_factory=list)
    world: Graph = field(default_factory=Graph)
    world_fields: Json = field(default_factory=dict)
    atmosphere: Material | None = None
    volume_bounces: int = 0
    fields: Json = field(default_factory=dict)
    """For the scene's message."""
    paths: dict[int, Array] = field(default_factory=dict)
    """The matrices of each instance that moves, evenly spaced over the shutter's time, by its number."""
    views: list[Json] = field(default_factory=list)
    """The camera, likewise."""
    notes: Notes = field(default_factory=Notes)


def instance_matrices(depsgraph: Any) -> Array:
    return array_of(depsgraph.object_instances, "matrix_world", 16).reshape(-1, 4, 4).swapaxes(1, 2)


class SceneReader:
    """Reads one scene again and again. In a viewport, it reads only the meshes and materials that changed."""

    def __init__(self, *attributes: str) -> None:
        """Each mesh gets those attributes, whether or not its graphs read them."""
        self._attributes = frozenset(attributes)
        self._meshes, self._materials, self._images = Cache(), Cache(), Cache()
        self._depsgraph: Any = None
        self._rules: ObjectRules
        self._snapshot = Snapshot(np.empty((0, 4, 4)))
        self._readers: dict[str, Reader] = {}
        self._lamp_graphs: dict[str, Graph] = {}
        self._reshaped: set[int] | None = None
        self._shading_changed = True

    def read(self, depsgraph: Any, space: Any = None) -> Snapshot:
        """`space` is the 3D view, which may hide objects of its own."""
        self._depsgraph = depsgraph
        self._note_changes()
        snapshot = self._snapshot = Snapshot(instance_matrices(depsgraph))
        self._readers, self._lamp_graphs, self._rules = {}, {}, ObjectRules(depsgraph)
        # Finding its shape takes much longer than placing one more instance.
        places: dict[Hashable, list[Copies]] = {}
        for number, instance in enumerate(depsgraph.object_instances):
            source, parent = instance.object, instance.parent
            if space and not (parent or source).visible_in_viewport_get(space):
                continue
            if source.type == "LIGHT":
                self._add_lamp(instance)
            elif source.type in OBJECT_TYPES:
                key = (
                    source.data.as_pointer(),
                    source.name_full,
                    parent and parent.name_full,
                    instance.show_self,
                )
                if key not in places:
                    found = (self._copies_of(instance, part) for part in parts_of(instance, depsgraph))
                    places[key] = list(filter(None, found))
                for copies in places[key]:
                    copies.numbers.append(number)
                    for name, rows in copies.properties.items():
                        rows.append(self._readers[name](instance))
        self._add_world(world_of(depsgraph))
        if hasattr(depsgraph.scene_eval, "cycles"):  # its add-on may be off
            snapshot.volume_bounces = depsgraph.scene_eval.cycles.volume_bounces
        snapshot.fields = self._rules.scene_fields()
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

    def _image_of(self, evaluated: Any) -> dict[str, Image]:
        image = evaluated.original
        key = (image.session_uid, image.filepath, image.colorspace_settings.name, image.alpha_mode)
        return self._images.get(key, lambda: read_image(image))

    def _surroundings(self, *, has_texture_space: bool = False) -> Surroundings:
        return Surroundings(self._depsgraph, self._image_of, has_texture_space)

    def _material_of(self, source: Any, part: Part) -> Material:
        source = self._depsgraph.view_layer_eval.material_override or source
        is_medium, of_mesh = part in MEDIA, part in ("MESH", "HAIR")
        if source is None:
            return NO_MEDIUM if is_medium else NO_MATERIAL
        evaluated = source.evaluated_get(self._depsgraph)
        material = self._materials.get(
            (source.original.session_uid, source.name_full, is_medium, of_mesh),
            lambda: (read_medium if is_medium else read_material)(
                evaluated, self._surroundings(has_texture_space=of_mesh)
            ),
            is_stale=lambda known: self._shading_changed or known.graph.follows_scene,
        )
        self._snapshot.notes.add(f"Material '{material.name}'", material.graph.notes)
        return material

    def _fitted(self, material: Material, source: Any, part: Part) -> Material:
        if material.graph.texture_space not in material.graph.nodes or part != "MESH":
            return material
        space = (source.data.texspace_location[:], source.data.texspace_size[:])
        return self._materials.get((material, space), lambda: material.in_texture_space(*space))

    def _geometry_of(self, instance: Any, part: Part, materials: tuple[Material, ...]) -> Geometry:
        source, parent = instance.object, instance.parent
        graphs = [material.graph for material in materials]
        names = self._attributes if part == "MESH" else frozenset[str]()
        names = names.union(*(graph.grids if part in MEDIA else graph.attributes for graph in graphs))
        owners = {owner.original.session_uid for owner in (source, parent) if owner}
        key = (source.data.as_pointer(), part, len(materials), names)
        is_stale = self._reshaped is None or bool(owners & self._reshaped)
        return self._meshes.get(
            key, lambda: read_part(instance, part, self._depsgraph, len(materials), names), lambda _: is_stale
        )

    def _copies_of(self, instance: Any, part: Part) -> Copies | None:
        source, parent = instance.object, instance.parent
        slots = [slot.material for slot in source.material_slots] or [None]
        slots = slots if part in ("MESH", "HAIR") else slots[:1]  # as in Cycles
        materials = tuple(self._fitted(self._material_of(slot, part), source, part) for slot in slots)
        mesh = self._geometry_of(instance, part, materials)
        if not mesh.arrays and not mesh.notes:
            return None
        name, parameters = source.name_full, self._rules.parameters_of(source, parent)
        notes = [*mesh.notes, *self._rules.notes_on((parent or source).original, materials, parameters)]
        self._snapshot.notes.add(f"Object '{name}'", notes)
        if not mesh.arrays:
            return None
        displaces = part == "MESH" and any(material.displaces for material in materials)
        dicing = read_dicing(source, self._depsgraph) if displaces else None
        key = (mesh, materials, tuple(parameters.items()), repr(dicing))
        shape = self._snapshot.shapes.setdefault(key, Shape(mesh, part, materials, parameters, dicing))
        properties = {one for material in materials for one in material.graph.properties}
        for one in properties - self._readers.keys():
            self._readers[one] = property_reader(one, self._depsgraph.scene_eval)
        return shape.objects.setdefault(name, Copies({one: [] for one in properties}))

    def _add_lamp(self, instance: Any) -> None:
        source, notes = instance.object, list[str]()
        if fields := read_lamp(source, instance.matrix_world, notes):
            fields |= self._rules.lamp_fields(source, instance.parent)
            light = source.data
            graph = self._lamp_graphs.get(light.name_full)
            if has_nodes(light) and (graph is None or graph.properties):
                graph = self._lamp_graphs[light.name_full] = read_emitter(
                    light, self._surroundings(), instance
                )
            notes += graph.notes if graph else []
            self._snapshot.lamps.append(Lamp(source.name_full, fields, graph))
        self._snapshot.notes.add(f"Lamp '{source.name_full}'", notes)

    def _add_world(self, world: Any) -> None:
        if world is None:
            return
        snapshot = self._snapshot
        if has_nodes(world):
            snapshot.world = read_emitter(world, self._surroundings())
        else:
            glow = snapshot.world.add("emission", colour=world.color[:], strength=1)
            snapshot.world.roots["surface"] = f"{glow}.shader"
        medium = read_medium(world, self._surroundings())
        snapshot.atmosphere = medium if medium.graph.roots else None
        snapshot.world_fields = self._rules.world_fields(world)
        snapshot.notes.add(f"World '{world.name_full}'", snapshot.world.notes + medium.graph.notes)
