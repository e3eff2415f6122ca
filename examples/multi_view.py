"""Makes a multi-view data set of a model, laid out as NeRF's synthetic scenes are.

python multi_view.py model.glb dataset --views 200
"""

import argparse
import json
import math
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import equilux

FIELD_OF_VIEW = 35


def direction_of(view: int, views: int) -> NDArray[np.float64]:
    """A Fibonacci spiral, which covers the upper hemisphere evenly."""
    height = (view + 0.5) / views
    turn = view * math.pi * (3 - math.sqrt(5))
    radius = math.sqrt(1 - height**2)
    return np.array([radius * math.sin(turn), height, radius * math.cos(turn)])


def write_view(picture: equilux.Picture, stem: Path) -> None:
    picture.save(f"{stem}.png")
    np.save(f"{stem}_depth.npy", picture.passes["depth"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--views", type=int, default=100)
    parser.add_argument("--side", type=int, default=256, help="the pictures' width and height")
    parser.add_argument("--spp", type=int, default=64)
    parser.add_argument("--devices", default="all")
    options = parser.parse_args()

    scene = equilux.Scene.load(options.model)
    low, high = scene.bounds
    centre = (low + high) / 2
    distance = np.linalg.norm(high - centre) / math.sin(math.radians(FIELD_OF_VIEW / 2))
    (options.folder / "train").mkdir(parents=True, exist_ok=True)

    frames = []
    ends = []
    # Saving releases the GIL, so each view is written while the next renders.
    with (
        equilux.Session(devices=options.devices, transparent=True) as session,
        ThreadPoolExecutor(1) as writer,
    ):
        writing = None
        for view in range(options.views):
            scene.set_camera(centre + distance * direction_of(view, options.views), centre, FIELD_OF_VIEW)
            picture = session.render(
                scene, size=(options.side, options.side), spp=options.spp, seed=view, passes=["depth"]
            )
            if writing:
                writing.result()
            name = f"./train/r_{view}"
            writing = writer.submit(write_view, picture, options.folder / name)
            frames.append({"file_path": name, "transform_matrix": picture.camera_to_world.tolist()})
            ends.append(time.perf_counter())
        if writing:
            writing.result()

    transforms = {"camera_angle_x": math.radians(FIELD_OF_VIEW), "frames": frames}
    (options.folder / "transforms.json").write_text(json.dumps(transforms, indent=2))
    if len(ends) > 1:
        print(f"{len(ends) - 1} views after the first took {ends[-1] - ends[0]:.2f} s")


if __name__ == "__main__":
    main()
