"""The one fold from events to state, shared by the live scheduler, recovery and replay."""

import logging

from inkreel.eventlog.faults import damaged
from inkreel.eventlog.fold import delivery, leases, repairs, tasks
from inkreel.eventlog.fold.rules import FOLDS, IllegalEventError
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import SNAPSHOT_VERSION, State
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.events import Event

__all__ = ["IllegalEventError", "delivery", "fold", "leases", "recover", "repairs", "tasks"]

_REBUILD_BATCH = 20_000


def fold(state: State, event: Event, time: float) -> None:
    state.host.position += 1
    FOLDS[type(event)](state, event, time)


def recover(log: Log) -> State:
    """The writer's state at the end of the log. A snapshot that can't be used is rebuilt from the events."""
    log.take_over()
    try:
        state = _load(log)
        fault = "" if state.host.snapshot_version == SNAPSHOT_VERSION else "It is of another version."
    except (InkreelError, ValueError) as error:
        if isinstance(error, InkreelError) and error.code != "log_damaged":
            raise
        fault = str(error)
    if fault:
        logging.getLogger(__name__).warning("The snapshot is being rebuilt from the events. %s", fault)
        log.drop_snapshot()
        state = _load(log)
    if state.host.position > log.position():
        raise damaged(f"The log's events {log.position() + 1} to {state.host.position} are missing")
    for position, time, event in log.read(after=state.host.position):
        try:
            fold(state, event, time)
        except IllegalEventError as error:
            raise damaged(f"The log's event {position} does not fit the state before it: {error}") from None
        if position % _REBUILD_BATCH == 0:
            log.append(time, (), state.take_changes())
    return state


def _load(log: Log) -> State:
    state = State(log)
    state.load_live()
    return state
