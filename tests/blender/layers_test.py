"""What a view layer overrides and leaves out, and a mesh with no material, against Cycles."""

from typing import Any

import bpy
from building import (
    Nodes,
    add_camera,
    add_curves,
    add_lamp,
    add_mesh,
    add_modifier,
    animate,
    glowing,
    look_down,
    material_nodes,
    set_all,
)
from harness import BlenderTest, errors, new_scene, render


def add_haze(world: Any) -> None:
    nodes = Nodes(world)
    nodes.output(nodes.new("Emission", {"Color": (0.3, 0, 0), "Strength": 0.1}), "Volume")


def glowing_medium() -> Any:
    nodes = material_nodes()
    nodes.tree.nodes.remove(nodes.tree.nodes["Principled BSDF"])
    density = nodes.new("VolumeInfo").outputs["Density"]
    strength = nodes.new("Math", {0: density, 1: 0.3}, operation="MULTIPLY")
    return nodes.output(nodes.new("Emission", {"Strength": strength}), "Volume")


class Layers(BlenderTest):
    def assert_changes_as_in_cycles(self, *changes: dict[str, Any]) -> None:
        """Each is made to the view layer, on top of the last."""
        before = render().colour
        for change in changes:
            with self.subTest(*change):
                set_all(bpy.context.view_layer, **change)
                after = render().colour
                self.assertGreater(errors(after, before)[1], 0.2)
                self.assert_agrees(after, render("CYCLES").colour)
                before = after

    def test_the_world_and_its_volume_are_overridden_or_left_out(self) -> None:
        scene = new_scene(samples=8)
        look_down(4)
        add_mesh("plane", glowing((0.2, 0.4, 0.2)), size=3)
        other = Nodes(bpy.data.worlds.new("Other"))
        other.output(other.new("Background", {"Color": (0.1, 0.2, 0.9)}))
        self.assert_changes_as_in_cycles({"world_override": other.owner}, {"use_sky": False})
        add_mesh("plane", glowing((0.2, 0.2, 0.2)), size=9, location=(0, 0, -1))
        add_haze(scene.world)
        set_all(bpy.context.view_layer, world_override=None, use_sky=True, use_volumes=False)
        self.assert_agrees(render().colour, render("CYCLES").colour)
        self.assert_changes_as_in_cycles({"use_sky": False})

    def test_surfaces_hair_and_volumes_are_left_out_but_not_points(self) -> None:
        new_scene(samples=16)
        look_down(8)
        glow = glowing((0.6, 0.6, 0.6))
        add_mesh("plane", glow, location=(-2, 1.5, 0))
        add_curves([[(step / 4, 1.5, 0) for step in range(1, 16)]], 0.4, glow)
        add_modifier(
            add_mesh("plane", size=1, location=(-2, -1.5, 0)), glow, ("MeshToPoints", {"Radius": 0.4})
        )
        add_modifier(add_mesh("cube", location=(2, -1.5, 0)), glowing_medium(), ("MeshToVolume", {}))
        self.assert_changes_as_in_cycles({"use_volumes": False}, {"use_solid": False}, {"use_strand": False})

    def test_motion_blur_is_switched_off(self) -> None:
        scene = new_scene(samples=8)
        look_down(8)
        set_all(scene.render, use_motion_blur=True, motion_blur_shutter=1)
        animate(add_mesh("plane", glowing((1, 1, 1))), "location", (-4, 0, 0), (0, 0, 0), (4, 0, 0))
        self.assert_changes_as_in_cycles({"use_motion_blur": False})

    def test_no_material_and_an_empty_slot_against_a_low_sun(self) -> None:
        """There a gloss would be several times as bright as the rest."""
        new_scene(samples=4)
        add_camera((0, -5, 2.4), (0, 0, 0), lens=100)
        add_lamp("SUN", (0, 5, 2), energy=3)
        add_mesh("plane", size=8, location=(-4, 0, 0))
        add_mesh("plane", size=8, location=(4, 0, 0)).data.materials.append(None)
        self.assert_agrees(render().colour, render("CYCLES").colour)
