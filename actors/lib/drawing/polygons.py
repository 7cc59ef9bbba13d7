"""What each shape covers, as polygons in the drawing's coordinates, to be filled by the nonzero rule."""

from collections.abc import Sequence
from typing import NamedTuple

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import curves_of
from inkreel.actors.lib.drawing.flatten import flattened
from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.stroking import outlined
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array

_FARTHEST = 2.0**42  # nested transforms could otherwise overflow a kernel's integers
_FINER_FOR_STROKES = 16  # caps and miters point along the last straight piece, which must follow the tangent closely


class Polygons(NamedTuple):
    points: Array  # rows of x and y
    starts: Array  # polygon i has the points starts[i]:starts[i + 1]
    first: Array  # shape i has the polygons first[i]:first[i + 1]


def polygons_of(shapes: Sequence[Shape], tolerance: float) -> Polygons:
    """They keep within `tolerance` grid units of the true outlines."""
    table = ShapeTable.of(shapes)
    placements = [affine.placement(run.groups) for run in table.runs]
    enlargements = [max(1.0, affine.turns_and_scales(matrix)[1]) for matrix in placements]
    tolerances = tolerance / table.for_each_shape(enlargements, float)
    finer = table.for_each_shape([_FINER_FOR_STROKES if run.stroke else 1 for run in table.runs], float)
    lines = flattened(curves_of(table), tolerances / finer)
    if any(run.stroke for run in table.runs):
        polygons = Polygons(*outlined(lines, [run.stroke for run in table.runs for _ in range(run.count)], tolerances))
    else:
        polygons = Polygons(lines.points, lines.starts, lines.first)
    shape = 0
    for run, matrix in zip(table.runs, placements, strict=True):
        if any(group.transform for group in run.groups):
            points = polygons.points[slice(*polygons.starts[polygons.first[[shape, shape + run.count]]])]
            points[:] = affine.applied(matrix, points).clip(-_FARTHEST, _FARTHEST)
        shape += run.count
    return polygons
