"""The nodes that Blender 5's shaders share with geometry nodes, and that its inlining leaves in place.

The engine holds truths and integers as floats, which are exact up to 16 million.
"""

from typing import Any

from .graph import Graph, Source

# What each gives for two falses, for only the second true, for only the first, and for both.
_TRUTHS = {
    "AND": (0, 0, 0, 1),
    "OR": (0, 1, 1, 1),
    "NOT": (1, 1, 0, 0),
    "NAND": (1, 1, 1, 0),
    "NOR": (1, 0, 0, 0),
    "XNOR": (1, 0, 0, 1),
    "XOR": (0, 1, 1, 0),
    "IMPLY": (1, 1, 0, 1),
    "NIMPLY": (0, 0, 1, 0),
}
_AS_FOR_FLOATS = (
    *("ADD", "SUBTRACT", "MULTIPLY", "MULTIPLY_ADD", "ABSOLUTE", "MINIMUM", "MAXIMUM", "SIGN"),
    *("FLOORED_MODULO", "MODULO"),
)
_ROUNDINGS = {"DIVIDE": "trunc", "DIVIDE_FLOOR": "floor", "DIVIDE_CEIL": "ceil"}


def _boolean_math(graph: Graph, operation: str, first: Source, second: Source) -> Source:
    truths = _TRUTHS[operation]
    return graph.mix(first, graph.mix(second, *truths[:2]), graph.mix(second, *truths[2:]))


def _integer_math(graph: Graph, operation: str, a: Source, b: Source, c: Source) -> Source | None:
    if operation in _AS_FOR_FLOATS:
        return graph.add("math", operation=operation.lower(), value=a, value2=b, value3=c) + ".value"
    if operation == "NEGATE":
        return graph.math("subtract", 0.0, a)
    if operation == "POWER":  # in which zero must not be inverted
        exponent = graph.mix(graph.math("absolute", a), graph.math("absolute", b), b)
        return graph.math("trunc", graph.math("power", a, exponent))
    if not operation.startswith("DIVIDE"):
        return None
    # A device's division may be a little off, and would then be rounded the wrong way. The nudge is
    # less than any true quotient can miss a whole number, or a half, by.
    quotient = graph.math("divide", a, b)
    sign, nudge = graph.math("sign", quotient), graph.math("divide", 0.25, graph.math("absolute", b))
    if operation == "DIVIDE_ROUND":
        nudge = graph.math("add", nudge, 0.5)
    rounding = _ROUNDINGS.get(operation, "trunc")
    lean: Source = {"floor": 1.0, "ceil": -1.0}.get(rounding) or sign
    return graph.math(rounding, graph.math("add", quotient, graph.math("multiply", nudge, lean)))


def _component(graph: Graph, vector: Source, index: Source) -> Source:
    """Zero for an index that it lacks."""
    at = [graph.add("math", operation="compare", value=index, value2=axis, value3=0.5) for axis in range(3)]
    chosen = graph.add("combine_xyz", x=f"{at[0]}.value", y=f"{at[1]}.value", z=f"{at[2]}.value")
    return graph.vector_math("dot_product", vector, f"{chosen}.vector") + ".value"


def function_output(
    graph: Graph, node: Any, output: str, inputs: dict[str, Source], scene: Any
) -> Source | None:
    """None for any other node, and for divisors and multiples in common, which take a loop."""
    if node.bl_idname == "FunctionNodeBooleanMath":
        return _boolean_math(graph, node.operation, inputs["boolean"], inputs.get("boolean2", 0.0))
    if node.bl_idname == "FunctionNodeIntegerMath":
        return _integer_math(graph, node.operation, *(inputs.get(f"value{n}", 0.0) for n in ("", 2, 3)))
    if node.bl_idname == "FunctionNodeGetVectorComponent":
        return _component(graph, inputs["vector"], inputs["index"])
    if node.bl_idname == "GeometryNodeInputSceneTime":
        graph.follows_scene, frame = True, float(scene.frame_current_final)
        return frame if output == "frame" else frame * float(scene.render.fps_base / scene.render.fps)
    return None
