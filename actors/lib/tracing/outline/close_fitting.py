"""Finds the loops that have no outline yet, and fits each of them closely."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.tracing.outline.coverage import Picture
from inkreel.actors.lib.tracing.outline.fit.sequence import FitScratch, fit_row, new_fit_scratch
from inkreel.actors.lib.tracing.outline.gathering import Stretch, gather_points
from inkreel.actors.lib.tracing.outline.loops import (
    NEIGHBOUR,
    SIDE_COLUMNS,
    Layer,
    abuts,
    encloses,
    reverse_sides,
    rotate_sides,
    shows_against,
    top_side,
    walk,
)
from inkreel.actors.lib.tracing.outline.pieces import (
    END_PIECE,
    FIRST_PIECE,
    KIND,
    LINE,
    MOVE,
    PIECE_COLUMNS,
    REGION,
    X1,
    X2,
    Y1,
    Y2,
    Outlines,
    Progress,
    copy_piece,
)
from inkreel.actors.lib.tracing.outline.points import X, Y, at
from inkreel.actors.lib.tracing.outline.tolerances import Tolerance
from inkreel.actors.lib.tracing.outline.underlap import straighten_hidden
from inkreel.actors.lib.tracing.outline.vectors import between
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of
from inkreel.actors.lib.tracing.segment.stacking import Stack

_SIDES_PER_CHECK = 100_000
_FIRST_LONGEST_SIDES = 1 << 12  # the scratch grows when a loop has more
# A side gives at most two points or pieces, and a loop is copied once in order to start it elsewhere.
_ROWS_PER_SIDE = 4
# A loop with more dense sides than this, or than one in so many, is clear enough to show corners, lines and kinks.
_FINE_DENSE_SIDES, _FINE_DENSE_PARTS = 16, 3


class _Search(NamedTuple):
    """What it takes to find the loops that need an outline."""

    runs: Runs
    labels: Array  # flattened
    seen: Array  # see `walk`
    colors: Array
    see_through_before: Array  # how many runs that the page shows through come before each run
    last_abutting: int  # regions up to this label may not overlap each other


class _Scratch(NamedTuple):
    walked: Array  # sides
    reversed: Array
    fit: FitScratch


def fit_closely(
    picture: Picture,
    stack: Stack,
    tolerance: Tolerance,
    stacked: bool,
    seen: Array,
    outlines: Outlines,
    progress: Progress,
    check: Check,
) -> tuple[Outlines, Progress]:
    """Adds to `outlines`, whose tables are filled as far as `progress` says."""
    run_count = len(stack.runs.ends)
    see_through_before = np.zeros(run_count + 1, np.int32)
    if stack.first_opaque:
        np.cumsum(stack.runs.owners < stack.first_opaque, out=see_through_before[1:])
    last_abutting = stack.first_opaque if stacked else len(stack.colors)
    search = _Search(stack.runs, stack.labels.reshape(-1), seen, stack.colors, see_through_before, last_abutting)
    scratch = _new_scratch(_ROWS_PER_SIDE * _FIRST_LONGEST_SIDES)
    while progress.run < run_count:
        check()
        used, needed = progress.piece_count, progress.piece_count + 4 * len(scratch.walked)
        if len(outlines.pieces) < needed:
            pieces = np.empty((max(2 * needed, run_count // 2), PIECE_COLUMNS), np.float32)
            pieces[:used] = outlines.pieces[:used]
            outlines = outlines._replace(pieces=pieces)
        progress, is_cramped = _fit_loops(picture, search, tolerance, scratch, outlines, progress)
        if is_cramped:
            scratch = _new_scratch(4 * len(scratch.walked))
    return outlines, progress


def _new_scratch(rows: int) -> _Scratch:
    walked, backwards = np.empty((2, rows, SIDE_COLUMNS), np.int32)
    return _Scratch(walked, backwards, new_fit_scratch(rows))


@kernel
def _fit_loops(
    picture: Picture, search: _Search, tolerance: Tolerance, scratch: _Scratch, outlines: Outlines, progress: Progress
) -> tuple[Progress, bool]:
    """Fits a batch of loops in reading order. Also returns whether it stopped at one too long for the scratch."""
    runs, labels, seen, colors, see_through_before, last_abutting = search
    (pieces, loops), (run, found, used) = outlines, progress
    sides = scratch.walked[: len(scratch.walked) // _ROWS_PER_SIDE]
    stride, y, walked = picture.labels.shape[1], 0, 0
    while run < len(runs.ends) and walked < _SIDES_PER_CHECK and used + 2 * len(scratch.walked) <= len(pieces):
        while runs.rows[y + 1] <= run:
            y += 1
        run, x = _first_unseen(runs, y, run, seen[(y + 1) * stride + 1 :])
        if run == runs.rows[y + 1]:
            continue
        label = i64(runs.owners[run]) + 1
        if colors[label - 1]:
            count, is_hole, lowest_neighbour = walk(labels, stride, x, y, seen, sides)
            if count > len(sides):
                return Progress(run, found, used), True
            layer = Layer(label, max(label, last_abutting) + 1, last_abutting if label <= last_abutting else 0)
            # A hole that later regions cover is painted over, unless the page must show somewhere within it.
            is_covered = is_hole and lowest_neighbour >= layer.first_above
            if not is_covered or (see_through_before[-1] and encloses(runs, see_through_before, sides[:count])):
                loops[found, REGION], loops[found, FIRST_PIECE] = label - 1, used
                loops[found, END_PIECE] = used = _fit_loop(picture, layer, count, tolerance, scratch, pieces, used)
                _end_with_longest_line(pieces, loops[found, FIRST_PIECE], used)
                found += 1
            walked += count
        run += 1
    return Progress(run, found, used), False


@inlined
def _first_unseen(runs: Runs, y: int, run: int, seen_in_row: Array) -> tuple[int, int]:
    """The first run from this one on whose west side is unseen, or else the end of row y. Also returns its column."""
    x, end = start_of(runs, y, run), runs.rows[y + 1]
    while run < end and seen_in_row[u64(x)]:
        run, x = run + 1, i64(runs.ends[u64(run)])
    return run, x


@helper
def _fit_loop(
    picture: Picture, layer: Layer, count: int, tolerance: Tolerance, scratch: _Scratch, pieces: Array, used: int
) -> int:
    """Adds the pieces for the first `count` walked sides to the `used` ones, and returns the new count.

    Both regions at a shared edge fit it as the earlier of them walks it, and from the same side on.
    """
    start, closed = _first_side(layer, scratch.walked[:count])
    rotate_sides(scratch.walked, count, start)
    loop, first = scratch.walked[start : start + count], 0
    while first < count:
        end = count if closed else first + 1
        while end < count and not _is_junction(layer, loop, end):
            end += 1
        sides, storage, neighbour = loop[first:end], scratch.walked[start:], i64(loop[first, NEIGHBOUR])
        backwards = abuts(layer, neighbour) and neighbour > layer.label
        if backwards:
            reverse_sides(sides, layer.label, scratch.reversed)
            sides, storage = scratch.reversed[: end - first], scratch.reversed
        if abuts(layer, neighbour) and closed:
            top = top_side(sides)
            rotate_sides(storage, count, top)
            sides = storage[top : top + count]
        made = _fit_stretch(picture, Stretch(layer, sides, closed), tolerance, scratch.fit)
        used, first = _append(scratch.fit.pieces[:made], min(first, 1), backwards, pieces, used), end
    return used


@inlined
def _fit_stretch(picture: Picture, stretch: Stretch, tolerance: Tolerance, scratch: FitScratch) -> int:
    """Leaves the pieces in the scratch, and returns how many."""
    count, dense_sides = gather_points(picture, stretch, tolerance, scratch.points[1:])
    fine = _FINE_DENSE_PARTS * dense_sides > len(stretch.sides) or dense_sides > _FINE_DENSE_SIDES
    made = fit_row(scratch, count, stretch.closed, fine, True)
    return straighten_hidden(picture.labels, stretch.layer, scratch.pieces, made)


@inlined
def _is_junction(layer: Layer, sides: Array, i: int) -> bool:
    """Whether a shared edge begins or ends before side i."""
    a, b = sides[i - 1, NEIGHBOUR], sides[i, NEIGHBOUR]
    return a != b and (abuts(layer, a) or abuts(layer, b))


@inlined
def _first_side(layer: Layer, sides: Array) -> tuple[int, bool]:
    """Where to begin a loop, and whether it is fitted whole. It begins at a junction, or where it comes into view."""
    for i in range(len(sides) if layer.last_abutting else 0):
        if _is_junction(layer, sides, i):
            return i, False
    shows = shows_against(layer, sides[-1, NEIGHBOUR])
    for i in range(len(sides)):
        showed, shows = shows, shows_against(layer, sides[i, NEIGHBOUR])
        if shows and not showed:
            return i, True
    return 1, True


@inlined
def _append(fitted: Array, skip: int, backwards: bool, pieces: Array, used: int) -> int:
    """Copies all but the first `skip` of the fitted pieces, turned round if need be. Returns the new count."""
    count = len(fitted)
    for i in range(skip, count):
        # Backwards, a piece ends where its original began, and its two control points change places.
        row, end = u64(used + i - skip), u64(count - 1 - i if backwards else i)
        k, swap = u64(min(count - i, count - 1) if backwards else i), (X2 - X1) * backwards
        pieces[row, X], pieces[row, Y], pieces[row, KIND] = (
            fitted[end, X],
            fitted[end, Y],
            fitted[k, KIND] if i else MOVE,
        )
        pieces[row, X1], pieces[row, Y1] = fitted[k, X1 + swap], fitted[k, Y1 + swap]
        pieces[row, X2], pieces[row, Y2] = fitted[k, X2 - swap], fitted[k, Y2 - swap]
    return used + count - skip


@inlined
def _end_with_longest_line(pieces: Array, first: int, end: int) -> None:
    """Rotates a loop, since the line that closes a path isn't written. The rows after `end` are used as scratch."""
    longest, last = 0.0, end - 1
    for row in range(first + 1, end):
        dx, dy = between(at(pieces, row - 1), at(pieces, row))
        size = min(abs(dx), abs(dy)) + abs(dx) + abs(dy)  # a slant is written as two numbers
        if pieces[row, KIND] >= LINE and size > longest:
            longest, last = size, row
    for row in range(first + 1, last + 1):
        copy_piece(pieces, row, row + end - first - 1)
    for row in range(first, end):
        copy_piece(pieces, row + last - first, row)
    pieces[first, KIND] = MOVE
