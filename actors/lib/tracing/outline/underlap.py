"""Runs a region on beneath those painted over it, so that each edge is drawn once and no seam can open."""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, i32, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp, prefetch
from inkreel.actors.lib.tracing.outline.loops import Layer
from inkreel.actors.lib.tracing.outline.points import (
    HIDDEN_LINE,
    KIND,
    LINE,
    Point,
    X,
    Y,
    at,
    between,
    copy_piece,
    cross,
    inner,
    meeting,
    norm,
)

_CLEARANCE_PX = 0.3


@inlined
def inside(labels: Array, place: Point) -> Point:
    return clamp(place[0], 0.0, labels.shape[1] - 2.0), clamp(place[1], 0.0, labels.shape[0] - 2.0)


@inlined
def is_free(labels: Array, layer: Layer, place: Point) -> bool:
    """Whether paint there is the region's own or will be hidden."""
    x, y = min(max(int(place[0]), 0), labels.shape[1] - 3), min(max(int(place[1]), 0), labels.shape[0] - 3)
    label = labels[u64(y + 1), u64(x + 1)]
    return (label == layer[0]) | (label >= layer[1])  # type: ignore[no-any-return]


@inlined
def _widen(a: Point, b: Point, top: float, bottom: float, left: float, right: float) -> tuple[float, float]:
    """A span of columns, widened to hold the part of a line between two heights."""
    if max(a[1], b[1]) < top or min(a[1], b[1]) > bottom:
        return left, right
    per_row = 1 / (b[1] - a[1]) if abs(b[1] - a[1]) > 1e-6 else 1e6
    first = a[0] + (b[0] - a[0]) * clamp((top - a[1]) * per_row, 0.0, 1.0)
    last = a[0] + (b[0] - a[0]) * clamp((bottom - a[1]) * per_row, 0.0, 1.0)
    return min(left, first, last), max(right, first, last)


@helper
def _is_all_free(labels: Array, layer: Layer) -> bool:
    own, first_hiding, free = i32(layer[0]), i32(layer[1]), True
    for i in range(len(labels)):
        free &= (labels[i] == own) | (labels[i] >= first_hiding)
    return free


@helper
def _is_hidden(labels: Array, layer: Layer, a: Point, b: Point, c: Point) -> bool:
    """Whether the region may take in a triangle. `a` and `c` are on its outline, so pixels beside them don't count."""
    first = max(int(min(a[1], b[1], c[1]) - _CLEARANCE_PX), 0)
    for y in range(first, min(int(max(a[1], b[1], c[1]) + _CLEARANCE_PX) + 1, len(labels) - 2)):
        top, bottom = y - _CLEARANCE_PX, y + 1 + _CLEARANCE_PX
        left, right = _widen(a, b, top, bottom, math.inf, -math.inf)
        left, right = _widen(b, c, top, bottom, left, right)
        left, right = _widen(c, a, top, bottom, left, right)
        if left > right:
            continue
        start, end = max(int(left - _CLEARANCE_PX), 0), min(int(right + _CLEARANCE_PX) + 1, labels.shape[1] - 2)
        prefetch(labels, (y + 5) * labels.shape[1] + start)
        prefetch(labels, (y + 5) * labels.shape[1] + end)
        if end - start > 32 and _is_all_free(labels[y + 1][start + 1 : end + 1], layer):
            continue
        for x in range(start, end):
            label = labels[u64(y + 1), u64(x + 1)]
            if label < layer[1] and label != layer[0]:
                from_a, from_c = between(a, (x + 0.5, y + 0.5)), between(c, (x + 0.5, y + 0.5))
                if min(inner(from_a, from_a), inner(from_c, from_c)) > 1.7:
                    return False
    return True


@helper
def _straighten_once(labels: Array, layer: Layer, pieces: Array, count: int) -> int:
    kept, i = 1, 1
    while i < count:
        copy_piece(pieces, i, pieces, kept)
        if pieces[i, KIND] == HIDDEN_LINE and i + 1 < count and pieces[i + 1, KIND] >= LINE:
            a, b, c = at(pieces, kept - 1), at(pieces, i), at(pieces, i + 1)
            middle, last = between(a, b), between(b, c)
            if cross(middle, last) <= 0:
                if pieces[i + 1, KIND] == HIDDEN_LINE and _is_hidden(labels, layer, a, b, c):
                    i += 1
                    copy_piece(pieces, i, pieces, kept)
            elif pieces[kept - 1, KIND] >= LINE:
                first = between(at(pieces, kept - 2), a)
                if cross(first, middle) > 0 and cross(first, last) > 0:
                    apex = meeting(a, first, b, last)
                    near = norm(between(a, apex)) + norm(between(b, apex)) < 2.5 * norm(middle) + 2
                    if near and inside(labels, apex) == apex and _is_hidden(labels, layer, a, apex, b):
                        pieces[kept - 1, X], pieces[kept - 1, Y] = apex
                        i += 1
                        copy_piece(pieces, i, pieces, kept)
        kept, i = kept + 1, i + 1
    return kept


@helper
def straighten_hidden(labels: Array, layer: Layer, pieces: Array, count: int) -> int:
    """Bridges dents and extends lines until they meet, wherever that won't show. The shape only grows."""
    while True:
        before, count = count, _straighten_once(labels, layer, pieces, count)
        if (before - count) * 16 < before - 4 or before == count:
            return count
