"""A scene as it is sent, copied so that any thread may use it."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from .geometry import Geometry
from .graph import Graph
from .materials import Material
from .notes import Notes
from .parts import Part
from .protocol import Array, Json


@dataclass(frozen=True)
class Copies:
    """Everywhere that one object stands."""

    numbers: Array
    """Their places among the snapshot's matrices."""
    properties: dict[str, Array]
    """Those that its graphs read, as RGBA for each copy."""


@dataclass
class Shape:
    """A mesh with its materials."""

    mesh: Geometry
    part: Part
    materials: tuple[Material, ...]
    parameters: dict[str, int]
    dicing: Json | None
    objects: dict[str, list[Copies]] = field(default_factory=dict)
    """By their names. Each instancer of an object gives its own copies."""

    def copies(self) -> list[Copies]:
        return [copies for some in self.objects.values() for copies in some]


@dataclass(frozen=True)
class Lamp:
    name: str
    fields: Json
    graph: Graph | None


@dataclass(frozen=True)
class World:
    graph: Graph = field(default_factory=Graph)
    atmosphere: Material | None = None
    fields: Json = field(default_factory=dict)
    """For the world's part of the message."""


@dataclass
class Snapshot:
    """A viewport's snapshots share whatever an edit has left alone, so they are never changed."""

    matrices: Array
    """Of every instance, by rows."""
    shapes: dict[Hashable, Shape] = field(default_factory=dict)
    lamps: list[Lamp] = field(default_factory=list)
    world: World = field(default_factory=World)
    volume_bounces: int = 0
    paths: dict[int, Array] = field(default_factory=dict)
    """The matrices of each instance that moves, evenly spaced over the shutter's time, by its number."""
    views: list[Json] = field(default_factory=list)
    """The camera, likewise."""
    light_groups: Json = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
