"""The steps of a fit in order, for the outlines of regions and for the middle lines of strokes alike."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.tracing.outline.fit.bezier import new_samples
from inkreel.actors.lib.tracing.outline.fit.corners import rebuild_corners
from inkreel.actors.lib.tracing.outline.fit.curves import cover_polygon, smooth_joints
from inkreel.actors.lib.tracing.outline.fit.lines import find_lines
from inkreel.actors.lib.tracing.outline.fit.noise import allow_for_noise, smooth_faint_edges
from inkreel.actors.lib.tracing.outline.fit.polygon import find_vertices
from inkreel.actors.lib.tracing.outline.fit.stairs import settle_stairs
from inkreel.actors.lib.tracing.outline.pieces import PIECE_COLUMNS
from inkreel.actors.lib.tracing.outline.points import (
    CORNER,
    DENSE,
    EDGE,
    FLAGS,
    POINT_COLUMNS,
    ROLE,
    WEIGHT,
    X,
    Y,
    copy_point,
)

_SHORTEST_LOOP_WITH_LINES = 24  # points


class FitScratch(NamedTuple):
    points: Array
    corner_scores: Array
    vertices: Array
    straight: Array  # for each side of the polygon
    samples: Array
    pieces: Array


def new_fit_scratch(rows: int) -> FitScratch:
    """Enough for a row of up to half as many points, less one."""
    return FitScratch(
        points=np.empty((rows, POINT_COLUMNS)),
        corner_scores=np.empty(rows),
        vertices=np.empty(2 * rows, np.int64),
        straight=np.empty(rows, bool),
        samples=new_samples(),
        pieces=np.empty((rows, PIECE_COLUMNS)),
    )


def fit_places(places: Array, weight: float, closed: bool) -> Array:
    """Fits N×2 places that lie about one unit apart, missing each by about `1 / weight` at most. Returns the pieces."""
    scratch = new_fit_scratch(2 * len(places) + 2)
    scratch.points[:] = 0
    scratch.points[:, [WEIGHT, ROLE, FLAGS]] = weight, EDGE, DENSE
    scratch.points[1 : len(places) + 1, [X, Y]] = places
    return scratch.pieces[: _fit_places(scratch, len(places), closed)]


@kernel
def _fit_places(scratch: FitScratch, count: int, closed: bool) -> int:
    return fit_row(scratch, count, closed, True, False)


@helper
def fit_row(scratch: FitScratch, count: int, closed: bool, fine: bool, from_sides: bool) -> int:
    """Fits the `count` points that follow row 0 of the scratch. Writes a MOVE and the pieces, and returns the count.

    Only a `fine` fit seeks corners and straight lines, uses cubics and smooths joints. Points that are measured
    `from_sides` of pixels may show stairs or noise.
    """
    points = scratch.points[1 : count + 1]
    if fine:
        if from_sides and not settle_stairs(points, closed):
            allow_for_noise(points)
        rebuild_corners(points, closed, scratch.corner_scores)
    if closed:
        start = _open_loop(scratch, count, fine)
        points = scratch.points[start : start + count + 1]
    else:
        points[0, ROLE], points[-1, ROLE] = max(points[0, ROLE], CORNER), max(points[-1, ROLE], CORNER)
    if fine:
        smooth_faint_edges(points)
    vertices, straight = scratch.vertices[: find_vertices(points, scratch.vertices)], scratch.straight
    for k in range(len(vertices)):
        straight[k] = False
    if fine:
        find_lines(points, closed, vertices, straight)
    made = cover_polygon(points, fine, vertices, straight, scratch.samples, scratch.pieces)
    if fine:
        smooth_joints(points, closed, scratch.samples, scratch.pieces[:made])
    return made


@inlined
def _open_loop(scratch: FitScratch, count: int, fine: bool) -> int:
    """Lays a loop out as a row that begins and ends with one point. Returns where in the scratch that row starts."""
    points = scratch.points
    copy_point(points, count, 0)
    start = _best_start(points[: count + 1], scratch.vertices) if fine and points[0, ROLE] == EDGE else 0
    for i in range(start):
        copy_point(points, i + 1, count + i + 1)
    return start


@helper
def _best_start(points: Array, vertices: Array) -> int:
    """Pieces always meet at the start, so it goes where they would anyway: at a corner, or before the longest line."""
    for i in range(len(points) - 1):
        if points[i, ROLE] >= CORNER:
            return i
    start, longest = 0, 0
    if len(points) > _SHORTEST_LOOP_WITH_LINES:
        for k in range(find_vertices(points, vertices) - 1):
            if vertices[k + 1] - vertices[k] > longest:
                start, longest = vertices[k], vertices[k + 1] - vertices[k]
    return start
