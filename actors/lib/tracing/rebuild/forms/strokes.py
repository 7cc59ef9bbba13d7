"""Finds the line of even width that a shape is the outline of: open with two caps, or closed as a ring.

Each point of one side is paired with the nearest place on the other. If the pairs are all about as far apart, a path
is fitted to their middles, and the stroke along that path is held against the targets.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.partition import partitioned
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of
from inkreel.actors.lib.tracing.rebuild.curves.prices import price_of
from inkreel.actors.lib.tracing.rebuild.curves.search import described, improved, refit
from inkreel.actors.lib.tracing.rebuild.curves.segments import GAP, Points, flattened
from inkreel.actors.lib.tracing.rebuild.forms.nearest import feet_on
from inkreel.actors.lib.tracing.rebuild.outline import Outline

_LEAST_LENGTH_WIDTHS = 3.0
_LEAST_CAP_TURN = 2.3  # radians, within two widths of outline
_EVEN_PX, _EVEN_SHARE, _LEAST_EVEN_PAIRS = 0.12, 0.03, 0.8  # a pair may be off by these two, and so many must not be
_CAP_LENGTH_WIDTHS = 1.15  # of outline on each side of a tip
_STROKE_SAVING = 25.0  # beyond the numbers that it saves, for being so much easier to edit than its outline
_FINE_SPACING_PX, _CAP_VERTICES = 0.4, 16


class Centreline(NamedTuple):
    path: Array  # an open one ends with a GAP
    width: float
    cap: Literal["round", "butt"]


def best_stroke(outlines: list[Outline], reach_px: float, budget: float) -> Centreline | None:
    """If its error plus price is within the budget."""
    moments = [moments_of(outline.polygon) for outline in outlines]
    area, half_perimeter = sum(found.area for found in moments), sum(found.perimeter for found in moments) / 2
    if len(outlines) > 2 or area <= 0 or half_perimeter**2 < (_LEAST_LENGTH_WIDTHS + 2) * area:
        return None
    if len(outlines) == 2:
        line = _ring(outlines[0].trusted(), outlines[1].trusted(), area / half_perimeter, reach_px)
    else:
        line = _open(outlines[0], (half_perimeter - math.sqrt(max(half_perimeter**2 - 5 * area, 0))) / 2.5, reach_px)
    if line is None:
        return None
    price = price_of(line.path, True) - _STROKE_SAVING + sum(_error(line, outline) for outline in outlines)
    return line if price < budget else None


def _middles(one: Points, other: Points, closed: bool, rough_width: float) -> tuple[Points, float] | None:
    """And the width. A middle leans on whichever side is visible."""
    feet = feet_on(other.places, closed, one.places, 1.6 * rough_width + 1)
    if feet is None:
        return None
    across, other_weights = (
        feet.places - one.places,
        other.weights[feet.positions.astype(np.int64) % len(other.weights)],
    )
    widths, sureness = np.abs(across) + 1e-9, 1 / (1 / one.weights + 1 / other_weights)
    order = np.argsort(widths, kind="stable")
    median = widths[order[np.searchsorted(np.cumsum(sureness[order]), sureness.sum() / 2)]]
    is_even = np.abs(widths - median) < _EVEN_PX + _EVEN_SHARE * median + 1.5 / np.sqrt(sureness)
    if (sureness * is_even).sum() < _LEAST_EVEN_PAIRS * sureness.sum() or is_even.sum() < 4:
        return None
    width = float((widths * sureness * is_even).sum() / (sureness * is_even).sum())
    weights = one.weights + other_weights
    places = one.places + across / widths * (width / 2 + (widths - width) * other_weights / weights)
    return Points(places[is_even], weights[is_even]), width


def _ring(outer: Points, inner: Points, rough_width: float, reach_px: float) -> Centreline | None:
    if (found := _middles(outer, inner, True, rough_width)) is None:
        return None
    path, middles = described(found[0], reach_px + found[1])
    refit(path, middles, reach_px + found[1], exact=True)
    return Centreline(path, found[1], "round")


def _open(outline: Outline, rough_width: float, reach_px: float) -> Centreline | None:
    if (tips := _tips(outline.polygon, rough_width)) is None:
        return None
    points, count = outline.trusted(), len(outline.polygon)
    # So many points from a tip, its cap is over.
    margin = math.ceil(_CAP_LENGTH_WIDTHS * rough_width * count / moments_of(outline.polygon).perimeter)
    if min(tips[1] - tips[0], tips[0] + count - tips[1]) < 2 * margin + 4:
        return None
    one = _between(points, tips[0] + margin, tips[1] - margin)
    other = _between(points, tips[1] + margin * 2 // 3, tips[0] + count - margin * 2 // 3)
    if (found := _middles(one, other, False, rough_width)) is None:
        return None
    (places, weights), width = found
    caps = [_between(points, tip - margin, tip + margin) for tip in tips]
    rounds = [_round_end(cap, width, end) for cap, end in zip(caps, (places, places[::-1]), strict=True)]
    butts = [_butt_end(cap, width, end) for cap, end in zip(caps, (places, places[::-1]), strict=True)]
    is_round = rounds[0][1] + rounds[1][1] <= butts[0][1] + butts[1][1]
    first, last = (end for end, _ in (rounds if is_round else butts))
    is_inner = np.ones(len(places), bool)
    for end, order in ((first, slice(None, margin)), (last, slice(-1, -margin - 1, -1))):
        is_inner[order] &= ((places[order] - end) / _outward(places[order])).real < -_FINE_SPACING_PX
    middles = Points(np.r_[first, places[is_inner], last], np.r_[weights[0], weights[is_inner], weights[-1]])
    path = partitioned(middles, closed=False)
    for node, place in ((0, first), (-1, last)):
        path["pin_x"][node], path["pin_y"][node] = place.real, place.imag
    path = improved(path, middles, reach_px + width)
    refit(path, middles, reach_px + width, exact=True)
    return Centreline(np.roll(path, -1 - int(np.argmax(path["kind"]))), width, "round" if is_round else "butt")


def _between(points: Points, start: int, end: int) -> Points:
    return Points(*(column.take(np.arange(start, end), mode="wrap") for column in points))


def _tips(polygon: Array, width: float) -> tuple[int, int] | None:
    """The two vertices around which the outline turns back, in order."""
    sides = np.roll(polygon, -1) - polygon
    turns = np.angle(sides / (np.roll(sides, 1) + 1e-12))
    reach = min(math.ceil(width / np.abs(sides).mean()) + 1, len(polygon) // 4)
    sums = np.cumsum(np.concatenate([turns[-reach - 1 :], turns, turns[:reach]]))
    turning, tips = sums[2 * reach + 1 :] - sums[: len(polygon)], []
    for _ in range(2):
        rough = int(turning.argmax())
        if turning[rough] < _LEAST_CAP_TURN:
            return None
        near = np.arange(rough - reach, rough + reach + 1)
        shares = turns.take(near, mode="wrap").clip(0)
        tips.append(round((near * shares).sum() / shares.sum()) % len(polygon))
        turning.put(range(rough - 2 * reach, rough + 2 * reach + 1), 0, mode="wrap")
    return None if turning.max() > _LEAST_CAP_TURN else (min(tips), max(tips))


def _outward(middles: Array) -> complex:
    way = complex(middles[0] - middles[min(4, len(middles) - 1)]) + 1e-12
    return way / abs(way)


def _round_end(cap: Points, width: float, middles: Array) -> tuple[complex, float]:
    """The centre of the cap, and its error. `middles` start at this end."""
    outward = _outward(middles)
    centre = middles[0] + outward * (((cap.places - middles[0]) / outward).real.max() - width / 2)
    for _ in range(3):  # Gauss–Newton steps, with the two unknowns as one complex number
        offsets = cap.places - centre
        weights, radii = cap.weights * ((offsets / outward).real > 0) + 1e-9, np.abs(offsets) + 1e-9
        normals, total = offsets / radii, 1.01 * weights.sum()
        pull, lean = (weights * normals * (radii - width / 2)).sum(), (weights * normals * normals).sum()
        centre += 2 * (total * pull - lean * pull.conjugate()) / (total**2 - abs(lean) ** 2)
    return complex(centre), float((weights * (np.abs(cap.places - centre) - width / 2) ** 2).sum())


def _butt_end(cap: Points, width: float, middles: Array) -> tuple[complex, float]:
    outward = _outward(middles)
    local = (cap.places - middles[0]) / outward
    weights = cap.weights * (np.abs(local.imag) < 0.4 * width) + 1e-9
    reach = (weights * local.real).sum() / weights.sum()
    # The line may curve on towards its end.
    sides = (
        cap.weights * (np.abs(local.real - reach + width / 4) < width / 4) * (np.abs(local.imag) > 0.4 * width) + 1e-9
    )
    drift = (sides * (local.imag - np.copysign(width / 2, local.imag))).sum() / sides.sum()
    misses = np.maximum(local.real - reach, np.abs(local.imag - drift) - width / 2)
    return complex(middles[0] + outward * complex(reach, drift)), float((cap.weights * misses**2).sum())


def outline_of(line: Centreline) -> list[Array]:
    """The polygons that the stroke fills."""
    vertices, is_closed = _polyline_of(line)
    ways = np.gradient(vertices) + 1e-12
    left = -0.5j * line.width * ways / np.abs(ways)
    if is_closed:
        return [vertices + left, (vertices - left)[::-1]]
    cap = np.exp(1j * np.linspace(0, math.pi, _CAP_VERTICES if line.cap == "round" else 0))
    return [
        np.concatenate(
            [vertices + left, vertices[-1] + left[-1] * cap, (vertices - left)[::-1], vertices[0] - left[0] * cap]
        )
    ]


def _polyline_of(line: Centreline) -> tuple[Array, bool]:
    """And whether it is closed."""
    vertices = flattened(line.path.copy(), _FINE_SPACING_PX)
    is_closed = line.path["kind"][-1] != GAP
    return (vertices if is_closed else np.append(vertices, line.path["start"][-1])), is_closed


def _error(line: Centreline, outline: Outline) -> float:
    (vertices, is_closed), (places, weights) = _polyline_of(line), outline.trusted()
    if (feet := feet_on(vertices, is_closed, places, line.width + 1)) is None:
        return math.inf
    misses = np.abs(places - feet.places) - line.width / 2
    if line.cap == "butt":
        for end, position in ((vertices, feet.positions), (vertices[::-1], len(vertices) - 1 - feet.positions)):
            local = (places - end[0]) / _outward(end[:2])
            is_near = position * _FINE_SPACING_PX < line.width / 2
            misses[is_near] = np.maximum(local.real, np.abs(local.imag) - line.width / 2)[is_near]
    return float((weights * misses**2).sum())
