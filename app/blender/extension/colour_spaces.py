"""The working colour space, which from Blender 5 on need not be linear Rec. 709."""

import numpy as np
from mathutils import Color

from .protocol import Array


def from_rec709() -> Array | None:
    """The matrix that takes linear Rec. 709 to the working space, unless they are the same."""
    matrix = np.array([Color(primary).from_rec709_linear_to_scene_linear() for primary in np.eye(3)]).T
    return None if np.allclose(matrix, np.eye(3), atol=1e-3) else matrix


def luminance_weights() -> tuple[float, ...]:
    primaries = ((1, 0, 0), (0, 1, 0), (0, 0, 1))
    return tuple(Color(primary).from_scene_linear_to_xyz_d65()[1] for primary in primaries)
