"""Blender's +z is up, and the engine's +y. They turn about x, as for glTF and a graph's `z_up`."""

from collections.abc import Iterable

import numpy as np

TO_ENGINE = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32)


def to_engine(vector: Iterable[float]) -> list[float]:
    x, y, z = vector
    return [x, z, -y]
