"""The closed walks along pixel sides that bound each region, with the region on the walker's right."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.tracing.compiled import Array, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.tracing.regions import Regions

EAST, SOUTH, WEST, NORTH = 0, 1, 2, 3
LABEL, START_X, START_Y, FIRST_STEP, STEP_COUNT = 0, 1, 2, 3, 4  # columns of `table`


class Loops(NamedTuple):
    table: Array  # in paint order; a region's outer loop comes before its holes
    steps: Array  # headings


def find_loops(regions: Regions, stacked: bool) -> Loops:
    """When `stacked`, holes that opaque regions will cover are left out."""
    runs, labels = regions.runs, regions.labels
    see_through = np.zeros(len(runs.ends) + 1, np.int32)
    if regions.first_opaque:
        np.cumsum(runs.owners < regions.first_opaque, out=see_through[1:])
    table, steps = np.empty((len(runs.ends), 5), np.int64), np.empty(2 * (len(runs.ends) + labels.size), np.uint8)
    first_cover = regions.first_opaque + 1 if stacked else len(regions.colors) + 1
    seen = np.zeros(labels.size, np.uint8)
    count = _find(*runs, labels.reshape(-1), regions.colors, see_through, first_cover, seen, table, steps)
    return Loops(table[np.argsort(table[:count, LABEL], kind="stable")], steps)


@inlined
def step_of(heading: int) -> tuple[int, int]:
    return (1 - heading) * (1 - (heading & 1)), (2 - heading) * (heading & 1)


@helper
def _walk(labels: Array, stride: int, start: int, seen: Array, steps: Array) -> tuple[int, int, int]:
    """From the west side of pixel `start`. Returns the length, the signed area, and the lowest label passed."""
    label, pixel, heading = labels[start], start, NORTH
    ahead, outward = -stride, -1
    count, area, x, lowest = 0, 0, 0, 1 << 31
    while True:
        steps[count] = heading
        count += 1
        dx, dy = step_of(heading)
        x, area = x + dx, area + x * dy
        seen[u64(pixel)] |= heading == NORTH
        beside, front = labels[u64(pixel + outward)], labels[u64(pixel + ahead)]
        lowest = min(lowest, beside)
        # Where two regions cross at a corner, the upper one passes through.
        if (labels[u64(pixel + ahead + outward)] == label) & ((front != beside) | (front < label)):
            pixel, heading, ahead, outward = pixel + ahead + outward, (heading + 3) & 3, outward, -ahead
        elif front == label:
            pixel += ahead
        else:
            heading, ahead, outward = (heading + 1) & 3, -outward, ahead
        if (pixel == start) & (heading == NORTH):
            return count, area, lowest


@helper
def _encloses(rows: Array, ends: Array, counted: Array, x: int, y: int, steps: Array) -> bool:
    """Whether a loop encloses any counted run. `counted` says how many come before each run."""
    total = 0
    for i in range(len(steps)):
        dx, dy = step_of(i64(steps[i]))
        if dy:
            row = y + min(dy, 0)
            low, high = rows[row], rows[row + 1]
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if ends[middle] <= x else (low, middle)
            total += dy * counted[low]
        x, y = x + dx, y + dy
    return total != 0


@kernel
def _find(
    rows: Array,
    ends: Array,
    owners: Array,
    labels: Array,
    colors: Array,
    see_through: Array,
    first_cover: int,
    seen: Array,
    table: Array,
    steps: Array,
) -> int:
    stride, count, used = ends[-1] + 2, 0, 0
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1]):
            x = ends[run - 1] if run > rows[y] else 0
            pixel = (y + 1) * stride + x + 1
            if seen[pixel] or not colors[owners[run]]:
                continue
            length, area, lowest = _walk(labels, stride, pixel, seen, steps[used:])
            covered = area < 0 and lowest >= max(labels[pixel], first_cover)
            if covered and not (
                see_through[-1] and _encloses(rows, ends, see_through, x, y + 1, steps[used:][:length])
            ):
                continue
            table[count, LABEL], table[count, START_X], table[count, START_Y] = labels[pixel], x, y + 1
            table[count, FIRST_STEP], table[count, STEP_COUNT] = used, length
            count, used = count + 1, used + length
    return count
