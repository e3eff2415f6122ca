"""Makes the engine's nodes mean what Blender's do in the running version of Cycles. See versions.py."""

import math
from typing import Any

from . import versions
from .graph import Graph, Source
from .notes import Minor, unmet
from .protocol import Json

_MOST_ANISOTROPY = 0.9  # of the engine's walks
_FITTED_ANISOTROPY = 0.4
# The members that hold a walk's method, scale and anisotropy.
_WALKS = {
    "principled": ("subsurface_method", "subsurface_scale", "subsurface_anisotropy"),
    "subsurface": ("falloff", "scale", "anisotropy"),
}


def _may_be_below(source: Source, limit: float) -> bool:
    return not isinstance(source, float) or source < limit


def _unwrapped_hue(graph: Graph, members: Json) -> Source:
    """A hue that falls below zero keeps its place within its sixth of the circle, but in the last sixth."""
    start = graph.math(
        "add", graph.add("separate_colour", mode="hsv", colour=members["colour"]) + ".red", 0.5
    )
    turned = graph.math("modulo", graph.math("add", start, members["hue"]), 1.0)
    in_last_sixth = graph.math("add", graph.math("floored_modulo", turned, 1 / 6), 5 / 6)
    is_below = graph.math("less_than", turned)
    return graph.math("subtract", graph.mix(is_below, turned, in_last_sixth), start)


def _finite_exponent(graph: Graph, base: Source, exponent: Source) -> Source:
    """Where the base is zero, any positive exponent gives the zero that is wanted."""
    is_zero = graph.math("subtract", 1.0, graph.math("absolute", graph.math("sign", base)))
    return graph.mix(is_zero, exponent, graph.math("absolute", exponent))


def _finite_exponents(graph: Graph, bases: Source, exponents: Source) -> Source:
    def each(operation: str, vector: Source, vector2: Source = 0.0) -> str:
        return graph.vector_math(operation, vector, vector2) + ".vector"

    are_zero = each("subtract", 1.0, each("absolute", each("sign", bases)))
    inputs = {"factor": are_zero, "a": exponents, "b": each("absolute", exponents)}
    return graph.add("mix_vector", factor_mode="non_uniform", **inputs) + ".result"


def _scatters(kind: str, members: Json) -> bool:
    return kind in _WALKS and bool(members.get("subsurface_weight", 1))


def _has_forward_legacy_walk(node: Any, kind: str, members: Json) -> bool:
    """Cycles has a fit of its own from the colour to what a collision scatters, which strays there."""
    method, _, anisotropy = _WALKS[kind]
    is_new = versions.HAS_NEW_RANDOM_WALK and getattr(node, method) == "RANDOM_WALK"
    forward = members.get(anisotropy, 0.0)
    is_forward = not isinstance(forward, float) or forward > _FITTED_ANISOTROPY
    return is_forward and not is_new and getattr(node, method) != "BURLEY"


def _walk_members(graph: Graph, node: Any, kind: str, members: Json) -> Json:
    """The legacy walks, which the engine has, lengthen their steps as the anisotropy shortens their effect.
    The new one does not, nor does any with negative anisotropy. It also takes its radius unscaled."""
    method, scale, anisotropy = _WALKS[kind]
    if getattr(node, method) == "BURLEY":
        return {}
    is_new, forward = getattr(node, method) == "RANDOM_WALK", members.get(anisotropy, 0.0)
    is_backward = _may_be_below(forward, 0)
    text = (
        f"a subsurface's Anisotropy is kept from 0 to {_MOST_ANISOTROPY}, and its Scale makes up for the rest"
    )
    graph.notes += unmet({Minor(text): is_backward or (is_new and forward > _MOST_ANISOTROPY)})
    if not (is_new or is_backward):
        return {}
    forward = graph.math("minimum", graph.math("maximum", forward, -0.99), 0.99 if is_new else 0.0)
    stretch = graph.math("divide", 4 * math.pi if is_new else 1.0, graph.math("subtract", 1.0, forward))
    return {scale: graph.math("multiply", members[scale], stretch)}


def changed_members(graph: Graph, node: Any, kind: str, members: Json) -> Json:
    """`kind` and `members` are the engine's, as they would be for Blender 4.5."""
    if kind == "hue_saturation" and versions.HUES_STOP_AT_ZERO and _may_be_below(members["hue"], -0.5):
        return {"hue": _unwrapped_hue(graph, members)}
    if kind == "bump" and versions.BUMPS_SPAN_A_PIXEL:
        return {"filter_width": 1.0}
    if members.get("operation") == "power" and versions.POWERS_OF_ZERO_ARE_ZERO:
        if kind == "math" and _may_be_below(members["value2"], 0):
            return {"value2": _finite_exponent(graph, members["value"], members["value2"])}
        if kind == "vector_math":
            return {"vector2": _finite_exponents(graph, members["vector"], members["vector2"])}
    if _scatters(kind, members) and versions.HAS_NEW_RANDOM_WALK:
        return _walk_members(graph, node, kind, members)
    return {}


def notes_on(node: Any, kind: str, members: Json, *, is_displaced: bool) -> list[str]:
    """The differences that no nodes of the engine's can make up for."""
    return unmet(
        {
            "a Diffuse BSDF with Roughness keeps all its light, as from Blender 4.3 on, and so is brighter": (
                versions.ROUGH_DIFFUSE_LOSES_LIGHT and kind == "diffuse" and members["roughness"]
            ),
            Minor(
                "its subsurface scatters at any size, and in this Cycles only from a quarter of a pixel up"
            ): (versions.SMALL_SUBSURFACES_ARE_DIFFUSE and _scatters(kind, members)),
            Minor("with so much Anisotropy, its subsurface's colour can be a tenth darker than in Cycles"): (
                _scatters(kind, members) and _has_forward_legacy_walk(node, kind, members)
            ),
            "a Voronoi Texture has the cells of Blender 4.5, which Blender 5 places differently": (
                versions.VORONOI_HAS_OTHER_CELLS and kind == "voronoi" and node.voronoi_dimensions != "1D"
            ),
            "a Normal Map tilts the displaced surface, where Cycles starts from the original one": (
                versions.NORMAL_MAPS_PRECEDE_DISPLACEMENT
                and is_displaced
                and kind == "normal_map"
                and node.space == "TANGENT"
                and getattr(node, "base", "ORIGINAL") == "ORIGINAL"
            ),
        }
    )


def _window_of_direction(graph: Graph, direction: Source, depsgraph: Any) -> Source:
    camera, render = depsgraph.scene_eval.camera, depsgraph.scene_eval.render
    size = {"x": render.resolution_x, "y": render.resolution_y}
    projection = camera.calc_matrix_camera(
        depsgraph, **size, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    x, y, _, w = projection @ camera.matrix_world.to_quaternion().inverted().to_matrix().to_4x4()
    above = graph.transformed(direction, [(x + w) / 2, (y + w) / 2, (0, 0, 0)])
    return graph.vector_math("divide", above, graph.transformed(direction, [w] * 3)) + ".vector"


def output_without_object(graph: Graph, kind: str, output: str, depsgraph: Any) -> Source | None:
    """For a lamp that Cycles does not take for an object. As for the world, it takes the point's position
    for a direction from the camera. None for an output that does not depend on that."""
    if kind == "ObjectInfo" and output == "location":
        return (0.0, 0.0, 0.0)
    if kind != "TexCoord":
        return None
    position = graph.point("geometry", "position")
    if output == "camera":
        modes = {"vector_type": "vector", "convert_from": "world", "convert_to": "camera"}
        return graph.add("vector_transform", vector=position, **modes) + ".vector"
    if output == "window":
        graph.follows_scene, camera = True, depsgraph.scene_eval.camera
        lens = camera.data.type if camera and camera.type == "CAMERA" else None
        if lens == "PANO":
            graph.notes.append("its Window coordinates are those of its place, as from Blender 4.5 on")
        return _window_of_direction(graph, position, depsgraph) if lens == "PERSP" else None
    return graph.point("geometry", "incoming") if output == "reflection" else None
