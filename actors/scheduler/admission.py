"""Whether a submission becomes a task."""

import msgspec

from inkreel.actors.scheduler.context import Context, Machine
from inkreel.actors.scheduler.execution import Execution
from inkreel.eventlog.state import session_key
from inkreel.schemas import events, limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import invalid
from inkreel.schemas.kinds import CATALOGUE
from inkreel.schemas.tasks import Order, Step, Task


class Admission(Machine):
    def __init__(self, context: Context, execution: Execution) -> None:
        self._context, self._execution = context, execution
        self._sizes: dict[str, int] = {}  # of the unfinished tasks
        self._total_bytes = 0

    def changed(self, task: Task) -> None:
        if task.ended:
            self._total_bytes -= self._sizes.pop(task.id, 0)
        elif task.id not in self._sizes:
            self._sizes[task.id] = size_bytes = task.order.size_bytes
            self._total_bytes += size_bytes

    @property
    def size_bytes(self) -> int:
        """Roughly what the unfinished tasks take to hold."""
        return self._total_bytes + limits.KIB * len(self._sizes)

    def admit(self, task_id: str, order: Order) -> Task:
        """The new task, or the one that this submission repeats."""
        state = self._context.state
        earlier_id = state.idempotency_keys.get(session_key(order.session, order.key)) if order.key else None
        if earlier := state.tasks.get(earlier_id or task_id):
            if earlier.order != order:
                taken = f"The key {order.key!r}" if earlier_id else f"The id {task_id}"
                raise InkreelError("key_reused", f"{taken} belongs to a different request.", "Use a new one.")
            return earlier
        self._check_room(order)
        for step in order.steps:
            _check_arguments(step)
        if order.after:
            self._context.task_in(order.session, order.after)
        older_id = state.supersede_keys.get(session_key(order.session, order.supersede)) if order.supersede else None
        self._context.emit(events.Submitted(task_id, order))
        task = state.tasks.live[task_id]
        if older_id and (older := state.tasks.live.get(older_id)) and not older.ended:
            self._execution.stop(older, "cancel", f"Superseded by {task_id}.")
            self._execution.follow(task, older)
        return task

    def readmit(self, task: Task) -> None:
        self.check_newest(task)
        self._check_room(task.order)

    def check_newest(self, task: Task) -> None:
        if task.order.supersede:
            newest = self._context.state.supersede_keys.get(session_key(task.order.session, task.order.supersede))
            if newest != task.id:
                raise InkreelError("superseded", f"Task {task.id} was superseded by {newest}.", "Submit it anew.")

    def _check_room(self, order: Order) -> None:
        if self._context.refusing and order.steps[0].kind != "clean":  # which is how a full disk gets room
            raise InkreelError.of(self._context.refusing)
        unfinished = len(self._sizes)
        if (
            unfinished >= limits.MAX_UNFINISHED_TASKS
            or self._total_bytes + order.size_bytes > limits.MAX_UNFINISHED_BYTES
        ):
            raise InkreelError("queue_full", f"The queue is full, with {unfinished} tasks.", "Wait for some to finish.")


def _check_arguments(step: Step) -> None:
    if kind := CATALOGUE.get(step.kind):
        if kind.args is None:
            raise invalid(f"the kind {step.kind!r} can't be submitted")
        try:
            msgspec.msgpack.decode(step.args, type=kind.args)
        except (ValueError, RecursionError) as error:
            raise invalid(error) from None
