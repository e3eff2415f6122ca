"""Passes, transparency, shadow catchers and the denoiser."""

import json
import os

import bpy
import numpy as np
from building import add_mesh, add_stage, matte, set_all
from harness import BlenderTest, block_means, new_scene, render


class Film(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(samples=32)
        self.floor = add_stage()
        add_mesh("cube", matte((0.8, 0.2, 0.1)), size=1.5, location=(0, 0, 0.75), rotation=(0, 0, 0.5))

    def test_passes(self) -> None:
        self.scene.camera.data.lens = 24  # for some sky
        layer = bpy.context.view_layer
        set_all(layer, use_pass_z=True, use_pass_normal=True, use_pass_position=True)
        set_all(layer, use_pass_cryptomatte_object=True, use_pass_diffuse_color=True)
        theirs = render("CYCLES")
        names = ("albedo", "emitted", "direct", "indirect", "samples")
        set_all(layer.equilux, **{f"use_pass_{name}": True for name in names})
        ours = render()
        for name, channels in (("Depth", "Z"), ("Position", "XYZ"), ("Normal", "XYZ")):
            close = np.isclose(ours.layer(name, channels), theirs.layer(name, channels), rtol=0.02, atol=0.05)
            self.assertGreater(close.mean(), 0.95, name)
        colour = "Diffuse Color" if bpy.app.version >= (5, 0) else "DiffCol"
        self.assert_agrees(ours.layer("Albedo", "RGB"), theirs.layer(colour, "RGB"))
        light = sum(ours.layer(name, "RGB") for name in ("Emitted", "Direct", "Indirect"))
        np.testing.assert_allclose(light, ours.colour, atol=1e-3)
        np.testing.assert_equal(ours.layer("Samples", "X"), 32)
        ids = [picture.layer("CryptoObject00", "r") for picture in (ours, theirs)]
        self.assertGreater((ids[0] == ids[1]).mean(), 0.97)
        for key, text in theirs.attributes.items():
            if key.startswith("cryptomatte/") and key.endswith("/manifest"):
                self.assertEqual(json.loads(ours.attributes[key])["Cube"], json.loads(text)["Cube"])
                self.assertEqual(ours.attributes[key.replace("manifest", "name")], "ViewLayer.CryptoObject")
                break
        else:
            self.fail("Cycles wrote no manifest")

    def test_transparent_film_with_a_shadow_catcher(self) -> None:
        self.scene.render.film_transparent = self.floor.is_shadow_catcher = True
        ours, theirs = render(), render("CYCLES")
        self.assertLess(np.abs(block_means(ours.alpha) - block_means(theirs.alpha)).max(), 0.05)
        self.assertGreater(((ours.alpha > 0.4) & (ours.alpha < 0.9)).mean(), 0.02, "there is no shadow")
        self.assertLess(ours.alpha[-1, 0, 0], 0.05)

    def test_view_layers(self) -> None:
        self.scene.view_layers.new("Painted").material_override = matte((0.1, 0.7, 0.1))
        ours, theirs = render(), render("CYCLES")
        for layer in ("ViewLayer", "Painted"):
            self.assert_agrees(ours.layer("Combined", "RGB", layer), theirs.layer("Combined", "RGB", layer))

    def test_denoiser(self) -> None:
        self.scene.render.resolution_percentage = 200
        self.floor.data.materials[0] = matte((0.5, 0.5, 0.5))
        reference = render().colour
        set_all(self.scene.equilux, samples=1, seed=1)
        noisy = render().colour
        self.scene.equilux.denoise = True
        denoised = render().colour
        if np.array_equal(denoised, noisy) and not os.environ.get("EQUILUX_REQUIRE_DENOISER"):
            self.skipTest("there is no denoiser")
        self.assertLess(np.abs(denoised - reference).mean(), np.abs(noisy - reference).mean() / 2)
