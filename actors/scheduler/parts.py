"""The pool units that one running unit has asked for, such as a clip's frames."""

from collections.abc import Callable

from inkreel.actors.scheduler.context import Context
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.actors.scheduler.units import Ending, Unit, Worker
from inkreel.schemas import limits
from inkreel.schemas.envelopes import Finish, Job, Outcome, PartOrder
from inkreel.schemas.errors import Problem
from inkreel.schemas.tasks import Product, Progress


def crashed(what: str) -> Problem:
    message = f"{what} killed its worker {limits.MAX_CRASHES} times."
    return Problem("worker_crashed", message, "See the host's output in the workspace's run/host.log.")


class Parts:
    """It holds at most the lead unit's window of parts, and each outcome until all before it have been collected."""

    def __init__(
        self,
        context: Context,
        dispatch: Dispatch,
        lead: Unit,
        on_drained: Callable[[], None],
        on_progress: Callable[[int], None],
    ) -> None:
        self._context, self._dispatch, self._lead, self._on_drained = context, dispatch, lead, on_drained
        self._on_progress = on_progress
        self._collected = 0
        self._canceled = False
        self._outcomes: dict[int, tuple[Product | None, Problem | None]] = {}
        self._crashes: dict[int, int] = {}
        self._homes: dict[int, Worker] = {}  # by hand
        self.units: dict[int, Unit] = {}
        self.cpu_s = 0.0

    def order(self, part: PartOrder) -> None:
        lead = self._lead
        if part.collected > self._collected:
            self._collected = part.collected
            self._outcomes = {index: kept for index, kept in self._outcomes.items() if index >= part.collected}
        if part.index in self._outcomes:
            self._report(part.index)
        elif self._is_welcome(part):
            job = Job(part.kind, part.args, lead.job.task)
            size_bytes = part.size_bytes + len(part.args)
            unit = Unit(f"{lead.id}/{part.index}", job, self, lead.rank, part.index, size_bytes, stream=lead.stream)
            unit.hand = min(part.hand, lead.job.window)
            if (home := self._homes.get(unit.hand)) and not self._is_taken_by_other_hands(home):
                unit.home, unit.home_until = home, self._context.clock + limits.HOME_S
            self.units[part.index] = unit
            self._dispatch.enqueue(unit)

    def _is_welcome(self, part: PartOrder) -> bool:
        is_new = part.index not in self.units and 0 <= part.index - self._collected < limits.MAX_PARTS_AHEAD
        return is_new and not self._canceled and len(self.units) < self._lead.job.window

    def _is_taken_by_other_hands(self, worker: Worker) -> bool:
        """Two hands that kept to one tracer would leave another idle."""
        return sum(unit.owner is self for unit in worker.units.values()) >= worker.threads

    def cancel(self) -> None:
        self._canceled = True
        self.units = {index: unit for index, unit in self.units.items() if self._dispatch.cancel(unit)}

    def ended(self, unit: Unit, ending: Ending) -> None:
        self.cpu_s += ending.finish.cpu_s
        crashes = self._crashes.pop(unit.index, 0) + ending.blamed
        if ending.how == "died":
            self._context.remark(unit.job.task, f"The outcome of part {unit.index} is unknown. {ending.reason}")
        if self._canceled:
            del self.units[unit.index]
            if not self.units:
                self._on_drained()
        elif ending.how in ("result", "failed") or crashes >= limits.MAX_CRASHES:
            del self.units[unit.index]
            problem = crashed("A frame") if ending.how == "died" else ending.finish.problem
            self._outcomes[unit.index] = ending.finish.product, problem
            self._report(unit.index)
            if (home := self._homes.get(unit.hand)) and home.standing.slots == 1:
                home.kept_for, home.kept_until = self._lead, self._context.clock + limits.RETURN_S
        else:
            unit.home = None
            self._crashes[unit.index] = crashes
            unit.alone |= ending.suspect
            self._dispatch.enqueue(unit)

    def _report(self, index: int) -> None:
        lead = self._lead
        if lead.worker is not None:
            product, problem = self._outcomes[index]
            finish = Finish(product=product, problem=problem)
            outcome = Outcome(task_id=lead.id, generation=lead.generation, sequence=index, payload=finish)
            self._context.send(lead.worker.address, outcome)

    def starting(self, unit: Unit, worker: Worker) -> None:
        """A part leaves no event: it is safe to repeat, and its lead's checkpoints cover it."""
        if unit.hand:
            self._homes[unit.hand] = worker

    def progressed(self, unit: Unit, progress: Progress) -> None:
        """The lead collects its parts in order, so only the one that it waits for can move the task on."""
        if not self._canceled and unit.index == min(self.units):
            self._on_progress(progress.done)

    def delegated(self, unit: Unit, part: PartOrder) -> None:
        """A part has no parts."""
