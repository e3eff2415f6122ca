"""Light groups and shader AOVs. Each is the picture of a variant of the scene, and is rendered apart."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import bpy

from .graph import Graph
from .materials import Material
from .snapshot import Shape, Snapshot, World
from .worlds import world_of

AOV_SAMPLES = 64
"""An AOV has no noise but that of edges and of the lens."""

_STRENGTHS = {
    "emission": ("strength",),
    "principled": ("emission_strength",),
    "principled_volume": ("emission_strength", "blackbody_intensity"),
    "volume_coefficients": ("emission_coefficients",),
}


def group_pass_name(group: Any) -> str:
    return f"Combined_{group.name}"


def valid_aovs(layer: Any) -> list[Any]:
    return [aov for aov in layer.aovs if aov.is_valid]


def named_passes(layer: Any) -> list[tuple[str, str, str]]:
    """The name, channels and socket of each."""
    aovs = [(aov.name, "RGBA" if aov.type == "COLOR" else "X", aov.type) for aov in valid_aovs(layer)]
    return aovs + [(group_pass_name(group), "RGB", "COLOR") for group in layer.lightgroups]


def _darkened(material: Material) -> Material:
    graph = material.graph
    nodes = {
        name: node | dict.fromkeys(_STRENGTHS.get(node["type"], ()), 0.0)
        for name, node in graph.nodes.items()
    }
    return material if nodes == graph.nodes else replace(material, graph=replace(graph, nodes=nodes))


def lit_by_group(snapshot: Snapshot, depsgraph: Any, group: str) -> Snapshot:
    """An instance that is in no group of its own is in its instancer's."""
    members = {source.name_full for source in bpy.data.objects if source.lightgroup == group}
    members |= {
        instance.object.name_full
        for instance in depsgraph.object_instances
        if instance.parent and not instance.object.lightgroup and instance.parent.lightgroup == group
    }
    dark = {one: _darkened(one) for shape in snapshot.shapes.values() for one in shape.materials}
    shapes: dict[Hashable, Shape] = {}
    for key, shape in snapshot.shapes.items():
        for glows in (True, False):
            if objects := {name: own for name, own in shape.objects.items() if (name in members) == glows}:
                materials = shape.materials if glows else tuple(dark[one] for one in shape.materials)
                shapes[key, glows] = replace(shape, materials=materials, objects=objects)
    world, source = snapshot.world, world_of(depsgraph)
    if source is None or source.lightgroup != group:
        world = World(Graph(), world.atmosphere and _darkened(world.atmosphere))
    lamps = [lamp for lamp in snapshot.lamps if lamp.name in members]
    return replace(snapshot, shapes=shapes, lamps=lamps, world=world)


def seen_plainly(snapshot: Snapshot) -> Snapshot:
    """For a scene whose materials glow with an AOV."""
    shapes = {
        key: replace(shape, parameters={"camera_visible": shape.parameters["camera_visible"]})
        for key, shape in snapshot.shapes.items()
        if all("surface" in one.graph.roots for one in shape.materials)
    }
    return replace(snapshot, shapes=shapes, lamps=[], world=World(snapshot.world.graph))
