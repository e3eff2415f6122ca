"""Each output of each of Blender's shader nodes, in each mode, against Cycles and pixel by pixel."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from building import (
    Nodes,
    add_camera,
    add_image,
    add_lamp,
    add_mesh,
    material_nodes,
    matte,
    set_all,
    world_nodes,
)
from harness import SCRATCH, Array, BlenderTest, new_scene, notes, render
from node_cases import Case, Sheet, cases_of, is_shader, node_kinds, squeezed

LEFT_OUT = (
    *("Script", "TexPointDensity", "BsdfRayPortal"),
    *("EeveeSpecular", "ShaderToRGB", "Squeeze", "UVAlongStroke"),  # which Cycles does not render either
    *("RadialTiling", "Raycast", "LightAccumulation", "LightIterInternalInput"),  # which came after 4.5
    *(("TexVoronoi",) if bpy.app.version >= (5, 0) else ()),
)
# These are rendered, but not quite as that Cycles does.
NOTED = ("SubsurfaceScattering",) if bpy.app.version < (4, 4) else ()
READ_THE_POINT = (
    *("AmbientOcclusion", "Attribute", "Bevel", "Bump", "CameraData", "Displacement", "Fresnel", "HairInfo"),
    *("LayerWeight", "LightFalloff", "LightPath", "NewGeometry", "NormalMap", "ObjectInfo", "ParticleInfo"),
    *("PointInfo", "Tangent", "TexCoord", "UVMap", "VectorDisplacement", "VectorTransform", "VertexColor"),
    *("VolumeInfo", "Wireframe"),
)
SIDE = 8
# Other inputs reach well past the values that they usually have.
RANGES: dict[str, tuple[float, float]] = {
    "Temperature": (500, 14000),
    "Wavelength": (360, 800),
    "Detail": (0, 4),
    "Exponent": (0.5, 3),
}
RANGES |= {"Mortar Size": (0, 0.2), "Brick Width": (0.2, 1), "Row Height": (0.1, 1), "Lacunarity": (0.5, 2.5)}
IES = """IESNA:LM-63-2002
TILT=NONE
1 -1 1 5 3 1 2 0 0 0
1 1 10
0 20 45 90 180
0 90 180
30 25 8 3 1
30 12 20 2 1
30 5 2 6 1
"""


def prepare(node: Any) -> None:
    """Gives it what is neither a socket nor a mode."""
    if hasattr(node, "image"):
        texels = np.random.default_rng(1).uniform(0.1, 1, (9, 7, 4))
        texels[[0, 1, -2, -1]] = texels[0]  # since Cycles blends a panorama's two poles
        node.image = bpy.data.images.get("Image") or add_image(texels, is_float=True)
        node.image.alpha_mode = "CHANNEL_PACKED"
    if hasattr(node, "color_ramp"):
        node.color_ramp.elements.new(0.3).color = (0.9, 0.1, 0.4, 0.2)
    if hasattr(node, "mapping"):
        for number, curve in enumerate(node.mapping.curves):
            curve.points.new(0.3 + 0.1 * number, 0.7 - 0.15 * number)
    if node.type == "TEX_IES":
        node.ies = bpy.data.texts.new("")
        node.ies.write(IES)
        node.filepath = str(SCRATCH / "lamp.ies")
        Path(node.filepath).write_text(IES)
    if node.type in ("NORMAL", "RGB"):
        node.outputs[0].default_value[:3] = (0.3, 0.5, 0.7)
    others: dict[str, Any] = {
        "projection_blend": 0.4,
        "squash": 0.7,
        "offset": 0.3,
        "offset_frequency": 3,
        "turbulence_depth": 4,
    }
    others |= {"attribute_name": "tint", "sun_size": 1, "sun_intensity": 1e-2}
    for name, value in others.items():
        if hasattr(node, name):
            setattr(node, name, value)


def glowing(nodes: Nodes, value: Any) -> Any:
    return nodes.output(nodes.new("Emission", {"Color": squeezed(nodes, value)}))


def emitters_cases(*others: str) -> list[Case]:
    """The coordinates, but for the tangent, which in Cycles is not a number there."""
    cases = [*cases_of("TexCoord"), *cases_of("NewGeometry")]
    cases = [case for case in cases if not any(case.modes.values()) and "Tangent" not in case.name]
    return cases + [Case(kind, 1 if kind == "LightFalloff" else 0, name=kind) for kind in others]


def show_in_tiles(nodes: Nodes, sheet: Sheet, cases: list[Case], place: Any) -> None:
    """One graph gives the case whose tile that place is in."""
    corner, shown = nodes.new("VectorMath", {0: place}, operation="FLOOR"), nodes.new("CombineXYZ")
    for number, case in enumerate(cases):
        prepare(node := nodes.new(case.kind, **case.modes))
        x, y, _ = sheet.place(number)
        away = nodes.new("VectorMath", {0: corner, 1: (x - 0.5, y - 0.5, 0)}, operation="DISTANCE")
        shown = nodes.new("Mix", {0: away, 4: node.outputs[case.output], 5: shown}, data_type="VECTOR")
    glowing(nodes, shown)


def differs(tolerance: float, share: float, of_contrast: float = 0) -> Callable[[Array, Array], str]:
    """By more than the tolerance, in more than that share of the pixels.

    The two engines put their samples in other places, so a part of the contrast around a pixel may be added.
    """

    def fault(ours: Array, theirs: Array) -> str:
        padded, side = np.pad(theirs, ((1, 1), (1, 1), (0, 0)), "edge"), len(theirs)
        around = [padded[y : y + side, x : x + side] for y in range(3) for x in range(3)]
        errors = np.abs(ours - theirs) - of_contrast * np.ptp(around, axis=0)
        # Cycles shows what is not a number as black.
        errors = np.nan_to_num(errors * (theirs != 0), nan=9).max(axis=2)
        if (theirs != 0).mean() < 0.5:
            return "Cycles shows nothing"
        worst, off = np.unravel_index(errors.argmax(), errors.shape), (errors > tolerance).mean()
        return (
            f"{off:.0%} differ, as {ours[worst].round(3)} for {theirs[worst].round(3)}" if off > share else ""
        )

    return fault


class EveryNode(BlenderTest):
    def setUp(self) -> None:
        new_scene(samples=1)
        self.kinds = [kind for kind in node_kinds() if kind not in LEFT_OUT]

    def test_only_the_listed_nodes_are_left_out(self) -> None:
        add_camera()
        kinds = node_kinds()
        for kind in kinds:
            nodes = material_nodes(kind)
            prepare(node := nodes.new(kind))
            if kind == "TexSky":
                continue  # which takes long to bake, and has tests of its own
            if kind == "RadialTiling":  # which Blender 5 would work out itself if it were constant
                nodes.feed(node.inputs[0], nodes.new("TexCoord"))
            is_volume = node.outputs[0].name == "Volume"
            add_mesh("plane", nodes.output(node, "Volume" if is_volume else "Surface"))
        render()
        noted = {subject.split("'")[1] for subject in notes() if subject.startswith("Material")}
        self.assertEqual(noted, {*LEFT_OUT, *NOTED} & {*kinds})

    def failures_of_functions(self, cases: list[Case]) -> list[str]:
        """Each input is random, but the same all over a pixel, so where a sample falls does not matter."""
        sheet, generator = Sheet(len(cases), SIDE, 1), np.random.default_rng(len(cases))
        card = add_mesh("plane", matte(), size=1, location=(0, 0, 1000)).data

        @cache
        def randoms(_: int, least: float, most: float) -> Any:
            texels = generator.uniform(least, most, (SIDE, SIDE, 4))
            texels[0] = np.rint(texels[0]).clip(least, most) + 0  # for zeros, and for equal inputs
            image = add_image(texels, is_float=True, space="Non-Color")
            image.name = "Inputs"
            return image

        for place, case in enumerate(cases):
            nodes = material_nodes()
            prepare(node := nodes.new(case.kind, **case.modes))
            for number, socket in enumerate(one for one in node.inputs if one.enabled):
                is_share = socket.type == "RGBA" or "Factor" in socket.bl_idname
                limits = RANGES.get(socket.name, (0, 1.2) if is_share else (-2.5, 2.5))
                source = nodes.new("TexImage", image=randoms(number, *limits), interpolation="Closest")
                nodes.feed(socket, source.outputs["Alpha" if socket.type == "VALUE" else "Color"])
            sheet.add(place, card, glowing(nodes, node.outputs[case.output]))
        return sheet.failures([case.name for case in cases], differs(4e-3, 1 / SIDE**2))

    def test_functions(self) -> None:
        kinds = [
            kind for kind in self.kinds if kind not in (*READ_THE_POINT, "TexSky") and not is_shader(kind)
        ]
        cases = [case for kind in kinds for case in cases_of(kind)]
        self.assertGreater(len(cases), 500)
        # Blender takes longer over each node the more materials there are.
        batches = [cases[first : first + 144] for first in range(0, len(cases), 144)]
        self.assert_no_failures([line for batch in batches for line in self.failures_of_functions(batch)])

    def test_nodes_that_read_the_point(self) -> None:
        cases = [case for kind in READ_THE_POINT for case in cases_of(kind)]
        # Textures read it too, unless they are given a vector.
        textures = [
            kind for kind in self.kinds if kind.startswith("Tex") and kind not in ("TexCoord", "TexSky")
        ]
        cases += [Case(kind, 0, name=f"{kind} with no vector") for kind in textures]
        sheet = Sheet(len(cases), 12, 32)
        shape = {"major_segments": 10, "minor_segments": 6, "major_radius": 0.25, "minor_radius": 0.2}
        mesh = add_mesh("torus", matte(), smooth=True, location=(0, 0, 1000), **shape).data
        mesh.attributes.new("tint", "FLOAT_COLOR", "POINT").data.foreach_set(
            "color", [abs(part) for vertex in mesh.vertices for part in (*vertex.co, vertex.co.x + 0.5)]
        )
        mesh.attributes.default_color_name, sheet.scene["tint"] = "tint", (0.2, 0.7, 0.4)
        for place, case in enumerate(cases):
            nodes = material_nodes()
            prepare(node := nodes.new(case.kind, **case.modes))
            if hasattr(node, "texture_mapping"):
                own = {"translation": (0.1, 0.3, 0), "rotation": (0.2, 0, 0.5), "scale": (0.3, 0.2, 0.4)}
                set_all(node.texture_mapping, vector_type="POINT", mapping_x="Z", mapping_z="X", **own)
            elif case.kind == "Wireframe":
                nodes.feed(node.inputs["Size"], 1.5 if node.use_pixel_size else 0.08)
            elif case.kind not in ("Bevel", "TexWhiteNoise", "TexIES"):
                generated = nodes.new("TexCoord").outputs["Generated"]
                for socket in node.inputs:
                    if socket.name not in ("Normal", "Filter Width"):
                        nodes.feed(socket, generated)
            nodes.owner.pass_index = 2
            tile = sheet.add(place, mesh, glowing(nodes, node.outputs[case.output]))
            set_all(tile, rotation_euler=(-0.6, 0.4, 0.3), scale=(1.1, 0.9, 1.3), color=(0.1, 0.5, 0.9, 0.3))
            tile.pass_index, tile["tint"] = 3, (0.9, 0.3)
        sheet.scene.world = world = bpy.data.worlds.new("")
        world.color = (1, 1, 1)  # as zero is shown, so that outlines add little noise
        sheet.camera.rotation_euler.z = 0.01
        self.assert_no_failures(sheet.failures([case.name for case in cases], differs(0.005, 0.08, 0.15)))

    def test_nodes_of_lamps(self) -> None:
        cases = emitters_cases("LightFalloff", "TexImage", "TexIES", "TexMagic")
        cases += [Case("ObjectInfo", output, name=f"ObjectInfo {output}") for output in (0, 1, 5)]
        cases += [case for case in cases_of("LightPath") if "Ray Length" in case.name]
        lamps: dict[str, dict[str, Any]] = {
            "SPOT": {"spot_size": 2.5, "energy": 400},
            "POINT": {"energy": 400},
        }
        lamps["AREA"] = {"size": 0.002, "energy": 40}
        for kind, settings in lamps.items():
            sheet = Sheet(len(cases), 8, 32)
            add_mesh("plane", matte((1, 1, 1)), size=100)
            x, y, _ = sheet.camera.location
            lamp = add_lamp(kind, (x, y, 4), (x + 0.5, y + 0.3, 0), **settings)
            nodes, lamp.color = Nodes(lamp.data), (0.2, 0.9, 0.5, 1)
            incoming = nodes.new("NewGeometry").outputs["Incoming"]
            reach = nodes.new("Math", {0: -4, 1: nodes.new("SeparateXYZ", {0: incoming}).outputs["Z"]})
            reach.operation = "DIVIDE"
            floor = nodes.new("VectorMath", {0: incoming, 1: reach, 2: (x, y, 4.5)}, operation="MULTIPLY_ADD")
            show_in_tiles(nodes, sheet, cases, floor)
            with self.subTest(kind):
                self.assert_no_failures(
                    sheet.failures([case.name for case in cases], differs(0.01, 0.05, 0.2))
                )

    def test_nodes_of_the_world(self) -> None:
        cases = emitters_cases("TexGradient", "TexEnvironment", "LightPath")
        sheet = Sheet(len(cases), 8, 16)
        set_all(sheet.camera, rotation_euler=(1.2, 0.2, 0.7)).data.lens = 24
        nodes, size = world_nodes(), (sheet.columns, sheet.columns, 0)
        window = nodes.new("TexCoord").outputs["Window"]
        show_in_tiles(
            nodes, sheet, cases, nodes.new("VectorMath", {0: window, 1: size}, operation="MULTIPLY")
        )
        self.assert_no_failures(sheet.failures([case.name for case in cases], differs(0.005, 0.03, 0.15)))

    def test_shaders(self) -> None:
        tested_elsewhere = ("Volume", "BsdfHair", "Subsurface")
        kinds = [kind for kind in self.kinds if is_shader(kind) and not kind.startswith(tested_elsewhere)]
        cases = [case for kind in kinds for case in cases_of(kind)]
        sheet = Sheet(len(cases), 8, 128)
        ball = add_mesh("uv_sphere", matte(), smooth=True, radius=0.45, location=(0, 0, 1000)).data
        nodes = world_nodes()
        prepare(sky := nodes.new("TexEnvironment"))
        nodes.output(nodes.new("Background", {"Color": sky}))
        values = {
            "Color": (0.8, 0.5, 0.2),
            "Base Color": (0.2, 0.5, 0.8),
            "Roughness": 0.4,
            "Anisotropy": 0.5,
        }
        values |= {"Coat Weight": 0.5, "Sheen Weight": 0.5, "Metallic": 0.3, "Transmission Weight": 0.3}
        for place, case in enumerate(cases):
            nodes = material_nodes()
            node = nodes.new(case.kind, **case.modes)
            for number, socket in enumerate(node.inputs):
                if socket.type == "SHADER":
                    nodes.feed(
                        socket,
                        nodes.new(("BsdfDiffuse", "BsdfAnisotropic")[number % 2], {0: (0.2, 0.4, 0.3)}),
                    )
                # The Anisotropy that Blender 5.3 gave Glass is listed instead; see versions_test.py.
                elif socket.name in values and (case.kind, socket.name) != ("BsdfGlass", "Anisotropy"):
                    nodes.feed(socket, values[socket.name])
            sheet.add(place, ball, nodes.output(node))

        def fault(ours: Array, theirs: Array) -> str:
            found, expected = (tile.reshape(2, 4, 2, 4, 3).mean(axis=(1, 3)) for tile in (ours, theirs))
            error = np.abs(found / expected - 1).max()
            return "" if error < 0.05 else f"a quarter is off by {error:.1%}"

        self.assert_no_failures(sheet.failures([case.name for case in cases], fault))
