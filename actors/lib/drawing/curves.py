"""Path data read back as cubic curves, for the writers that need geometry."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.jit.compiled import Array, inlined, kernel

OPENS, CLOSES = 1, 2  # marks on the first curve of a subpath, and on the last curve of a closed one
FARTHEST = 2.0**40
_M, _MOVE, _LINE, _ACROSS, _DOWN, _CUBIC, _SMOOTH, _QUAD, _SMOOTH_QUAD, _CLOSE, _MINUS, _ZERO = b"Mmlhvcsqtz-0"


class Curves(NamedTuple):
    points: Array  # curves × (start, control, control, end) × (x, y). A line has its controls on its ends.
    marks: Array
    first: Array  # shape i has the curves first[i]:first[i + 1]
    bounds: Array  # shapes × (left, top, right, bottom), with the stroke


def read_curves(shapes: Sequence[Shape]) -> Curves:
    text = np.frombuffer(bytearray(" ".join([shape.path for shape in shapes]) + " ", "ascii"), np.uint8)
    ends = np.cumsum([len(shape.path) + 1 for shape in shapes], dtype=np.int64)
    room = len(text) // 2 + 1  # no curve takes less than two characters
    points, marks = np.empty((room, 4, 2)), np.empty(room, np.uint8)
    first, bounds = np.zeros(len(shapes) + 1, np.int64), np.zeros((len(shapes), 4))
    _read_paths(text, ends, np.empty(6), points, marks, first, bounds)
    bounds += np.outer([shape.stroke_width / 2 for shape in shapes], (-1, -1, 1, 1))
    return Curves(points[: first[-1]], marks[: first[-1]], first, bounds)


@kernel
def _read_paths(
    text: Array, ends: Array, numbers: Array, points: Array, marks: Array, first: Array, bounds: Array
) -> None:
    at = 0
    for shape in range(len(ends)):
        begin = first[shape]
        first[shape + 1] = end = _read_path(text, at, ends[shape], numbers, points, marks, begin)
        at = ends[shape]
        for axis in range(2 if end > begin else 0):
            low = high = points[begin, 0, axis]
            for curve in range(begin, end):
                least, most = _extent(points[curve, :, axis])
                low, high = min(low, least), max(high, most)
            bounds[shape, axis], bounds[shape, axis + 2] = low, high


@inlined
def _extent(p: Array) -> tuple[float, float]:
    """A cubic's least and greatest value: at its ends, or where its derivative is zero."""
    low, high = min(p[0], p[3]), max(p[0], p[3])
    a, b, c = p[3] - p[0] + 3 * (p[1] - p[2]), p[0] - 2 * p[1] + p[2], p[1] - p[0]
    q = -b - math.copysign(math.sqrt(max(0.0, b * b - a * c)), b)
    for t in (q / a, c / q):  # a division by zero gives no t within the curve
        if 0 < t < 1:
            value = p[0] + t * (3 * c + t * (3 * b + t * a))
            low, high = min(low, value), max(high, value)
    return low, high


@inlined
def _read_path(text: Array, at: int, end: int, n: Array, points: Array, marks: Array, count: int) -> int:
    x = y = start_x = start_y = control_x = control_y = 0.0
    command, previous, mark, held = _CLOSE, _CLOSE, OPENS, 0
    while at < end:
        if text[at] >= _M:
            command, held = text[at], 0
            if command == _CLOSE and mark != OPENS:
                marks[count - 1] |= CLOSES
                x, y, mark, previous = start_x, start_y, OPENS, _CLOSE
        if not (text[at] == _MINUS or 0 <= text[at] - _ZERO <= 9) or command == _CLOSE:
            at += 1
            continue
        n[held], at = _read_number(text, at)
        held += 1
        if held < _numbers_in(command):
            continue
        held = 0
        if command in (_M, _MOVE):
            x, y = start_x, start_y = (n[0], n[1]) if command == _M else (x + n[0], y + n[1])
            command, previous, mark = _LINE, _MOVE, OPENS
            continue
        mirrors = previous in ((_CUBIC, _SMOOTH) if command == _SMOOTH else (_QUAD, _SMOOTH_QUAD))
        control_x, control_y = _as_cubic(command, n, control_x * mirrors, control_y * mirrors)
        points[count, 0, 0], points[count, 0, 1], marks[count] = x, y, mark
        for point in range(3):
            points[count, point + 1, 0], points[count, point + 1, 1] = x + n[2 * point], y + n[2 * point + 1]
        x, y, previous, mark, count = x + n[4], y + n[5], command, 0, count + 1
    return count


@inlined
def _read_number(text: Array, at: int) -> tuple[float, int]:
    sign, value = 1.0, 0.0
    if text[at] == _MINUS:
        sign, at = -1.0, at + 1
    while 0 <= text[at] - _ZERO <= 9:
        value, at = min(FARTHEST, 10 * value + (text[at] - _ZERO)), at + 1
    return sign * value, at


@inlined
def _numbers_in(command: int) -> int:
    if command == _CUBIC:
        return 6
    return 4 if command in (_SMOOTH, _QUAD) else 1 if command in (_ACROSS, _DOWN) else 2


@inlined
def _as_cubic(command: int, n: Array, mirrored_x: float, mirrored_y: float) -> tuple[float, float]:
    """Rewrites `n` as the numbers of a `c`. Returns the control that a smooth curve after this one would have."""
    if command in (_SMOOTH, _SMOOTH_QUAD):
        n[0], n[1], n[2], n[3], n[4], n[5] = mirrored_x, mirrored_y, n[0], n[1], n[2], n[3]
    if command in (_CUBIC, _SMOOTH):
        return n[4] - n[2], n[5] - n[3]
    if command in (_QUAD, _SMOOTH_QUAD):
        cx, cy, x, y = n[0], n[1], n[2], n[3]
        n[0], n[1], n[2], n[3], n[4], n[5] = 2 * cx / 3, 2 * cy / 3, (2 * cx + x) / 3, (2 * cy + y) / 3, x, y
        return x - cx, y - cy
    x = 0.0 if command == _DOWN else n[0]
    y = 0.0 if command == _ACROSS else n[0] if command == _DOWN else n[1]
    n[0], n[1], n[2], n[3], n[4], n[5] = 0.0, 0.0, x, y, x, y
    return 0.0, 0.0
