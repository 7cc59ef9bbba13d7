"""Halves a path whose text is too long for one attribute. XML readers refuse an attribute of over 10 MB.

A filled path can't be shared out by subpaths, because a hole must stay with the outline around it, and one outline
may be too long by itself. So it is cut along a line between pixels, as in the Sutherland–Hodgman algorithm.
"""

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.curves import OPENS, Curves, Point, curves_of
from inkreel.actors.lib.drawing.flatten import is_line, point_at, steps_for
from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, LINE, MOVE, Path, Paths
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel

_LARGEST_HALF = 0.9  # of the points. If a cut gains less, cutting again and again would never end.
_FLATNESS = 0.5  # in grid units, for a curve that the line crosses

Line = tuple[int, float, float]  # the axis that it crosses, where it does, and +1 or -1 towards the side to drop
Used = tuple[int, int]  # verbs and points


def halves(shape: Shape, scale: int) -> list[Shape]:
    """Shapes that together look like this one. It comes back alone if it can't be halved."""
    path = shape.geometry
    assert isinstance(path, Path)
    parts = _by_subpaths(path) if shape.stroke else _by_cutting(shape, scale)
    if max(len(part.points) for part in parts) > _LARGEST_HALF * len(path.points):
        return [shape]
    return [replace(shape, geometry=part) for part in parts if part.verbs]


def _by_subpaths(path: Path) -> list[Path]:
    whole, middle = Paths.of([path]), path.verbs.rfind(MOVE, 0, len(path.verbs) // 2 + 1)
    return Paths(whole.verbs, whole.points, np.array([middle, len(path.verbs) - middle])).each()


def _by_cutting(shape: Shape, scale: int) -> list[Path]:
    """Opaque halves overlap by a pixel, so that no hairline shows between them at any zoom."""
    curves = curves_of([shape])
    ends = curves.points[:, 3] if len(curves.points) else np.zeros((1, 2))
    axis = int(np.ptp(ends[:, 1]) > np.ptp(ends[:, 0]))
    middle = float(np.median(ends[:, axis]) // scale * scale)
    overlap = scale if isinstance(shape.paint, int) and shape.paint & 255 == 255 else 0
    return [_clipped(curves, (axis, middle + overlap, 1.0)), _clipped(curves, (axis, middle, -1.0))]


def _clipped(curves: Curves, line: Line) -> Path:
    room = _most_points(curves.points, line)
    verbs, points = np.empty(room, np.uint8), np.empty((room, 2), np.int32)
    verb_count, point_count = _clip(curves.points, curves.marks, line, verbs, points)
    return Path(verbs[:verb_count].tobytes(), points[:point_count].tobytes())


@kernel
def _most_points(curves: Array, line: Line) -> int:
    """Each piece may add a crossing to its end, and each curve may be a subpath that is opened and closed."""
    total = 0
    for curve in range(len(curves)):
        total += 5 + 2 * max(1, _steps(curves[curve], line))
    return total


@kernel
def _clip(curves: Array, marks: Array, line: Line, verbs: Array, points: Array) -> Used:
    """What lies beyond the line is pressed onto it, which leaves the winding on this side as it was."""
    used, first = (0, 0), 0
    for end in range(1, len(curves) + 1):
        if end == len(curves) or marks[end] & OPENS:
            used, first = _subpath(verbs, points, used, curves[first:end], line), end
    return used


@helper
def _subpath(verbs: Array, points: Array, opened: Used, curves: Array, line: Line) -> Used:
    start, end = (curves[0, 0, 0], curves[0, 0, 1]), (curves[-1, 3, 0], curves[-1, 3, 1])
    verbs[opened[0]] = MOVE
    used = opened[0] + 1, _put(points, opened[1], _pressed(start, line))
    for curve in range(len(curves)):
        used = _curve(verbs, points, used, curves[curve], line)
    return _closed(verbs, points, _piece(verbs, points, used, end, start, line), opened, line)


@helper
def _curve(verbs: Array, points: Array, used: Used, p: Array, line: Line) -> Used:
    steps = _steps(p, line)
    if not steps:
        verbs[used[0]] = CUBIC
        for point in range(3):
            _put(points, used[1] + point, (p[point + 1, 0], p[point + 1, 1]))
        return used[0] + 1, used[1] + 3
    for step in range(steps):
        used = _piece(verbs, points, used, point_at(p, step / steps), point_at(p, (step + 1) / steps), line)
    return used


@inlined
def _steps(p: Array, line: Line) -> int:
    """How many straight pieces stand for a curve. None do for one that is kept whole."""
    beyond = 0
    for point in range(4):
        beyond += _depth((p[point, 0], p[point, 1]), line) > 0
    return 1 if beyond == 4 or is_line(p) else steps_for(p, _FLATNESS) if beyond else 0


@helper
def _piece(verbs: Array, points: Array, used: Used, a: Point, b: Point, line: Line) -> Used:
    before, after = _depth(a, line), _depth(b, line)
    if before * after < 0:
        share = before / (before - after)
        used = _line_to(verbs, points, used, (a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])), line)
    return _line_to(verbs, points, used, _pressed(b, line), line)


@helper
def _line_to(verbs: Array, points: Array, used: Used, place: Point, line: Line) -> Used:
    """A run of lines along the cut becomes one."""
    verb, row = used
    _put(points, row, place)
    axis, position, _ = line
    if verbs[verb - 1] == LINE and points[row - 2, axis] == points[row - 1, axis] == points[row, axis] == position:
        verb, row = verb - 1, row - 1
    verbs[verb] = LINE
    return verb + 1, _put(points, row, place)


@inlined
def _closed(verbs: Array, points: Array, used: Used, opened: Used, line: Line) -> Used:
    """The last line, back to the start, becomes a close. A subpath that lies wholly on the cut is taken back."""
    for row in range(opened[1], used[1]):
        if points[row, line[0]] != line[1]:
            verbs[used[0] - 1] = CLOSE
            return used[0], used[1] - 1
    return opened


@inlined
def _depth(place: Point, line: Line) -> float:
    return (place[line[0]] - line[1]) * line[2]


@inlined
def _pressed(place: Point, line: Line) -> Point:
    if _depth(place, line) <= 0:
        return place
    return (place[0], line[1]) if line[0] else (line[1], place[1])


@inlined
def _put(points: Array, row: int, place: Point) -> int:
    points[row, 0], points[row, 1] = np.floor(place[0] + 0.5), np.floor(place[1] + 0.5)
    return row + 1
