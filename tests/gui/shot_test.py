#!/usr/bin/env python3
"""Sets shots up in the real window: picks, edits, undoes, frames, saves and reopens."""

import re
import shlex
import unittest

from driver import SOURCE, Place, Window
from window_case import SMALL, WindowCase

PAINT = '50% "red" ##paint'
CARD = f"mtllib card.mtl\nusemtl {PAINT}\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n"
STAGE = """camera 0 0 10  0 0 0
fov 40
environment colour 1 1 1
lamp point at 0 2.5 1
mesh card.obj translate -3 -1 0
mesh card.obj translate 1 -1 0
"""
# On the screen, where a unit is 91.5 pixels.
LEFT_CARD, RIGHT_CARD, LAMP = (200, 380), (560, 380), (450, 79)
LEFT_CARDS_Y_ARROW = (267, 283)
GLOW = """{"surface": "out", "nodes": {
    "red": {"type": "combine_xyz", "x": 1}, "out": {"type": "emission", "colour": "red"}}}"""
GRAPHS_FIRST_CONSTANT = (1138, 513)
SECOND_ROW, VOLUME_DENSITY, FOG_DENSITY = (1050, 232), (1138, 572), (1138, 561)


class ShotTest(WindowCase):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "card.obj").write_text(CARD)
        (self.folder / "card.mtl").write_text(f"newmtl {PAINT}\nKd 0.8 0.05 0.05\n")
        (self.folder / "stage.scn").write_text(STAGE)

    def save(self, window: Window, name: str) -> str:
        window.keys("ctrl+s")
        window.enter(name)
        window.until(lambda: window.title() == f"{name} - Equilux")
        return (self.folder / name).read_text()

    def until_cards_are(self, window: Window, *channels: str) -> None:
        window.until(lambda: tuple(map(self.strongest_channel, [LEFT_CARD, RIGHT_CARD])) == channels)

    def test_a_graphs_constant_is_edited_undone_saved_and_reopened(self) -> None:
        (self.folder / "glow.json").write_text(GLOW)
        (self.folder / "glow.scn").write_text(STAGE.replace("-3 -1 0", "-3 -1 0 graph glow.json"))
        window = self.start("glow.scn", *SMALL, "--spp", "4")
        self.until_cards_are(window, "r", "r")
        window.click(LEFT_CARD)
        window.enter("0", GRAPHS_FIRST_CONSTANT)
        self.until_cards_are(window, "", "r")
        window.keys("ctrl+z")
        self.until_cards_are(window, "r", "r")
        window.enter("0", GRAPHS_FIRST_CONSTANT)
        self.until_cards_are(window, "", "r")
        self.save(window, "dark.scn")
        self.quit(window)
        self.until_cards_are(self.start("dark.scn", *SMALL, "--spp", "4"), "", "r")

    def test_a_volume_is_chosen_from_the_list_and_saved_with_the_fog(self) -> None:
        puff = SOURCE / "tests/io/exported/puff.vdb"
        volume = f'volume "{puff}" translate -3 -1 0 colour 0 absorption_colour 1 0 0 density 9\n'
        (self.folder / "puff.scn").write_text(STAGE[:STAGE.index("lamp")] + volume)
        window = self.start("puff.scn", *SMALL, "--spp", "1", "--max-depth", "1")
        self.until_cards_are(window, "r", "")
        window.click(Place.OBJECTS_TAB, SECOND_ROW)
        window.enter("0", VOLUME_DENSITY)
        self.until_cards_are(window, "", "")
        window.click(Place.SCENE_TAB)
        window.enter("0.25", FOG_DENSITY)
        saved = self.save(window, "clear.scn")
        self.assertRegex(saved, r'set "volume" density 0\s')
        self.assertIn("medium 0.25\n", saved)

    def test_a_mesh_is_picked_recoloured_undone_saved_and_reopened(self) -> None:
        window = self.start("stage.scn", *SMALL, "--spp", "4")
        self.until_cards_are(window, "r", "r")
        window.click(LEFT_CARD)
        window.enter("0.9", Place.OBJECT_GREEN)
        window.enter("0.1", Place.OBJECT_RED)
        self.until_cards_are(window, "g", "r")
        window.keys("ctrl+z")
        window.click(Place.UNDO)
        self.until_cards_are(window, "r", "r")
        window.until(lambda: window.title() == "stage.scn - Equilux")
        window.keys("ctrl+y", "ctrl+shift+z")
        self.until_cards_are(window, "g", "r")

        window.click(Place.PICTURE_TAB, Place.AGX)
        window.enter("-0.7", Place.EXPOSURE)
        saved = self.save(window, "shot.scn")
        self.assertIn('\n    material "50% ""red"" ##paint"  colour 0.1 0.9 0.05\nmesh', saved)
        self.assertIn("\nexposure -0.7\ntonemap agx\n", saved)
        self.assertEqual((self.folder / "stage.scn").read_text(), STAGE)
        picture = self.finished_picture(window)
        self.quit(window)

        window = self.start("shot.scn", *SMALL, "--spp", "4")
        self.assertEqual(self.finished_picture(window), picture)
        render = f"equilux render shot.scn {' '.join(SMALL)} --spp 4"
        self.assertEqual(self.run_command(window, f"{render} -o a.png"), picture)
        self.assertNotEqual(self.run_command(window, f"{render} --exposure 0 -o a.png"), picture)
        self.assertEqual(self.save(window, "again.scn"), saved)

    def test_objects_and_lamps_are_dragged_found_and_hidden(self) -> None:
        window = self.start("stage.scn", *SMALL, "--spp", "2")
        window.click(LEFT_CARD)
        window.drag(LEFT_CARDS_Y_ARROW, (LEFT_CARDS_Y_ARROW[0] + 30, LEFT_CARDS_Y_ARROW[1] - 183))
        self.until_cards_are(window, "", "r")
        window.click(RIGHT_CARD, Place.VISIBLE)
        self.until_cards_are(window, "", "")
        window.click(LAMP)
        window.keys("6")
        window.click(LEFT_CARD)  # nothing is there now
        window.enter("POINT", Place.FIND)
        window.click(Place.FIRST_ROW)
        window.enter("25", Place.LAMP_STRENGTH)
        command = window.copied_command()
        self.assertEqual(self.run_command(window, command), self.finished_picture(window))
        saved = self.save(window, "shot.scn")
        self.assertRegex(saved, r'object "card"  translate 0 (2|1\.99\d|2\.00\d) 0\n')
        self.assertIn('object "card"  visible no\n', saved)
        self.assertIn("lamp point  intensity 25 25 25  at 0.25 2.5 1 ", saved)

    def test_the_view_is_framed_and_focused_and_a_move_counts_as_an_edit(self) -> None:
        window = self.start("stage.scn", *SMALL, "--spp", "1")

        def option(name: str) -> str:
            words = shlex.split(window.copied_command())
            return words[words.index(name) + 1]

        window.keys("w")
        window.until(lambda: window.title().startswith("*"))
        window.click(Place.SCENE_TAB, Place.PICK_FOCUS, LEFT_CARD)
        self.assertEqual(option("--focus"), "9.5")
        window.click(RIGHT_CARD)
        window.keys("g")
        self.assertEqual(option("--target"), "2,0,0")
        window.click(Place.SCENE_TAB, Place.FRAME_ALL)
        self.assertEqual(option("--target"), "0,0,0")
        window.drag((400, 300), (437, 311))
        window.keys("Escape")
        window.click(Place.SAVE_EDITS)
        window.enter("moved")
        self.assertEqual(window.exit_code(), 0)
        camera = (self.folder / "moved.scn").read_text().splitlines()[0]
        self.assertLess(float(camera.split()[1]), 0)
        self.assertIsNone(re.search(r"\d{7}", camera))

    def test_the_ground_and_the_up_axis_are_switched(self) -> None:
        window = self.start("card.obj", *SMALL, "--spp", "1")
        window.click(Place.SCENE_TAB, Place.MODEL_GROUND)
        self.assertIn("--ground", window.copied_command())
        window.click(Place.MODEL_Z_UP)
        saved = self.save(window, "shot.scn")
        self.assertIn('mesh "card.obj"  rotate -90 0 0\nground\n', saved)
        self.assertIn("  1 0 -1\n", saved)  # the camera's target


if __name__ == "__main__":
    unittest.main()
