"""A shader graph in the engine's form, which docs/graphs.md describes, and what it reads."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .colour_spaces import from_rec709, luminance_weights
from .images import Image
from .protocol import Json
from .skies import Sky

Constant = float | tuple[float, ...]
Source = Constant | str
"""What an input is given. A string is a link, "node.output"."""

_ATTRIBUTES_READ = {
    ("texture_coordinate", "generated"): "generated",
    ("texture_coordinate", "uv"): "uv",
    ("geometry", "tangent"): "generated",
    ("geometry", "pointiness"): "pointiness",
    ("geometry", "random_per_island"): "random_per_island",
}


class Value(NamedTuple):
    source: Source
    kind: str
    """The type of its socket in Blender: VALUE, INT, BOOLEAN, VECTOR, RGBA or SHADER."""
    is_linked: bool = True
    """Otherwise it is a socket's own value, which an input that reads the point ignores."""


@dataclass(eq=False)
class Graph:
    nodes: dict[str, Json] = field(default_factory=dict)
    """Each comes after those that it reads."""
    roots: Json = field(default_factory=dict)
    aovs: dict[str, str] = field(default_factory=dict)
    attributes: set[str] = field(default_factory=set)
    """Of the mesh, named as in attributes.py."""
    properties: set[str] = field(default_factory=set)
    """Of the object, named as in properties.py."""
    grids: set[str] = field(default_factory=set)
    """That its volume reads."""
    texture_space: str = ""
    """The node that gives its volume's generated coordinates, whose table depends on the mesh."""
    images: dict[str, Image | dict[str, Image] | Sky] = field(default_factory=dict)
    """By their keys. A dictionary holds UDIM tiles."""
    suns: dict[str, Sky] = field(default_factory=dict)
    """The links that carry a sky whose disc only the camera sees, and which a lamp must stand in for."""
    notes: list[str] = field(default_factory=list)
    follows_scene: bool = False
    """It holds a property of the view layer, the scene or the world."""
    on_mesh: bool = True
    has_texture_space: bool = True
    """Otherwise its generated coordinates are its object's, as in Cycles."""
    has_object: bool = True
    """Otherwise its object's coordinates are the world's."""
    in_volume: bool = False
    """The nodes that are being added are those of the volume."""
    _names: dict[str, str] = field(default_factory=dict)

    def add(self, kind: str, name: str = "", /, **members: Any) -> str:
        """Returns the name of the node, which is an earlier one's if the two are equal."""
        node = {"type": kind, **members}
        key = repr(node)
        if key not in self._names:
            name = name or kind
            while name in self.nodes:
                name += f" {len(self.nodes)}"
            self._names[key], self.nodes[name] = name, node
        return self._names[key]

    def node_of(self, source: Source | None, kind: str) -> Json | None:
        """The node that a link comes from, if it is of that kind."""
        node = self.nodes[source.rpartition(".")[0]] if isinstance(source, str) else None
        return node if node and node["type"] == kind else None

    def output(self, node: str, output: str) -> str:
        if output in ("generated", "object") and not self.has_object:
            return self.point("geometry", "position")
        if output == "generated" and not self.has_texture_space:
            output = "object"
        elif output == "generated" and self.in_volume:  # where there are no corners to hold them
            link = self.transformed(f"{node}.object", ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
            self.texture_space = link.rpartition(".")[0]
            return link
        if attribute := _ATTRIBUTES_READ.get((self.nodes[node]["type"], output)):
            self.attributes.add(attribute)
        return f"{node}.{output}"

    def point(self, kind: str, output: str) -> str:
        """An output of a node that has no inputs, but reads the point."""
        return self.output(self.add(kind), output)

    def attribute(self, name: str, output: str) -> str:
        """In a volume, it is a grid."""
        if self.in_volume:
            name = name.partition(":")[2] or name
        (self.grids if self.in_volume else self.attributes).add(name)
        return f"{self.add('attribute', attribute=name)}.{output}"

    def from_rec709(self, colour: str) -> str:
        matrix = from_rec709()
        return colour if matrix is None else self.transformed(colour, matrix)

    def math(self, operation: str, value: Source, value2: Source = 0.0) -> str:
        return self.add("math", operation=operation, value=value, value2=value2) + ".value"

    def mix(self, factor: Source, a: Source, b: Source) -> str:
        return self.add("mix_number", factor=factor, a=a, b=b) + ".result"

    def vector_math(self, operation: str, vector: Source, vector2: Source) -> str:
        """Returns the node."""
        return self.add("vector_math", operation=operation, vector=vector, vector2=vector2)

    def linked(self, source: Source) -> str:
        """A constant becomes a node."""
        return source if isinstance(source, str) else self.vector_math("add", source, 0.0) + ".vector"

    def transformed(self, vector: Source, rows: Any) -> str:
        """By the first three rows of a matrix, of three or four columns."""
        table = [[*map(float, row), 0.0][:4] for row in rows[:3]]
        return self.add("transform", vector=vector, table=table) + ".vector"

    def converted(self, value: Value, kind: str) -> Value | None:
        """As Cycles converts along a link. None if it cannot."""
        source = value.source
        if kind == value.kind:
            return value
        if value.kind == "SHADER":
            return None
        if kind in ("RGBA", "VECTOR", "SHADER"):
            source = (source,) * 3 if isinstance(source, float) else source
            if kind == "SHADER":
                source = self.add("emission", colour=source, strength=1.0) + ".shader"
        else:
            source = self._number(value)
            if kind != "VALUE":
                source = float(int(source)) if isinstance(source, float) else self.math("trunc", source)
        return Value(source, kind, value.is_linked)

    def _number(self, value: Value) -> Source:
        if value.kind not in ("RGBA", "VECTOR"):
            return value.source
        weights = luminance_weights() if value.kind == "RGBA" else (1 / 3,) * 3
        if isinstance(value.source, tuple):
            return sum(part * weight for part, weight in zip(value.source, weights, strict=True))
        return self.vector_math("dot_product", value.source, weights) + ".value"

    def prune(self) -> None:
        """Drops the nodes that no root needs."""
        needed = {root.rpartition(".")[0] for root in (*self.roots.values(), *self.aovs.values())}
        for name, node in reversed(self.nodes.items()):
            if name in needed:
                texts = (item for item in node.values() if isinstance(item, str))
                needed.update(text.rpartition(".")[0] for text in texts)
        self.nodes = {name: node for name, node in self.nodes.items() if name in needed}
        self._names = {}

    def description(self) -> Json:
        return {"z_up": True, **self.roots, **({"aovs": self.aovs} if self.aovs else {}), "nodes": self.nodes}

    def constant_emission(self) -> tuple[float, ...] | None:
        """Its light, if it gives nothing else and that is the same everywhere."""
        if "surface" not in self.roots:
            return (0.0, 0.0, 0.0)
        node = self.node_of(self.roots["surface"], "emission")
        if node is None or isinstance(node["colour"], str) or isinstance(node["strength"], str):
            return None
        return tuple(max(part * node["strength"], 0.0) for part in node["colour"])
