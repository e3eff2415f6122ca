"""`equilux render shot.blend`, with this Python as its Blender."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
import OpenEXR
from building import (
    Nodes,
    add_camera,
    add_curves,
    add_image,
    add_lamp,
    add_mesh,
    glowing,
    material_nodes,
    set_all,
    store,
)
from harness import Array, BlenderTest, new_scene, render


def textured(colour: tuple[float, float, float]) -> Any:
    nodes = Nodes(bpy.data.materials.new("Paint"))
    image = add_image(np.array([[colour, (1, 1, 1)]]))
    nodes.feed(nodes.tree.nodes["Principled BSDF"].inputs["Base Color"], nodes.new("TexImage", image=image))
    return nodes.owner


def sliding_square() -> Any:
    """It is seen from above, in a picture of 8x4 pixels, and frame N has it in column N."""
    scene = new_scene(samples=1)
    set_all(scene.render, resolution_x=8, resolution_y=4)
    set_all(scene, frame_start=2, frame_end=4, frame_current=3)
    add_camera((4, 0, 5), (4, 0, 0), type="ORTHO", ortho_scale=8).rotation_euler = (0, 0, 0)
    square = add_mesh("plane", glowing((1, 1, 1)), size=1)
    square.scale.y = 10
    square.driver_add("location", 0).driver.expression = "frame + 0.5"
    return square


def column_of(picture: Array) -> int:
    return int(picture.sum(axis=(0, 2)).argmax())


class BlendFilesTest(BlenderTest):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.temporary = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tearDown(self) -> None:
        self.assertEqual(list(self.temporary.iterdir()), [])
        self.assertEqual(self.blenders(), [])

    def blenders(self) -> list[str]:
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):  # it has just ended
                found += [path.parent.name] if bytes(self.temporary) in path.read_bytes() else []
        return found

    def save(self, name: str = "shot.blend") -> str:
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "saved.blend"), copy=True)
        (self.folder / "saved.blend").rename(self.folder / name)
        return f"./{name}"

    def start(self, *words: str, blender: str = sys.executable) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [os.environ["EQUILUX_PROGRAM"], "render", *words, "--devices", "native"],
            cwd=self.folder,
            env=os.environ | {"EQUILUX_BLENDER": blender, "TMPDIR": str(self.temporary)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.addCleanup(process.kill)
        return process

    def equilux(self, *words: str, code: int = 0, blender: str = sys.executable) -> str:
        process = self.start(*words, blender=blender)
        said, _ = process.communicate()
        self.assertEqual(process.returncode, code, said)
        return said

    def picture(self, name: str = "out.exr") -> Array:
        with OpenEXR.File(str(self.folder / name)) as source:
            channels = source.channels()
            return np.array((channels.get("RGBA") or channels["RGB"]).pixels, np.float32)

    def test_it_is_the_picture_that_the_extension_renders(self) -> None:
        scene = new_scene(samples=8)
        set_all(scene.render, resolution_x=64, resolution_y=48, resolution_percentage=50)
        set_all(scene.equilux, max_bounces=1)
        set_all(scene.cycles, seed=5, film_exposure=0.5, pixel_filter_type="GAUSSIAN")
        scene.render.film_transparent = scene.render.use_motion_blur = True
        scene.world = set_all(bpy.data.worlds.new("World"), color=(0.1, 0.2, 0.3))
        add_camera(shift_x=0.1)
        add_lamp("AREA", (2, -2, 4), energy=200, shape="RECTANGLE", size=2, size_y=0.2)
        add_mesh("plane", textured((1, 0, 0)), size=4)
        cube = add_mesh("cube", textured((0, 0, 1)), location=(0, 0, 1))
        set_all(cube.modifiers.new("Smooth", "SUBSURF"), levels=0, render_levels=2)
        add_mesh("cube", size=3).hide_render = True
        scene.cycles.use_fast_gi = True
        fur, fog = material_nodes("Fur"), Nodes(scene.world)
        strand = add_curves(
            [[(2, 0, 0), (2, 0, 1), (2, 0, 2)]], 0.3, fur.output(fur.new("BsdfHairPrincipled", model="HUANG"))
        )
        store(strand.data, "velocity", "POINT", [(30, 0, 0)] * 3)
        ball = fog.new("TexGradient", gradient_type="SPHERICAL")
        ball.texture_mapping.scale = (0.4, 0.4, 0.4)
        fog.output(fog.new("VolumeScatter", {"Density": ball.outputs["Fac"]}), "Volume")
        said = self.equilux(self.save("-a 'b' \"c\" $(d) \u00e9\udcff.blend"), "-o", "out.exr")
        self.assertIn("32x24, 8 spp", said)
        self.assertIn("Material 'Fur': Huang's hair is rendered with", said)
        self.assertIn("Scene 'Scene': Fast GI Approximation is ignored", said)
        expected = render()
        self.assertEqual(expected.alpha.min(), 0)
        # With the same seed and so few samples, any other setting would give other noise.
        np.testing.assert_allclose(self.picture(), np.dstack([expected.colour, expected.alpha]), atol=2e-3)

    def test_each_frame_has_its_own_motion_blur(self) -> None:
        sliding_square()
        set_all(bpy.context.scene.render, use_motion_blur=True, motion_blur_shutter=2)
        self.equilux(self.save(), "--frames", "2", "--spp", "1024", "-o", "#.exr")
        self.equilux(self.save(), "--frames", "3", "--spp", "1024", "--shutter", "0.5", "-o", "#.exr")
        for frame in (2, 3):
            expected = np.zeros(8)
            expected[frame - 1 : frame + 2] = (0.25, 0.5, 0.25)
            np.testing.assert_allclose(self.picture(f"{frame}.exr").mean(axis=(0, 2)), expected, atol=0.02)

    def test_its_light_groups_and_aovs_are_passes(self) -> None:
        square, layer = sliding_square(), bpy.context.view_layer
        for name in ("Key", "Unused"):
            layer.lightgroups.add(name=name)
        square.lightgroup = "Key"
        add_mesh("plane", glowing((2, 2, 2)), size=1, location=(0.5, 0.5, 0))
        set_all(layer.aovs.add(), name="Tint", type="COLOR")
        Nodes(square.data.materials[0]).new("OutputAOV", {"Color": (0.25, 0.5, 4)}, aov_name="Tint")
        self.equilux(self.save(), "--filter", "box", "--passes", "groups,aov_Tint", "-o", "out.exr")
        with OpenEXR.File(str(self.folder / "out.exr")) as source:
            passes = {name: channel.pixels for name, channel in source.channels().items()}
        self.assertEqual(column_of(self.picture()), 3)
        self.assertGreater(self.picture()[:, 0].max(), 1)
        np.testing.assert_allclose(passes["group_Key"].mean(axis=(0, 2)), np.arange(8) == 3, atol=1e-3)
        self.assertEqual(passes["group_Unused"].max(), 0)
        np.testing.assert_allclose(passes["aov_Tint"][:, 3], [(0.25, 0.5, 4, 1)] * 4, atol=1e-3)
        self.assertEqual(passes["aov_Tint"][:, 0].max(), 0)

    def test_options_overrule_the_file(self) -> None:
        sliding_square()
        scene = bpy.context.scene
        own, other = scene.camera, add_camera((3, 0, 5), (3, 0, 0), type="ORTHO", ortho_scale=8)
        set_all(other, name="Left", rotation_euler=(0, 0, 0), hide_render=True)
        scene.camera = own
        set_all(scene.view_settings, view_transform="Filmic", exposure=-2)
        scene.render.film_transparent = True
        self.equilux(self.save(), "-o", "own.png", "-o", "own.exr")
        self.assertEqual((column_of(self.picture("own.exr")), self.picture("own.exr").shape), (3, (4, 8, 4)))
        options = ["--size", "16", "--spp", "2", "--transparent=false", "--camera", "Left"]
        self.assertIn("16x8, 2 spp", self.equilux("shot.blend", *options, "-o", "out.exr"))
        self.assertEqual((column_of(self.picture()) // 2, self.picture().shape), (4, (8, 16, 3)))

        set_all(scene.view_settings, view_transform="Standard", exposure=0)
        self.equilux(self.save(), "--tonemap", "filmic", "--exposure", "-2", "-o", "given.png")
        self.assertEqual((self.folder / "given.png").read_bytes(), (self.folder / "own.png").read_bytes())

    def test_one_blender_plays_the_frames_and_its_markers(self) -> None:
        sliding_square()
        scene = bpy.context.scene
        scene.timeline_markers.new("First", frame=0).camera = scene.camera
        other = add_camera((2, 0, 5), (2, 0, 0), type="ORTHO", ortho_scale=8)
        scene.timeline_markers.new("Cut", frame=4).camera = set_all(other, rotation_euler=(0, 0, 0))
        counter = self.folder / "counter"
        counter.write_text(f'#!/bin/sh\necho started >>starts\nexec "{sys.executable}" "$@"\n')
        counter.chmod(0o755)
        self.equilux(self.save(), "-o", "#.exr", blender=str(counter))
        columns = {path.name: column_of(self.picture(path.name)) for path in self.folder.glob("*.exr")}
        self.assertEqual(columns, {"2.exr": 2, "3.exr": 3, "4.exr": 6})
        self.assertEqual((self.folder / "starts").read_text(), "started\n")
        said = self.equilux("shot.blend", "--frames", "1-3", "--resume", "-o", "#.exr")
        self.assertIn("1 frame written, 2 skipped", said)

    def test_a_checkpoint_resumes_until_a_texture_changes(self) -> None:
        new_scene(samples=1)
        add_mesh("cube", textured((1, 0, 0)))
        image = bpy.data.images["Image"]
        image.save(filepath=str(self.folder / "paint.png"))
        image.unpack(method="REMOVE")
        set_all(image, filepath=str(self.folder / "paint.png"), source="FILE")
        words = [self.save(), "--checkpoint", "saved", "--resume", "-o", "out.exr"]
        self.assertIn("it has no camera, so its objects are framed", self.equilux(*words))
        self.assertGreater(np.ptp(self.picture()[..., 0] - self.picture()[..., 2]), 0.2)
        self.assertIn("resum", self.equilux(*words, "--spp", "2"))
        add_image(np.zeros((1, 2, 3))).save(filepath=str(self.folder / "paint.png"))
        self.assertIn("it holds another picture", self.equilux(*words, "--spp", "3", code=2))

    def test_no_script_is_run(self) -> None:
        square, proof = sliding_square(), self.folder / "ran"
        code = f"open({str(proof)!r}, 'w').close()"
        square.driver_add("location", 1).driver.expression = f"{code} or 100"
        text = set_all(bpy.data.texts.new("startup.py"), use_module=True)
        text.write(code)
        layer = bpy.context.view_layer
        bpy.context.scene.render.use_freestyle = True
        layer.freestyle_settings.mode = "SCRIPT"
        layer.freestyle_settings.modules.new().script = text
        self.assertIn("Scripts: they are not run", self.equilux(self.save(), "-o", "out.exr"))
        self.assertFalse(proof.exists())
        self.assertEqual(column_of(self.picture()), 3)
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "shot.blend"), use_scripts=True)
        self.assertTrue(proof.exists(), "the file has no script that would run")
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "shot.blend"), use_scripts=False)

    def test_a_usd_keeps_its_camera_and_its_dome(self) -> None:
        scene = new_scene(samples=4)
        set_all(scene.render, resolution_x=12, resolution_y=8)
        set_all(scene, frame_end=1, world=bpy.data.worlds.new("World"))
        texels = np.broadcast_to(np.linspace(0, 1, 16)[:, None], (8, 16, 3))
        add_image(texels, is_float=True).save(filepath=str(self.folder / "dome.png"))
        nodes = Nodes(scene.world)
        dome = nodes.new("TexEnvironment", image=bpy.data.images.load(str(self.folder / "dome.png")))
        nodes.feed(nodes.tree.nodes["Background"].inputs["Color"], dome)
        add_camera()
        add_mesh("cube", glowing((0, 0, 0)), size=0.01)
        bpy.ops.wm.usd_export(filepath=str(self.folder / "shot.usdc"))
        self.equilux("shot.usdc", "--size", "12", "--spp", "4", "-o", "out.exr")
        np.testing.assert_allclose(self.picture(), render().colour, atol=0.02)
        dome.projection = "MIRROR_BALL"  # which only a graph can show
        said = self.equilux(self.save(), "-o", "dome.png", code=2)
        self.assertIn("dome.png is part of the scene", said)

    def test_usd_and_alembic_are_framed_and_lit_as_gltf_is(self) -> None:
        new_scene()
        add_mesh("cone", location=(1, 0, 0))
        add_mesh("cube", size=0.5, location=(-1, 1, 0))
        bpy.ops.export_scene.gltf(filepath=str(self.folder / "model.glb"))
        bpy.ops.wm.usd_export(filepath=str(self.folder / "model.usdz"))
        bpy.ops.wm.alembic_export(filepath=str(self.folder / "model.abc"), end=1, as_background_job=False)
        pictures = []
        for name in ("model.glb", "model.usdz", "model.abc"):
            self.equilux(name, "--size", "24x16", "--spp", "4", "--transparent", "-o", "out.exr")
            pictures.append(self.picture())
        for picture in pictures[1:]:
            np.testing.assert_allclose(picture[..., 3], pictures[0][..., 3], atol=0.26)
            self.assertGreater(picture[..., :3].max(), 0.2)

    def test_a_mesh_line_brings_the_objects_and_they_share_their_material(self) -> None:
        square = sliding_square()
        add_mesh("plane", glowing((0, 0, 0)), size=1, location=(0, 50, 0))
        add_mesh("plane", square.active_material, size=1, location=(-1.5, 0, 0)).scale.y = 10
        self.save()
        scene = "camera 4 9 0  4 0 0\nup 0 0 -1\northographic 4\nmesh shot.blend translate 2 0 0\n"
        scene += f"material {square.active_material.name} set Emission colour 0 2 0\n"
        (self.folder / "room.scn").write_text(scene)
        self.equilux("room.scn", "--size", "8x4", "--spp", "1", "--passes", "uv", "-o", "out.exr")
        with OpenEXR.File(str(self.folder / "out.exr"), separate_channels=True) as source:
            # The middle of the top row is 1.5 up a square that is 10 high.
            uv = [source.channels()[name].pixels[0, 5] for name in ("uv.U", "uv.V")]
        np.testing.assert_allclose(uv, (0.5, 0.35), atol=1e-4)
        np.testing.assert_allclose(
            self.picture()[0], np.outer([1, 0, 0, 0, 0, 1, 0, 0], (0, 2, 0)), atol=1e-3
        )

    def test_a_damaged_file_is_refused(self) -> None:
        sliding_square()
        path = self.folder / self.save()
        path.write_bytes(path.read_bytes()[:3000])
        self.assertIn("shot.blend: Blender cannot read it", self.equilux(path.name, "-o", "out.exr", code=2))

    def test_nothing_is_left_when_a_sequence_is_stopped_or_killed(self) -> None:
        sliding_square()
        self.save()
        for number, code in ((signal.SIGINT, 130), (signal.SIGKILL, -9)):
            process = self.start("shot.blend", "--frames", "0-9999", "-o", f"{number}-#.exr")
            while process.poll() is None and not (self.folder / f"{number}-0.exr").exists():
                time.sleep(0.02)
            self.assertEqual(len(self.blenders()), 1)
            process.send_signal(number)
            said, _ = process.communicate()
            self.assertEqual(process.returncode, code, said)
            if number == signal.SIGINT:
                self.assertIn("--resume does the rest", said)
                self.tearDown()
        deadline = time.monotonic() + 60
        while self.blenders() and time.monotonic() < deadline:
            time.sleep(0.02)
