"""Decides which regions are only holes that show what lies beneath, and in which order the others are painted.

A region is painted after the one that encloses it. Between neighbours, T-junctions tell: the outline of the one on top
runs straight through them, and it is usually the convex one along their border.
"""

import heapq
import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of
from inkreel.actors.lib.tracing.rebuild.layers.borders import RIM, Border, RegionMap

_NEAR_STEPS, _FAR_STEPS = 1, 5  # the points on each side of a junction from which its directions are taken
_CONVEXITY_WEIGHT = 0.3  # beside the turns at the junctions, both in radians
_LEAST_GROUND_SHARE = 0.35  # of its own outline that a region must fill to show through holes; less is a dark outline
_MOST_GROUND_DEPTH = 2  # a spot of the ground's colour that is nested deeper, such as the glint in an eye, is a shape


class Depths(NamedTuple):
    ranks: Array  # by region, the place in the paint order of the shape that shows there; 0 is the background
    painted: list[int]  # the regions that are shapes, in that order
    open_holes: set[int]  # indices of the borders through which something lower shows


def stretches_of(neighbours: Array) -> list[tuple[int, int]]:
    """The ranges of a loop along which the value is the same. The last one ends beyond the end of the array."""
    starts = np.flatnonzero(neighbours != np.roll(neighbours, 1)).tolist() or [0]
    return list(zip(starts, [*starts[1:], starts[0] + len(neighbours)], strict=True))


def depths_of(regions: RegionMap, background: int, background_depth: float) -> Depths:
    """`background` is a swatch, and shows where fewer shapes than `background_depth` enclose it."""
    outer = {border.region: border for border in regions.borders if not border.is_hole}
    holes = defaultdict[int, list[int]](list)
    for index, border in enumerate(regions.borders):
        if border.is_hole:
            holes[border.region].append(index)
    depths = Depths(np.zeros(len(regions.areas), np.int64), [], set())
    placed = {RIM}
    at_rim = [region for region, border in outer.items() if RIM in border.neighbours]
    # Each item is the regions in one hole, and the enclosing shapes with the holes in them, innermost last.
    pending: list[tuple[list[int], list[tuple[int, int]]]] = [(at_rim, [])]
    for seeds, enclosing in pending:
        siblings, shapes = _with_siblings(seeds, outer, placed), []
        for region in siblings:
            level = _ground_level(region, enclosing, regions, outer, background, background_depth)
            if level is None:
                shapes.append(region)
                continue
            depths.ranks[region] = depths.ranks[enclosing[level - 1][0]] if level else 0
            depths.open_holes.update(hole for _, hole in enclosing[level:])
            pending += [(_inside(regions.borders[hole]), enclosing[:level]) for hole in holes[region]]
        for region in _lowest_first(shapes, outer, regions.areas):
            depths.painted.append(region)
            depths.ranks[region] = len(depths.painted)
            pending += [(_inside(regions.borders[hole]), [*enclosing, (region, hole)]) for hole in holes[region]]
    return depths


def _inside(border: Border) -> list[int]:
    return sorted(set(border.neighbours.tolist()))


def _with_siblings(seeds: list[int], outer: dict[int, Border], placed: set[int]) -> list[int]:
    """And the regions that they touch from outside, which lie in the same hole."""
    found = [region for region in seeds if region not in placed]
    placed.update(found)
    for region in found:
        others = [other for other in _inside(outer[region]) if other not in placed]
        placed.update(others)
        found += others
    return found


def _ground_level(
    region: int,
    enclosing: list[tuple[int, int]],
    regions: RegionMap,
    outer: dict[int, Border],
    background: int,
    background_depth: float,
) -> int | None:
    """How many of the enclosing shapes lie beneath a region that is only a hole. None if it is a shape."""
    swatch = regions.swatches[region]
    if swatch == background and len(enclosing) < background_depth:
        return 0
    for level in range(len(enclosing), max(len(enclosing) - _MOST_GROUND_DEPTH, 0), -1):
        ground = enclosing[level - 1][0]
        if (
            regions.swatches[ground] == swatch
            and regions.areas[ground] > _LEAST_GROUND_SHARE * moments_of(outer[ground].places).area
        ):
            return level
    return None


def _lowest_first(shapes: list[int], outer: dict[int, Border], areas: Array) -> list[int]:
    """A greedy order that goes against as little of the evidence as it can. Without any, the larger come first."""
    members, claims = set(shapes), defaultdict[tuple[int, int], float](float)
    for region in shapes if len(shapes) > 1 else ():
        border = outer[region]
        if members.isdisjoint(_inside(border)):
            continue
        for start, end in stretches_of(border.neighbours):
            if (other := int(border.neighbours[start])) in members:
                claim = _claim_to_be_on_top(border.places, start, end)
                claims[region, other] += claim
                claims[other, region] -= claim
    above, against = defaultdict[int, list[int]](list), dict.fromkeys(shapes, 0.0)
    for (upper, lower), claim in claims.items():
        if claim > 0:
            above[lower].append(upper)
            against[upper] += claim
    queue, order = [(round(doubt, 6), -areas[region], region) for region, doubt in against.items()], []
    heapq.heapify(queue)
    while queue:
        region = heapq.heappop(queue)[2]
        if region in members:
            members.remove(region)
            order.append(region)
            for upper in above[region]:
                against[upper] -= claims[upper, region]
                heapq.heappush(queue, (round(against[upper], 6), -areas[upper], upper))
    return order


def _claim_to_be_on_top(places: Array, start: int, end: int) -> float:
    def direction(first: int, last: int) -> complex:
        return complex(places[last % len(places)] - places[first % len(places)])

    def turn(before: complex, after: complex) -> float:
        change = after * before.conjugate()
        return math.atan2(change.imag, change.real)

    ways = [
        (direction(at - 1 - _FAR_STEPS, at - 1 - _NEAR_STEPS), direction(at + _NEAR_STEPS, at + _FAR_STEPS))
        for at in (start, end)
    ]
    convexity = turn(ways[0][1], ways[1][0]) if end - start > 2 * _FAR_STEPS else 0.0
    return _CONVEXITY_WEIGHT * convexity - abs(turn(*ways[0])) - abs(turn(*ways[1]))
