"""One try at one step of a task: its lead unit, and that unit's parts."""

from collections.abc import Callable

from inkreel.actors.scheduler.context import Context
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.actors.scheduler.parts import Parts
from inkreel.actors.scheduler.units import Ending, Unit, Worker
from inkreel.schemas import events, limits
from inkreel.schemas.envelopes import Finish, Job, Need, PartOrder
from inkreel.schemas.kinds import role_of
from inkreel.schemas.tasks import Progress, Task

_FIRST_GRANT = Need(limits.FIRST_GRANT_BYTES)
_HOLD_PIXELS = frozenset({"decoder", "exporter"})


class Attempt:
    __slots__ = ("_context", "_dispatch", "_ending", "_on_end", "_parts", "_reported", "lead", "task")

    def __init__(
        self,
        context: Context,
        dispatch: Dispatch,
        task: Task,
        on_end: Callable[["Attempt", Ending, float], None],
        need: Need | None,
        alone: bool,
    ) -> None:
        """`on_end` gets the lead's ending and the CPU time of all units, once none of them is outstanding."""
        self._context, self._dispatch, self.task, self._on_end = context, dispatch, task, on_end
        self._parts: Parts | None = None
        self._ending: Ending | None = None
        self._reported: Progress | None = None
        number = len(task.products)
        step = task.order.steps[number]
        job = Job(step.kind, step.args, task.id, task.order.label, task.latest, task.reel, task.checkpoint)
        if need is None and role_of(step.kind) in _HOLD_PIXELS:
            need = _FIRST_GRANT
        stream = need is not None and need.stream
        self.lead = Unit(f"{task.id}/{number}", job, self, task.rank, 0, len(step.args), need, stream, alone)
        dispatch.enqueue(self.lead)

    @property
    def under_way(self) -> bool:
        return self.lead.worker is not None or self._ending is not None

    def cancel(self) -> None:
        if self._parts:
            self._parts.cancel()
        if not self._dispatch.cancel(self.lead) and self._ending is None:
            self._ending = Ending("returned", Finish(ran=False), "It had not begun.")
        self._end_when_drained()

    def rerank(self) -> None:
        for unit in (self.lead, *(self._parts.units.values() if self._parts else ())):
            unit.rank = self.task.rank
            if unit.ticket:
                self._dispatch.enqueue(unit)

    def starting(self, unit: Unit, worker: Worker) -> None:
        preparing = unit.need is not None and not self.task.products
        self._context.emit(events.Started(self.task.id, worker.address, worker.offers[unit.job.kind], preparing))

    def progressed(self, unit: Unit, progress: Progress) -> None:
        if progress.done > self.task.furthest and unit.alone and unit.worker is not None:
            unit.alone = unit.worker.exclusive = False  # it has passed the place where it was suspected
        if progress != self._reported:
            self._reported = progress
            self._context.emit(events.Progressed(self.task.id, progress))

    def _part_progressed(self, done: int) -> None:
        """A long part counts on from what its lead has reported, in the same units."""
        if (before := self._reported) and before.total and before.done < done <= before.total:
            self._reported = Progress(done, before.total)
            self._context.emit(events.Progressed(self.task.id, self._reported))

    def delegated(self, unit: Unit, part: PartOrder) -> None:
        if unit.cancel_by is None:
            self._parts = self._parts or Parts(
                self._context, self._dispatch, unit, self._end_when_drained, self._part_progressed
            )
            self._parts.order(part)

    def ended(self, unit: Unit, ending: Ending) -> None:
        self._ending = ending
        if ending.finish.progress:
            self._context.emit(events.Progressed(self.task.id, ending.finish.progress))
        if self._parts:
            self._parts.cancel()
        self._end_when_drained()

    def _end_when_drained(self) -> None:
        ending, parts = self._ending, self._parts
        if ending is not None and not (parts and parts.units):
            if parts or (self.lead.need and ending.how != "result"):
                self._context.decisions.freed.append(self.lead.generation)
            self._on_end(self, ending, ending.finish.cpu_s + (parts.cpu_s if parts else 0.0))
