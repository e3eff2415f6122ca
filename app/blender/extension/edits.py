"""What Blender says has been updated, and the values that tell whether that matters.

Blender lists the whole scene for a click, and every user of a material for a node that was dragged.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

import bpy

from .cache import uid_of
from .properties import find_property
from .worlds import world_of

_PLAIN_TYPES = ("BOOLEAN", "INT", "FLOAT", "STRING", "ENUM")
# These change as one works, and never show.
_UNSEEN = ("mode", "active_material_index", "active_shape_key_index", "users", "tag")
# These are new whenever Blender evaluates their owner.
_TRANSIENT = ("session_uid", "data", "collection", "node_tree")


class ObjectEdit(NamedTuple):
    source: Any
    """Evaluated."""
    is_moved: bool
    is_reshaped: bool


@dataclass
class Edits:
    objects: dict[int, ObjectEdit] = field(default_factory=dict)
    materials: set[int] = field(default_factory=set)
    images: set[int] = field(default_factory=set)
    lights: set[int] = field(default_factory=set)
    """These four are by session_uid."""
    kinds: set[str] = field(default_factory=set)
    """Of all that was updated."""


def edits_of(depsgraph: Any) -> Edits:
    edits = Edits()
    by_kind = {"MATERIAL": edits.materials, "IMAGE": edits.images, "LIGHT": edits.lights}
    for update in depsgraph.updates:
        source = update.id
        edits.kinds.add(kind := source.id_type)
        if kind == "OBJECT":
            edits.objects[uid_of(source)] = ObjectEdit(
                source, update.is_updated_transform, update.is_updated_geometry
            )
        elif kind in by_kind:
            by_kind[kind].add(uid_of(source))
    if depsgraph.id_type_updated("COLLECTION"):  # as when something is added or deleted
        edits.kinds.add("COLLECTION")
    return edits


class ObjectState(NamedTuple):
    settings: object
    looks: object
    """What can change without changing which instances there are, or which rays see them."""


def _layer_collections(collection: Any) -> Iterator[Any]:
    yield collection
    for child in collection.children:
        yield from _layer_collections(child)


def _read_properties(source: Any, names: Iterable[str]) -> list[object]:
    return [find_property(name, source, source.data) for name in names]


class StateReader:
    """It goes by Blender's own lists of properties, so that none that the render comes to read is missed."""

    def __init__(self) -> None:
        self._members: dict[type, tuple[Any, list[str]]] = {}

    def _values(self, *owners: Any) -> list[object]:
        """Their single values, and which data-blocks they name."""
        found: list[object] = []
        for owner in filter(None, owners):
            if type(owner) not in self._members:
                self._members[type(owner)] = _members_of(owner)
            get_plain, pointers = self._members[type(owner)]
            named = (getattr(owner, name) for name in pointers)
            found += [get_plain(owner), [one and uid_of(one) for one in named]]
        return found

    def of_object(self, source: Any, properties: Iterable[str]) -> ObjectState:
        """With those of its custom properties."""
        slots = [slot.material and uid_of(slot.material) for slot in source.material_slots]
        return ObjectState(
            self._values(source, source.light_linking, getattr(source, "cycles", None)),
            (source.color[:], slots, _read_properties(source, properties)),
        )

    def of_scene(self, depsgraph: Any, space: Any) -> object:
        scene, layer = depsgraph.scene_eval, depsgraph.view_layer_eval
        of_cycles = (getattr(owner, "cycles", None) for owner in (scene, layer, world_of(depsgraph)))
        return (
            self._values(scene, scene.render, layer, *of_cycles),
            depsgraph.view_layer.as_pointer(),
            [(aov.name, aov.type) for aov in layer.aovs],
            [group.name for group in layer.lightgroups],
            space.shading.use_scene_lights_render,
        )

    def of_visibility(self, depsgraph: Any, space: Any) -> object:
        """Hiding an object updates only the scene, as selecting it does."""
        layer = depsgraph.view_layer
        hidden = (
            [one.hide_get(view_layer=layer) for one in layer.objects] if space.use_local_collections else []
        )
        return (
            [one.visible_in_viewport_get(space) for one in depsgraph.view_layer_eval.objects],
            hidden,
            self._values(*_layer_collections(layer.layer_collection)),
        )


def _members_of(owner: Any) -> tuple[Any, list[str]]:
    """Reading what an add-on has put on Blender's own types, or a menu that it fills, would run its code."""
    is_group = isinstance(owner, bpy.types.PropertyGroup)
    listed = [
        one
        for one in owner.bl_rna.properties
        if (is_group or not one.is_runtime)
        and one.identifier not in (*_UNSEEN, *_TRANSIENT)
        and not getattr(one, "is_deprecated", False)
        and (one.type != "ENUM" or one.enum_items)
    ]
    plain = [
        one.identifier for one in listed if one.type in _PLAIN_TYPES and not getattr(one, "is_array", False)
    ]
    pointers = [
        one.identifier
        for one in listed
        if one.type == "POINTER" and "session_uid" in one.fixed_type.properties
    ]
    return attrgetter("__class__", *plain), pointers
