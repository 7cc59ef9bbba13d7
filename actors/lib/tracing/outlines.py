"""Outlines: each region's loops as lines and curves.

Stacked, a region draws only its edges with earlier regions, and runs on beneath later ones. Regions that may not
overlap, being cut out or translucent, both draw the edge between them from one fit, so it is the same in each.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.tracing.bezier import SAMPLES
from inkreel.actors.lib.tracing.compiled import Array, Check, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.tracing.corners import calm, sharpen
from inkreel.actors.lib.tracing.curves import best_start, fit_points
from inkreel.actors.lib.tracing.edges import (
    COLUMN,
    CONTACT,
    FRAME,
    HEADING,
    LOWER,
    NEIGHBOUR,
    PEER,
    ROW,
    UPPER,
    Tolerance,
    locate,
    place_edges,
)
from inkreel.actors.lib.tracing.loops import FIRST_STEP, LABEL, START_X, START_Y, STEP_COUNT, find_loops, step_of
from inkreel.actors.lib.tracing.points import (
    CORNER,
    KIND,
    MOVE,
    X1,
    X2,
    Y1,
    Y2,
    Point,
    X,
    Y,
    at,
    copy_row,
    put_point,
)
from inkreel.actors.lib.tracing.regions import Regions
from inkreel.actors.lib.tracing.underlap import Cover, gather_points, straighten_hidden

_STEPS_PER_BATCH = 100_000


class Outlines(NamedTuple):
    """Of some regions. Region `regions[i]` has the pieces up to row `ends[i]`."""

    regions: Array
    ends: Array
    pieces: Array


def outline(pixels: Array, regions: Regions, tolerance: Tolerance, stacked: bool, check: Check) -> Iterator[Outlines]:
    """In paint order, a batch at a time. `pixels` are premultiplied."""
    table, steps = find_loops(regions, stacked)
    if not len(table):
        return
    room = 2 * int(table[:, STEP_COUNT].max()) + 8
    sides, points = np.empty((3, room, 5), np.int32), np.empty((3, room, 4))
    spare = (
        np.empty(room),
        np.empty(2 * room, np.int64),
        np.empty(room, bool),
        np.empty((SAMPLES, 4)),
        np.empty((room, 8)),
    )
    region_ends = np.flatnonzero(np.diff(table[:, LABEL], append=0)) + 1
    batches = np.cumsum(table[:, STEP_COUNT])[region_ends - 1] // _STEPS_PER_BATCH
    picture, first = (pixels, regions.labels, regions.paints, regions.ramps), 0
    for last_loops in np.split(region_ends, np.flatnonzero(np.diff(batches)) + 1):
        check()
        loops = table[first : last_loops[-1]]
        pieces, ends = (
            np.empty((2 * int(loops[:, STEP_COUNT].sum()) + 4 * len(loops), 8)),
            np.empty(len(loops), np.int64),
        )
        _draw(picture, loops, steps, regions.first_opaque, stacked, tolerance, sides, points, spare, pieces, ends)
        yield Outlines(table[last_loops - 1, LABEL] - 1, ends[last_loops - 1 - first], pieces[: ends[-1]])
        first = last_loops[-1]


Picture = tuple[Array, Array, Array, Array]  # pixels, labels, paints, ramps
Spare = tuple[Array, Array, Array, Array, Array]  # room for scores, vertices, flags, samples and pieces


@helper
def _list_sides(labels: Array, loop: Array, steps: Array, cover: Cover, last_peer: int, sides: Array) -> bool:
    """Returns whether any side must abut its neighbour."""
    x, y, abuts = loop[START_X], loop[START_Y], False
    for i in range(len(sides)):
        heading = i64(steps[loop[FIRST_STEP] + i])
        dx, dy = step_of(heading)
        column, row = x + ((dx - dy - 1) >> 1), y + ((dx + dy - 1) >> 1)
        neighbour = labels[u64(row - dx + 1), u64(column + dy + 1)]
        contact = (
            FRAME if neighbour == 0 else UPPER if neighbour >= cover[1] else PEER if neighbour <= last_peer else LOWER
        )
        sides[i, COLUMN], sides[i, ROW], sides[i, HEADING] = column, row, heading
        sides[i, NEIGHBOUR], sides[i, CONTACT] = neighbour, contact
        x, y, abuts = x + dx, y + dy, abuts | (contact == PEER)
    return abuts


@inlined
def _starts_stretch(sides: Array, before: int, i: int) -> bool:
    abuts = sides[before, CONTACT] == PEER or sides[i, CONTACT] == PEER
    return abuts and sides[before, NEIGHBOUR] != sides[i, NEIGHBOUR]  # type: ignore[no-any-return]


@helper
def _junction(picture: Picture, sides: Array, i: int, forward: int) -> Point:
    """The start (0) or end (1) of side i, moved to suit the edges that meet there. The same from any of them."""
    pixels, labels, paints, ramps = picture
    dx, dy = step_of(i64(sides[i, HEADING]))
    x = sides[i, COLUMN] - ((dx - dy - 1) >> 1) + forward * dx
    y = sides[i, ROW] - ((dx + dy - 1) >> 1) + forward * dy
    shift_x = shift_y = 0.0
    weight_x = weight_y = 1e-9
    for heading in range(4):
        dx, dy = step_of(heading)
        column, row = x + ((dx - dy - 1) >> 1), y + ((dx + dy - 1) >> 1)
        own, other = labels[row + 1, column + 1], labels[row - dx + 1, column + dy + 1]
        if own != other and min(own, other) > 0:
            offset, contrast, _ = locate(pixels, labels, paints, ramps, column, row, heading)
            shift_x, weight_x = shift_x + dy * offset * contrast, weight_x + abs(dy) * contrast
            shift_y, weight_y = shift_y - dx * offset * contrast, weight_y + abs(dx) * contrast
    return x + min(max(shift_x / weight_x, -0.45), 0.45), y + min(max(shift_y / weight_y, -0.45), 0.45)


@helper
def _reverse_sides(sides: Array, out: Array) -> None:
    """The same sides as the neighbour walks them."""
    for i in range(len(sides)):
        k = len(sides) - 1 - i
        dx, dy = step_of(i64(sides[k, HEADING]))
        out[i, COLUMN], out[i, ROW] = sides[k, COLUMN] + dy, sides[k, ROW] - dx
        out[i, HEADING], out[i, CONTACT] = sides[k, HEADING] ^ 2, PEER


@helper
def _append(pieces: Array, skip: int, backwards: bool, out: Array) -> None:
    last = len(pieces) - 1
    for i in range(last + 1 - skip):
        if not backwards:
            copy_row(pieces, i + skip, out, i)
            continue
        k = min(last - i - skip + 1, last)
        out[i, X], out[i, Y] = at(pieces, last - i - skip)
        out[i, KIND] = pieces[k, KIND] if i + skip else MOVE
        out[i, X1], out[i, Y1], out[i, X2], out[i, Y2] = pieces[k, X2], pieces[k, Y2], pieces[k, X1], pieces[k, Y1]


@helper
def _first_side(sides: Array) -> int:
    """Of a whole loop, by a rule that does not depend on where the walk began."""
    first = 0
    for i in range(len(sides)):
        if (sides[i, ROW], sides[i, COLUMN], sides[i, HEADING]) < (
            sides[first, ROW],
            sides[first, COLUMN],
            sides[first, HEADING],
        ):
            first = i
    return first


@inlined
def _rotate(source: Array, start: int, target: Array) -> None:
    for i in range(len(source)):
        copy_row(source, i + start - (len(source) if i + start >= len(source) else 0), target, i)


@helper
def _fit_sides(
    picture: Picture,
    cover: Cover,
    sides: Array,
    closed: bool,
    tolerance: Tolerance,
    room: Array,
    spare: Spare,
    out: Array,
) -> int:
    pixels, labels, paints, ramps = picture
    scores, vertices, straight, samples, _ = spare
    edge, points = room[0][: len(sides)], room[1]
    place_edges(pixels, labels, paints, ramps, sides, closed, tolerance, edge)
    count = gather_points(labels, cover, sides, edge, closed, points[0 if closed else 1 :])
    if not closed:
        put_point(points, 0, _junction(picture, sides, 0, 0), 1.0, CORNER)
        put_point(points, count + 1, _junction(picture, sides, len(sides) - 1, 1), 1.0, CORNER)
        count += 2
    sharpen(points[:count], closed, scores)
    if closed:
        copy_row(points, 0, points, count)
        _rotate(points[:count], best_start(points[: count + 1], vertices), room[2])
        points = room[2]
        copy_row(points, 0, points, count)
        count += 1
    calm(points[:count])
    return straighten_hidden(labels, cover, out, fit_points(points[:count], closed, vertices, straight, samples, out))


@kernel
def _draw(
    picture: Picture,
    loops: Array,
    steps: Array,
    first_opaque: int,
    stacked: bool,
    tolerance: Tolerance,
    side_room: Array,
    point_room: Array,
    spare: Spare,
    pieces: Array,
    ends: Array,
) -> None:
    labels, regions, fitted, used = picture[1], len(picture[2]), spare[4], 0
    for number in range(len(loops)):
        label, count, opening = loops[number, LABEL], loops[number, STEP_COUNT], used
        cover = label, max(label, first_opaque) + 1 if stacked else regions
        last_peer = regions if not stacked else first_opaque if label <= first_opaque else 0
        sides, start = side_room[0][:count], count
        if _list_sides(labels, loops[number], steps, cover, last_peer, sides):
            start = 0
            while start < count and not _starts_stretch(sides, start - 1, start):
                start += 1
        closed, first = start == count, 0
        if not closed:
            _rotate(sides, start, side_room[1])
            sides = side_room[1][:count]
        while first < count:
            last = count if closed else first + 1
            while last < count and not _starts_stretch(sides, last - 1, last):
                last += 1
            stretch, abuts = sides[first:last], sides[first, CONTACT] == PEER
            backwards = abuts and sides[first, NEIGHBOUR] > label
            if backwards:
                _reverse_sides(stretch, side_room[2])
                stretch = side_room[2][: last - first]
            if abuts and closed:
                _rotate(stretch, _first_side(stretch), side_room[1])
                stretch = side_room[1][:count]
            made = _fit_sides(picture, cover, stretch, closed, tolerance, point_room, spare, fitted)
            skip = 1 if used > opening else 0  # only a loop's first stretch keeps its move
            _append(fitted[:made], skip, backwards, pieces[used:])
            used, first = used + made - skip, last
        ends[number] = used
