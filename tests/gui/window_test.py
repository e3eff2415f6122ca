#!/usr/bin/env python3
"""Drives the real window, and checks what the devices, the screen and the files then show."""

import json
import shlex
import signal
import unittest
from pathlib import Path

from driver import SOURCE, Place, Window
from window_case import CORNELL, SMALL, WindowCase

PANORAMA = SOURCE / "scenes/check/sky.hdr"
RED_WALL, GREEN_WALL = "0.78 0.22 0.14", "0.10 0.90 0.10"
SPLIT = ("--size", "120x90", "--cpu-split", "2")


class WindowTest(WindowCase):
    def test_the_picture_appears_and_keys_restart_save_and_quit(self) -> None:
        window = self.start("1", "0", "0", "120", "90", ".\\box.scn", "--spp", "8")
        window.until(lambda: self.strongest_channel(Place.RED_WALL) == "r")
        self.assertIn(self.strongest_channel(Place.TEAL_WALL), ["g", "b"])
        first = self.finished_picture(window)
        self.assertTrue(first.startswith(b"\x89PNG"))

        window.click(Place.PAUSE)
        window.keys("d")
        window.until(lambda: window.report()["spp"] == 0)
        window.click(Place.PAUSE)
        self.assertNotEqual(self.finished_picture(window), first)
        window.keys("Home")
        self.quit(window)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()),
                         ["box-001.png", "box-002.png", "box.scn", "config", "log", "report.json"])

    def test_devices_follow_the_panel_without_a_restart_and_are_remembered(self) -> None:
        window = self.start(*SPLIT)
        counts = [[0, 0]]

        def samples() -> list[int]:
            counts.append([device["samples"] for device in window.report()["devices"]])
            self.assertTrue(all(now >= then for now, then in zip(counts[-1], counts[-2])), "it restarted")
            return counts[-1]

        def first_share_of_next_samples() -> float:
            before = samples()
            window.until(lambda: sum(samples()) > sum(before) + 4_000_000)
            return (counts[-1][0] - before[0]) / (sum(counts[-1]) - sum(before))

        window.click(Place.MANUAL, Place.FIRST_SHARE_AT_ONE_FIFTH)
        # Were these keys to leave the field, the 6 would move a sphere and restart the picture.
        window.enter("6", Place.FIRST_WORK_GROUP)
        window.until(lambda: samples() and window.report()["devices"][0]["work_group"] == 6)
        spp = window.report()["spp"]
        self.assertAlmostEqual(first_share_of_next_samples(), 0.2, delta=0.07)
        self.assertGreater(window.report()["spp"], spp)
        self.assertEqual(window.title(), "Cornell box - Equilux")

        window.enter("99999", Place.FIRST_WORK_GROUP)
        window.click(Place.FIRST_SWITCH)
        window.until(lambda: samples() and window.report()["devices"][0].get("reason") == "switched off")
        self.assertLess(first_share_of_next_samples(), 0.05)
        window.click(Place.FIRST_SWITCH)
        window.until(lambda: first_share_of_next_samples() > 0.1)
        self.quit(window)

        window = self.start(*SPLIT)
        counts.append([0, 0])
        self.assertEqual([device["work_group"] == 6 for device in window.report()["devices"]], [True, False])
        self.assertAlmostEqual(first_share_of_next_samples(), 0.2, delta=0.07)

    def test_the_copied_command_renders_the_picture_in_the_window(self) -> None:
        name = "it's $(a) 100% ##box.scn"
        self.scene.rename(self.folder / name)
        window = self.start(name, *SPLIT, "--devices", "native", "--spp", "1",
                            "--share", "cpu0.0=1,cpu0.1=3", "--seed", "7")
        window.click(Place.PICTURE_TAB, Place.PHYSICAL, Place.AGX, Place.EXACT)
        window.enter("1.5", Place.EXPOSURE)
        window.enter("64x48", Place.RESOLUTION)
        window.enter("5", Place.TARGET_SPP)
        window.until(lambda: (window.report()["width"], window.report()["spp"]) == (64, 5))
        command = window.copied_command()
        self.assertIn("--exact --lighting physical --exposure 1.5 --tonemap agx", command)
        self.assertIn("--share cpu0.0=25,cpu0.1=75", command)
        self.assertEqual(self.finished_picture(window), self.run_command(window, command))

    def test_the_noise_reached_is_shown(self) -> None:
        window = self.start("--size", "32x24", "--devices", "native", "--spp", "1")

        def has_digits() -> bool:
            return max(self.screen.colour(Place.NOISE_DIGITS)) > 50

        window.until(lambda: self.strongest_channel(Place.RED_WALL) == "r")
        self.assertFalse(has_digits())
        window.click(Place.PICTURE_TAB)
        window.enter("64", Place.TARGET_SPP)
        window.until(lambda: window.report()["noise"] and has_digits())

    def test_a_model_is_rendered_alike_by_the_window_its_command_and_its_saved_scene(self) -> None:
        (self.folder / "fin.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        window = self.start("fin.obj", *SMALL, "--spp", "2", "--transparent")
        window.click(Place.SCENE_TAB)
        window.enter("25", Place.MODEL_FIELD_OF_VIEW)
        window.enter("0.5", Place.MODEL_SKY_STRENGTH)
        window.enter("-90", Place.MODEL_SKY_ROTATION)
        window.click(Place.PICTURE_TAB)
        window.enter("3", Place.TARGET_SPP)
        window.until(lambda: window.report()["spp"] == 3)
        picture, command = self.finished_picture(window), window.copied_command()
        self.assertIn("--fov 25 --environment sky --environment-rotation -90 --environment-strength 0.5 "
                      "--transparent", command)
        self.assertEqual(self.run_command(window, command), picture)

        window.keys("ctrl+s", "Return")
        window.until(lambda: window.title() == "fin.scn - Equilux")
        command = window.copied_command()
        self.assertNotIn("--fov", command)
        self.assertEqual(self.run_command(window, command), picture)

    def test_an_animation_is_played_and_scrubbed_and_its_frame_copied(self) -> None:
        window = self.start(str(SOURCE / "tests/cli/slide.gltf"), *SMALL, "--spp=2")

        def frame() -> int:
            words = shlex.split(window.copied_command())
            return int(words[words.index("--frames") + 1])

        at_rest = self.finished_picture(window)
        window.click(Place.MIDDLE_OF_SCRUBBER)
        middle = frame()
        self.assertAlmostEqual(middle, 12, delta=2)
        window.keys("period", "period", "comma")
        self.assertEqual(frame(), middle + 1)
        picture = self.run_command(window, window.copied_command())
        self.assertNotEqual(picture, at_rest)
        self.assertEqual(self.finished_picture(window), picture)
        window.keys("j")
        window.until(lambda: frame() < middle)  # it has reached the end, and begun again

    def test_the_mouse_orbits_pans_and_zooms_and_the_picture_follows_the_window(self) -> None:
        window = self.start("--spp", "1", "--devices", "native")
        window.resize(900, 500)
        window.until(lambda: window.report()["width"] == 900 - 380)
        window.resize(1280, 720)
        window.until(lambda: window.report()["width"] == 1280 - 380)
        window.drag((400, 300), (450, 300))
        window.drag((400, 300), (400, 330), button=3)
        self.screen.run("xdotool", "click", 4)
        words = shlex.split(window.copied_command())
        eye, target = ([float(x) for x in words[words.index(option) + 1].split(",")]
                       for option in ("--eye", "--target"))
        self.assertLess(eye[0], -20)
        self.assertGreater(target[1], 48)
        self.assertAlmostEqual(sum((a - b)**2 for a, b in zip(eye, target))**0.5, 0.9 * 160, places=1)

    def test_a_changed_file_is_reloaded_and_a_broken_one_leaves_the_scene_up(self) -> None:
        window = self.start("box.scn", *SMALL, "--spp", "4")
        window.keys("w")
        moved = window.copied_command()
        self.scene.write_text(CORNELL.replace(RED_WALL, GREEN_WALL))
        window.until(lambda: self.strongest_channel(Place.RED_WALL) == "g")
        self.assertEqual(window.copied_command(), moved)
        self.scene.write_text(CORNELL.replace(RED_WALL, "0,78 0 0"))
        window.until(lambda: "box.scn:8:" in window.log())
        self.assertEqual(self.strongest_channel(Place.RED_WALL), "g")

        (self.folder / "b.scn").write_text(CORNELL)
        window.keys("Home", "ctrl+o")
        window.enter("b.scn")
        window.until(lambda: self.strongest_channel(Place.RED_WALL) == "r")
        self.assertEqual(window.title(), "b.scn - Equilux")

    def test_a_dropped_scene_opens_and_a_dropped_panorama_lights_it(self) -> None:
        window = self.start("box.scn", *SMALL, "--spp", "4")
        dropped = self.folder / "grüne box.scn"
        dropped.write_text(CORNELL.replace(RED_WALL, GREEN_WALL))
        window.drop(dropped)
        window.until(lambda: self.strongest_channel(Place.RED_WALL) == "g")
        self.assertIn(str(dropped), shlex.split(window.copied_command()))
        window.drop(PANORAMA)
        window.until(lambda: str(PANORAMA) in shlex.split(window.copied_command()))

    def test_quitting_offers_to_save_an_edited_sphere(self) -> None:
        window = self.start("box.scn", *SMALL, "--spp", "1")
        window.click(Place.GLASS_BALL)
        window.enter("12", Place.RADIUS)
        window.keys("9", "Escape")
        window.click(Place.SAVE_EDITS)
        window.enter("new")
        self.assertEqual(window.exit_code(), 0)
        self.assertIn("sphere 12  27 21 12 ", (self.folder / "new.scn").read_text())
        self.assertEqual(self.scene.read_text(), CORNELL)

    def test_a_signal_keeps_unsaved_edits(self) -> None:
        window = self.start("box.scn", *SMALL, "--spp", "1")
        window.keys("minus", "6")
        window.until(lambda: window.title().startswith("*"))
        window.process.send_signal(signal.SIGTERM)
        self.assertEqual(window.exit_code(), 143)
        self.assertIn("sphere 7  4 72 2 ", Path(window.log().split()[-1]).read_text())

    def test_settings_of_version_1_apply_and_those_of_a_later_one_are_left_alone(self) -> None:
        file = self.folder / "config/equilux/window.json"
        file.parent.mkdir(parents=True)
        # Every field that release 0.1 wrote.
        device = {"id": "gpu7", "name": "Old", "enabled": False, "work_group": 64, "weight": 2}
        settings = {"version": 1, "width": 640, "height": 400, "panel_width": 540, "zoom": 1, "tab": 2,
                    "overlay": False, "timeline": False, "recent_scenes": ["/old.scn"], "manual_ratio": True,
                    "devices": [device]}
        for version, size in [(1, (640 - 448, 400)), (2, (900, 666))]:
            text = json.dumps({**settings, "version": version})
            file.write_text(text)
            window = self.start("--spp", "1", "--devices", "native")
            self.assertEqual((window.report()["width"], window.report()["height"]), size)
            window.keys("k")
            self.quit(window)
            self.assertEqual(file.read_text() == text, version == 2)
            self.assertEqual(json.loads(file.read_text()), {**json.loads(text), "overlay": version == 1})
            self.assertEqual("another version" in window.log(), version == 2)

    def test_a_wrong_command_line_or_first_scene_is_exit_2(self) -> None:
        for arguments, message in [(["absent.scn"], "absent.scn"), (["--share", "gpu9=1"], "gpu9")]:
            window = Window(self.screen, self.folder, *arguments)
            self.addCleanup(window.close)
            self.assertEqual(window.exit_code(), 2)
            self.assertIn(message, window.log())


if __name__ == "__main__":
    unittest.main()
