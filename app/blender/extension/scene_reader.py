"""Copies what a render needs out of Blender's dependency graph. No later step touches Blender."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .attributes import array_of, finite
from .cache import Cache, uid_of
from .dicing import read_dicing
from .geometry import Geometry
from .graph import Graph
from .lamps import read_lamp
from .materials import Material
from .named_passes import light_groups
from .nodes import has_nodes
from .notes import Notes
from .objects import ObjectRules
from .parts import MEDIA, OBJECT_TYPES, Part, parts_of, read_part
from .properties import Reader, Rgba, property_reader
from .protocol import Array
from .shading_reader import ShadingReader
from .snapshot import Copies, Lamp, Shape, Snapshot, World
from .worlds import world_of


@dataclass
class Group:
    """The instances of one object that have the same data and the same instancer. A lamp's are each alone."""

    name: str
    source: int
    parent: int | None
    """These two are session_uids."""
    is_lamp: bool
    shapes: list[Shape] = field(default_factory=list)
    """One for each of its parts, without objects."""
    lamp: Lamp | None = None
    notes: list[str] = field(default_factory=list)
    numbers: Array = field(default_factory=lambda: np.empty(0, np.intp))
    properties: dict[str, Array] = field(default_factory=dict)


@dataclass
class _Tally:
    """A group's instances, as they are met."""

    group: Group
    readers: list[tuple[str, Reader, list[Rgba]]]
    numbers: list[int] = field(default_factory=list)

    def add(self, instance: Any, number: int) -> None:
        self.numbers.append(number)
        for _, read, rows in self.readers:
            rows.append(read(instance))

    def finish(self) -> Group:
        properties = {name: finite(np.array(rows, np.float32)) for name, _, rows in self.readers}
        return replace(self.group, numbers=np.array(self.numbers, np.intp), properties=properties)


def instance_matrices(depsgraph: Any, count: int | None = None) -> Array:
    """Blender takes as long to count the instances as to give their matrices. Given too small a count, it
    raises RuntimeError. Given too large a one, the last matrices are not numbers."""
    if count is None:
        values = array_of(depsgraph.object_instances, "matrix_world", 16)
    else:
        values = np.full(16 * count, np.nan, np.float32)
        depsgraph.object_instances.foreach_get("matrix_world", values)
    return values.reshape(-1, 4, 4).swapaxes(1, 2)


class SceneReader:
    """Reads one scene again and again. What it has read last is kept in parts, which may be read singly."""

    def __init__(self, *attributes: str) -> None:
        """Each mesh gets those attributes, whether or not its graphs read them."""
        self.shading = ShadingReader()
        self.groups: list[Group] = []
        self._attributes = frozenset(attributes)
        self._meshes: Cache[Hashable, tuple[Geometry, set[int]]] = Cache()  # with the objects that show it
        self._rules: ObjectRules
        self._world, self._world_notes = World(), Notes()
        self._shape_notes = Notes()
        self._shapes: dict[Hashable, Shape] | None = None
        self._lamps: list[int] = []

    def read(self, depsgraph: Any) -> Snapshot:
        """Only images are kept: each frame may have a graph of its own, whose addresses mean nothing to the
        last one's."""
        self._meshes = Cache()
        self.shading.forget_materials()
        snapshot = self.walk(depsgraph)
        return replace(snapshot, light_groups=light_groups(depsgraph, snapshot.lamps))

    def forget_geometry(self, objects: set[int]) -> None:
        self._meshes.drop(lambda _, known: not objects.isdisjoint(known[1]))

    def walk(self, depsgraph: Any, space: Any = None) -> Snapshot:
        """Reads all but the meshes, materials and images that it knows. A 3D view may hide objects."""
        self._rules, self._shapes = ObjectRules(depsgraph), None
        self._meshes.begin()
        self.shading.begin()
        # Finding its shape takes much longer than placing one more instance.
        tallies: dict[Hashable, _Tally | None] = {}
        readers: dict[str, Reader] = {}
        lamp_graphs: dict[str, Graph] = {}
        number = -1
        for number, instance in enumerate(depsgraph.object_instances):
            source, parent, data = instance.object, instance.parent, None
            if (kind := source.type) in OBJECT_TYPES:
                data = (source.data.as_pointer(), instance.show_self)
            key = number if kind == "LIGHT" else (data, source.name_full, parent and parent.name_full)
            if key not in tallies:
                is_shown = space is None or _is_shown(instance, space)
                tallies[key] = self._tally(instance, depsgraph, readers, lamp_graphs) if is_shown else None
            if tally := tallies[key]:
                tally.add(instance, number)
        self.groups = [tally.finish() for tally in tallies.values() if tally]
        self._lamps = [place for place, group in enumerate(self.groups) if group.is_lamp]
        self.read_world(depsgraph)
        self._meshes.sweep()
        self.shading.sweep()
        return self.snapshot(depsgraph, instance_matrices(depsgraph, number + 1))

    def reread(self, place: int, instance: Any, depsgraph: Any) -> None:
        """The group at that place, which has only this instance."""
        old, tally = self.groups[place], self._tally(instance, depsgraph, {}, {})
        tally.add(instance, old.numbers[0])
        self.groups[place] = tally.finish()
        if not old.is_lamp:
            self._shapes = None

    def substitute(self, successors: dict[Material, Material]) -> None:
        for group in self.groups:
            for shape in group.shapes:
                shape.materials = tuple(successors.get(one, one) for one in shape.materials)
        self._shapes = None

    @property
    def world_follows_scene(self) -> bool:
        medium = self._world.atmosphere
        return self._world.graph.follows_scene or bool(medium and medium.graph.follows_scene)

    def read_world(self, depsgraph: Any) -> None:
        self._world, self._world_notes = World(), Notes()
        if world := world_of(depsgraph):
            graph, medium = self.shading.world_graphs(world, depsgraph)
            self._world = World(
                graph, medium if medium.graph.roots else None, self._rules.world_fields(world)
            )
            self._world_notes.add(f"World '{world.name_full}'", graph.notes + medium.graph.notes)

    def snapshot(self, depsgraph: Any, matrices: Array) -> Snapshot:
        """Of the parts as they were last read."""
        if self._shapes is None:
            self._shapes, self._shape_notes = _gathered(self.groups)
        snapshot = Snapshot(matrices, self._shapes, world=self._world)
        for notes in (self._shape_notes, self._world_notes):
            snapshot.notes.by_subject |= {subject: [*texts] for subject, texts in notes.by_subject.items()}
        for group in (self.groups[place] for place in self._lamps):
            snapshot.lamps += [group.lamp] if group.lamp else []
            snapshot.notes.add(f"Lamp '{group.name}'", group.notes)
        if hasattr(depsgraph.scene_eval, "cycles"):  # its add-on may be off
            snapshot.volume_bounces = depsgraph.scene_eval.cycles.volume_bounces
        return snapshot

    def _tally(
        self, instance: Any, depsgraph: Any, readers: dict[str, Reader], lamp_graphs: dict[str, Graph]
    ) -> _Tally:
        """The two dictionaries keep what serves for more than one group."""
        source, parent = instance.object, instance.parent
        group = Group(source.name_full, uid_of(source), parent and uid_of(parent), source.type == "LIGHT")
        if group.is_lamp:
            group.lamp = self._lamp_of(instance, depsgraph, lamp_graphs, group.notes)
        elif source.type in OBJECT_TYPES:
            group.shapes = [
                self._shape_of(instance, part, depsgraph, group) for part in parts_of(instance, depsgraph)
            ]
        names = {name for shape in group.shapes for name in _properties_of(shape)}
        for name in names - readers.keys():
            readers[name] = property_reader(name, depsgraph.scene_eval)
        return _Tally(group, [(name, readers[name], []) for name in names])

    def _shape_of(self, instance: Any, part: Part, depsgraph: Any, group: Group) -> Shape:
        source, parent = instance.object, instance.parent
        materials = self.shading.materials_of(source, part, depsgraph)
        graphs = [material.graph for material in materials]
        names = self._attributes if part == "MESH" else frozenset[str]()
        names = names.union(*(graph.grids if part in MEDIA else graph.attributes for graph in graphs))
        mesh, owners = self._meshes.get(
            (source.data.as_pointer(), part, len(materials), names),
            lambda: (read_part(instance, part, depsgraph, len(materials), names), set[int]()),
        )
        owners.update(filter(None, (group.source, group.parent)))
        parameters = self._rules.parameters_of(source, parent)
        if mesh.arrays or mesh.notes:
            group.notes += [
                *mesh.notes,
                *self._rules.notes_on((parent or source).original, materials, parameters),
            ]
        displaces = part == "MESH" and any(material.displaces for material in materials)
        return Shape(mesh, part, materials, parameters, read_dicing(source, depsgraph) if displaces else None)

    def _lamp_of(
        self, instance: Any, depsgraph: Any, graphs: dict[str, Graph], notes: list[str]
    ) -> Lamp | None:
        source = instance.object
        fields = read_lamp(source, instance.matrix_world, notes)
        if not fields:
            return None
        light = source.data
        graph = graphs.get(light.name_full)
        if has_nodes(light) and (graph is None or graph.properties):
            graph = graphs[light.name_full] = self.shading.lamp_graph(instance, depsgraph)
        notes += graph.notes if graph else []
        return Lamp(source.name_full, fields | self._rules.lamp_fields(source, instance.parent), graph)


def _is_shown(instance: Any, space: Any) -> bool:
    if instance.object.type == "LIGHT" and not space.shading.use_scene_lights_render:
        return False
    return bool((instance.parent or instance.object).visible_in_viewport_get(space))


def _properties_of(shape: Shape) -> set[str]:
    if not shape.mesh.arrays:
        return set()
    return {name for material in shape.materials for name in material.graph.properties}


def _gathered(groups: list[Group]) -> tuple[dict[Hashable, Shape], Notes]:
    """Equal shapes become one, with the copies of all."""
    shapes: dict[Hashable, Shape] = {}
    notes = Notes()
    for group in groups:
        for shape in group.shapes:
            for material in shape.materials:
                notes.add(f"Material '{material.name}'", material.graph.notes)
            notes.add(f"Object '{group.name}'", group.notes)
            if shape.mesh.arrays:
                key = (shape.mesh, shape.materials, tuple(shape.parameters.items()), repr(shape.dicing))
                if key not in shapes:
                    shapes[key] = replace(shape, objects={})
                copies = Copies(
                    group.numbers, {name: group.properties[name] for name in _properties_of(shape)}
                )
                shapes[key].objects.setdefault(group.name, []).append(copies)
    return shapes, notes
