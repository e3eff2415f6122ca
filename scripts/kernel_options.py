"""The kernels' options for a few kinds of scene, for the scripts that compile them without a device."""

import re
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
FEATURES = (SOURCE / "kernels/features.h").read_text()
COUNTS = {name: int(value) for name, value in re.findall(r"COUNT\(\w+, (\w+), (-?\d+)\)", FEATURES)}
FLAGS = re.findall(r"FLAG\(\w+, (\w+)\)", FEATURES)
SCENES = {
    "spheres": {"WALL_COUNT": 6, "LISTED_COUNT": 9, "LONE_LIGHT": 8, "HAS_MIRRORS": 1, "HAS_GLASS": 1},
    "textured": {"HAS_TRIANGLES": 1, "HAS_TEXTURES": 1, "HAS_SKY": 1, "HAS_SKY_MAP": 1, "LEARNS": 1},
    "graphs": dict.fromkeys(["HAS_TRIANGLES", "HAS_GRAPHS", "HAS_ONLY_GRAPHS", "HAS_DEEP_TEXTURES",
                             "HAS_GLOW", "HAS_LAYERED_GLASS", "HAS_CLEAR_GLASS", "HAS_SOLID_GLASS",
                             "HAS_LAMPS", "HAS_SIZED_LAMPS", "HAS_SKY", "LEARNS"], 1),
    "everything": {"WALL_COUNT": 1, "LISTED_COUNT": 1, "CHANNELS": 10} | dict.fromkeys(FLAGS, 1)
    | {"HAS_ONLY_GRAPHS": 0},
}


def options_for(scene: str, exact: bool, **device: int) -> list[str]:
    """For a GPU that is not NVIDIA's, unless `device` has other definitions."""
    values = COUNTS | dict.fromkeys(FLAGS, 0) | SCENES[scene]
    values |= {"LANES": 1, "ON_CPU": 0, "ON_NVIDIA": 0, "FUSES": 1, "EXACT": int(exact)} | device
    values["POOLS_PATHS"] = int(values["HAS_GRAPHS"] and not values["ON_CPU"])
    stack = "STACK_LIMIT" if values["HAS_INSTANCES"] else "(STACK_LIMIT/2)"
    return ["-cl-std=CL1.2", f"-I{SOURCE}", f"-DSTACK_SIZE={stack}",
            *(f"-D{name}={value}" for name, value in values.items()),
            *([] if exact else ["-cl-denorms-are-zero"])]
