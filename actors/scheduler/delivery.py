"""Takes finished results to their canvases."""

import msgspec
from msgspec.structs import replace

from inkreel.actors.scheduler.context import Answerer, Context, Machine
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.actors.scheduler.parts import crashed
from inkreel.actors.scheduler.units import Ending, Unit, Worker
from inkreel.actors.scheduler.writes import CanvasJournal, current
from inkreel.eventlog.fold.delivery import LEGAL
from inkreel.schemas import events, limits, requests
from inkreel.schemas.commits import Deliver, Finding
from inkreel.schemas.delivery import VANISHED, Placement
from inkreel.schemas.envelopes import Ask, Job, PartOrder
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Progress, Task


class Delivery(Machine):
    """It has one unit at a time, which takes whatever is ready for one canvas at the moment that it is sent."""

    def __init__(self, context: Context, dispatch: Dispatch, writes: CanvasJournal) -> None:
        self._context, self._dispatch, self._writes = context, dispatch, writes
        self._pending: dict[str, dict[str, Task]] = {}  # by canvas, in the order of their turns
        self._canvas_of: dict[str, str] = {}
        self._retry_at: dict[str, float] = {}  # for a canvas on which everything is waiting
        self._unit: Unit | None = None
        self._sent: dict[str, Placement] = {}
        self._look_at = 0.0
        self._crashes = 0

    def answerers(self) -> dict[type, Answerer]:
        return {
            requests.Apply: self._apply,
            requests.Recheck: self._recheck,
            requests.Discard: self._discard,
            requests.Report: self._report,
        }

    def changed(self, task: Task) -> None:
        if task.order.target is None and task.placement is None:
            return
        self._route(task)
        self._index(task)
        if task.id in self._canvas_of and task.placement and task.placement.problem is None:
            self._retry_at.pop(self._canvas_of[task.id], None)
            self._send_unit()

    def tick(self) -> None:
        looking = self._context.state.canvases.live and self._context.clock >= self._look_at
        if looking or self._due() or self._writes.orphaned():
            self._send_unit()

    def busy(self) -> bool:
        """A host stays for a result that waits on an editor, but not for ever: a draft can outlive its editor."""
        since = self._context.now - limits.DELIVERY_PATIENCE_S
        return any(task.updated_at > since for tasks in self._pending.values() for task in tasks.values())

    def _route(self, task: Task) -> None:
        """A first result becomes pending, and so does a restart's, unless the user has had the last word."""
        if task.execution != "generated" or task.delivery not in ("none", "pending", "conflict"):
            return
        placement, shown = task.placement, task.shown
        if placement and (placement.shown.reel == task.reel or placement.vanished or self._writes.involves(task.id)):
            return
        if shown and shown.reel == task.reel and (target := placement.target if placement else task.order.target):
            self._context.emit(events.Routed(task.id, target, shown))

    def _index(self, task: Task) -> None:
        canvas = task.placement.target.canvas if task.placement and task.awaits_delivery else None
        if (was := self._canvas_of.get(task.id)) is not None and was != canvas:
            del self._pending[was][task.id], self._canvas_of[task.id]
            if not self._pending[was]:
                del self._pending[was]
                self._retry_at.pop(was, None)
        if canvas is not None:
            self._canvas_of[task.id] = canvas
            self._pending.setdefault(canvas, {})[task.id] = task

    def _due(self) -> str | None:
        clock = self._context.clock
        return next((canvas for canvas in self._pending if self._retry_at.get(canvas, 0.0) <= clock), None)

    def _send_unit(self) -> None:
        if self._unit is None:
            self._unit = Unit("/delivery", Job("deliver"), self, float(self._context.state.host.position))
            self._dispatch.enqueue(self._unit)

    def starting(self, unit: Unit, worker: Worker) -> None:
        self._sent = {}
        if (canvas := self._due()) is not None:
            tasks = self._pending[canvas] = self._pending.pop(canvas)  # to the back of the line
            # Untried ones go first, so that all of a long line behind a draft learn the reason.
            ready = sorted(tasks.values(), key=lambda task: task.settled)[: limits.MAX_RESULTS_PER_WRITE]
            self._sent = {task.id: task.placement for task in ready if task.placement}
        # Looking can wait until no client is waiting for this unit.
        if look := self._context.clock >= self._look_at and all(placement.problem for placement in self._sent.values()):
            self._look_at = self._context.clock + limits.LOOK_S
        unit.job = replace(unit.job, args=msgspec.msgpack.encode(Deliver(tuple(self._sent), look)))

    def progressed(self, unit: Unit, progress: Progress) -> None:
        """A delivery reports none."""

    def delegated(self, unit: Unit, part: PartOrder) -> None:
        """A delivery has no parts."""

    def ended(self, unit: Unit, ending: Ending) -> None:
        self._unit = None
        self._crashes = self._crashes + 1 if ending.blamed else 0
        wrote = ending.how == "result" and self._writes.finished(by="")
        if ending.how == "failed" or self._crashes >= limits.MAX_CRASHES:
            self._crashes, problem = 0, ending.finish.problem or crashed("The delivery")
            for task_id, placement in self._sent.items():
                self._found(Finding(task_id, placement.attempt, "conflict", problem))
        for task_id in self._sent:
            if task := self._context.state.tasks.get(task_id):
                self._index(task)
        if self._sent and not wrote:
            canvas = next(iter(self._sent.values())).target.canvas
            if canvas in self._pending and all(task.settled for task in self._pending[canvas].values()):
                self._retry_at[canvas] = self._context.clock + limits.DELIVERY_RETRY_S
        if self._due():
            self._send_unit()

    def _report(self, sender: str, ask: Ask, request: requests.Report) -> None:
        for finding in request.findings:
            self._found(finding)

    def _found(self, finding: Finding) -> None:
        task = current(self._context.state, finding.task, finding.attempt)
        if task is None or task.placement is None:
            return
        emit, pending = self._context.emit, task.delivery == "pending"
        if finding.state == "present" and (pending or task.placement.vanished):
            emit(events.Delivered(task.id, "applied"))
        elif finding.state == "vanished" and task.delivery == "applied":
            emit(events.Delivered(task.id, "conflict", VANISHED))
        elif finding.state == "conflict" and pending:
            emit(events.Delivered(task.id, "conflict", finding.problem))
        elif finding.state == "waiting" and pending and finding.problem != task.placement.problem:
            emit(events.Delivered(task.id, "pending", finding.problem))

    def _apply(self, sender: str, ask: Ask, request: requests.Apply) -> None:
        task = self._context.task_in(request.session, request.task)
        if task.execution != "generated" or task.reel != request.shown.reel:
            raise InkreelError("wrong_state", f"Task {task.id} has no finished result to apply.", "Wait for it.")
        if task.delivery == "discarded":
            raise InkreelError("wrong_state", f"The result of task {task.id} was discarded.", "Trace it again.")
        if self._writes.involves(task.id):
            if task.delivery == "pending" and task.placement and task.placement.target == request.target:
                return
            raise _being_written(task)
        self._context.emit(events.Routed(task.id, request.target, request.shown))

    def _recheck(self, sender: str, ask: Ask, request: requests.Recheck) -> None:
        task = self._context.task_in(request.session, request.task)
        if task.awaits_delivery and task.settled:
            self._context.emit(events.Delivered(task.id, "pending"))

    def _discard(self, sender: str, ask: Ask, request: requests.Discard) -> None:
        task = self._context.task_in(request.session, request.task)
        if self._writes.involves(task.id):
            raise _being_written(task)
        if task.delivery in LEGAL["discarded"]:
            self._context.emit(events.Delivered(task.id, "discarded"))
        elif task.delivery == "applied":
            raise InkreelError("wrong_state", f"The result of task {task.id} is on its canvas.", "Undo it first.")
        elif task.delivery == "none":
            remedy = "" if task.ended else "`ops cancel` stops it."
            raise InkreelError("wrong_state", f"Task {task.id} has no result that waits for a canvas.", remedy)


def _being_written(task: Task) -> InkreelError:
    return InkreelError("wrong_state", f"The result of task {task.id} is being written right now.", "Try again.")
