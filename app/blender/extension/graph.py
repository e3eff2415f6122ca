"""Shader nodes as plain values, without groups or reroutes, and arithmetic that builds more of them."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .cache import digest_of
from .images import Image
from .protocol import Json

GENERATED = "equilux generated"
DEFAULT_COLOUR = "equilux default colour"
"""These two are attributes that a mesh is given as it is read."""

LUMINANCE = (0.2126, 0.7152, 0.0722)


@dataclass(frozen=True, eq=False)
class Node:
    kind: str
    """Blender's name for its class, after "ShaderNode"."""
    inputs: "dict[str, Value]" = field(default_factory=dict)
    """By their sockets' identifiers. An unlinked socket that has no value, such as a normal, is left out."""
    properties: Json = field(default_factory=dict)
    image: Image | None = None
    digest: str = field(init=False)

    def __post_init__(self) -> None:
        # At once, while the inputs' are known, so that a long chain of nodes does not recurse.
        digest = digest_of(self.kind, self.inputs, self.properties, self.image and self.image.digest)
        object.__setattr__(self, "digest", digest)

    def __repr__(self) -> str:
        return self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.digest == other.digest


@dataclass(frozen=True)
class Link:
    node: Node
    output: str
    is_number: bool = False
    """Otherwise it carries three numbers, or a shader."""


Constant = float | tuple[float, ...]
Value = Constant | Link


def node_of(value: Value | None, *kinds: str) -> Node | None:
    """The node that gives the value, if it is of one of these kinds."""
    return value.node if isinstance(value, Link) and value.node.kind in kinds else None


def nodes_of(*values: Value | None) -> list[Node]:
    """All that they depend on, each after its inputs."""
    found: dict[Node, None] = {}

    def visit(value: Value | None) -> None:
        if isinstance(value, Link) and value.node not in found:
            for source in value.node.inputs.values():
                visit(source)
            found[value.node] = None

    for value in values:
        visit(value)
    return list(found)


def substituted(value: Value, substitute: Callable[[Link], Value]) -> Value:
    rebuilt: dict[Node, Node] = {}

    def visit(item: Value) -> Value:
        return substitute(replace(item, node=rebuilt[item.node])) if isinstance(item, Link) else item

    for node in nodes_of(value):
        rebuilt[node] = replace(node, inputs={name: visit(item) for name, item in node.inputs.items()})
    return visit(value)


def is_number(value: Value) -> bool:
    return value.is_number if isinstance(value, Link) else not isinstance(value, tuple)


def triple(value: Constant) -> tuple[float, ...]:
    return value if isinstance(value, tuple) else (value,) * 3


def is_all(value: Value, number: float) -> bool:
    return not isinstance(value, Link) and all(abs(part - number) < 1e-6 for part in triple(value))


def _apply(operation: str, function: Callable[[float, float], float], one: Value, other: Value) -> Value:
    if not isinstance(one, Link) and not isinstance(other, Link):
        parts = tuple(map(function, triple(one), triple(other)))
        return parts[0] if is_number(one) and is_number(other) else parts
    if is_number(one) and is_number(other):
        return Link(Node("Math", {"Value": one, "Value_001": other}, {"operation": operation}), "Value", True)
    return Link(Node("VectorMath", {"Vector": one, "Vector_001": other}, {"operation": operation}), "Vector")


def add(one: Value, other: Value) -> Value:
    return other if is_all(one, 0) else one if is_all(other, 0) else _apply("ADD", operator.add, one, other)


def subtract(one: Value, other: Value) -> Value:
    inner = node_of(other, "Math")
    if inner and inner.properties == {"operation": "SUBTRACT"} and inner.inputs["Value"] == one:
        return inner.inputs["Value_001"]
    return 0.0 if one == other else one if is_all(other, 0) else _apply("SUBTRACT", operator.sub, one, other)


def multiply(one: Value, other: Value) -> Value:
    if is_all(one, 0) or is_all(other, 0):
        return 0.0
    if is_all(one, 1) or is_all(other, 1):
        return other if is_all(one, 1) else one
    return _apply("MULTIPLY", operator.mul, one, other)


def divide(one: Value, other: Value) -> Value:
    """As in Blender, dividing by zero gives zero."""
    if is_all(one, 0) or is_all(other, 1):
        return one
    return 1.0 if one == other else _apply("DIVIDE", lambda a, b: a / b if b else 0.0, one, other)


def minimum(one: Value, other: Value) -> Value:
    return _apply("MINIMUM", min, one, other)


def maximum(one: Value, other: Value) -> Value:
    return _apply("MAXIMUM", max, one, other)


def square_root(number: Value) -> Value:
    return _apply("POWER", pow, maximum(number, 0.0), 0.5)


def clamped(value: Value) -> Value:
    return minimum(maximum(value, 0.0), 1.0)


def largest(value: Value) -> Value:
    """Of its three parts."""
    if not isinstance(value, Link):
        return max(triple(value))
    x, y, z = (Link(Node("SeparateXYZ", {"Vector": value}), axis, True) for axis in "XYZ")
    return maximum(maximum(x, y), z)


def weighted_sum(value: Value, weights: tuple[float, ...]) -> Value:
    """Turns three numbers into one, and leaves one as it is."""
    if isinstance(value, tuple):
        return sum(part * weight for part, weight in zip(value, weights, strict=True))
    if is_number(value):
        return value
    inputs = {"Vector": value, "Vector_001": weights}
    return Link(Node("VectorMath", inputs, {"operation": "DOT_PRODUCT"}), "Value", True)
