"""What versions of Cycles mean differently. Each is followed or listed, in whichever Blender runs this."""

import itertools
from typing import Any
from unittest import mock, skipUnless

import bpy
import numpy as np
from building import Nodes, add_image, add_mesh, add_stage, glowing, material, material_nodes, matte, set_all
from harness import BlenderTest, module, new_scene, notes, render
from node_cases import Sheet, squeezed

SIDE = 12
# The type, the vertical angles and the horizontal ones.
IES_LAYOUTS = {
    "one plane": (1, (0, 30, 60, 90), (0,)),
    "a quarter": (1, (0, 45, 90, 180), (0, 45, 90)),
    "a half, upwards": (1, (90, 130, 180), (90, 180, 270)),
    "a circle with no end": (1, (0, 60, 120, 180), (0, 90, 180, 270)),
    "type B": (2, (-90, 0, 40, 90), (0, 30, 90)),
    "type A": (3, (-60, 0, 60), (-70, 0, 20, 70)),
}


def ies_file(kind: int, vertical: tuple[int, ...], horizontal: tuple[int, ...]) -> str:
    candelas = np.random.default_rng(1).integers(5, 40, len(vertical) * len(horizontal))
    numbers = (1, -1, 1, len(vertical), len(horizontal), kind, 2, 0, 0, 0, 1, 1, 10, *vertical, *horizontal)
    return "IESNA:LM-63-2002\nTILT=NONE\n" + " ".join(map(str, (*numbers, *candelas))) + "\n"


def per_pixel(nodes: Nodes, values: Any) -> Any:
    """Three numbers for each pixel of a tile."""
    image = add_image(np.reshape(values, (SIDE, SIDE, 3)), is_float=True, space="Non-Color")
    return nodes.new("TexImage", image=image, interpolation="Closest")


class Versions(BlenderTest):
    def assert_tiles_agree(self, builders: dict[str, Any], frame: int = 1) -> None:
        """Each function is given nodes, and returns what its tile should show."""
        sheet = Sheet(len(builders), SIDE, 1)
        sheet.scene.frame_set(frame)
        card = add_mesh("plane", matte(), size=1, location=(0, 0, 1000)).data
        for place, build in enumerate(builders.values()):
            nodes = material_nodes()
            sheet.add(place, card, glowing(squeezed(nodes, build(nodes)), nodes))

        def fault(ours: Any, theirs: Any) -> str:
            error = np.abs(ours - theirs).max()
            return "" if error < 4e-3 and (theirs != 1).any() else f"off by {error:.3f}"

        self.assert_no_failures(sheet.failures(list(builders), fault))
        self.assertEqual(notes(), {})

    def assert_listed_if(self, is_listed: bool, surface: Any, words: str) -> None:
        add_mesh("uv_sphere", surface, smooth=True, location=(0, 0, 1))
        if is_listed:
            render()
            self.assert_noted(f"Material '{surface.name}'", words)
        else:
            self.assert_like_cycles()
            self.assertEqual(notes(), {})

    def test_the_edges_of_ies_tables(self) -> None:
        def shown(layout: Any) -> Any:
            def build(nodes: Nodes) -> Any:
                text = bpy.data.texts.new("")
                text.write(ies_file(*layout))
                directions = per_pixel(nodes, np.random.default_rng(2).normal(size=3 * SIDE**2))
                return nodes.new("TexIES", {"Vector": directions}, ies=text)

            return build

        self.assert_tiles_agree({name: shown(layout) for name, layout in IES_LAYOUTS.items()})

    def test_a_damaged_ies_file_is_left_for_the_engine(self) -> None:
        whole = ies_file(*IES_LAYOUTS["a quarter"])
        for text in (
            "",
            "TILT=INCLUDE\n",
            whole[:-9],
            whole.replace(" 45 ", " x "),
            whole.replace(" 4 3 ", " 0 3 "),
        ):
            self.assertEqual(module("ies_edges").with_repeated_edges(text), text)

    def test_the_width_of_a_bump(self) -> None:
        """The slope of a parabola is the greater the further ahead it is measured."""
        sheet, nodes = Sheet(1, 8, 256), material_nodes()
        x = nodes.new("SeparateXYZ", {0: nodes.new("UVMap")})
        height = nodes.new("Math", {0: x, 1: x}, operation="MULTIPLY")
        bump = nodes.new("Bump", {"Height": height, "Distance": 1})
        card = add_mesh("plane", matte(), size=1, location=(0, 0, 1000)).data
        sheet.add(0, card, glowing(squeezed(nodes, bump), nodes))
        np.testing.assert_allclose(sheet.tiles("EQUILUX"), sheet.tiles("CYCLES"), atol=0.01)

    @skipUnless(bpy.app.version >= (5, 3), "Blender 5.3 has them all")
    def test_function_nodes(self) -> None:
        pairs = np.array([(a, b, a - b) for a, b in itertools.product(range(-6, 6), repeat=2)])

        def shown(kind: str, output: int = 0, **modes: str) -> Any:
            def build(nodes: Nodes) -> Any:
                node, numbers = set_all(nodes.tree.nodes.new(kind), **modes), per_pixel(nodes, pairs)
                parts = nodes.new("SeparateXYZ", {0: numbers}).outputs
                for socket, part in zip(node.inputs, parts, strict=False):
                    nodes.feed(socket, numbers if socket.type == "VECTOR" else part)
                return node.outputs[output]

            return build

        builders = {
            f"{kind} {item.identifier}": shown(kind, operation=item.identifier)
            for kind in ("FunctionNodeBooleanMath", "FunctionNodeIntegerMath")
            for item in getattr(bpy.types, kind).bl_rna.properties["operation"].enum_items
            if item.identifier not in ("GCD", "LCM")
        }
        builders["a component"] = shown("FunctionNodeGetVectorComponent")
        builders |= {f"time {output}": shown("GeometryNodeInputSceneTime", output) for output in (0, 1)}
        self.assert_tiles_agree(builders, frame=7)

        new_scene(samples=1)
        add_stage()
        nodes = material_nodes()
        self.assert_listed_if(
            True, glowing(shown("FunctionNodeIntegerMath", operation="GCD")(nodes), nodes), "is not rendered"
        )

    def test_anisotropy_under_the_surface(self) -> None:
        is_new = bpy.app.version >= (5, 2)
        for forward in (0.7, -0.5) if is_new else (0.7,):
            with self.subTest(forward):
                new_scene(samples=192)
                add_stage()
                wax = {"Color": (0.4, 0.8, 0.5), "Radius": (1, 0.5, 0.3), "Scale": 0.1, "Anisotropy": forward}
                add_mesh(
                    "uv_sphere", material("SubsurfaceScattering", wax), smooth=True, location=(0, 0, 1.05)
                )
                self.assert_like_cycles()
                self.assertEqual("Anisotropy" in str(notes()), forward < 0 or not is_new)

    def test_rough_diffuse(self) -> None:
        new_scene()
        add_stage()
        clay = material("BsdfDiffuse", {"Color": (0.9, 0.9, 0.9), "Roughness": 1})
        self.assert_listed_if(bpy.app.version < (4, 3), clay, "a Diffuse BSDF with Roughness")

    @skipUnless(bpy.app.version >= (5, 3), "Blender 5.3 has it")
    def test_anisotropic_glass_is_listed(self) -> None:
        new_scene(samples=1)
        add_stage()
        self.assert_listed_if(
            True, material("BsdfGlass", {"Roughness": 0.4, "Anisotropy": 0.5}), "the anisotropy of the node"
        )

    def test_a_normal_map_on_a_displaced_surface(self) -> None:
        new_scene(samples=1)
        add_stage()
        nodes = material_nodes()
        nodes.output(nodes.new("Displacement", {"Height": nodes.new("TexNoise")}), "Displacement")
        nodes.owner.displacement_method, tilted = "DISPLACEMENT", nodes.new("NormalMap")
        if hasattr(tilted, "base"):
            tilted.base = "ORIGINAL"
        add_mesh("uv_sphere", glowing(tilted, nodes))
        render()
        self.assertEqual("Cycles starts from the original" in str(notes()), bpy.app.version >= (5, 0))

    def test_a_second_blender_decodes_what_python_has_no_libraries_for(self) -> None:
        new_scene()
        image = add_image(np.random.default_rng(1).uniform(size=(4, 6, 3)))
        image.colorspace_settings.name = "ACEScg"
        read, files = module("images").read_image, module("image_files")
        usual = read(image)[""]
        self.enterContext(mock.patch.object(files, "_library", side_effect=ImportError))
        np.testing.assert_allclose(read(image)[""].texels, usual.texels, atol=2e-3)
        self.enterContext(
            mock.patch.object(module("second_blender"), "_SCRIPT", "raise SystemExit('not today')")
        )
        self.assertRegex(read(image)[""].notes[0], "is read as sRGB, since .* not today")
