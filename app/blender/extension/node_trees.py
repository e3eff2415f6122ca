"""Reads Blender's node trees into graphs."""

from collections.abc import Callable
from functools import cache
from typing import Any

import bpy

from .graph import DEFAULT_COLOUR, GENERATED, LUMINANCE, Link, Node, Value, weighted_sum
from .images import Image
from .protocol import Json

RAMP_STEPS = 256
_PLAIN_TYPES = ("BOOLEAN", "INT", "FLOAT", "STRING", "ENUM")
_UV = Link(Node("UVMap", properties={"uv_map": ""}), "UV")
_WITHOUT_MEANING = ("Script", "TexIES", "TexPointDensity", "ShaderToRGB", "ParticleInfo", "HairInfo",
                    "PointInfo", "VolumeInfo", "CameraData", "UVAlongStroke")  # fmt: skip
_BY_VIEW = {("TexCoord", "Camera"), ("TexCoord", "Window"), ("TexCoord", "Reflection"),
            ("NewGeometry", "Incoming"), ("NewGeometry", "Backfacing")}  # fmt: skip


@cache
def _common_properties() -> frozenset[str]:
    return frozenset(bpy.types.ShaderNode.bl_rna.properties.keys())


def _plain_properties(struct: Any, ignored: frozenset[str] = frozenset()) -> Json:
    result = {}
    for about in struct.bl_rna.properties:
        if about.type in _PLAIN_TYPES and not about.is_readonly and about.identifier not in ignored:
            value = getattr(struct, about.identifier)
            result[about.identifier] = tuple(value) if getattr(about, "is_array", False) else value
    return result


def _properties_of(node: Any) -> Json:
    properties = _plain_properties(node, _common_properties())
    if ramp := getattr(node, "color_ramp", None):
        properties["color_ramp"] = {
            "properties": _plain_properties(ramp),
            "elements": [(element.position, tuple(element.color)) for element in ramp.elements],
            "table": [tuple(ramp.evaluate(step / RAMP_STEPS)) for step in range(RAMP_STEPS + 1)],
        }
    if mapping := getattr(node, "mapping", None):
        properties["mapping"] = {
            "properties": _plain_properties(mapping),
            "curves": [
                [(tuple(point.location), point.handle_type) for point in curve.points]
                for curve in mapping.curves
            ],
        }
    if node.type == "TEX_COORD" and node.object:
        properties["object"] = [tuple(row) for row in node.object.matrix_world]
    return properties


def _constant_of(socket: Any) -> Value | None:
    if socket.type in ("RGBA", "VECTOR"):
        return (*socket.default_value, 0.0)[:3]
    return float(socket.default_value) if socket.type in ("VALUE", "INT", "BOOLEAN") else None


class TreeReader:
    """One use of a tree. A group's has the reader and the node that it lies in."""

    def __init__(
        self,
        tree: Any,
        image_of: Callable[[Any], Image],
        notes: list[str],
        *,
        on_mesh: bool,
        outer: "tuple[TreeReader, Any] | None" = None,
    ) -> None:
        self._tree, self._image_of, self._notes = tree, image_of, notes
        self._on_mesh, self._outer = on_mesh, outer
        # A socket's own list of links is a search of the whole tree.
        self._links = {link.to_socket: link for link in tree.links if link.is_valid and not link.is_muted}
        self._nodes: dict[str, Node] = {}
        self._groups: dict[str, TreeReader] = {}

    def output(self, name: str) -> Value | None:
        """What is linked to that socket of the output node that Cycles would use."""
        node = self._tree.get_output_node("CYCLES")
        socket = node.inputs.get(name) if node else None
        return self._input(socket) if socket in self._links else None

    def _input(self, socket: Any) -> Value | None:
        link = self._links.get(socket)
        value = self._source(link.from_node, link.from_socket) if link else None
        if link is None or value is None:
            return None if socket.hide_value and socket.type == "VECTOR" else _constant_of(socket)
        if socket.type in ("VALUE", "INT", "BOOLEAN"):
            if link.from_socket.type == "SHADER":
                return _constant_of(socket)
            return weighted_sum(value, LUMINANCE if link.from_socket.type == "RGBA" else (1 / 3,) * 3)
        if socket.type == "SHADER" and link.from_socket.type != "SHADER":
            return Link(Node("Emission", {"Color": value, "Strength": 1.0}), "Emission")
        return value

    def _named_input(self, node: Any, identifier: str) -> Value | None:
        return next((self._input(socket) for socket in node.inputs if socket.identifier == identifier), None)

    def _source(self, node: Any, socket: Any) -> Value | None:
        if node.mute or node.type == "REROUTE":
            passed = [link.from_socket for link in node.internal_links if link.to_socket == socket]
            inputs = node.inputs if node.type == "REROUTE" else passed
            return self._input(inputs[0]) if inputs and inputs[0] in self._links else None
        if node.type == "GROUP_INPUT":
            return self._outer[0]._named_input(self._outer[1], socket.identifier) if self._outer else None
        if hasattr(node, "node_tree"):
            return self._group_output(node, socket.identifier)
        if node.type in ("RGB", "VALUE"):
            return _constant_of(socket)
        return self._ordinary_source(node, socket)

    def _group_output(self, node: Any, identifier: str) -> Value | None:
        if node.node_tree is None:
            self._notes.append(f"the group '{node.name}' is missing")
            return None
        if node.name not in self._groups:
            self._groups[node.name] = TreeReader(
                node.node_tree, self._image_of, self._notes, on_mesh=self._on_mesh, outer=(self, node)
            )
        for inner in node.node_tree.nodes:
            if inner.type == "GROUP_OUTPUT" and inner.is_active_output:
                return self._groups[node.name]._named_input(inner, identifier)
        return None

    def _ordinary_source(self, node: Any, socket: Any) -> Value | None:
        kind, output = node.bl_idname.removeprefix("ShaderNode"), socket.identifier
        if kind == "LightPath":
            # A surface is taken as the camera sees it, and the world and lamps as they light the scene.
            sees = "Is Camera Ray" if self._on_mesh else "Is Diffuse Ray"
            self._notes.append(f"the Light Path node answers every ray as if '{sees}' held")
            return float(output == sees)
        if kind == "LightFalloff":
            if output != "Quadratic":
                self._notes.append("light always falls off with the square of the distance")
            return self._named_input(node, "Strength")
        if (
            kind in _WITHOUT_MEANING
            or kind == node.bl_idname
            or (self._on_mesh and (kind, output) in _BY_VIEW)
            or (kind == "Attribute" and node.attribute_type != "GEOMETRY")
        ):
            self._notes.append(f"the output '{socket.name}' of the node '{node.name}' is left out")
            return 0.0 if output == "Backfacing" else None
        if kind in ("AmbientOcclusion", "Bevel"):
            self._notes.append(f"the node '{node.name}' sees only the faces that have this material")
        if kind == "TexCoord" and output in ("UV", "Generated"):
            return _UV if output == "UV" else self._generated()
        if kind == "VertexColor":
            attribute = Node("Attribute", properties={"attribute_name": node.layer_name or DEFAULT_COLOUR})
            return Link(attribute, output, output == "Alpha")
        if node.name not in self._nodes:
            self._nodes[node.name] = self._node(node, kind)
        return Link(self._nodes[node.name], output, socket.type == "VALUE")

    def _generated(self) -> Link:
        if self._on_mesh:
            return Link(Node("Attribute", properties={"attribute_name": GENERATED}), "Vector")
        return Link(Node("TexCoord"), "Generated")

    def _node(self, node: Any, kind: str) -> Node:
        values = {socket.identifier: self._input(socket) for socket in node.inputs if socket.enabled}
        inputs = {name: value for name, value in values.items() if value is not None}
        if "Vector" in values and kind.startswith("Tex") and kind != "TexSky":
            inputs.setdefault("Vector", _UV if kind == "TexImage" else self._generated())
        own = getattr(node, "texture_mapping", None)
        if own and "Vector" in inputs and (any(own.translation) or any(own.rotation) or {*own.scale} != {1}):
            placement = {"Location": own.translation[:], "Rotation": own.rotation[:], "Scale": own.scale[:]}
            mapping = Node(
                "Mapping", {"Vector": inputs["Vector"], **placement}, {"vector_type": own.vector_type}
            )
            inputs["Vector"] = Link(mapping, "Vector")
        image = self._image_of(node.image) if getattr(node, "image", None) else None
        if image:
            self._notes += image.notes
            image = image.for_node(reads_alpha=kind == "TexImage" and node.outputs["Alpha"].is_linked)
        return Node(kind, inputs, _properties_of(node), image)
