"""The world as a colour, a panorama or a graph, and the lamp that stands in for a sky's sun."""

import math
from typing import Any

from .axes import to_engine
from .graph import Graph, Source
from .images import Image
from .protocol import Json
from .skies import Sky

_DIRECTIONS = {"texture_coordinate": "object", "geometry": "position"}


def world_of(depsgraph: Any) -> Any:
    """The evaluated world that lights the view layer, or None."""
    layer = depsgraph.view_layer_eval
    world = layer.world_override or depsgraph.scene_eval.world
    return world.evaluated_get(depsgraph) if world and layer.use_sky else None


def _directions(graph: Graph) -> list[str]:
    """The links that carry the ray's direction."""
    nodes = graph.nodes.items()
    return [f"{name}.{_DIRECTIONS[node['type']]}" for name, node in nodes if node["type"] in _DIRECTIONS]


def _turn(graph: Graph, vector: Source) -> float | None:
    """In radians, if the vector is only the direction turned about z."""
    angle = 0.0
    while node := graph.node_of(vector, "mapping"):
        rotation = node["rotation"]
        is_plain = node.get("location", (0, 0, 0)) == (0, 0, 0) and node["scale"] == (1, 1, 1)
        if not is_plain or rotation[:2] != (0, 0):
            return None
        angle += -rotation[2] if node["vector_type"] == "texture" else rotation[2]
        vector = node["vector"]
    return angle if vector in _directions(graph) else None


def as_panorama(graph: Graph) -> tuple[Image, Json] | None:
    """If it is only an equirectangular image, turned about z, times a strength."""
    emission = graph.node_of(graph.roots.get("surface"), "emission")
    node = emission and graph.node_of(emission["colour"], "environment")
    if not emission or not node or isinstance(emission["strength"], str):
        return None
    image, angle = graph.images[node["image"]], _turn(graph, node["vector"])
    if not isinstance(image, Image) or angle is None:
        return None
    if node["projection"] != "equirectangular" or node["interpolation"] == "closest":
        return None
    colour = [max(emission["strength"], 0)] * 3
    # The middle of a panorama is at Blender's +x, and at the engine's -z.
    return image, {"colour": colour, "panorama": image.digest, "rotation": -90 - math.degrees(angle)}


def sun_lamp(world: Graph, link: str, disc: Sky, radiance: tuple[float, ...]) -> Json:
    """Its graph is the world's as it is towards the sun, so whatever nodes do to the sky they do to it."""
    known: dict[str, Any] = {link: radiance, **dict.fromkeys(_directions(world), disc.direction())}
    nodes = {
        name: {key: known.get(item, item) if isinstance(item, str) else item for key, item in node.items()}
        for name, node in world.nodes.items()
    }
    graph = Graph(nodes, world.roots)
    graph.prune()
    light = graph.constant_emission()
    solid_angle = math.pi * disc.chord() ** 2
    return {
        "kind": "sun",
        "sun_angle": disc.angle(),
        "intensity": [solid_angle * part for part in light or (1, 1, 1)],
        "position": [0, 0, 0],
        "direction": to_engine(-part for part in disc.direction()),
        "up": to_engine(disc.orientation().to_matrix().col[1]),
        **({} if light else {"graph": graph.description()}),
    }
