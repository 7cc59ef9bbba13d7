"""Tells the user that a command waits for kernels to be compiled, and how far that has come."""

import time
from collections.abc import Callable

from inkreel.actors.lib.jit.ahead.listing import progress
from inkreel.actors.lib.jit.cache import COMPILING

_BETWEEN_LINES_S = 3.0


def kernels_done() -> str:
    """Empty once the listed kernels are done, since nothing says how many others a job will need."""
    done, total = progress()
    return f"{done}/{total} kernels" if done < total else ""


class CompilingNotice:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._last_line_at: float | None = None
        self._last_counts = ""

    def explain(self) -> None:
        """Says why, the first time."""
        if self._last_line_at is None:
            self._say(COMPILING)
            self._last_line_at = time.monotonic()

    def count(self) -> None:
        """For a command with no progress bar. After saying why, it adds a line every few seconds."""
        self.explain()
        if self._last_line_at is not None and time.monotonic() >= self._last_line_at + _BETWEEN_LINES_S:
            if (counts := kernels_done()) not in ("", self._last_counts):
                self._say(f"Compiled {counts}.")
                self._last_counts = counts
            self._last_line_at = time.monotonic()
