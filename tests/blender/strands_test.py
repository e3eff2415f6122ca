"""Curves, particle hair and points, against Cycles. Most glow with what their nodes read."""

from typing import Any

import bpy
import numpy as np
from building import (
    add_curves,
    add_mesh,
    add_modifier,
    add_object,
    glowing,
    look_down,
    material,
    material_nodes,
    set_all,
    store,
)
from harness import BlenderTest, new_scene, notes, render


def showing(kind: str, output: str, **modes: Any) -> Any:
    nodes = material_nodes(output)
    value = nodes.new(kind, **modes).outputs[output]
    return glowing(nodes.new("VectorMath", {0: value}, operation="ABSOLUTE"), nodes)


def showing_three(kind: str, *outputs: str) -> Any:
    nodes = material_nodes(kind)
    node = nodes.new(kind)
    return glowing(nodes.new("CombineXYZ", dict(enumerate(node.outputs[one] for one in outputs))), nodes)


def add_hair(emitter: Any, paint: Any, **settings: Any) -> None:
    emitter.data.materials.append(paint)
    system = emitter.modifiers.new("", "PARTICLE_SYSTEM").particle_system
    set_all(system.settings, type="HAIR", count=50, use_advanced_hair=True, normal_factor=0.05)
    set_all(system.settings, material=len(emitter.data.materials), radius_scale=0.06, **settings)
    system.seed = len(emitter.data.materials)


class Strands(BlenderTest):
    def setUp(self) -> None:
        new_scene(samples=32).cycles_curves.shape = "THICK"
        look_down(8)

    def test_curves_with_their_attributes_and_instances(self) -> None:
        wavy = [(0.3 * np.sin(step), 0.3 * step, 0.03 * step) for step in range(9)]
        strands = [wavy, [(0.9, 0.3 * step, 0.0) for step in range(7)], [(0.4, 0.0, 0.0)]]
        materials = (
            showing("Attribute", "Color", attribute_name="by point"),
            showing("Attribute", "Color", attribute_name="by curve"),
            showing("TexCoord", "UV"),
            showing("TexCoord", "Generated"),
            showing_three("HairInfo", "Intercept", "Random", "Thickness"),
        )
        numbers = np.random.default_rng(1)
        for place, paint in enumerate(materials):
            curves = set_all(add_curves(strands, 0.25, paint), location=(1.5 * place - 3.6, 0.2, 0))
            store(curves.data, "by point", "POINT", numbers.random((17, 3)))
            store(curves.data, "by curve", "CURVE", numbers.random((3, 3)))
            store(curves.data, "root", "CURVE", numbers.random((3, 2)))
        grid = add_mesh("grid", x_subdivisions=1, y_subdivisions=1, location=(-3.5, -2.6, 0), size=1.2)
        set_all(grid, instance_type="VERTS", show_instancer_for_render=False)
        set_all(
            add_object("Copy", bpy.data.hair_curves[0]),
            parent=grid,
            rotation_euler=(0, 0, -1),
            scale=(0.6,) * 3,
        )
        made = set_all(add_curves(strands, 0.3, None), location=(2, -2.8, 0))
        add_modifier(made, materials[4], ("ResampleCurve", {"Count": 11}))
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_hair_shaders(self) -> None:
        colour = {"Color": (0.8, 0.4, 0.1)}
        materials = [material("BsdfHair", colour), material("BsdfHairPrincipled", colour)]
        for name, inputs in (
            ("MELANIN", {"Melanin": 0.3}),
            ("ABSORPTION", {"Absorption Coefficient": (2, 1, 0)}),
        ):
            nodes = material_nodes()
            materials.append(nodes.output(nodes.new("BsdfHairPrincipled", inputs, parametrization=name)))
        for place, paint in enumerate(materials):
            add_curves([[(2 * place - 3, step, 0) for step in range(-6, 7)]], 0.6, paint)
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_points(self) -> None:
        materials = (
            showing("Attribute", "Color", attribute_name="tint"),
            showing_three("PointInfo", "Random", "Radius"),
            showing("TexCoord", "Generated"),
        )
        for x, paint in zip((-2.6, 0, 2.6), materials, strict=True):
            grid = add_mesh("grid", x_subdivisions=2, y_subdivisions=2, location=(x, 0, 0), size=1.7)
            store(grid.data, "tint", "POINT", np.random.default_rng(1).random((9, 3)))
            add_modifier(grid, paint, ("MeshToPoints", {"Radius": 0.4}))
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_particle_hair(self) -> None:
        emitter = add_mesh("grid", glowing((0, 0, 9)), size=3, location=(-1, -0.5, 0), rotation=(0.3, 0, 0.2))
        set_all(emitter, scale=(1.5, 1.3, 1), show_instancer_for_render=False)
        paint = emitter.data.color_attributes.new("paint", "BYTE_COLOR", "CORNER")
        paint.data.foreach_set("color", np.tile([0.2, 0.7, 0.05, 1], len(paint.data)))
        children = {"child_type": "INTERPOLATED", "rendered_child_count": 2, "child_length": 0.6}
        add_hair(emitter, showing("TexCoord", "UV"), object_align_factor=(0.4, 0, 0), shape=0.6, **children)
        add_hair(emitter, showing("TexCoord", "Generated"), object_align_factor=(0, 0.3, 0), shape=-0.6)
        blunt = {"use_close_tip": False, "root_radius": 0.3, "tip_radius": 1}
        add_hair(
            emitter,
            showing("VertexColor", "Color", layer_name="paint"),
            object_align_factor=(0.2, -0.2, 0),
            **blunt,
        )
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_a_strand_that_is_not_finite_is_left_out_alone(self) -> None:
        strands = [[(x, -2.0, 0.0), (x, 0.0, 0.0), (x, 2.0, 0.0)] for x in (-2.0, 2.0)]
        strands[0][2] = (np.nan, 0, 0)
        add_curves(strands, 0.5, glowing((1, 1, 1)))
        bpy.context.scene.equilux.samples = 1
        left, right = np.hsplit(render().colour, 2)
        self.assertEqual((round(float(left.max()), 2), round(float(right.max()), 2)), (0.2, 1))
        self.assertEqual(notes(), {"Object 'Curves'": ["what has positions that are not finite is left out"]})
