"""Works out simple graphs for each texel of their images, which keeps the images' tiling and detail."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from .graph import LUMINANCE, Link, Node, Value, node_of, triple
from .protocol import Array

_WRAPS = {"REPEAT": 0, "EXTEND": 1, "MIRROR": 2}


class NeedsBakingError(Exception):
    pass


@dataclass(frozen=True)
class Lookup:
    """How a point of a mesh finds its texel."""

    uv_map: str | None
    """Empty for the mesh's usual one, and None for the layout that was made for baking."""
    u_row: tuple[float, ...] = (1, 0, 0)
    v_row: tuple[float, ...] = (0, 1, 0)
    wrap: int = _WRAPS["EXTEND"]
    nearest: bool = False


@dataclass(frozen=True)
class Field:
    values: Array
    """Of shape (height, width, 1 or 3), in rows from the bottom. A constant has one texel."""
    lookup: Lookup | None = None


def _quotient(one: Array, other: Array) -> Array:
    return np.where(other != 0, one / other, 0)


def _dot(one: Array, other: Any) -> Array:
    return np.asarray((one * other * np.ones(3, np.float32)).sum(axis=2, keepdims=True, dtype=np.float32))


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "DIVIDE": _quotient,
    "MULTIPLY_ADD": lambda one, other, third: one * other + third,
    "POWER": np.power,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": np.less,
    "GREATER_THAN": np.greater,
    "ABSOLUTE": np.abs,
    "SCALE": np.multiply,
    "DOT_PRODUCT": _dot,
}
_BLENDS: dict[str, Callable[[Array, Array], Any]] = {
    "MIX": lambda _, other: other,
    "SCREEN": lambda one, other: 1 - (1 - one) * (1 - other),
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    **{name: _OPERATIONS[name] for name in ("ADD", "SUBTRACT", "MULTIPLY")},
}


def _mix(node: Node, factor: Array, one: Array, other: Array) -> Any:
    properties = node.properties
    is_colour = properties.get("data_type", "RGBA") == "RGBA"
    blend = _BLENDS.get(properties["blend_type"] if is_colour else "MIX")
    if blend is None:
        raise NeedsBakingError
    factor = factor.clip(0, 1) if properties.get("clamp_factor", True) else factor
    result = one + (blend(one, other) - one) * factor
    return result.clip(0, 1) if is_colour and properties.get("clamp_result") else result


def _ramp(node: Node, output: str, factor: Array) -> Any:
    ramp = node.properties["color_ramp"]
    table = np.array(ramp["table"], np.float32)[:, slice(3) if output == "Color" else slice(3, 4)]
    place = factor[..., 0].clip(0, 1) * (len(table) - 1)
    if ramp["properties"]["interpolation"] == "CONSTANT":
        return table[place.astype(int)]
    return np.dstack([np.interp(place, np.arange(len(table)), column) for column in table.T])


def _result_of(node: Node, output: str, inputs: list[Array]) -> Any:
    kind, properties = node.kind, node.properties
    in_rgb = properties.get("mode", "RGB") == "RGB"
    if kind in ("Math", "VectorMath") and properties["operation"] in _OPERATIONS:
        return _OPERATIONS[properties["operation"]](*inputs)
    if kind in ("Mix", "MixRGB"):
        return _mix(node, *inputs)
    if kind in ("SeparateColor", "SeparateXYZ") and in_rgb:
        channel = ("Red", "Green", "Blue", "X", "Y", "Z").index(output) % 3
        return inputs[0][..., [min(channel, inputs[0].shape[2] - 1)]]
    if kind in ("CombineColor", "CombineXYZ") and in_rgb:
        return np.dstack(np.broadcast_arrays(*inputs))
    if kind == "Invert":
        return inputs[1] + (1 - 2 * inputs[1]) * inputs[0]
    if kind == "Gamma":
        return inputs[0].clip(0) ** inputs[1]
    if kind == "RGBToBW":
        return _dot(inputs[0], np.array(LUMINANCE, np.float32))
    if kind == "ValToRGB":
        return _ramp(node, output, inputs[0])
    if kind == "MapRange" and (properties["data_type"], properties["interpolation_type"]) == (
        "FLOAT",
        "LINEAR",
    ):
        value, start, end, low, high = inputs
        part = _quotient(value - start, end - start)
        return low + (part.clip(0, 1) if properties["clamp"] else part) * (high - low)
    raise NeedsBakingError


def constant_of(value: Value) -> tuple[float, ...]:
    """Three numbers. Raises NeedsBakingError if it varies."""
    if not isinstance(value, Link):
        return triple(value)
    field = evaluate(value)
    if field.lookup:
        raise NeedsBakingError
    return tuple(np.broadcast_to(field.values[0, 0], 3).tolist())


def unmapped(vector: Value) -> tuple[Value, Any]:
    """What a chain of Mapping nodes starts from, and the chain's matrix."""
    node = node_of(vector, "Mapping")
    if node is None or node.properties["vector_type"] == "NORMAL":
        return vector, Matrix.Identity(4)
    kind = node.properties["vector_type"]
    location = constant_of(0.0 if kind == "VECTOR" else node.inputs["Location"])
    rotation, scale = (constant_of(node.inputs[name]) for name in ("Rotation", "Scale"))
    matrix = Matrix.LocRotScale(location, Euler(rotation), scale)
    source, inner = unmapped(node.inputs["Vector"])
    return source, (matrix.inverted_safe() if kind == "TEXTURE" else matrix) @ inner


def _image_field(node: Node, output: str) -> Field:
    source, matrix = unmapped(node.inputs["Vector"])
    uv, wrap = node_of(source, "UVMap"), _WRAPS.get(node.properties["extension"])
    if node.image is None or uv is None or wrap is None or node.properties["projection"] != "FLAT":
        raise NeedsBakingError
    u_row, v_row = ((row[0], row[1], row[3]) for row in matrix[:2])
    lookup = Lookup(
        uv.properties["uv_map"], u_row, v_row, wrap, node.properties["interpolation"] == "Closest"
    )
    return Field(node.image.alpha() if output == "Alpha" else node.image.colour(), lookup)


def common_lookup(fields: list[Field]) -> Lookup | None:
    """Raises NeedsBakingError unless their texels lie over one another."""
    grids = {(field.lookup, field.values.shape[:2]) for field in fields if field.lookup}
    if len(grids) > 1:
        raise NeedsBakingError
    return grids.pop()[0] if grids else None


def evaluate(value: Value) -> Field:
    """Raises NeedsBakingError for what only Cycles can work out."""
    known: dict[Link, Field] = {}

    def visit(item: Value) -> Field:
        if not isinstance(item, Link):
            return Field(np.array(item, np.float32).reshape(1, 1, -1))
        if item not in known:
            known[item] = work_out(item.node, item.output)
        return known[item]

    def work_out(node: Node, output: str) -> Field:
        if node.kind == "TexImage":
            return _image_field(node, output)
        inputs = [visit(source) for source in node.inputs.values()]
        lookup = common_lookup(inputs)
        with np.errstate(all="ignore"):
            result = np.asarray(_result_of(node, output, [field.values for field in inputs]), np.float32)
        result = np.nan_to_num(result, posinf=0, neginf=0)
        return Field(result.clip(0, 1) if node.properties.get("use_clamp") else result, lookup)

    return visit(value)
