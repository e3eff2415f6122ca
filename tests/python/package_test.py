"""Tests of the installed package. wheel_test runs them."""

import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import equilux

SOURCE = Path(__file__).resolve().parents[2]
BALL = SOURCE / "scenes/check/ball.obj"
POINTS = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
TRIANGLES = [(0, 1, 2), (0, 2, 3)]
UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]


def square(**material: Any) -> equilux.Scene:
    """Under a white sky, a matte square fills the middle half of a square picture."""
    scene = equilux.Scene()
    scene.set_camera((0, 0, 2), (0, 0, 0), 90)
    scene.set_environment(1)
    scene.add_mesh(POINTS, TRIANGLES, name="square", uvs=UVS, specular=0, **material)
    return scene


def moved(x: float, y: float, z: float) -> Any:
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


class PackageTest(unittest.TestCase):
    session: equilux.Session

    @classmethod
    def setUpClass(cls) -> None:
        cls.session = equilux.Session(devices="native", size=(16, 16), spp=64)
        cls.addClassCleanup(cls.session.close)

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_a_loaded_model_gives_the_programs_bytes(self) -> None:
        scene = equilux.Scene.load(BALL, environment=1)
        picture = self.session.render(scene, eye=(0, 1, 4), max_depth=3, exact=True, tonemap="agx")
        self.assertEqual((picture.pixels.shape, picture.pixels.dtype), ((16, 16, 4), np.float32))
        self.assertEqual(picture.report["samples"], 16 * 16 * 64)
        command = [os.environ["EQUILUX_PROGRAM"], "render", str(BALL), "-q"]
        command += ["--environment=1", "--eye=0,1,4", "--max-depth=3", "--exact", "--tonemap=agx"]
        command += ["--size=16x16", "--spp=64", "--devices=native", "-o", "program.png", "-o", "program.exr"]
        subprocess.run(command, cwd=self.folder, check=True)
        for ending in "png", "exr":
            picture.save(self.folder / f"own.{ending}")
            own, programs = (self.folder / f"{name}.{ending}" for name in ("own", "program"))
            self.assertEqual(own.read_bytes(), programs.read_bytes())

    def test_a_frame_has_the_programs_bytes_so_that_it_can_resume_from_it(self) -> None:
        scene = equilux.Scene.load(BALL, environment=1)
        self.session.render(scene, turntable=4, frame=1).save(self.folder / "1.png")
        command = [os.environ["EQUILUX_PROGRAM"], "render", str(BALL), "--environment=1", "--size=16x16"]
        command += ["--spp=64", "--devices=native", "--turntable=4", "--resume", "-o", "#.png"]
        result = subprocess.run(command, cwd=self.folder, check=True, capture_output=True, text=True)
        self.assertIn("3 frames written, 1 skipped", result.stdout)
        self.assertNotIn("warning", result.stderr)

    def test_the_wheel_needs_no_library_but_those_of_every_system(self) -> None:
        package = Path(equilux.__file__).parent
        usual = {"ld-linux-x86-64", "ld-linux-aarch64", "libc", "libdl", "libgcc_s", "libm", "libpthread"}
        usual |= {"librt", "libstdc++", "libz"}
        for file in [*package.glob("_core*.so"), *package.glob("lib/equilux/*")]:
            listed = subprocess.run(["ldd", file], check=True, capture_output=True, text=True).stdout
            needed = {Path(line.split()[2]) for line in listed.splitlines() if "=>" in line}
            foreign = {path.name.split(".")[0] for path in needed if package.parent not in path.parents}
            self.assertLessEqual(foreign, usual, file)
        for library in ("libembree", "liblzma"):
            self.assertTrue(list(package.parent.glob(f"equilux-*/licenses/third-party/{library}*")), library)
        self.assertFalse(list(package.parent.glob("equilux*/**/libjbig*")), "it is under the GPL")

    def test_a_texture_lies_the_right_way_up_and_keeps_its_linear_colours(self) -> None:
        colours = np.array([[(0.5, 0, 0), (0, 0.2, 0)], [(0, 0, 1), (0.1, 0.1, 0.1)]])
        scene = square(colour_texture=equilux.Texture(colours, nearest=True))
        assert_allclose(self.session.render(scene).pixels[6:10:3, 6:10:3, :3], colours, atol=0.02)
        scene.set_material("square", colour_texture=np.full((1, 1, 3), 188, np.uint8), colour=(1, 1, 0))
        assert_allclose(self.session.render(scene).pixels[8, 8], (0.5, 0.5, 0, 1), atol=0.02)

    def test_a_texture_keeps_its_depth_and_may_be_a_file(self) -> None:
        def glow(texture: Any, strength: float = 1) -> Any:
            scene = square(colour=0, emission=strength, emission_texture=texture)
            return self.session.render(pickle.loads(pickle.dumps(scene))).pixels[8, 8, :3]

        assert_allclose(glow(np.array([[(40, 0.001, 0)]])), (40, 0.001, 0), rtol=0.01)
        assert_allclose(glow(np.full((1, 1), 100, np.uint16), 65535 * 12.92), 100, rtol=0.01)
        ends = np.array([[True, False, False, True]])
        self.assertGreater(glow(equilux.Texture(ends, cubic=True))[0], glow(ends)[0] + 0.03)
        (self.folder / "a.1001.pgm").write_bytes(b"P5 1 1 1000 \x03\xe8")
        assert_allclose(glow(self.folder / "a.<UDIM>.pgm"), 1, rtol=0.01)
        self.assertRaisesRegex(ValueError, "from 0 to 1", square, colour_texture=np.full((1, 1), 1.5))
        self.assertRaisesRegex(ValueError, "from 0 to", glow, np.full((1, 1), np.nan))

    def test_an_edited_scene_gives_the_bytes_of_one_that_was_built_so(self) -> None:
        scene = square(colour=0.2)
        untouched = scene.copy()
        before = self.session.render(scene).pixels
        scene.set_material("square", colour=(0.5, 0.25, 0))
        scene.set_transform("square", moved(1, 1, 0))
        scene.remove(scene.add_lamp("sun", 5))
        edited = self.session.render(scene).pixels
        assert_allclose(edited[[3, 10], [12, 5], :3], [(0.5, 0.25, 0), (1, 1, 1)], atol=0.02)
        self.assertEqual(scene.material("square")["colour"], (0.5, 0.25, 0))
        self.assertEqual((scene.objects, scene.materials), (["square"], ["square"]))
        assert_allclose(scene.bounds, [(0, 0, 0), (2, 2, 0)], atol=1e-5)

        built = square(colour=(0.5, 0.25, 0))
        built.set_transform("square", scene.transform("square"))
        alone = equilux.render(built, size=(16, 16), spp=64, devices="native")
        assert_array_equal(edited, alone.pixels)
        assert_array_equal(self.session.render(untouched).pixels, before)

    def test_a_lamp_lights_by_the_inverse_square(self) -> None:
        scene = square(colour=1)
        scene.set_environment(0)
        scene.set_camera((0, 0, 2), (0, 0, 0), 1)
        lamp = scene.add_lamp("point", np.pi, position=(0, 0, 1))
        self.assertAlmostEqual(self.session.render(scene).pixels[8, 8, 0], 1, delta=0.01)
        scene.set_transform(lamp, moved(0, 0, 1))
        scene.set_intensity(lamp, 2 * np.pi)
        self.assertAlmostEqual(self.session.render(scene).pixels[8, 8, 0], 0.5, delta=0.01)

    def test_a_disc_lamp_lights_as_its_size_says(self) -> None:
        scene = square(colour=1)
        scene.set_environment(0)
        scene.set_camera((0, 0, 2), (0, 0, 0), 1)
        # On its axis, the irradiance is the intensity over the squared distance to the rim.
        scene.add_lamp("disc", np.pi, position=(0, 0, 1), direction=(0, 0, -1), radius=1)
        self.assertAlmostEqual(self.session.render(scene).pixels[:, :, 0].mean(), 0.5, delta=0.01)

    def test_the_matrices_project_a_point_to_its_pixel(self) -> None:
        scene = square(colour=0)
        scene.set_transform("square", moved(0.7, 0.4, -0.5) @ np.diag([0.2, 0.2, 0.2, 1]))
        scene.set_camera((1, 2, 4), (0, 0, 0), 30, up=(0.3, 1, 0))
        picture = self.session.render(scene, size=(96, 64), region=(30, 2, 60, 50))
        x, y, depth, w = picture.world_to_pixel @ (0.7, 0.4, -0.5, 1)
        shadow = 1 - picture.pixels[:, :, 0]
        centre = [np.average(index + 0.5, weights=shadow) for index in np.indices(shadow.shape)]
        assert_allclose((y / w, x / w), centre, atol=0.2)
        self.assertAlmostEqual(depth, np.dot((0.3, 1.6, 4.5), (1, 2, 4)) / np.sqrt(21))
        assert_allclose(picture.camera_to_world[:, 3], (1, 2, 4, 1))

    def test_other_threads_run_meanwhile_and_the_callback_can_stop_a_render(self) -> None:
        begun, answered = threading.Event(), threading.Event()
        partial: list[equilux.Picture] = []

        def answer() -> None:
            begun.wait()
            answered.set()

        def follow(progress: equilux.Progress) -> bool:
            begun.set()
            if progress.spp > 0 and answered.is_set():
                partial.append(self.session.partial_picture())
            return not partial

        threading.Thread(target=answer).start()

        # With so long an interval, only a released GIL lets the other thread run.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        picture = self.session.render(square(), spp=2**24, on_progress=follow)
        self.assertFalse(picture.complete)
        assert_allclose([partial[0].pixels[0, 0], picture.pixels[0, 0]], 1, atol=1e-3)

    def test_ctrl_c_stops_a_render_and_leaves_the_session_usable(self) -> None:
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            self.session.render(square(), size=(512, 512), spp=2**24)
        self.assertTrue(self.session.render(square()).complete)

    def test_bad_input_is_refused_by_name_and_changes_nothing(self) -> None:
        scene = square(roughness=0.25)
        refusals: list[tuple[str, Callable[[], object]]] = [
            ("no setting 'sp'", lambda: self.session.render(scene, sp=1)),
            ("--size: found '0'", lambda: self.session.render(scene, size=(0, 4))),
            ("scene's load", lambda: self.session.render(scene, camera="top")),
            ("no material 'round'", lambda: scene.set_material("round", metallic=1)),
            ("roughness: found 2", lambda: scene.set_material("square", metallic=1, roughness=2)),
            ("found 'shine'", lambda: scene.set_material("square", shine=1)),
            ("from 0 to 1", lambda: scene.set_material("square", colour_texture=np.full((2, 2), 255))),
            ("triangle's corner", lambda: scene.add_mesh(POINTS, [(0, 1, 4)])),
            ("integers", lambda: scene.add_mesh(POINTS, [(0, 1, -1)])),
            (r"expected \(N, 3\)", lambda: scene.add_mesh(UVS, TRIANGLES)),
            ("one for each", lambda: scene.add_mesh(POINTS, TRIANGLES, uvs=UVS[:3])),
            ("last column", lambda: scene.set_transform("square", moved(1, 0, 0).T)),
            ("not a lamp", lambda: scene.set_intensity("square", 1)),
        ]
        for message, call in refusals:
            with self.subTest(message), self.assertRaisesRegex(ValueError, message):
                call()
        self.assertEqual((scene.objects, scene.material("square")["metallic"]), (["square"], 0))
        self.assertRaises(FileNotFoundError, equilux.Scene.load, self.folder / "absent.glb")
        self.assertRaises(FileNotFoundError, self.session.render(scene).save, self.folder / "absent/a.png")

    def test_a_frame_has_depths_and_positions_that_reproject(self) -> None:
        scene = equilux.Scene.load(SOURCE / "tests/cli/slide.gltf")
        self.assertEqual(scene.animations, {"slide": 1, "pan": 1})
        scene.set_camera((2, 1, 3), (1, 0, 0), 8)
        picture = self.session.render(scene, frame=18, animation="slide", passes=["depth", "position"])
        depth, position = picture.passes["depth"], picture.passes["position"]
        self.assertEqual((depth.shape, depth.dtype), ((16, 16), np.float32))
        projected = np.pad(position, ((0, 0), (0, 0), (0, 1)), constant_values=1) @ picture.world_to_pixel.T
        assert_allclose(position[:, :, 2], 0, atol=1e-3)
        assert_allclose(projected[:, :, 2], depth, atol=1e-3)
        rows, columns = np.indices(depth.shape) + 0.5
        assert_allclose(projected[:, :, :2] / projected[:, :, 3:], np.dstack([columns, rows]), atol=0.1)

    def test_a_graph_is_built_edited_and_pickled(self) -> None:
        graph = equilux.Graph()
        where = graph.add("texture_coordinate")
        board = graph.add("checker", name="board", vector=where["uv"], scale=2)
        self.assertRaises(TypeError, iter, board)
        graph.surface = graph.add("emission", colour=board["colour"])
        scene = square(graph=graph)
        scene.set_graph_input("square", "board", "colour1", (0.5, 0, 0))
        scene.set_graph_input("square", "board", "colour2", (0, 0.25, 0))
        for copy in scene, pickle.loads(pickle.dumps(scene)):
            pixels = self.session.render(copy).pixels
            assert_allclose(pixels[5, 5, :3], (0.5, 0, 0), atol=1e-3)
            assert_allclose(pixels[5, 10, :3], (0, 0.25, 0), atol=1e-3)
        with self.assertRaisesRegex(ValueError, "plank"):
            scene.set_graph_input("square", "plank", "scale", 1)

    def test_the_example_makes_a_data_set(self) -> None:
        example = [sys.executable, str(SOURCE / "examples/multi_view.py"), str(BALL), str(self.folder)]
        subprocess.run([*example, "--views=3", "--side=33", "--spp=16", "--devices=native"], check=True)
        frames = json.loads((self.folder / "transforms.json").read_text())["frames"]
        self.assertEqual(len(frames), 3)
        for frame in frames:
            self.assertTrue((self.folder / f"{frame['file_path']}.png").exists())
            distance = np.linalg.norm(np.array(frame["transform_matrix"])[:3, 3])
            depth = np.load(self.folder / f"{frame['file_path']}_depth.npy")
            self.assertAlmostEqual(depth[16, 16], distance - 1, delta=0.05)


if __name__ == "__main__":
    unittest.main()
