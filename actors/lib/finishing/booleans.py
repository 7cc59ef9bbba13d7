"""Cuts shapes out of one another, and joins them. Skia does it, and keeps curves as curves."""

from collections.abc import Sequence

import numpy as np
import pathops

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, curves_of
from inkreel.actors.lib.drawing.model import MITER_LIMIT, Group, Shape
from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, LINE, MOVE, QUADRATIC, Path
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


def without(shape: Shape, holes: Sequence[Shape]) -> Shape | None:
    """What is left of the shape, as a fill. It is the very same shape if no hole touches it, and None if all goes."""
    whole, cutter = _area_of([shape], shape.groups), _area_of(holes, shape.groups)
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
        try:
            return pathops.op(one, other.transform(1, 0, 0, 1, x, y), operation, keep_starting_points=False)
        except pathops.PathOpsError:
            continue
    remedy = "Trace again with `layering=cutout`, where no shapes overlap, or with `palette`."
    raise InkreelError("too_complex", "The outlines are too tangled to be recoloured in that way.", remedy)


def _area_of(shapes: Sequence[Shape], groups: tuple[Group, ...]) -> pathops.Path:
    """All that the shapes cover, in the coordinates inside `groups`."""
    whole, to_groups = pathops.Path(), affine.inverse(affine.placement(groups))
    for shape in shapes:
        path, matrix = _outline_of(shape), to_groups @ affine.placement(shape.groups)
        if stroke := shape.stroke:
            path.stroke(stroke.width, _CAPS[stroke.cap], _JOINS[stroke.join], MITER_LIMIT)
            path.convertConicsToQuads()
        path = path.transform(*matrix[:2].T.ravel())
        path.clockwise = False  # by Skia's axes. Shapes that ran opposite ways would cancel where they overlap.
        whole.addPath(path)
    return whole


def _outline_of(shape: Shape) -> pathops.Path:
    curves, path = curves_of([shape]), pathops.Path()
    for numbers, mark in zip(curves.points.reshape(-1, 8).tolist(), curves.marks.tolist(), strict=True):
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
