#!/usr/bin/env python3
"""Runs scripts/race against stored figures, and checks its arithmetic and refusals, never its speed."""

import json
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def race(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command: list[str | Path] = [sys.executable, ROOT / "scripts/race", *arguments, "--size", "32x24",
                                 "--time", "0.1", "--program", os.environ["EQUILUX_PROGRAM"]]
    return subprocess.run(command, capture_output=True, text=True)


class RaceScript(unittest.TestCase):
    def test_each_ratio_is_the_cost_of_the_best_mode_of_its_kind_over_ours(self) -> None:
        modes = [("adaptive", 4, 0.5), ("even", 1, 0.75), ("shipped", 0.5, 0.25)]
        figures = [{"mode": mode, "spp": 1, "seconds": seconds, "noise": noise, "mean": 1}
                   for mode, seconds, noise in modes]
        with tempfile.TemporaryDirectory() as folder:
            suite, stored = Path(folder, "suite.tsv"), Path(folder, "stored.json")
            suite.write_text(f"fruit\t{ROOT / 'scenes/still-life.glb'}\t--environment none\r\n\r\n")
            stored.write_text(json.dumps({"fruit": figures}))
            run = race(suite, "--stored", stored)
        self.assertEqual(run.returncode, 0, run.stderr)
        seconds, noise = map(float, re.findall(r"equilux: \d+ spp, (\S+) s, noise (\S+)", run.stderr)[0])
        faithful, guided, shipped = run.stdout.splitlines()[2].split("|")[2:5]
        self.assertAlmostEqual(float(faithful) * seconds * noise / 0.75, 1, delta=0.01)
        self.assertAlmostEqual(float(shipped) * seconds * noise / 0.125, 1, delta=0.01)
        self.assertEqual(guided.strip(), "")

    def test_a_scene_that_cycles_cannot_read_is_refused(self) -> None:
        run = race(ROOT / "scenes/cornell.scn")
        self.assertEqual((run.returncode, run.stdout), (1, ""))
        self.assertIn("only glTF", run.stderr)


if __name__ == "__main__":
    unittest.main()
