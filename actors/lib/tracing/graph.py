"""The parts of a picture as a graph: each one's tone and size, and the borders between them."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.tracing.color import minus, plus_scaled, put_tone, squared_distance, tone_at, tone_of
from inkreel.actors.lib.tracing.compiled import Array, f32, i32, i64, inlined, kernel, u32, u64
from inkreel.actors.lib.tracing.links import MIXED
from inkreel.actors.lib.tracing.runs import Runs

MASS, AREA = 4, 5  # columns of `parts`, after the tone. Mass is the area that counts towards the tone
FIRST, SECOND, LENGTH, _NEXT = 0, 1, 2, 3  # columns of `borders`

_WHOLE, _MIXED_LOSS = f32(0.5), f32(0.45 / MIXED)  # of each sample's mass: a mixed pixel counts for a tenth
_LINE_CONTRAST = f32(40**2)


class Graph(NamedTuple):
    parts: Array  # float32
    borders: Array  # uint32; row 0 is unused, and FIRST is less than SECOND


def parts_of(pixels: Array, links: Array, runs: Runs, count: int) -> Array:
    parts = np.zeros((count, 6), np.float32)
    _average(pixels, links, *runs, parts)
    return parts


def borders_of(runs: Runs, parts: Array, lines: bool = True) -> Array:
    """With `lines`, parts that continue a thin line through a corner have a border too."""
    # A planar graph has under three borders a part; lines that cross at a corner add at most two a run.
    borders = np.empty((3 * len(parts) + 2 * len(runs.ends) + 2, 4), np.uint32)
    return borders[: _find_borders(*runs, parts, lines, np.zeros(len(parts), np.uint32), borders)]


def widths_of(graph: Graph) -> Array:
    """Roughly, in pixels. Counted along pixel sides, a slanting border is longer than it looks."""
    count, (first, second, length) = len(graph.parts), graph.borders[1:, : LENGTH + 1].T
    perimeters = np.bincount(first, length, count) + np.bincount(second, length, count)
    return 2.4 * graph.parts[:, AREA] / (perimeters + 1e-9)


def contracted(graph: Graph, names: Array, parts: Array) -> Graph:
    """The graph of `parts`, into which part i went as `names[i]`. Uses up `graph`."""
    return Graph(parts, graph.borders[: _contract(graph.borders, names, np.zeros(len(parts), np.uint32))])


@kernel
def _average(pixels: Array, links: Array, rows: Array, ends: Array, owners: Array, parts: Array) -> None:
    """Linked pixels are alike, so two stand for a whole run."""
    for y in range(len(rows) - 1):
        start, row, row_links = 0, pixels[y], links[y]
        for run in range(rows[y], rows[y + 1]):
            part, end = owners[u64(run)], i64(ends[u64(run)])
            length, inset, tone = f32(end - start), i64(u32(end - start) // u32(3)), tone_at(parts, part)
            left, right = u64(start + inset), u64(end - 1 - inset)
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
def _add_border(borders: Array, heads: Array, count: int, a: int, b: int, length: int) -> int:
    """`heads` starts each part's list of borders with earlier parts, which is short even for a large part."""
    first, second = min(a, b), max(a, b)
    border = heads[second]
    while border:
        if borders[border, FIRST] == first:
            borders[border, LENGTH] += length
            return count
        border = borders[border, _NEXT]
    borders[count, FIRST], borders[count, SECOND], borders[count, LENGTH] = first, second, length
    borders[count, _NEXT], heads[second] = heads[second], count
    return count + 1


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
def _find_borders(
    rows: Array, ends: Array, owners: Array, parts: Array, lines: bool, heads: Array, borders: Array
) -> int:
    count = 1
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1] - 1):
            if owners[u64(run)] != owners[u64(run + 1)]:
                count = _add_border(borders, heads, count, owners[u64(run)], owners[u64(run + 1)], 1)
        above, run, start = rows[max(y - 1, 0)], rows[y], 0
        while y and run < rows[y + 1]:
            upper, lower, end_above, end = owners[u64(above)], owners[u64(run)], ends[u64(above)], ends[u64(run)]
            if upper != lower:
                count = _add_border(borders, heads, count, upper, lower, min(end, end_above) - start)
                if lines and _may_cross(parts, upper, lower) & (end == end_above) & (run + 1 < rows[y + 1]):
                    next_upper, next_lower = owners[above + 1], owners[run + 1]
                    if _is_line(parts, upper, next_lower, lower, next_upper):
                        count = _add_border(borders, heads, count, upper, next_lower, 1)
                    if _is_line(parts, lower, next_upper, upper, next_lower):
                        count = _add_border(borders, heads, count, lower, next_upper, 1)
            start = min(end, end_above)
            above += end_above <= end
            run += end <= end_above
    return count


@kernel
def _contract(borders: Array, names: Array, heads: Array) -> int:
    left = 1
    for border in range(1, len(borders)):
        a, b = names[borders[border, FIRST]], names[borders[border, SECOND]]
        borders[left, FIRST], borders[left, SECOND], borders[left, LENGTH] = a, b, borders[border, LENGTH]
        left += a != b
    count = 1
    for border in range(1, left):
        a, b, length = borders[border, FIRST], borders[border, SECOND], borders[border, LENGTH]
        count = _add_border(borders, heads, count, a, b, length)
    return count
