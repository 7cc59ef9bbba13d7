"""A partition of the picture, kept as runs of pixels along rows, and its connected parts."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, i64, inlined, kernel, u32, u64
from inkreel.actors.lib.jit.instructions import chosen
from inkreel.actors.lib.tracing.segment.links import JOINS, STARTS, STARTS_ABOVE


class Runs(NamedTuple):
    """Row y holds runs `rows[y]` up to `rows[y + 1]`. Each starts where the one before it ends."""

    rows: Array  # int64
    ends: Array  # int32: the column after the run's last
    owners: Array  # uint32: the part that the run belongs to


def runs_of_links(links: Array, width: int) -> tuple[Runs, int]:
    """The sets of linked pixels, numbered in reading order, and how many there are."""
    height = len(links)
    runs = Runs(np.zeros(height + 1, np.int64), *(np.empty(height * width + 1, kind) for kind in (np.int32, np.uint32)))
    columns, ours, theirs = np.empty((3, links.shape[1] + 1), np.uint32)
    count = _gather(links, links.view(np.uint64), width, columns, ours, theirs, *runs)
    return trimmed(runs), count


def runs_of_labels(labels: Array) -> Runs:
    """From an H×W array that gives each pixel's part."""
    last = np.ones(labels.shape, bool)
    np.not_equal(labels[:, :-1], labels[:, 1:], out=last[:, :-1])
    y, x = np.divmod(np.flatnonzero(last), labels.shape[1])
    rows = np.searchsorted(y, np.arange(len(labels) + 1))
    return Runs(rows, (x + 1).astype(np.int32), labels[y, x].astype(np.uint32))


def renamed(runs: Runs, names: Array) -> Runs:
    """Part i becomes part `names[i]`, and runs that then continue each other become one. Uses up `runs`."""
    _rename(*runs, names.astype(np.uint32, copy=False))
    return trimmed(runs)


def connected(runs: Runs, areas: Array) -> tuple[Runs, Array, Array]:
    """Splits parts into connected ones, and tells which part each of those came from and whether it has a hole.

    Pixels that touch at a corner are connected. Where two parts cross so, the one with less area is.
    """
    parts, origins = np.empty_like(runs.owners), np.empty_like(runs.owners)
    closes, holed = np.zeros((2, len(parts)), bool)
    room = np.empty((2, 2 * int(runs.ends[-1]) + 1), np.int64)
    count = _connect(*runs, areas.astype(np.float32), room, parts, origins, closes)
    holed[parts[closes]] = True
    return runs._replace(owners=parts), origins[:count], holed[:count]


def extents(runs: Runs, count: int) -> Array:
    """Left, top, right, bottom and area of each part."""
    boxes = np.zeros((count, 5), np.int64)
    boxes[:, :2] = 1 << 40
    _bound(*runs, boxes)
    return boxes


def frame_lengths(runs: Runs, count: int) -> Array:
    """How many pixels of the picture's edge each part has."""
    lengths = np.zeros(count)
    for row in (slice(*runs.rows[:2]), slice(*runs.rows[-2:])):
        lengths += np.bincount(runs.owners[row], np.diff(runs.ends[row], prepend=0), count)
    for column in (runs.rows[:-1], runs.rows[1:] - 1):
        lengths += np.bincount(runs.owners[column], minlength=count)
    return lengths


def label_map(runs: Runs) -> Array:
    """Each pixel's part plus one, inside a frame of zeros one pixel wide."""
    labels = np.empty((len(runs.rows) + 1, int(runs.ends[-1]) + 2), np.int32)
    _paint(*runs, labels.reshape(-1), labels.shape[1])
    labels[0] = labels[-1] = labels[:, 0] = labels[:, -1] = 0
    return labels


def stable_order(keys: Array) -> Array:
    """Of integers that fit 32 bits. Sorting values is several times as fast as a stable `argsort`."""
    return np.sort(keys.astype(np.int64) << 31 | np.arange(len(keys))) & (1 << 31) - 1


def trimmed(runs: Runs) -> Runs:
    return Runs(runs.rows, runs.ends[: runs.rows[-1]], runs.owners[: runs.rows[-1]])


@inlined
def find_root(parents: Array, item: int) -> int:
    root = u32(item)
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = parents[root]
    return root


@inlined
def _unite(parents: Array, a: int, b: int) -> bool:
    """Returns whether they were one already."""
    a, b = find_root(parents, a), find_root(parents, b)
    parents[max(a, b)] = min(a, b)
    return a == b


@inlined
def number_sets(parents: Array, size: int) -> int:
    """Replaces each item's parent, which never comes after it, by the number of its set."""
    count = 0
    for item in range(size):
        parent = parents[item]
        earlier = parents[parent]
        parents[item] = count if parent == item else earlier
        count += parent == item
    return count


@inlined
def _linked_columns(links: Array, words: Array, columns: Array) -> int:
    """Of one row: where a run starts, in it or in the row above, or joins one."""
    found = 0
    for word in range(len(words)):
        if words[word]:
            for k in range(8):
                x = u64(word * 8 + k)
                columns[u64(found)] = x
                found += links[x] & (STARTS | JOINS | STARTS_ABOVE) != 0
    return found


@kernel
def _gather(
    links: Array,
    words: Array,
    width: int,
    columns: Array,
    ours: Array,
    theirs: Array,
    rows: Array,
    ends: Array,
    parents: Array,
) -> int:
    """A run takes the set of the first one that it joins. The few that join two sets unite them after their row."""
    run = -1
    for y in range(len(links)):
        row, above, meetings, own = links[y], rows[max(y - 1, 0)] - 1, 0, 0
        for i in range(_linked_columns(row, words[y], columns)):
            link = row[columns[i]]
            ends[u64(max(run, 0))] = columns[i] if i else width
            starts, joins = i64(link & STARTS), i64(link & JOINS != 0)
            run, above = run + starts, above + (link & STARTS_ABOVE != 0)
            own = chosen(starts, run, own)
            parents[u64(run)] = own
            other = i64(parents[parents[u64(min(above, run))]])  # the first row has none above
            parents[u64(run)] = own = chosen(joins & (own == run), other, own)
            ours[u64(meetings)], theirs[u64(meetings)] = own, other
            meetings += joins & (own != other)
        ends[run], rows[y + 1] = width, run + 1
        for i in range(meetings):
            _unite(parents, ours[i], theirs[i])
    return number_sets(parents, run + 1)


@kernel
def _rename(rows: Array, ends: Array, owners: Array, names: Array) -> None:
    kept, first = -1, 0
    for y in range(len(rows) - 1):
        previous = -1
        for run in range(first, rows[y + 1]):
            name = i64(names[owners[run]])
            kept += name != previous
            ends[kept], owners[kept], previous = ends[run], name, name
        first, rows[y + 1] = rows[y + 1], kept + 1


@inlined
def _find_contacts(
    rows: Array, ends: Array, owners: Array, y: int, touching: Array, crossing: Array
) -> tuple[int, int]:
    """The pairs of runs, in row y and above it, of one part; then those that end where a part crosses a corner."""
    above, run, last, touches, crosses = rows[y - 1], rows[y], rows[y + 1] - 1, 0, 0
    while run <= last:
        upper, lower, end_above, end = owners[u64(above)], owners[u64(run)], ends[u64(above)], ends[u64(run)]
        touching[u64(touches)] = crossing[u64(crosses)] = above << 32 | run
        diagonal = (upper == owners[u64(min(run + 1, last))]) | (owners[u64(above + 1)] == lower)
        touches, crosses = touches + (upper == lower), crosses + ((end_above == end) & (run < last) & diagonal)
        above += end_above <= end
        run += end <= end_above
    return touches, crosses


@kernel
def _connect(
    rows: Array, ends: Array, owners: Array, areas: Array, room: Array, parents: Array, origins: Array, closes: Array
) -> int:
    touching, crossing = room[0], room[1]
    for run in range(len(owners)):
        parents[run] = run
    for y in range(1, len(rows) - 1):
        touches, crosses = _find_contacts(rows, ends, owners, y, touching, crossing)
        again, previous = 0, -1
        for i in range(touches):  # a run's first contact can't close a ring, and needs no search
            above, run = u64(touching[i] >> 32), touching[i] & 0xFFFFFFFF
            parents[u64(run)] = chosen(run == previous, parents[u64(run)], parents[parents[above]])
            touching[u64(again)] = touching[i]
            again, previous = again + (run == previous), run
        for pair in touching[:again]:
            closes[pair & 0xFFFFFFFF] |= _unite(parents, pair >> 32, pair & 0xFFFFFFFF)
        for pair in crossing[:crosses]:
            above, run = pair >> 32, pair & 0xFFFFFFFF
            falls, rises = owners[above] == owners[run + 1], owners[above + 1] == owners[run]
            if falls and not (rises and areas[owners[run]] < areas[owners[above]]):
                closes[run + 1] |= _unite(parents, above, run + 1)
            else:
                closes[run] |= _unite(parents, above + 1, run)
    count = number_sets(parents, len(owners))
    for run in range(len(owners)):
        origins[parents[run]] = owners[run]
    return count


@kernel
def _bound(rows: Array, ends: Array, owners: Array, boxes: Array) -> None:
    for y in range(len(rows) - 1):
        start = 0
        for run in range(rows[y], rows[y + 1]):
            part, end = owners[run], i64(ends[run])
            boxes[part, 0], boxes[part, 1] = min(boxes[part, 0], start), min(boxes[part, 1], y)
            boxes[part, 2], boxes[part, 3] = max(boxes[part, 2], end), y + 1
            boxes[part, 4] += end - start
            start = end


@kernel
def _paint(rows: Array, ends: Array, owners: Array, labels: Array, stride: int) -> None:
    for y in range(len(rows) - 1):
        origin = (y + 1) * stride + 1
        start = origin
        for run in range(rows[y], rows[y + 1]):
            end, label = origin + ends[run], owners[run] + 1
            if end - start <= 8 and start + 8 <= len(labels):
                for i in range(8):  # one store; the next run overwrites the excess
                    labels[u64(start + i)] = label
            else:
                for i in range(end - start):
                    labels[u64(start + i)] = label
            start = end
