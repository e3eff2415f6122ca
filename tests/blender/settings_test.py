"""Cycles' settings are the defaults, and `scene.equilux` overrules them."""

from typing import Any

import bpy
import numpy as np
from building import add_mesh, add_stage, material, matte, set_all
from harness import SCRATCH, BlenderTest, cycles_off, errors, module, new_scene, notes, render


class Options(BlenderTest):
    def setUp(self) -> None:
        bpy.ops.wm.read_homefile(use_factory_startup=True)
        self.scene, self.layer = bpy.context.scene, bpy.context.view_layer

    def options(self, *, viewport: bool = False, **more: Any) -> Any:
        return module("settings").render_options(self.scene, (8, 6), viewport=viewport, **more)

    def assert_options(self, expected: dict[str, str | None], *, viewport: bool = False) -> None:
        options = self.options(viewport=viewport)
        self.assertEqual({name: options.get(name) for name in expected}, expected)

    def set_cycles(self) -> None:
        self.scene.render.film_transparent = True
        cycles = set_all(self.scene.cycles, samples=40, preview_samples=5, time_limit=3, seed=6)
        set_all(cycles, adaptive_threshold=0.125, use_preview_denoising=True, film_transparent_glass=True)
        set_all(cycles, max_bounces=9, diffuse_bounces=1, glossy_bounces=2, transmission_bounces=3)
        set_all(cycles, transparent_max_bounces=4, sample_clamp_direct=7, sample_clamp_indirect=8)
        set_all(cycles, blur_glossy=0.5, caustics_reflective=False, film_exposure=2, filter_width=2.5)

    def test_each_of_cycles_settings_is_an_option(self) -> None:
        self.set_cycles()
        expected = {
            "size": "8x6", "spp": "40", "time": "3", "noise": "0.0625", "exposure": "0", "tonemap": "agx",
            "denoise": "true", "seed": "6", "exact": "false", "bvh": "usual", "max-depth": "10",
            "diffuse-bounces": "1", "glossy-bounces": "2", "transmission-bounces": "3",
            "transparent-bounces": "4", "clamp-direct": "7", "clamp": "8", "filter-glossy": "0.5",
            "regularise": "false", "no-reflective-caustics": "true", "no-refractive-caustics": "false",
            "film-exposure": "2", "filter": "blackman-harris", "filter-width": "2.5", "transparent": "true",
            "transparent-glass": "true",
        }  # fmt: skip
        self.assertEqual(self.options(), expected)
        self.assertEqual(module("convert_files").options_of(self.scene), expected | {"size": "1920x1080"})
        self.assert_options({"spp": "5", "denoise": "true", "time": None, "clamp": "8"}, viewport=True)
        self.scene.cycles.pixel_filter_type = "BOX"
        self.assert_options({"filter": "box", "filter-width": "1"})

    def test_an_overrule_counts_even_at_its_default_and_is_saved(self) -> None:
        self.set_cycles()
        own = set_all(self.scene.equilux, samples=256, time_limit=0, noise=0, denoise=False, seed=0, clamp=0)
        set_all(own, viewport_samples=64, viewport_denoise=False, max_bounces=12)
        set_all(own, regularise=False, transparent_glass=False)
        bpy.ops.wm.save_as_mainfile(filepath=str(SCRATCH / "scene.blend"), copy=True)
        bpy.ops.wm.open_mainfile(filepath=str(SCRATCH / "scene.blend"))
        self.scene = bpy.context.evaluated_depsgraph_get().scene_eval
        self.assert_options({"spp": "256", "time": None, "noise": None, "denoise": "false", "seed": "0"})
        self.assert_options({"max-depth": "13", "clamp": "0", "transparent-glass": "false"})
        self.assert_options({"filter-glossy": "0", "diffuse-bounces": "1"})
        self.assert_options({"spp": "64", "denoise": "false"}, viewport=True)

    def test_cycles_zeros(self) -> None:
        set_all(self.scene.cycles, samples=64, adaptive_threshold=0, preview_samples=0)
        self.assert_options({"noise": str(0.5 / 64), "time": None})
        self.assert_options({"spp": str(1 << 24)}, viewport=True)
        self.scene.cycles.use_adaptive_sampling = False
        self.assert_options({"noise": None})

    def test_a_layer_has_its_own_samples_and_denoising(self) -> None:
        self.scene.cycles.samples = 40
        other = set_all(self.scene.view_layers.new("Other"), samples=50)
        self.layer.samples, other.cycles.use_denoising = 30, False
        for rule, expected in {"USE": ["30", "50"], "BOUNDED": ["30", "40"], "IGNORE": ["40", "40"]}.items():
            self.scene.cycles.use_layer_samples = rule
            self.assertEqual([self.options(layer=one)["spp"] for one in (self.layer, other)], expected)
        self.assert_options({"denoise": "true"})
        self.layer.use = False
        self.assert_options({"denoise": "false"})
        self.scene.equilux.denoise = True
        self.assert_options({"denoise": "true"})

    def test_a_subset_of_the_samples(self) -> None:
        cycles = set_all(self.scene.cycles, samples=40, sample_offset=30)
        if hasattr(cycles, "use_sample_subset"):
            self.assert_options({"spp": "40", "seed": "0"})
            set_all(cycles, use_sample_subset=True, sample_subset_length=16)
            self.assert_options({"spp": "10"})
            cycles.sample_offset = 16
            self.assert_options({"spp": "16"})
        self.assertNotEqual(self.options()["seed"], "0")


class Pictures(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(empty=False, samples=2)

    def test_only_an_animated_seed_changes_with_the_frame(self) -> None:
        for self.scene.cycles.use_animated_seed in (False, True):
            first, second = [render().colour for self.scene.frame_current in (1, 2)]
            self.assertEqual(np.array_equal(first, second), not self.scene.cycles.use_animated_seed)

    def test_it_renders_while_cycles_is_off(self) -> None:
        expected = render().colour
        self.scene.cycles.seed = 1
        with cycles_off():
            np.testing.assert_allclose(render().colour, expected, atol=1e-3)
        self.assertRegex(notes()["Scene 'Scene'"][0], "Cycles' add-on is off")

    def test_the_engine_takes_the_ends_of_each_of_cycles_ranges(self) -> None:
        cycles, names = self.scene.cycles, module("property_table").TABLE["scene.cycles"].followed.split()
        ranges = [about for name in names if hasattr(about := cycles.bl_rna.properties.get(name), "hard_max")]
        set_all(self.scene.render, resolution_x=4, resolution_y=4)
        set_all(cycles, use_adaptive_sampling=True, pixel_filter_type="GAUSSIAN")
        for end in ("hard_min", "hard_max"):
            set_all(cycles, **{about.identifier: getattr(about, end) for about in ranges})
            self.assertTrue(np.isfinite(render().colour).all())

    def test_a_scene_is_like_cycles_with_the_files_bounces_clamp_and_film(self) -> None:
        scene = new_scene()
        add_stage().data.materials[0] = matte((0.9, 0.9, 0.9))
        add_mesh("cube", matte((0.9, 0.5, 0.5)), location=(-1, 1, 1.01))
        add_mesh("ico_sphere", material("BsdfGlass", {"Roughness": 0}), location=(1, -1, 1))
        bpy.data.lights["SUN"].angle = 1
        usual = render().colour
        cycles = set_all(scene.cycles, diffuse_bounces=0, transmission_bounces=1, sample_clamp_direct=0.5)
        set_all(cycles, caustics_refractive=False, film_exposure=1.5, pixel_filter_type="GAUSSIAN")
        found = render().colour
        self.assert_agrees(found, render("CYCLES").colour)
        self.assertGreater(errors(found, usual)[1], 0.3)
