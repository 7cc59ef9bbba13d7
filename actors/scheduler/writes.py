"""Logs each write to a canvas twice: before its swap, and once its outcome is known."""

from inkreel.actors.scheduler.context import Answerer, Context, Machine
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.eventlog.fold.delivery import LEGAL
from inkreel.eventlog.state import State
from inkreel.schemas import events, requests
from inkreel.schemas.commits import Change
from inkreel.schemas.delivery import DELETED
from inkreel.schemas.envelopes import Ask
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Delivery, Task


class CanvasJournal(Machine):
    """One write is open at a time. A unit's result completes its write; the next unit settles any other ending."""

    def __init__(self, context: Context, dispatch: Dispatch) -> None:
        self._context, self._dispatch = context, dispatch

    def answerers(self) -> dict[type, Answerer]:
        return {requests.BeginWrite: self._begin, requests.EndWrite: self._end}

    def changed(self, task: Task) -> None:
        if self._context.state.writes.live and task.execution == "generated":
            self.finished(by=task.id)

    def busy(self) -> bool:
        return bool(self._context.state.writes.live)

    def finished(self, by: str) -> bool:
        """Whether that maker had a write open."""
        write = self._context.state.writes.live.get("")
        if write is not None and write.by == by:
            self._conclude(happened=True)
            return True
        return False

    def orphaned(self) -> bool:
        workers = self._dispatch.workers.values()
        return self.busy() and not any(worker.units for worker in workers if worker.standing.role == "committer")

    def involves(self, commit_id: str) -> bool:
        write = self._context.state.writes.live.get("")
        return write is not None and any(change.commit == commit_id for change in write.changes)

    def _begin(self, sender: str, ask: Ask, request: requests.BeginWrite) -> None:
        if not ask.task_id or self.busy() or not all(map(self._wanted, request.write.changes)):
            raise InkreelError("write_stale", "The commit was withdrawn while it was being prepared.", "Try again.")
        self._context.emit(events.WriteBegun(request.write))

    def _wanted(self, change: Change) -> bool:
        state = self._context.state
        if change.action == "place":
            task = current(state, change.commit, change.attempt)
            return task is not None and task.awaits_delivery
        return change.action == "edit" or state.commits.get(change.commit) is not None

    def _end(self, sender: str, ask: Ask, request: requests.EndWrite) -> None:
        write = self._context.state.open_write
        if write is not None and write.staged == request.staged:
            self._conclude(request.happened)

    def _conclude(self, happened: bool) -> None:
        context, write = self._context, self._context.state.open_write
        assert write is not None
        context.emit(events.WriteEnded(happened))
        for change in write.changes if happened else ():
            task = context.state.tasks.get(change.commit)
            delivery: Delivery = "undone" if change.action == "undo" else "applied"
            here = task and task.placement and task.placement.target.canvas == write.canvas
            if task and here and task.delivery in LEGAL[delivery]:
                context.emit(events.Delivered(task.id, delivery))
        for task in map(context.state.tasks.get, write.deleted_results if happened else ()):
            if task and task.delivery == "applied" and task.placement and task.placement.target.canvas == write.canvas:
                context.emit(events.Delivered(task.id, "undone", DELETED))


def current(state: State, task_id: str, attempt: int) -> Task | None:
    """The task, unless its result has been sent somewhere anew since that attempt."""
    task = state.tasks.get(task_id)
    return task if task and task.placement and task.placement.attempt == attempt else None
