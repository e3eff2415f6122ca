"""Lamps' shapes and rules, linking, holdouts and Indirect Only, beside Cycles."""

from typing import Any

import bpy
import numpy as np
from building import add_camera, add_lamp, add_mesh, glowing, material, matte, set_all, set_world
from harness import BlenderTest, block_means, new_scene, notes, render


def collection_of(*members: Any, state: str = "INCLUDE") -> Any:
    collection = bpy.data.collections.new("Linked")
    for member in members:
        collection.objects.link(member)
    for entry in collection.collection_objects:
        entry.light_linking.link_state = state
    return collection


class Lamps(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(samples=96)
        add_camera()
        set_world((0.03, 0.03, 0.03))
        self.floor = add_mesh("plane", matte(), size=12)

    def add_cube(self, x: float, surface: Any = None) -> Any:
        return add_mesh("cube", surface or matte(), size=0.9, location=(x, 0, 0.5), rotation=(0, 0, 0.5))

    def test_spheres_with_and_without_soft_falloff(self) -> None:
        for x, y, height, soft in ((-1.4, 0, 0.4, True), (1.4, 0, 0.4, False), (0, 2, 1.2, True)):
            add_lamp("POINT", (x, y, height), energy=25, shadow_soft_size=0.9, use_soft_falloff=soft)
        self.assert_like_cycles()

    def test_spots(self) -> None:
        add_lamp("SPOT", (-1, 0, 3), (-1, 0, 0), energy=300, spot_size=0.9, spot_blend=1).scale = (0.5, 2, 1)
        add_lamp(
            "SPOT", (1.3, 0, 3), (1.3, 0, 0), energy=100, spot_size=0.7, spot_blend=0, shadow_soft_size=0.4
        )
        self.assert_like_cycles()

    def test_spread_and_ellipses(self) -> None:
        add_lamp(
            "AREA", (-1.3, 0, 3), (-1.3, 0, 0), energy=6, shape="ELLIPSE", size=0.6, size_y=3, spread=0.1
        )
        add_lamp("AREA", (1, 0, 2), (1.2, 0, 0), energy=10, size=0.4, spread=1.4)
        add_lamp("AREA", (0, 2, 0.5), (0, 2.1, 0), energy=10, shape="RECTANGLE", size=3, size_y=1, spread=2.5)
        self.assert_like_cycles()

    def test_ray_visibility(self) -> None:
        self.scene.cycles.samples = self.scene.equilux.samples = 320
        # Each surface has one kind of lobe, since Cycles lets some of a hidden light into a mix of two.
        mirror = material("BsdfAnisotropic", {"Roughness": 0.35, "Color": (0.4, 0.4, 0.4)})
        add_mesh("plane", mirror, size=6, location=(0, -3, 0.01))
        for x, colour, flag in ((-1.5, (1, 0, 0), "diffuse"), (1.5, (0, 1, 0), "glossy")):
            lamp = add_lamp("POINT", (x, 1.5, 1.5), energy=80, color=colour, shadow_soft_size=0.5)
            setattr(lamp, f"visible_{flag}", False)
        seen = add_lamp("AREA", (0, 0, 1), (0, -6, 3), energy=2, color=(0.2, 0.2, 1), size=1)
        seen.visible_camera = True
        add_mesh("cube", glowing((1, 1, 2)), size=0.6, location=(0, -1.5, 0.4)).visible_diffuse = False
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_the_worlds_ray_visibility(self) -> None:
        set_world((0.6, 0.3, 0.1))
        self.scene.camera.data.lens = 24
        add_lamp("SUN", (-3, -2, 4), energy=1)
        self.add_cube(0, material("BsdfAnisotropic", {"Roughness": 0.2}))
        set_all(self.scene.world.cycles_visibility, camera=False, diffuse=False)
        self.assert_like_cycles()

    def test_no_shadow_negative_power_and_bounces(self) -> None:
        self.add_cube(0)
        add_lamp("POINT", (-2, 0, 1.5), energy=150, color=(1, 0.5, 0.2), use_shadow=False)
        add_lamp("SUN", (3, -2, 4), energy=3).data.cycles.max_bounces = 0
        add_lamp("SPOT", (1.5, -1, 3), (1.5, -1, 0), energy=-150, spot_size=0.8)
        self.assert_like_cycles()

    def test_light_and_shadow_linking(self) -> None:
        left, right = self.add_cube(-1), self.add_cube(1)
        red = add_lamp("POINT", (0, -3, 2), energy=300, color=(1, 0, 0), shadow_soft_size=0.5)
        red.light_linking.receiver_collection = collection_of(left)
        green = add_lamp("SUN", (3, 2, 2), energy=3, color=(0, 1, 0), angle=0.2)
        green.light_linking.blocker_collection = collection_of(right, state="EXCLUDE")
        blue = add_mesh("plane", glowing((0, 0, 4)), size=2, location=(0, -1, 3.5))
        blue.light_linking.receiver_collection = collection_of(self.floor, state="EXCLUDE")
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_holdouts_and_indirect_only(self) -> None:
        add_lamp("SUN", (-3, -2, 4), energy=3)
        self.add_cube(-1.6).is_holdout = True
        self.add_cube(-0.5, material("Holdout", {}))
        for x, switch in ((0.6, "holdout"), (1.7, "indirect_only")):
            cube = self.add_cube(x, glowing((1, 0.2, 0.2)))
            self.scene.collection.objects.unlink(cube)
            group = collection_of(cube)
            self.scene.collection.children.link(group)
            setattr(bpy.context.view_layer.layer_collection.children[group.name], switch, True)
        ours, theirs = render(), render("CYCLES")
        self.assert_agrees(ours.colour, theirs.colour)
        self.assertGreater((theirs.alpha == 0).mean(), 0.05)
        self.assertLess(np.abs(block_means(ours.alpha) - block_means(theirs.alpha)).max(), 0.02)
