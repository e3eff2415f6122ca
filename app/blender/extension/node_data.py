"""What a node holds besides its sockets and modes: ramps, curves, IES files and its own mapping."""

from pathlib import Path
from typing import Any

import bpy

from .graph import Graph, Source
from .protocol import Json

_STEPS = 256  # as in Cycles, whose constant ramps step at these places


def ramp_members(ramp: Any) -> Json:
    return {
        "interpolation": "constant" if ramp.interpolation == "CONSTANT" else "linear",
        "table": [ramp.evaluate(step / _STEPS)[:] for step in range(_STEPS + 1)],
    }


def curve_members(mapping: Any) -> Json:
    """There is one curve, one for each axis, or one for each channel and then one that comes before them."""
    mapping.initialize()
    curves = list(mapping.curves)
    least = min(curve.points[0].location[0] for curve in curves)
    most = max(curve.points[-1].location[0] for curve in curves)
    places = [least + (most - least) * step / _STEPS for step in range(_STEPS + 1)]
    if len(curves) == 4:
        places = [mapping.evaluate(curves[3], place) for place in places]
    table = [[*(mapping.evaluate(curve, place) for curve in (curves * 3)[:3]), 0.0] for place in places]
    return {"extrapolate": mapping.extend == "EXTRAPOLATED", "min_x": least, "max_x": most, "table": table}


def ies_text(node: Any) -> str:
    """Empty if there is none."""
    if node.mode == "INTERNAL":
        return str(node.ies.as_string()) if node.ies else ""
    path = Path(bpy.path.abspath(node.filepath, library=node.id_data.library))
    try:
        return path.read_text("latin-1") if path.is_file() else ""
    except OSError:
        return ""


def mapped(graph: Graph, vector: Source, mapping: Any) -> Source:
    """By a texture node's own TexMapping."""
    axes = (mapping.mapping_x, mapping.mapping_y, mapping.mapping_z)
    if axes != ("X", "Y", "Z"):
        vector = graph.transformed(vector, [[chosen == axis for axis in "XYZ"] for chosen in axes])
    elif not any(mapping.translation) and not any(mapping.rotation) and {*mapping.scale} == {1}:
        return vector
    placement = {
        "location": mapping.translation[:],
        "rotation": mapping.rotation[:],
        "scale": mapping.scale[:],
    }
    return (
        graph.add("mapping", vector_type=mapping.vector_type.lower(), vector=vector, **placement) + ".vector"
    )
