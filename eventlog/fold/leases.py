"""What is forgotten, and the way of a file from unneeded to deleted."""

from inkreel.eventlog.fold.delivery import watch_node
from inkreel.eventlog.fold.rules import IllegalEventError, folds
from inkreel.eventlog.state import State, session_key
from inkreel.schemas import events


@folds(events.Forgotten)
def _forgotten(state: State, event: events.Forgotten, time: float) -> None:
    for task_id in event.tasks:
        task = state.tasks.get(task_id)
        if task is None or task.live:
            raise IllegalEventError(f"{task or task_id} can't be forgotten")
        watch_node(state, task, False)
        for table, name in ((state.idempotency_keys, task.order.key), (state.supersede_keys, task.order.supersede)):
            if name and table.get(key := session_key(task.order.session, name)) == task_id:
                table.put(key, None)
        state.tasks.put(task_id, None)
    for commit_id in event.commits:
        state.commits.put(commit_id, None)
    for key in event.canvases:
        state.canvases.put(key, None)
    for key in event.outputs:
        state.written.put(key, None)


@folds(events.Rebased)
def _rebased(state: State, event: events.Rebased, time: float) -> None:
    if state.host.position != 1:
        raise IllegalEventError("a summary of earlier events is not the first event")
    state.adopt(event.rows)


@folds(events.Condemned)
def _condemned(state: State, event: events.Condemned, time: float) -> None:
    for name in event.names:
        state.condemned.put(name, time)


@folds(events.Reprieved)
def _reprieved(state: State, event: events.Reprieved, time: float) -> None:
    state.reprieve(event.names)


@folds(events.Freed)
def _freed(state: State, event: events.Freed, time: float) -> None:
    for name in event.names:
        if state.condemned.get(name) is None:
            raise IllegalEventError(f"{name} is freed without having been condemned")
        state.condemned.put(name, None)
        if state.media.get(name) is not None:
            state.media.put(name, None)


@folds(events.CleaningBegun)
def _cleaning_begun(state: State, event: events.CleaningBegun, time: float) -> None:
    state.host.cleaned_at = time
