"""Cameras, beside Cycles. The world's colour is its direction, so a pixel shows where it looks."""

from typing import Any

import bpy
import numpy as np
from building import add_camera, add_mesh, glowing, material_nodes, set_all, world_nodes
from harness import SCRATCH, Array, BlenderTest, Picture, new_scene, render


def positive(nodes: Any, vector: Any, scale: float) -> Any:
    inputs = {0: vector, 1: (scale,) * 3, 2: (0.5,) * 3}
    return nodes.new("VectorMath", inputs, operation="MULTIPLY_ADD")


class Cameras(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(samples=8)
        self.camera = add_camera((0.2, -1, 0.3), (0, 0, 0)).data
        nodes = world_nodes()
        nodes.output(nodes.new("Background", {"Color": positive(nodes, nodes.new("TexCoord"), 0.5)}))

    def add_room(self) -> None:
        """Its colour is the position."""
        nodes = material_nodes()
        add_mesh("cube", glowing(positive(nodes, nodes.new("NewGeometry"), 0.25), nodes), size=4)
        self.scene.cycles.max_bounces = self.scene.equilux.max_bounces = 0

    def assert_same_view(self, ours: Array, theirs: Array) -> None:
        """Edges are noisy."""
        self.assertGreater(theirs.std(), 0.02)
        self.assertGreater((np.abs(ours - theirs).max(axis=2) < 0.02).mean(), 0.94)
        self.assertLess(np.abs(ours.mean(axis=(0, 1)) - theirs.mean(axis=(0, 1))).max(), 0.004)

    def assert_view_like_cycles(self) -> None:
        self.assert_same_view(render().colour, render("CYCLES").colour)

    def test_every_kind_of_panorama(self) -> None:
        set_all(self.camera, type="PANO", shift_x=0.1, shift_y=-0.05, fisheye_fov=3.5, fisheye_lens=8)
        set_all(self.camera, latitude_max=1, longitude_min=-2)
        if hasattr(self.camera, "central_cylindrical_radius"):
            set_all(self.camera, central_cylindrical_range_u_min=-1, central_cylindrical_radius=2)
        for kind in self.camera.bl_rna.properties["panorama_type"].enum_items:
            with self.subTest(kind.identifier):
                self.camera.panorama_type = kind.identifier
                self.assert_view_like_cycles()

    def test_far_clip_and_pixels_that_are_not_square(self) -> None:
        self.add_room()
        set_all(self.camera, lens=15, clip_end=2.8, shift_x=0.1)
        self.scene.render.pixel_aspect_x = 1.5
        self.assert_view_like_cycles()

    def test_aperture_blades(self) -> None:
        bpy.data.worlds.remove(self.scene.world)
        self.scene.cycles.samples = self.scene.equilux.samples = 256
        add_mesh("ico_sphere", glowing((9, 9, 9)), radius=0.05, location=(0, 0, 0))
        dof = set_all(self.camera.dof, use_dof=True, focus_distance=100, aperture_fstop=0.1)
        set_all(dof, aperture_blades=3, aperture_rotation=0.4, aperture_ratio=0.7)
        self.assert_like_cycles()

    def test_stereo(self) -> None:
        self.add_room()
        self.scene.render.use_multiview = True
        settings = set_all(self.scene.render.image_settings, views_format="INDIVIDUAL")
        self.assertEqual(settings.file_format, "OPEN_EXR_MULTILAYER")
        set_all(self.camera.stereo, interocular_distance=0.6, convergence_distance=1.5, use_pole_merge=True)
        set_all(self.camera, lens=20, panorama_type="EQUIRECTANGULAR")
        for self.camera.type in ("PERSP", "PANO"):
            self.camera.stereo.use_spherical_stereo = self.camera.type == "PANO"
            pairs = []
            for self.scene.render.engine in ("EQUILUX", "CYCLES"):
                self.scene.render.filepath = str(SCRATCH / "pair")
                bpy.ops.render.render(write_still=True)
                pairs.append([Picture(SCRATCH / f"pair_{eye}.exr").colour for eye in "LR"])
            self.assertGreater(np.abs(pairs[1][0] - pairs[1][1]).mean(), 0.01)
            for ours, theirs in zip(*pairs, strict=True):
                self.assert_same_view(ours, theirs)
