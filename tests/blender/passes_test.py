"""Cycles' passes, light groups and AOVs, beside its own."""

import bpy
import numpy as np
from building import add_lamp, add_mesh, add_stage, animate, glowing, material, material_nodes, set_all
from harness import BlenderTest, block_means, module, new_scene, notes, render


class Passes(BlenderTest):
    def setUp(self) -> None:
        self.scene, self.layer = new_scene(samples=64), bpy.context.view_layer
        self.floor = add_stage()
        self.scene.camera.data.lens = 28  # for some sky
        paint = material("BsdfPrincipled", {"Base Color": (0.8, 0.2, 0.1), "Roughness": 0.4, "Metallic": 0.5})
        self.cube = add_mesh("cube", paint, size=1.5, location=(0, 0, 0.75), rotation=(0, 0, 0.5))

    def ask_for(self, *switches: str) -> list[tuple[str, str]]:
        """Returns the names and channels of the passes."""
        for switch in switches:
            setattr(self.layer if hasattr(self.layer, switch) else self.layer.cycles, switch, True)
        return [(one.name, one.channels) for one in module("passes").passes_of(self.scene, self.layer)]

    def test_light_by_the_kind_of_lobe(self) -> None:
        self.scene.cycles.samples = self.scene.equilux.samples = 192
        bpy.data.lights[0].angle = 1.5
        add_mesh("cube", material("BsdfGlass", {"Roughness": 0.3}), size=1.8, location=(-2.3, -0.5, 1))
        add_mesh("cube", glowing((2, 1, 1)), size=1, location=(2, -1, 0.5))
        kinds = [
            f"{kind}_{part}"
            for kind in ("diffuse", "glossy", "transmission")
            for part in ("direct", "indirect", "color")
        ]
        names = [
            name
            for name, _ in self.ask_for(*(f"use_pass_{kind}" for kind in (*kinds, "emit", "environment")))
        ]
        ours, theirs = (
            [picture.layer(name, "RGB") for name in names] + [picture.colour]
            for picture in (render(), render("CYCLES"))
        )
        for layers in (ours, theirs):
            for light in (0, 1, 3, 4, 6, 7):
                layers[light] = layers[light] * layers[light // 3 * 3 + 2]
        np.testing.assert_allclose(
            sum(ours[index] for index in (0, 1, 3, 4, 6, 7, 9, 10)), ours[-1], atol=2e-3
        )
        for name, found, expected in zip(names, ours, theirs, strict=False):
            gap = np.abs(block_means(found) - block_means(expected)).max()
            self.assertLess(gap, 0.08 * block_means(expected).max() + 0.002, name)

    def test_data(self) -> None:
        self.cube.pass_index, self.floor.data.materials[0].pass_index = 7, 3
        set_all(self.scene.world.mist_settings, start=3, depth=9)
        self.scene.world.light_settings.distance = 2
        animate(self.cube, "location", (-0.3, 0, 0.75), (0, 0, 0.75), (0.1, 0, 1.2))
        self.scene.frame_set(1)
        kinds = ("mist", "uv", "vector", "object_index", "material_index", "ambient_occlusion")
        passes = self.ask_for("denoising_store_passes", *(f"use_pass_{kind}" for kind in kinds))
        ours, theirs = render(), render("CYCLES")
        self.assertEqual((len(passes), notes()), (9, {}))
        on_surface = theirs.layer("UV", "A")[..., 0] > 0.99
        for name, channels in passes:
            found, expected = ours.layer(name, channels)[on_surface], theirs.layer(name, channels)[on_surface]
            self.assertGreater(expected.std(), 0.05, name)
            self.assertGreater(
                np.isclose(found, expected, rtol=0.05, atol=0.08).all(axis=1).mean(), 0.92, name
            )

    def test_shadow_catcher(self) -> None:
        self.scene.render.film_transparent = self.floor.is_shadow_catcher = True
        self.ask_for("use_pass_shadow_catcher")
        ours, theirs = render(), render("CYCLES")
        self.assertLess(np.abs(block_means(ours.alpha) - block_means(theirs.alpha)).max(), 0.02)
        clear = theirs.alpha < 0.01
        self.assert_agrees(*(picture.layer("Shadow Catcher", "RGB") * clear for picture in (ours, theirs)))

    def test_light_groups_and_aovs(self) -> None:
        for name in ("Key", "Rest"):
            self.layer.lightgroups.add(name=name)
        add_lamp("POINT", (2, -2, 2), energy=200).lightgroup = "Key"
        for x, group in ((-2, "Key"), (2, "Rest")):
            add_mesh("cube", glowing((3, 1, 1)), size=0.8, location=(x, -1, 0.4)).lightgroup = group
        self.scene.world.lightgroup = "Rest"
        nodes = material_nodes()
        for name, kind, socket in (("Place", "COLOR", "Position"), ("Back", "VALUE", "Normal")):
            set_all(self.layer.aovs.add(), name=name, type=kind)
            nodes.new("OutputAOV", {kind.title(): nodes.new("NewGeometry").outputs[socket]}, aov_name=name)
        self.cube.data.materials[0] = nodes.owner
        ours, theirs = render(), render("CYCLES")
        for name in ("Combined_Key", "Combined_Rest"):
            self.assert_agrees(ours.layer(name, "RGB"), theirs.layer(name, "RGB"))
        for name, channels in (("Place", "RGBA"), ("Back", "X")):
            found, expected = ours.layer(name, channels), theirs.layer(name, channels)
            self.assertLess(expected.min(), -0.1)
            np.testing.assert_allclose(block_means(found), block_means(expected), atol=0.01)
