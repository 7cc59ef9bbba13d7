"""Joins the bands that one linear or radial gradient paints better than flat colours do.

A group of bands is judged by regressing its tones on x, y and x² + y². That needs only the sums in `Interiors`, and two
groups' sums add up, so trying a join costs the same for any size of group.
"""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, kernel
from inkreel.actors.lib.tracing.paint.interiors import (
    CALM_AREA,
    SUM_COLUMNS,
    SUM_Q,
    SUM_QQ,
    SUM_X,
    SUM_XQ,
    SUM_XX,
    SUM_XY,
    SUM_Y,
    SUM_YQ,
    SUM_YY,
    tone_sum,
)
from inkreel.actors.lib.tracing.paint.ramps import FLAT, LINEAR, RADIAL
from inkreel.actors.lib.tracing.segment.graph import FIRST, LENGTH, MASS, SECOND, Graph
from inkreel.actors.lib.tracing.segment.joining import NO_CHOICE, SHAPE_COST_PX, offer
from inkreel.actors.lib.tracing.segment.sets import find_root
from inkreel.actors.lib.tracing.tones import dot, plus_scaled, put_tone

WIDEST_STEP_LEVELS = 48  # neighbours that differ more meet at an edge, and are no bands of one gradient

# What a gradient costs, in pixels of outline. It is less than its bytes, as bands look worse than their error says.
_LINEAR_COST_PX, _RADIAL_COST_PX = 50.0, 120.0
_ROUNDS = 12  # each can double a group
_LEAST_VARIANCE_PX2 = 0.1  # is added along x and y, so that a band one pixel wide gets no wild slope across itself
# Unless x² + y² varies by this much beyond what x and y explain, and by more than rounding, no centre can be found.
_LEAST_BEND_VARIANCE_PX4, _ROUNDING_SHARE = 16, 1e-10
# How far a radial gradient's centre may lie from its area, in that area's standard deviations. Further off, the rings
# are as good as straight, and all the colours would crowd into a few entries of a renderer's table.
_FURTHEST_CENTRE_DEVIATIONS = 16.0

# The best paint for a group: the squared error that it removes less its cost, its form, and its aim's x and y.
_Fit = tuple[float, float, float, float]
_WORTH, _FORM, _AIM = 0, 1, 2


class Joined(NamedTuple):
    """Each has a row for each band. Forms and aims hold for the first band of each group."""

    firsts: Array  # the first band of the band's group
    forms: Array
    aims: Array  # a linear gradient's direction, or a radial one's centre counted from the picture's


def join_bands(graph: Graph, sums: Array, bands_of_regions: Array, price: float) -> Joined:
    """`sums` has a row for each band, and a region that is none has -1 in `bands_of_regions`.

    Afterwards the first row of each group holds the sums of all of it.
    """
    first, second, length = graph.borders[1:, : LENGTH + 1].T
    borders = np.stack([bands_of_regions[first], bands_of_regions[second], length], axis=1)
    wanted = np.flatnonzero(borders[:, :LENGTH].min(axis=1) >= 0)
    steps = graph.regions[first[wanted], :MASS] - graph.regions[second[wanted], :MASS]
    borders = borders[wanted[np.square(steps).sum(axis=1) < WIDEST_STEP_LEVELS**2]]
    parents, fits = np.arange(len(sums), dtype=np.uint32), np.empty((len(sums), 4))
    choices, last_grown = np.zeros((2, len(sums)), np.int64)
    _join(sums, borders, price, choices, last_grown, np.empty(SUM_COLUMNS), parents, fits)
    return Joined(parents, fits[:, _FORM], fits[:, _AIM:])


@helper
def _best_paint(sums: Array, price: float) -> _Fit:
    n, sx, sy, sq = sums[CALM_AREA] + 1e-9, sums[SUM_X], sums[SUM_Y], sums[SUM_Q]
    total = tone_sum(sums, 0)
    flat = dot(total, total) / n
    best = (flat, float(FLAT), 0.0, 0.0)

    # Gram-Schmidt makes x, y and q = x² + y² independent of each other and of 1, so that what each explains adds up.
    xx = sums[SUM_XX] - sx * sx / n + _LEAST_VARIANCE_PX2 * n
    xy, xq = sums[SUM_XY] - sx * sy / n, sums[SUM_XQ] - sx * sq / n
    yy = sums[SUM_YY] - sy * sy / n + _LEAST_VARIANCE_PX2 * n - xy * xy / xx
    yq = sums[SUM_YQ] - sy * sq / n - xy * xq / xx
    qq = sums[SUM_QQ] - sq * sq / n - xq * xq / xx - yq * yq / yy
    along_x = plus_scaled(tone_sum(sums, 1), total, -sx / n)
    along_y = plus_scaled(plus_scaled(tone_sum(sums, 2), total, -sy / n), along_x, -xy / xx)

    # All channels of a linear gradient share one direction: the larger eigenvector of the matrix [[a, b], [b, c]].
    a, b, c = dot(along_x, along_x) / xx, dot(along_x, along_y) / math.sqrt(xx * yy), dot(along_y, along_y) / yy
    linear = (a + c) / 2 + math.sqrt((a - c) ** 2 / 4 + b * b)
    if linear > price * _LINEAR_COST_PX:
        u, v = (linear - c, b) if a >= c else (b, linear - a)
        slope_y = v / math.sqrt(yy)
        best = flat + linear - price * _LINEAR_COST_PX, float(LINEAR), u / math.sqrt(xx) - slope_y * xy / xx, slope_y
    if qq < _LEAST_BEND_VARIANCE_PX4 * n + _ROUNDING_SHARE * sums[SUM_QQ]:
        return best

    # A radial gradient is a paraboloid in the one blend of channels that changes most. Its apex is the centre.
    outward = plus_scaled(
        plus_scaled(plus_scaled(tone_sum(sums, 3), total, -sq / n), along_x, -xq / xx), along_y, -yq / yy
    )
    change = outward if dot(outward, outward) / qq > max(a, c) else along_x if a > c else along_y
    bend, size = dot(outward, change) / qq, dot(change, change) + 1e-9
    tilt_x, tilt_y = dot(along_x, change) / xx, dot(along_y, change) / yy
    worth = flat + (tilt_x * tilt_x * xx + tilt_y * tilt_y * yy + bend * bend * qq) / size - price * _RADIAL_COST_PX
    if worth > best[_WORTH] and bend * bend * qq / size > price * _LINEAR_COST_PX:
        tilt_y -= bend * yq / yy
        tilt_x -= (tilt_y * xy + bend * xq) / xx
        centre_x, centre_y = -tilt_x / (2 * bend), -tilt_y / (2 * bend)
        variance = (sq - (sx * sx + sy * sy) / n) / n
        if (centre_x - sx / n) ** 2 + (centre_y - sy / n) ** 2 < _FURTHEST_CENTRE_DEVIATIONS**2 * variance:
            return worth, float(RADIAL), centre_x, centre_y
    return best


@helper
def _loss(sums: Array, fits: Array, a: int, b: int, price: float, both: Array) -> float:
    """How much less one paint for two groups is worth than one for each. Leaves their joint sums in `both`."""
    for column in range(SUM_COLUMNS):
        both[column] = sums[a, column] + sums[b, column]
    return float(fits[a, _WORTH] + fits[b, _WORTH] - _best_paint(both, price)[_WORTH])


@kernel
def _join(
    sums: Array, borders: Array, price: float,
    choices: Array, last_grown: Array, both: Array, parents: Array, fits: Array,
) -> None:  # fmt: skip
    """In each round every group picks the neighbour that it loses least by joining, as in region merging."""
    for band in range(len(sums)):
        put_tone(fits, band, _best_paint(sums[band], price))
    for done in range(_ROUNDS):
        for band in range(len(sums)):
            choices[band] = NO_CHOICE
        for border in range(len(borders)):
            a, b = find_root(parents, borders[border, FIRST]), find_root(parents, borders[border, SECOND])
            if a != b and max(last_grown[a], last_grown[b]) >= done - 1:  # otherwise the answer is known to be no
                saved = price * (borders[border, LENGTH] + SHAPE_COST_PX)
                loss = _loss(sums, fits, a, b, price, both)
                if loss < saved:
                    cost = 1 / (1 - loss / saved)  # positive, as `offer` needs, even for a gain
                    offer(choices, a, cost, border)
                    offer(choices, b, cost, border)
        for band in range(len(sums)):
            if choices[band] != NO_CHOICE:
                border = choices[band] & 0xFFFFFFFF
                a, b = find_root(parents, borders[border, FIRST]), find_root(parents, borders[border, SECOND])
                if a != b and _loss(sums, fits, a, b, price, both) < price * (borders[border, LENGTH] + SHAPE_COST_PX):
                    root = min(a, b)
                    for column in range(SUM_COLUMNS):
                        sums[root, column] = both[column]
                    put_tone(fits, root, _best_paint(both, price))
                    parents[max(a, b)], last_grown[root] = root, done + 1
    for band in range(len(sums)):
        parents[band] = parents[parents[band]]
