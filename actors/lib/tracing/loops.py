"""The closed walks along pixel sides that bound each region, with the region on the walker's right."""

from inkreel.actors.lib.tracing.compiled import Array, helper, i64, inlined, u64
from inkreel.actors.lib.tracing.points import Point

EAST, SOUTH, WEST, NORTH = 0, 1, 2, 3
COLUMN, ROW, HEADING, NEIGHBOUR = 0, 1, 2, 3  # columns of `sides`: the walker's pixel and way, and the label beyond

# A region's label, the first label of those that will hide it, and the last of those that it must abut.
Layer = tuple[int, int, int]
# What a side touches: a region painted earlier, one painted over it, the picture's frame, or one that it must abut.
LOWER, UPPER, FRAME, PEER = 0, 1, 2, 3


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

    Returns the number of sides (zero if they don't fit), the signed area, and the lowest label passed.
    """
    pixel = start = (y + 1) * stride + x + 1
    label, heading, area, lowest = labels[start], NORTH, 0, 1 << 31
    dx, dy, ahead, outward = 0, -1, -stride, -1
    for count in range(len(sides)):
        beside, front = labels[u64(pixel + outward)], labels[u64(pixel + ahead)]
        sides[count, COLUMN], sides[count, ROW], sides[count, HEADING], sides[count, NEIGHBOUR] = x, y, heading, beside
        seen[u64(pixel if heading == NORTH and count else 0)] = True
        area, lowest = area + x * dy + (dy > 0), min(lowest, beside)
        # Where two regions cross at a corner, the upper one passes through. Turns are arithmetic, because a branch
        # here would be mispredicted at every other step.
        left = i64((labels[u64(pixel + ahead + outward)] == label) & ((front != beside) | (front < label)))
        right = i64(front != label) & (1 - left)
        turn, straight = right - left, 1 - left - right
        pixel += (ahead & (right - 1)) + (outward & -left)
        x, y = x + (dx & (right - 1)) + (dy & -left), y + (dy & (right - 1)) - (dx & -left)
        ahead, outward = ahead * straight - outward * turn, outward * straight + ahead * turn
        dx, dy, heading = dx * straight - dy * turn, dy * straight + dx * turn, (heading + turn) & 3
        if (pixel == start) & (heading == NORTH):
            return count + 1, area, lowest
    return 0, 0, 0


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
