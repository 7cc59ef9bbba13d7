"""Finds where an edge crosses those drawn before it, for the edges that hop over others."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from inkreel.actors.lib.canvas.render.geometry import Point

_TILE = 128
_MOST_TILES = 256  # a segment that spans more is checked against every other instead

Segment = tuple[Point, Point]


class Crossings:
    def __init__(self) -> None:
        self._tiles: defaultdict[tuple[int, int] | None, list[Segment]] = defaultdict(list)

    def add(self, route: list[Point]) -> None:
        for segment in pairwise(route):
            for tile in _tiles(segment) or [None]:
                self._tiles[tile].append(segment)

    def along(self, start: Point, end: Point) -> list[float]:
        """The distances from `start` at which earlier edges cross, in order."""
        tiles = [*(_tiles((start, end)) or self._tiles), None]
        near = {segment for tile in tiles for segment in self._tiles.get(tile, ())}
        return sorted(share * math.dist(start, end) for share in _shares(start, end, near))


def _tiles(segment: Segment) -> list[tuple[int, int] | None]:
    columns, rows = (range(int(min(ends) // _TILE), int(max(ends) // _TILE) + 1) for ends in zip(*segment, strict=True))
    return [(x, y) for x in columns for y in rows] if len(columns) * len(rows) <= _MOST_TILES else []


def _shares(start: Point, end: Point, others: set[Segment]) -> Iterator[float]:
    (x, y), dx, dy = start, end[0] - start[0], end[1] - start[1]
    for (ax, ay), (bx, by) in others:
        slant = dx * (by - ay) - dy * (bx - ax)
        if slant and 1e-6 < ((ax - x) * dy - (ay - y) * dx) / slant < 1 - 1e-6:
            share = ((ax - x) * (by - ay) - (ay - y) * (bx - ax)) / slant
            if 0 < share < 1:
                yield share
