"""What users may do to a task, and when."""

from inkreel.actors.scheduler.admission import Admission
from inkreel.actors.scheduler.context import Answerer, Context, Machine
from inkreel.actors.scheduler.execution import Execution, can_be_held
from inkreel.schemas import events, requests
from inkreel.schemas.envelopes import Ask
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Task


class Control(Machine):
    """Asking for what is already so succeeds, because a request can arrive twice."""

    def __init__(self, context: Context, execution: Execution, admission: Admission) -> None:
        self._context, self._execution, self._admission = context, execution, admission

    def answerers(self) -> dict[type, Answerer]:
        return {requests.Control: self._control, requests.Move: self._move, requests.HoldQueue: self._hold}

    def _control(self, sender: str, ask: Ask, request: requests.Control) -> None:
        task = self._context.task_in(request.session, request.task)
        if request.action in ("retry", "restart") and request.seen is not None and request.seen < task.rerun_asked:
            return
        actions = {
            "cancel": self._cancel,
            "pause": self._pause,
            "resume": self._resume,
            "retry": self._retry,
            "restart": self._restart,
        }
        actions[request.action](task)

    def _cancel(self, task: Task) -> None:
        if task.execution in ("generated", "failed"):
            raise _wrong_state(task, "canceled")
        if task.execution != "canceled" and task.stopping != "cancel":
            self._execution.stop(task, "cancel")

    def _pause(self, task: Task) -> None:
        if task.ended or task.stopping in ("cancel", "restart"):
            raise _wrong_state(task, "paused")
        if not task.repeatable:
            message = f"Task {task.id} has begun and its kind is not idempotent, so it could not be resumed."
            raise InkreelError("not_pausable", message, "Let it finish, or cancel it.")
        if task.execution != "paused" and task.stopping != "pause":
            self._execution.stop(task, "pause")

    def _resume(self, task: Task) -> None:
        if task.execution == "paused":
            self._context.emit(events.Requeued(task.id, "It was resumed."))
        elif task.stopping == "pause":
            self._execution.stop(task, "hold")
        elif task.ended and task.execution != "generated":
            raise _wrong_state(task, "resumed", "`ops retry` runs it again.")

    def _retry(self, task: Task) -> None:
        if task.execution in ("generated", "paused") or task.stopping == "cancel":
            raise _wrong_state(task, "retried", "`ops resume` continues a paused task, and `ops restart` redoes any.")
        if task.ended:
            self._admission.readmit(task)
            self._context.emit(events.Requeued(task.id, "It was retried."))

    def _restart(self, task: Task) -> None:
        if task.ended:
            self._admission.readmit(task)
        else:
            self._admission.check_newest(task)
        if task.delivery == "discarded":  # that result was given up, and the next one is to be treated as a first
            self._context.emit(events.Delivered(task.id, "none"))
        self._execution.stop(task, "restart")

    def _move(self, sender: str, ask: Ask, request: requests.Move) -> None:
        task = self._context.task_in(request.session, request.task)
        if task.ended:
            raise _wrong_state(task, "moved")
        live = self._context.state.tasks.live.values()
        ranks = [other.rank for other in live if other is not task]
        if request.place == "last":
            rank = self._context.state.host.position + 1.0  # as if it were submitted now
        elif request.place == "first":
            # Ahead of its own session's tasks. Other sessions keep their places.
            rank = _just_before(min(other.rank for other in live if other.order.session == request.session), ranks)
        else:
            rank = _just_before(self._context.task_in(request.session, request.other or "").rank, ranks)
        self._context.emit(events.Moved(task.id, rank))
        if attempt := self._execution.attempts.get(task.id):
            attempt.rerank()

    def _hold(self, sender: str, ask: Ask, request: requests.HoldQueue) -> None:
        self._context.emit(events.QueueHeld(request.session, request.held))
        for task in list(self._context.state.tasks.live.values()):
            if task.order.session != request.session or not can_be_held(task):
                continue
            self._context.touched[task.id] = None
            if request.held and task.id in self._execution.attempts and task.repeatable and not task.stopping:
                self._execution.stop(task, "hold")


def _just_before(rank: float, ranks: list[float]) -> float:
    return (rank + max((other for other in ranks if other < rank), default=rank - 2)) / 2


def _wrong_state(task: Task, verb: str, remedy: str = "") -> InkreelError:
    state = "being stopped" if task.stopping else task.execution
    return InkreelError("wrong_state", f"Task {task.id} is {state}, so it can't be {verb}.", remedy)
