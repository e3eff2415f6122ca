"""Each kind of node tree, against Cycles."""

from typing import Any

import bpy
import numpy as np
from building import Nodes, add_image, add_mesh, add_stage, material, material_nodes, matte, set_world
from harness import BlenderTest, new_scene, notes, render


def pattern() -> Any:
    """No turn or mirroring leaves it as it is."""
    u, v = np.meshgrid(np.linspace(0, 1, 256), np.linspace(0, 1, 128))
    return np.dstack([u, v**2, (u > 0.3) & (v > 0.6), 1 - (u < 0.4) * (v < 0.5)])


class Materials(BlenderTest):
    def setUp(self) -> None:
        new_scene(samples=48)
        self.floor = add_stage()
        bpy.context.scene.camera.data.lens = 70

    def add_balls(self, *materials: Any) -> None:
        for number, one in enumerate(materials):
            place = (1.1 * (number - (len(materials) - 1) / 2), 0, 0.55)
            add_mesh("uv_sphere", one, smooth=True, radius=0.52, location=place)

    def add_card(self, surface: Any) -> Any:
        return add_mesh("plane", surface, size=2.6, location=(0, 0, 0.5), rotation=(0.5, 0, 0))

    def test_simple_shaders(self) -> None:
        glossy = material("BsdfAnisotropic", {"Color": (0.8, 0.5, 0.3), "Roughness": 0.4})
        self.add_balls(glossy, material("Emission", {"Color": (0.2, 0.9, 0.4), "Strength": 1.5}), None)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_glass_and_absorption(self) -> None:
        bpy.data.lights["SUN"].energy = 0  # whose caustics Cycles would take long to find
        set_world((1, 1, 1))
        bpy.context.scene.cycles.transmission_bounces = 12
        tinted = material("BsdfGlass", {"Color": (0.95, 0.7, 0.7), "Roughness": 0})
        wine, smoke = material_nodes(), material_nodes()
        wine.output(
            wine.new("BsdfPrincipled", {"Base Color": (1, 1, 1), "Transmission Weight": 1, "Roughness": 0})
        )
        smoke.output(smoke.new("BsdfTransparent"))
        for nodes in (wine, smoke):
            nodes.output(nodes.new("VolumeAbsorption", {"Color": (0.2, 0.6, 0.9), "Density": 2}), "Volume")
        self.add_balls(tinted, wine.owner, smoke.owner)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_a_highlight_that_is_too_sharp_is_listed(self) -> None:
        bpy.context.scene.equilux.samples = 1
        self.add_balls(
            material("BsdfGlass", {"Roughness": 0.02}), material("BsdfPrincipled", {"Roughness": 0})
        )
        render()
        self.assertEqual(notes(), {})
        bpy.data.lights["SUN"].angle = 0
        render()
        self.assert_noted("Material 'BsdfGlass'", "lamps of no size leave no highlight")

    def test_subsurface_scattering(self) -> None:
        bpy.context.scene.cycles.samples = bpy.context.scene.equilux.samples = 192
        skin = {"Base Color": (0.8, 0.5, 0.4), "Subsurface Weight": 1, "Subsurface Scale": 0.5}
        wax = material("SubsurfaceScattering", {"Color": (0.4, 0.8, 0.5), "Scale": 0.3})
        self.add_balls(material("BsdfPrincipled", skin), wax)
        self.assert_like_cycles()
        texts = [text for texts in notes().values() for text in texts]
        is_of_size = ["from a quarter of a pixel up" in text for text in texts]
        self.assertEqual(is_of_size, [True, True] if bpy.app.version < (4, 4) else [])

    def test_mixes(self) -> None:
        def mixed(factor: Any, first: tuple[str, dict[str, Any]], second: tuple[str, dict[str, Any]]) -> Any:
            nodes = material_nodes()
            shaders = {1: nodes.new(*first), 2: nodes.new(*second)}
            if factor is None:
                return nodes.output(nodes.new("AddShader", {0: shaders[1], 1: shaders[2]}))
            weight = nodes.new(factor) if isinstance(factor, str) else factor
            return nodes.output(nodes.new("MixShader", {0: weight, **shaders}))

        red = ("BsdfDiffuse", {"Color": (0.7, 0.05, 0.05)})
        gloss = ("BsdfAnisotropic", {"Color": (0.6, 0.8, 0.9), "Roughness": 0.3})
        glow = ("Emission", {"Color": (0, 0.3, 0.5)})
        self.add_balls(mixed(0.3, red, gloss), mixed("Fresnel", red, gloss), mixed(None, red, glow))
        add_mesh("plane", mixed(0.4, red, ("BsdfTransparent", {})), location=(-0.8, -1.2, 0.1), size=1)
        add_mesh("plane", mixed(0.5, red, glow), location=(0.8, -1.2, 0.1), size=1)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_image_with_mapping_and_alpha(self) -> None:
        nodes = material_nodes()
        mapping = {"Location": (0.2, 0.1, 0), "Rotation": (0, 0, 0.4), "Scale": (1.5, 2, 1)}
        place = nodes.new("Mapping", {"Vector": nodes.new("UVMap", uv_map="Second"), **mapping})
        image = nodes.new("TexImage", {"Vector": place}, image=add_image(pattern()))
        data = nodes.new("TexImage", image=add_image(pattern(), space="Non-Color"))
        metal = nodes.new("Math", {0: nodes.new("SeparateColor", {0: data}), 1: 0.7}, operation="MULTIPLY")
        inputs = {"Base Color": image, "Alpha": image.outputs["Alpha"], "Metallic": metal}
        card = self.add_card(nodes.output(nodes.new("BsdfPrincipled", inputs)))
        card.data.uv_layers.new(name="Second").uv.foreach_set("vector", [1, 0, 1, 1, 0, 1, 0, 0])
        self.assert_like_cycles()

    def test_normal_and_bump_maps(self) -> None:
        u, v = np.meshgrid(*[np.linspace(0, 2 * np.pi, 64, endpoint=False)] * 2)
        normals = np.dstack([0.6 * np.sin(u), 0.6 * np.cos(v), np.ones_like(u)])
        normals /= np.linalg.norm(normals, axis=2, keepdims=True)
        images = {"NormalMap": normals / 2 + 0.5, "Bump": np.dstack([(np.sin(u) + np.cos(v)) / 4 + 0.5] * 3)}
        for kind, texels in images.items():
            with self.subTest(kind):
                self.setUp()
                nodes = material_nodes()
                place = nodes.new("Mapping", {"Vector": nodes.new("UVMap"), "Rotation": (0, 0, 0.7)})
                image = nodes.new("TexImage", {"Vector": place}, image=add_image(texels, space="Non-Color"))
                inputs = {"Color": image} if kind == "NormalMap" else {"Height": image, "Distance": 1}
                normal = nodes.new(kind, {**inputs, "Strength": 0.8})
                self.add_card(nodes.output(nodes.new("BsdfDiffuse", {"Normal": normal})))
                # A low sun shows which way the normals tilt.
                bpy.data.objects["Sun"].rotation_euler = (0.2, 1, 0)
                self.assert_bumps_like_cycles("Material")

    def test_colour_attribute_beside_another_material(self) -> None:
        nodes = material_nodes()
        inputs = {0: 1, 6: nodes.new("VertexColor"), 7: (0.9, 0.9, 0.4)}
        tinted = nodes.new("Mix", inputs, data_type="RGBA", blend_type="MULTIPLY")
        mesh = add_mesh("cube", nodes.output(nodes.new("BsdfDiffuse", {"Color": tinted})), size=1.6).data
        colours = mesh.color_attributes.new("Paint", "BYTE_COLOR", "POINT")
        mesh.color_attributes.default_color_name = "Paint"
        for vertex, colour in zip(mesh.vertices, colours.data, strict=True):
            colour.color = (*(part > 0 for part in vertex.co), 1)
        mesh.materials.append(matte((0.2, 0.3, 0.8)))
        mesh.polygons[3].material_index = 1
        self.assert_like_cycles()

    def test_groups_reroutes_and_muted_nodes(self) -> None:
        group = bpy.data.node_groups.new("Group", "ShaderNodeTree")
        group.interface.new_socket("Colour", socket_type="NodeSocketColor")
        group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
        inner = group.nodes.new("ShaderNodeBsdfDiffuse")
        group.links.new(group.nodes.new("NodeGroupInput").outputs[0], inner.inputs["Color"])
        group.links.new(inner.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])

        def coloured(colour: tuple[float, float, float], *, mute: bool) -> Any:
            nodes = material_nodes()
            source, reroute = nodes.new("RGB"), nodes.tree.nodes.new("NodeReroute")
            source.outputs[0].default_value = (*colour, 1)
            nodes.feed(reroute.inputs[0], nodes.new("Invert", {"Color": source}, mute=mute))
            return nodes.output(nodes.new("Group", {0: reroute}, node_tree=group))

        self.add_balls(coloured((0.8, 0.1, 0.2), mute=True), coloured((0.8, 0.1, 0.2), mute=False))
        self.assert_like_cycles()

    def test_a_clipped_image_keeps_its_colour_as_its_alpha_fades(self) -> None:
        nodes = material_nodes()
        image = nodes.new("TexImage", image=add_image(np.full((1, 1, 3), 0.8)), extension="CLIP")
        glow = nodes.new("Emission", {"Color": image})
        mix = nodes.new("MixShader", {0: image.outputs["Alpha"], 1: nodes.new("BsdfTransparent"), 2: glow})
        add_mesh("plane", nodes.output(mix), size=3, location=(0, 0, 0.5))
        self.assert_like_cycles()

    def test_images_curves_and_object_info(self) -> None:
        self.floor.scale = (0.4, 0.4, 1)
        nodes = material_nodes()
        image = nodes.new("TexImage", image=add_image(pattern()))
        curves = nodes.new("RGBCurve", {"Color": nodes.new("HueSaturation", {"Color": image, "Hue": 0.2})})
        curves.mapping.curves[3].points.new(0.3, 0.6)
        curves.mapping.update()
        self.floor.data.materials[0] = nodes.output(nodes.new("BsdfDiffuse", {"Color": curves}))
        nodes = material_nodes()
        info = nodes.new("ObjectInfo")
        colour = nodes.new("MixRGB", {0: info.outputs["Random"], 1: info.outputs["Color"], 2: (0, 0, 1)})
        shared = nodes.output(nodes.new("BsdfDiffuse", {"Color": colour}))
        self.add_balls(shared, shared)
        bpy.context.object.color = (1, 0.2, 0, 1)
        self.assert_like_cycles()

    def test_what_is_left_out_is_listed_by_material(self) -> None:
        fur = Nodes(matte())
        fur.owner.name = "Fur {x} 100% 'é'"
        fur.output(fur.new("BsdfHairPrincipled", model="HUANG"))
        missing = material_nodes("Label")
        image = bpy.data.images.new("Lost", 1, 1)
        image.source, image.filepath = "FILE", "//lost.png"
        inputs = {"Base Color": missing.new("TexImage", image=image)}
        self.add_balls(fur.owner, missing.output(missing.new("BsdfPrincipled", inputs)))
        bpy.context.view_layer.use_pass_cryptomatte_asset = True
        bpy.context.scene.equilux.samples = 1
        render()
        self.assertEqual(
            notes(),
            {
                "Material 'Fur {x} 100% 'é''": [
                    "Huang's hair is rendered with Chiang's lobes and a round section"
                ],
                "Material 'Label'": ["the image 'Lost' cannot be read, and shows as magenta"],
                "View layer 'ViewLayer'": ["there is no Cryptomatte by asset"],
            },
        )
