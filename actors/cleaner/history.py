"""Keeps the log bounded: events past their retention become one event that holds what they added up to."""

from inkreel.actors.worker.work import Work
from inkreel.eventlog.log import Log
from inkreel.eventlog.refold import Audit
from inkreel.schemas import limits, requests


def trim(work: Work, log: Log, before: float, dry_run: bool) -> int:
    """Returns how many events went. It waits for a good many, because each trim writes the whole state."""
    first, last = log.first(), log.position() - limits.KEEP_EVENTS
    enough = first + limits.TRIM_EVENTS
    if last < enough or next(log.read(enough - 1)).time >= before:
        return 0
    audit, trimmed = Audit(), first
    while True:
        # A step at a time, because the scheduler does nothing else while it deletes.
        for entry in log.read(audit.state.host.position):
            if entry.position > min(last, trimmed + limits.MAX_TRIM_EVENTS):
                break
            if entry.time >= before and entry.position > first:
                break
            work.check()
            audit.take(entry)
        # Events that break an invariant are evidence for `ops doctor`.
        if audit.broken or (position := audit.state.host.position) < trimmed + limits.TRIM_EVENTS:
            return trimmed - first
        if not dry_run:
            work.ask(requests.Trim(position, work.store.save(audit.summary())), type(None))
        trimmed = position
