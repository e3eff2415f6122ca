"""Every kind of shader node that Blender has, in its modes, and pictures that show many of them at once."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from building import Nodes, add_camera, add_object, material_nodes, set_all
from harness import Array, new_scene, render


@dataclass(frozen=True)
class Case:
    kind: str
    output: int
    modes: dict[str, Any] = field(default_factory=dict)
    name: str = ""


def node_kinds() -> list[str]:
    """Those that have an output, without Blender's prefix."""
    nodes, kinds = material_nodes(), []
    for name in sorted(name for name in dir(bpy.types) if name.startswith("ShaderNode")):
        is_node = issubclass(getattr(bpy.types, name), bpy.types.ShaderNode)
        if is_node and name not in ("ShaderNode", "ShaderNodeCustomGroup"):
            kind = name.removeprefix("ShaderNode")
            kinds += [kind] if nodes.new(kind).outputs else []
    return kinds


def is_shader(kind: str) -> bool:
    return bool(material_nodes().new(kind).outputs[0].type == "SHADER")


def _choices(node: Any) -> dict[str, list[Any]]:
    choices: dict[str, list[Any]] = {}
    for about in node.bl_rna.properties:
        if about.identifier not in bpy.types.ShaderNode.bl_rna.properties and not about.is_readonly:
            if about.type == "BOOLEAN":
                choices[about.identifier] = [False, True]
            elif about.type == "ENUM":
                # Mix has rotations only among geometry nodes.
                words = [item.identifier for item in about.enum_items if item.identifier != "ROTATION"]
                choices[about.identifier] = words
    return choices


def cases_of(kind: str) -> Iterator[Case]:
    """Each of its outputs, in enough of its modes to have every two of their values together."""
    nodes = material_nodes()
    node = nodes.new(kind)
    choices, seen = _choices(node), set[Any]()
    combinations = list(itertools.product(*choices.values()))
    random.Random(1).shuffle(combinations)
    for values in combinations:
        modes = dict(zip(choices, values, strict=True))
        pairs = set(itertools.combinations(modes.items(), 2))
        if pairs and pairs <= seen:
            continue
        seen |= pairs
        for number, output in enumerate(set_all(node, **modes).outputs):
            if output.enabled:
                yield Case(kind, number, modes, f"{kind}.{output.name} {' '.join(map(str, values))}")


def _new_squeeze() -> Any:
    group = bpy.data.node_groups.new("Squeeze", "ShaderNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Vector", in_out=side, socket_type="NodeSocketVector")
    nodes = Nodes(group)
    value = group.nodes.new("NodeGroupInput").outputs[0]
    size = nodes.new("VectorMath", {0: value}, operation="ABSOLUTE")
    more = nodes.new("VectorMath", {0: size, 1: (1, 1, 1)})
    share = nodes.new("VectorMath", {0: value, 1: more}, operation="DIVIDE")
    nodes.feed(
        group.nodes.new("NodeGroupOutput").inputs[0], nodes.new("VectorMath", {0: share, 1: (1, 1, 1)})
    )
    return group


def squeezed(nodes: Nodes, value: Any) -> Any:
    """1 + x / (1 + |x|), which any number can be seen as."""
    return nodes.new("Group", {0: value}, node_tree=bpy.data.node_groups.get("Squeeze") or _new_squeeze())


class Sheet:
    """A new scene, which shows things in square tiles, each a unit wide."""

    def __init__(self, count: int, side: int, samples: int) -> None:
        self.scene, self._count, self._side = new_scene(samples=samples), count, side
        self.columns = int(np.ceil(np.sqrt(count)))
        self.scene.render.resolution_x = self.scene.render.resolution_y = self.columns * side
        middle = self.columns / 2
        self.camera = add_camera((middle, middle, 4 * middle), (middle, middle, 0), lens=72)
        self.camera.rotation_euler = (0, 0, 0)

    def place(self, number: int) -> tuple[float, float, float]:
        row, column = divmod(number, self.columns)
        return (column + 0.5, self.columns - row - 0.5, 0)

    def add(self, number: int, mesh: Any, material: Any) -> Any:
        result = add_object(f"Tile {number}", mesh, self.place(number))
        set_all(result.material_slots[0], link="OBJECT", material=material)
        return result

    def tiles(self, engine: str) -> Array:
        count, side = self.columns, self._side
        rows = render(engine).colour.reshape(count, side, count, side, 3)
        return rows.swapaxes(1, 2).reshape(-1, side, side, 3)[: self._count]

    def failures(self, names: list[str], fault: Callable[[Array, Array], str]) -> list[str]:
        """`fault` says what is wrong with Equilux's tile, given Cycles', if anything is."""
        pairs = zip(names, self.tiles("EQUILUX"), self.tiles("CYCLES"), strict=True)
        return [f"{name}: {text}" for name, ours, theirs in pairs if (text := fault(ours, theirs))]
