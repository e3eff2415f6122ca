"""scripts/race, and the half of it that drives Cycles."""

import argparse
import os
import runpy
import subprocess
import sys
from pathlib import Path

import bpy
import numpy as np
from harness import SCRATCH, BlenderTest, new_scene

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

    def test_both_programs_stop_at_the_same_bounce(self) -> None:
        """In a white room, half of the light has bounced more often than a race allows."""
        new_scene()
        bpy.ops.object.camera_add()
        bpy.ops.mesh.primitive_cube_add()
        material = bpy.data.materials.new("white")
        material.use_nodes = True
        inputs = material.node_tree.nodes["Principled BSDF"].inputs
        inputs["Base Color"].default_value = (0.95, 0.95, 0.95, 1)
        inputs["Specular IOR Level"].default_value = 0
        inputs["Emission Color"].default_value = (0.02, 0.02, 0.02, 1)
        inputs["Emission Strength"].default_value = 1
        bpy.context.object.data.materials.append(material)
        room = SCRATCH / "room.glb"
        bpy.ops.export_scene.gltf(filepath=str(room), export_cameras=True)
        words = [str(room), "--size=32x32", "--time=0.1", "--modes=even", "--options=--devices native"]
        table = subprocess.check_output(
            [sys.executable, SCRIPT.with_name("race"), *words, "--program", os.environ["EQUILUX_PROGRAM"]],
            text=True,
        )
        row = next(line for line in table.splitlines() if line.startswith("| room"))
        self.assertAlmostEqual(float(row.split("|")[-2]), 1, delta=0.02)
