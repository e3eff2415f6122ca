#!/usr/bin/env python3
"""Runs the real program on a screen of its own, and uses it as a person would."""

import json
import mmap
import os
import struct
import subprocess
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("EQUILUX_PROGRAM", SOURCE / "build/equilux")).resolve()
PATIENCE_SECONDS = float(os.environ.get("EQUILUX_PATIENCE", 240))  # only there to end a hung test
Point = tuple[int, int]


class Place:
    """Where things are in a 1280x720 window with two devices."""

    NOISE_DIGITS, PAUSE, UNDO = (1125, 38), (946, 102), (1090, 102)
    DEVICES_TAB, PICTURE_TAB, SCENE_TAB, OBJECTS_TAB = (958, 140), (1046, 140), (1134, 140), (1222, 140)
    MANUAL, FIRST_SWITCH = (1200, 178), (936, 248)
    FIRST_SHARE_AT_ONE_FIFTH, FIRST_WORK_GROUP = (1070, 324), (1080, 354)
    RESOLUTION, TARGET_SPP, EXACT, PHYSICAL = (1100, 200), (1100, 230), (1024, 350), (1200, 441)
    EXPOSURE, AGX = (1100, 502), (1173, 532)
    FRAME_ALL, PICK_FOCUS = (964, 200), (1233, 380)
    MODEL_FIELD_OF_VIEW, MODEL_SKY_STRENGTH, MODEL_SKY_ROTATION = (1140, 320), (1140, 471), (1140, 501)
    MODEL_GROUND, MODEL_Z_UP = (1124, 531), (1224, 561)
    FIND, FIRST_ROW = (1210, 178), (1050, 210)
    RADIUS, LAMP_STRENGTH = (1140, 401), (1140, 431)
    VISIBLE, OBJECT_RED, OBJECT_GREEN = (1117, 341), (1046, 491), (1117, 491)
    MIDDLE_OF_SCRUBBER = (418, 630)
    COPY_COMMAND = (1090, 696)
    SAVE_EDITS, DISCARD_EDITS = (510, 394), (614, 394)
    RED_WALL, TEAL_WALL, GLASS_BALL = (100, 300), (800, 300), (600, 480)


class Screen:
    """An Xvfb server, whose pixels can be read."""

    def __init__(self, width: int = 1280, height: int = 720) -> None:
        self._width, self._height = width, height
        self._folder = tempfile.TemporaryDirectory()
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24", "-nolisten", "tcp",
                   "-noreset", "-fbdir", self._folder.name]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        assert self._server.stdout
        with self._server.stdout as output:
            self.environment = {**os.environ, "DISPLAY": f":{int(output.readline())}"}
        with open(Path(self._folder.name) / "Xvfb_screen0", "rb") as file:
            self._xwd = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        header: tuple[int, ...] = struct.unpack_from(">25I", self._xwd)
        self._first_pixel, self._row_bytes = header[0] + 12 * header[19], header[12]

    def close(self) -> None:
        self._server.terminate()
        self._server.wait()
        self._folder.cleanup()

    def run(self, *command: object) -> str:
        return subprocess.run([str(word) for word in command], env=self.environment, check=True, text=True,
                              stdout=subprocess.PIPE, timeout=PATIENCE_SECONDS).stdout

    def colour(self, corner: Point, side: int = 16) -> list[float]:
        """The mean red, green and blue of a square."""
        start = self._first_pixel + corner[1] * self._row_bytes + 4 * corner[0]
        rows = range(start, start + side * self._row_bytes, self._row_bytes)
        pixels = b"".join(self._xwd[row:row + 4 * side] for row in rows)
        return [sum(pixels[channel::4]) / side**2 for channel in (2, 1, 0)]

    def save(self, file: Path) -> None:
        """Writes a screenshot as a PNG."""
        def chunk(body: bytes) -> bytes:
            return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

        pixels, rows = self._xwd[:], bytearray()
        for y in range(self._height):
            start, row = self._first_pixel + y * self._row_bytes, bytearray(1 + 3 * self._width)
            for channel in range(3):
                row[1 + channel::3] = pixels[start + 2 - channel:start + 4 * self._width:4]
            rows += row
        header = b"IHDR" + struct.pack(">IIBBBBB", self._width, self._height, 8, 2, 0, 0, 0)
        file.write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(rows)) +
                         chunk(b"IEND"))


class Window:
    """The program, started in `folder`, which also holds its settings and its report."""

    def __init__(self, screen: Screen, folder: Path, *arguments: str) -> None:
        self.screen, self.folder = screen, folder
        self._report = folder / "report.json"
        self._report.unlink(missing_ok=True)
        # Two units even on a machine with one core, for --cpu-split.
        self.environment = {"POCL_MAX_PTHREAD_COUNT": "2", **screen.environment,
                            "XDG_CONFIG_HOME": str(folder / "config")}
        with open(folder / "log", "w") as log:
            self.process = subprocess.Popen([PROGRAM, *arguments, "--report", self._report], cwd=folder,
                                            env=self.environment, stderr=log)
        self.id = ""

    def ready(self) -> None:
        """Waits until there is a picture and every device is ready, and takes the keyboard."""
        self.until(lambda: self._report.exists() and self.report()["spp"] > 0 and
                   all(device["work_group"] > 0 for device in self.report()["devices"]))
        self.id = self.screen.run("xdotool", "search", "--pid", self.process.pid).split()[0]
        self.screen.run("xdotool", "windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def exit_code(self) -> int:
        return self.process.wait(PATIENCE_SECONDS)

    def until(self, condition: Callable[[], object]) -> None:
        limit = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert self.process.poll() is None, f"the program ended:\n{self.log()}"
            assert time.monotonic() < limit, f"it never happened:\n{self.log()}\n{self.report()}"
            time.sleep(0.05)

    def log(self) -> str:
        return (self.folder / "log").read_text()

    def report(self) -> Any:
        return json.loads(self._report.read_text())

    def title(self) -> str:
        return self.screen.run("xdotool", "getwindowname", self.id).strip()

    def keys(self, *keys: str) -> None:
        self.screen.run("xdotool", "key", *keys)

    def click(self, *places: Point) -> None:
        for place in places:
            self.screen.run("xdotool", "mousemove", *place, "click", "--delay", 0, 1)

    def drag(self, start: Point, end: Point, button: int = 1) -> None:
        self.screen.run("xdotool", "mousemove", *start, "mousedown", button,
                        "mousemove", *end, "mouseup", button)

    def drop(self, file: Path) -> None:
        self.screen.run(PROGRAM.parent / "tests/gui/drop_file", self.id, file.as_uri())

    def enter(self, text: str, place: Point | None = None) -> None:
        if place:
            self.click(place)
        self.screen.run("xdotool", "type", "--", text)
        self.keys("Return")

    def copied_command(self) -> str:
        """Presses the button for it. Once this returns, the program has acted on all earlier input."""
        def xclip(way: str, **streams: Any) -> str:
            command = ["xclip", "-selection", "clipboard", way]
            return str(subprocess.run(command, env=self.environment, text=True, stderr=subprocess.DEVNULL,
                                      **streams).stdout)

        xclip("-in", input="nothing", stdout=subprocess.DEVNULL)
        self.until(lambda: xclip("-out", stdout=subprocess.PIPE) == "nothing")
        self.click(Place.COPY_COMMAND)
        self.until(lambda: xclip("-out", stdout=subprocess.PIPE).startswith("equilux"))
        return xclip("-out", stdout=subprocess.PIPE)

    def resize(self, width: int, height: int) -> None:
        self.screen.run("xdotool", "windowsize", self.id, width, height)
