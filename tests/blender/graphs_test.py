"""What the extension works out for graphs: links, images, attributes, properties and displacement."""

from typing import Any
from unittest import mock, skipUnless

import bpy
import numpy as np
import OpenEXR
from building import (
    SKY,
    Nodes,
    add_camera,
    add_image,
    add_lamp,
    add_mesh,
    add_object,
    add_stage,
    material_nodes,
    matte,
    set_all,
    world_nodes,
)
from harness import SCRATCH, BlenderTest, errors, module, new_scene, notes, render
from node_cases import Sheet, squeezed


def new_group(inputs: dict[str, str], output: str) -> tuple[Nodes, Any, Any]:
    """Returns the sockets inside it too."""
    group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    for name, kind in inputs.items():
        group.interface.new_socket(name, socket_type=f"NodeSocket{kind}")
    group.interface.new_socket("Result", in_out="OUTPUT", socket_type=f"NodeSocket{output}")
    return (
        Nodes(group),
        group.nodes.new("NodeGroupInput").outputs,
        group.nodes.new("NodeGroupOutput").inputs[0],
    )


class Graphs(BlenderTest):
    def assert_cards_agree(self, builders: dict[str, Any], samples: int = 16) -> None:
        """Each function is given nodes and a card, and returns what the card should show."""
        sheet = Sheet(len(builders), 8, samples)
        for place, build in enumerate(builders.values()):
            nodes = material_nodes()
            card = add_mesh("grid", nodes.owner, x_subdivisions=2, y_subdivisions=2, size=1)
            card.location = sheet.place(place)
            nodes.output(nodes.new("Emission", {"Color": squeezed(nodes, build(nodes, card))}))

        def fault(ours: Any, theirs: Any) -> str:
            error = np.abs(ours - theirs).max()
            return "" if error < 0.02 and theirs.any() else f"off by {error:.3f}"

        self.assert_no_failures(sheet.failures(list(builders), fault))

    def test_links(self) -> None:
        def colours(nodes: Nodes) -> Any:
            return nodes.new("MixRGB", {0: 1, 1: nodes.new("TexCoord"), 2: (3, 1, 9)}, blend_type="MULTIPLY")

        def through(kind: str) -> Any:
            def build(nodes: Nodes, _: Any) -> Any:
                inner, inputs, output = new_group({"In": kind}, "Color")
                inner.feed(output, inputs[0])
                source = colours(nodes)
                if kind == "Int":
                    source = nodes.new("MixRGB", {1: (5, 2, 1), 2: (1, 3, 4)})
                return nodes.new("Group", {0: source}, node_tree=inner.owner)

            return build

        def unlinked_vector(nodes: Nodes, _: Any) -> Any:
            inner, inputs, output = new_group({"In": "Vector"}, "Color")
            inner.feed(output, inner.new("TexGradient", {0: inputs[0]}))
            return nodes.new("Group", {0: (0.3, 0, 0)}, node_tree=inner.owner)

        def constant_vector(nodes: Nodes, _: Any) -> Any:
            value = nodes.new("Value")
            value.outputs[0].default_value = 0.3
            return nodes.new("TexGradient", {0: value})

        def muted_link(nodes: Nodes, _: Any) -> Any:
            invert = nodes.new("Invert", {"Color": (0.2, 0.4, 0.9)})
            nodes.tree.links.new(colours(nodes).outputs[0], invert.inputs["Color"]).is_muted = True
            return invert

        def fed(make: Any) -> Any:
            return lambda nodes, _: nodes.new("MixRGB", {1: make(nodes), 2: (0.9, 0.1, 0.2)})

        def other_output(nodes: Nodes, _: Any) -> Any:
            eevee = nodes.new("OutputMaterial", {0: nodes.new("BsdfDiffuse")}, target="EEVEE")
            self.assertEqual(nodes.tree.get_output_node("EEVEE"), eevee)
            return colours(nodes)

        def place_in_an_object(nodes: Nodes, _: Any) -> Any:
            frame = set_all(add_object("", None, (1, 2, 3)), rotation_euler=(1, 2, 3), scale=(2, 3, 4))
            return nodes.new("TexCoord", object=frame).outputs["Object"]

        self.assert_cards_agree(
            {
                **{f"through a group's {kind}": through(kind) for kind in ("Float", "Vector", "Int")},
                "an unlinked vector of a group": unlinked_vector,
                "a constant vector": constant_vector,
                "a muted link": muted_link,
                "a muted node": lambda nodes, _: nodes.new("RGBToBW", {0: colours(nodes)}, mute=True),
                "a muted node with no links": fed(lambda nodes: nodes.new("Gamma", mute=True)),
                "a muted node with no inputs": fed(lambda nodes: nodes.new("RGB", mute=True)),
                "a reroute with no link": fed(lambda nodes: nodes.tree.nodes.new("NodeReroute")),
                "a node of Eevee's": fed(lambda nodes: nodes.new("ShaderToRGB")),
                "an image node with no image": fed(lambda nodes: nodes.new("TexImage")),
                "an output for Eevee": other_output,
                "the coordinates of another object": place_in_an_object,
            }
        )

    def test_images(self) -> None:
        u, v = np.meshgrid(*[np.linspace(0.1, 0.9, 16)] * 2)
        texels = np.dstack([u, v, 1 - u * v, (u + v) / 2])

        def shown(space: str, alpha_mode: str, *, reads_alpha: bool = False, is_float: bool = False) -> Any:
            def build(nodes: Nodes, _: Any) -> Any:
                image = add_image(texels, is_float=is_float)
                image.alpha_mode, image.colorspace_settings.name = alpha_mode, space
                node = nodes.new("TexImage", image=image, extension="EXTEND")
                return nodes.new("MixRGB", {0: node.outputs["Alpha"], 2: node}) if reads_alpha else node

            return build

        def tiled(*, packed: bool) -> Any:
            def build(nodes: Nodes, _: Any) -> Any:
                for number in (1001, 1002, 1012):
                    colours = np.float32(texels[..., :3] * (number % 5 + 1))
                    OpenEXR.File({}, {"RGB": colours}).write(str(SCRATCH / f"tile{packed}.{number}.exr"))
                image = bpy.data.images.load(str(SCRATCH / f"tile{packed}.1001.exr"))
                image.source = "TILED"
                image.reload()
                self.assertEqual(len(image.tiles), 3)
                if packed:
                    image.pack()
                    (SCRATCH / "tileTrue.1012.exr").unlink()
                twice = nodes.new("Mapping", {0: nodes.new("UVMap"), "Scale": (2, 2, 1)})
                return nodes.new("TexImage", {0: twice}, image=image, extension="EXTEND")

            return build

        builders = {f"{mode} alpha": shown("sRGB", mode) for mode in ("STRAIGHT", "CHANNEL_PACKED", "NONE")}
        builders |= {space: shown(space, "NONE") for space in ("Non-Color", "Display P3", "ACEScg")}
        builders["alpha that is read"] = shown("sRGB", "STRAIGHT", reads_alpha=True)
        builders["floats"] = shown("ACEScg", "PREMUL", reads_alpha=True, is_float=True)
        self.assert_cards_agree(
            builders | {"tiles": tiled(packed=False), "packed tiles": tiled(packed=True)}, 64
        )
        self.assertEqual(notes(), {})

    def test_attributes(self) -> None:
        def stored(kind: str, domain: str, member: str, width: int) -> Any:
            def build(nodes: Nodes, card: Any) -> Any:
                data = card.data.attributes.new("object_colour", kind, domain).data
                values = np.arange(len(data) * width) * 7 % 5
                data.foreach_set(member, values.tolist() if kind == "INT" else (values / 9).tolist())
                return nodes.new("Attribute", attribute_name="object_colour")

            return build

        def second_map(kind: str) -> Any:
            def build(nodes: Nodes, card: Any) -> Any:
                for place in card.data.uv_layers.new(name="Second").uv:
                    u, v = place.vector
                    place.vector = (v + u / 3, u)
                inputs = {"Color": (0.7, 0.2, 0.9)} if kind == "NormalMap" else {}
                return nodes.new(kind, inputs, uv_map="Second")

            return build

        def no_map(nodes: Nodes, card: Any) -> Any:
            card.data.uv_layers.remove(card.data.uv_layers[0])
            return nodes.new("UVMap")

        def islands(nodes: Nodes, card: Any) -> Any:
            card.modifiers.new("", "EDGE_SPLIT").split_angle = 0
            return nodes.new("NewGeometry").outputs["Random Per Island"]

        def deformed(nodes: Nodes, card: Any) -> Any:
            set_all(card.data, use_auto_texspace=False, texspace_size=(0.5, 0.7, 3))
            card.shape_key_add()
            set_all(card.shape_key_add(), value=1).data[4].co.x = 0.3
            return nodes.new("TexCoord")

        self.assert_cards_agree(
            {
                "islands": islands,
                "a deformed mesh": deformed,
                "numbers on edges": stored("FLOAT", "EDGE", "value", 1),
                "integers on faces": stored("INT", "FACE", "value", 1),
                "vectors on corners": stored("FLOAT_VECTOR", "CORNER", "vector", 3),
                "bytes on points": stored("BYTE_COLOR", "POINT", "color", 4),
                "a second UV map": second_map("UVMap"),
                "its mirrored tangents": second_map("NormalMap"),
                "no UV map": no_map,
                "a missing attribute": lambda nodes, _: nodes.new("Attribute", attribute_name="a").outputs[3],
                "missing colours": lambda nodes, _: nodes.new("VertexColor").outputs["Alpha"],
                "a path": lambda nodes, _: nodes.new(
                    "Attribute", attribute_type="OBJECT", attribute_name="location"
                ),
            }
        )

    def test_properties_of_instances(self) -> None:
        scene = new_scene(samples=16)
        add_camera((0, 0, 9), (0, 0, 0))

        def instanced(kind: str, output: str, **properties: Any) -> Any:
            nodes = material_nodes()
            nodes.output(squeezed(nodes, nodes.new(kind, **properties).outputs[output]))
            return add_mesh("plane", nodes.owner, size=0.5)

        places = iter((x, y, 0) for x in (-2, 0, 2) for y in (-1.6, 0, 1.6))
        for child in (
            instanced("ObjectInfo", "Random"),
            instanced("TexCoord", "Generated", from_instancer=True),
            instanced("UVMap", "UV", from_instancer=True),
            instanced("Attribute", "Color", attribute_type="INSTANCER", attribute_name="tint"),
        ):
            parent = child.parent = add_mesh("grid", x_subdivisions=3, y_subdivisions=2, size=1.5)
            set_all(parent, location=next(places), instance_type="FACES", show_instancer_for_render=False)
            parent["tint"], child.scale = (5.0, -3.0, 0.2), (0.9, 0.9, 1)
        for output in ("Random", "Age", "Velocity", "Location"):
            child, emitter = (
                instanced("ParticleInfo", output),
                add_mesh("plane", size=1.2, location=next(places)),
            )
            child.location.z, emitter.show_instancer_for_render = 100, False
            settings = emitter.modifiers.new("", "PARTICLE_SYSTEM").particle_system.settings
            set_all(
                settings, count=5, frame_end=2, render_type="OBJECT", instance_object=child, particle_size=1
            )
            set_all(settings, use_rotations=True, rotation_mode="GLOB_X", factor_random=1)

        tree = bpy.data.node_groups.new("", "GeometryNodeTree")
        tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        kinds = (
            "MeshGrid",
            "DistributePointsOnFaces",
            "ObjectInfo",
            "InstanceOnPoints",
            "StoreNamedAttribute",
        )
        grid, points, source, place, store = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
        child = instanced("Attribute", "Color", attribute_type="INSTANCER", attribute_name="tint")
        child.location.z, source.inputs[0].default_value = 100, child
        # They must not overlap.
        points.distribute_method, points.inputs["Distance Min"].default_value = "POISSON", 0.45
        place.inputs["Scale"].default_value = (0.6, 0.6, 0.6)
        set_all(store, data_type="FLOAT_VECTOR", domain="INSTANCE").inputs["Name"].default_value = "tint"
        random = set_all(tree.nodes.new("FunctionNodeRandomValue"), data_type="FLOAT_VECTOR")
        random.inputs[0].default_value = (-1, -1, -1)
        tree.links.new(grid.outputs[0], points.inputs[0])
        tree.links.new(points.outputs[0], place.inputs["Points"])
        tree.links.new(source.outputs["Geometry"], place.inputs["Instance"])
        tree.links.new(points.outputs["Rotation"], place.inputs["Rotation"])
        tree.links.new(place.outputs[0], store.inputs[0])
        tree.links.new(random.outputs[0], store.inputs["Value"])
        tree.links.new(store.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
        grid.inputs["Size X"].default_value = 1.5
        host = add_mesh("plane", location=next(places))
        host.modifiers.new("", "NODES").node_group = tree
        for frame in (1, 2, 3):
            scene.frame_set(frame)
        if bpy.app.version < (4, 5):  # whose Python cannot read what geometry nodes store on instances
            render()
            told = module("notes").latest.by_text(minor=False)
            subjects = [told[text] for text in told if "its instances' own attributes are ignored" in text]
            self.assertEqual(subjects, [[f"Object '{host.name}'"]])
            store.mute = True
        self.assert_agrees(render().colour, render("CYCLES").colour)

    @skipUnless(bpy.app.version >= (5, 0), "Blender 5 has them")
    def test_a_working_colour_space_and_a_zone(self) -> None:
        def image(nodes: Nodes, _: Any) -> Any:
            return nodes.new("TexImage", image=add_image(np.full((1, 1, 3), (1, 0.1, 0.6))))

        def in_acescg(nodes: Nodes, card: Any) -> Any:
            bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=False)
            return image(nodes, card)

        def repeated(nodes: Nodes, _: Any) -> Any:
            start, end = (nodes.tree.nodes.new(f"GeometryNodeRepeat{side}") for side in ("Input", "Output"))
            start.pair_with_output(end)
            end.repeat_items.clear()
            end.repeat_items.new("VECTOR", "Total")
            nodes.feed(start.inputs["Iterations"], 3)
            nodes.feed(
                end.inputs["Total"],
                nodes.new("VectorMath", {0: start.outputs["Total"], 1: nodes.new("UVMap")}),
            )
            return end.outputs["Total"]

        self.assert_cards_agree(
            {
                "an sRGB image": in_acescg,
                "its luminance": lambda nodes, card: nodes.new("RGBToBW", {0: image(nodes, card)}),
                "a black body": lambda nodes, _: nodes.new("Blackbody", {0: 2000}),
                "a zone": repeated,
            }
        )

    def test_graphs_that_give_no_light(self) -> None:
        new_scene(samples=16)
        add_stage()
        for nodes in (world_nodes(), Nodes(add_lamp("POINT", (0, 0, 1), energy=100).data)):
            nodes.output(nodes.new("Emission", {"Color": nodes.new("Blackbody"), "Strength": 0}))
        add_mesh("cube", material_nodes().owner).active_material.node_tree.nodes.clear()
        self.assert_like_cycles()

    def test_a_chain_of_a_thousand_nodes(self) -> None:
        new_scene(samples=1)
        nodes, (inner, inputs, output) = material_nodes(), new_group({"In": "Float"}, "Float")
        total = inputs[0]
        for _ in range(25):
            total = inner.new("Math", {0: total, 1: 0.001})
        inner.feed(output, total)
        total = nodes.new("NewGeometry").outputs["Backfacing"]
        for _ in range(40):
            total = nodes.new("Group", {0: total}, node_tree=inner.owner)
        add_mesh("plane", nodes.output(total), size=100)
        add_camera((0, 0, 3), (0, 0, 0))
        np.testing.assert_allclose(render().colour, 1, atol=1e-3)

    def test_groups_that_multiply_without_end_are_refused(self) -> None:
        new_scene(samples=1)
        self.enterContext(mock.patch.object(module("node_trees"), "_MOST_OUTPUTS", 1000))
        group = None
        for _ in range(10):
            inner, inputs, output = new_group({"In": "Float"}, "Float")
            total = inputs[0]
            for _ in range(2):
                total = (
                    inner.new("Group", {0: total}, node_tree=group)
                    if group
                    else inner.new("Math", {0: total})
                )
            inner.feed(output, total)
            group = inner.owner
        nodes = material_nodes("Endless")
        add_mesh("plane", nodes.output(nodes.new("Group", {0: nodes.new("TexCoord")}, node_tree=group)))
        add_camera()
        with self.assertRaisesRegex(RuntimeError, "material 'Endless': it has more than 1,000 nodes"):
            render()

    def test_true_displacement(self) -> None:
        scene = new_scene(samples=16)
        add_stage()
        nodes = Nodes(matte((0.7, 0.2, 0.1)))
        waves = nodes.new("TexWave", {"Scale": 1}).outputs["Fac"]
        nodes.output(
            nodes.new("Displacement", {"Height": waves, "Midlevel": 0, "Scale": 0.8}), "Displacement"
        )
        nodes.owner.displacement_method = "DISPLACEMENT"
        card = add_mesh("plane", nodes.owner, smooth=True, size=3, location=(0, 0, 0.1))
        set_all(card.modifiers.new("", "SUBSURF"), subdivision_type="SIMPLE", render_levels=2)
        coarse = render().colour
        self.assert_agrees(coarse, render("CYCLES").colour)
        if bpy.app.version >= (5, 0):
            card.modifiers[0].use_adaptive_subdivision = True
        else:
            scene.cycles.feature_set, card.cycles.use_adaptive_subdivision = "EXPERIMENTAL", True
        scene.cycles.dicing_rate = 0.5
        fine = render().colour
        self.assert_agrees(fine, render("CYCLES").colour)
        self.assertGreater(errors(coarse, fine)[1], 0.2)

    def test_the_sun_of_a_sky(self) -> None:
        scene = new_scene(samples=32)
        add_mesh("plane", matte(), size=8)
        nodes = world_nodes()
        sky = nodes.new("TexSky", **SKY)
        tinted = nodes.new("HueSaturation", {"Color": sky, "Hue": 0.3, "Value": 0.2})
        nodes.output(nodes.new("Background", {"Color": tinted, "Strength": 0.2}))
        add_camera((0, 0, 3), (0, 0, 0))
        lit = render().colour
        self.assert_agrees(lit, render("CYCLES").colour)
        self.assertLess(lit[..., 0].std() / lit[..., 0].mean(), 0.2, "the sun is found only by chance")
        up, around = sky.sun_elevation, sky.sun_rotation
        towards = (np.sin(around) * np.cos(up), np.cos(around) * np.cos(up), 1 + np.sin(up))
        add_camera((0, 0, 1), towards, lens=2000)
        nodes.output(nodes.new("Background", {"Color": sky, "Strength": 1e-6}))
        scene.equilux.samples = scene.cycles.samples = 8
        self.assert_agrees(render().colour, render("CYCLES").colour)
