#!/usr/bin/env python3
"""What the window's tests share: a screen, a folder with a Cornell box in it, and ways to get a picture."""

import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from driver import PROGRAM, SOURCE, Screen, Window

CORNELL = (SOURCE / "scenes/cornell.scn").read_text()
SMALL = ("--size", "120x90", "--devices", "native")


class WindowCase(unittest.TestCase):
    screen: Screen

    @classmethod
    def setUpClass(cls) -> None:
        cls.screen = Screen()
        cls.addClassCleanup(cls.screen.close)

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.scene = self.folder / "box.scn"
        self.scene.write_text(CORNELL)

    def start(self, *arguments: str) -> Window:
        window = Window(self.screen, self.folder, *arguments)
        self.addCleanup(window.close)
        window.ready()
        return window

    def quit(self, window: Window) -> None:
        window.keys("Escape")
        self.assertEqual(window.exit_code(), 0, window.log())

    def strongest_channel(self, place: tuple[int, int]) -> str:
        colour = self.screen.colour(place)
        return "rgb"[colour.index(max(colour))] if max(colour) > min(colour) + 30 else ""

    def finished_picture(self, window: Window) -> bytes:
        """Presses p once the picture is complete."""
        window.until(lambda: not window.report()["partial"])
        before = set(self.folder.glob("*.png"))
        window.keys("p")
        window.until(lambda: set(self.folder.glob("*.png")) - before)
        return (set(self.folder.glob("*.png")) - before).pop().read_bytes()

    def run_command(self, window: Window, command: str) -> bytes:
        environment = {**window.environment, "PATH": f"{PROGRAM.parent}:{window.environment['PATH']}"}
        subprocess.run(command + " -q", shell=True, check=True, cwd=self.folder, env=environment)
        return (self.folder / shlex.split(command)[-1]).read_bytes()
