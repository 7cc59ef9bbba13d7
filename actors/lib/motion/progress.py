"""How far a search has come. Each stage goes through the moments once, or else counts when it is over."""

from collections.abc import Callable
from enum import IntEnum, auto


class Stage(IntEnum):
    PROBING = 0
    TRACING = auto()
    FORWARDS = auto()
    BACKWARDS = auto()
    BENDING = auto()
    KEYING = auto()
    CHECKING = auto()
    GUARDING = auto()


_STARTS = (0.0, 0.04, 0.12, 0.42, 0.6, 0.7, 0.9, 0.95, 1.0)  # typical shares of the time, by stage


class Meter:
    def __init__(self, moments: int, report: Callable[[float], object]) -> None:
        self._count, self._report = moments, report
        self._stage, self._visited = Stage.PROBING, set[int]()

    def begin(self, stage: Stage) -> None:
        self._stage, self._visited = stage, set()

    def visit(self, moment: int) -> None:
        if moment not in self._visited:
            start, end = _STARTS[self._stage : self._stage + 2]
            self._report(start + (end - start) * len(self._visited) / self._count)
            self._visited.add(moment)
