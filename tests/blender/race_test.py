"""The half of scripts/race that drives Cycles."""

import argparse
import runpy
from pathlib import Path

import numpy as np
from harness import BlenderTest, new_scene

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/race-cycles"


class Race(BlenderTest):
    def test_cycles_takes_each_new_count_of_samples(self) -> None:
        new_scene(empty=False)
        script = runpy.run_path(str(SCRIPT))
        script["set_renderer"](argparse.Namespace(size="64x48", device="CPU"))

        def noise(spp: int) -> float:
            script["render"](1, 0)
            pictures = []
            for seed in (1, 2):
                script["render"](spp, seed)
                pictures.append(script["last_picture"]())
            return float(np.mean((pictures[0] - pictures[1]) ** 2))

        self.assertLess(noise(64), noise(2) / 8)
