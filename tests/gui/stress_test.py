#!/usr/bin/env python3
"""Edits, resizes and toggles faster than a person could. Built with ThreadSanitizer, it also finds races."""

import os
import random
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from driver import SOURCE, Place, Screen, Window

KEYS = "w s a d r f Left Right Up Down Prior Next plus minus 4 6 8 2 9 3 space k n m v b l p".split()
KEYS += ["e", "g", "ctrl+z", "ctrl+y"]


class StressTest(unittest.TestCase):
    def test_the_picture_still_finishes(self) -> None:
        screen = Screen()
        self.addCleanup(screen.close)
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "box.scn").write_text((SOURCE / "scenes/cornell.scn").read_text())
        window = Window(screen, folder, "box.scn", "--cpu-split", "2", "--devices", "native")
        self.addCleanup(window.close)
        window.ready()
        chance = random.Random(1)

        def point() -> tuple[int, int]:
            return chance.randrange(250), chance.randrange(250, 320)

        def toggle_twice(*places: tuple[int, int]) -> None:
            window.click(*places)
            window.keys(chance.choice("wsad"))
            window.click(places[-1])

        def at_full_size(action: Callable[[], None]) -> None:
            window.resize(1280, 720)
            action()
            window.copied_command()  # or the next resize could move a button from under a waiting click

        actions: list[Callable[[], object]] = [
            lambda: window.keys(*chance.choices(KEYS, k=4)),
            lambda: window.keys(*chance.choices(KEYS, k=4)),
            lambda: window.drag(point(), point(), chance.choice([1, 3])),
            lambda: window.resize(chance.randrange(640, 1280), chance.randrange(400, 720)),
            lambda: at_full_size(lambda: toggle_twice(Place.DEVICES_TAB, Place.FIRST_SWITCH)),
            lambda: at_full_size(lambda: toggle_twice(Place.PAUSE)),
            lambda: at_full_size(lambda: window.click(Place.PICTURE_TAB, Place.PHYSICAL, Place.AGX)),
            lambda: time.sleep(0.2),  # long enough for a real picture to begin
        ]
        for _ in range(int(os.environ.get("EQUILUX_STRESS_ROUNDS", 3))):
            for action in chance.sample(actions, len(actions)):
                action()

        at_full_size(lambda: window.click(Place.PICTURE_TAB))
        window.enter("2", Place.TARGET_SPP)
        window.enter("64x48", Place.RESOLUTION)
        window.until(lambda: window.report()["width"] == 64 and not window.report()["partial"])
        self.assertEqual(window.report()["samples"], 64 * 48 * 2)
        self.assertLessEqual({device["state"] for device in window.report()["devices"]}, {"ok", "parked"})
        window.keys("9", "Escape")
        window.click(Place.DISCARD_EDITS)
        self.assertEqual(window.exit_code(), 0, window.log())


if __name__ == "__main__":
    unittest.main()
