"""Joins cut-out shapes, which never overlap, by dropping the edges that they share.

Two neighbours run along their common edge in opposite directions, so the two copies cancel. All other edges stay
exactly as they were, and the time is in proportion to their number, which a general union's is not.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from inkreel.actors.lib.drawing.paths import ARC, CLOCKWISE, CLOSE, LINE, MOVE, POINT_COUNTS, Path

Point = tuple[int, int]
Piece = tuple[int, tuple[Point, ...]]  # a verb, and its start followed by the points that it takes


def welded(paths: Iterable[Path]) -> Path:
    pieces = [piece for path in paths for piece in _pieces_of(path)]
    lines = _unshared_lines([points for verb, points in pieces if verb == LINE])
    curves = _unshared_curves([piece for piece in pieces if piece[0] != LINE])
    return _linked([*lines, *curves])


def _pieces_of(path: Path) -> Iterator[Piece]:
    """With the line that closes each subpath, as a fill has."""
    points, counts = [(x, y) for x, y in path.coordinates.tolist()], POINT_COUNTS.tolist()
    first = pen = (0, 0)
    used = 0
    for verb in (*path.verbs, CLOSE):
        taken, used = points[used : used + counts[verb]], used + counts[verb]
        if verb in (MOVE, CLOSE):
            yield LINE, (pen, first)
            first = pen = taken[0] if taken else first
        else:
            yield verb, (pen, *taken)
            pen = taken[-1]


def _unshared_curves(curves: list[Piece]) -> Iterator[Piece]:
    left: Counter[Piece] = Counter()
    for curve in curves:
        if left[twin := _reversed(curve)]:
            left[twin] -= 1
        else:
            left[curve] += 1
    return left.elements()


def _reversed(curve: Piece) -> Piece:
    verb, points = curve
    if verb == ARC:
        start, (radius, flags), end = points
        return ARC, (end, (radius, flags ^ CLOCKWISE), start)
    return verb, points[::-1]


def _unshared_lines(lines: list[tuple[Point, ...]]) -> Iterator[Piece]:
    """One side may run past several neighbours, so sides are summed along each straight line that they lie on."""
    changes: defaultdict[tuple[int, int, int], Counter[Point]] = defaultdict(Counter)
    for start, end in lines:
        if start != end:
            (x, y), (far_x, far_y) = sorted((start, end))
            steps = math.gcd(far_x - x, far_y - y)
            dx, dy = (far_x - x) // steps, (far_y - y) // steps
            along = changes[dx, dy, dx * y - dy * x]
            along[start] += 1
            along[end] -= 1
    for along in changes.values():
        forwards = 0  # the sides that run this way here, less those that run the other way
        for low, high in pairwise(sorted(point for point, change in along.items() if change)):
            forwards += along[low]
            yield from [(LINE, (low, high) if forwards > 0 else (high, low))] * abs(forwards)


def _linked(pieces: list[Piece]) -> Path:
    """As many pieces leave each point as reach it, so a walk can end only where it began."""
    leaving: defaultdict[Point, list[Piece]] = defaultdict(list)
    for piece in pieces:
        leaving[piece[1][0]].append(piece)
    verbs: list[int] = []
    points: list[Point] = []
    for first in sorted(leaving):
        while leaving[first]:
            verbs.append(MOVE)
            points.append(pen := first)
            while verbs[-1] != CLOSE:
                verb, (_, *taken) = leaving[pen].pop()
                pen = taken[-1]
                if verb != LINE or pen != first:
                    verbs.append(verb)
                    points += taken
                if pen == first:
                    verbs.append(CLOSE)
    return Path.of(verbs, points)
