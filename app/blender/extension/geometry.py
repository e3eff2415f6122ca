"""Anything that the engine holds as a mesh, copied so that any thread may use it."""

from dataclasses import dataclass, field
from functools import cached_property

from .cache import digest_of
from .protocol import Array, Json


@dataclass(frozen=True, eq=False)
class Geometry:
    """Its message, which engine/io/blend/mesh_messages.cpp reads."""

    fields: Json = field(default_factory=dict)
    arrays: dict[str, Array] = field(default_factory=dict)
    """Without any, there is nothing to render."""
    notes: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> str:
        return digest_of(self.fields, *(item for pair in self.arrays.items() for item in pair))
