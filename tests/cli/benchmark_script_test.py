#!/usr/bin/env python3
"""Runs scripts/benchmark on a tiny picture, and checks its arithmetic and refusals, never its speed."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class BenchmarkScript(unittest.TestCase):
    def run_with(self, baseline: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as folder:
            baselines = Path(folder, "baselines.csv")
            baselines.write_text(f"scene,rate,noise\n{baseline}\n")
            # -I and -S hide Matplotlib, wherever it is installed.
            command = [sys.executable, "-I", "-S", str(ROOT / "scripts/benchmark"),
                       str(ROOT / "scenes/cornell.scn"), "--baselines", str(baselines), "--time", "0.2",
                       "--program", os.environ["EQUILUX_PROGRAM"], "--options=--size 64x48", *arguments]
            return subprocess.run(command, capture_output=True, text=True, cwd=folder)

    def test_speed_up_is_the_ratio_of_rates_times_that_of_noises(self) -> None:
        run = self.run_with("scenes/cornell,0.001,0.5")
        self.assertEqual(run.returncode, 0, run.stderr)
        cells = run.stdout.splitlines()[2].replace(",", "").split("|")
        rate, noise, speed_up = float(cells[2]), float(cells[3]), float(cells[6])
        # The table rounds the rate to a whole number, and the noise to three digits.
        self.assertAlmostEqual(speed_up * 0.001 * noise / 0.5, rate, delta=0.51 + 0.01 * rate)

    def test_a_plot_that_cannot_be_drawn_is_refused_before_measuring(self) -> None:
        for baseline, cause in [("scenes/cornell,1,1", "needs Matplotlib"),
                                ("scenes/other,1,1", "none of these scenes")]:
            with self.subTest(cause):
                run = self.run_with(baseline, "--plot", "plot.png")
                self.assertEqual((run.returncode, run.stdout), (2, ""))
                self.assertIn(cause, run.stderr)


if __name__ == "__main__":
    unittest.main()
