"""Curves, points, volumes and media in the installed package. wheel_test runs them."""

import pickle
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import equilux

PUFF = Path(__file__).resolve().parents[1] / "io/exported/puff.vdb"
STRANDS = np.array([[(x, y, 0) for y in (-9, 0, 9)] for x in (-1, 1)])
BLACK: dict[str, Any] = {"colour": 0, "specular": 0}


def backlit() -> equilux.Scene:
    """Before a white sky, the picture spans x and y from -2 to 2, with four pixels to a unit."""
    scene = equilux.Scene()
    scene.set_camera((0, 0, 5), (0, 0, 0), orthographic_height=4)
    scene.set_environment(1)
    return scene


class MediaTest(unittest.TestCase):
    def setUp(self) -> None:
        self.session = equilux.Session(devices="native", size=(16, 16))
        self.addCleanup(self.session.close)

    def red(self, scene: equilux.Scene, spp: int = 128) -> Any:
        return self.session.render(scene, spp=spp).pixels[..., 0]

    def test_curves_and_points_cover_what_their_radii_say(self) -> None:
        scene = backlit()
        name = scene.add_curves(STRANDS, [[0.25], [0.5]], **BLACK)
        red = self.red(scene)
        assert_allclose([4 * np.mean(1 - half) for half in (red[:, :8], red[:, 8:])], [1, 2], rtol=0.02)
        self.assertEqual(len(scene.mesh(name).triangles), 0)
        scene.add_curves(STRANDS.reshape(-1, 3), np.repeat([0.25, 0.5], 3), [3, 3], name=name, **BLACK)
        assert_array_equal(self.red(scene), red)
        scene.add_points([(-1, 0, 0), (1, 0, 0)], [0.5, 1], name=name, **BLACK)
        assert_allclose(16 * np.mean(1 - self.red(scene)), 1.25 * np.pi, rtol=0.02)
        assert_allclose(scene.bounds, [(-1.5, -1, -1), (2, 1, 1)])

    def test_motion_smears_a_strand_along_its_way(self) -> None:
        scene = backlit()
        scene.add_curves(STRANDS[:1], 0.25, motion=STRANDS[1:], **BLACK)
        assert_allclose(self.red(scene)[:, 6:10].mean(), 0.75, rtol=0.03)

    def test_an_array_and_a_file_absorb_by_beers_law(self) -> None:
        scene = backlit()
        voxels = np.zeros((20, 20, 10))
        voxels[10:, :10] = 0.5
        scene.add_volume(voxels, name="soot", voxel_size=0.2, corner=(-2, -2, 0), colour=0, density=2)
        red = self.red(scene, 1024)
        assert_allclose(red[9:15, 9:15].mean(), np.exp(-2), rtol=0.05)
        assert_allclose([red[:7].mean(), red[:, :7].mean()], 1, rtol=0.001)
        scene.add_volume(PUFF, name="soot", colour=0)
        scene.set_graph_input("soot", "volume", "density", 0.5)
        assert_allclose(self.red(scene, 1024)[1:7, 9:15].mean(), np.exp(-0.5), rtol=0.03)

    def test_the_atmosphere_dims_what_lies_beyond_it(self) -> None:
        scene = backlit()
        wall = [(-9, -9, 0), (9, -9, 0), (0, 9, 0)]
        scene.add_mesh(wall, [(0, 1, 2)], emission=1, **BLACK)
        graph = equilux.Graph()
        graph.volume = graph.add("principled_volume", colour=0, density=0.2)
        scene.set_atmosphere(graph=graph)
        assert_allclose(self.red(scene).mean(), np.exp(-1), rtol=0.03)
        scene.set_atmosphere(0.05, scattering=0, absorption=2)
        assert_allclose(self.red(scene).mean(), np.exp(-0.5), rtol=0.03)
        scene.set_atmosphere()
        assert_allclose(self.red(scene), 1, rtol=0.001)

    def test_a_pickle_keeps_all_of_it(self) -> None:
        scene = backlit()
        scene.add_curves(STRANDS, 0.1, motion=STRANDS + 0.5, emission=2)
        scene.add_points([(0, 1, 0)], 0.5, subsurface=1)
        tints = np.random.default_rng(1).random((9, 9, 9, 3))
        volume = scene.add_volume({"density": tints[..., 0], "tint": tints}, voxel_size=0.1)
        scene.set_transform(volume, np.diag([2, 2, 2, 1]))
        scene.set_atmosphere(0.1, scattering=0.5, absorption=1)
        assert_array_equal(self.red(pickle.loads(pickle.dumps(scene))), self.red(scene))

    def test_bad_input_is_named_and_changes_nothing(self) -> None:
        scene = backlit()
        line, cube, paint = STRANDS[0], np.ones((2, 2, 2)), equilux.Graph()
        paint.surface = paint.add("diffuse")
        cases: dict[str, Callable[[], object]] = {
            "the strands have 2 in all": lambda: scene.add_curves(line, 1, [2]),
            "no strand of two points": lambda: scene.add_curves(line, 1, [1, 1, 1]),
            "must be whole numbers": lambda: scene.add_curves(line, 1, [4, -1]),
            "found 2 radii": lambda: scene.add_points(line, [1, 2]),
            "expected a radius from 0": lambda: scene.add_points(line, -1),
            "for the motion": lambda: scene.add_points(line, 1, motion=line[:2]),
            r"expected \(X, Y, Z\)": lambda: scene.add_volume(cube[0]),
            "found nan for a value": lambda: scene.add_volume(cube * np.nan),
            "its grids are empty": lambda: scene.add_volume(cube * 0),
            "the size of a voxel": lambda: scene.add_volume(cube, voxel_size=0),
            "no constant 'roughness'": lambda: scene.add_volume(cube, roughness=1),
            "its own voxel size": lambda: scene.add_volume(PUFF, voxel_size=2),
            "does not start as an OpenVDB": lambda: scene.add_volume(__file__),
            "has no volume": lambda: scene.set_atmosphere(graph=paint),
            "for the anisotropy": lambda: scene.set_atmosphere(1, anisotropy=2),
        }
        for cause, call in cases.items():
            with self.subTest(cause), self.assertRaisesRegex(ValueError, cause):
                call()
        self.assertEqual(scene.objects, [])
        assert_allclose(self.red(scene), 1, rtol=0.001)


if __name__ == "__main__":
    unittest.main()
