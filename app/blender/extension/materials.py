"""A material as a graph, and as the parameters of its inside."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import bpy

from .graph import Graph, Source
from .nodes import GraphReader, Surroundings, has_nodes
from .protocol import Json

_ARITHMETIC: dict[str, Callable[[float, float], float]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": lambda one, other: one / other if other else 0.0,
}


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    parameters: Json
    graph: Graph = field(default_factory=Graph)
    """Without roots, it holds only notes."""

    def description(self) -> Json:
        graph = {"graph": self.graph.description()} if self.graph.roots else {}
        return {"name": self.name, "parameters": self.parameters, **graph}

    @property
    def displaces(self) -> bool:
        return bool(self.graph.roots.get("displacement_method", "bump") != "bump")

    @property
    def needs_texture_space(self) -> bool:
        return self.graph.texture_space in self.graph.nodes

    @cached_property
    def glows(self) -> bool:
        return any(
            node["type"] == "emission" or (node.get("emission_strength") and any(node["emission_colour"]))
            for node in self.graph.nodes.values()
        )

    @cached_property
    def is_sheer(self) -> bool:
        return _is_sheer(self.graph)

    def in_texture_space(self, centre: tuple[float, ...], half_size: tuple[float, ...]) -> "Material":
        """With the generated coordinates of one mesh in its volume."""
        graph = self.graph
        table = [[0.0, 0.0, 0.0, 0.5 - at * 0.5 / size] for at, size in zip(centre, half_size, strict=True)]
        for axis, size in enumerate(half_size):
            table[axis][axis] = 0.5 / size
        node = graph.nodes[graph.texture_space] | {"table": table}
        return replace(self, graph=replace(graph, nodes=graph.nodes | {graph.texture_space: node}))


def _matte(name: str, colour: Any) -> Material:
    parameters = {"colour": [min(max(part, 0), 1) for part in colour], "metallic": [0], "specular": [0]}
    return Material(name, parameters)


_PRINCIPLED = Graph(
    {"default": {"type": "principled", "base_colour": (0.8, 0.8, 0.8), "roughness": 0.5}},
    {"surface": "default.shader"},
)
# Cycles' own, which was matte until Blender 5.
NO_MATERIAL = (
    Material("No material", {}, _PRINCIPLED)
    if bpy.app.version >= (5, 0)
    else _matte("No material", (0.8, 0.8, 0.8))
)
NO_MEDIUM = Material(
    "No material",
    {},
    Graph(
        {"smoke": {"type": "principled_volume", "colour": (0.5, 0.5, 0.5), "density": 1.0}},
        {"volume": "smoke.shader"},
        grids={"density"},
    ),
)


def _constant_absorption(graph: Graph, volume: Source) -> list[float] | None:
    """For each unit of length. None if the volume varies, or does anything else."""
    numbers: dict[str, float] = {}
    rates: dict[str, list[float]] = {}

    def number(source: Source) -> Any:
        return numbers.get(source.rpartition(".")[0]) if isinstance(source, str) else source

    def rate(source: Source | None) -> list[float] | None:
        return rates.get(str(source).rpartition(".")[0]) if source else [0.0] * 3

    for name, node in graph.nodes.items():
        if node["type"] == "math" and node["operation"] in _ARITHMETIC and not node.get("use_clamp"):
            if None not in (terms := (number(node["value"]), number(node["value2"]))):
                numbers[name] = _ARITHMETIC[node["operation"]](*terms)
        elif node["type"] == "volume_absorption":
            if isinstance(node["colour"], tuple) and (density := number(node["density"])) is not None:
                rates[name] = [max((1 - part) * density, 0) for part in node["colour"]]
        elif node["type"] in ("mix_shader", "add_shader") and (fac := number(node.get("fac", 0))) is not None:
            share = min(max(fac, 0), 1)
            one, other = (1 - share, share) if "fac" in node else (1, 1)
            if (first := rate(node.get("shader"))) and (second := rate(node.get("shader2"))):
                rates[name] = [one * a + other * b for a, b in zip(first, second, strict=True)]
    return rate(volume)


def _attenuation(absorption: list[float]) -> Json:
    if not any(absorption):
        return {}
    distance = 1 / min(max(*absorption, 1e-12), 1e12)
    return {
        "attenuation_distance": [distance],
        "attenuation_colour": [math.exp(-rate * distance) for rate in absorption],
    }


def _is_sheer(graph: Graph) -> bool:
    return any(
        node["type"] == "transparent" or (node["type"] == "principled" and node.get("alpha", 1) != 1)
        for node in graph.nodes.values()
    )


def read_material(material: Any, surroundings: Surroundings) -> Material:
    if not has_nodes(material):
        return _matte(material.name_full, material.diffuse_color[:3])
    reader = GraphReader(material, surroundings)
    graph, surface, volume = reader.graph, reader.output("Surface"), reader.output("Volume")
    if volume and graph.node_of(surface, "transparent") == {"type": "transparent", "colour": (1, 1, 1)}:
        surface = None
    if surface or not volume:
        graph.roots["surface"] = surface or graph.add("diffuse", colour=(0, 0, 0)) + ".shader"
    # Tinted glass is far cheaper with an attenuation than with a medium, and is the same.
    absorption = _constant_absorption(graph, volume) if volume and surface and not _is_sheer(graph) else None
    if volume and absorption is None:
        graph.roots["volume"] = volume
    if displacement := reader.output("Displacement"):
        graph.roots["displacement"] = graph.linked(displacement)
        graph.roots["displacement_method"] = material.displacement_method.lower()
    reader.read_aovs()
    graph.prune()
    return Material(material.name_full, _attenuation(absorption or []), graph)


def read_medium(owner: Any, surroundings: Surroundings) -> Material:
    """Only the volume of a material or a world. Its graph has no roots if there is none."""
    if not has_nodes(owner):
        return Material(owner.name_full, {})
    reader = GraphReader(owner, surroundings)
    if volume := reader.output("Volume"):
        reader.graph.roots["volume"] = volume
    if owner.id_type == "MATERIAL" and reader.has_output("Surface"):
        reader.graph.notes.append("its surface is left out where it fills a grid")
    reader.graph.prune()
    return Material(owner.name_full, {}, reader.graph)
