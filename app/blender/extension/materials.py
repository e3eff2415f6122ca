"""A material as a graph, and as the parameters of its inside."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .graph import Graph, Source
from .nodes import GraphReader, Surroundings, has_nodes
from .protocol import Json

_CLEAR_SOLID = {"colour": [1, 1, 1], "transmission": [1], "roughness": [0], "index": [1], "specular": [0]}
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

    @cached_property
    def glows(self) -> bool:
        return any(
            node["type"] == "emission" or (node.get("emission_strength") and any(node["emission_colour"]))
            for node in self.graph.nodes.values()
        )


def _matte(name: str, colour: Any) -> Material:
    parameters = {"colour": [min(max(part, 0), 1) for part in colour], "metallic": [0], "specular": [0]}
    return Material(name, parameters)


NO_MATERIAL = _matte("No material", (0.8, 0.8, 0.8))


def _absorption(graph: Graph, volume: Source) -> list[float]:
    """For each unit of length, as far as it is constant."""
    numbers: dict[str, float] = {}
    rates: dict[str, list[float]] = {}

    def number(source: Source) -> Any:
        return numbers.get(source.rpartition(".")[0]) if isinstance(source, str) else source

    def rate(source: Source | None) -> list[float]:
        found = rates.get(str(source).rpartition(".")[0])
        if source and found is None:
            graph.notes.append("of its volume, only Volume Absorption with constant inputs is rendered")
        return found or [0.0] * 3

    for name, node in graph.nodes.items():
        if node["type"] == "math" and node["operation"] in _ARITHMETIC and not node.get("use_clamp"):
            if None not in (terms := (number(node["value"]), number(node["value2"]))):
                numbers[name] = _ARITHMETIC[node["operation"]](*terms)
        elif node["type"] == "absorption":
            if isinstance(node["colour"], tuple) and (density := number(node["density"])) is not None:
                rates[name] = [max((1 - part) * density, 0) for part in node["colour"]]
        elif node["type"] in ("mix_shader", "add_shader") and (fac := number(node.get("fac", 0))) is not None:
            share = min(max(fac, 0), 1)
            one, other = (1 - share, share) if "fac" in node else (1, 1)
            pairs = zip(rate(node.get("shader")), rate(node.get("shader2")), strict=True)
            rates[name] = [one * first + other * second for first, second in pairs]
    return rate(volume)


def _attenuation(absorption: list[float]) -> Json:
    if not any(absorption):
        return {}
    distance = 1 / min(max(*absorption, 1e-12), 1e12)
    return {
        "attenuation_distance": [distance],
        "attenuation_colour": [math.exp(-rate * distance) for rate in absorption],
    }


def read_material(material: Any, surroundings: Surroundings) -> Material:
    if not has_nodes(material):
        return _matte(material.name_full, material.diffuse_color[:3])
    reader = GraphReader(material, surroundings)
    graph, volume = reader.graph, reader.output("Volume")
    parameters = _attenuation(_absorption(graph, volume)) if volume else {}
    surface, clear = reader.output("Surface"), {"type": "transparent", "colour": (1, 1, 1)}
    if volume and (surface is None or graph.node_of(surface, "transparent") == clear):
        return Material(material.name_full, _CLEAR_SOLID | parameters, Graph(notes=graph.notes))
    graph.roots["surface"] = surface or graph.add("diffuse", colour=(0, 0, 0)) + ".shader"
    if displacement := reader.output("Displacement"):
        if not isinstance(displacement, str):
            displacement = graph.vector_math("add", displacement, 0.0) + ".vector"
        graph.roots["displacement"] = displacement
        graph.roots["displacement_method"] = material.displacement_method.lower()
    graph.prune()
    return Material(material.name_full, parameters, graph)
