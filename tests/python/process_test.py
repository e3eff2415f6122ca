"""Forks, exits and compilers, each in an interpreter of its own. wheel_test runs them."""

import os
import subprocess
import sys
import tempfile
import textwrap
import time
import unittest
from pathlib import Path

PRELUDE = """
import multiprocessing, os, sys, threading
import equilux

scene = equilux.Scene()
scene.set_environment(1)
scene.add_sphere((0, 0, -3), 1)
SMALL = {"size": (16, 16), "spp": 4}
"""


def run(program: str, **variables: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(program)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)


class ProcessTest(unittest.TestCase):
    def assert_prints(self, expected: str, program: str, **variables: str) -> None:
        result = run(program, **variables)
        self.assertEqual((result.returncode, result.stderr, result.stdout.strip()), (0, "", expected))

    def test_a_fork_before_any_render_works(self) -> None:
        program = """
            def spp(_):
                return equilux.render(scene, **SMALL).spp
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(pool.map(spp, range(2)))
        """
        self.assert_prints("[4, 4]", program)

    def test_a_fork_after_a_render_raises_at_once_and_both_processes_end(self) -> None:
        program = """
            session = equilux.Session()
            session.render(scene, **SMALL)
            if (child := os.fork()) == 0:
                for render in session.render, equilux.render:
                    try:
                        render(scene, **SMALL)
                    except RuntimeError as error:
                        print("spawn" in str(error), end=" ", flush=True)
                sys.exit(7)
            print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), session.render(scene, **SMALL).spp)
        """
        self.assert_prints("True True 7 4", program)

    def test_leaving_while_a_daemon_thread_works_is_quiet(self) -> None:
        works = [
            "equilux.render(scene, spp=2**24, on_progress=lambda p: begun.set() if p.spp else None)",
            "session.render(scene, spp=2**24, on_progress=lambda p: begun.set() if p.spp else None)",
            "equilux.render(scene, **SMALL); begun.set()",
            "begun.set(); equilux.Scene.parse('camera 0 0 1 0 0 0\\nenvironment sky')",
            "session.render(scene, spp=2**24, on_progress=lambda p: not p.spp or begun.set() or stuck())",
        ]
        for work in works:
            program = f"""
                session, begun = equilux.Session(), threading.Event()
                stuck = threading.Event().wait
                def loop():
                    while True:
                        {work}
                threading.Thread(target=loop, daemon=True).start()
                begun.wait()
                print("leaving")
            """
            for _ in range(3):
                with self.subTest(work):
                    self.assert_prints("leaving", program)

    def gated_gpu(self) -> tuple[Path, dict[str, str]]:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        gate = Path(folder.name, "gate")
        return gate, {
            "OPENCL_LAYERS": os.environ["EQUILUX_FAULT_LAYER"],
            "OCL_ICD_VENDORS": "pocl.icd",
            "POCL_DEVICES": "pthread pthread",
            "FAKE_GPUS": "1",
            "FAKE_GROUP_LIMIT": "100",
            "COMPILE_GATE": str(gate),
            "EQUILUX_KERNELS": "specialised",
            "XDG_CACHE_HOME": folder.name,
        }

    def test_a_compile_holds_up_neither_the_picture_nor_the_exit_and_is_kept(self) -> None:
        gate, variables = self.gated_gpu()
        program = 'print(equilux.render(scene, **SMALL).report["devices"][0]["state"])'
        self.assert_prints("parked", program, **variables)
        gate.touch()
        deadline = time.monotonic() + 120
        while len(list(gate.parent.glob("equilux/*.program"))) < 2 and time.monotonic() < deadline:
            time.sleep(0.02)
        self.assert_prints("ok", program, **variables)
        self.assertEqual(gate.with_suffix(".log").read_text(), "compile\n")

    def test_a_session_goes_back_to_its_last_program_without_the_cache(self) -> None:
        gate, variables = self.gated_gpu()
        gate.touch()
        program = """
            import pathlib
            session = equilux.Session(**SMALL, devices="gpu")
            first = session.render(scene, passes=["albedo"])
            session.render(scene)
            for entry in pathlib.Path(os.environ["XDG_CACHE_HOME"]).glob("equilux/*.program"):
                entry.unlink()
            again = session.render(scene, passes=["albedo"])
            print(first.passes["albedo"].any(), (again.passes["albedo"] == first.passes["albedo"]).all())
        """
        self.assert_prints("True True", program, **variables)
        self.assertEqual(gate.with_suffix(".log").read_text(), "compile\n" * 2)


if __name__ == "__main__":
    unittest.main()
