"""Runs a region on beneath those painted over it, so that each edge is drawn once and no seam can open."""

import math

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i32, inlined
from inkreel.actors.lib.jit.instructions import clamp, prefetch
from inkreel.actors.lib.tracing.outline.coverage import label_at
from inkreel.actors.lib.tracing.outline.loops import Layer
from inkreel.actors.lib.tracing.outline.pieces import HIDDEN_LINE, KIND, LINE, copy_piece
from inkreel.actors.lib.tracing.outline.points import X, Y, at
from inkreel.actors.lib.tracing.outline.vectors import Point, between, cross, distance, inner, intersection, moved, norm

_CLEARANCE_PX = 0.3  # from a region that must stay visible, whose own outline may stray this far
_BESIDE_OUTLINE_SQUARED_PX = 1.7  # a pixel whose centre is this near a point of the outline touches it anyway
# Two lines are extended to their meeting only if the detour is within this ratio to the line that it replaces, and a
# little more. A longer spike would save nothing, and would show if the shape above were moved.
_LONGEST_DETOUR_RATIO, _DETOUR_SLACK_PX = 2.5, 2
# Straightening stops once a pass removes less than one in so many pieces, not counting the few that any loop needs.
_LEAST_GAIN_PARTS, _NEEDED_PIECES = 16, 4
_VECTOR_SPAN_PX = 32  # a longer span is quicker to test without branches first
_ROWS_AHEAD = 5


@inlined
def inside_picture(labels: Array, place: Point) -> Point:
    """The nearest place that is not beyond the rim."""
    return clamp(place[0], 0.0, labels.shape[1] - 2.0), clamp(place[1], 0.0, labels.shape[0] - 2.0)


@inlined
def is_free(labels: Array, layer: Layer, place: Point) -> bool:
    """Whether the region may paint a place, because that is its own or will be hidden."""
    x, y = min(max(int(place[0]), 0), labels.shape[1] - 3), min(max(int(place[1]), 0), labels.shape[0] - 3)
    label = label_at(labels, x, y)
    return (label == layer.label) | (label >= layer.first_above)


@helper
def straighten_hidden(labels: Array, layer: Layer, pieces: Array, count: int) -> int:
    """Bridges dents and extends lines until they meet, wherever that won't show. Returns how many pieces are left.

    The shape only grows.
    """
    while True:
        before, count = count, _straighten_once(labels, layer, pieces, count)
        if (before - count) * _LEAST_GAIN_PARTS < before - _NEEDED_PIECES or before == count:
            return count


@helper
def _straighten_once(labels: Array, layer: Layer, pieces: Array, count: int) -> int:
    """Looks at each hidden line, from a to b, that another line follows, from b to c."""
    kept, i = 1, 1
    while i < count:
        copy_piece(pieces, i, kept)
        if pieces[i, KIND] == HIDDEN_LINE and i + 1 < count and pieces[i + 1, KIND] >= LINE:
            a, b, c = at(pieces, kept - 1), at(pieces, i), at(pieces, i + 1)
            middle, last = between(a, b), between(b, c)
            if cross(middle, last) <= 0:  # b is a dent, which a line from a to c bridges
                if pieces[i + 1, KIND] == HIDDEN_LINE and _is_triangle_free(labels, layer, a, b, c):
                    i += 1
                    copy_piece(pieces, i, kept)
            elif pieces[kept - 1, KIND] >= LINE:  # the lines before and after may meet outside this one
                first = between(at(pieces, kept - 2), a)
                if cross(first, middle) > 0 and cross(first, last) > 0:
                    apex = intersection(a, first, b, last)
                    near = (
                        distance(a, apex) + distance(b, apex) < _LONGEST_DETOUR_RATIO * norm(middle) + _DETOUR_SLACK_PX
                    )
                    if near and inside_picture(labels, apex) == apex and _is_triangle_free(labels, layer, a, apex, b):
                        pieces[kept - 1, X], pieces[kept - 1, Y] = apex
                        i += 1
                        copy_piece(pieces, i, kept)
        kept, i = kept + 1, i + 1
    return kept


@inlined
def _widened(a: Point, b: Point, top: float, bottom: float, left: float, right: float) -> tuple[float, float]:
    """Widens a span of columns to hold what lies between two heights of the line from a to b."""
    if max(a[1], b[1]) < top or min(a[1], b[1]) > bottom:
        return left, right
    per_row = 1 / (b[1] - a[1]) if abs(b[1] - a[1]) > 1e-6 else 1e6
    first = a[0] + (b[0] - a[0]) * clamp((top - a[1]) * per_row, 0.0, 1.0)
    last = a[0] + (b[0] - a[0]) * clamp((bottom - a[1]) * per_row, 0.0, 1.0)
    return min(left, first, last), max(right, first, last)


@helper
def _is_span_free(labels: Array, layer: Layer) -> bool:
    own, first_above, free = i32(layer.label), i32(layer.first_above), True
    for i in range(len(labels)):
        free &= (labels[i] == own) | (labels[i] >= first_above)
    return free


@helper
def _is_triangle_free(labels: Array, layer: Layer, a: Point, b: Point, c: Point) -> bool:
    """Whether the region may take in a triangle. `a` and `c` are on its outline, so pixels beside them don't count."""
    # Most triangles that fail do so at one of these two places, which spares a search of their rows.
    for place in (b, moved(a, between(a, c), f32(0.5))):
        x, y = min(int(place[0]), labels.shape[1] - 3), min(int(place[1]), labels.shape[0] - 3)
        if min(place[0], place[1]) >= 0 and _is_in_the_way(labels, layer, x, y, a, c):
            return False
    first = max(int(min(a[1], b[1], c[1]) - _CLEARANCE_PX), 0)
    for y in range(first, min(int(max(a[1], b[1], c[1]) + _CLEARANCE_PX) + 1, len(labels) - 2)):
        top, bottom = y - _CLEARANCE_PX, y + 1 + _CLEARANCE_PX
        left, right = _widened(a, b, top, bottom, math.inf, -math.inf)
        left, right = _widened(b, c, top, bottom, left, right)
        left, right = _widened(c, a, top, bottom, left, right)
        if left > right:
            continue
        start, end = max(int(left - _CLEARANCE_PX), 0), min(int(right + _CLEARANCE_PX) + 1, labels.shape[1] - 2)
        prefetch(labels, (y + _ROWS_AHEAD) * labels.shape[1] + start)
        prefetch(labels, (y + _ROWS_AHEAD) * labels.shape[1] + end)
        if end - start > _VECTOR_SPAN_PX and _is_span_free(labels[y + 1][start + 1 : end + 1], layer):
            continue
        for x in range(start, end):
            if _is_in_the_way(labels, layer, x, y, a, c):
                return False
    return True


@inlined
def _is_in_the_way(labels: Array, layer: Layer, x: int, y: int, a: Point, c: Point) -> bool:
    label = label_at(labels, x, y)
    if label >= layer.first_above or label == layer.label:
        return False
    from_a, from_c = between(a, (x + 0.5, y + 0.5)), between(c, (x + 0.5, y + 0.5))
    return min(inner(from_a, from_a), inner(from_c, from_c)) > _BESIDE_OUTLINE_SQUARED_PX
