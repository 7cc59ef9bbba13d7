"""Gathers items that are in paint order into few groups, without changing the order of any two that may overlap."""

from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel

Key = TypeVar("Key", bound=Hashable)

_ITEMS_AT_ONCE = 2000


def gather(
    keys: Sequence[Key],
    boxes: Array,
    cells: int,
    check: Callable[[], object],
    slots: Callable[[Key], Sequence[int]] = lambda _: (0, 1),
    keeps_apart: Callable[[Key], bool] = lambda _: False,
) -> list[tuple[Key, list[int]]]:
    """Sinks each item into the lowest group of its key that isn't beneath anything already painted in its places.

    `boxes` are shares of the picture, which is `cells` across. `slots` gives the starts and ends of a key's times.
    """
    numbers: dict[Key, int] = {}
    kinds = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
    times = list(map(slots, numbers))
    spans = np.array([slot for each in times for slot in each], np.int64)
    span_starts = np.cumsum([0, *map(len, times)])
    apart = np.array(list(map(keeps_apart, numbers)), np.int64)
    areas = (boxes * cells).clip(0, cells - 1).astype(np.int64)
    topmost = np.full((spans.max(), cells, cells), -1, np.int32)
    # Each key's groups, in rising order, have a stretch of `own`.
    own, own_starts = np.empty(len(kinds), np.int64), np.cumsum(counts := np.bincount(kinds)) - counts
    tables, groups, count = (spans, span_starts, apart, own, own_starts, own_starts.copy()), np.empty_like(own), 0
    for at in range(0, len(kinds), _ITEMS_AT_ONCE):
        check()
        part = slice(at, at + _ITEMS_AT_ONCE)
        count = _sink(kinds[part], areas[part], tables, topmost, groups[part], count)
    members, ends = np.argsort(groups, kind="stable").tolist(), np.cumsum(np.bincount(groups)).tolist()
    return [(keys[members[start]], members[start:end]) for start, end in pairwise([0, *ends])]


@kernel
def _sink(kinds: Array, areas: Array, tables: tuple[Array, ...], topmost: Array, groups: Array, count: int) -> int:
    spans, span_starts, apart, own, own_starts, own_ends = tables
    for item, kind in enumerate(kinds):
        times = spans[span_starts[kind] : span_starts[kind + 1]]
        floor = _visit(topmost, times, areas[item], -1) + apart[kind]
        low, high = own_starts[kind], own_ends[kind]
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if own[middle] < floor else (low, middle)
        if low == own_ends[kind]:
            own[low], own_ends[kind], count = count, low + 1, count + 1
        groups[item] = own[low]
        _visit(topmost, times, areas[item], own[low])
    return count


@inlined
def _visit(topmost: Array, times: Array, area: Array, least: int) -> int:
    """Raises an item's places to `least`, and returns the highest."""
    highest = -1
    for span in range(0, len(times), 2):
        for slot in range(times[span], times[span + 1]):
            for y in range(area[1], area[3] + 1):
                row = topmost[slot, y][area[0] : area[2] + 1]
                for x in range(len(row)):
                    row[x] = max(row[x], least)
                    highest = max(highest, row[x])
    return highest
