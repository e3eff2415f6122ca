"""Finds the properties that a Blender has, and the table does not."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

import bpy

from .notes import Minor
from .property_table import TABLE

_PLAIN_TYPES = ("BOOLEAN", "INT", "FLOAT", "ENUM")


def structs_of(kind: str, owner: Any) -> Iterator[tuple[str, Any]]:
    """Those of its parts that the table has a row for. Cycles' are absent while its add-on is off."""
    for path in TABLE:
        root, _, member = path.partition(".")
        if root == kind and (struct := getattr(owner, member, None) if member else owner) is not None:
            yield path, struct


def unclassed(path: str, struct: Any) -> list[Any]:
    """What any add-on attaches to Blender's own types is no concern of Cycles', but for Cycles' groups."""
    known = {*TABLE[path].names(), "rna_type", "name"}
    if isinstance(struct, bpy.types.ID):
        known.update(bpy.types.ID.bl_rna.properties.keys())
    is_group = isinstance(struct, bpy.types.PropertyGroup)
    return [
        about
        for about in struct.bl_rna.properties
        if about.identifier not in known
        and (is_group or not about.is_runtime or about.identifier.startswith("cycles"))
    ]


def _is_plain(about: Any) -> bool:
    is_single = not (getattr(about, "is_array", False) or about.is_enum_flag)
    return about.type in _PLAIN_TYPES and is_single and not about.is_readonly


class NewProperties:
    """It keeps what it finds for each type, since a scene may have thousands of objects."""

    def __init__(self) -> None:
        self._by_type: dict[type, list[tuple[str, Any]]] = {}

    def notes_on(self, kind: str, owner: Any) -> list[str]:
        if type(owner) not in self._by_type:
            self._by_type[type(owner)] = [
                (".".join([*path.split(".")[1:], about.identifier]), about)
                for path, struct in structs_of(kind, owner)
                for about in filter(_is_plain, unclassed(path, struct))
            ]
        return [
            Minor(f"{about.name} is ignored, since it came with a later Blender than Equilux knows")
            for member, about in self._by_type[type(owner)]
            if attrgetter(member)(owner) != about.default
        ]
