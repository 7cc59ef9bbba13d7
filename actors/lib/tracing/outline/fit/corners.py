"""Rebuilds the corners that pixels round off, each as the meeting point of its two arms.

A turn is measured as the distance between two unit vectors, which for a slight one is its angle in radians.
"""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.points import CORNER, EDGE, ROLE, WEIGHT, around, at, put_point
from inkreel.actors.lib.tracing.outline.vectors import (
    ZERO,
    Point,
    Vector,
    between,
    cross,
    distance,
    inner,
    intersection,
    moved,
    unit,
)

_LEAST_WEIGHT = 1.0  # fainter edges are too uncertain to have corners
_LEAST_TURN = 0.45  # about 26°; noise makes slighter ones
_CLEAR_WEIGHT = 4.0  # on a less certain edge, a corner must turn more, up to twice as much
_MOST_ARM_BEND = 0.45  # of the turn between the arms; if they bend more themselves, it is a tight arc
_COUNTER_BEND = 0.5  # a bend against the turn counts for less, since no arc has one
_WINDOW_POINTS = 4  # on each side of a corner, so many must be plain points of a clear edge
_ARM_START_POINTS = 2  # nearer points are rounded off
_LONGEST_ARM_POINTS, _STRAIGHT_ARM_MISS = 32, 0.3
_LEAST_SINE = 0.2  # arms that are nearer to parallel meet too uncertainly
# The apex may lie this far from the points, and further for a sharper tip, of which pixels cut off more. Short arms
# allow less. A wider gap means that the corner really is round.
_BLUNT_GAP_PX, _TIP_GAP_PX = 0.3, 0.5
_SHORT_ARM_GAP_PX, _GAP_PER_ARM_POINT_PX = 0.5, 0.25
_MADE_UP_WEIGHT_SHARE = 0.5  # for the two points beside the apex, which are moved onto its arms


class _Arm(NamedTuple):
    place: Point
    direction: Vector  # away from the corner
    point_count: int  # how far it runs straight


@helper
def rebuild_corners(points: Array, closed: bool, scores: Array) -> None:
    """Scores each point, and makes a CORNER of each that is the sharpest around. `scores` is scratch."""
    count, clear_in_a_row = len(points), 0
    if count <= 2 * _WINDOW_POINTS + 2:
        return
    for i in range(count):
        scores[i] = 0.0
    for ahead in range(-_WINDOW_POINTS if closed else 0, count + _WINDOW_POINTS if closed else count):
        k = around(ahead, count, closed)
        clear_in_a_row = clear_in_a_row + 1 if (points[k, ROLE] == EDGE) & (points[k, WEIGHT] >= _LEAST_WEIGHT) else 0
        if clear_in_a_row > 2 * _WINDOW_POINTS:
            scores[ahead - _WINDOW_POINTS] = _sharpness(points, closed, ahead - _WINDOW_POINTS)
    for i in range(count):
        if scores[i] > 0:
            is_sharpest = True
            for k in range(1, _WINDOW_POINTS):
                before, after = scores[around(i - k, count, closed)], scores[around(i + k, count, closed)]
                is_sharpest &= (scores[i] > before) & (scores[i] >= after)
            if is_sharpest:
                _rebuild(points, closed, i)


@inlined
def _place(points: Array, closed: bool, i: int) -> Point:
    return at(points, around(i, len(points), closed))


@inlined
def _chord(points: Array, closed: bool, first: int, last: int) -> Vector:
    return between(_place(points, closed, first), _place(points, closed, last))


@inlined
def _sharpness(points: Array, closed: bool, i: int) -> float:
    """Positive where the outline turns at a point rather than along an arc."""
    back, on = _chord(points, closed, i - 3, i - 1), _chord(points, closed, i + 1, i + 3)
    least_turn = clamp(_LEAST_TURN * _CLEAR_WEIGHT / points[i, WEIGHT], _LEAST_TURN, 2 * _LEAST_TURN)
    # Most points fail here. Comparing squares spares them two square roots.
    agreement, most_cosine = inner(back, on), 1 - least_turn**2 / 2
    if agreement > 0 and agreement * agreement > most_cosine**2 * inner(back, back) * inner(on, on):
        return 0.0
    back, on = unit(back), unit(on)
    sign = 1.0 if cross(back, on) > 0 else -1.0
    before, after = unit(_chord(points, closed, i - 5, i - 3)), unit(_chord(points, closed, i + 3, i + 5))
    bend = distance(before, back) * (1.0 if cross(before, back) * sign > 0 else _COUNTER_BEND)
    bend += distance(on, after) * (1.0 if cross(on, after) * sign > 0 else _COUNTER_BEND)
    return _MOST_ARM_BEND * distance(back, on) - bend


@helper
def _arm(points: Array, closed: bool, corner: int, sign: int) -> _Arm:
    """Doubles the arm for as long as it stays straight, and lays its line through the means of its two halves."""
    count, start, length = len(points), corner + _ARM_START_POINTS * sign, 2
    near = _place(points, closed, start)
    while 2 * length <= min(_LONGEST_ARM_POINTS, count // 2 - _ARM_START_POINTS):
        middle, end = around(start + length * sign, count, closed), around(start + 2 * length * sign, count, closed)
        miss_px = abs(cross(unit(between(near, at(points, end))), between(near, at(points, middle))))
        if points[end, ROLE] != EDGE or miss_px * points[middle, WEIGHT] > _STRAIGHT_ARM_MISS:
            break
        length *= 2
    inner_mean = outer_mean = ZERO
    half = length // 2
    for k in range(half):
        inner_mean = moved(inner_mean, _place(points, closed, start + k * sign), 1 / half)
        outer_mean = moved(outer_mean, _place(points, closed, start + (length - k) * sign), 1 / half)
    return _Arm(inner_mean, unit(between(inner_mean, outer_mean)), length)


@helper
def _rebuild(points: Array, closed: bool, i: int) -> None:
    """Moves point i to where its arms meet, and its two neighbours onto them, unless that is too far away."""
    a, b = _arm(points, closed, i, -1), _arm(points, closed, i, 1)
    sine = abs(cross(a.direction, b.direction))
    if sine < _LEAST_SINE:
        return
    apex = intersection(a.place, a.direction, b.place, b.direction)
    before, after = around(i - 1, len(points), closed), around(i + 1, len(points), closed)
    gap = min(distance(apex, at(points, i)), distance(apex, at(points, before)), distance(apex, at(points, after)))
    allowed_by_angle = _BLUNT_GAP_PX + _TIP_GAP_PX * (1 + inner(a.direction, b.direction)) / sine
    allowed_by_arms = _SHORT_ARM_GAP_PX + _GAP_PER_ARM_POINT_PX * min(a.point_count, b.point_count)
    if gap > min(allowed_by_angle, allowed_by_arms):
        return
    put_point(points, i, apex, points[i, WEIGHT], CORNER)
    for k, direction, next_out in ((before, a.direction, i - 2), (after, b.direction, i + 2)):
        reach = inner(between(apex, _place(points, closed, next_out)), direction)
        put_point(points, k, moved(apex, direction, 0.5 * reach), _MADE_UP_WEIGHT_SHARE * points[k, WEIGHT], EDGE)
