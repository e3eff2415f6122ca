"""What data sets need of the installed package: cameras, passes, meshes and pickles. wheel_test runs them."""

import json
import os
import pickle
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from package_test import POINTS, SOURCE, TRIANGLES, UVS, moved, square

import equilux

EXPORTED = SOURCE / "tests/io/exported"
WIDTH, HEIGHT = 96, 64
CENTRES = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), axis=2) + 0.5
LENSES = [
    ([], False),
    ([-0.25, 0.07, 0.004, -0.003], False),
    ([0.3, -0.1, 0.002, 0.001, 0.02, 0.5, -0.05, 0.01, 0.004, -0.001, 0.003, 0.002], False),
    ([0.05, -0.02, 0.01, -0.002], True),
]


def room() -> equilux.Scene:
    """Every ray meets a sphere whose glow is its position, so that a picture shows what each pixel saw."""
    rows, columns = np.meshgrid(np.linspace(0, np.pi, 24), np.linspace(0, 2 * np.pi, 48), indexing="ij")
    points = np.stack([np.sin(rows) * np.cos(columns), np.cos(rows), np.sin(rows) * np.sin(columns)], 2)
    first = (48 * np.arange(23)[:, None] + np.arange(47)).reshape(-1, 1, 1)
    triangles = (first + np.array([(0, 1, 49), (0, 49, 48)])).reshape(-1, 3)
    scene = equilux.Scene()
    points = points.reshape(-1, 3)
    scene.add_mesh(5 * points, triangles, name="room", vertex_colours=(points + 1) / 2, unlit=1)
    return scene


def opencv_pose() -> tuple[Any, Any, Any]:
    """A rotation vector and a translation, and the world_to_camera that they make."""
    turn, shift, matrix = np.array([0.3, -0.5, 0.2]), np.array([0.2, -0.1, 0.4]), np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(turn)[0], shift
    return turn, shift, matrix


def warped(image: Any, flow: Any) -> Any:
    """The next picture, looked up where the flow leads."""
    places = (CENTRES - 0.5 + flow).astype(np.float32)
    return cv2.remap(image, places[:, :, 0], places[:, :, 1], cv2.INTER_LINEAR)


class DataSetTest(unittest.TestCase):
    session: equilux.Session

    @classmethod
    def setUpClass(cls) -> None:
        cls.session = equilux.Session(devices="native", size=(WIDTH, HEIGHT), spp=1, no_learning=True)
        cls.addClassCleanup(cls.session.close)

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_points_project_as_opencv_says(self) -> None:
        turn, shift, world_to_camera = opencv_pose()
        # The calibration is of a picture 20 times as large, and the bound is in its pixels.
        matrix = np.array([[1500.0, 0, 1010], [0, 1400, 600], [0, 0, 1]])
        for coefficients, fisheye in LENSES:
            scene = room()
            scene.set_pose(np.linalg.inv(world_to_camera), "opencv")
            scene.set_intrinsics((20 * WIDTH, 20 * HEIGHT), 1500, 1400, 1010, 600, coefficients, fisheye)
            picture = self.session.render(scene, passes=["position"], spp=64, devices="cpu", even=True)
            points = picture.passes["position"].reshape(-1, 1, 3).astype(np.float64)
            project: Any = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
            pixels = project(points, turn, shift, matrix, np.array(coefficients or [0.0] * 4))[0]
            assert_allclose(pixels.reshape(HEIGHT, WIDTH, 2), 20 * CENTRES, rtol=0, atol=0.01)
            # The device's rays are the host's.
            assert_allclose(picture.pixels[:, :, :3], (picture.passes["position"] / 5 + 1) / 2, atol=0.002)

    def test_a_list_of_views_gives_the_same_camera_in_either_axes(self) -> None:
        world_to_camera, coefficients = opencv_pose()[2], LENSES[1][0]
        scene = room()
        scene.set_pose(np.linalg.inv(world_to_camera), "opencv")
        scene.set_intrinsics((WIDTH, HEIGHT), 75, 70, 50, 30, coefficients)
        expected = self.session.render(scene, passes=["position"]).passes["position"]
        opengl = np.linalg.inv(world_to_camera) @ np.diag([1, -1, -1, 1])
        opengl[3] = 0, 0, 0, 1
        views = [
            {
                "world_to_camera": world_to_camera.tolist(),
                "axes": "opencv",
                "dist_coeffs": [coefficients],
                "K": [[75, 0, 50], [0, 70, 30], [0, 0, 1]],
            },
            {
                "transform_matrix": opengl.tolist(),
                **dict(zip(("k1", "k2", "p1", "p2"), coefficients, strict=True)),
            },
        ]
        common = {"w": WIDTH, "h": HEIGHT, "fl_x": 75, "fl_y": 70, "cx": 1, "cy": 30}
        file = self.folder / "views.json"
        file.write_text(json.dumps(common | {"frames": [view | {"cx": 50} for view in views]}))
        for frame in 0, 1:
            picture = self.session.render(room(), cameras=file, frame=frame, passes=["position"])
            assert_allclose(picture.passes["position"], expected, atol=1e-4)

    def test_where_a_lens_folds_over_the_picture_is_empty(self) -> None:
        scene = room()
        scene.set_intrinsics((WIDTH, HEIGHT), 60, distortion=[-0.4])
        picture = self.session.render(scene, passes=["depth"], spp=4, devices="cpu")
        # r - 0.4 r^3 reaches no further than this.
        beyond = np.linalg.norm(CENTRES - (WIDTH / 2, HEIGHT / 2), axis=2) - 60 * 0.6086
        for values in picture.pixels[:, :, :3].sum(axis=2), picture.passes["depth"]:
            self.assertTrue((values[beyond > 1] == 0).all() and (values[beyond < -1] > 0).all())

    def test_flow_warps_a_picture_onto_the_next(self) -> None:
        scene = room()
        scene.set_intrinsics((WIDTH, HEIGHT), 75, distortion=LENSES[1][0])
        after = scene.copy()
        after.set_pose(moved(0.1, 0, 0.2))
        turn = np.eye(4)
        turn[:3, :3] = cv2.Rodrigues(np.array([0.02, 0.05, 0.03]))[0]
        after.set_transform("room", turn)
        first = self.session.render(scene, passes=["flow"], next_scene=after, spp=64)
        second = self.session.render(after, spp=64)
        inner = np.s_[12:-12, 12:-12]
        self.assertGreater(np.abs(second.pixels - first.pixels)[inner].max(), 0.02)
        assert_allclose(warped(second.pixels, first.passes["flow"])[inner], first.pixels[inner], atol=0.002)

    def test_flow_follows_skins_and_morphs_to_the_next_frame(self) -> None:
        scene = equilux.Scene.load(EXPORTED / "rig.fbx")
        for name in "Arm", "Card":
            middle = scene.mesh(name).points.mean(axis=0)
            scene.set_camera(middle + np.array([1, 3, 1.5]), middle, 40)
            first, second = (
                self.session.render(scene, passes=["flow", "uv", "index"], frame=frame, fps=96)
                for frame in (7, 8)
            )
            flow, index = first.passes["flow"], first.passes["index"]
            # Away from edges and seams, a point keeps its texture coordinates.
            smooth = np.abs(cv2.Laplacian(second.passes["uv"], -1)).sum(axis=2) < 0.01
            inside = (index == first.indices[name]) & (warped(smooth.astype(np.float32), flow) > 0.999)
            self.assertGreater(np.abs(flow[inside]).max(), 0.5)
            assert_allclose(warped(second.passes["uv"], flow)[inside], first.passes["uv"][inside], atol=0.002)
            assert_array_equal(flow[index == 0], 0)

    def test_flow_with_nothing_to_lead_to_says_so(self) -> None:
        with self.assertWarnsRegex(RuntimeWarning, "no next frame"):
            assert_array_equal(self.session.render(square(), passes=["flow"]).passes["flow"], 0)

    def test_uvs_hold_under_a_mirror(self) -> None:
        for side in 1, -1:
            scene = square()
            scene.set_transform("square", np.diag([side, 1, 1, 1]))
            picture = self.session.render(scene, passes=["uv", "position"], size=(8, 8))
            x, y, _ = picture.passes["position"][2:6, 2:6].transpose(2, 0, 1)
            expected = np.stack([(side * x + 1) / 2, (1 - y) / 2], axis=2)
            assert_allclose(picture.passes["uv"][2:6, 2:6], expected, atol=1e-5)

    def test_a_half_clear_surface_has_its_opacity_in_the_masks_and_one_depth(self) -> None:
        for opacity, depth in (0.3, 3), (0.5, 2), (0.8, 2):
            scene = square(opacity=opacity)
            scene.add_mesh(3 * np.array(POINTS) - (0, 0, 1), TRIANGLES, name="wall")
            picture = self.session.render(scene, passes=["object", "depth"], size=(16, 16))
            middle = np.s_[5:11, 5:11]
            assert_allclose(picture.masks()["square"][middle], opacity, atol=1e-4)
            assert_allclose(picture.masks()["wall"][middle], 1 - opacity, atol=1e-4)
            assert_allclose(picture.passes["depth"][middle], depth, rtol=1e-5)

    def test_masks_and_indices_have_the_scenes_names(self) -> None:
        post = EXPORTED / "post.3mf"
        scene = equilux.Scene.parse(
            f'mesh "{post}" scale 1\nmesh "{post}" scale 1\nmesh "{EXPORTED}/ring.glb"'
        )
        scene.add_sphere((0, 0, 0), 0.1)
        for number, name in enumerate(scene.objects):
            scene.set_transform(name, moved(3 * number, 0, 0) @ scene.transform(name))
        scene.set_camera((5, 1, 20), (5, 1, 0))
        picture = self.session.render(scene, passes=["object", "material", "index"])
        self.assertEqual(len(set(scene.objects)), len(scene.objects))
        self.assertEqual(set(picture.masks()), {*scene.objects, "sphere 0"})
        self.assertLessEqual(set(picture.masks("material")), {*scene.materials, "sphere 0"})
        self.assertEqual(picture.passes["index"].dtype, np.int32)
        for number, name in enumerate(scene.objects, 1):
            self.assertEqual(picture.indices[name], number)
            self.assertEqual(set(picture.passes["index"][picture.masks()[name] == 1]), {number})

    def test_a_meshes_arrays_can_be_read(self) -> None:
        scene = square()
        scene.set_transform("square", moved(5, 0, 0))
        scene.set_visible("square", False)
        assert_allclose(scene.mesh("square").points, np.add(POINTS, (5, 0, 0)))
        mesh = scene.mesh("square", local=True)
        assert_allclose(mesh.points, POINTS)
        assert_array_equal(mesh.triangles, TRIANGLES)
        assert_array_equal(mesh.uvs, UVS)
        self.assertIsNone(mesh.normals)
        rig = equilux.Scene.load(EXPORTED / "rig.fbx")
        self.assertEqual([rig.materials[place] for place in rig.mesh("Card").materials], ["Paint"] * 2)
        assert_allclose(np.ptp(rig.mesh("Arm").points, axis=0), (0.6, 2, 0.4), atol=1e-5)
        self.assertEqual(rig.mesh("Sun").triangles.shape, (0, 3))

    def test_a_pickled_scene_needs_no_file_and_gives_the_same_bytes(self) -> None:
        for name in "rig.glb", "rig.fbx", "rig.png":
            shutil.copy(EXPORTED / name, self.folder)
        text = (
            f'mesh "{self.folder}/rig.glb"\nmesh "{self.folder}/rig.fbx" translate 0 1 0 metallic 1\nground\n'
        )
        scene = equilux.Scene.parse(text + "environment studio\n")
        scene.add_lamp("point", 5, position=(0, 4, 0))
        scene.add_sphere((1, 0, 1), 0.5, "glass")
        scene.add_textured_sphere((-1, 0, 1), 0.5, colour_texture=np.eye(2), clearcoat=1)
        scene.set_intrinsics((WIDTH, HEIGHT), 75, distortion=[0.1])
        data = pickle.dumps(scene)
        for file in self.folder.iterdir():
            file.unlink()
        twin = pickle.loads(data)
        self.assertEqual((twin.objects, twin.animations), (scene.objects, scene.animations))
        self.assertEqual(twin.add_lamp("sun", 1), scene.add_lamp("sun", 1))
        ours, theirs = (self.session.render(each, frame=2, spp=4).pixels for each in (scene, twin))
        assert_array_equal(ours, theirs)
        middle = len(data) // 2
        with self.assertRaisesRegex(ValueError, "damaged"):
            pickle.loads(data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :])

    def test_a_sphere_takes_a_texture_and_a_mesh_takes_a_kind(self) -> None:
        def seen(scene: equilux.Scene, eye: tuple[float, float, float]) -> Any:
            scene.set_environment((1, 1, 1))
            scene.set_camera(eye, (0, 0, 0), 0.1)
            return self.session.render(scene, spp=16).pixels[..., :3].mean(axis=(0, 1))

        globe, pane = equilux.Scene(), equilux.Scene()
        red_then_blue = np.repeat([[(1.0, 0, 0), (0, 0, 1.0)]], 2, axis=1)
        globe.add_textured_sphere((0, 0, 0), 1, colour=(1, 1, 1), colour_texture=red_then_blue, specular=0)
        assert_allclose(seen(globe, (-5, 0, 0)), (1, 0, 0), atol=0.01)
        assert_allclose(seen(globe, (5, 0, 0)), (0, 0, 1), atol=0.01)
        pane.add_mesh(POINTS, TRIANGLES, colour=(0.5, 0.25, 0), kind="mirror")
        assert_allclose(seen(pane, (1, 0, 5)), (0.5, 0.25, 0), atol=0.001)

    def test_a_pickled_picture_saves_the_same_files(self) -> None:
        picture = self.session.render(square(), passes=["object", "depth"], tonemap="agx")
        picture.pixels[0, 0] = 0.25
        twin = pickle.loads(pickle.dumps(picture))
        assert_array_equal(twin.masks()["square"], picture.masks()["square"])
        for ending in "png", "exr":
            files = self.folder / f"a.{ending}", self.folder / f"b.{ending}"
            picture.save(files[0])
            twin.save(files[1])
            self.assertEqual(files[0].read_bytes(), files[1].read_bytes())

    def test_save_writes_what_pixels_holds(self) -> None:
        def saved(picture: equilux.Picture) -> Any:
            picture.save(self.folder / "a.png")
            return cv2.imread(os.fspath(self.folder / "a.png"), cv2.IMREAD_UNCHANGED)

        for passes in [], ["depth"], ["albedo"]:
            picture = self.session.render(square(), passes=passes)
            picture.pixels[:] = 0.5, 0, 0, 0.5
            assert_array_equal(saved(picture), np.full((HEIGHT, WIDTH, 4), (0, 0, 255, 128)))
            picture.pixels = np.full((2, 3, 3), (0, 1, 0), np.float32)
            assert_array_equal(saved(picture), np.full((2, 3, 3), (0, 255, 0)))

    def test_a_panorama_of_bytes_is_read_as_a_texture_is(self) -> None:
        scene = equilux.Scene()
        scene.set_environment(np.full((2, 4, 3), (255, 128, 0), np.uint8))
        assert_allclose(self.session.render(scene).pixels[0, 0, :3], (1, 0.2159, 0), atol=1e-3)


if __name__ == "__main__":
    unittest.main()
