"""Short ways to build scenes."""

from typing import Any

import bpy
import numpy as np
from harness import Array
from mathutils import Vector

Triple = tuple[float, float, float]
# The tests share one, so that it is baked once.
SKY: dict[str, Any] = {"sun_elevation": 0.6, "sun_rotation": 2}


def set_all(target: Any, /, **values: Any) -> Any:
    for name, value in values.items():
        setattr(target, name, value)
    return target


def add_object(name: str, data: Any, location: Triple = (0, 0, 0), target: Triple | None = None) -> Any:
    result = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(result)
    result.location = location
    if target:
        result.rotation_euler = (Vector(target) - Vector(location)).to_track_quat("-Z", "Y").to_euler()
    return result


def add_camera(location: Triple = (0, -6, 3), target: Triple = (0, 0, 0.5), **values: Any) -> Any:
    camera = add_object("Camera", set_all(bpy.data.cameras.new("Camera"), **values), location, target)
    bpy.context.scene.camera = camera
    return camera


def add_lamp(kind: str, location: Triple, target: Triple = (0, 0, 0), **values: Any) -> Any:
    return add_object(kind.title(), set_all(bpy.data.lights.new(kind, kind), **values), location, target)


def add_mesh(kind: str, material: Any = None, *, smooth: bool = False, **values: Any) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**values)
    result = bpy.context.object
    if smooth:
        result.data.shade_smooth()
    if material:
        result.data.materials.append(material)
    return result


def add_image(texels: Array, *, is_float: bool = False, space: str = "") -> Any:
    height, width, _ = texels.shape
    image = bpy.data.images.new("Image", width, height, alpha=True, float_buffer=is_float)
    if space:
        image.colorspace_settings.name = space
    rgba = np.ones((height, width, 4), np.float32)
    rgba[..., : texels.shape[2]] = texels
    image.pixels.foreach_set(rgba.ravel())
    image.pack()
    return image


class Nodes:
    """Fills a tree: nodes.new("Emission", {"Color": ...}). An input is a value, a socket or a node."""

    def __init__(self, owner: Any) -> None:
        is_group = isinstance(owner, bpy.types.NodeTree)
        self.owner, self.tree = owner, owner if is_group else set_all(owner, use_nodes=True).node_tree

    def new(self, kind: str, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
        node = set_all(self.tree.nodes.new(f"ShaderNode{kind}"), **properties)
        for name, value in (inputs or {}).items():
            self.feed(node.inputs[name], value)
        return node

    def feed(self, socket: Any, value: Any) -> None:
        if isinstance(value, bpy.types.Node):
            value = next(output for output in value.outputs if output.enabled)
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = (*value, 1) if socket.type == "RGBA" else value

    def output(self, shader: Any, socket: str = "Surface") -> Any:
        self.feed(self.tree.get_output_node("ALL").inputs[socket], shader)
        return self.owner


def material_nodes(name: str = "Material") -> Nodes:
    return Nodes(bpy.data.materials.new(name))


def material(kind: str, inputs: dict[str, Any]) -> Any:
    nodes = material_nodes(kind)
    return nodes.output(nodes.new(kind, inputs))


def matte(colour: Triple = (0.6, 0.6, 0.6)) -> Any:
    return material("BsdfDiffuse", {"Color": colour})


def world_nodes() -> Nodes:
    bpy.context.scene.world = bpy.data.worlds.new("World")
    # Cycles takes longer over its usual map of the world than over these pictures.
    set_all(bpy.context.scene.world.cycles, sampling_method="MANUAL", sample_map_resolution=128)
    return Nodes(bpy.context.scene.world)


def set_world(colour: Triple) -> None:
    nodes = world_nodes()
    nodes.output(nodes.new("Background", {"Color": colour}))


def add_stage() -> Any:
    """A camera, a dim sky, a sun and a floor, which it returns."""
    add_camera()
    set_world((0.2, 0.25, 0.3))
    add_lamp("SUN", (-3, -2, 4), energy=2.5, angle=0.1)
    return add_mesh("plane", matte(), size=12)
