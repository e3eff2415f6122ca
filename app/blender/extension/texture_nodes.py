"""The textures that need more than a row of node_table.py: images, grids, IES files and the sky."""

from typing import Any

from . import versions
from .cache import digest_of
from .graph import Graph, Source
from .ies_edges import with_repeated_edges
from .images import Image
from .node_data import ies_text, mapped
from .protocol import Json
from .skies import Sky

_WIDE_RIM_TEXELS = 64


def texture_vector(graph: Graph, node: Any, linked: Source | None) -> Source:
    """Where a texture is looked up."""
    if linked is None and node.type == "TEX_ENVIRONMENT":
        linked = graph.point("geometry", "position")
    elif linked is None:
        linked = graph.point("texture_coordinate", "uv" if node.type == "TEX_IMAGE" else "generated")
    return mapped(graph, linked, node.texture_mapping)


def image_members(graph: Graph, node: Any, tiles: dict[str, Image]) -> Json:
    reads_alpha = node.type == "TEX_IMAGE" and node.outputs["Alpha"].is_linked
    tiles = {number: tile.for_node(reads_alpha=reads_alpha) for number, tile in tiles.items()}
    graph.notes += [note for tile in tiles.values() for note in tile.notes]
    first = next(iter(tiles.values()))
    key = first.digest if "" in tiles else digest_of({number: tile.digest for number, tile in tiles.items()})
    graph.images[key] = tiles.get("", tiles)
    return {"image": key, "colour_space": "srgb" if first.is_srgb else "linear"}


def has_dark_rim(node: Any) -> bool:
    """A clipped image fades out over half a texel. In Cycles only its alpha does, if that is used.
    Mending it takes a second look-up, so that is done only where the rim is wide, as a missing image's is."""
    return bool(
        node.extension == "CLIP"
        and node.outputs["Alpha"].is_linked
        and min(node.image.size) <= _WIDE_RIM_TEXELS
    )


def without_dark_rim(graph: Graph, clipped: str) -> str:
    members = {name: value for name, value in graph.nodes[clipped].items() if name != "type"}
    extended = graph.add("image", **members | {"extension": "extend"})
    is_inside = graph.math("greater_than", f"{clipped}.alpha")
    return graph.vector_math("multiply", f"{extended}.colour", is_inside) + ".vector"


def grid_members(graph: Graph, node: Any, members: Json) -> Json:
    """Multiplies the inputs of a Principled Volume by the grids that it names."""
    names = {
        "colour": node.inputs["Color Attribute"].default_value,
        "density": node.inputs["Density Attribute"].default_value,
        "temperature": node.inputs["Temperature Attribute"].default_value,
    }
    if not members["blackbody_intensity"]:
        del names["temperature"]
    graph.grids.update(filter(None, names.values()))
    use_grids = names["density"] == "density" and names.get("temperature", "temperature") == "temperature"
    changed: Json = {"use_grids": use_grids}
    for member, name in names.items():
        if name and member == "colour":
            grid = graph.add("grid", attribute=name)
            changed[member] = graph.vector_math("multiply", members[member], f"{grid}.colour") + ".vector"
        elif name and not use_grids:
            grid = graph.add("grid", attribute=name)
            changed[member] = graph.math("multiply", members[member], f"{grid}.fac")
    return changed


def ies_members(graph: Graph, node: Any, linked: Source | None) -> Json:
    if linked is None:
        modes = {"vector_type": "normal", "convert_from": "world", "convert_to": "object"}
        linked = (
            graph.add("vector_transform", vector=graph.point("geometry", "incoming"), **modes) + ".vector"
        )
    if text := ies_text(node):
        return {
            "vector": linked,
            "ies": with_repeated_edges(text) if versions.IES_EDGES_ARE_REPEATED else text,
        }
    graph.notes.append("an IES Texture has no file, so it shines alike every way")
    return {"vector": linked}


def sky_colour(graph: Graph, node: Any, linked: Source | None, *, in_world: bool) -> str:
    def look_up(kind: str, picture: Sky, vector: Source, **modes: str) -> str:
        graph.images[picture.key] = picture
        return graph.add(kind, image=picture.key, colour_space="linear", vector=vector, **modes) + ".colour"

    sky, direction = Sky.of(node), texture_vector(graph, node, linked)
    colour = look_up("environment", sky, direction)
    if disc := sky.disc():
        # The sun is hardly wider than the panorama's texels, so it has a picture of its own.
        sun = look_up("image", disc, graph.transformed(direction, disc.projection()), extension="extend")
        has_lamp = in_world and direction == graph.point("texture_coordinate", "generated")
        if has_lamp:
            sun = graph.vector_math("multiply", sun, graph.point("light_path", "is_camera_ray")) + ".vector"
        chord = graph.vector_math("distance", direction, disc.direction()) + ".value"
        inside = graph.math("less_than", chord, disc.chord())
        colour = graph.add("mix_vector", factor=inside, a=colour, b=sun) + ".result"
        if has_lamp:
            graph.suns[colour] = disc
    return graph.from_rec709(colour)
