"""Light groups and AOVs in the installed package. wheel_test runs them."""

import pickle
import unittest

import numpy as np
from numpy.testing import assert_allclose

import equilux


class NamedPassesTest(unittest.TestCase):
    def test_they_are_arrays_and_outlast_a_pickle(self) -> None:
        graph = equilux.Graph()
        graph.surface = graph.add("emission", colour=(0, 2, 0))
        graph.aovs["Place"] = graph.add("geometry")["position"]
        scene = equilux.Scene()
        scene.set_camera((0, 0, 5), (0, 0, 0), orthographic_height=4)
        scene.set_environment(0.5)
        corners = np.array([(-2, -2, 0), (0, -2, 0), (0, 2, 0), (-2, 2, 0)])
        scene.add_mesh(corners, [(0, 1, 2), (0, 2, 3)], name="Sign", graph=graph)
        picture = equilux.render(
            pickle.loads(pickle.dumps(scene)),
            size=(4, 4),
            spp=64,
            light_group=["sign=Sign", "sky=environment"],
            passes=["groups", "aov_Place"],
        )
        assert_allclose(picture.passes["group_sign"][0], [(0, 2, 0)] * 2 + [(0, 0, 0)] * 2, atol=1e-3)
        assert_allclose(picture.passes["group_sky"][0], [(0, 0, 0)] * 2 + [(0.5,) * 3] * 2, atol=1e-3)
        assert_allclose(picture.passes["aov_Place"][0, 0], (-1.5, 1.5, 0, 1), atol=0.02)
        assert_allclose(picture.passes["aov_Place"][0, 3], 0)
