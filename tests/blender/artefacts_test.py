"""Where Cycles' picture has an artefact, the pictures differ and a warning says why."""

from typing import Any

import bpy
from building import (
    add_camera,
    add_lamp,
    add_mesh,
    add_object,
    add_stage,
    material,
    matte,
    set_all,
)
from harness import BlenderTest, errors, new_scene, notes, render

_OVERLAPS = "faces in the same place"


def _noted(words: str) -> list[str]:
    return sorted(subject for subject, texts in notes().items() if any(words in text for text in texts))


def _add_card(x: float, y: float = 0, alpha: float = 0.5) -> Any:
    paint = material("BsdfPrincipled", {"Alpha": alpha})
    return add_mesh("plane", paint, location=(x, y, 1.1), rotation=(1.5707964, 0, 0))


class Overlaps(BlenderTest):
    def test_boxes_that_share_part_of_a_side(self) -> None:
        new_scene()
        add_stage()
        add_mesh("cube", matte(), location=(-0.4, 0, 0))
        other = add_mesh("cube", matte(), location=(0.4, 0, 0), scale=(1, 0.8, 1))
        self.assertGreater(errors(render().colour, render("CYCLES").colour)[1], 0.2)
        self.assertEqual(_noted(_OVERLAPS), ["Object 'Cube'", "Object 'Cube.001'"])
        other.location.z = 0.0001
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_cards_through_each_camera(self) -> None:
        scene = new_scene(samples=1)
        add_stage()
        _add_card(-0.4)
        _add_card(0.4).rotation_euler.x *= -1
        scene.camera.location = (0, -3, 1.8)
        for scene.camera.data.type in ("PERSP", "ORTHO", "PANO"):
            with self.subTest(scene.camera.data.type):
                render()
                self.assertEqual(_noted(_OVERLAPS), ["Object 'Plane.001'", "Object 'Plane.002'"])

    def test_only_those_in_sight_are_named(self) -> None:
        scene = new_scene(samples=1)
        add_stage()
        for x in (-0.4, 0.4):
            _add_card(x)
            _add_card(x, y=-9)
        add_mesh("cube", matte(), location=(2, 0, 0.5), size=1)  # it stands on the floor
        screen = _add_card(0, y=-3, alpha=1)
        screen.scale = (1, 3, 1)
        render()
        self.assertEqual(notes(), {})
        screen.visible_camera = False
        render()
        self.assertEqual(len(_noted(_OVERLAPS)), 2)
        screen.visible_camera = True
        screen.data.materials[0] = material("BsdfPrincipled", {"Alpha": 0.5})
        render()
        self.assertEqual(len(_noted(_OVERLAPS)), 2)
        scene.camera.data.clip_start = 9
        render()
        self.assertEqual(notes(), {})

    def test_within_one_mesh_and_among_instances(self) -> None:
        new_scene(samples=1)
        floor = add_stage()
        floor.modifiers.new("Array", "ARRAY").relative_offset_displace = (0.25, 0, 0)
        render()
        self.assert_noted("Object 'Plane'", _OVERLAPS)
        floor.modifiers.clear()
        rugs = bpy.data.collections.new("Rugs")
        rugs.objects.link(set_all(bpy.data.objects.new("Rug", floor.data), scale=(0.2, 0.2, 1)))
        set_all(add_object("Instancer", None), instance_type="COLLECTION", instance_collection=rugs)
        render()
        self.assertEqual(_noted(_OVERLAPS), ["Object 'Plane'", "Object 'Rug'"])


class Shadowless(BlenderTest):
    def _add_roof(self, paint: Any) -> None:
        new_scene()
        add_camera((0, -6, 1.6), (0, 0, 0.3))
        add_mesh("plane", matte(), size=12)
        add_mesh("cube", paint(), location=(0, 0, 1.2), scale=(2, 2, 0.1)).visible_shadow = False

    def test_glass_under_a_sun(self) -> None:
        self._add_roof(lambda: material("BsdfGlass", {"Color": (1, 1, 1), "Roughness": 0}))
        sun = add_lamp("SUN", (1, 0, 3), energy=3, angle=0.3)
        self.assertLess(render().colour.mean(), 0.9 * render("CYCLES").colour.mean())
        self.assert_noted("Object 'Cube'", "Cycles adds the light that it refracts")
        sun.data.angle = 0
        self.assert_like_cycles()
        self.assertEqual(notes(), {})

    def test_a_solid_under_a_large_lamp(self) -> None:
        self._add_roof(matte)
        lamp = add_lamp("AREA", (0, 0, 3), energy=200, size=5)
        self.assertGreater(render().colour.mean(), 1.05 * render("CYCLES").colour.mean())
        self.assert_noted("Object 'Cube'", "all the light of a large lamp")
        lamp.data.cycles.use_multiple_importance_sampling = False
        self.assert_like_cycles()
        self.assertEqual(notes(), {})
