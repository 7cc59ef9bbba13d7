"""Rebuilds the corners that pixels round off, each as the meeting point of its two arms, and calms the rest."""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.points import (
    CORNER,
    EDGE,
    MARK,
    ROLE,
    WEIGHT,
    Point,
    X,
    Y,
    around,
    at,
    between,
    cross,
    inner,
    meeting,
    moved,
    norm,
    put_point,
    unit,
)
from inkreel.actors.lib.tracing.outline.subpixel import DENSE

_LEAST_WEIGHT = 1.0  # fainter edges are too uncertain to have corners
_LEAST_TURN = 0.45  # the distance between the arms' unit vectors: about 26°
_CLEAR_WEIGHT = 4.0  # on a less certain edge, a corner must turn more
_ARM_BEND = 0.45  # how much the arms may turn, as a share of the turn between them
_WINDOW = 4
_LONGEST_ARM = 32
_LEAST_NOISE_SAMPLES, _WILDEST_WAVER, _MISS_PER_WAVER = 32, 0.1, 2.1


@inlined
def _way(points: Array, closed: bool, first: int, last: int) -> Point:
    return unit(between(at(points, around(first, len(points), closed)), at(points, around(last, len(points), closed))))


@inlined
def _sharpness(points: Array, closed: bool, i: int) -> float:
    """Positive where the outline turns at a point rather than along an arc."""
    count = len(points)
    back = between(at(points, around(i - 3, count, closed)), at(points, around(i - 1, count, closed)))
    on = between(at(points, around(i + 1, count, closed)), at(points, around(i + 3, count, closed)))
    agreement = inner(back, on)
    least_turn = clamp(_LEAST_TURN * _CLEAR_WEIGHT / points[i, WEIGHT], _LEAST_TURN, 2 * _LEAST_TURN)
    if agreement > 0 and agreement * agreement > (1 - least_turn**2 / 2) ** 2 * inner(back, back) * inner(on, on):
        return 0.0
    back, on = unit(back), unit(on)
    side = 1.0 if cross(back, on) > 0 else -1.0
    before, after = _way(points, closed, i - 5, i - 3), _way(points, closed, i + 3, i + 5)
    bend_before, bend_after = norm(between(before, back)), norm(between(on, after))
    bend = bend_before * (1.0 if cross(before, back) * side > 0 else 0.5)
    bend += bend_after * (1.0 if cross(on, after) * side > 0 else 0.5)
    return _ARM_BEND * norm(between(back, on)) - bend


@helper
def _arm(points: Array, closed: bool, corner: int, way: int) -> tuple[Point, Point, int]:
    """A point on the line that leaves a corner, its direction, and for how many points it runs straight."""
    count, length = len(points), 2
    near = at(points, around(corner + 2 * way, count, closed))
    while 2 * length <= min(_LONGEST_ARM, count // 2 - 2):
        end, middle = (
            around(corner + (2 + 2 * length) * way, count, closed),
            around(corner + (2 + length) * way, count, closed),
        )
        miss = abs(cross(unit(between(near, at(points, end))), between(near, at(points, middle))))
        if points[end, ROLE] != EDGE or miss * points[middle, WEIGHT] > 0.3:
            break
        length *= 2
    first = last = (0.0, 0.0)
    half = length // 2
    for k in range(half):
        first = moved(first, at(points, around(corner + (2 + k) * way, count, closed)), 1 / half)
        last = moved(last, at(points, around(corner + (2 + length - k) * way, count, closed)), 1 / half)
    return first, unit(between(first, last)), length


@helper
def _rebuild(points: Array, closed: bool, i: int) -> None:
    count = len(points)
    (a, way_a, length_a), (b, way_b, length_b) = _arm(points, closed, i, -1), _arm(points, closed, i, 1)
    opening = abs(cross(way_a, way_b))
    if opening < 0.2:
        return
    apex = meeting(a, way_a, b, way_b)
    before, after = around(i - 1, count, closed), around(i + 1, count, closed)
    gap = min(
        norm(between(apex, at(points, i))),
        norm(between(apex, at(points, before))),
        norm(between(apex, at(points, after))),
    )
    # Pixels cut more off a sharper tip. A wider gap means that the corner really is round.
    if gap > min(0.3 + 0.5 * (1 + inner(way_a, way_b)) / opening, 0.5 + 0.25 * min(length_a, length_b)):
        return
    put_point(points, i, apex, points[i, WEIGHT], CORNER)
    for k, way, far in ((before, way_a, i - 2), (after, way_b, i + 2)):
        reach = inner(between(apex, at(points, around(far, count, closed))), way)
        put_point(points, k, moved(apex, way, 0.5 * reach), 0.5 * points[k, WEIGHT], EDGE)


@helper
def sharpen(points: Array, closed: bool, scores: Array) -> None:
    count, clear = len(points), 0
    if count <= 2 * _WINDOW + 2:
        return
    for i in range(count):
        scores[i] = 0.0
    for ahead in range(-_WINDOW if closed else 0, count + _WINDOW if closed else count):
        k = around(ahead, count, closed)
        clear = clear + 1 if (points[k, ROLE] == EDGE) & (points[k, WEIGHT] >= _LEAST_WEIGHT) else 0
        if clear > 2 * _WINDOW:
            scores[ahead - _WINDOW] = _sharpness(points, closed, ahead - _WINDOW)
    for i in range(count):
        if scores[i] > 0:
            best = True
            for k in range(1, 4):
                best &= (scores[i] > scores[around(i - k, count, closed)]) & (
                    scores[i] >= scores[around(i + k, count, closed)]
                )
            if best:
                _rebuild(points, closed, i)


@inlined
def _bulge(points: Array, i: int) -> float:
    before, after = at(points, i - 2), at(points, i + 2)
    return cross(between(before, after), between(before, at(points, i))) * 0.28  # over the usual chord


@helper
def allow_for_noise(points: Array) -> None:
    """Loosens the fit of an edge that wavers. A real curve bulges the same way from point to point; noise doesn't."""
    wavering, count, clear = 0.0, 0, 0
    for i in range(len(points)):
        clear = clear + 1 if points[i, ROLE] == EDGE and int(points[i, MARK]) & DENSE else 0
        if clear > 6:
            wavering += min(max(-_bulge(points, i - 4) * _bulge(points, i - 2), 0.0), _WILDEST_WAVER)
            count += 1
    if count >= _LEAST_NOISE_SAMPLES:
        most = 1 / (_MISS_PER_WAVER * math.sqrt(wavering / count) + 1e-9)
        for i in range(len(points)):
            points[i, WEIGHT] = min(points[i, WEIGHT], most) if points[i, ROLE] == EDGE else points[i, WEIGHT]


@helper
def calm(points: Array) -> None:
    """Evens out the noise and stairs of faint edges. An edge that must be followed closely is left alone."""
    before = at(points, 0)
    for i in range(1, len(points) - 1):
        here, after = at(points, i), at(points, i + 1)
        smooth = (points[i - 1, ROLE] + points[i, ROLE] + points[i + 1, ROLE] == EDGE) * 0.33
        smooth *= clamp(1.8 - 0.6 * points[i, WEIGHT], 0.0, 1.0) * (int(points[i, MARK]) & DENSE != 0)
        points[i, X] += smooth * (before[0] + after[0] - 2 * here[0])
        points[i, Y] += smooth * (before[1] + after[1] - 2 * here[1])
        before = here
