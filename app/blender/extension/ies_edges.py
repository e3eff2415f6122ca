"""Rewrites an IES file so that the engine's spline through it ends as that of Blender 5's Cycles does.

At the edge of its table a spline lacks a neighbour. The engine takes zero for it, as Cycles did, and Cycles
now takes a measurement. So the table gains a rim of those, too narrow to be seen. That needs the whole table
in the form that the engine gives it; see engine/graph/ies.cpp.
"""

import re

import numpy as np

from .protocol import Array

_RIM_DEGREES = 1e-3
_TYPE_C, _TYPE_B = 1, 2
_HEADER = 13
_COUNTS_AND_TYPE = slice(3, 6)

_Axis = list[tuple[float, int]]
"""Each angle in degrees, with the place of its measurements in the file's table."""


def _is_near(one: float, other: float) -> bool:
    return abs(one - other) < 1e-4


def _shifted(axis: _Axis, degrees: float) -> _Axis:
    return [(angle + degrees, place) for angle, place in axis]


def _negated(axis: _Axis) -> _Axis:
    return [(-angle, place) for angle, place in reversed(axis)]


def _two_sided(axis: _Axis) -> _Axis:
    return _negated(axis) + axis[1:] if _is_near(axis[0][0], 0) else axis


def _circle(axis: _Axis) -> _Axis:
    axis = axis if len(axis) > 1 else [(0, 0), (360, 0)]
    axis = _shifted(axis, -90) if _is_near(axis[0][0], 90) else axis
    for end in (90, 180):
        if _is_near(axis[-1][0], end):
            axis = axis + _shifted(_negated(axis), 2 * end)[1:]
    gap, steps = 360 - axis[-1][0], (axis[1][0], axis[-1][0] - axis[-2][0])
    lacks_end = _is_near(axis[0][0], 0) and not _is_near(gap, 0) and any(_is_near(gap, one) for one in steps)
    return [*axis, (360, axis[0][1])] if lacks_end else axis


def _as_type_c(kind: int, horizontal: _Axis, vertical: _Axis) -> tuple[_Axis, _Axis]:
    if kind == _TYPE_C:
        return _circle(horizontal), vertical
    if kind == _TYPE_B:
        return _shifted(_two_sided(vertical), 90), _shifted(_two_sided(horizontal), 90)
    return _shifted(_negated(_two_sided(horizontal)), 180), _shifted(vertical, 90)


def _with_rim(axis: _Axis, before: int, after: int) -> _Axis:
    """The rim repeats the angles at those two indices."""
    return [(axis[0][0] - _RIM_DEGREES, axis[before][1]), *axis, (axis[-1][0] + _RIM_DEGREES, axis[after][1])]


def _numbers(text: str) -> list[str]:
    _, tilt, rest = re.split(r"TILT[ \t]*=[ \t]*([^\r\n]*)", text, maxsplit=1)
    words = re.findall(r"[^\s,\x1a]+", rest)
    return words[2 + 2 * int(float(words[1])) :] if tilt.startswith("INCLUDE") else words


def _rewritten(words: list[str]) -> str:
    header = words[:_HEADER]
    rows, planes, kind = (int(float(word)) for word in header[_COUNTS_AND_TYPE])
    values: Array = np.array(words[_HEADER : _HEADER + rows + planes + rows * planes], np.float64)
    if min(rows, planes) < 1 or kind not in (1, 2, 3):
        raise ValueError
    vertical = [(float(values[row]), row) for row in range(rows)]
    horizontal = [(float(values[rows + plane]), plane * rows) for plane in range(planes)]
    around, upwards = _as_type_c(kind, horizontal, vertical)
    if min(len(around), len(upwards)) < 2:
        raise ValueError
    # After the last plane Cycles takes the last but one. Straight down, it mirrors, as it always has.
    around = _with_rim(around, 0, -2)
    upwards = _with_rim(upwards, 1 if _is_near(upwards[0][0], 0) else 0, -1)
    table = values[rows + planes :][
        np.add.outer(*([place for _, place in axis] for axis in (around, upwards)))
    ]
    header[_COUNTS_AND_TYPE] = map(str, (len(upwards), len(around), _TYPE_C))
    numbers = [*(angle for angle, _ in upwards + around), *table.ravel().tolist()]
    return " ".join(["TILT=NONE\n", *header, *map(str, numbers)])


def with_repeated_edges(text: str) -> str:
    """A damaged file is left as it is, for the engine to say what is wrong with it."""
    try:
        return _rewritten(_numbers(text))
    except (ValueError, IndexError, OverflowError):
        return text
