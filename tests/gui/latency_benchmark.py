#!/usr/bin/env python3
"""Times the first picture, and a camera key from before xdotool starts until the screen changes.

Arguments go to equilux, such as --devices gpu. It needs Xvfb and xdotool.
"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from driver import Place, Screen, Window

MOVES = 40
# One step sideways carries the lamp's edge, and the corner of the box, across these.
SPOTS = [(x, y) for x in range(140, 760, 20) for y in (175, 400)]


def look(screen: Screen) -> list[float]:
    return [value for spot in SPOTS for value in screen.colour(spot, 6)]


def distance(a: list[float], b: list[float]) -> float:
    return sum((x - y)**2 for x, y in zip(a, b))


def measure(screen: Screen, window: Window) -> list[float]:
    views = {}
    for key in "da":
        window.keys(key)
        time.sleep(1)
        window.until(lambda: window.report()["spp"] >= 4)
        views[key] = look(screen)
    times = []
    for key, other in [("d", "a"), ("a", "d")] * (MOVES // 2):
        # The devices are then in the middle of the real picture.
        time.sleep(random.uniform(0.6, 1))
        start = time.perf_counter()
        window.keys(key)
        while distance(seen := look(screen), views[key]) > distance(seen, views[other]):
            time.sleep(0.003)
        times.append(1000 * (time.perf_counter() - start))
    return times


def main() -> None:
    screen = Screen()
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        window = Window(screen, Path(folder), *sys.argv[1:])
        try:
            window.until(lambda: screen.colour(Place.RED_WALL)[0] > screen.colour(Place.RED_WALL)[2] + 30)
            first_picture = time.perf_counter() - start
            window.ready()
            names = ", ".join(device["name"] for device in window.report()["devices"])
            print(f"{names}: first picture after {first_picture:.1f} s, "
                  f"first whole pass after {time.perf_counter() - start:.1f} s")
            times = sorted(measure(screen, window))
        finally:
            window.close()
            screen.close()
    print(f"{MOVES} moves: median {statistics.median(times):.0f} ms, "
          f"nine in ten within {times[MOVES * 9 // 10 - 1]:.0f} ms, worst {times[-1]:.0f} ms")


if __name__ == "__main__":
    main()
