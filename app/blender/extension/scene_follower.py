"""Follows a viewport's scene through its edits, and reads only what each has touched.

Blender takes longer to list 100,000 instances than a drag can wait, so the usual edits are followed without
the list. Whenever there is doubt, the scene is walked again.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from . import unfollowed
from .cache import uid_of
from .edits import Edits, ObjectEdit, ObjectState, StateReader, edits_of
from .notes import Notes
from .parts import OBJECT_TYPES
from .protocol import Array
from .scene_reader import Group, SceneReader, instance_matrices
from .snapshot import Snapshot

# Without nodes or instancing, a change in their data shows only through other objects.
_SHAPELESS = ("CAMERA", "ARMATURE", "LATTICE", "EMPTY")
_MOST_ERROR_GAIN = 100
_OF_PARTICLES = ("particle:", "instancer")


class _MustWalkError(Exception):
    """The edit cannot be followed without the list of instances."""


@dataclass(frozen=True)
class _OwnInstance:
    """What the dependency graph lists for an object that nothing instances, and that has no particles."""

    object: Any
    matrix_world: Any
    parent = particle_system = None
    is_instance = show_particles = False
    show_self = True
    persistent_id = (0,)
    uv = (0.0, 0.0)


@dataclass(frozen=True)
class _Instancer:
    """As it was when the scene was walked. Moves start from here, so that their errors do not add up."""

    matrix: Array
    numbers: Array
    is_carried: bool
    """Its instances differ only in their matrices when it moves."""
    seeds: list[int] | None
    """Of its particle systems. None unless those make all its instances, and nothing reads the particles."""


@dataclass(frozen=True)
class _LampObject:
    name: tuple[str, str | None]
    """With its library's path. A reference to it could outlive it."""
    light: int
    follows_scene: bool


def _matrix_of(source: Any) -> Array:
    return np.array(source.matrix_world, np.float64)


def _carried(matrices: Array, start: Array, end: Array) -> Array:
    """Instances as they stand once their instancer has moved."""
    if np.array_equal(start, end):
        return matrices
    if not (np.isfinite([start, end]).all() and np.linalg.det(start)):
        raise _MustWalkError
    move = end @ np.linalg.inv(start)
    # An instancer that was tiny or far away has left its instances with too few digits.
    reach_before, reach_after = (np.abs(one[:3]).max() for one in (start, end))
    if not np.abs(move[:3, :3]).max() * reach_before < _MOST_ERROR_GAIN * reach_after:
        raise _MustWalkError
    columns = matrices.swapaxes(1, 2).reshape(-1, 4)
    return np.asarray(columns @ move.T.astype(np.float32)).reshape(-1, 4, 4).swapaxes(1, 2)


def _may_make_instances(source: Any) -> bool:
    has_nodes = any(modifier.type == "NODES" for modifier in source.modifiers)
    return bool(has_nodes or source.instance_type != "NONE" or source.particle_systems)


def _seeds_of(source: Any, groups: list[Group]) -> list[int] | None:
    systems = source.particle_systems
    has_others = source.instance_type != "NONE" or any(one.type == "NODES" for one in source.modifiers)
    are_objects = all(system.settings.render_type in ("OBJECT", "COLLECTION") for system in systems)
    are_read = any(name.startswith(_OF_PARTICLES) for group in groups for name in group.properties)
    return [system.seed for system in systems] if are_objects and not has_others and not are_read else None


class _Layout:
    """Which object has which of a reader's groups, by session_uid. It lasts until the next walk."""

    def __init__(self, reader: SceneReader, snapshot: Snapshot, objects: dict[int, Any]) -> None:
        self.matrices = snapshot.matrices
        self.own: dict[int, int] = {}
        self.instancers_of: dict[int, set[int]] = defaultdict(set)
        """Without the object itself, which instances its own geometry."""
        made = defaultdict(list)
        for place, group in enumerate(reader.groups):
            if group.parent is None:
                self.own[group.source] = place
            else:
                made[group.parent].append(group)
                if group.parent != group.source:
                    self.instancers_of[group.source].add(group.parent)
        self.instancers = {
            uid: _Instancer(
                _matrix_of(objects[uid]),
                np.concatenate([group.numbers for group in groups]),
                not any(group.is_lamp or any(shape.dicing for shape in group.shapes) for group in groups),
                _seeds_of(objects[uid], groups),
            )
            for uid, groups in made.items()
            if uid in objects
        }
        self.offsets = {
            uid: np.array(objects[uid].matrix_local) for uid in self.instancers_of.keys() & objects.keys()
        }
        self.lamps: dict[int, _LampObject] = {}
        for group in reader.groups:
            if group.is_lamp and group.source in objects:
                self.note_lamp(group, objects[group.source])
        self.is_complete = objects.keys() >= made.keys() | self.own.keys()

    def note_lamp(self, group: Group, source: Any) -> None:
        library, graph = source.original.library, group.lamp and group.lamp.graph
        name = (source.name, library and library.filepath)
        self.lamps[group.source] = _LampObject(name, uid_of(source.data), bool(graph and graph.follows_scene))


def _custom_properties(snapshot: Snapshot) -> list[str]:
    graphs = [material.graph for shape in snapshot.shapes.values() for material in shape.materials]
    graphs += [lamp.graph for lamp in snapshot.lamps if lamp.graph]
    names = {name.partition(":") for graph in set(graphs) for name in graph.properties}
    return sorted({rest for scope, _, rest in names if scope in ("object", "instancer")})


class SceneFollower:
    def __init__(self) -> None:
        self._reader, self._states = SceneReader(), StateReader()
        self._graph: object = None
        self._scene_state: object = None
        self._visibility: object = None
        self._object_states: dict[int, ObjectState] = {}
        self._properties: list[str] = []  # the custom ones that those states hold
        self._unfollowed = Notes()  # found only by a walk, since that takes a look at every object
        self._present_matrices: Array | None = None
        self._layout: _Layout
        self._snapshot: Snapshot

    def follow(self, depsgraph: Any, space: Any) -> Snapshot | None:
        """It must be given every update of the graph. None if that has left the scene as it was."""
        graph = (depsgraph.as_pointer(), uid_of(depsgraph.scene), depsgraph.view_layer.name)
        # If this fails, the edits are lost, and nothing that is known can be trusted.
        is_known, self._graph = graph == self._graph, None
        if not is_known:
            self._reader, self._object_states = SceneReader(), {}
        before = self._snapshot if is_known else None
        edits = edits_of(depsgraph)
        self._reader.forget_geometry({uid for uid, edit in edits.objects.items() if edit.is_reshaped})
        self._reader.shading.forget_images(edits.images)
        try:
            if not is_known:
                raise _MustWalkError
            self._patch(depsgraph, space, edits)
        except _MustWalkError:
            self._walk(depsgraph, space, edits)
        self._graph = graph
        return None if self._snapshot is before else self._snapshot

    def _walk(self, depsgraph: Any, space: Any, edits: Edits) -> None:
        self._snapshot = self._reader.walk(depsgraph, space)
        self._unfollowed = unfollowed.notes_on(
            depsgraph, {shape.part for shape in self._snapshot.shapes.values()}
        )
        self._snapshot.notes.extend(self._unfollowed)
        objects = {uid_of(one): one for one in depsgraph.ids if isinstance(one, bpy.types.Object)}
        self._layout = _Layout(self._reader, self._snapshot, objects)
        self._scene_state = self._states.of_scene(depsgraph, space)
        self._visibility = self._states.of_visibility(depsgraph, space)
        properties, old = _custom_properties(self._snapshot), self._object_states
        known = old.keys() - edits.objects.keys() if properties == self._properties else set()
        self._object_states = {
            uid: old[uid] if uid in known else self._states.of_object(one, properties)
            for uid, one in objects.items()
        }
        self._properties = properties

    def _is_rearranged(self, depsgraph: Any, space: Any, edits: Edits) -> bool:
        if edits.kinds & {"COLLECTION", "IMAGE"} or not self._layout.is_complete:
            return True
        if self._states.of_scene(depsgraph, space) != self._scene_state:
            return True
        # With nothing updated, it is the 3D view that has changed.
        may_hide = "SCENE" in edits.kinds or not edits.kinds
        return may_hide and self._states.of_visibility(depsgraph, space) != self._visibility

    def _patch(self, depsgraph: Any, space: Any, edits: Edits) -> None:
        reader = self._reader
        successors = reader.shading.reread(depsgraph, edits.materials)
        if successors is None or self._is_rearranged(depsgraph, space, edits):
            raise _MustWalkError
        if successors:
            reader.substitute(successors)
        moves: list[tuple[Array, Array]] = []
        self._present_matrices = None
        for uid, lamp in self._layout.lamps.items():
            # An edit of its nodes updates only its light.
            if uid not in edits.objects and (lamp.light in edits.lights or lamp.follows_scene):
                source = bpy.data.objects[lamp.name].evaluated_get(depsgraph)
                edits.objects[uid] = ObjectEdit(source, is_moved=False, is_reshaped=False)
        is_reread = [self._patch_object(uid, edits, depsgraph, space, moves) for uid in edits.objects]
        if is_world_edited := "WORLD" in edits.kinds or reader.world_follows_scene:
            reader.read_world(depsgraph)
        matrices = self._snapshot.matrices.copy("K") if moves else self._snapshot.matrices
        for numbers, places in moves:
            matrices[numbers] = places
        if successors or any(is_reread) or is_world_edited:
            self._snapshot = reader.snapshot(depsgraph, matrices)
            self._snapshot.notes.extend(self._unfollowed)
            if not {*_custom_properties(self._snapshot)} <= {*self._properties}:
                raise _MustWalkError
        elif moves:
            self._snapshot = replace(self._snapshot, matrices=matrices)

    def _patch_object(
        self, uid: int, edits: Edits, depsgraph: Any, space: Any, moves: list[tuple[Array, Array]]
    ) -> bool:
        """Adds the new matrices of its instances to `moves`, and returns whether it was read again."""
        edit, layout = edits.objects[uid], self._layout
        source = edit.source
        old, state = self._object_states.get(uid), self._states.of_object(source, self._properties)
        if old is None or state.settings != old.settings:
            raise _MustWalkError
        self._object_states[uid] = state
        is_changed = edit.is_reshaped or state.looks != old.looks or source.type == "LIGHT"
        if not (is_changed or edit.is_moved):
            return False
        if source.type == "CAMERA" and any(shape.dicing for shape in self._snapshot.shapes.values()):
            raise _MustWalkError
        if uid in layout.instancers_of and (is_changed or not self._keeps_its_offset(uid, source)):
            raise _MustWalkError
        if uid in layout.instancers and source.particle_systems:
            # Blender calls an emitter reshaped whenever it moves. Other edits update its mesh or settings.
            if not edit.is_moved or state.looks != old.looks or not edits.kinds <= {"OBJECT", "SCENE"}:
                raise _MustWalkError
            return self._patch_emitter(uid, source, depsgraph, moves)
        if instancer := layout.instancers.get(uid):
            if is_changed or not instancer.is_carried:
                raise _MustWalkError
            places = _carried(layout.matrices[instancer.numbers], instancer.matrix, _matrix_of(source))
            moves.append((instancer.numbers, places))
        if uid not in layout.own:
            # It is hidden, or shows only as instances, of which it may have gained its first.
            if edit.is_reshaped and source.visible_in_viewport_get(space) and source.type != "LIGHT":
                raise _MustWalkError
            return False
        group = self._reader.groups[layout.own[uid]]
        moves.append((group.numbers, _matrix_of(source)))
        if not (is_changed or any(shape.dicing or shape.part == "HAIR" for shape in group.shapes)):
            return False
        if _may_make_instances(source) or source.type not in (*OBJECT_TYPES, "LIGHT", *_SHAPELESS):
            raise _MustWalkError
        if source.type in _SHAPELESS:
            return False
        self._reader.reread(layout.own[uid], _OwnInstance(source, source.matrix_world), depsgraph)
        if group.is_lamp:
            layout.note_lamp(self._reader.groups[layout.own[uid]], source)
        return True

    def _patch_emitter(self, uid: int, source: Any, depsgraph: Any, moves: list[tuple[Array, Array]]) -> bool:
        """Particles need not go along with it, so Blender is asked for the matrices, but for no more."""
        layout = self._layout
        instancer, seeds = layout.instancers[uid], [system.seed for system in source.particle_systems]
        if not instancer.is_carried or instancer.seeds != seeds or uid not in layout.own:
            raise _MustWalkError
        if self._present_matrices is None:  # once, however many emitters move
            try:
                self._present_matrices = instance_matrices(depsgraph, len(layout.matrices))
            except RuntimeError as error:  # there are more than there were
                raise _MustWalkError from error
        matrices = self._present_matrices
        if np.isnan(matrices[-1]).any():
            raise _MustWalkError
        group = self._reader.groups[layout.own[uid]]
        moves += [(numbers, matrices[numbers]) for numbers in (instancer.numbers, group.numbers)]
        if group.shapes:  # its modifiers may read its place
            self._reader.reread(layout.own[uid], _OwnInstance(source, source.matrix_world), depsgraph)
        return bool(group.shapes)

    def _keeps_its_offset(self, uid: int, source: Any) -> bool:
        """Whether it stands only on the vertices or faces of its parent, and has moved only with that."""
        parent = source.parent
        if not parent or parent.instance_type not in ("VERTS", "FACES") or source.parent_type != "OBJECT":
            return False
        is_unmoved = np.allclose(source.matrix_local, self._layout.offsets[uid], rtol=0, atol=1e-5)
        return is_unmoved and self._layout.instancers_of[uid] == {uid_of(parent)}
