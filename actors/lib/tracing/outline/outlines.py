"""Outlines: each region's loops as lines and curves.

Stacked, a region draws only its edges with earlier regions, and runs on beneath later ones. Stack that may not
overlap, being cut out or translucent, both draw the edge between them from one fit, so it is the same in each.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.tracing.outline.fit.bezier import SAMPLES
from inkreel.actors.lib.tracing.outline.fit.corners import allow_for_noise, calm, sharpen
from inkreel.actors.lib.tracing.outline.fit.curves import best_start, fit_points
from inkreel.actors.lib.tracing.outline.gathering import gather_points
from inkreel.actors.lib.tracing.outline.loops import (
    NEIGHBOUR,
    PEER,
    Layer,
    contact_of,
    encloses,
    reverse_sides,
    rotate_sides,
    top_side,
    walk,
)
from inkreel.actors.lib.tracing.outline.points import (
    EDGE,
    KIND,
    LINE,
    MOVE,
    ROLE,
    X1,
    X2,
    Y1,
    Y2,
    X,
    Y,
    at,
    between,
    copy_piece,
    copy_point,
)
from inkreel.actors.lib.tracing.outline.sketching import Miss, sketch
from inkreel.actors.lib.tracing.outline.stairs import settle_stairs
from inkreel.actors.lib.tracing.outline.subpixel import Picture, Tolerance
from inkreel.actors.lib.tracing.outline.underlap import straighten_hidden
from inkreel.actors.lib.tracing.segment.runs import stable_order
from inkreel.actors.lib.tracing.segment.stacking import Stack

_SIDES_PER_BATCH = 100_000
_FIRST_ROOM = 1 << 12  # sides; grown when a loop has more

Room = tuple[Array, Array, Array, Array, Array, Array, Array]


class Outlines(NamedTuple):
    pieces: Array  # float32
    loops: Array  # rows of region, first piece and end; in paint order, an outer loop before its holes


def outline(
    pixels: Array, regions: Stack, tolerance: Tolerance, stacked: bool, check: Check, miss: Miss | None = None
) -> Outlines:
    """`pixels` are premultiplied. Given a `miss`, most loops are only sketched, and may leave pinholes."""
    runs, picture = regions.runs, (pixels, regions.labels, regions.paints, regions.ramps)
    see_through = np.zeros(len(runs.ends) + 1, np.int32)
    if regions.first_opaque:
        np.cumsum(runs.owners < regions.first_opaque, out=see_through[1:])
    seen = np.zeros(regions.labels.size, bool)
    search = (*runs, regions.labels.reshape(-1), regions.colors, see_through, seen)
    first_opaque = regions.first_opaque if stacked else len(regions.colors)
    loops, pieces = np.empty((len(runs.ends), 3), np.int64), np.empty((0, 8), np.float32)
    run, found, used, longest = 0, 0, 0, _FIRST_ROOM
    if miss:
        pieces, found, used, left = sketch(picture, regions, miss, seen, loops, check)
        run = 0 if left else len(runs.ends)
    room = _room(longest)
    while run < len(runs.ends):
        check()
        if len(pieces) < (needed := used + 16 * longest):
            pieces, filled = np.empty((max(2 * needed, len(runs.ends) // 2), 8), np.float32), pieces[:used]
            pieces[:used] = filled
        run, found, used, cramped = _draw(
            picture, search, first_opaque, tolerance, room, loops, pieces, run, found, used
        )
        if cramped:
            room = _room(longest := 4 * longest)
    return Outlines(pieces[:used], loops[stable_order(loops[:found, 0])])


def _room(longest: int) -> Room:
    rows = 4 * longest
    sides, points, pieces = np.empty((2, rows, 4), np.int32), np.empty((2, rows, 6)), np.empty((rows, 8))
    return (
        sides,
        points,
        np.empty(rows),
        np.empty(2 * rows, np.int64),
        np.empty(rows, bool),
        np.empty((SAMPLES, 4)),
        pieces,
    )


@helper
def _fit_sides(picture: Picture, layer: Layer, sides: Array, closed: bool, tolerance: Tolerance, room: Room) -> int:
    """Into the pieces of `room`. Returns how many."""
    _, point_room, scores, vertices, straight, samples, pieces = room
    points, first = point_room[0], 1
    count, dense = gather_points(picture, layer, sides, closed, tolerance, points[1:])
    fine = 3 * dense > len(sides) or dense > 16
    if fine:
        if not settle_stairs(points[1 : count + 1], closed):
            allow_for_noise(points[1 : count + 1])
        sharpen(points[1 : count + 1], closed, scores)
    if closed:
        copy_point(points, count, points, 0)
        start = best_start(points[: count + 1], vertices) if points[0, ROLE] == EDGE and fine else 0
        for i in range(start):
            copy_point(points, i + 1, points, count + i + 1)
        first, count = start, count + 1
    if fine:
        calm(points[first : first + count])
    made = fit_points(points[first : first + count], closed, fine, vertices, straight, samples, pieces)
    return straighten_hidden(picture[1], layer, pieces, made)


@inlined
def _append(pieces: Array, count: int, skip: int, backwards: bool, out: Array, used: int) -> int:
    for i in range(skip, count):
        row, end = u64(used + i - skip), u64(count - 1 - i if backwards else i)
        k, swap = u64(min(count - i, count - 1) if backwards else i), 2 * backwards
        out[row, X], out[row, Y], out[row, KIND] = pieces[end, X], pieces[end, Y], pieces[k, KIND] if i else MOVE
        out[row, X1], out[row, Y1] = pieces[k, X1 + swap], pieces[k, Y1 + swap]
        out[row, X2], out[row, Y2] = pieces[k, X2 - swap], pieces[k, Y2 - swap]
    return used + count - skip


@inlined
def _parts_at(layer: Layer, sides: Array, i: int) -> bool:
    """Whether an edge that is shared exactly begins or ends before side i."""
    a, b = sides[i - 1, NEIGHBOUR], sides[i, NEIGHBOUR]
    return a != b and (contact_of(layer, a) == PEER or contact_of(layer, b) == PEER)


@inlined
def _first_side(layer: Layer, sides: Array) -> tuple[int, bool]:
    """Where to begin, and whether the loop is fitted whole. Ending on a hidden line saves writing it."""
    for i in range(len(sides) if layer[2] else 0):
        if _parts_at(layer, sides, i):
            return i, False
    shown = 0 < sides[-1, NEIGHBOUR] < layer[1]
    for i in range(len(sides)):
        before, shown = shown, 0 < sides[i, NEIGHBOUR] < layer[1]
        if shown > before:
            return i, True
    return 1, True


@inlined
def _close_with_longest_line(pieces: Array, first: int, end: int) -> None:
    """The line that closes a path isn't written. The rows after `end` are room to work in."""
    longest, last = 0.0, end - 1
    for row in range(first + 1, end):
        dx, dy = between(at(pieces, row - 1), at(pieces, row))
        size = min(abs(dx), abs(dy)) + abs(dx) + abs(dy)  # a slant is written as two numbers
        if pieces[row, KIND] >= LINE and size > longest:
            longest, last = size, row
    for row in range(first + 1, last + 1):
        copy_piece(pieces, row, pieces, row + end - first - 1)
    for row in range(first, end):
        copy_piece(pieces, row + last - first, pieces, row)
    pieces[first, KIND] = MOVE


@helper
def _draw_loop(
    picture: Picture, layer: Layer, count: int, tolerance: Tolerance, room: Room, pieces: Array, used: int
) -> int:
    walked, turned = room[0][0], room[0][1]
    start, closed = _first_side(layer, walked[:count])
    rotate_sides(walked, count, start)
    sides, first = walked[start : start + count], 0
    while first < count:
        last = count if closed else first + 1
        while last < count and not _parts_at(layer, sides, last):
            last += 1
        stretch, neighbour, source = sides[first:last], i64(sides[first, NEIGHBOUR]), walked[start:]
        abuts = contact_of(layer, neighbour) == PEER
        backwards = abuts and neighbour > layer[0]
        if backwards:
            reverse_sides(stretch, layer[0], turned)
            stretch, source = turned[: last - first], turned
        if abuts and closed:
            top = top_side(stretch)
            rotate_sides(source, count, top)
            stretch = source[top : top + count]
        made = _fit_sides(picture, layer, stretch, closed, tolerance, room)
        used, first = _append(room[6], made, min(first, 1), backwards, pieces, used), last
    return used


@kernel
def _draw(
    picture: Picture,
    search: tuple[Array, Array, Array, Array, Array, Array, Array],
    first_opaque: int,
    tolerance: Tolerance,
    room: Room,
    loops: Array,
    pieces: Array,
    run: int,
    found: int,
    used: int,
) -> tuple[int, int, int, bool]:
    """Draws a batch of loops in reading order, from `run` on. Also returns whether a loop outgrew the room."""
    rows, ends, owners, labels, colors, see_through, seen = search
    sides = room[0][0][: room[0].shape[1] // 4]
    stride, y, walked = ends[-1] + 2, 0, 0
    while run < len(ends) and walked < _SIDES_PER_BATCH and used + 8 * len(sides) <= len(pieces):
        while rows[y + 1] <= run:
            y += 1
        x, label = i64(ends[run - 1]) * (run > rows[y]), i64(owners[run]) + 1
        if not seen[u64((y + 1) * stride + x + 1)] and colors[label - 1]:
            count, turning, lowest = walk(labels, stride, x, y, seen, sides)
            if count > len(sides):
                return run, found, used, True
            layer = label, max(label, first_opaque) + 1, first_opaque if label <= first_opaque else 0
            covered = turning < 0 and lowest >= layer[1]
            if not covered or (see_through[-1] and encloses(rows, ends, see_through, sides[:count])):
                loops[found, 0], loops[found, 1] = label - 1, used
                loops[found, 2] = used = _draw_loop(picture, layer, count, tolerance, room, pieces, used)
                _close_with_longest_line(pieces, loops[found, 1], used)
                found += 1
            walked += count
        run += 1
    return run, found, used, False
