"""What `ops doctor --repair` leaves in a log that it has mended."""

import copy

from inkreel.eventlog.fold.delivery import watch_node
from inkreel.eventlog.fold.rules import folds
from inkreel.eventlog.fold.tasks import own_files, take_keys
from inkreel.eventlog.state import State
from inkreel.schemas import events


@folds(events.Lost)
def _lost(state: State, event: events.Lost, time: float) -> None:
    pass


@folds(events.Restored)
def _restored(state: State, event: events.Restored, time: float) -> None:
    task = copy.copy(event.row)
    if was := state.tasks.get(task.id):
        watch_node(state, was, False)
    else:
        take_keys(state, task)
    state.tasks.put(task.id, task)
    for product in task.products:
        own_files(state, task, product.written)
    watch_node(state, task, task.delivery == "applied" or (task.placement is not None and task.placement.vanished))
