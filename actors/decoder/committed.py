"""A trace's contiguous finished frames, and their checkpoints."""

import time

from inkreel.actors.decoder.steadied import Mark
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.worker.work import Work
from inkreel.eventlog.reels import checkpoints
from inkreel.eventlog.syncing import Syncs
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.reels import Cel, Checkpoint
from inkreel.schemas.tasks import Progress


class StaleCheckpointError(Exception):
    """Its text says why."""


class Committed:
    def __init__(self, work: Work, source: str, expected: int | None) -> None:
        self._work, self._source, self._expected = work, source, expected
        self._checkpoint: str | None = None
        self._saved = 0
        self._saved_at = time.monotonic()
        self._drafts = Syncs()
        self.cels: list[Cel] = []
        self.state = ""  # as of the last cel

    def restore(self, newest: str) -> None:
        store = self._work.store
        try:
            chain = [checkpoint for _, checkpoint in checkpoints(store, newest)]
        except InkreelError:
            raise StaleCheckpointError("its checkpoint can't be read") from None
        if chain[0].algorithm != ALGORITHM:
            raise StaleCheckpointError("the tracer has changed since its checkpoint")
        if chain[0].source != self._source:
            raise StaleCheckpointError("its checkpoint is of another input")
        store.verified(self._source, self._work.check)  # it may have lain here for weeks
        self.cels = [cel for checkpoint in reversed(chain) for cel in checkpoint.cels]
        for drawing in {layer for cel in self.cels for layer in cel.layers}:
            self._work.check()
            if not store.lease(drawing):
                raise StaleCheckpointError("a saved frame is missing or damaged")
        self._checkpoint, self._saved, self.state = newest, len(self.cels), chain[0].state

    def add(self, mark: Mark, layers: list[str]) -> None:
        for drawing in layers:
            if not self.cels or drawing not in self.cels[-1].layers:
                self._drafts.add(self._work.store.path(drawing))
        self.cels.append(Cel.of(layers, mark.t, mark.duration))
        self.state = mark.state
        if len(self.cels) != self._expected:  # the unit's result reports the last
            due = time.monotonic() - self._saved_at >= limits.CHECKPOINT_S
            self._work.progress(*self._counts(), checkpoint=self._save() if due else None)

    def finish(self) -> tuple[Cel, ...]:
        """Every cel, fit to be saved in a reel."""
        self._drafts.finish()
        return tuple(self.cels)

    def report(self, note: str = "") -> None:
        self._work.progress(*self._counts(), note=note)

    def leave_checkpoint(self) -> None:
        """It travels with the unit's terminal event."""
        self._work.unreported = Progress(*self._counts(), self._save())

    def _counts(self) -> tuple[int, int | None]:
        return len(self.cels), self._expected and max(self._expected, len(self.cels))

    def _save(self) -> str | None:
        if len(self.cels) > self._saved:
            checkpoint = Checkpoint(
                earlier=self._checkpoint,
                source=self._source,
                algorithm=ALGORITHM,
                cels=tuple(self.cels[self._saved :]),
                state=self.state,
            )
            self._drafts.finish()
            self._checkpoint = self._work.store.save(checkpoint)
            self._saved, self._saved_at = len(self.cels), time.monotonic()
        return self._checkpoint
