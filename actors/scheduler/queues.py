"""Units that wait for credit, in the order in which they should go."""

import heapq
from typing import NamedTuple

from inkreel.actors.scheduler.units import Unit, Worker
from inkreel.schemas import limits

_Entry = tuple[float, int, int, Unit]


class Line(NamedTuple):
    """Units that wait for the same workers."""

    kind: str
    stream: bool
    home: Worker | None


def line_of(unit: Unit) -> Line:
    return Line(unit.job.kind, unit.stream, unit.home)


class Queues:
    """Its length is bounded by the unfinished tasks and their windows."""

    def __init__(self) -> None:
        self._heaps: dict[Line, list[_Entry]] = {}
        self._tickets = 0

    def add(self, unit: Unit) -> None:
        """Adding a waiting unit again moves it to its new rank."""
        self._tickets += 1
        unit.ticket = self._tickets
        heap = self._heaps.setdefault(line_of(unit), [])
        heapq.heappush(heap, (unit.rank, unit.index, unit.ticket, unit))
        if len(heap) > 4 * limits.MAX_UNFINISHED_TASKS:
            heap[:] = sorted(entry for entry in heap if entry[2] == entry[3].ticket)

    def remove(self, unit: Unit) -> None:
        unit.ticket = 0  # its entry is dropped when it comes to the top

    def lines(self) -> list[Line]:
        return list(self._heaps)

    def head(self, line: Line) -> Unit | None:
        heap = self._heaps.get(line)
        while heap:
            *_, ticket, unit = heap[0]
            if unit.ticket == ticket:
                return unit
            heapq.heappop(heap)
        self._heaps.pop(line, None)
        return None
