"""Which region each pixel belongs to, run-length encoded. Most stages then take time by edges, and not by pixels."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.lanes import LANES, everywhere, put_lanes

LEFT, TOP, RIGHT, BOTTOM, PIXEL_COUNT = range(5)  # columns of `extents`


class Runs(NamedTuple):
    """Row y holds runs `rows[y]` up to `rows[y + 1]`. Each starts where the one before it ends."""

    rows: Array  # int64
    ends: Array  # int32: the column after the run's last
    owners: Array  # uint32: the region that the run belongs to


def runs_of_labels(labels: Array) -> Runs:
    """Encodes an H×W array that gives each pixel's region."""
    is_last = np.ones(labels.shape, bool)
    np.not_equal(labels[:, :-1], labels[:, 1:], out=is_last[:, :-1])
    y, x = np.divmod(np.flatnonzero(is_last), labels.shape[1])
    rows = np.searchsorted(y, np.arange(len(labels) + 1))
    return Runs(rows, (x + 1).astype(np.int32), labels[y, x].astype(np.uint32))


def label_map(runs: Runs) -> Array:
    """Decodes to each pixel's region plus one, inside a margin of zeros one pixel wide."""
    height, stride = len(runs.rows) + 1, int(runs.ends[-1]) + 2
    flat = np.empty(height * stride + LANES, np.int32)
    _fill_labels(runs, flat, stride)
    labels = flat[:-LANES].reshape(height, stride)
    labels[0] = labels[-1] = labels[:, 0] = labels[:, -1] = 0
    return labels


def decoded(runs: Runs, values: Array) -> Array:
    """An H×W array with each pixel's region's value, in the type of the `values`."""
    lengths = np.diff(runs.ends, prepend=0)
    lengths[runs.rows[:-1]] = runs.ends[runs.rows[:-1]]
    return np.repeat(values[runs.owners], lengths).reshape(len(runs.rows) - 1, -1)


def renamed(runs: Runs, names: Array) -> Runs:
    """Region i becomes region `names[i]`, and runs that then continue each other become one. Uses up `runs`."""
    _rename(runs, names.astype(np.uint32, copy=False))
    return trimmed(runs)


def trimmed(runs: Runs) -> Runs:
    """Cuts off what a kernel left unfilled at the end of the arrays."""
    return Runs(runs.rows, runs.ends[: runs.rows[-1]], runs.owners[: runs.rows[-1]])


def extents(runs: Runs, count: int) -> Array:
    """A row for each of `count` regions, with its bounding box and its area."""
    boxes = np.zeros((count, PIXEL_COUNT + 1), np.int64)
    boxes[:, :RIGHT] = 1 << 40
    _bound(runs, boxes)
    return boxes


def areas_of(runs: Runs, count: int) -> Array:
    return extents(runs, count)[:, PIXEL_COUNT]


def rim_lengths(runs: Runs, count: int) -> Array:
    """How many pixel sides of the picture's rim each region has."""
    lengths = np.zeros(count)
    for row in (slice(*runs.rows[:2]), slice(*runs.rows[-2:])):
        lengths += np.bincount(runs.owners[row], np.diff(runs.ends[row], prepend=0), count)
    for column in (runs.rows[:-1], runs.rows[1:] - 1):
        lengths += np.bincount(runs.owners[column], minlength=count)
    return lengths


def stable_order(keys: Array) -> Array:
    """A stable `argsort` of 32-bit integers. Sorting keys together with their places is several times as fast."""
    return np.sort(keys.astype(np.int64) << 31 | np.arange(len(keys))) & (1 << 31) - 1


@inlined
def start_of(runs: Runs, y: int, run: int) -> int:
    """The first column of a run in row y."""
    return i64(runs.ends[u64(max(run - 1, 0))]) * (run > runs.rows[u64(y)])  # type: ignore[no-any-return]


@kernel
def _rename(runs: Runs, names: Array) -> None:
    rows, ends, owners = runs
    kept, first = -1, 0
    for y in range(len(rows) - 1):
        previous = -1
        for run in range(first, rows[y + 1]):
            name = i64(names[owners[u64(run)]])
            kept += name != previous
            ends[u64(kept)], owners[u64(kept)], previous = ends[u64(run)], name, name
        first, rows[y + 1] = rows[y + 1], kept + 1


@kernel
def _bound(runs: Runs, boxes: Array) -> None:
    rows, ends, owners = runs
    for y in range(len(rows) - 1):
        start = 0
        for run in range(rows[y], rows[y + 1]):
            region, end = owners[u64(run)], i64(ends[u64(run)])
            boxes[region, LEFT], boxes[region, TOP] = min(boxes[region, LEFT], start), min(boxes[region, TOP], y)
            boxes[region, RIGHT], boxes[region, BOTTOM] = max(boxes[region, RIGHT], end), y + 1
            boxes[region, PIXEL_COUNT] += end - start
            start = end


@kernel
def _fill_labels(runs: Runs, labels: Array, stride: int) -> None:
    rows, ends, owners = runs
    for y in range(len(rows) - 1):
        origin = (y + 1) * stride + 1
        start = origin
        for run in range(rows[y], rows[y + 1]):
            end, label = origin + ends[u64(run)], everywhere(owners[u64(run)] + 1)
            while start < end:  # the next run overwrites the excess
                put_lanes(labels, start, label)
                start += LANES
            start = end
