"""Folding the events again in memory, and holding them against the invariants."""

from inkreel.eventlog.fold import IllegalEventError, fold
from inkreel.eventlog.log import Entry, Log
from inkreel.eventlog.state import State, session_key
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import events
from inkreel.schemas.tasks import Task

_FLUSH_EVERY = 4096  # rows take less memory encoded


class Refold:
    def __init__(self) -> None:
        self._snapshot = MemorySnapshot()
        self.state = State(self._snapshot)

    def take(self, entry: Entry) -> None:
        fold(self.state, entry.event, entry.time)
        if entry.position % _FLUSH_EVERY == 0:
            self.snapshot()

    def advance(self, log: Log, position: int) -> None:
        """Up to and including that event."""
        entries = log.read(self.state.host.position)
        while self.state.host.position < position and (entry := next(entries, None)):
            self.take(entry)

    def snapshot(self) -> MemorySnapshot:
        self._snapshot.apply(self.state.take_changes())
        return self._snapshot


class Audit(Refold):
    """The fold refuses an impossible transition. These rules span several events, and would slow the scheduler."""

    def __init__(self) -> None:
        super().__init__()
        self._attempts: dict[str, int] = {}  # the epoch of each task's open attempt
        self.broken: dict[int, str] = {}  # by position. Those events were passed over.

    def take(self, entry: Entry) -> None:
        event = entry.event
        try:
            if why := self._objection(event):
                raise IllegalEventError(why)
            super().take(entry)
        except IllegalEventError as error:
            self.state.host.position = entry.position
            about = f" of task {event.task}" if isinstance(event, events.TaskEvent) else ""
            self.broken[entry.position] = f"Event {entry.position}, {type(event).__name__}{about}: {error}."
            return
        if isinstance(event, events.Started):
            self._attempts[event.task] = self.state.host.epoch
        elif isinstance(event, events.AttemptEnded | events.Restored):
            self._attempts.pop(event.task, None)
        elif isinstance(event, events.Rebased):
            self._attempts = dict(event.attempts)

    def summary(self) -> events.Rebased:
        """One event that stands for all that have been taken."""
        return events.Rebased(self.snapshot().bodies, self._attempts)

    def _objection(self, event: events.Event) -> str:
        if isinstance(event, events.Submitted):
            return self._objection_to_task(event)
        if isinstance(event, events.HostStopped) and self._attempts:
            return "the host stops while a task runs"
        if isinstance(event, events.WriteBegun):
            return self._objection_to_write(event)
        if isinstance(event, events.TaskEvent) and (task := self.state.tasks.get(event.task)):
            return self._objection_to_step(task, event)
        return ""

    def _objection_to_task(self, event: events.Submitted) -> str:
        order = event.order
        if self.state.tasks.get(event.task):
            return "the task exists already"
        if order.key and self.state.idempotency_keys.get(session_key(order.session, order.key)):
            return "its idempotency key has a task already"
        return ""

    def _objection_to_step(self, task: Task, event: events.TaskEvent) -> str:
        began_in, epoch = self._attempts.get(task.id), self.state.host.epoch
        if isinstance(event, events.Started):
            if began_in is not None:
                return "an earlier attempt has not ended"
            if task.order.after and task.inherited is None:
                return "the task that it waits for has no result yet"
        elif isinstance(event, events.Progressed | events.Stepped | events.Generated) and began_in != epoch:
            return "it is not from an attempt that this scheduler began"
        elif isinstance(event, events.Stepped | events.Generated):
            if isinstance(event, events.Generated) != (len(task.products) + 1 == len(task.order.steps)):
                return "a task is done with its last step, and no other"
            if task.stopping == "cancel":
                return "a cancel was acknowledged before it"
        elif isinstance(event, events.Returned) and began_in not in (None, epoch):
            return "an attempt with an unknown outcome is recorded as not having run"
        return ""

    def _objection_to_write(self, event: events.WriteBegun) -> str:
        for change in event.write.changes:
            earlier = self.state.commits.get(change.commit)
            placed = earlier is not None and (earlier.change.action, earlier.change.attempt)
            if placed == (change.action, change.attempt) and change.action == "place":
                return f"the result of task {change.commit} is placed a second time"
        return ""
