"""The closed walks along pixel sides that bound each region, with the region on the walker's right.

This is contour tracing by crack following. Labels are those of `label_map`, so 0 lies beyond the picture's rim.
"""

import math
from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, helper, i64, inlined, u64
from inkreel.actors.lib.jit.instructions import chosen, prefetch
from inkreel.actors.lib.tracing.outline.vectors import Point, Vector
from inkreel.actors.lib.tracing.segment.runs import Runs

EAST, SOUTH, WEST, NORTH = 0, 1, 2, 3
RIGHT_TURN = 1  # between two headings, modulo 4

# Columns of `sides`: the region's pixel, the walker's heading, and the label on the other side.
COLUMN, ROW, HEADING, NEIGHBOUR, SIDE_COLUMNS = range(5)

_NEARBY_SIDES = 256  # a longer loop leaves the rows that are in the processor's cache
_PREFETCH_PX = 8


class Layer(NamedTuple):
    """Where a region lies in the stack, by label."""

    label: int
    first_above: int  # regions from here on are painted over it, and will hide what it paints beneath them
    last_abutting: int  # regions up to here may not overlap it, so both must draw the same edge; 0 if there are none


class Walk(NamedTuple):
    side_count: int  # may be more than there was room for
    is_hole: bool
    lowest_neighbour: int


@inlined
def step_of(heading: int) -> tuple[int, int]:
    """The step in x and y. The pixel across the side is at (x + dy, y - dx)."""
    return (1 - heading) * (1 - (heading & 1)), (2 - heading) * (heading & 1)


@inlined
def direction_of(heading: int) -> Vector:
    dx, dy = step_of(i64(heading))
    return float(dx), float(dy)


@inlined
def middle_of(sides: Array, i: int) -> Point:
    dx, dy = direction_of(sides[u64(i), HEADING])
    return sides[u64(i), COLUMN] + 0.5 + 0.5 * dy, sides[u64(i), ROW] + 0.5 - 0.5 * dx


@inlined
def shows_against(layer: Layer, neighbour: int) -> bool:
    """Whether the region's own outline is what is seen at its edge with this neighbour."""
    return 0 < neighbour < layer.first_above


@inlined
def abuts(layer: Layer, neighbour: int) -> bool:
    return 0 < neighbour <= layer.last_abutting


@helper
def walk(labels: Array, stride: int, x: int, y: int, seen: Array, sides: Array) -> Walk:
    """Fills `sides` with the loop that starts on the west side of a pixel, and marks its other west sides as `seen`.

    `labels` is the label map flattened, with rows `stride` apart, and `seen` is laid out likewise.
    """
    pixel = start = (y + 1) * stride + x + 1
    label, heading, lowest, ahead, outward = labels[start], NORTH, 1 << 31, -stride, -1
    shift = 31 + i64(math.log2(stride)) + 1
    per_stride = u64(((1 << shift) + stride - 1) // stride)  # a product with it is an exact, and quick, division
    count, last = 0, len(sides) - 1
    while True:
        beside, front = labels[u64(pixel + outward)], labels[u64(pixel + ahead)]
        row = i64(u64(pixel) * per_stride >> u64(shift))
        side = u64(min(count, last))
        sides[side, COLUMN], sides[side, ROW] = pixel - row * stride - 1, row - 1
        sides[side, HEADING], sides[side, NEIGHBOUR] = heading & 3, beside
        seen[u64(chosen((heading & 3 == NORTH) & (count > 0), pixel, 0))] = True
        if count > _NEARBY_SIDES:
            prefetch(labels, pixel + _PREFETCH_PX * ahead)
            prefetch(labels, pixel + _PREFETCH_PX * outward)
            prefetch(labels, pixel - _PREFETCH_PX * outward)
        lowest = min(lowest, beside)
        # Where two regions cross at a corner, the upper one passes through.
        turns_left = (labels[u64(pixel + ahead + outward)] == label) & ((front != beside) | (front < label))
        goes_on = front == label
        pixel = chosen(turns_left, pixel + ahead + outward, chosen(goes_on, pixel + ahead, pixel))
        ahead, outward = (
            chosen(turns_left, outward, chosen(goes_on, ahead, -outward)),
            chosen(turns_left, -ahead, chosen(goes_on, outward, ahead)),
        )
        heading, count = heading + chosen(turns_left, -1, 1 - goes_on), count + 1
        if (pixel == start) & (heading & 3 == NORTH):
            return Walk(count, heading < NORTH, lowest)  # the way round a hole is four turns to the left


@helper
def encloses(runs: Runs, counted_before: Array, sides: Array) -> bool:
    """Whether a loop encloses any run of a certain kind. `counted_before` says how many come before each run."""
    total = 0
    for i in range(len(sides)):
        _, dy = step_of(i64(sides[i, HEADING]))
        if dy:
            x, low, high = sides[i, COLUMN] + (dy > 0), runs.rows[sides[i, ROW]], runs.rows[sides[i, ROW] + 1]
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if runs.ends[middle] <= x else (low, middle)
            total += dy * counted_before[low]
    return total != 0


@helper
def rotate_sides(sides: Array, count: int, start: int) -> None:
    """Makes `sides[start : start + count]` the same loop as `sides[:count]`."""
    for i in range(start):
        for column in range(SIDE_COLUMNS):
            sides[u64(count + i), column] = sides[i, column]


@helper
def reverse_sides(sides: Array, label: int, out: Array) -> None:
    """Writes the sides of region `label` as its neighbour walks them."""
    for i in range(len(sides)):
        k = len(sides) - 1 - i
        dx, dy = step_of(i64(sides[k, HEADING]))
        out[i, COLUMN], out[i, ROW] = sides[k, COLUMN] + dy, sides[k, ROW] - dx
        out[i, HEADING], out[i, NEIGHBOUR] = sides[k, HEADING] ^ 2, label


@helper
def top_side(sides: Array) -> int:
    """The first side in reading order, which is the same one wherever the walk began."""
    first, least = 0, 1 << 62
    for i in range(len(sides)):
        place = i64(sides[i, ROW]) << 32 | i64(sides[i, COLUMN]) << 2 | sides[i, HEADING]
        first, least = (i, place) if place < least else (first, least)
    return first
