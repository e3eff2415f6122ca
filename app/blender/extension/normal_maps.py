"""Turns Normal Map and Bump nodes that read images into one normal map."""

import numpy as np

from .baking import Surface
from .evaluation import Field, Lookup, NeedsBakingError, common_lookup, constant_of, evaluate
from .graph import Node, Value, node_of
from .protocol import Array

_STRAIGHT_UP = Field(np.array([[[0, 0, 1]]], np.float32))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-20))


def _linear_part(lookup: Lookup) -> Array:
    return np.array([lookup.u_row[:2], lookup.v_row[:2]], np.float32)


def _image_size(surface: Surface, lookup: Lookup) -> tuple[float, float]:
    """How wide and high one copy of the image lies on the surface, on average."""
    mesh = surface.mesh
    corners = mesh.triangles[mesh.slots == surface.slot]
    points = mesh.positions[mesh.corner_vertices[corners]] * np.array(surface.owner["scale"], np.float32)
    places = mesh.uv_maps[lookup.uv_map or ""][corners] @ _linear_part(lookup).T
    b, c = points[:, 1] - points[:, 0], points[:, 2] - points[:, 0]
    (bu, bv), (cu, cv) = (places[:, 1] - places[:, 0]).T, (places[:, 2] - places[:, 0]).T
    area = float(np.abs(bu * cv - cu * bv).sum())
    along_u, along_v = b * cv[:, None] - c * bv[:, None], c * bu[:, None] - b * cu[:, None]
    width, height = (float(np.linalg.norm(along, axis=1).sum()) for along in (along_u, along_v))
    if not min(area, width, height) > 0:
        raise NeedsBakingError
    return width / area, height / area


def _mapped(node: Node) -> Field:
    colour, strength = evaluate(node.inputs["Color"]), max(constant_of(node.inputs["Strength"])[0], 0)
    if node.properties["space"] != "TANGENT" or node.properties.get("convention", "OPENGL") != "OPENGL":
        raise NeedsBakingError
    normals = (colour.values * 2 - 1) * np.array([strength, strength, 1], np.float32)
    normals[..., 2] = 1 + (normals[..., 2] - 1) * min(strength, 1)
    if colour.lookup is None:
        if np.abs(normals[..., :2]).max() > 1e-3:
            raise NeedsBakingError
        return _STRAIGHT_UP
    # Blender's tangents follow the UV map, and the engine's the image, which may be turned or mirrored.
    (a, b), (c, d) = _linear_part(colour.lookup)
    side = 1 if a * d >= b * c else -1
    normals[..., :2] = normals[..., :2] @ _unit(np.array([[d * side, -c * side], [c, d]])).T
    return Field(_unit(normals), colour.lookup)


def _bumped(node: Node, surface: Surface) -> Field:
    base = tangent_normals(node.inputs["Normal"], surface) if "Normal" in node.inputs else _STRAIGHT_UP
    height = evaluate(node.inputs.get("Height", 0.0))
    lookup = common_lookup([base, height])
    if height.lookup is None or lookup is None:
        return base
    strength, distance = (constant_of(node.inputs[name])[0] for name in ("Strength", "Distance"))
    heights = height.values[..., 0] * (-distance if node.properties["invert"] else distance)
    padded = np.pad(heights, 1, "wrap") if lookup.wrap == 0 else np.pad(heights, 1, "edge")
    width, length = _image_size(surface, lookup)
    across = (padded[1:-1, 2:] - padded[1:-1, :-2]) * (heights.shape[1] / (2 * width))
    upwards = (padded[2:, 1:-1] - padded[:-2, 1:-1]) * (heights.shape[0] / (2 * length))
    tilted = _unit(base.values - np.dstack([across, upwards, np.zeros_like(across)]))
    return Field(_unit(base.values + (tilted - base.values) * max(strength, 0)), lookup)


def tangent_normals(normal: Value, surface: Surface) -> Field:
    """Unit vectors. Raises NeedsBakingError."""
    if node := node_of(normal, "NormalMap"):
        return _mapped(node)
    if node := node_of(normal, "Bump"):
        return _bumped(node, surface)
    raise NeedsBakingError
