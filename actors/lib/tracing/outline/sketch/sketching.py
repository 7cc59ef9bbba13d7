"""Finds the loops that can be sketched, and takes them through the steps in batches."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, f32, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import prefetch
from inkreel.actors.lib.tracing.outline.coverage import Picture
from inkreel.actors.lib.tracing.outline.loops import SIDE_COLUMNS, Layer, walk
from inkreel.actors.lib.tracing.outline.pieces import END_PIECE, FIRST_PIECE, PIECE_COLUMNS, REGION, Outlines, Progress
from inkreel.actors.lib.tracing.outline.sketch.gates import (
    COURSES,
    GATE,
    MARGIN_SIDES,
    SITE,
    add_sites,
    gate_spacing,
    place_gates,
)
from inkreel.actors.lib.tracing.outline.sketch.rounding import round_polygon
from inkreel.actors.lib.tracing.outline.sketch.spline import NODE
from inkreel.actors.lib.tracing.outline.sketch.threading import thread_polygon
from inkreel.actors.lib.tracing.outline.tolerances import SketchTolerance
from inkreel.actors.lib.tracing.outline.underlap import straighten_hidden
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of
from inkreel.actors.lib.tracing.segment.stacking import Stack

_LONGEST_LOOP_SIDES = 4096  # a longer one is fitted closely
_SITES_PER_BATCH = 1024  # few enough to stay in the processor's cache from step to step
_BATCHES_PER_CHECK = 256
_ROWS_AHEAD = 24
# A loop with more sides than this of such contrast is a contour that the eye follows, and is fitted closely.
_BOLD_CONTRAST_SQUARED, _MOST_BOLD_SIDES = f32(150**2), 16

# A loop of a batch: its sites, how many sides apart they are, and its first pixel's place in the flattened label map.
_LOOP = np.dtype([(name, np.int64) for name in ("label", "first_site", "end_site", "spacing", "start")])


class _Search(NamedTuple):
    runs: Runs
    labels: Array  # flattened
    seen: Array  # see `walk`
    last_see_through: int  # the label of the last region that the page shows through, or 0


class _Scratch(NamedTuple):
    courses: Array  # COURSES; as a global, it would be compiled into the kernel
    sides: Array
    batch: Array
    sites: Array
    order: Array
    gates: Array
    nodes: Array


class _Batch(NamedTuple):
    loop_count: int
    site_count: int
    next_run: int
    next_row: int
    left_any: bool  # whether a loop was passed over


def sketch(
    picture: Picture, stack: Stack, tolerance: SketchTolerance, seen: Array, loops: Array, check: Check
) -> tuple[Outlines, Progress]:
    """Marks the loops that it draws as `seen`. The progress goes back to the first run if any loop is left."""
    run_count, most_sites = len(stack.runs.ends), _SITES_PER_BATCH + _LONGEST_LOOP_SIDES
    search = _Search(stack.runs, stack.labels.reshape(-1), seen, stack.first_opaque)
    scratch = _Scratch(
        COURSES,
        sides=np.empty((_LONGEST_LOOP_SIDES + 2 * MARGIN_SIDES, SIDE_COLUMNS), np.int32),
        batch=np.empty(_SITES_PER_BATCH, _LOOP),
        sites=np.empty(most_sites, SITE),
        order=np.empty(most_sites, np.uint32),
        gates=np.empty(most_sites, GATE),
        nodes=np.empty(most_sites, NODE),
    )
    pieces = np.empty((run_count + 16 * most_sites, PIECE_COLUMNS), np.float32)  # nearly always enough
    progress, left_any = Progress(run=0, loop_count=0, piece_count=0), False
    while progress.run < run_count:
        check()
        if len(pieces) < progress.piece_count + 2 * most_sites:
            pieces = np.concatenate([pieces, np.empty_like(pieces)])
        progress, left_more = _sketch_batches(picture, search, tolerance, scratch, Outlines(pieces, loops), progress)
        left_any |= left_more
    return Outlines(pieces, loops), progress._replace(run=0) if left_any else progress


@kernel
def _sketch_batches(
    picture: Picture,
    search: _Search,
    tolerance: SketchTolerance,
    scratch: _Scratch,
    outlines: Outlines,
    progress: Progress,
) -> tuple[Progress, bool]:
    """Also returns whether it left any loop to be fitted closely."""
    (pieces, loops), (run, found, used), y, left_any = outlines, progress, 0, False
    size = f32(picture.pixels.shape[1]), f32(picture.pixels.shape[0])
    while search.runs.rows[y + 1] <= run:
        y += 1
    for _ in range(_BATCHES_PER_CHECK):
        if run == len(search.runs.ends) or len(pieces) < used + 2 * len(scratch.sites):
            break
        batch = _fill_batch(picture.pixels, search, run, y, scratch)
        run, y, left_any = batch.next_run, batch.next_row, left_any | batch.left_any
        place_gates(
            picture, scratch.courses, scratch.sites[: batch.site_count], tolerance, scratch.order, scratch.gates
        )
        for i in range(batch.loop_count):
            loop = scratch.batch[i]
            gates = scratch.gates[loop.first_site : loop.end_site]
            if _count_bold(gates[:-1]) * loop.spacing > _MOST_BOLD_SIDES:
                left_any = True
                continue
            search.seen[loop.start] = True
            end = thread_polygon(gates, size, tolerance.polished, pieces, used)
            if tolerance.polished:
                layer = Layer(loop.label, loop.label + 1, 0)
                end = used + straighten_hidden(picture.labels, layer, pieces[used:], end - used)
                round_polygon(gates, size, tolerance.scale, scratch.nodes, pieces[used:end])
            loops[found, REGION], loops[found, FIRST_PIECE], loops[found, END_PIECE] = loop.label - 1, used, end
            found, used = found + 1, end
    return Progress(run, found, used), left_any


@helper
def _fill_batch(pixels: Array, search: _Search, run: int, y: int, scratch: _Scratch) -> _Batch:
    """Walks the loops that start from `run` on, which is in row y or begins the next, and lists their sites."""
    runs, labels, seen, last_see_through = search
    sides = scratch.sides[MARGIN_SIDES : MARGIN_SIDES + _LONGEST_LOOP_SIDES]
    stride, count, made, left_any = pixels.shape[1] + 2, 0, 0, False
    while run < len(runs.ends) and made < _SITES_PER_BATCH:
        y += run == runs.rows[u64(y + 1)]
        x = start_of(runs, y, run)
        start = (y + 1) * stride + x + 1
        # Loops lead up and down, which the processor can't foresee.
        prefetch(labels, start + _ROWS_AHEAD * stride)
        prefetch(seen, start + _ROWS_AHEAD * stride)
        prefetch(pixels, (y + _ROWS_AHEAD) * pixels.shape[1] + x)
        if not seen[u64(start)]:
            label = i64(runs.owners[run]) + 1
            length, is_hole, lowest_neighbour = walk(labels, stride, x, y, seen, sides)
            may_meet_page = last_see_through > 0 and (min(label, lowest_neighbour) <= last_see_through or is_hole)
            if length > _LONGEST_LOOP_SIDES or may_meet_page:
                left_any = True
            elif is_hole and lowest_neighbour > label:  # later regions cover it
                seen[u64(start)] = True
            else:
                loop = scratch.batch[count]
                loop.label, loop.start, loop.spacing = label, start, gate_spacing(length, lowest_neighbour == 0)
                loop.first_site = made
                loop.end_site = made = add_sites(scratch.sides, length, loop.spacing, label, scratch.sites, made)
                count += 1
        run += 1
    return _Batch(count, made, run, y, left_any)


@inlined
def _count_bold(gates: Array) -> int:
    bold = 0
    for i in range(len(gates)):
        bold += gates[i].weight > _BOLD_CONTRAST_SQUARED
    return bold
