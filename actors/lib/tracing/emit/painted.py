"""Outlines with their regions' paints."""

import numpy as np

from inkreel.actors.lib.drawing.model import Ellipse, Radial, Shape
from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.gradients.conversion import glow_of, gradients_of
from inkreel.actors.lib.tracing.paint.ramps import ABOVE, FLAT, FORM, RAMP, STOPS
from inkreel.actors.lib.tracing.segment.runs import BOTTOM, LEFT, RIGHT, TOP, extents
from inkreel.actors.lib.tracing.segment.stacking import Stack
from inkreel.actors.lib.tracing.tones import colors_of


def painted(paths: Paths, regions: Stack, owners: Array, scale: int) -> ShapeTable:
    """There is a path for each owner. An empty one gives no shape."""
    drawn = owners[paths.lengths > 0]
    ramp_rows, colors = regions.paints[drawn + 1, RAMP].astype(np.int64), regions.colors[drawn]
    if not ramp_rows.any():
        return ShapeTable(paths.without_empty(), colors, {})
    is_flat = regions.ramps[ramp_rows, FORM] == FLAT
    graded, plain = np.flatnonzero(~is_flat), is_flat & (ramp_rows > 0)
    colors[plain] = colors_of(regions.ramps[ramp_rows[plain], STOPS + 1 : STOPS + 5])
    gradients = gradients_of(regions.ramps[ramp_rows[graded]], drawn[graded] >= regions.first_opaque, scale)
    table = ShapeTable(paths.without_empty(), colors, dict(zip(graded.tolist(), gradients, strict=True)))
    return _with_glows(table, regions, drawn, ramp_rows, scale) if regions.ramps[ramp_rows, ABOVE].any() else table


def _with_glows(table: ShapeTable, regions: Stack, drawn: Array, ramp_rows: Array, scale: int) -> ShapeTable:
    """Puts each glow right above its ground. It has the ground's outline, unless all that it spills over hides it."""
    boxes, shapes = extents(regions.runs, len(regions.colors))[drawn] * scale, []
    for index, (shape, ramp) in enumerate(zip(table, regions.ramps[ramp_rows], strict=True)):
        if shape.paint:
            shapes.append(shape)
        is_lowest = index == 0 and regions.first_opaque == (shape.paint == 0)
        while ramp[ABOVE]:
            ramp = regions.ramps[int(ramp[ABOVE])]
            if _reaches(glow := glow_of(ramp, scale), boxes[index]):
                ellipse = Ellipse(glow.cx, glow.cy, glow.r, glow.ry or glow.r, glow.degrees)
                shapes.append(Shape(ellipse if is_lowest else shape.geometry, glow))
    return ShapeTable.of(shapes)


def _reaches(glow: Radial, box: Array) -> bool:
    turn, radii = np.radians(glow.degrees), np.array([glow.r, glow.ry or glow.r])
    across, down = (np.hypot(*radii * way) for way in ((np.cos(turn), np.sin(turn)), (np.sin(turn), np.cos(turn))))
    return bool(box[LEFT] - across < glow.cx < box[RIGHT] + across and box[TOP] - down < glow.cy < box[BOTTOM] + down)
