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


def glowing(colour: Any, nodes: Nodes | None = None) -> Any:
    nodes = nodes or material_nodes("Glow")
    return nodes.output(nodes.new("Emission", {"Color": colour}))


def look_down(width: float) -> Any:
    """An orthographic camera over the origin, and a grey world."""
    set_world((0.2, 0.2, 0.2))
    return add_camera((0, 0, 8), (0, 0, 0), type="ORTHO", ortho_scale=width)


def store(data: Any, name: str, domain: str, values: Any) -> None:
    """As an attribute of one, two or three numbers."""
    values = np.array(values, np.float32)
    kind = "FLOAT" if values.ndim == 1 else ("FLOAT2", "FLOAT_VECTOR")[values.shape[1] - 2]
    attribute = data.attributes.get(name) or data.attributes.new(name, kind, domain)
    attribute.data.foreach_set("value" if kind == "FLOAT" else "vector", values.ravel())


def add_curves(strands: list[list[Triple]], radius: float, material: Any) -> Any:
    """They end in points, since the engine rounds the ends that Cycles leaves open."""
    curves = bpy.data.hair_curves.new("Curves")
    curves.add_curves([len(strand) for strand in strands])
    store(curves, "position", "POINT", np.concatenate(strands))
    radii = [radius * np.sin(np.linspace(0, np.pi, len(strand))) for strand in strands]
    store(curves, "radius", "POINT", np.concatenate(radii))
    curves.materials.append(material)
    bpy.context.scene.cycles_curves.shape = "THICK"
    return add_object("Curves", curves)


def add_modifier(target: Any, material: Any, *chain: tuple[str, dict[str, Any]]) -> Any:
    """Geometry nodes in a row, each with some of its inputs, and then Set Material."""
    tree = bpy.data.node_groups.new("", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    last = tree.nodes.new("NodeGroupInput")
    for kind, inputs in (*chain, ("SetMaterial", {"Material": material})):
        node = tree.nodes.new(f"GeometryNode{kind}")
        for name, value in inputs.items():
            node.inputs[name].default_value = value
        tree.links.new(last.outputs[0], node.inputs[0])
        last = node
    tree.links.new(last.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    target.modifiers.new("", "NODES").node_group = tree
    return target


def animate(target: Any, member: str, *values: Any) -> None:
    """From frame 0 on."""
    for frame, value in enumerate(values):
        setattr(target, member, value)
        target.keyframe_insert(member, frame=frame)
