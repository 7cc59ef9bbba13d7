"""A photograph's outlines, as polygons that are threaded through gates in one pass.

Its regions are many, small and faint, so a close fit would cost most of the time and not be seen. Loops along a bold
contour or beside transparency are left for `outlines`.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, f32, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import clamp, prefetch
from inkreel.actors.lib.tracing.outline.gates import COURSES, GATE, MARGIN, SPOT, add_spots, place_gates, spacing_of
from inkreel.actors.lib.tracing.outline.loops import walk
from inkreel.actors.lib.tracing.outline.points import (
    HIDDEN_LINE,
    KIND,
    LINE,
    MOVE,
    Point,
    X,
    Y,
    between,
    cross,
    inner,
    moved,
)
from inkreel.actors.lib.tracing.outline.subpixel import Picture
from inkreel.actors.lib.tracing.outline.underlap import straighten_hidden
from inkreel.actors.lib.tracing.segment.stacking import Stack

_LONGEST_LOOP = 4096  # sides
_SPOTS_PER_BATCH = 1024  # few enough to stay in the processor's cache from stage to stage
_BATCHES_PER_CHECK = 256
_ROWS_AHEAD = 24
_BOLD_WEIGHT, _MOST_BOLD_SIDES = f32(150**2), 16
_HIDDEN_WEIGHT = f32(125)
_STEEPEST, _NEAREST_PX, _BACKTRACK = f32(1.5), f32(0.05), f32(1.25)
_ZERO = f32(0)

# Columns of a batch. FIRST and END are the loop's spots, and START the pixel at which it begins.
_REGION, _FIRST, _END, _SPACING, _START = 0, 1, 2, 3, 4

# How far a visible edge may be missed at unit contrast, and at most. Then whether to straighten hidden ones.
Miss = tuple[float, float, bool]
Search = tuple[Array, Array, Array, Array, Array]  # the runs, then labels and seen sides in one row


def sketch(
    picture: Picture, regions: Stack, miss: Miss, seen: Array, loops: Array, check: Check
) -> tuple[Array, int, int, bool]:
    """Marks its loops as `seen`. Returns the pieces, the counts of loops and pieces, and whether a loop is left."""
    runs, most = regions.runs, _SPOTS_PER_BATCH + _LONGEST_LOOP
    search = *runs, regions.labels.reshape(-1), seen
    sides, batch = np.empty((_LONGEST_LOOP + 2 * MARGIN, 4), np.int32), np.empty((_SPOTS_PER_BATCH, 5), np.int64)
    room = sides, batch, np.empty(most, SPOT), np.empty(most, np.uint32), np.empty(most, GATE)
    pieces = np.empty((len(runs.ends) + 16 * most, 8), np.float32)  # nearly always enough
    state = 0, 0, 0, 0, False
    while state[0] < len(runs.ends):
        check()
        if len(pieces) < state[3] + 2 * most:
            pieces = np.concatenate([pieces, np.empty_like(pieces)])
        state = _sketch(picture, search, regions.first_opaque, miss, COURSES, room, loops, pieces, state)
    return pieces, *state[2:]


@kernel
def _sketch(
    picture: Picture,
    search: Search,
    first_opaque: int,
    miss: Miss,
    courses: Array,
    room: tuple[Array, Array, Array, Array, Array],
    loops: Array,
    pieces: Array,
    state: tuple[int, int, int, int, bool],
) -> tuple[int, int, int, int, bool]:
    sides, batch, spots, order, gates = room
    run, y, found, used, left = state
    corner = f32(picture[0].shape[1]), f32(picture[0].shape[0])
    for _ in range(_BATCHES_PER_CHECK):
        if run == len(search[1]) or len(pieces) < used + 2 * len(spots):
            break
        run, y, count, made, passed = _find_loops(picture[0], search, first_opaque, run, y, sides, batch, spots)
        place_gates(picture, courses, spots[:made], miss[:2], order, gates)
        left |= passed
        for i in range(count):
            own = gates[batch[i, _FIRST] : batch[i, _END]]
            if _count_bold(own[:-1]) * batch[i, _SPACING] > _MOST_BOLD_SIDES:
                left = True
                continue
            search[4][batch[i, _START]] = True
            loops[found, 0], loops[found, 1] = batch[i, _REGION], used
            end = _thread(own, corner, miss[2], pieces, used)
            if miss[2]:
                label = batch[i, _REGION] + 1
                end = used + straighten_hidden(picture[1], (label, label + 1, 0), pieces[used:], end - used)
            loops[found, 2] = used = end
            found += 1
    return run, y, found, used, left


@helper
def _find_loops(
    pixels: Array, search: Search, first_opaque: int, run: int, y: int, sides: Array, batch: Array, spots: Array
) -> tuple[int, int, int, int, bool]:
    """Fills a batch. Returns where to go on, how many loops and spots it has, and whether it passed one over."""
    rows, ends, owners, labels, seen = search
    stride, count, made, passed = pixels.shape[1] + 2, 0, 0, False
    while run < len(ends) and made < _SPOTS_PER_BATCH:
        y += run == rows[u64(y + 1)]
        x = i64(ends[u64(max(run - 1, 0))]) * (run > rows[u64(y)])
        start = (y + 1) * stride + x + 1
        # Loops lead up and down, which the processor can't foresee.
        prefetch(labels, start + _ROWS_AHEAD * stride)
        prefetch(seen, start + _ROWS_AHEAD * stride)
        prefetch(pixels, (y + _ROWS_AHEAD) * pixels.shape[1] + x)
        if not seen[u64(start)]:
            label = i64(owners[run]) + 1
            length, turning, lowest = walk(labels, stride, x, y, seen, sides[MARGIN : MARGIN + _LONGEST_LOOP])
            if length > _LONGEST_LOOP or (first_opaque and (min(label, lowest) <= first_opaque or turning < 0)):
                passed = True
            elif turning < 0 and lowest > label:  # a hole that later regions cover
                seen[u64(start)] = True
            else:
                batch[count, _REGION], batch[count, _FIRST], batch[count, _START] = label - 1, made, start
                batch[count, _SPACING] = spacing = spacing_of(length, lowest == 0)
                batch[count, _END] = made = add_spots(sides, length, spacing, label, spots, made)
                count += 1
        run += 1
    return run, y, count, made, passed


@inlined
def _count_bold(gates: Array) -> int:
    bold = 0
    for i in range(len(gates)):
        bold += gates[i].weight > _BOLD_WEIGHT
    return bold


@inlined
def _is_hidden(gates: Array) -> bool:
    hidden = True
    for i in range(len(gates)):
        hidden &= gates[i].weight == 0
    return hidden


@inlined
def _centre(gates: Array, i: int) -> Point:
    return gates[u64(i)].x, gates[u64(i)].y


@inlined
def _longest_line(gates: Array, start: Point, first: int, last: int) -> tuple[Point, int]:
    """The end of a line that passes as many gates as it can, and the next gate. It passes the first in any case."""
    ahead = moved(between(start, _centre(gates, first)), between(start, _centre(gates, min(first + 1, last))), f32(1))
    way = moved((_ZERO, _ZERO), ahead, f32(1) / np.sqrt(inner(ahead, ahead) + f32(1e-6)))
    least, most, furthest, reach, moment, mass = -_STEEPEST, _STEEPEST, f32(-1e9), _ZERO, _ZERO, f32(1e-3)
    i = first
    while i <= last:  # narrows the slopes against `way` that are still open
        gate, offset = gates[u64(i)], between(start, _centre(gates, i))
        along, aside = inner(way, offset), cross(way, offset)
        per_along, slack = f32(1) / (along if along > _NEAREST_PX else _NEAREST_PX), gate.radius * _BACKTRACK
        low, high = (aside - gate.radius) * per_along, (aside + gate.radius) * per_along
        low, high = low if low > least else least, high if high < most else most
        if (low > high) | (along + slack < furthest):
            break
        least, most, furthest = low, high, furthest if furthest > along - slack else along - slack
        pull = (gate.weight + _HIDDEN_WEIGHT) * along
        reach, moment, mass, i = along, moment + pull * aside, mass + pull * along, i + 1
    if i <= first + 1 or i > last:
        i = max(i, first + 1)
        return _centre(gates, i - 1), i
    return moved(moved(start, way, reach), (-way[1], way[0]), reach * clamp(moment / mass, least, most)), i


@helper
def _thread(gates: Array, corner: Point, tidy: bool, pieces: Array, used: int) -> int:
    """Adds a closed polygon, which stays within the picture. The last gate is spare. Returns the new count."""
    pen, kind, i, count = _centre(gates, 0), MOVE, 1, len(gates) - 1
    home = gates[u64(count)]
    home.x, home.y = clamp(pen[0], _ZERO, corner[0]), clamp(pen[1], _ZERO, corner[1])
    home.radius, home.weight = 0.01, gates[0].weight
    while True:
        pen = clamp(pen[0], _ZERO, corner[0]), clamp(pen[1], _ZERO, corner[1])
        pieces[u64(used), X], pieces[u64(used), Y], pieces[u64(used), KIND] = pen[0], pen[1], kind
        if i > count:
            return used + 1
        before, (pen, i) = i - 1, _longest_line(gates, pen, i, count)
        used, kind = used + 1, HIDDEN_LINE if tidy and _is_hidden(gates[before:i]) else LINE
