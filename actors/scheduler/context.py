"""What the machines share: the state, the time, and the decisions of the step under way."""

from collections.abc import Callable
from typing import Any

from inkreel.actors.scheduler.inputs import Decisions
from inkreel.eventlog.fold import fold
from inkreel.eventlog.state import State
from inkreel.schemas import limits
from inkreel.schemas.envelopes import Ask, Envelope
from inkreel.schemas.errors import Problem
from inkreel.schemas.events import Event, Remarked, TaskEvent
from inkreel.schemas.tasks import Task, no_such_task

# Given the sender's address, its envelope and the request in it. Raise InkreelError, before emitting, to refuse.
Answerer = Callable[[str, Ask, Any], object]


class Context:
    def __init__(self, state: State, now: float) -> None:
        self.state = state
        self.now = now  # the wall clock, for events
        self.clock = 0.0  # for deadlines: it never goes back, and it stands still while the machine sleeps
        self.decisions = Decisions()
        self.touched: dict[str, None] = {}  # tasks that the machines have yet to hear about
        self.stopping = False
        self.refusing: Problem | None = None

    def advance(self, now: float) -> None:
        passed_s = max(now - self.now, 0.0)
        self.clock += passed_s if passed_s <= limits.MAX_CLOCK_STEP_S else limits.HEARTBEAT_S
        self.now = now

    def emit(self, event: Event) -> None:
        fold(self.state, event, self.now)
        self.decisions.events.append(event)
        if isinstance(event, TaskEvent):
            self.touched[event.task] = None

    def remark(self, task_id: str, remark: str) -> None:
        if task_id and self.state.tasks.get(task_id) is not None:
            self.emit(Remarked(task_id, remark))

    def send(self, address: str, envelope: Envelope) -> None:
        self.decisions.sends.setdefault(address, []).append(envelope)

    def task_in(self, session: str, task_id: str) -> Task:
        task = self.state.tasks.get(task_id)
        if task is None or task.order.session != session:
            raise no_such_task(task_id)
        return task


class Machine:
    """One concern of the core. It does no I/O, reads no clock but the context's, and can be pickled."""

    def answerers(self) -> dict[type, Answerer]:
        return {}

    def recover(self) -> None:
        """A new epoch has begun. Nothing is left but the state."""

    def changed(self, task: Task) -> None:
        """The task has had at least one event since the last call."""

    def tick(self) -> None:
        """Time has passed."""

    def shut_down(self) -> None:
        """The host is stopping. It waits for units that have been sent, and sends no more."""

    def busy(self) -> bool:
        """Whether the host has a reason to stay."""
        return False
