"""Where a run waits for its next stretch, which spares passing the window's earlier frames again."""

import threading
from fractions import Fraction
from typing import TYPE_CHECKING

from inkreel.actors.pool.stretches import Stretch
from inkreel.schemas import limits

if TYPE_CHECKING:
    from inkreel.actors.pool.runs import Run


class Parking:
    """Only a cache: a stretch that finds no run here begins a new one, with the same result."""

    def __init__(self, threads: int = 1) -> None:
        self._room = limits.PARKED_RUNS * threads
        self._expiries: dict[Run, threading.Timer] = {}  # oldest first
        self._lock = threading.Lock()

    def take(self, stretch: Stretch) -> "Run | None":
        """The run that has come nearest to the stretch without entering it."""
        since = Fraction(stretch.since)
        with self._lock:
            before = [run for run in self._expiries if run.window == stretch.window and run.reached <= since]
            if run := max(before, key=lambda run: run.reached, default=None):
                self._expiries.pop(run).cancel()
        return run

    def leave(self, run: "Run") -> None:
        expiry = threading.Timer(limits.PARKED_S, self._expire, [run])
        expiry.daemon = True
        with self._lock:
            self._expiries[run] = expiry
            if len(self._expiries) > self._room:
                self._expiries.pop(next(iter(self._expiries))).cancel()
        expiry.start()

    def _expire(self, run: "Run") -> None:
        with self._lock:
            self._expiries.pop(run, None)
