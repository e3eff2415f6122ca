"""The viewport, as far as it goes without a window.

Blender never calls view_update() or view_draw() in the background, and has no GPU there. So a handler passes
its real updates to the real methods, with stand-ins for the region and for the calls that draw.
"""

import gc
import sys
import time
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any
from unittest import mock

import bpy
import numpy as np
from building import Nodes, add_mesh, add_object, matte, set_all
from harness import HEIGHT, WIDTH, Array, BlenderTest, errors, module, new_scene, render


class Viewport(BlenderTest):
    def setUp(self) -> None:
        self.scene = new_scene(empty=False, samples=32)
        self.scene.equilux.viewport_samples = 32
        self.engine = mock.Mock(viewport=None, **{"get_preview_pixel_size.return_value": 1})
        self.methods = module("render_engine").EquiluxRenderEngine
        self.context = SimpleNamespace(
            region=SimpleNamespace(width=WIDTH, height=HEIGHT),
            space_data=next(
                area for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D"
            ).spaces[0],
        )
        self.look_through_camera()
        self.update(None, bpy.context.evaluated_depsgraph_get())
        bpy.app.handlers.depsgraph_update_post.append(self.update)
        self.addCleanup(bpy.app.handlers.depsgraph_update_post.remove, self.update)
        self.addCleanup(lambda: self.engine.viewport and self.engine.viewport.close())

    def update(self, _: Any, depsgraph: Any) -> None:
        self.methods.view_update(self.engine, self.context, depsgraph)

    def look_through_camera(self) -> None:
        camera, depsgraph = self.scene.camera, bpy.context.evaluated_depsgraph_get()
        self.context.region_data = SimpleNamespace(
            view_matrix=camera.matrix_world.inverted(),
            window_matrix=camera.calc_matrix_camera(depsgraph, x=WIDTH, y=HEIGHT),
            view_perspective="CAMERA",
            view_distance=10,
        )

    def draw_until(self, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while True:
            self.methods.view_draw(self.engine, self.context, bpy.context.evaluated_depsgraph_get())
            if is_done():
                return
            self.assertIsNotNone(self.engine.viewport.feed, self.engine.viewport.status)
            self.assertLess(time.monotonic(), deadline, self.engine.viewport.status)
            time.sleep(0.01)
            module("render_engine")._redraw_on_news(lambda: self.engine)

    def finished(self) -> Array:
        self.draw_until(lambda: self.engine.viewport.is_finished)
        return np.asarray(self.engine._draw.call_args.args[0][::-1, :, :3])

    def test_it_follows_edits_in_one_process_and_sends_only_new_meshes(self) -> None:
        cube, lamp = bpy.data.objects["Cube"], bpy.data.lights["Light"]
        colour = cube.active_material.node_tree.nodes["Principled BSDF"].inputs["Base Color"]

        def reshape() -> None:
            cube.data.vertices[0].co *= 2
            cube.data.update()

        def edit_in_edit_mode() -> None:
            bpy.context.view_layer.objects.active = cube
            bpy.ops.object.mode_set(mode="EDIT")
            bpy.ops.mesh.select_all(action="SELECT")
            bpy.ops.mesh.bevel(offset=0.6)

        def texture() -> None:
            nodes = Nodes(cube.active_material)
            place = nodes.new("TexCoord", object=bpy.data.objects["Light"]).outputs["Object"]
            nodes.feed(colour, nodes.new("TexChecker", {"Vector": place, "Scale": 0.5, "Color2": (0, 0, 0)}))

        def turn_what_the_texture_follows() -> None:
            bpy.data.objects["Light"].rotation_euler.x += 1

        def move_camera() -> None:
            self.scene.camera.location.z += 1
            self.look_through_camera()

        edits: list[tuple[Callable[[], object], int]] = [
            (lambda: setattr(cube, "location", (0, 1, 0)), 0),
            (lambda: setattr(colour, "default_value", (0.8, 0.1, 0.1, 1)), 0),
            (lambda: setattr(lamp, "energy", 2000), 0),
            (move_camera, 0),
            (texture, 0),
            (turn_what_the_texture_follows, 0),
            (reshape, 1),
            (lambda: add_mesh("cone", matte(), location=(1, -2, 0)), 1),
            (lambda: bpy.data.objects.remove(bpy.data.objects["Cone"]), 0),
            (edit_in_edit_mode, 1),
        ]
        before, child = self.finished(), self.engine.viewport.feed.engine
        for number, (edit, meshes) in enumerate(edits):
            with self.subTest(number), mock.patch.object(child, "send", side_effect=child.send) as send:
                edit()
                after = self.finished()
                self.assertEqual([call.args[0]["kind"] for call in send.call_args_list].count("mesh"), meshes)
                self.assertGreater(errors(after, before)[1], 0.1)
                before = after
        self.assertIs(self.engine.viewport.feed.engine, child)
        self.engine.tag_redraw.assert_called()
        self.assert_agrees(before, render().colour)

    def test_it_follows_hair_and_volumes(self) -> None:
        cube, world = bpy.data.objects["Cube"], Nodes(self.scene.world)
        hair = cube.modifiers.new("", "PARTICLE_SYSTEM").particle_system.settings
        set_all(hair, type="HAIR", count=200, hair_length=0.5, radius_scale=0.1, display_step=3)
        volume = add_object("Smoke", bpy.data.volumes.new(""))
        source = set_all(add_mesh("cube", location=(2, -2.5, 1)), hide_render=True)
        source.hide_set(True)
        smoke = set_all(
            volume.modifiers.new("", "MESH_TO_VOLUME"), object=source, voxel_amount=8, density=0.1
        )
        edits: list[Callable[[], object]] = [
            lambda: setattr(hair, "hair_length", 1.5),
            lambda: setattr(smoke, "density", 3),
            lambda: world.output(world.new("VolumeAbsorption", {"Density": 0.05}), "Volume"),
        ]
        before = self.finished()
        for number, edit in enumerate(edits):
            edit()
            after = self.finished()
            self.assertGreater(errors(after, before)[1], 0.2, number)
            before = after
        self.assert_agrees(before, render().colour)

    def test_only_what_shows_restarts_it(self) -> None:
        self.finished()
        cube, child = bpy.data.objects["Cube"], self.engine.viewport.feed.engine
        with mock.patch.object(child, "send", side_effect=child.send) as send:
            cube.select_set(False)
            self.scene.cursor.location.x = self.scene.view_settings.exposure = 1
            self.finished()
            cube.name = "Renamed"
            self.finished()
            send.assert_not_called()
            cube.location.x = 1
            self.finished()
            self.assertEqual([call.args[0]["kind"] for call in send.call_args_list], ["scene", "view"])

    def test_it_is_denoised_as_it_goes_and_starts_plain_after_a_change(self) -> None:
        def choose(*, denoise: bool, samples: int) -> None:
            set_all(self.scene.equilux, viewport_denoise=denoise, viewport_samples=samples)
            self.scene.update_tag()  # as the interface does

        choose(denoise=True, samples=1 << 20)
        self.draw_until(lambda: self.engine.viewport.feed)
        child, pictures = self.engine.viewport.feed.engine, list[dict[str, Any]]()

        def note_picture(seconds: float, receive: Any = child.receive) -> Any:
            message = receive(seconds)
            if message and message.header["kind"] == "picture":
                pictures.append(message.header)
            return message

        self.enterContext(mock.patch.object(child, "receive", note_picture))
        self.draw_until(lambda: sum(one["denoised"] for one in pictures) >= 2)
        self.assertFalse(pictures[0]["denoised"] or any(one["finished"] for one in pictures))
        choose(denoise=True, samples=2)
        clean = self.finished()
        for version in (1, 2):
            denoised = [one["denoised"] for one in pictures if one.get("version") == version]
            self.assertEqual(denoised, sorted(denoised), "noise has come back")
            self.assertEqual((denoised[0], denoised[-1]), (False, True))
        choose(denoise=False, samples=2)
        noisy = self.finished()
        choose(denoise=False, samples=128)
        exact = self.finished()
        self.assertLess(np.square(clean - exact).mean(), np.square(noisy - exact).mean())

    def test_an_unreadable_scene_is_shown_and_the_next_edit_starts_again(self) -> None:
        before, cube = self.finished(), bpy.data.objects["Cube"]
        with mock.patch.object(module("node_trees"), "_MOST_OUTPUTS", -1):
            cube.active_material.node_tree.update_tag()
            self.draw_until(lambda: self.engine.viewport.feed is None)
        self.assertIn("Stopped: material 'Material'", self.engine.update_stats.call_args.args[1])
        cube.select_set(False)
        self.assert_agrees(self.finished(), before)

    def test_it_says_that_it_has_no_studio_light(self) -> None:
        for uses_scene in (True, False):
            self.context.space_data.shading.use_scene_world_render = uses_scene
            self.draw_until(lambda: True)
            self.assertNotEqual("studio light" in self.engine.update_stats.call_args.args[1], uses_scene)

    def test_a_change_of_view_shows_a_whole_coarse_picture_first(self) -> None:
        self.context.region.width, self.context.region.height = 40 * WIDTH, 40 * HEIGHT
        self.draw_until(lambda: self.engine._draw.called)
        pixels = self.engine._draw.call_args.args[0]
        self.assertLess(pixels.shape[1], self.context.region.width)
        self.assertGreater(np.median(pixels[..., 0]), 0.04)

    def test_an_orthographic_view_sees_what_is_behind_its_eye(self) -> None:
        self.scene.camera.data.type = "ORTHO"
        self.look_through_camera()
        expected, view = render().colour, self.context.region_data
        # As in a viewport, the eye is at the pivot, and the view reaches as far behind it as in front.
        view.view_matrix.translation.z += 20
        view.window_matrix[2][2:] = (-2 / 1000, 0)
        self.assert_agrees(self.finished(), expected)

    def test_a_crash_is_shown_and_the_next_edit_starts_again(self) -> None:
        before, viewport = self.finished(), self.engine.viewport
        viewport.feed.engine.process.kill()
        self.draw_until(lambda: viewport.feed is None)
        cause = "ended with code 1" if sys.platform == "win32" else "was ended by a signal"
        self.assertIn(f"the engine {cause}", self.engine.update_stats.call_args.args[1])
        bpy.data.objects["Cube"].location.z += 0.001
        self.assert_agrees(self.finished(), before)

    def test_the_engine_ends_with_the_viewport(self) -> None:
        self.finished()
        process, self.engine.viewport = self.engine.viewport.feed.engine.process, None
        gc.collect()
        self.assertIsNotNone(process.wait(60))
