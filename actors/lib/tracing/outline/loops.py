"""The closed walks along pixel sides that bound each region, with the region on the walker's right."""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, i64, inlined, u64
from inkreel.actors.lib.jit.instructions import chosen, prefetch
from inkreel.actors.lib.tracing.outline.points import Point

EAST, SOUTH, WEST, NORTH = 0, 1, 2, 3
COLUMN, ROW, HEADING, NEIGHBOUR = 0, 1, 2, 3  # columns of `sides`: the walker's pixel and way, and the label beyond

# A region's label, the first label of those that will hide it, and the last of those that it must abut.
Layer = tuple[int, int, int]
# What a side touches: a region painted earlier, one painted over it, the picture's frame, or one that it must abut.
LOWER, UPPER, FRAME, PEER = 0, 1, 2, 3

_NEARBY_SIDES = 256


@inlined
def step_of(heading: int) -> tuple[int, int]:
    return (1 - heading) * (1 - (heading & 1)), (2 - heading) * (heading & 1)


@inlined
def way_of(heading: int) -> Point:
    dx, dy = step_of(i64(heading))
    return float(dx), float(dy)


@inlined
def middle_of(sides: Array, i: int) -> Point:
    dx, dy = way_of(sides[u64(i), HEADING])
    return sides[u64(i), COLUMN] + 0.5 + 0.5 * dy, sides[u64(i), ROW] + 0.5 - 0.5 * dx


@inlined
def contact_of(layer: Layer, neighbour: int) -> int:
    return FRAME if neighbour == 0 else UPPER if neighbour >= layer[1] else PEER if neighbour <= layer[2] else LOWER


@helper
def walk(labels: Array, stride: int, x: int, y: int, seen: Array, sides: Array) -> tuple[int, int, int]:
    """From the west side of a pixel, marking other west sides as seen. `labels` is the label map in one row.

    Returns the number of sides, which may be more than fit, the turning (negative in a hole) and the lowest label.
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
        if count > _NEARBY_SIDES:  # the loop leaves the rows that are in the cache
            prefetch(labels, pixel + 8 * ahead)
            prefetch(labels, pixel + 8 * outward)
            prefetch(labels, pixel - 8 * outward)
        lowest = min(lowest, beside)
        # Where two regions cross at a corner, the upper one passes through.
        left = (labels[u64(pixel + ahead + outward)] == label) & ((front != beside) | (front < label))
        on = front == label
        pixel = chosen(left, pixel + ahead + outward, chosen(on, pixel + ahead, pixel))
        ahead, outward = (
            chosen(left, outward, chosen(on, ahead, -outward)),
            chosen(left, -ahead, chosen(on, outward, ahead)),
        )
        heading, count = heading + chosen(left, -1, 1 - on), count + 1
        if (pixel == start) & (heading & 3 == NORTH):
            return count, heading - NORTH, lowest


@helper
def encloses(rows: Array, ends: Array, counted: Array, sides: Array) -> bool:
    """Whether a loop encloses any counted run. `counted` says how many come before each run."""
    total = 0
    for i in range(len(sides)):
        dy = step_of(i64(sides[i, HEADING]))[1]
        if dy:
            x, low, high = sides[i, COLUMN] + (dy > 0), rows[sides[i, ROW]], rows[sides[i, ROW] + 1]
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if ends[middle] <= x else (low, middle)
            total += dy * counted[low]
    return total != 0


@helper
def rotate_sides(room: Array, count: int, start: int) -> None:
    """Makes `room[start : start + count]` the same loop as `room[:count]`."""
    for i in range(start):
        for column in range(4):
            room[u64(count + i), column] = room[i, column]


@helper
def reverse_sides(sides: Array, label: int, out: Array) -> None:
    """The sides of region `label` as its neighbour walks them."""
    for i in range(len(sides)):
        k = len(sides) - 1 - i
        dx, dy = step_of(i64(sides[k, HEADING]))
        out[i, COLUMN], out[i, ROW] = sides[k, COLUMN] + dy, sides[k, ROW] - dx
        out[i, HEADING], out[i, NEIGHBOUR] = sides[k, HEADING] ^ 2, label


@helper
def top_side(sides: Array) -> int:
    """The same side of a loop wherever its walk began."""
    first, least = 0, 1 << 62
    for i in range(len(sides)):
        place = i64(sides[i, ROW]) << 32 | i64(sides[i, COLUMN]) << 2 | sides[i, HEADING]
        first, least = (i, place) if place < least else (first, least)
    return first
