"""Makes whole shapes of regions, by putting a likely course in the place of each hidden stretch of their borders.

A course is allowed only if the picture stays the same: all that it adds must lie beneath shapes that are painted
later. Two regions of one swatch become one shape if their outlines continue each other under what separates them.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of
from inkreel.actors.lib.tracing.rebuild.layers.borders import RIM, Border, RegionMap
from inkreel.actors.lib.tracing.rebuild.layers.bridges import End, continuations, end_of, harm_of, overlap, straight
from inkreel.actors.lib.tracing.rebuild.layers.depth import Depths, stretches_of

_ALLOWED_HARM_PX, _ALLOWED_HARM_SHARE = 0.5, 0.01  # pixels that may change, and more for each of the stretch's own
_LEAST_MEAN_OVERLAP_PX, _SHORT_STRETCH = 0.35, 6  # a longer course that hugs the border would leave a seam
_MOST_JOINED_GAP_SHARE = 1.0  # of the visible length of the two pieces
_MOST_JOINED_GAPS = 24  # under one shape; more are a grid or a web, whose cells are not one shape


class Layer(NamedTuple):
    """One whole shape."""

    swatch: int
    loops: list[Array]


@dataclass(eq=False)
class _Stretch:
    """A visible stretch of a border, and the hidden one that follows it."""

    region: int
    visible: Array
    hidden: Array
    covers: set[int]  # the regions that hide it
    following: "_Stretch" = field(init=False)
    course: Array | None = None  # the points that take the hidden stretch's place, once they are chosen

    @cached_property
    def leaving(self) -> End:
        return end_of(self.visible)

    @cached_property
    def arriving(self) -> End:
        """Where the visible stretch begins, facing backwards."""
        return end_of(self.visible[::-1])


def layers_of(regions: RegionMap, depths: Depths) -> tuple[list[Layer], Array]:
    """In paint order. Also returns which layer shows at each pixel, counted from 1, with a margin like the labels'."""
    ranks = depths.ranks.copy()
    ranks[RIM] = -1
    rank_map = ranks.astype(np.int32)[regions.labels]
    loops, stretches = defaultdict[int, list[Array]](list), list[_Stretch]()
    painted = set(depths.painted)
    for index, border in enumerate(regions.borders):
        if border.region not in painted or (border.is_hole and index not in depths.open_holes):
            continue
        is_hidden = ranks[border.neighbours] > ranks[border.region]
        if not is_hidden.any():
            loops[border.region].append(border.places)
        elif is_hidden.all():
            loops[border.region].append(overlap(border.places, rank_map, int(ranks[border.region])))
        else:
            stretches += _stretches_of(border, is_hidden)
    shape_ranks = _join_pieces(stretches, regions, ranks, rank_map)
    unvisited = dict.fromkeys(stretches)
    for first in stretches:
        pieces, stretch = list[Array](), first
        while stretch in unvisited:
            del unvisited[stretch]
            course = stretch.course
            if course is None:
                course = _course(stretch, rank_map, int(shape_ranks[stretch.region]), int(ranks[stretch.region]))
            pieces, stretch = [*pieces, stretch.visible, course], stretch.following
        if pieces:
            loops[first.region].append(np.concatenate(pieces))
    by_rank = dict[int, Layer]()
    for region in sorted(loops, key=shape_ranks.__getitem__):
        by_rank.setdefault(int(shape_ranks[region]), Layer(int(regions.swatches[region]), [])).loops.extend(
            loops[region]
        )
    numbers = np.searchsorted(list(by_rank), shape_ranks, side="right").astype(np.int32)
    return list(by_rank.values()), numbers[regions.labels]


def _stretches_of(border: Border, is_hidden: Array) -> list[_Stretch]:
    ranges = stretches_of(is_hidden)
    if is_hidden[ranges[0][0]]:
        ranges = [*ranges[1:], ranges[0]]
    found = []
    for shown, hidden in zip(ranges[::2], ranges[1::2], strict=True):
        seen, unseen = np.arange(*shown) % len(is_hidden), np.arange(*hidden) % len(is_hidden)
        covers = set(border.neighbours[unseen].tolist())
        found.append(_Stretch(border.region, border.places[seen], border.places[unseen], covers))
    for stretch, following in zip(found, [*found[1:], found[0]], strict=True):
        stretch.following = following
    return found


def _course(stretch: _Stretch, rank_map: Array, rank: int, own_rank: int) -> Array:
    leaving, arriving, hidden = stretch.leaving, stretch.following.arriving, stretch.hidden
    for course in (*continuations(leaving, arriving), straight(leaving.place, arriving.place)):
        added = np.concatenate([[leaving.place], course, [arriving.place], hidden[::-1]])
        is_deep = len(hidden) <= _SHORT_STRETCH or moments_of(added).area > _LEAST_MEAN_OVERLAP_PX * len(hidden)
        if is_deep and harm_of(added, rank_map, rank, (own_rank, rank)) <= _allowed_harm(added):
            return course
    return overlap(hidden, rank_map, rank)


def _allowed_harm(added: Array) -> float:
    return _ALLOWED_HARM_PX + _ALLOWED_HARM_SHARE * len(added)


def _join_pieces(stretches: list[_Stretch], regions: RegionMap, ranks: Array, rank_map: Array) -> Array:
    """Relinks the stretches of pieces that belong together. Returns each region's rank as part of its shape."""
    groups = defaultdict[tuple[int, int], list[_Stretch]](list)
    for stretch in stretches:
        for region in stretch.covers:
            groups[int(regions.swatches[stretch.region]), region].append(stretch)
    pairs = dict.fromkeys(
        pair for group in groups.values() if len(group) <= _MOST_JOINED_GAPS for pair in combinations(group, 2)
    )
    shape_ranks, neighbours = ranks.copy(), defaultdict[int, set[int]](set)
    for border in regions.borders if pairs else ():
        neighbours[border.region].update(border.neighbours.tolist())
    for one, other in sorted(pairs, key=lambda pair: _gap_between(*pair)):
        own_ranks = int(shape_ranks[one.region]), int(shape_ranks[other.region])
        if one.course is not None or other.course is not None or own_ranks[0] == own_ranks[1]:
            continue
        if _gap_between(one, other) > _MOST_JOINED_GAP_SHARE * (len(one.visible) + len(other.visible)):
            continue
        for rank, moved in (own_ranks, own_ranks[::-1]):
            # A piece can move to the other's place in the order only if that passes none of its neighbours.
            members = np.flatnonzero(shape_ranks == moved)
            passed = shape_ranks[list(set[int]().union(*(neighbours[member] for member in members.tolist())))]
            if ((passed - rank) * (passed - moved) >= 0).all() and _bridge(one, other, rank_map, rank, ranks):
                shape_ranks[members] = rank
                break
    return shape_ranks


def _gap_between(one: _Stretch, other: _Stretch) -> float:
    return abs(one.leaving.place - other.following.arriving.place) + abs(
        other.leaving.place - one.following.arriving.place
    )


def _bridge(one: _Stretch, other: _Stretch, rank_map: Array, rank: int, ranks: Array) -> bool:
    """Leads each stretch on to the one that followed the other, if both crossings are good continuations."""
    crossings = [(one.leaving, other.following.arriving), (other.leaving, one.following.arriving)]
    if any(((end.place - start.place) * start.way.conjugate()).real < -0.5 for start, end in crossings):
        return False
    for there in continuations(*crossings[0]):
        for back in continuations(*crossings[1]):
            added = np.concatenate(
                [
                    *([crossings[0][0].place], there, [crossings[0][1].place], other.hidden[::-1]),
                    *([crossings[1][0].place], back, [crossings[1][1].place], one.hidden[::-1]),
                ]
            )
            own_ranks = int(ranks[one.region]), int(ranks[other.region])
            if moments_of(added).area > 0 and harm_of(added, rank_map, rank, own_ranks) <= _allowed_harm(added):
                one.course, other.course = there, back
                one.following, other.following = other.following, one.following
                return True
    return False
