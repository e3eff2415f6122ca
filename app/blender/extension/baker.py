"""Bakes graphs with Cycles.

This runs in a second Blender, which baking.py starts, since the first cannot run an operator while it
renders, and its file should not be touched.
"""

import math
import os
import socket
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from .protocol import Array, Json, Message, read_message, write_message

_LAYOUT = "equilux layout"
_MARGIN = 16
_SKY_SAMPLES = 4
# A sun is a few pixels wide, and its light is right only if many samples find its edge.
_SUN_SAMPLES, _SUN_CONTRAST, _SUN_REACH = 1024, 1000, 6


def _set_all(struct: Any, properties: Json) -> None:
    for name, value in properties.items():
        setattr(struct, name, value)


def _set_ramp(ramp: Any, source: Json) -> None:
    _set_all(ramp, source["properties"])
    ramp.elements.remove(ramp.elements[1])
    for number, (position, colour) in enumerate(source["elements"]):
        element = ramp.elements.new(position) if number else ramp.elements[0]
        element.position, element.color = position, colour


def _set_curves(mapping: Any, source: Json) -> None:
    _set_all(mapping, source["properties"])
    for curve, points in zip(mapping.curves, source["curves"], strict=True):
        while len(curve.points) < len(points):
            curve.points.new(0, 0)
        for point, (location, handle_type) in zip(curve.points, points, strict=True):
            point.location, point.handle_type = location, handle_type
    mapping.update()


def _new_object(name: str, data: Any) -> Any:
    result = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(result)
    return result


def _new_image(texels: Array) -> Any:
    image = bpy.data.images.new(
        "", texels.shape[1], texels.shape[0], alpha=True, float_buffer=True, is_data=True
    )
    image.alpha_mode = "CHANNEL_PACKED"
    image.pixels.foreach_set(texels.ravel())
    return image


def _texels_of(image: Any) -> Array:
    texels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(texels.ravel())
    return np.nan_to_num(texels[..., :3], posinf=0, neginf=0)


def _socket(sockets: Any, identifier: str) -> Any:
    return next(found for found in sockets if found.identifier == identifier)


def _build(tree: Any, message: Message, target: Any) -> None:
    """Makes the message's nodes, and feeds its value to the socket."""
    nodes: list[Any] = []

    def feed(value: Any, into: Any) -> None:
        if isinstance(value, dict):
            tree.links.new(_socket(nodes[value["node"]].outputs, value["output"]), into)
        elif into.type in ("RGBA", "VECTOR"):
            parts = value if isinstance(value, list) else [value] * 3
            into.default_value = [*parts, 1][: len(into.default_value)]
        else:
            into.default_value = type(into.default_value)(value)

    for source in message.header["nodes"]:
        node, properties = tree.nodes.new("ShaderNode" + source["kind"]), source["properties"]
        if ramp := properties.pop("color_ramp", None):
            _set_ramp(node.color_ramp, ramp)
        if curves := properties.pop("mapping", None):
            _set_curves(node.mapping, curves)
        if matrix := properties.pop("object", None):
            node.object = _new_object("", None)
            node.object.matrix_world = Matrix(matrix)
        if source["image"]:
            node.image = _new_image(message.arrays[source["image"]])
        _set_all(node, properties)
        for identifier, value in source["inputs"].items():
            feed(value, _socket(node.inputs, identifier))
        nodes.append(node)
    feed(message.header["value"], target)


def _new_scene(samples: int) -> Any:
    data = bpy.data
    kinds = (data.objects, data.meshes, data.materials, data.worlds, data.cameras, data.images)
    data.batch_remove(
        [item for kind in kinds for item in kind if getattr(item, "type", "") != "RENDER_RESULT"]
    )
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    _set_all(scene.cycles, {"samples": samples, "use_denoising": False, "use_adaptive_sampling": False})
    return scene


def _add_mesh(arrays: dict[str, Array], name: str) -> Any:
    mesh, corners = bpy.data.meshes.new(""), arrays["corner_vertices"]
    mesh.vertices.add(len(arrays["positions"]))
    mesh.loops.add(len(corners))
    mesh.polygons.add(len(corners) // 3)
    mesh.attributes["position"].data.foreach_set("vector", arrays["positions"].ravel())
    mesh.loops.foreach_set("vertex_index", corners)
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, dtype=np.int32))
    mesh.update(calc_edges=True)
    result = bpy.context.view_layer.objects.active = _new_object(name, mesh)
    result.select_set(True)
    return result


def _lay_out(message: Message) -> Array:
    _new_scene(1)
    mesh = _add_mesh(message.arrays, "").data
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(island_margin=4 / message.header["size"], scale_to_bounds=False)
    bpy.ops.object.mode_set(mode="OBJECT")
    layout = np.empty((len(mesh.loops), 2), np.float32)
    mesh.uv_layers[0].uv.foreach_get("vector", layout.ravel())
    return np.nan_to_num(layout, posinf=0, neginf=0)


def _dress_mesh(mesh: Any, arrays: dict[str, Array]) -> None:
    # The usual UV map comes first, and so is the one that nodes use.
    for key in sorted(arrays):
        kind, _, name = key.partition(":")
        if kind == "uv":
            mesh.uv_layers.new(name=name or "equilux usual").uv.foreach_set("vector", arrays[key].ravel())
    mesh.uv_layers.new(name=_LAYOUT).uv.foreach_set("vector", arrays["layout"].ravel())
    mesh.uv_layers.active = mesh.uv_layers[_LAYOUT]
    for key, values in arrays.items():
        kind, _, name = key.partition(":")
        if kind == "attribute" and name not in mesh.attributes:
            mesh.attributes.new(name, "FLOAT_COLOR", "CORNER").data.foreach_set("color", values.ravel())
    if "vertex_normals" in arrays:
        mesh.shade_smooth()
        mesh.normals_split_custom_set_from_vertices(arrays["vertex_normals"])
    elif "corner_normals" in arrays:
        mesh.shade_smooth()
        mesh.normals_split_custom_set(arrays["corner_normals"])
    else:
        mesh.shade_flat()


def _bake_surface(message: Message) -> Array:
    header, owner = message.header, message.header["owner"]
    _new_scene(header["samples"])
    target = _add_mesh(message.arrays, owner.get("name", ""))
    _dress_mesh(target.data, message.arrays)
    target.color, target.pass_index = owner.get("color", (1, 1, 1, 1)), owner.get("pass_index", 0)
    target.scale = owner.get("scale", (1, 1, 1))
    if "matrix" in owner:
        target.matrix_world = Matrix(owner["matrix"])

    material = bpy.data.materials.new("")
    material.use_nodes = True
    target.data.materials.append(material)
    tree, is_normal = material.node_tree, header["is_normal"]
    shader = tree.nodes.new("ShaderNodeBsdfDiffuse" if is_normal else "ShaderNodeEmission")
    tree.links.new(shader.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])
    _build(tree, message, shader.inputs["Normal" if is_normal else "Color"])
    size = header["size"]
    canvas = tree.nodes.active = tree.nodes.new("ShaderNodeTexImage")
    canvas.image = _new_image(np.zeros((size, size, 4), np.float32))
    bpy.ops.object.bake(type="NORMAL" if is_normal else "EMIT", margin=_MARGIN, margin_type="EXTEND")
    return _texels_of(canvas.image)


def _rendered(scene: Any) -> Array:
    # A render's pixels can be read only from a file.
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "sky.exr")
        bpy.ops.render.render(write_still=True)
        return _texels_of(bpy.data.images.load(scene.render.filepath))


def _bake_world(message: Message) -> Array:
    scene, width = _new_scene(_SKY_SAMPLES), message.header["size"]
    height = width // 2
    world = scene.world = bpy.data.worlds.new("")
    world.use_nodes = True
    world.cycles.sampling_method = "NONE"
    background = world.node_tree.nodes.new("ShaderNodeBackground")
    world.node_tree.links.new(
        background.outputs[0], world.node_tree.get_output_node("CYCLES").inputs["Surface"]
    )
    _build(world.node_tree, message, background.inputs["Color"])
    scene.camera = _new_object("", bpy.data.cameras.new(""))
    scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
    _set_all(scene.camera.data, {"type": "PANO", "panorama_type": "EQUIRECTANGULAR"})
    _set_all(scene.render, {"resolution_x": width, "resolution_y": height, "use_border": False})
    _set_all(
        scene.render.image_settings, {"file_format": "OPEN_EXR", "color_depth": "32", "exr_codec": "NONE"}
    )
    scene.cycles.pixel_filter_type = "BOX"
    texels = _rendered(scene)

    brightness = texels.sum(axis=2)
    if brightness.max() > _SUN_CONTRAST * np.median(brightness) > 0:
        y, x = divmod(int(brightness.argmax()), width)
        rows = slice(max(y - _SUN_REACH, 0), min(y + _SUN_REACH + 1, height))
        # Pixels are narrower near the poles, and the picture's two ends meet.
        reach = int(_SUN_REACH / math.sin(math.pi * (y + 0.5) / height))
        scene.cycles.samples, scene.render.use_border = _SUN_SAMPLES, True
        for middle in (x - width, x, x + width):
            columns = slice(max(middle - reach, 0), min(middle + reach + 1, width))
            if columns.start < columns.stop:
                scene.render.border_min_x = (columns.start + 0.01) / width
                scene.render.border_max_x = (columns.stop + 0.01) / width
                scene.render.border_min_y = (rows.start + 0.01) / height
                scene.render.border_max_y = (rows.stop + 0.01) / height
                texels[rows, columns] = _rendered(scene)[rows, columns]
    return texels


def main() -> None:
    connection = socket.socket(fileno=0)
    jobs = {"layout": _lay_out, "surface": _bake_surface, "world": _bake_world}
    try:
        while True:
            message = read_message(connection)
            result = jobs[message.header["kind"]](message)
            write_message(connection, Message({"kind": "baked"}, {"result": result}))
    except (EOFError, OSError):
        pass
    except Exception as error:
        write_message(connection, Message({"kind": "error", "text": f"baking failed: {error}"}))
    os._exit(0)
