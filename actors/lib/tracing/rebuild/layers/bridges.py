"""Guesses how an outline goes on while another shape hides it, from the two places where it goes out of sight."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.coverage import cover
from inkreel.actors.lib.jit.compiled import Array, kernel

_SIGHTED_POINTS = 12  # the most from which an end's direction is taken
_STRAIGHT_MISS_PX = 0.09
_IN_LINE_SINE, _IN_LINE_PX = 0.12, 0.5
_MOST_CORNER_REACH = 3.0  # in gaps; a corner further off is not believed
_SPACING_PX = 0.8
_OVERLAPS_PX = (0.4, 1.0, 1.5)  # how far a shape may reach beneath a neighbour, where nothing else is known
_SEAM_HARM = 0.2  # of no longer reaching under a neighbour, for each pixel of their border
_MARGIN_PX, _OVERLAP_SLOPE = 0.7, 0.25


class End(NamedTuple):
    """Where a visible stretch of outline stops."""

    place: complex
    way: complex  # the unit vector along which it would go on
    is_straight: bool


def end_of(places: Array) -> End:
    """Of a stretch that stops at its last point. That point itself is blurred by the junction, and is not used."""
    sighted = places[-_SIGHTED_POINTS - 1 : -1] if len(places) > 3 else places
    if len(sighted) < 2:
        return End(complex(places[-1]), 0j, False)
    while True:
        middle = sighted.mean()
        way = np.sqrt(np.square(sighted - middle).sum()) + 1e-12
        way *= math.copysign(1 / abs(way), ((sighted[-1] - sighted[0]) / way).real)
        is_straight = ((sighted - middle) / way).imag.std() < _STRAIGHT_MISS_PX
        if is_straight or len(sighted) <= 4:
            place = middle + way * ((places[-1] - middle) / way).real
            return End(complex(place), complex(way), bool(is_straight) and len(sighted) > 4)
        sighted = sighted[len(sighted) // 3 :]


def continuations(leaving: End, arriving: End) -> Iterator[Array]:
    """The points between two ends, on each course that continues both, the most likely first."""
    start, end = leaving.place, arriving.place
    gap = end - start
    if not (leaving.way and arriving.way and gap):
        return
    out, back = gap / leaving.way, -gap / arriving.way
    if min(out.real, back.real) > 0 and max(abs(out.imag), abs(back.imag)) < _IN_LINE_PX + _IN_LINE_SINE * abs(gap):
        yield straight(start, end)
        return
    sine = (arriving.way / leaving.way).imag
    reaches = (-(gap / arriving.way).imag / sine, -out.imag / sine) if abs(sine) > 0.1 else (-1.0, -1.0)
    meet = min(reaches) > -0.5 and max(reaches) < _MOST_CORNER_REACH * abs(gap)
    corner = start + leaving.way * reaches[0]
    if meet and leaving.is_straight and arriving.is_straight:
        yield np.concatenate([straight(start, corner), [corner], straight(corner, end)])
    bow = (abs(np.angle(out)) + abs(np.angle(back))) / 2
    if bow < 2:
        handle = abs(gap) * 2 / (3 + 3 * math.cos(bow))
        t = np.linspace(0, 1, math.ceil((abs(gap) / 2 + 2 * handle) / _SPACING_PX) + 2)[1:-1]
        near, far = start + handle * leaving.way, end + handle * arriving.way
        yield (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * near + t * far) + t**3 * end


def straight(start: complex, end: complex) -> Array:
    count = math.ceil(abs(end - start) / _SPACING_PX)
    return start + (end - start) * np.arange(1, count) / max(count, 1)


def overlap(places: Array, ranks: Array, rank: int) -> Array:
    """A hidden stretch, moved a little way under the shapes that hide it so that no seam can open."""
    indices = np.arange(len(places))
    ways = places[np.minimum(indices + 2, len(places) - 1)] - places[np.maximum(indices - 2, 0)]
    outward = -1j * ways / np.maximum(np.abs(ways), 1e-9)
    depths, is_free = np.full(len(places), _OVERLAPS_PX[0]), np.ones(len(places), bool)
    for depth in _OVERLAPS_PX[1:]:
        is_free &= ranks_at(ranks, places + outward * (depth + _MARGIN_PX)) >= rank
        depths[is_free] = depth
    # Gentle slopes, so that the hidden stretch needs few nodes.
    depths[[0, -1]] = _OVERLAPS_PX[0]
    climb = _OVERLAP_SLOPE * indices
    depths = np.minimum(
        np.minimum.accumulate(depths - climb) + climb, np.minimum.accumulate((depths + climb)[::-1])[::-1] - climb
    )
    moved: Array = places + outward * depths
    return moved


def ranks_at(ranks: Array, places: Array) -> Array:
    """`ranks` has a margin of one pixel, as a label map has."""
    rows = (places.imag + 1).astype(np.int64).clip(0, ranks.shape[0] - 1)
    found: Array = ranks[rows, (places.real + 1).astype(np.int64).clip(0, ranks.shape[1] - 1)]
    return found


def harm_of(added: Array, ranks: Array, rank: int, own_ranks: tuple[int, int]) -> float:
    """The pixels that would change if a shape of this rank gained a polygon, and lost its anticlockwise parts."""
    left, top = math.floor(added.real.min()), math.floor(added.imag.min())
    width, height = math.ceil(added.real.max()) - left + 1, math.ceil(added.imag.max()) - top + 1
    if left < -1 or top < -1 or top + height > len(ranks) or left + width > ranks.shape[1]:
        return math.inf
    corners = (added - complex(left, top)).view(np.float64).reshape(-1, 2)
    cells, reach = np.zeros((height, width + 2), np.float32), np.zeros((height, 2), np.int64)
    return _harm(corners, np.array([0, len(added)]), cells, reach, ranks, left + 1, top + 1, rank, *own_ranks)


@kernel
def _harm(
    corners: Array,
    starts: Array,
    cells: Array,
    reach: Array,
    ranks: Array,
    left: int,
    top: int,
    rank: int,
    own: int,
    other_own: int,
) -> float:
    cover(corners, starts, cells, reach)
    harm = 0.0
    for y in range(min(len(cells), len(ranks) - top)):
        gained = 0.0
        for x in range(min(cells.shape[1], ranks.shape[1] - left)):
            gained -= cells[y, x]
            shown = ranks[top + y, left + x]
            if shown in (own, other_own):
                harm += max(-gained - 0.5, 0.0) * 2
            elif shown < rank:
                harm += max(gained - 0.5, 0.0) * 2
            elif gained < -0.5 and 0 < top + y < len(ranks) - 1 and 0 < left + x < ranks.shape[1] - 1:
                for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                    harm += _SEAM_HARM * (ranks[top + y + dy, left + x + dx] == own)
    return harm
