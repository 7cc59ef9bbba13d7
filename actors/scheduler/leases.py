"""Starts the cleaner on a timer, and has the last word on each thing that it wants to forget or delete.

The cleaner works from a scan, which may be out of date by the time that it asks. Whatever was used since is refused.
"""

from inkreel.actors.scheduler.context import Answerer, Context, Machine
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.actors.scheduler.execution import Execution
from inkreel.actors.scheduler.writes import CanvasJournal
from inkreel.schemas import events, limits, requests
from inkreel.schemas.cleaning import TIMED_CLEANING
from inkreel.schemas.envelopes import Ask
from inkreel.schemas.tasks import Task


class Leases(Machine):
    def __init__(self, context: Context, dispatch: Dispatch, execution: Execution, writes: CanvasJournal) -> None:
        self._context, self._dispatch, self._writes = context, dispatch, writes
        self._execution = execution
        self._has_served = False

    def answerers(self) -> dict[type, Answerer]:
        return {
            requests.Forget: self._forget,
            requests.Sentence: self._sentence,
            requests.Free: self._free,
            requests.Trim: self._trim,
        }

    def recover(self) -> None:
        if self._context.state.host.epoch == 1:
            self._context.emit(events.CleaningBegun())  # a new workspace is clean

    def changed(self, task: Task) -> None:
        if task.ended:
            self._has_served = True
            self.tick()

    def tick(self) -> None:
        """The command that started the host goes first, since it may want something that has expired."""
        context = self._context
        if abs(context.now - context.state.host.cleaned_at) < limits.CLEAN_EVERY_S or context.stopping:
            return
        if context.clock < limits.CLEAN_AFTER_START_S and (not self._has_served or self._execution.busy()):
            return
        if any(worker.standing.role == "cleaner" for worker in self._dispatch.workers.values()):
            context.emit(events.CleaningBegun())
            context.emit(events.Submitted(f"clean-{context.state.host.position}", TIMED_CLEANING))

    def _forget(self, sender: str, ask: Ask, request: requests.Forget) -> tuple[int, int]:
        state = self._context.state
        awaited = {task.order.after for task in state.tasks.live.values()}
        tasks = tuple(
            task_id
            for task_id, sequence in request.tasks.items()
            if (task := state.tasks.get(task_id)) and task.sequence == sequence and not task.live
            if task_id not in awaited and not self._writes.involves(task_id)
        )
        commits = tuple(
            commit_id
            for commit_id, updated_at in request.commits.items()
            if (commit := state.commits.get(commit_id)) and commit.updated_at == updated_at
            if not self._writes.involves(commit_id) and commit.by not in state.tasks.live
        )
        canvases = tuple(
            key
            for key, updated_at in request.canvases.items()
            if (known := state.canvases.get(key)) and known.updated_at == updated_at and not known.results
        )
        outputs = tuple(
            key for key, by in request.outputs.items() if (row := state.written.get(key)) and row.task == by
        )
        if tasks or commits or canvases or outputs:
            self._context.emit(events.Forgotten(tasks, commits, canvases, outputs))
        return len(tasks), len(commits)

    def _sentence(self, sender: str, ask: Ask, request: requests.Sentence) -> None:
        state = self._context.state
        if reprieved := tuple(name for name in request.reprieve if state.condemned.get(name) is not None):
            self._context.emit(events.Reprieved(reprieved))
        condemned = tuple(
            name
            for name in dict.fromkeys(request.condemn)
            if state.condemned.get(name) is None
            if (media := state.media.get(name)) is None or media.leased_at <= request.scanned_at
        )
        if condemned:
            self._context.emit(events.Condemned(condemned))

    def _free(self, sender: str, ask: Ask, request: requests.Free) -> tuple[str, ...]:
        context = self._context
        freed = tuple(
            name
            for name in dict.fromkeys(request.names)
            if (since := context.state.condemned.get(name)) is not None and since + request.grace_s <= context.now
        )
        if freed:
            context.emit(events.Freed(freed))
        return freed

    def _trim(self, sender: str, ask: Ask, request: requests.Trim) -> None:
        if ask.task_id and request.position < self._context.state.host.position:
            self._context.decisions.trims.append((request.position, request.summary))
