"""The region adjacency graph: each region's tone and size, and the borders between regions."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i32, i64, inlined, kernel, u32, u64
from inkreel.actors.lib.jit.instructions import chosen, prefetch
from inkreel.actors.lib.jit.tally import TALLY_SLOTS, tally
from inkreel.actors.lib.tracing.segment.links import MIXED
from inkreel.actors.lib.tracing.segment.runs import Runs
from inkreel.actors.lib.tracing.tones import minus, plus_scaled, put_tone, squared_distance, tone_at, tone_of

# Columns of `regions`, after the four of the mean tone. MASS is how much of the area counts towards that tone.
MASS, AREA, REGION_COLUMNS = 4, 5, 6
# Columns of `borders`: two regions, of which the first has the lower number, and how many pixel sides they share.
FIRST, SECOND, LENGTH = 0, 1, 2

# A strip's width is twice its area over its perimeter. Counting pixel sides makes a perimeter about a fifth too long.
WIDTH_PER_AREA_RATIO = 2.4

# Two pixels stand for a run, each with half of its mass. An anti-aliased one keeps a tenth of that, or it would tint
# the region.
_SAMPLE_MASS, _MIXED_LOSS = f32(0.5), f32(0.45 / MIXED)
_LINE_CONTRAST_SQUARED = f32(40**2)  # pixels that touch at a corner and stand out less than this are noise, not a line
_ROWS_AHEAD = 4
_QUEUED_BORDERS = 1024
_INTERLEAVED = 4


class Graph(NamedTuple):
    regions: Array  # float32
    borders: Array  # uint32; row 0 is unused


class _Tallies(NamedTuple):
    """Borders while they are being found.

    Row i + 1 of the table tallies region i's neighbours among earlier regions, which are few even for a large region.
    Each neighbour's key is its number plus one. A full row goes on in a spare one.
    """

    table: Array  # see `tally`
    sequels: Array  # for each row, the one that continues it, or zero; for row 0, the last row in use


def measure_regions(pixels: Array, links: Array, runs: Runs, count: int) -> Array:
    """The table of regions for the runs that `links` gave."""
    regions = np.zeros((count, REGION_COLUMNS), np.float32)
    _average(pixels, links, runs, regions)
    return regions


def borders_of(runs: Runs, regions: Array, lines: bool = True) -> Array:
    """The table of borders. With `lines`, regions that continue a thin line through a corner have a border too."""
    # A planar graph has under three borders a run; lines that cross at a corner add at most two.
    most = (3 + 2 * lines) * len(runs.ends) + 1
    tallies = _new_tallies(len(regions), most)
    queue = np.empty((4 * int(runs.ends[-1]) + 1, 3), np.uint32)  # a column has at most four borders in a row
    _find_borders(runs, regions, lines, queue, tallies)
    return _listed(tallies, len(regions), most)


def widths_of(graph: Graph) -> Array:
    """Each region's rough width in pixels."""
    count, (first, second, length) = len(graph.regions), graph.borders[1:].T
    perimeters = np.bincount(first, length, count) + np.bincount(second, length, count)
    return WIDTH_PER_AREA_RATIO * graph.regions[:, AREA] / (perimeters + 1e-9)


def contracted(graph: Graph, names: Array, regions: Array) -> Graph:
    """The graph of the merged `regions`, into which region i went as `names[i]`."""
    tallies = _new_tallies(len(regions), len(graph.borders))
    _contract(graph.borders, names, np.empty((_QUEUED_BORDERS, 3), np.uint32), tallies)
    return Graph(regions, _listed(tallies, len(regions), len(graph.borders)))


def _new_tallies(region_count: int, most_borders: int) -> _Tallies:
    rows = 1 + region_count + (most_borders + region_count) // TALLY_SLOTS
    tallies = _Tallies(np.empty((rows, 2 * TALLY_SLOTS), np.uint32), np.zeros(rows, np.uint32))
    tallies.table[: 1 + region_count], tallies.sequels[0] = 0, region_count
    return tallies


def _listed(tallies: _Tallies, region_count: int, most_borders: int) -> Array:
    borders = np.empty((most_borders + 1, 3), np.uint32)
    return borders[: _list_borders(tallies, region_count, borders)]


@kernel
def _average(pixels: Array, links: Array, runs: Runs, regions: Array) -> None:
    """Linked pixels are alike, so the two at a third and two thirds of a run stand for all of it."""
    rows, ends, owners = runs
    for y in range(len(rows) - 1):
        start, row, row_links = 0, pixels[y], links[y]
        for run in range(rows[y], rows[y + 1]):
            region, end = owners[u64(run)], i64(ends[u64(run)])
            length, inset, tone = f32(end - start), i64(u32(end - start) // u32(3)), tone_at(regions, region)
            left, right = u64(start + inset), u64(end - 1 - inset)
            prefetch(pixels, (y + _ROWS_AHEAD) * pixels.shape[1] + start + inset)
            prefetch(pixels, (y + _ROWS_AHEAD) * pixels.shape[1] + end - 1 - inset)
            left_mass = length * (_SAMPLE_MASS - _MIXED_LOSS * f32(i32(row_links[left] & MIXED)))
            right_mass = length * (_SAMPLE_MASS - _MIXED_LOSS * f32(i32(row_links[right] & MIXED)))
            regions[region, MASS] += left_mass + right_mass
            regions[region, AREA] += length
            # The mean is a running one, because a sum over millions of pixels outgrows single precision.
            per_mass = f32(1) / regions[region, MASS]
            moved = plus_scaled(tone, minus(tone_of(row[left]), tone), left_mass * per_mass)
            put_tone(regions, region, plus_scaled(moved, minus(tone_of(row[right]), tone), right_mass * per_mass))
            start = end


@kernel
def _list_borders(tallies: _Tallies, region_count: int, borders: Array) -> int:
    (table, sequels), count = tallies, 1
    for region in range(region_count):
        row = u32(region + 1)
        while row:
            for slot in range(TALLY_SLOTS):
                key, border = table[row, slot], u64(count)
                borders[border, FIRST], borders[border, SECOND] = key - 1, region
                borders[border, LENGTH] = table[row, TALLY_SLOTS + slot]
                count += u32(key - 1) < region  # an empty slot wraps round to the largest number
            row = sequels[row]
    return count


@inlined
def _differ_clearly(regions: Array, a: int, b: int) -> bool:
    return squared_distance(tone_at(regions, a), tone_at(regions, b)) > _LINE_CONTRAST_SQUARED


@inlined
def _is_line(regions: Array, a: int, b: int, beside: int, opposite: int) -> bool:
    """Whether two regions that touch at a corner are alike, and stand out from the two others at that corner."""
    tone = tone_at(regions, a)
    contrast = min(squared_distance(tone, tone_at(regions, beside)), squared_distance(tone, tone_at(regions, opposite)))
    return (contrast > _LINE_CONTRAST_SQUARED) & (squared_distance(tone, tone_at(regions, b)) < contrast) & (a != b)


@inlined
def _queued(queue: Array, count: int, a: int, b: int, length: int) -> int:
    """Adds a border to the `count` in the queue, unless it is a region's with itself. Returns the new count."""
    row = u64(count)
    queue[row, FIRST], queue[row, SECOND], queue[row, LENGTH] = min(a, b), max(a, b), length
    return count + (a != b)


@inlined
def _tally_queue(queue: Array, count: int, tallies: _Tallies) -> None:
    """A tally waits for the last one in its row. Neighbours in the queue often share a row, so they are kept apart."""
    table, sequels = tallies
    stride, first, i = (count + _INTERLEAVED - 1) // _INTERLEAVED, 0, 0
    for _ in range(count):
        row = i64(queue[u64(i), SECOND]) + 1
        while not tally(table, row, queue[u64(i), FIRST] + 1, queue[u64(i), LENGTH]):
            if not sequels[row]:
                sequels[row] = sequels[0] = sequels[0] + 1
                for column in range(2 * TALLY_SLOTS):
                    table[sequels[row], column] = 0
            row = i64(sequels[row])
        first += i + stride >= count
        i = chosen(i + stride >= count, first, i + stride)


@kernel
def _find_borders(runs: Runs, regions: Array, lines: bool, queue: Array, tallies: _Tallies) -> None:
    """Tallies each run's border with the next in its row, and then walks that row and the one above together."""
    rows, ends, owners = runs
    for y in range(len(rows) - 1):
        count = 0
        for run in range(rows[y], rows[y + 1] - 1):
            count = _queued(queue, count, owners[u64(run)], owners[u64(run + 1)], 1)
        above, run, last, start = rows[max(y - 1, 0)], rows[y], rows[y + 1] - 1, 0
        while y and run <= last:
            upper, lower, end_above, end = owners[u64(above)], owners[u64(run)], ends[u64(above)], ends[u64(run)]
            count = _queued(queue, count, upper, lower, min(end, end_above) - start)
            if lines and _differ_clearly(regions, upper, lower) & (end == end_above) & (run < last):
                next_upper, next_lower = owners[above + 1], owners[run + 1]
                if _is_line(regions, upper, next_lower, lower, next_upper):
                    count = _queued(queue, count, upper, next_lower, 1)
                if _is_line(regions, lower, next_upper, upper, next_lower):
                    count = _queued(queue, count, lower, next_upper, 1)
            start = min(end, end_above)
            above += end_above <= end
            run += end <= end_above
        _tally_queue(queue, count, tallies)


@kernel
def _contract(borders: Array, names: Array, queue: Array, tallies: _Tallies) -> None:
    for first in range(1, len(borders), len(queue)):
        count, batch = 0, borders[first : first + len(queue)]
        for i in range(len(batch)):
            count = _queued(queue, count, names[batch[i, FIRST]], names[batch[i, SECOND]], batch[i, LENGTH])
        _tally_queue(queue, count, tallies)
