"""Blender's +z is up, and the engine's +y. Blender's +x becomes -z, so that panoramas face the same way."""

from collections.abc import Iterable

import numpy as np

TO_ENGINE = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]], np.float32)


def to_engine(vector: Iterable[float]) -> list[float]:
    x, y, z = vector
    return [-y, z, -x]
