"""Finds the parts, and groups of bands, that one linear or radial gradient paints better than flat colours do."""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.tracing.paint.interiors import SUM_COUNT, TONES
from inkreel.actors.lib.tracing.paint.ramps import LINEAR, RADIAL
from inkreel.actors.lib.tracing.segment.graph import LENGTH, Graph
from inkreel.actors.lib.tracing.segment.joining import NO_CHOICE, SHAPE_COST_PX, offer
from inkreel.actors.lib.tracing.segment.sets import find_root
from inkreel.actors.lib.tracing.tones import Tone, dot, plus_scaled, put_tone

FLAT = -1  # beside LINEAR and RADIAL

# What a gradient costs, in pixels of outline. Less than its bytes, because bands are worse than their error says.
_LINEAR_LENGTH, _RADIAL_LENGTH = 50.0, 120.0
_WIDEST_STEP = 48**2  # between neighbouring bands
_ROUNDS = 12
# How far a radial gradient's centre may lie from its area, in that area's standard deviations. Further off, the rings
# are as good as straight, and all the colours would crowd into a few entries of a renderer's table.
_FURTHEST_CENTRE = 16.0


def join_bands(graph: Graph, sums: Array, rows_of_sums: Array, price: float) -> tuple[Array, Array]:
    """For each row of `sums`, the first row of its group; and for those, the form and way of the best paint.

    A way is a linear gradient's direction or a radial one's centre. Uses up `sums`.
    """
    first, second, length = graph.borders[1:, : LENGTH + 1].T
    pairs = np.stack([rows_of_sums[first], rows_of_sums[second], length], axis=1)
    wanted = np.flatnonzero(pairs[:, :2].min(axis=1) >= 0)
    steps = graph.regions[first[wanted], :4] - graph.regions[second[wanted], :4]
    pairs = pairs[wanted[np.square(steps).sum(axis=1) < _WIDEST_STEP]]
    count = len(sums)
    parents, models = np.arange(count, dtype=np.uint32), np.empty((count, 4))
    _join(
        sums, pairs, price, np.empty(count, np.int64), np.zeros(count, np.int64), np.empty(SUM_COUNT), parents, models
    )
    return parents, models[:, 1:]


@inlined
def _tone_sum(sums: Array, term: int) -> Tone:
    return sums[TONES + 4 * term], sums[TONES + 4 * term + 1], sums[TONES + 4 * term + 2], sums[TONES + 4 * term + 3]


@helper
def _best_paint(sums: Array, price: float) -> tuple[float, float, float, float]:
    """The squared error that the best paint removes, less its price; then its form and way."""
    n, sx, sy, sq = sums[0] + 1e-9, sums[1], sums[2], sums[3]
    total = _tone_sum(sums, 0)
    flat = dot(total, total) / n
    # Makes x, y and x² + y² independent of each other and of 1, so that what each explains adds up.
    xx, xy, xq = sums[4] - sx * sx / n + 0.1 * n, sums[5] - sx * sy / n, sums[6] - sx * sq / n
    yy, yq = sums[7] - sy * sy / n + 0.1 * n - xy * xy / xx, sums[8] - sy * sq / n - xy * xq / xx
    along_x = plus_scaled(_tone_sum(sums, 1), total, -sx / n)
    along_y = plus_scaled(plus_scaled(_tone_sum(sums, 2), total, -sy / n), along_x, -xy / xx)
    a, b, c = dot(along_x, along_x) / xx, dot(along_x, along_y) / math.sqrt(xx * yy), dot(along_y, along_y) / yy
    linear = (a + c) / 2 + math.sqrt((a - c) ** 2 / 4 + b * b)
    u, v = (linear - c, b) if a >= c else (b, linear - a)
    slope_y = v / math.sqrt(yy)
    best = (flat, float(FLAT), 0.0, 0.0)
    if linear > price * _LINEAR_LENGTH:
        best = flat + linear - price * _LINEAR_LENGTH, float(LINEAR), u / math.sqrt(xx) - slope_y * xy / xx, slope_y
    qq = sums[9] - sq * sq / n - xq * xq / xx - yq * yq / yy
    if qq < 16 * n + 1e-10 * sums[9]:
        return best
    outward = plus_scaled(
        plus_scaled(plus_scaled(_tone_sum(sums, 3), total, -sq / n), along_x, -xq / xx), along_y, -yq / yy
    )
    hue = outward if dot(outward, outward) / qq > max(a, c) else along_x if a > c else along_y
    bend, size = dot(outward, hue) / qq, dot(hue, hue) + 1e-9
    tilt_x, tilt_y = dot(along_x, hue) / xx, dot(along_y, hue) / yy
    radial = (tilt_x * tilt_x * xx + tilt_y * tilt_y * yy + bend * bend * qq) / size
    if flat + radial - price * _RADIAL_LENGTH > best[0] and bend * bend * qq / size > price * _LINEAR_LENGTH:
        tilt_y -= bend * yq / yy
        tilt_x -= (tilt_y * xy + bend * xq) / xx
        centre_x, centre_y = -tilt_x / (2 * bend), -tilt_y / (2 * bend)
        variance = (sq - (sx * sx + sy * sy) / n) / n
        if (centre_x - sx / n) ** 2 + (centre_y - sy / n) ** 2 < _FURTHEST_CENTRE**2 * variance:
            return flat + radial - price * _RADIAL_LENGTH, float(RADIAL), centre_x, centre_y
    return best


@helper
def _loss(sums: Array, models: Array, a: int, b: int, price: float, both: Array) -> float:
    for column in range(SUM_COUNT):
        both[column] = sums[a, column] + sums[b, column]
    return models[a, 0] + models[b, 0] - _best_paint(both, price)[0]  # type: ignore[no-any-return]


@kernel
def _join(
    sums: Array, pairs: Array, price: float, choices: Array, grown: Array, both: Array, parents: Array, models: Array
) -> None:
    for row in range(len(sums)):
        put_tone(models, row, _best_paint(sums[row], price))
    for done in range(_ROUNDS):
        for row in range(len(sums)):
            choices[row] = NO_CHOICE
        for pair in range(len(pairs)):
            a, b = find_root(parents, pairs[pair, 0]), find_root(parents, pairs[pair, 1])
            if a != b and max(grown[a], grown[b]) >= done - 1:
                saved = price * (pairs[pair, 2] + SHAPE_COST_PX)
                loss = _loss(sums, models, a, b, price, both)
                if loss < saved:
                    cost = 1 / (1 - loss / saved)
                    offer(choices, a, cost, pair)
                    offer(choices, b, cost, pair)
        for row in range(len(sums)):
            if choices[row] != NO_CHOICE:
                pair = choices[row] & 0xFFFFFFFF
                a, b = find_root(parents, pairs[pair, 0]), find_root(parents, pairs[pair, 1])
                if a != b and _loss(sums, models, a, b, price, both) < price * (pairs[pair, 2] + SHAPE_COST_PX):
                    root = min(a, b)
                    for column in range(SUM_COUNT):
                        sums[root, column] = both[column]
                    put_tone(models, root, _best_paint(both, price))
                    parents[max(a, b)], grown[root] = root, done + 1
    for row in range(len(sums)):
        parents[row] = parents[parents[row]]
