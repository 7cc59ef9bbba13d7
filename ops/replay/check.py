"""Refolds the whole log, holds it against the invariants, and compares the result with the snapshot."""

from dataclasses import dataclass, field

from inkreel.eventlog.log import Log
from inkreel.eventlog.refold import Audit
from inkreel.eventlog.state import SNAPSHOT_VERSION, State
from inkreel.schemas.errors import InkreelError


@dataclass
class Checked:
    state: State  # as the events have it
    event_faults: list[str] = field(default_factory=list)
    snapshot_faults: list[str] = field(default_factory=list)

    @property
    def faults(self) -> list[str]:
        return self.event_faults + self.snapshot_faults


def check(log: Log) -> Checked:
    """It may run beside a host."""
    audit = Audit()
    checked = Checked(audit.state)
    position, rows = log.position(), None
    try:
        position, rows = log.whole_snapshot()
        if State(log).host.snapshot_version != SNAPSHOT_VERSION:  # the next host rebuilds it
            rows = None
    except InkreelError as error:
        _note_damage(error, checked.snapshot_faults)
    try:
        audit.advance(log, position)
    except InkreelError as error:
        _note_damage(error, checked.event_faults)
    checked.event_faults += audit.broken.values()
    refolded = audit.snapshot().bodies
    if position and rows is not None and not checked.event_faults:
        for key in sorted(rows.keys() | refolded.keys()):
            if rows.get(key) != refolded.get(key):
                fault = "is missing" if key not in rows else "is not what the events add up to"
                checked.snapshot_faults.append(f"The snapshot's row {key.decode(errors='replace')} {fault}.")
    return checked


def _note_damage(error: InkreelError, faults: list[str]) -> None:
    if error.code != "log_damaged":
        raise error
    faults.append(error.problem.message)
