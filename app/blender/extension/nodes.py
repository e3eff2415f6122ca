"""Turns each of Blender's shader nodes into the engine's: by node_table.py, or else by a method here."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from . import node_versions, versions
from .attributes import STANDARD_ATTRIBUTES
from .child import RenderError
from .colour_spaces import from_rec709
from .function_nodes import function_output
from .graph import Graph, Source, Value
from .images import Image
from .node_data import curve_members, ramp_members
from .node_table import Translation, kind_of, member_name, translation_of
from .node_trees import TreeReader, own_value
from .properties import Rgba, find_property, property_reader
from .protocol import Json
from .texture_nodes import (
    grid_members,
    has_dark_rim,
    ies_members,
    image_members,
    sky_colour,
    texture_vector,
    without_dark_rim,
)

# The other shaders do nothing unless they are linked to their own kind of output.
_SHADES_ANYWHERE = ("AddShader", "MixShader", "Emission", "Background")
# Each matters only once another input, which is noted, is set.
_IDLE_BY_THEMSELVES = ("thin_film_ior", "transmission_dispersion_abbe_number")
_OBJECT_INFO = {
    "colour": "object_colour",
    "alpha": "object_colour",
    "object_index": "object_index",
    "random": "object_random",
}


@dataclass(frozen=True)
class Surroundings:
    depsgraph: Any
    image_of: Callable[[Any], dict[str, Image]]
    """Gives its tiles by their numbers, or the image itself by ""."""
    has_texture_space: bool = False


class GraphReader:
    """Reads the nodes of a material, a lamp or a world. A lamp has its instance in the dependency graph."""

    def __init__(self, owner: Any, surroundings: Surroundings, instance: Any = None) -> None:
        self._owner, self._surroundings, self._instance = owner, surroundings, instance
        # This also unrolls zones and switches. Its tree lasts only as long as it does.
        self._inlined = owner.inline_shader_nodes() if hasattr(owner, "inline_shader_nodes") else None
        self._tree = (self._inlined or owner).node_tree
        self.graph = Graph(
            on_mesh=owner.id_type == "MATERIAL",
            has_texture_space=surroundings.has_texture_space,
            has_object=not (owner.id_type == "LIGHT" and versions.LAMPS_ARE_NOT_OBJECTS),
        )
        # A node that both read may mean something else in a volume.
        self._readers = [TreeReader(self._tree, self.graph, self._translate) for _ in ("surface", "volume")]

    def output(self, name: str) -> Source | None:
        self.graph.in_volume = name == "Volume"
        try:
            value = self._readers[self.graph.in_volume].output(name)
        except RenderError as error:
            raise RenderError(f"{self._owner.id_type.lower()} '{self._owner.name_full}': {error}") from error
        return value.source if value else None

    def read_aovs(self) -> None:
        """Those of the view layer that the nodes write."""
        graph = self.graph
        graph.in_volume = False
        for aov in self._surroundings.depsgraph.view_layer_eval.aovs:
            if aov.is_valid and (value := self._readers[0].aov(aov.name, aov.type.title())):
                graph.aovs[aov.name] = graph.linked(value.source)

    def has_output(self, name: str) -> bool:
        return self._readers[0].linked_output(name) is not None

    def _name(self, node: Any) -> str:
        """Inlining puts a number before it."""
        return str(re.sub(r"^\d+_", "", node.name) if self._inlined else node.name)

    def _translate(self, node: Any, socket: Any, inputs: dict[str, Value]) -> Value | None:
        kind, output = kind_of(node), member_name(socket.identifier)
        if kind in ("Value", "RGB"):
            return own_value(socket, is_linked=True)
        if output == "portal_depth":  # no ray passes a portal
            return self.graph.converted(Value(0.0, "VALUE"), socket.type)
        if kind == "RGBToBW":
            return self.graph.converted(inputs["colour"]._replace(is_linked=True), "VALUE")
        if kind not in ("VectorRotate", "MapRange"):
            # These read the point instead.
            hidden = {member_name(one.identifier) for one in node.inputs if one.hide_value}
            inputs = {
                name: value
                for name, value in inputs.items()
                if value.is_linked or value.kind != "VECTOR" or name not in hidden
            }
        if kind == "BsdfHairPrincipled" and not inputs["random"].is_linked:
            del inputs["random"]  # for the strand's own
        translation = translation_of(node)
        is_closure = translation and socket.type == "SHADER" and kind not in _SHADES_ANYWHERE
        if is_closure and kind.startswith("Volume") != self.graph.in_volume:
            return Value(self.graph.add("add_shader") + ".shader", "SHADER")
        source = self._lowered(node, kind, output, inputs)
        if source is None and translation and (socket.type == "SHADER" or output in translation.outputs):
            source = self._from_table(node, translation, translation.outputs.get(output, "shader"), inputs)
        if source is None:
            name = self._name(node)
            self.graph.notes.append(f"the node '{name}' is not rendered, so its {socket.name} is ignored")
            return None
        return Value(source, socket.type)

    def _lowered(self, node: Any, kind: str, output: str, inputs: dict[str, Value]) -> Source | None:
        """For the outputs that the engine has no node of the same meaning for."""
        graph, depsgraph = self.graph, self._surroundings.depsgraph
        if not graph.has_object and (
            link := node_versions.output_without_object(graph, kind, output, depsgraph)
        ):
            return link
        if kind in ("TexCoord", "UVMap") and node.from_instancer and output in ("generated", "uv"):
            return self._property(f"instancer_{output}", "vector")
        if kind == "TexCoord" and output == "object" and node.object:
            matrix = node.object.matrix_world.inverted_safe()
            return graph.transformed(graph.point("geometry", "position"), matrix)
        if kind == "UVMap" and not node.uv_map:
            return graph.point("texture_coordinate", "uv")
        if kind == "UVMap":
            return graph.attribute(f"uv:{node.uv_map}", "vector")
        if kind == "VertexColor":
            return graph.attribute(f"colour:{node.layer_name}", output)
        if kind == "Attribute":
            return self._named_attribute(node.attribute_type, node.attribute_name, output)
        if kind == "ParticleInfo":
            is_vector = output in ("location", "velocity", "angular_velocity")
            return self._property(f"particle:{output}", "vector" if is_vector else "alpha")
        if kind == "ObjectInfo" and output == "material_index":
            return float(getattr(self._owner, "pass_index", 0))
        if kind == "ObjectInfo" and output in _OBJECT_INFO and not graph.on_mesh:
            return self._property(_OBJECT_INFO[output], "colour" if output == "colour" else "alpha")
        if kind == "TexSky":
            linked = inputs["vector"].source if "vector" in inputs else None
            return sky_colour(graph, node, linked, in_world=self._owner.id_type == "WORLD")
        if kind == "VectorMath" and node.operation == "ROUND":
            raised = graph.vector_math("add", inputs["vector"].source, 0.5) + ".vector"
            return graph.vector_math("floor", raised, 0.0) + ".vector"
        if kind == "VolumeInfo":
            name, channel = ("color", "colour") if output == "colour" else (output, "fac")
            return graph.attribute(f"mesh:{name}", channel)
        sources = {name: value.source for name, value in inputs.items()}
        return function_output(graph, node, output, sources, depsgraph.scene_eval)

    def _from_table(
        self, node: Any, translation: Translation, output: str, inputs: dict[str, Value]
    ) -> Source:
        graph, kind = self.graph, translation.kind
        members = translation.members_of(node, inputs)
        self._note_differences(node, translation, inputs)
        is_displaced = (
            graph.on_mesh and self._owner.displacement_method != "BUMP" and self.has_output("Displacement")
        )
        graph.notes += node_versions.notes_on(node, kind, members, is_displaced=is_displaced)
        members |= node_versions.changed_members(graph, node, kind, members)
        is_rec709 = kind in ("blackbody", "wavelength")
        if kind == "normal_map" and getattr(node, "convention", "") == "DIRECTX":  # its green is downwards
            flipped = graph.vector_math("multiply", members["colour"], (1.0, -1.0, 1.0)) + ".vector"
            members["colour"] = graph.vector_math("add", flipped, (0.0, 1.0, 0.0)) + ".vector"
        if hasattr(node, "texture_mapping"):
            members["vector"] = texture_vector(graph, node, members.get("vector"))
        if kind in ("image", "environment"):
            if node.image is None:
                return 1.0 if output == "alpha" else (1.0, 0.0, 1.0)
            tiles = self._surroundings.image_of(node.image)
            members |= image_members(graph, node, tiles)
            is_rec709 = output == "colour" and any(tile.is_rec709 for tile in tiles.values())
        elif kind == "ies":
            members |= ies_members(graph, node, members.get("vector"))
        elif kind == "ramp":
            members |= ramp_members(node.color_ramp)
        elif hasattr(node, "mapping"):
            members |= curve_members(node.mapping)
        elif kind == "principled_volume":
            members |= grid_members(graph, node, members)
        elif kind == "normal":
            members["direction"] = node.outputs[0].default_value[:]
        elif kind == "object_info" and output in _OBJECT_INFO:
            graph.properties.add(_OBJECT_INFO[output])
        elif members.get("space") == "tangent" or members.get("direction_type") == "uv_map":
            members["attribute"] = f"tangent:{node.uv_map}" if getattr(node, "uv_map", "") else "tangent"
            graph.attributes.add(members["attribute"])
        elif kind == "tangent" or ("tangent" in translation.members and _is_anisotropic(members)):
            graph.attributes.add("generated")  # round which the usual tangent turns
        name = graph.add(kind, self._name(node), **members)
        link = graph.output(name, output)
        if kind == "image" and output == "colour" and has_dark_rim(node):
            link = without_dark_rim(graph, name)
        return graph.from_rec709(link) if is_rec709 else link

    def _note_differences(self, node: Any, translation: Translation, inputs: dict[str, Value]) -> None:
        notes = self.graph.notes
        if kind_of(node) == "BsdfRayPortal":
            notes.append("a Ray Portal is rendered as transparent")
            return
        if translation.kind == "principled_hair" and node.model == "HUANG":
            notes.append("Huang's hair is rendered with Chiang's lobes and a round section")
        if translation.kind == "principled_volume" and from_rec709() is not None:
            fire = node.inputs["Blackbody Intensity"]
            if fire.is_linked or fire.default_value > 0:
                notes.append("a Principled Volume's fire is not converted to the working colour space")
        for name, value in inputs.items():
            if name not in translation.members and value.source and name not in _IDLE_BY_THEMSELVES:
                notes.append(f"the {name.replace('_', ' ')} of the node '{self._name(node)}' is ignored")

    def _property(self, name: str, output: str) -> Source:
        """Only meshes have properties in the engine, so a lamp's or a world's are constants."""
        self.graph.properties.add(name)
        if self.graph.on_mesh:
            return f"{self.graph.add('attribute', attribute=name)}.{output}"
        read = property_reader(name, self._surroundings.depsgraph.scene_eval)
        is_known = self._instance and (self.graph.has_object or name == "object_random")
        return _channel(read(self._instance) if is_known else (0.0,) * 4, output)

    def _named_attribute(self, scope: str, name: str, output: str) -> Source:
        if scope == "GEOMETRY":
            return self.graph.attribute(name if name in STANDARD_ATTRIBUTES else f"mesh:{name}", output)
        if scope != "VIEW_LAYER":
            return self._property(f"{scope.lower()}:{name}", output)
        self.graph.follows_scene = True
        depsgraph = self._surroundings.depsgraph
        scene = depsgraph.scene_eval
        return _channel(find_property(name, depsgraph.view_layer_eval, scene, scene.world), output)


def _is_anisotropic(members: Json) -> bool:
    return bool(members.get("anisotropy") or members.get("anisotropic"))


def _channel(rgba: Rgba, output: str) -> Source:
    if output == "fac":
        return sum(rgba[:3]) / 3
    return float(rgba[3]) if output == "alpha" else tuple(rgba[:3])


def read_emitter(owner: Any, surroundings: Surroundings, instance: Any = None) -> Graph:
    """The nodes of a lamp or a world."""
    reader = GraphReader(owner, surroundings, instance)
    if surface := reader.output("Surface"):
        reader.graph.roots["surface"] = surface
    if surface and owner.id_type == "WORLD":
        reader.read_aovs()
    reader.graph.prune()
    return reader.graph


def has_nodes(owner: Any) -> bool:
    """Blender 5, which can inline nodes, always uses those of a material or a world."""
    if owner.node_tree is None:
        return False
    is_optional = owner.id_type == "LIGHT" or not hasattr(owner, "inline_shader_nodes")
    return bool(getattr(owner, "use_nodes", True)) if is_optional else True
