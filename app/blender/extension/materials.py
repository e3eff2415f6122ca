"""Reads a material, as far as that can be done without its mesh."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .evaluation import NeedsBakingError, constant_of
from .graph import Link, Node, Value, is_all, node_of, nodes_of, substituted, subtract
from .images import Image
from .mixtures import absorption_of, surface_parameters
from .node_trees import TreeReader
from .shaders import Parameters

_VARYING = ("UVMap", "Attribute", "NewGeometry", "Bump", "NormalMap", "AmbientOcclusion", "Bevel",
            "Wireframe", "Tangent", "Tex")  # fmt: skip
_CLEAR_SOLID: Parameters = {
    "colour": 1.0,
    "transmission": 1.0,
    "roughness": 0.0,
    "index": 1.0,
    "specular": 0.0,
}


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    parameters: Parameters
    """The engine's, and "absorption"."""
    notes: list[str] = field(default_factory=list)

    @cached_property
    def nodes(self) -> list[Node]:
        return nodes_of(*self.parameters.values())

    @cached_property
    def uv_maps(self) -> frozenset[str]:
        return frozenset(node.properties["uv_map"] for node in self.nodes if "uv_map" in node.properties)

    @cached_property
    def attributes(self) -> frozenset[str]:
        return frozenset(node.properties["attribute_name"] for node in self.nodes if node.kind == "Attribute")


NO_MATERIAL = Material("No material", {"colour": 0.8, "roughness": 0.5})


def is_uniform(value: Value) -> bool:
    """Whether it is the same all over a surface."""
    return not any(node.kind.startswith(_VARYING) for node in nodes_of(value))


def depends_on_object(nodes: list[Node]) -> bool:
    return any(node.kind in ("NewGeometry", "ObjectInfo") or "object" in node.properties for node in nodes)


def depends_on_scale(nodes: list[Node]) -> bool:
    return any(node.kind in ("Bump", "AmbientOcclusion", "Bevel", "Wireframe") for node in nodes)


def _folded(value: Value) -> Value:
    if isinstance(value, Link) and is_uniform(value):
        with contextlib.suppress(NeedsBakingError):
            numbers = constant_of(value)
            return numbers[0] if value.is_number else numbers
    return value


def _without_view(value: Value, notes: list[str]) -> Value:
    def mean_over_views(link: Link) -> Value:
        if link.node.kind not in ("Fresnel", "LayerWeight"):
            return link
        notes.append(f"the {link.node.kind} node gives one value from every side")
        # Over the hemisphere, by the cosine, at an index of 1.5 and a blend of 0.5.
        return 1 / 3 if link.output == "Facing" else 0.092

    return substituted(value, mean_over_views)


def _add_displacement(parameters: Parameters, displacement: Value, notes: list[str]) -> None:
    node = node_of(displacement, "Displacement")
    if node is None:
        notes.append("only a Displacement node displaces")
        return
    height = subtract(node.inputs["Height"], node.inputs["Midlevel"])
    inputs = {"Strength": 1.0, "Distance": node.inputs["Scale"], "Height": height}
    if "normal" in parameters:
        inputs["Normal"] = parameters["normal"]
    parameters["normal"] = Link(Node("Bump", inputs, {"invert": False}), "Normal")


def read_material(material: Any, image_of: Callable[[Any], Image]) -> Material:
    if not material.use_nodes or material.node_tree is None:
        return Material(material.name_full, {"colour": material.diffuse_color[:3], "specular": 0.0})
    notes: list[str] = []
    tree = TreeReader(material.node_tree, image_of, notes, on_mesh=True)
    surface, volume = tree.output("Surface"), tree.output("Volume")
    parameters = surface_parameters(surface, notes)
    if volume and (surface is None or is_all(parameters["opacity"], 0)):
        parameters = dict(_CLEAR_SOLID)
    if not is_all(absorption := absorption_of(volume, notes), 0):
        parameters["absorption"] = absorption
        if is_all(parameters.get("transmission", 0.0), 0):
            notes.append("its volume absorbs only behind glass or a clear Transparent BSDF")
    if displacement := tree.output("Displacement"):
        _add_displacement(parameters, displacement, notes)
        if material.displacement_method != "BUMP":
            notes.append("displacement is rendered as bumps")
    parameters = {name: _folded(_without_view(value, notes)) for name, value in parameters.items()}
    return Material(material.name_full, parameters, notes)


def read_emission(tree: Any, image_of: Callable[[Any], Image], notes: list[str]) -> Value:
    """The light of a lamp's or a world's nodes."""
    reader = TreeReader(tree, image_of, notes, on_mesh=False)
    if reader.output("Volume"):
        notes.append("its volume is left out")
    return _folded(surface_parameters(reader.output("Surface"), notes)["emission"])
