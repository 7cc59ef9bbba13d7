"""The parts of a picture as a graph: each one's tone and size, and the borders between them."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i32, i64, inlined, kernel, u32, u64
from inkreel.actors.lib.jit.instructions import TALLY_SLOTS, prefetch, tally
from inkreel.actors.lib.tracing.segment.links import MIXED
from inkreel.actors.lib.tracing.segment.runs import Runs
from inkreel.actors.lib.tracing.tones import minus, plus_scaled, put_tone, squared_distance, tone_at, tone_of

MASS, AREA = 4, 5  # columns of `parts`, after the tone. Mass is the area that counts towards the tone
FIRST, SECOND, LENGTH = 0, 1, 2  # columns of `borders`

_WHOLE, _MIXED_LOSS = f32(0.5), f32(0.45 / MIXED)  # of each sample's mass: a mixed pixel counts for a tenth
_LINE_CONTRAST = f32(40**2)

# Borders while they are found. Row i + 1 tallies part i's neighbours among earlier parts, which are few even for a
# large part, each plus one. Then for each row, the one that continues it; and for row 0, the last one in use.
Tallies = tuple[Array, Array]


class Graph(NamedTuple):
    parts: Array  # float32
    borders: Array  # uint32; row 0 is unused, and FIRST is less than SECOND


def parts_of(pixels: Array, links: Array, runs: Runs, count: int) -> Array:
    parts = np.zeros((count, 6), np.float32)
    _average(pixels, links, *runs, parts)
    return parts


def borders_of(runs: Runs, parts: Array, lines: bool = True) -> Array:
    """With `lines`, parts that continue a thin line through a corner have a border too."""
    # A planar graph has under three borders a run; lines that cross at a corner add at most two.
    most = (3 + 2 * lines) * len(runs.ends) + 1
    _find_borders(*runs, parts, lines, tallies := _tallies(len(parts), most))
    return _listed(tallies, len(parts), most)


def widths_of(graph: Graph) -> Array:
    """Roughly, in pixels. Counted along pixel sides, a slanting border is longer than it looks."""
    count, (first, second, length) = len(graph.parts), graph.borders[1:, : LENGTH + 1].T
    perimeters = np.bincount(first, length, count) + np.bincount(second, length, count)
    return 2.4 * graph.parts[:, AREA] / (perimeters + 1e-9)


def contracted(graph: Graph, names: Array, parts: Array) -> Graph:
    """The graph of `parts`, into which part i went as `names[i]`."""
    tallies = _tallies(len(parts), len(graph.borders))
    _contract(graph.borders, names, tallies)
    return Graph(parts, _listed(tallies, len(parts), len(graph.borders)))


def _tallies(part_count: int, most_borders: int) -> Tallies:
    rows = 1 + part_count + (most_borders + part_count) // TALLY_SLOTS
    table, sequels = np.empty((rows, 2 * TALLY_SLOTS), np.uint32), np.zeros(rows, np.uint32)
    table[: 1 + part_count], sequels[0] = 0, part_count
    return table, sequels


def _listed(tallies: Tallies, part_count: int, most_borders: int) -> Array:
    borders = np.empty((most_borders + 1, 3), np.uint32)
    return borders[: _list_borders(tallies, part_count, borders)]


@kernel
def _average(pixels: Array, links: Array, rows: Array, ends: Array, owners: Array, parts: Array) -> None:
    """Linked pixels are alike, so two stand for a whole run."""
    for y in range(len(rows) - 1):
        start, row, row_links = 0, pixels[y], links[y]
        for run in range(rows[y], rows[y + 1]):
            part, end = owners[u64(run)], i64(ends[u64(run)])
            length, inset, tone = f32(end - start), i64(u32(end - start) // u32(3)), tone_at(parts, part)
            left, right = u64(start + inset), u64(end - 1 - inset)
            prefetch(pixels, (y + 4) * pixels.shape[1] + start + inset)
            left_mass = length * (_WHOLE - _MIXED_LOSS * f32(i32(row_links[left] & MIXED)))
            right_mass = length * (_WHOLE - _MIXED_LOSS * f32(i32(row_links[right] & MIXED)))
            parts[part, MASS] += left_mass + right_mass
            parts[part, AREA] += length
            # A running mean, because a sum over millions of pixels outgrows single precision.
            per_mass = f32(1) / parts[part, MASS]
            moved = plus_scaled(tone, minus(tone_of(row[left]), tone), left_mass * per_mass)
            put_tone(parts, part, plus_scaled(moved, minus(tone_of(row[right]), tone), right_mass * per_mass))
            start = end


@inlined
def _add_border(tallies: Tallies, a: int, b: int, length: int) -> None:
    """A part's border with itself is tallied too, which is cheaper than a branch."""
    (table, sequels), row = tallies, i64(max(a, b)) + 1
    while not tally(table, row, min(a, b) + 1, length):
        if not sequels[row]:
            sequels[row] = sequels[0] = sequels[0] + 1
            for column in range(2 * TALLY_SLOTS):
                table[sequels[row], column] = 0
        row = i64(sequels[row])


@kernel
def _list_borders(tallies: Tallies, part_count: int, borders: Array) -> int:
    (table, sequels), count = tallies, 1
    for part in range(part_count):
        row = u32(part + 1)
        while row:
            for slot in range(TALLY_SLOTS):
                key, border = table[row, slot], u64(count)
                borders[border, FIRST], borders[border, SECOND] = key - 1, part
                borders[border, LENGTH] = table[row, TALLY_SLOTS + slot]
                count += u32(key - 1) < part
            row = sequels[row]
    return count


@inlined
def _may_cross(parts: Array, a: int, b: int) -> bool:
    return squared_distance(tone_at(parts, a), tone_at(parts, b)) > _LINE_CONTRAST


@inlined
def _is_line(parts: Array, a: int, b: int, side: int, other_side: int) -> bool:
    """Whether parts that touch at a corner are alike, and stand out from the two parts beside them."""
    tone = tone_at(parts, a)
    contrast = min(squared_distance(tone, tone_at(parts, side)), squared_distance(tone, tone_at(parts, other_side)))
    return (contrast > _LINE_CONTRAST) & (squared_distance(tone, tone_at(parts, b)) < contrast) & (a != b)


@kernel
def _find_borders(rows: Array, ends: Array, owners: Array, parts: Array, lines: bool, tallies: Tallies) -> None:
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1] - 1):
            _add_border(tallies, owners[u64(run)], owners[u64(run + 1)], 1)
        above, run, last, start = rows[max(y - 1, 0)], rows[y], rows[y + 1] - 1, 0
        while y and run <= last:
            upper, lower, end_above, end = owners[u64(above)], owners[u64(run)], ends[u64(above)], ends[u64(run)]
            _add_border(tallies, upper, lower, min(end, end_above) - start)
            if lines and _may_cross(parts, upper, lower) & (end == end_above) & (run < last):
                next_upper, next_lower = owners[above + 1], owners[run + 1]
                if _is_line(parts, upper, next_lower, lower, next_upper):
                    _add_border(tallies, upper, next_lower, 1)
                if _is_line(parts, lower, next_upper, upper, next_lower):
                    _add_border(tallies, lower, next_upper, 1)
            start = min(end, end_above)
            above += end_above <= end
            run += end <= end_above


@kernel
def _contract(borders: Array, names: Array, tallies: Tallies) -> None:
    for border in range(1, len(borders)):
        _add_border(tallies, names[borders[border, FIRST]], names[borders[border, SECOND]], borders[border, LENGTH])
