"""The lines along which a cutter or a pen moves, by colour."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import bounds_of, curves_of
from inkreel.actors.lib.drawing.flatten import flattened
from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.polygons import polygons_of
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.colors import color_at
from inkreel.actors.lib.finishing.page import ARTWORK, CUT_LINE, Page
from inkreel.actors.lib.finishing.shares import ground_of
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.stills.stretches import stretches_of
from inkreel.actors.lib.stills.visible import HIDDEN, visible_parts

_FLATNESS_PX, _CROWDED_FLATNESS_PX = 0.01, 0.06
_CROWDED_SHAPES = 2000  # a photograph's outlines are not known more closely, and would take three times as long
_SAME_EDGE_FLATNESSES = 4  # more than flattening moves two copies of one edge apart
_SHORTEST_PX = 0.6  # a shorter gap is only the tip of a sharp corner, and a shorter cut is only a crumb
_FAINTEST_ALPHA = 128


class ToolPath(NamedTuple):
    color: int
    points: Array  # rows of x and y, in grid units. A closed path ends with its first point.
    is_closed: bool
    is_cut_line: bool = False


class ToolPaths(NamedTuple):
    cuts: list[ToolPath]  # around areas
    strokes: list[ToolPath]
    faint_count: int  # of the shapes that were left out


def tool_paths_of(page: Page, check: Check) -> ToolPaths:
    """A pen's stroke is followed along its middle. Any other shape is cut along the edges of it that show.

    What is left of a trimmed margin is not cut out, since its rim would touch the artwork or the cut line.
    """
    drawing = page.drawing
    table, ground = ShapeTable.of(drawing.shapes), page.margin_color or ground_of(drawing)
    strokes: list[Shape] = []
    if any(run.groups and run.groups[0].by_color for run in table.runs):
        strokes = [shape for shape in table if _is_pen_stroke(shape)]
        table = ShapeTable.of(_smallest_on_top([shape for shape in table if not _is_pen_stroke(shape)], ground))
    colors = table.colors.astype(np.int64)
    for index, gradient in table.gradients.items():
        colors[index] = color_at(gradient, 0.5)
    is_faint = colors & 255 < _FAINTEST_ALPHA
    cuts = _cuts(replace(drawing, shapes=table), np.where(is_faint, HIDDEN, colors | 255), ground, check)
    return ToolPaths(
        [cut for cut in cuts if cut.color != page.margin_color],
        list(_middle_lines(strokes, drawing.scale)),
        int(is_faint.sum()),
    )


def flatness_of(drawing: Drawing) -> float:
    """How far the paths may lie from the true curves, in grid units."""
    return (_CROWDED_FLATNESS_PX if len(drawing.shapes) > _CROWDED_SHAPES else _FLATNESS_PX) * drawing.scale


def _is_pen_stroke(shape: Shape) -> bool:
    return bool(shape.stroke and shape.groups and shape.groups[0] != ARTWORK and shape.groups[0].by_color)


def _smallest_on_top(shapes: list[Shape], ground: int | None) -> list[Shape]:
    """Cut-out shapes may lie in any order. In this one an island keeps its whole outline, and what is around yields."""
    if not all(shape.groups and shape.groups[0] != ARTWORK for shape in shapes):
        return shapes
    left, top, right, bottom = bounds_of(shapes).T
    order = np.lexsort([-(right - left) * (bottom - top), [shape.paint != ground for shape in shapes]])
    return [shapes[index] for index in order.tolist()]


def _middle_lines(strokes: list[Shape], scale: int) -> Iterator[ToolPath]:
    lines = flattened(curves_of(strokes), np.full(len(strokes), _FLATNESS_PX * scale))
    for index, shape in enumerate(strokes):
        for line in range(lines.first[index], lines.first[index + 1]):
            points = affine.applied(affine.placement(shape.groups), lines.points[slice(*lines.starts[line : line + 2])])
            is_closed = bool(lines.closed[line])
            points = np.vstack([points, points[:1]]) if is_closed else points
            yield ToolPath(color_at(shape.paint, 0.5) | 255, points, is_closed, CUT_LINE in shape.groups)


def _cuts(drawing: Drawing, layers: Array, ground: int | None, check: Check) -> Iterator[ToolPath]:
    polygons, shortest = polygons_of(drawing.shapes, flatness := flatness_of(drawing)), _SHORTEST_PX * drawing.scale
    if not len(polygons.points):
        return
    parts = visible_parts(polygons, layers, ground or HIDDEN, _SAME_EDGE_FLATNESSES * flatness, check)
    found = stretches_of(parts, shortest)
    spans = pairwise(found.starts.tolist())
    for (start, end), layer, is_closed in zip(spans, found.layers.tolist(), found.is_closed.tolist(), strict=True):
        yield ToolPath(layer, found.points[start:end], is_closed)
