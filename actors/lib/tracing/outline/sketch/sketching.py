"""Finds the loops that can be sketched, and takes them through the steps in batches."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.bits import lowest_of, without_lowest
from inkreel.actors.lib.jit.compiled import Array, Check, f32, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import prefetch
from inkreel.actors.lib.jit.lanes import LANES, bits_of, lanes_at
from inkreel.actors.lib.tracing.outline.coverage import Picture
from inkreel.actors.lib.tracing.outline.loops import Layer
from inkreel.actors.lib.tracing.outline.pieces import (
    END_PIECE,
    FIRST_PIECE,
    KIND,
    LINE,
    MOVE,
    PIECE_COLUMNS,
    REGION,
    Outlines,
    Progress,
)
from inkreel.actors.lib.tracing.outline.points import X, Y
from inkreel.actors.lib.tracing.outline.sketch.gates import COURSES, GATE, Flattened, place_gates
from inkreel.actors.lib.tracing.outline.sketch.rounding import round_polygon
from inkreel.actors.lib.tracing.outline.sketch.sites import (
    SITE_ROWS,
    SITE_X,
    SITE_Y,
    add_sites,
    gate_spacing,
    pad_sites,
)
from inkreel.actors.lib.tracing.outline.sketch.spline import NODE
from inkreel.actors.lib.tracing.outline.sketch.threading import (
    add_polygon,
    close_gates,
    find_vertices,
    mark_hidden_lines,
)
from inkreel.actors.lib.tracing.outline.sketch.walkers import (
    LABEL,
    LONGEST_LOOP_SIDES,
    LOWEST_NEIGHBOUR,
    SIDE_COUNT,
    START,
    Walkers,
    new_walkers,
    retire,
    set_out,
    trail_of,
    walk_on,
)
from inkreel.actors.lib.tracing.outline.tolerances import SketchTolerance
from inkreel.actors.lib.tracing.outline.underlap import straighten_hidden
from inkreel.actors.lib.tracing.outline.vectors import Point
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of
from inkreel.actors.lib.tracing.segment.stacking import Stack

_SITES_PER_BATCH = 8192  # enough to share out evenly among the lanes, and few enough to stay in the processor's cache
_MOST_SITES = _SITES_PER_BATCH + LONGEST_LOOP_SIDES + LANES
_BATCHES_PER_CHECK = 32
_ROWS_AHEAD, _CACHE_LINE_PX = 32, 16
_PIECES_PER_SPECK = 5
# A loop with more sides than this of such contrast is a contour that the eye follows, and is fitted closely.
_BOLD_CONTRAST_SQUARED, _MOST_BOLD_SIDES = f32(150**2), 16
# Where regions are on average smaller than this, the picture is noise. A lone pixel is then drawn as its own square,
# which is closer and shorter than a dot, since its neighbours say nothing about its form.
_MOST_NOISE_AREA_PX, _SPECK_GATES = 5, 5

# A loop of a batch: its sites, how many sides apart they are, its first pixel's place in the flattened label map, and
# its first site's item in `vertices`.
_LOOP = np.dtype([(name, np.int64) for name in ("label", "first_site", "end_site", "spacing", "start", "item")])
_RUN, _ROW, _ARRIVED = range(3)  # items of `_Search.cursor`


class _Search(NamedTuple):
    runs: Runs
    flat: Flattened
    seen: Array  # see `walk`
    last_see_through: int  # the label of the last region that the page shows through, or 0
    squares_specks: bool
    is_waiting: Array  # for each region, whether it still needs a walker
    cursor: Array  # the next run to look at; a row at or before that run's; the lanes whose loops wait to be listed
    walkers: Walkers


class _Scratch(NamedTuple):
    courses: Array  # COURSES; as a global, it would be compiled into the kernel
    batch: Array
    sites: Array
    gates: Array
    gate_table: Array  # the same, as rows of four floats
    firsts: Array  # each lane's first site
    vertices: Array
    nodes: Array


class _Batch(NamedTuple):
    loop_count: int
    site_count: int


def sketch(
    picture: Picture, stack: Stack, tolerance: SketchTolerance, seen: Array, loops: Array, check: Check
) -> tuple[Outlines, Progress]:
    """Draws outer loops, and marks them as `seen`. Of any other loop, the first west side stays unmarked."""
    flat, gates = Flattened(picture.pixels.reshape(-1), stack.labels.reshape(-1)), np.empty(_MOST_SITES, GATE)
    is_waiting = np.arange(len(stack.colors)) >= stack.first_opaque
    squares_specks, cursor = picture.pixels.size < _MOST_NOISE_AREA_PX * len(stack.colors), np.zeros(3, np.int64)
    search = _Search(stack.runs, flat, seen, stack.first_opaque, squares_specks, is_waiting, cursor, new_walkers())
    scratch = _Scratch(
        COURSES,
        batch=np.empty(_SITES_PER_BATCH, _LOOP),
        sites=np.empty((SITE_ROWS, _MOST_SITES), np.int32),
        gates=gates,
        gate_table=gates.view(np.float32).reshape(_MOST_SITES, -1),
        firsts=np.empty(LANES, np.int32),
        vertices=np.empty((2, _MOST_SITES + LANES * (2 * LONGEST_LOOP_SIDES + 2)), np.float32),
        nodes=np.empty(LONGEST_LOOP_SIDES, NODE),
    )
    room = len(stack.runs.ends) + _PIECES_PER_SPECK * len(stack.colors) + 3 * _MOST_SITES  # nearly always enough
    pieces = np.empty((room, PIECE_COLUMNS), np.float32)
    progress, is_done = Progress(run=0, loop_count=0, piece_count=0), False
    while not is_done:
        check()
        if len(pieces) < progress.piece_count + _MOST_SITES:
            pieces = np.concatenate([pieces, np.empty_like(pieces)])
        progress, is_done = _sketch_batches(picture, search, tolerance, scratch, Outlines(pieces, loops), progress)
    return Outlines(pieces, loops), progress


@kernel
def _sketch_batches(
    picture: Picture,
    search: _Search,
    tolerance: SketchTolerance,
    scratch: _Scratch,
    outlines: Outlines,
    progress: Progress,
) -> tuple[Progress, bool]:
    """Also returns whether it has come to the end."""
    (pieces, loops), (run, found, used) = outlines, progress
    size = f32(picture.pixels.shape[1]), f32(picture.pixels.shape[0])
    for _ in range(_BATCHES_PER_CHECK):
        if len(pieces) < used + _MOST_SITES:
            break
        batch = _fill_batch(picture.pixels, search, scratch)
        if not batch.loop_count:
            return Progress(run, found, used), True
        _thread_batch(picture, search.flat, batch, tolerance, size, scratch)
        for i in range(batch.loop_count):
            loop = scratch.batch[i]
            gates = scratch.gates[loop.first_site : loop.end_site]
            if _count_bold(gates[:-1]) * loop.spacing > _MOST_BOLD_SIDES:
                search.seen[loop.start] = False
                continue
            if search.squares_specks and len(gates) == _SPECK_GATES:
                end = _add_square(
                    scratch.sites[SITE_X, loop.first_site], scratch.sites[SITE_Y, loop.first_site], pieces, used
                )
            else:
                end = add_polygon(gates, scratch.vertices, loop.item, pieces, used)
                if tolerance.polished:
                    mark_hidden_lines(gates, pieces[used:end])
                    layer = Layer(loop.label, loop.label + 1, 0)
                    end = used + straighten_hidden(picture.labels, layer, pieces[used:], end - used)
                    round_polygon(gates, size, tolerance.scale, scratch.nodes, pieces[used:end])
            loops[found, REGION], loops[found, FIRST_PIECE], loops[found, END_PIECE] = loop.label - 1, used, end
            found, used = found + 1, end
    return Progress(run, found, used), False


@helper
def _fill_batch(pixels: Array, search: _Search, scratch: _Scratch) -> _Batch:
    """Walks on, and lists the sites of each loop as it is closed."""
    states, arrived, count, made = search.walkers.states, u64(search.cursor[_ARRIVED]), 0, 0
    stride = pixels.shape[1] + 2
    while made < _SITES_PER_BATCH:
        if not arrived:
            if not _employ_walkers(search, stride):
                break
            arrived = walk_on(search.walkers, search.flat.labels, stride, search.seen)
        lane, arrived = lowest_of(arrived), without_lowest(arrived)
        length, lowest_neighbour = i64(states[SIDE_COUNT, lane]), states[LOWEST_NEIGHBOUR, lane]
        may_meet_page = search.last_see_through > 0 and lowest_neighbour <= search.last_see_through
        if length == LONGEST_LOOP_SIDES or may_meet_page:
            search.seen[states[START, lane]] = False
        else:
            loop, count = scratch.batch[count], count + 1
            loop.label, loop.start, loop.first_site = states[LABEL, lane], states[START, lane], made
            loop.spacing, trail = gate_spacing(length, lowest_neighbour == 0), trail_of(search.walkers, lane)
            loop.end_site = made = add_sites(pixels, trail, length, loop.spacing, loop.label, scratch.sites, made)
        retire(states, lane)
    search.cursor[_ARRIVED] = arrived
    return _Batch(count, made)


@inlined
def _employ_walkers(search: _Search, stride: int) -> bool:
    """Sets each idle walker on the first run of the next region, in reading order. Returns whether any is busy."""
    runs, states, run, y = search.runs, search.walkers.states, search.cursor[_RUN], search.cursor[_ROW]
    idle = bits_of(lanes_at(states[LABEL], 0) == 0)
    while idle and run < len(runs.owners):
        if search.is_waiting[runs.owners[u64(run)]]:
            while runs.rows[y + 1] <= run:
                y += 1
                for x in range(0, stride, _CACHE_LINE_PX):  # loops lead down, which the processor can't foresee
                    prefetch(search.flat.labels, (y + _ROWS_AHEAD) * stride + x)
            set_out(states, lowest_of(idle), search.flat.labels, stride, start_of(runs, y, run), y)
            search.is_waiting[runs.owners[run]], idle = False, without_lowest(idle)
        run += 1
    search.cursor[_RUN], search.cursor[_ROW] = run, y
    return idle != (1 << LANES) - 1


@helper
def _thread_batch(
    picture: Picture, flat: Flattened, batch: _Batch, tolerance: SketchTolerance, size: Point, scratch: _Scratch
) -> None:
    """Places the gates, gives each lane its share of the loops, and finds their vertices."""
    pad_sites(scratch.sites, batch.site_count)
    place_gates(picture, flat, scratch.courses, scratch.sites, batch.site_count, tolerance, scratch.gate_table)
    i, first, steps = 0, 0, 0
    for lane in range(LANES):
        scratch.firsts[lane] = end = first
        due = (lane + 1) * batch.site_count // LANES
        while i < batch.loop_count and scratch.batch[i].first_site + scratch.batch[i].end_site <= 2 * due:
            loop = scratch.batch[i]
            close_gates(scratch.gates[loop.first_site : loop.end_site], size)
            loop.item, end, i = (loop.first_site - first) * LANES + lane, loop.end_site, i + 1
        first, steps = end, max(steps, end - first)
    find_vertices(scratch.gate_table[: batch.site_count], lanes_at(scratch.firsts, 0), steps, size, scratch.vertices)


@inlined
def _add_square(x: int, y: int, pieces: Array, used: int) -> int:
    for row, (right, down) in enumerate(((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))):
        pieces[used + row, X], pieces[used + row, Y], pieces[used + row, KIND] = (
            x + right,
            y + down,
            LINE if row else MOVE,
        )
    return used + _SPECK_GATES


@inlined
def _count_bold(gates: Array) -> int:
    bold = 0
    for i in range(len(gates)):
        bold += gates[i].weight > _BOLD_CONTRAST_SQUARED
    return bold
