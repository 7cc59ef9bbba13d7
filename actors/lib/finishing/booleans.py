"""Cuts shapes out of one another, and joins them. Skia does it, and keeps curves as curves."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import pathops
import shapely

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, Curves, curves_of
from inkreel.actors.lib.drawing.model import MITER_LIMIT, Group, Shape
from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, LINE, MOVE, QUADRATIC, Path
from inkreel.actors.lib.jit.compiled import Array
from inkreel.schemas.errors import InkreelError

_CAPS = {"butt": pathops.LineCap.BUTT_CAP, "round": pathops.LineCap.ROUND_CAP, "square": pathops.LineCap.SQUARE_CAP}
_JOINS = {"round": pathops.LineJoin.ROUND_JOIN, "miter": pathops.LineJoin.MITER_JOIN}
_VERBS = {
    pathops.PathVerb.MOVE: MOVE,
    pathops.PathVerb.LINE: LINE,
    pathops.PathVerb.QUAD: QUADRATIC,
    pathops.PathVerb.CUBIC: CUBIC,
    pathops.PathVerb.CLOSE: CLOSE,
}
_SAME_AREA = 1e-5  # as a share: Skia works in single precision
# Skia may fail where two edges coincide, and then succeeds once one has moved by less than the grid shows.
_NUDGES = ((0.0, 0.0), (0.13, 0.07), (-0.21, 0.29))
_CLEARANCE = 1  # in grid units, and more than any nudge
_NEAR = -1  # in place of the side of a box that a curve lies beyond


class Hole:
    """A shape that is cut out of others."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape

    def area_near(self, box: Array, groups: tuple[Group, ...]) -> pathops.Path:
        """It is right within `box`, and plainer outside. Skia's time goes by all of an outline, however far away."""
        shape = self._shape
        if shape.stroke or any(group.transform for group in (*groups, *shape.groups)):
            return _area_of([shape], groups)
        points, marks, _ = self._curves
        low, high = self._extents
        beyond = np.hstack([high < box[:2] - _CLEARANCE, low > box[2:] + _CLEARANCE])
        side = np.where(beyond.any(axis=1), beyond.argmax(axis=1), _NEAR)
        # Curves in a row beyond one side become one line. That lies beyond it too, so it changes nothing in the box.
        firsts = np.flatnonzero((side == _NEAR) | (side != np.roll(side, 1)) | (marks & OPENS != 0))
        lasts = np.append(firsts[1:], len(side)) - 1
        kept, is_far = points[firsts], side[firsts] != _NEAR
        kept[is_far, 1], kept[is_far, 2:] = kept[is_far, 0], points[lasts[is_far], 3:]
        marks = marks[firsts] | marks[lasts]
        is_vanished = is_far & (marks == OPENS | CLOSES)
        path = _outline_of(kept[~is_vanished], marks[~is_vanished])
        if self._is_clockwise:
            path.reverse()
        return path

    @cached_property
    def _curves(self) -> Curves:
        return curves_of([self._shape])

    @cached_property
    def _extents(self) -> tuple[Array, Array]:
        return self._curves.points.min(axis=1), self._curves.points.max(axis=1)

    @cached_property
    def _is_clockwise(self) -> bool:
        return bool(_outline_of(*self._curves[:2]).clockwise)


def without(shape: Shape, box: Array, holes: Sequence[Hole]) -> Shape | None:
    """What is left of the shape, as a fill. It is the very same shape if no hole touches it, and None if all goes.

    `box` holds the shape.
    """
    whole, cutter = _area_of([shape], shape.groups), pathops.Path()
    for hole in holes:
        cutter.addPath(hole.area_near(box, shape.groups))
    left = _combined(whole, cutter, pathops.PathOp.DIFFERENCE)
    if abs(left.area - whole.area) <= _SAME_AREA * whole.area:
        return shape
    return Shape(_path_of(left), shape.paint, None, shape.groups) if left.area else None


def united(shapes: Sequence[Shape]) -> Shape:
    """One fill with the first's paint, and no edge where the shapes met."""
    first = shapes[0]
    whole = _combined(_area_of(shapes, first.groups), pathops.Path(), pathops.PathOp.UNION)
    return Shape(_path_of(whole), first.paint, None, first.groups) if whole.area else first


def _combined(one: pathops.Path, other: pathops.Path, operation: pathops.PathOp) -> pathops.Path:
    for x, y in _NUDGES:
        nudged = other.transform(1, 0, 0, 1, x, y)
        try:
            return _wound(pathops.op(one, nudged, operation, fix_winding=False, keep_starting_points=False))
        except pathops.PathOpsError:
            continue
    remedy = "Trace again with `layering=cutout`, where no shapes overlap, or with `palette`."
    raise InkreelError("too_complex", "The outlines are too tangled to be recoloured in that way.", remedy)


def _wound(even_odd: pathops.Path) -> pathops.Path:
    """Skia's contours never cross, but run either way. Here each hole runs against the contour around it.

    The library's own `fix_winding` compares every pair, which takes a minute for a photograph's thousands of holes.
    """
    contours, wound = list(even_odd.contours), pathops.Path()
    boxes = shapely.box(*np.reshape([contour.bounds for contour in contours], (-1, 4)).T)
    tree = shapely.STRtree(boxes)
    for index, contour in enumerate(contours):
        around = [contours[other] for other in tree.query(boxes[index], "covered_by").tolist() if other != index]
        point = _point_on(contour) if around else None
        contour.clockwise = sum(other.contains(point) for other in around) % 2 == 1
        wound.addPath(contour)
    return wound


def _point_on(contour: pathops.Path) -> tuple[float, float]:
    """The middle of its longest segment. At a node, it may touch another contour."""
    runs = [points for _, points in contour if points]
    segments = [(before[-1], *points) for before, points in pairwise(runs)] or [runs[0]]
    controls = np.array(max(segments, key=lambda segment: math.dist(segment[0], segment[-1])))
    while len(controls) > 1:
        controls = (controls[1:] + controls[:-1]) / 2
    return float(controls[0, 0]), float(controls[0, 1])


def _area_of(shapes: Sequence[Shape], groups: tuple[Group, ...]) -> pathops.Path:
    """All that the shapes cover, in the coordinates inside `groups`."""
    whole, to_groups = pathops.Path(), affine.inverse(affine.placement(groups))
    for shape in shapes:
        path, matrix = _outline_of(*curves_of([shape])[:2]), to_groups @ affine.placement(shape.groups)
        if stroke := shape.stroke:
            path.stroke(stroke.width, _CAPS[stroke.cap], _JOINS[stroke.join], MITER_LIMIT)
            path.convertConicsToQuads()
        path = path.transform(*matrix[:2].T.ravel())
        path.clockwise = False  # by Skia's axes. Shapes that ran opposite ways would cancel where they overlap.
        whole.addPath(path)
    return whole


def _outline_of(points: Array, marks: Array) -> pathops.Path:
    """From the columns of `Curves`."""
    path = pathops.Path()
    for numbers, mark in zip(points.reshape(-1, 8).tolist(), marks.tolist(), strict=True):
        if mark & OPENS:
            path.moveTo(*numbers[:2])
        if numbers[:2] == numbers[2:4] and numbers[4:6] == numbers[6:]:
            path.lineTo(*numbers[6:])
        else:
            path.cubicTo(*numbers[2:])
        if mark & CLOSES:
            path.close()
    return path


def _path_of(path: pathops.Path) -> Path:
    return Path.of(map(_VERBS.__getitem__, path.verbs), np.rint(path.points))
