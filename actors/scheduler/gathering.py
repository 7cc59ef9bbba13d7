"""Gathers quick units while a client submits task after task without waiting for their results.

Sent singly, each such unit costs two messages and a commit of its own, and the client's next submission waits behind
that commit. Nothing here delays a commit or a receipt.
"""

from inkreel.actors.scheduler.context import Context
from inkreel.schemas import limits


class Gathering:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._run_length = 0  # submissions in a row that came ahead of the result of the one before
        self._gathered = 0
        self._begun_at = 0.0

    @property
    def under_way(self) -> bool:
        return self._gathered > 0

    def submitted(self, ahead: bool) -> None:
        self._run_length = self._run_length + 1 if ahead else 0
        if self._run_length < limits.GATHER_AFTER_SUBMISSIONS:
            self._gathered = 0
            return
        if not self._gathered:
            self._begun_at = self._context.clock
        self._gathered += 1

    def review(self, all_quiet: bool) -> None:
        """Ends a batch that is full or old. A pause also ends the run: the client may be waiting for results."""
        if all_quiet:
            self._run_length = self._gathered = 0
        elif self._gathered >= limits.SLOT_CREDIT or self._context.clock >= self._begun_at + limits.GATHER_S:
            self._gathered = 0
