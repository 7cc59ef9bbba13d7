"""Runs a region on beneath those painted over it, so that each edge is drawn once and no seam can open."""

import math

from inkreel.actors.lib.tracing.compiled import Array, helper, i64, inlined, u64
from inkreel.actors.lib.tracing.edges import CONTACT, FRAME, HEADING, UPPER, middle_of
from inkreel.actors.lib.tracing.loops import step_of
from inkreel.actors.lib.tracing.points import (
    CORNER,
    HIDDEN,
    HIDDEN_LINE,
    KIND,
    LINE,
    WEIGHT,
    Point,
    X,
    Y,
    around,
    at,
    between,
    copy_row,
    cross,
    inner,
    meeting,
    moved,
    norm,
    put_point,
    unit,
)

Cover = tuple[int, int]  # a region's label, and the first label of those that hide it

_DEEPEST_PX = 4
_CLEARANCE_PX = 0.3


@inlined
def _inside(labels: Array, place: Point) -> Point:
    return min(max(place[0], 0.0), labels.shape[1] - 2.0), min(max(place[1], 0.0), labels.shape[0] - 2.0)


@inlined
def _is_free(labels: Array, cover: Cover, place: Point) -> bool:
    """Whether paint there is the region's own or will be hidden."""
    x, y = min(max(int(place[0]), 0), labels.shape[1] - 3), min(max(int(place[1]), 0), labels.shape[0] - 3)
    label = labels[u64(y + 1), u64(x + 1)]
    return (label == cover[0]) | (label >= cover[1])  # type: ignore[no-any-return]


@inlined
def _beneath(labels: Array, cover: Cover, sides: Array, closed: bool, i: int) -> tuple[Point, float]:
    """A point well under what hides side i, and its weight."""
    count, place = len(sides), middle_of(sides, i)
    way = unit(between(middle_of(sides, around(i - 2, count, closed)), middle_of(sides, around(i + 2, count, closed))))
    dx, dy = step_of(i64(sides[i, HEADING]))
    outward = unit((way[1] + 0.05 * dy, -way[0] - 0.05 * dx))
    depth = 1
    while depth < _DEEPEST_PX and _is_free(labels, cover, moved(place, outward, depth + 0.5)):
        depth += 1
    return _inside(labels, moved(place, outward, 0.5 * depth)), 1 / (0.28 * depth + 0.1)


@inlined
def _onward(sides: Array, edge: Array, closed: bool, i: int, way: int) -> Point:
    """The direction in which the visible edge at side i would go on, forwards (1) or backwards (-1)."""
    dx, dy = step_of(i64(sides[i, HEADING]))
    back = i
    for _ in range(3):
        earlier = around(back - way, len(sides), closed)
        if edge[earlier, WEIGHT] == 0:
            break
        back = earlier
    return unit(moved(between(at(edge, back), at(edge, i)), (float(dx), float(dy)), 0.05 * way))


@helper
def _frame_corner(labels: Array, cover: Cover, sides: Array, edge: Array, closed: bool, i: int, way: int) -> Point:
    """Where the outline joins (way -1) or leaves (way 1) the frame at side i."""
    dx, dy = step_of(i64(sides[i, HEADING]))
    along = (float(dx), float(dy))
    vertex, other = moved(middle_of(sides, i), along, 0.5 * way), around(i + way, len(sides), closed)
    if sides[other, CONTACT] == UPPER:
        return _inside(
            labels,
            moved(vertex, along, way * (1.5 if _is_free(labels, cover, moved(vertex, along, 2.5 * way)) else 0.6)),
        )
    if sides[other, CONTACT] == FRAME:
        return vertex
    onward = _onward(sides, edge, closed, other, -way)
    place = meeting(vertex, along, at(edge, other), onward) if abs(cross(along, onward)) > 0.25 else at(edge, other)
    return _inside(labels, moved(vertex, along, inner(between(vertex, place), along)))


@helper
def gather_points(labels: Array, cover: Cover, sides: Array, edge: Array, closed: bool, points: Array) -> int:
    """The points to fit: those of `edge` where it shows, and others beneath what hides it. Returns how many."""
    count, made = len(sides), 0
    for i in range(count):
        before, after = around(i - 1, count, closed), around(i + 1, count, closed)
        contact = sides[i, CONTACT]
        if contact == FRAME:
            for way, other in ((-1, before), (1, after)):
                if sides[other, CONTACT] != FRAME or (way == 1 and sides[other, HEADING] != sides[i, HEADING]):
                    put_point(points, made, _frame_corner(labels, cover, sides, edge, closed, i, way), 4.0, CORNER)
                    made += 1
        elif contact != UPPER:
            copy_row(edge, i, points, made)
            made += 1
        elif edge[before, WEIGHT] + edge[after, WEIGHT] > 0:
            shown, way = (before, 1) if edge[before, WEIGHT] > 0 else (after, -1)
            onward = _onward(sides, edge, closed, shown, way)
            reach = 1.4 if _is_free(labels, cover, moved(at(edge, shown), onward, 1.9)) else 0.7
            put_point(points, made, _inside(labels, moved(at(edge, shown), onward, reach)), edge[shown, WEIGHT], HIDDEN)
            made += 1
        elif (i + count) & 1 or count < 12 or sides[before, HEADING] != sides[after, HEADING]:
            place, weight = _beneath(labels, cover, sides, closed, i)
            put_point(points, made, place, weight, HIDDEN)
            made += 1
    return made


@inlined
def _widen(a: Point, b: Point, top: float, bottom: float, left: float, right: float) -> tuple[float, float]:
    """A span of columns, widened to hold the part of a line between two heights."""
    if max(a[1], b[1]) < top or min(a[1], b[1]) > bottom:
        return left, right
    per_row = 1 / (b[1] - a[1]) if abs(b[1] - a[1]) > 1e-6 else 1e6
    first = a[0] + (b[0] - a[0]) * min(max((top - a[1]) * per_row, 0.0), 1.0)
    last = a[0] + (b[0] - a[0]) * min(max((bottom - a[1]) * per_row, 0.0), 1.0)
    return min(left, first, last), max(right, first, last)


@helper
def _is_hidden(labels: Array, cover: Cover, a: Point, b: Point, c: Point) -> bool:
    """Whether the region may take in a triangle. `a` and `c` are on its outline, so pixels beside them don't count."""
    first = max(int(min(a[1], b[1], c[1]) - _CLEARANCE_PX), 0)
    for y in range(first, min(int(max(a[1], b[1], c[1]) + _CLEARANCE_PX) + 1, len(labels) - 2)):
        top, bottom = y - _CLEARANCE_PX, y + 1 + _CLEARANCE_PX
        left, right = _widen(a, b, top, bottom, math.inf, -math.inf)
        left, right = _widen(b, c, top, bottom, left, right)
        left, right = _widen(c, a, top, bottom, left, right)
        if left > right:
            continue
        for x in range(max(int(left - _CLEARANCE_PX), 0), min(int(right + _CLEARANCE_PX) + 1, labels.shape[1] - 2)):
            label = labels[u64(y + 1), u64(x + 1)]
            if label < cover[1] and label != cover[0]:
                from_a, from_c = between(a, (x + 0.5, y + 0.5)), between(c, (x + 0.5, y + 0.5))
                if min(inner(from_a, from_a), inner(from_c, from_c)) > 1.7:
                    return False
    return True


@helper
def _straighten_once(labels: Array, cover: Cover, pieces: Array, count: int) -> int:
    kept, i = 1, 1
    while i < count:
        copy_row(pieces, i, pieces, kept)
        if pieces[i, KIND] == HIDDEN_LINE and i + 1 < count and pieces[i + 1, KIND] >= LINE:
            a, b, c = at(pieces, kept - 1), at(pieces, i), at(pieces, i + 1)
            middle, last = between(a, b), between(b, c)
            if cross(middle, last) <= 0:
                if pieces[i + 1, KIND] == HIDDEN_LINE and _is_hidden(labels, cover, a, b, c):
                    i += 1
                    copy_row(pieces, i, pieces, kept)
            elif pieces[kept - 1, KIND] >= LINE:
                first = between(at(pieces, kept - 2), a)
                if cross(first, middle) > 0 and cross(first, last) > 0:
                    apex = meeting(a, first, b, last)
                    near = norm(between(a, apex)) + norm(between(b, apex)) < 2.5 * norm(middle) + 2
                    if near and _inside(labels, apex) == apex and _is_hidden(labels, cover, a, apex, b):
                        pieces[kept - 1, X], pieces[kept - 1, Y] = apex
                        i += 1
                        copy_row(pieces, i, pieces, kept)
        kept, i = kept + 1, i + 1
    return kept


@helper
def straighten_hidden(labels: Array, cover: Cover, pieces: Array, count: int) -> int:
    """Bridges dents and extends lines until they meet, wherever that won't show. The shape only grows."""
    while True:
        before, count = count, _straighten_once(labels, cover, pieces, count)
        if (before - count) * 16 < before - 4 or before == count:
            return count
