"""The one fold from events to state, shared by the live scheduler, recovery and replay."""

from inkreel.eventlog.fold import delivery, leases, tasks
from inkreel.eventlog.fold.rules import FOLDS, IllegalEventError
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import SNAPSHOT_VERSION, State
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.events import Event

__all__ = ["IllegalEventError", "delivery", "fold", "leases", "recover", "tasks"]

_REBUILD_BATCH = 20_000


def fold(state: State, event: Event, time: float) -> None:
    state.host.position += 1
    FOLDS[type(event)](state, event, time)


def recover(log: Log) -> State:
    """The writer's state at the end of the log. A snapshot that can't be used is rebuilt from the events."""
    try:
        state = _load(log)
        usable = state.host.snapshot_version == SNAPSHOT_VERSION and state.host.position <= log.position()
    except (InkreelError, ValueError):
        usable = False
    if not usable:
        log.drop_snapshot()
        state = _load(log)
    for position, time, event in log.read(after=state.host.position):
        fold(state, event, time)
        if position % _REBUILD_BATCH == 0:
            log.append(time, (), state.take_changes())
    return state


def _load(log: Log) -> State:
    state = State(log)
    state.load_live()
    return state
