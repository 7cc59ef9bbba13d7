"""Moves tasks through their steps: what starts when, and what each ending means."""

from msgspec.structs import replace

from inkreel.actors.scheduler.attempt import Attempt
from inkreel.actors.scheduler.context import Answerer, Context, Machine
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.actors.scheduler.parts import crashed
from inkreel.actors.scheduler.units import Ending
from inkreel.schemas import events, limits
from inkreel.schemas.cleaning import TIMED_CLEANING
from inkreel.schemas.envelopes import Ask, Need
from inkreel.schemas.errors import Problem
from inkreel.schemas.kinds import POOL, role_of
from inkreel.schemas.requests import Enlarge, GetBreadth
from inkreel.schemas.tasks import ACTIVE, Intent, Product, Task

_NO_CAUSE = Problem("internal", "A worker failed without saying why.")


def can_be_held(task: Task) -> bool:
    """A paused queue stops computing. Its session can still edit canvases, clean, and look at things."""
    return task.order.listed and role_of(task.order.steps[0].kind) not in ("committer", "cleaner")


class Execution(Machine):
    def __init__(self, context: Context, dispatch: Dispatch) -> None:
        self._context, self._dispatch = context, dispatch
        self.attempts: dict[str, Attempt] = {}
        self._waiting_for: dict[str, dict[str, None]] = {}  # from a task to those that it holds up
        self._superseded: dict[str, str] = {}  # from a task to the one that it supersedes, until that has stopped
        self._needs: dict[str, Need] = {}
        self._suspects: set[str] = set()

    def answerers(self) -> dict[type, Answerer]:
        return {Enlarge: self._enlarge, GetBreadth: self._breadth}

    def recover(self) -> None:
        for task in list(self._context.state.tasks.live.values()):
            if task.execution in ACTIVE:
                self._interrupt(task, 0.0, "The scheduler stopped while it ran.")
            self._context.touched[task.id] = None

    def changed(self, task: Task) -> None:
        if task.id not in self.attempts:
            self._advance(task)
        if task.id in self._waiting_for and (task.ended or task.reel):
            self._context.touched.update(self._waiting_for.pop(task.id))

    def shut_down(self) -> None:
        for attempt in list(self.attempts.values()):
            attempt.cancel()

    def busy(self) -> bool:
        return any(attempt.task.order != TIMED_CLEANING for attempt in self.attempts.values())

    def follow(self, task: Task, superseded: Task) -> None:
        """The older task may be writing the very file that the newer will."""
        waiting = superseded.id not in self.attempts  # perhaps for one that it superseded in turn
        self._superseded[task.id] = self._superseded.get(superseded.id, superseded.id) if waiting else superseded.id

    def stop(self, task: Task, intent: Intent, reason: str = "") -> None:
        attempt = self.attempts.get(task.id)
        if attempt is not None and attempt.under_way:
            self._context.emit(events.Stopping(task.id, intent, reason))
            attempt.cancel()
            return
        if attempt is not None:
            self._dispatch.cancel(self.attempts.pop(task.id).lead)
        self._carry_out(task, intent, 0.0, reason)

    def _enlarge(self, sender: str, ask: Ask, request: Enlarge) -> int:
        attempt = self.attempts.get(ask.task_id.partition("/")[0])
        if attempt is None or attempt.lead.id != ask.task_id:
            return 0
        self._needs[attempt.task.id] = need = Need(request.item_bytes, request.stream)
        return attempt.lead.job.window if self._dispatch.enlarge(attempt.lead, need) else 0

    def _breadth(self, sender: str, ask: Ask, request: GetBreadth) -> int:
        return sum(worker.threads for worker in self._dispatch.workers.values() if worker.standing.role == POOL)

    def _advance(self, task: Task) -> None:
        context = self._context
        if task.ended or task.execution == "paused":
            self._needs.pop(task.id, None)
            self._superseded.pop(task.id, None)
            self._suspects.discard(task.id)
        elif task.execution == "interrupted":
            if task.crashes >= limits.MAX_CRASHES:
                self._fail(task, 0.0, crashed("It"))
            elif not context.stopping:
                context.emit(events.Requeued(task.id, "It is safe to repeat."))
        elif context.stopping or (task.order.session in context.state.host.held_sessions and can_be_held(task)):
            if task.execution in ACTIVE:
                context.emit(events.Returned(task.id, 0.0, "Its next step waits."))
        elif self._may_begin(task):
            need, alone = self._needs.get(task.id), task.id in self._suspects
            self.attempts[task.id] = Attempt(context, self._dispatch, task, self._attempt_ended, need, alone)

    def _may_begin(self, task: Task) -> bool:
        if (older := self._superseded.get(task.id)) and (attempt := self.attempts.get(older)) and attempt.task.stopping:
            self._waiting_for.setdefault(older, {})[task.id] = None
            return False
        if task.order.after is None or task.inherited is not None:
            return True
        if (earlier := self._context.state.tasks.get(task.order.after)) is None:
            message = f"The task that it waited for, {task.order.after}, is no longer kept."
            self._fail(task, 0.0, Problem("dependency_failed", message, "Submit both again."))
            return False
        # A reel that the earlier task only inherited is not its result.
        if earlier.execution == "generated" or any(product.reel for product in earlier.products):
            last = earlier.products[-1]
            self._context.emit(events.Inherited(task.id, Product(last.value, last.stored_value, earlier.reel)))
            return True
        if earlier.ended:
            message = f"The task that it waited for, {earlier.id}, has no result: it ended as {earlier.execution}."
            self._fail(task, 0.0, Problem("dependency_failed", message, "Retry that task, then this one."))
        else:
            self._waiting_for.setdefault(earlier.id, {})[task.id] = None
        return False

    def _attempt_ended(self, attempt: Attempt, ending: Ending, cpu_s: float) -> None:
        context, task, finish = self._context, attempt.task, ending.finish
        del self.attempts[task.id]
        context.touched[task.id] = None
        intent = task.stopping
        if ending.suspect or (attempt.lead.alone and ending.how != "result"):
            self._suspects.add(task.id)
        else:
            self._suspects.discard(task.id)
        if ending.how == "died":
            self._interrupt(task, cpu_s, ending.reason, ending.blamed)
        elif intent in ("cancel", "restart"):
            if finish.product and finish.product.written:
                context.emit(events.Placed(task.id, finish.product.written))
            self._carry_out(task, intent, cpu_s)
        elif ending.how == "result":
            self._needs.pop(task.id, None)
            last = len(task.products) + 1 == len(task.order.steps)
            context.emit((events.Generated if last else events.Stepped)(task.id, cpu_s, finish.product or Product()))
            if intent and not last:
                self._carry_out(task, intent, 0.0)
        elif ending.how == "failed":
            self._fail(task, cpu_s, finish.problem or _NO_CAUSE)
        elif ending.how == "returned":
            if finish.need:
                self._needs[task.id] = finish.need
            if task.execution in ACTIVE:
                context.emit(events.Returned(task.id, cpu_s, ending.reason))
            if intent:
                self._carry_out(task, intent, 0.0)
        elif intent == "pause":
            self._carry_out(task, intent, cpu_s)
        else:
            reason = "The queue was paused." if intent else "The host was stopped." if context.stopping else ""
            self._interrupt(task, cpu_s, reason or ending.reason)

    def _interrupt(self, task: Task, cpu_s: float, reason: str, blamed: bool = False) -> None:
        intent = task.stopping
        self._context.emit(events.Interrupted(task.id, cpu_s, task.note if intent == "cancel" else reason, blamed))
        if intent:
            self._carry_out(task, intent, 0.0)

    def _carry_out(self, task: Task, intent: Intent, cpu_s: float, reason: str = "") -> None:
        """With nothing of the task outstanding."""
        emit = self._context.emit
        self._context.touched[task.id] = None
        if intent == "pause":
            emit(events.Paused(task.id, cpu_s))
        elif intent == "cancel":
            emit(events.Canceled(task.id, cpu_s, reason))
        elif intent == "restart":
            if task.execution in ACTIVE:
                emit(events.Interrupted(task.id, cpu_s, "It was restarted."))
            emit(events.Requeued(task.id, "It was restarted.", from_start=True))

    def _fail(self, task: Task, cpu_s: float, problem: Problem) -> None:
        if task.order.label:
            problem = replace(problem, message=f"{task.order.label}: {problem.message}")
        self._context.emit(events.Failed(task.id, cpu_s, problem))
