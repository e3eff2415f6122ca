"""Shader graphs, built node by node."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._texture import texture_map
from ._values import numbers


@dataclass(frozen=True)
class Node:
    """One of a graph's nodes. As an input it gives its first output, and node["fac"] gives another."""

    name: str
    output: str = ""

    __iter__ = None  # or Python would take outputs 0, 1, 2 and so on for ever

    def __getitem__(self, output: str) -> Node:
        return Node(self.name, output)

    @property
    def link(self) -> str:
        return f"{self.name}.{self.output}" if self.output else self.name


NodeInput: TypeAlias = Node | ArrayLike | os.PathLike[str]


def _rows(value: NodeInput | None, columns: int, name: str) -> list[list[float]]:
    array = np.empty((0, columns)) if value is None else np.asarray(value, np.float64)
    if array.ndim != 2 or array.shape[1] != columns:
        raise ValueError(f"found a shape of {array.shape} for {name}, expected rows of {columns} numbers")
    return [[float(number) for number in row] for row in array]


class Graph:
    """Nodes that compute a material, a lamp's light or the world's. It is checked when a scene takes it."""

    def __init__(self, *, z_up: bool = False) -> None:
        """With `z_up`, its nodes see the world along Blender's axes."""
        self.surface: Node | None = None
        self.volume: Node | None = None
        self.displacement: Node | None = None
        self.displacement_method: Literal["bump", "displacement", "both"] = "bump"
        self.edge_length = 0.0
        self.z_up = z_up
        self.aovs: dict[str, Node] = {}
        """Each can be asked for as the pass "aov_NAME"."""
        self._nodes: dict[str, _core.ShaderNode] = {}

    def add(self, kind: str, /, name: str | None = None, **inputs: NodeInput) -> Node:
        """Adds a node, or replaces the one of that name. An input is a node, numbers, or a mode's word."""
        image = inputs.pop("image", None)
        if isinstance(image, Node):
            raise ValueError("found a node for image, expected an array or a file")
        table, stops = (
            _rows(inputs.pop("table", None), 4, "table"),
            _rows(inputs.pop("stops", None), 5, "stops"),
        )
        attribute, ies = (os.fsencode(str(inputs.pop(key, ""))) for key in ("attribute", "ies"))
        values: dict[str, list[float]] = {}
        links: dict[str, str] = {}
        modes: dict[str, str] = {}
        for key, value in inputs.items():
            if isinstance(value, Node):
                links[key] = value.link
            elif isinstance(value, bool | np.bool_ | str):
                modes[key] = str(value).lower()
            else:
                values[key] = numbers(value)
        number = len(self._nodes)
        while name is None:
            number += 1
            name = None if f"{kind}#{number}" in self._nodes else f"{kind}#{number}"
        self._nodes[name] = _core.ShaderNode(
            kind, values, links, modes, table, stops, attribute, ies, texture_map(image, "image")
        )
        return Node(name)

    def native(self) -> _core.Graph:
        if self.surface is None and self.volume is None:
            raise ValueError(
                "the graph has no surface: set graph.surface, or graph.volume for a medium alone"
            )
        surface, volume, displacement = (
            output.link if output else "" for output in (self.surface, self.volume, self.displacement)
        )
        return _core.Graph(
            self._nodes,
            surface,
            displacement,
            self.displacement_method,
            self.edge_length,
            self.z_up,
            b"",
            volume,
            {name: node.link for name, node in self.aovs.items()},
        )


def native_graph(graph: object) -> _core.Graph:
    """Of a Graph or of a file's name. None gives the empty one, which takes a graph away."""
    if isinstance(graph, Graph):
        return graph.native()
    if not isinstance(graph, str | os.PathLike | None):
        raise ValueError("graph takes a Graph, a file or None")
    if graph is not None:
        os.stat(graph)  # so that a missing file is a FileNotFoundError
    return _core.Graph({}, "", "", "bump", 0, False, os.fsencode(graph or ""), "", {})
