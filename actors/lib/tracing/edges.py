"""Places an outline between pixels. A pixel's mix of the two tones that meet in it says how much each covers.

The input is a row of sides: for each step of a loop, the pixel on its right, its heading, and what lies beyond.
"""

import math

from inkreel.actors.lib.tracing.color import Tone, dot, minus, tone_of
from inkreel.actors.lib.tracing.compiled import Array, f32, f64, helper, i64, inlined
from inkreel.actors.lib.tracing.loops import step_of
from inkreel.actors.lib.tracing.points import CORNER, EDGE, ROLE, WEIGHT, X, Y, around, put_point
from inkreel.actors.lib.tracing.ramps import tone_near

COLUMN, ROW, HEADING, NEIGHBOUR, CONTACT = 0, 1, 2, 3, 4  # columns of `sides`
# What a side touches: a region painted earlier, one painted over it, the picture's frame, or one that it must abut.
LOWER, UPPER, FRAME, PEER = 0, 1, 2, 3

Tolerance = tuple[float, float, float]  # the miss allowed in pixels: at unit contrast, at least, and at most

_STAIR_MISS_PX = 0.62
_CRISP = 0.02
_SQUARE_CONTRAST = 24


@inlined
def middle_of(sides: Array, i: int) -> tuple[float, float]:
    dx, dy = step_of(i64(sides[i, HEADING]))
    return sides[i, COLUMN] + 0.5 + 0.5 * dy, sides[i, ROW] + 0.5 - 0.5 * dx


@inlined
def _cover(pixel: int, own: Tone, other: Tone) -> float:
    edge = minus(own, other)
    return min(max(f64(dot(minus(tone_of(pixel), other), edge) / (dot(edge, edge) + f32(1e-3))), 0.0), 1.0)


@inlined
def _thin_share(
    pixels: Array, labels: Array, paints: Array, ramps: Array, x: int, y: int, own: Tone, spill: float
) -> float:
    """A region one pixel thick has two edges in that pixel. This one's share of what the pixel lacks.

    (x, y) is the pixel past the other edge. The region leans to the side where more of it spills over.
    """
    label = labels[y + 1, x + 1]
    if label == 0:
        return 1.0
    far_spill = _cover(pixels[y, x], own, tone_near(paints, ramps, label, x, y))
    return (far_spill + 0.02) / (far_spill + spill + 0.04)


@helper
def locate(
    pixels: Array, labels: Array, paints: Array, ramps: Array, x: int, y: int, heading: int
) -> tuple[float, float, bool]:
    """How far outward of a pixel's side the edge lies, its contrast, and whether it is free of anti-aliasing."""
    out_y, out_x = step_of(heading)
    out_y = -out_y
    label, neighbour = labels[y + 1, x + 1], labels[y + out_y + 1, x + out_x + 1]
    own, other = tone_near(paints, ramps, label, x, y), tone_near(paints, ramps, neighbour, x, y)
    inside, spill = _cover(pixels[y, x], own, other), _cover(pixels[y + out_y, x + out_x], own, other)
    lack, excess, thin = 1 - inside, spill, False
    if labels[y - out_y + 1, x - out_x + 1] != label:
        lack, thin = lack * _thin_share(pixels, labels, paints, ramps, x - out_x, y - out_y, own, spill), True
    far_x, far_y = x + 2 * out_x, y + 2 * out_y
    if labels[far_y + 1, far_x + 1] != neighbour:
        excess, thin = spill * _thin_share(pixels, labels, paints, ramps, far_x, far_y, other, 1 - inside), True
    # Across an edge the covers add up to its place. Along one they change slowly, and it is where they pass a half.
    steepness = 1.0 if thin else min(max(2 * (inside - spill), 0.2), 1.0)
    reach = 0.5 if steepness < 1 else 0.75
    edge = minus(own, other)
    offset = min(max((excess - lack) / steepness, -reach), reach)
    return offset, math.sqrt(dot(edge, edge)), inside - spill > 1 - _CRISP


@helper
def place_edges(
    pixels: Array,
    labels: Array,
    paints: Array,
    ramps: Array,
    sides: Array,
    closed: bool,
    tolerance: Tolerance,
    points: Array,
) -> None:
    """One point for each side. Those of hidden sides and of the frame stay at the side's middle."""
    count, stairs, turns = len(sides), 0, 0
    for i in range(count):
        x, y = middle_of(sides, i)
        heading = i64(sides[i, HEADING])
        if sides[i, CONTACT] == UPPER or sides[i, CONTACT] == FRAME:
            put_point(points, i, (x, y), 0.0, EDGE)
            continue
        column, row = i64(sides[i, COLUMN]), i64(sides[i, ROW])
        offset, contrast, crisp = locate(pixels, labels, paints, ramps, column, row, heading)
        dx, dy = step_of(heading)
        weight = min(max(contrast / tolerance[0], 1 / tolerance[2]), 1 / tolerance[1])
        put_point(points, i, (x + dy * offset, y - dx * offset), weight, EDGE)
        turn = sides[around(i + 1, count, closed), HEADING] != heading
        turns += turn
        stairs += turn & crisp
    aliased = stairs > 0.6 * turns
    squares = _square_corners(sides, closed, _SQUARE_CONTRAST / tolerance[0], points)
    if aliased and stairs > squares:
        for i in range(count):
            points[i, WEIGHT] = min(points[i, WEIGHT], 1 / _STAIR_MISS_PX)


@inlined
def _level_run(sides: Array, points: Array, closed: bool, start: int, way: int, turn: int) -> int:
    """How well the sides from `start` on make the arm of a square corner: 0 not, 1 as a short end, 2 fully."""
    count, heading = len(sides), sides[start, HEADING]
    axis = X if heading & 1 else Y
    for taken in range(1, 4):
        i = around(start + way * taken, count, closed)
        if sides[i, HEADING] != heading:
            return 1 if (sides[i, HEADING] - heading) * way & 3 == turn or taken == 3 else 0
        if abs(points[i, axis] - points[start, axis]) > 0.09:
            return 0
    return 2


@helper
def _square_corners(sides: Array, closed: bool, least_weight: float, points: Array) -> int:
    """Moves the point before each upright right angle onto it, however short its arms. Returns how many."""
    count, found = len(sides), 0
    for i in range(count if closed else count - 1):
        after = around(i + 1, count, closed)
        turn = (sides[after, HEADING] - sides[i, HEADING]) & 3
        if turn == 0 or min(points[i, WEIGHT], points[after, WEIGHT]) < least_weight:
            continue
        x, y = middle_of(sides, i)
        after_x, after_y = middle_of(sides, after)
        on_grid = (
            abs(points[i, X] - x)
            + abs(points[i, Y] - y)
            + abs(points[after, X] - after_x)
            + abs(points[after, Y] - after_y)
            < 0.12
        )
        if (
            on_grid
            and _level_run(sides, points, closed, i, -1, turn)
            and _level_run(sides, points, closed, after, 1, turn)
        ):
            points[i, ROLE] = CORNER
            found += 1
    for i in range(count if found else 0):
        if points[i, ROLE] == CORNER:
            axis = Y if sides[i, HEADING] & 1 else X
            points[i, axis] = points[around(i + 1, count, closed), axis]
    return found
