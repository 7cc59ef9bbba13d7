"""Connected-component labelling on runs: of linked pixels at first, and later of painted regions.

Whether two runs touch can't be predicted, so the loops avoid branching on it. They write each candidate to a list, and
move the list's end on only if it counts.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.bits import WORD_BITS, flagged, lowest_of, size_of, up_to_lowest, without_lowest
from inkreel.actors.lib.jit.compiled import Array, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import chosen
from inkreel.actors.lib.tracing.segment.links import JOINS, STARTS
from inkreel.actors.lib.tracing.segment.runs import Runs, trimmed
from inkreel.actors.lib.tracing.segment.sets import number_sets, unite


class Components(NamedTuple):
    runs: Runs
    origins: Array  # the region that each component came from
    has_hole: Array


def runs_of_links(links: Array, width: int) -> tuple[Runs, int]:
    """Makes a region of each set of linked pixels, numbered in reading order. Also returns how many there are."""
    height = len(links)
    most = height * width + 1
    runs = Runs(np.zeros(height + 1, np.int64), np.empty(most, np.int32), np.empty(most, np.uint32))
    ours, theirs = np.empty((2, width + 1), np.uint32)
    count = _follow_links(links, width, ours, theirs, runs)
    return trimmed(runs), count


def connected(runs: Runs, areas: Array) -> Components:
    """Splits regions into connected ones.

    Pixels that touch at a corner are connected. Where two regions cross so, only the one with less area is, since it is
    more likely a line on the other.
    """
    owners, origins = np.empty_like(runs.owners), np.empty_like(runs.owners)
    closes_ring, has_hole = np.zeros((2, len(owners)), bool)
    touching, crossing = np.empty((2, 2 * int(runs.ends[-1]) + 1), np.int64)
    count = _connect(runs, areas.astype(np.float32), touching, crossing, owners, origins, closes_ring)
    has_hole[owners[closes_ring]] = True
    return Components(runs._replace(owners=owners), origins[:count], has_hole[:count])


@kernel
def _follow_links(links: Array, width: int, ours: Array, theirs: Array, runs: Runs) -> int:
    """A run takes the set of the first one above that it joins.

    The few that join a second set list the two in `ours` and `theirs`, and those are united after the row.
    """
    rows, ends, parents = runs
    for y in range(len(links)):
        row, row_above, meetings = links[y], links[max(y - 1, 0)], 0
        rows[y + 1] = _start_runs(row, width, rows[y], ends, parents)
        before, before_above = rows[y] - 1, rows[max(y - 1, 0)] - 1  # the last runs that start in earlier words
        for x in range(0, len(row), WORD_BITS):
            starts, starts_above, joins = flagged(row, x, STARTS), flagged(row_above, x, STARTS), flagged(row, x, JOINS)
            while joins:
                passed, joins = up_to_lowest(joins), without_lowest(joins)
                run, above = before + size_of(starts & passed), before_above + size_of(starts_above & passed)
                own, other = i64(parents[u64(run)]), i64(parents[parents[u64(above)]])
                parents[u64(run)] = own = chosen(own == run, other, own)
                ours[u64(meetings)], theirs[u64(meetings)] = own, other
                meetings += own != other
            before, before_above = before + size_of(starts), before_above + size_of(starts_above)
        for i in range(meetings):
            unite(parents, ours[i], theirs[i])
    return number_sets(parents, rows[len(links)])


@inlined
def _start_runs(links: Array, width: int, first: int, ends: Array, parents: Array) -> int:
    """Adds a row's runs from number `first` on, each as a set of its own. Returns the next free number."""
    run = first
    for x in range(0, len(links), WORD_BITS):
        starts = flagged(links, x, STARTS) & ~u64(x == 0)  # each but the first ends the run before it
        while starts:
            ends[u64(run)], parents[u64(run)] = x + lowest_of(starts), run
            run, starts = run + 1, without_lowest(starts)
    ends[run], parents[run] = width, run
    return run + 1


@inlined
def _unpacked(pair: int) -> tuple[int, int]:
    """The run above and the run below, which one integer holds."""
    return pair >> 32, pair & 0xFFFFFFFF


@inlined
def _list_pairs(runs: Runs, y: int, touching: Array, crossing: Array) -> tuple[int, int]:
    """Lists pairs of runs, in row y and above it, and returns how many of each kind.

    Those in `touching` are of one region. Those in `crossing` end at one corner, through which a region passes.
    """
    rows, ends, owners = runs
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
    runs: Runs, areas: Array, touching: Array, crossing: Array, parents: Array, origins: Array, closes_ring: Array
) -> int:
    """Leaves each run's component in `parents`. A run that unites two runs of one set closes a ring around a hole."""
    owners = runs.owners
    for run in range(len(owners)):
        parents[run] = run
    for y in range(1, len(runs.rows) - 1):
        touches, crosses = _list_pairs(runs, y, touching, crossing)
        further, previous = 0, -1
        for i in range(touches):  # a run's first contact can't close a ring, and needs no search
            above, run = _unpacked(touching[i])
            parents[u64(run)] = chosen(run == previous, parents[u64(run)], parents[parents[u64(above)]])
            touching[u64(further)] = touching[i]
            further, previous = further + (run == previous), run
        for pair in touching[:further]:
            above, run = _unpacked(pair)
            closes_ring[run] |= unite(parents, above, run)
        for pair in crossing[:crosses]:
            above, run = _unpacked(pair)
            falls, rises = owners[above] == owners[run + 1], owners[above + 1] == owners[run]
            if falls and not (rises and areas[owners[run]] < areas[owners[above]]):
                closes_ring[run + 1] |= unite(parents, above, run + 1)
            else:
                closes_ring[run] |= unite(parents, above + 1, run)
    count = number_sets(parents, len(owners))
    for run in range(len(owners)):
        origins[parents[run]] = owners[run]
    return count
