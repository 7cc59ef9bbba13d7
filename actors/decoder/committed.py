"""A trace's finished frames, which come in any order, and their checkpoints."""

import time
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from fractions import Fraction
from operator import itemgetter

from inkreel.actors.lib.media.version import decoding_version
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.worker.work import Work
from inkreel.eventlog.reels import checkpoints
from inkreel.eventlog.syncing import Syncs
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.reels import Cel, Checkpoint
from inkreel.schemas.tasks import Progress

Interval = tuple[Fraction, Fraction]


class StaleCheckpointError(Exception):
    """Its text says why."""


class Committed:
    def __init__(self, work: Work, source: str, expected: int | None) -> None:
        self._work, self._source, self._expected = work, source, expected
        self._checkpoint: str | None = None
        self._saved_at = time.monotonic()
        self._drafts = Syncs()
        self._drawings: set[str] = set()  # that are synced, or among the drafts
        self._cels: dict[str, Cel] = {}  # by time
        self._unsaved: list[Cel] = []
        self._restored: list[Interval] = []  # the times that the checkpoint covered, in order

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
        if chain[0].state != decoding_version():
            raise StaleCheckpointError("its frames may now decode differently")
        store.verified(self._source, self._work.check)  # it may have lain here for weeks
        self._cels = {cel.t: cel for checkpoint in chain for cel in checkpoint.cels}
        self._drawings = {layer for cel in self._cels.values() for layer in cel.layers}
        for drawing in self._drawings:
            self._work.check()
            if not store.lease(drawing):
                raise StaleCheckpointError("a saved frame is missing or damaged")
        self._checkpoint, self._restored = newest, _covered_by(self._cels.values())

    def has(self, t: Fraction) -> bool:
        return str(t) in self._cels

    def gaps(self, since: Fraction, until: Fraction) -> Iterator[Interval]:
        """What the restored checkpoint lacked between those two times of the reel."""
        for start, end in self._restored[bisect_right(self._restored, since, key=itemgetter(1)) :]:
            if start >= until:
                break
            if start > since:
                yield since, start
            since = end
        if since < until:
            yield since, until

    def add(self, cels: Iterable[Cel]) -> None:
        for cel in cels:
            for drawing in set(cel.layers) - self._drawings:
                self._drawings.add(drawing)
                self._drafts.add(self._work.store.path(drawing))
            self._cels[cel.t] = cel
            self._unsaved.append(cel)

    def report(self, note: str = "") -> None:
        """It includes a checkpoint when one is due."""
        if note or len(self._cels) != self._expected:  # the unit's result reports the last
            due = time.monotonic() - self._saved_at >= limits.CHECKPOINT_S and self._unsaved
            self._work.progress(*self._counts(), checkpoint=self._save() if due else None, note=note)

    def finish(self) -> tuple[Cel, ...]:
        """Every cel, fit to be saved in a reel."""
        self._drafts.finish()
        return tuple(sorted(self._cels.values(), key=lambda cel: Fraction(cel.t)))

    def leave_checkpoint(self) -> None:
        """It travels with the unit's terminal event."""
        self._work.unreported = Progress(*self._counts(), self._save())

    def _counts(self) -> tuple[int, int | None]:
        return len(self._cels), self._expected and max(self._expected, len(self._cels))

    def _save(self) -> str | None:
        if self._unsaved:
            checkpoint = Checkpoint(
                earlier=self._checkpoint,
                source=self._source,
                algorithm=ALGORITHM,
                cels=tuple(self._unsaved),
                state=decoding_version(),
            )
            self._drafts.finish()
            self._checkpoint = self._work.store.save(checkpoint)
            self._unsaved, self._saved_at = [], time.monotonic()
        return self._checkpoint


def _covered_by(cels: Iterable[Cel]) -> list[Interval]:
    covered: list[Interval] = []
    for start, duration in sorted((Fraction(cel.t), Fraction(cel.duration)) for cel in cels):
        joins = covered and covered[-1][1] >= start
        covered.append((covered.pop()[0] if joins else start, start + duration))
    return covered
