"""Looking at traced results, and measuring how closely they match their sources."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Unpack

from inkreel.actors.client.deliveries import ordered_writing
from inkreel.actors.client.session import Session
from inkreel.actors.client.tasks import Tasks
from inkreel.actors.planner.planner import Planner
from inkreel.actors.planner.slots import Slot
from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.outputs import output_is_input
from inkreel.schemas import limits
from inkreel.schemas.fields import checked, invalid
from inkreel.schemas.options import Value, settings_of
from inkreel.schemas.settings import OutputSettings, Sampling
from inkreel.schemas.submissions import Output, Scheduling

if TYPE_CHECKING:
    from inkreel.schemas.fidelity import Fidelity

_SINGLE_PANEL_PX, _BATCH_PANEL_PX = 600, 280


class Reported(NamedTuple):
    future: TaskFuture  # of the picture
    figures: dict[str, "Fidelity"]  # by task, the worst first


class Inspection:
    def __init__(self, session: Session, tasks: Tasks, planner: Planner) -> None:
        self._session, self._tasks, self._planner = session, tasks, planner

    def render_result(
        self,
        task_id: str,
        *,
        at: Value = None,
        crop: Value = None,
        size: int | None = None,
        background: str | None = None,
    ) -> TaskFuture:
        """A PNG of one frame of a trace, recoloured as it was ordered, for `read_output`. `size` is its longer side."""
        from inkreel.schemas.render import RenderResult

        exact = settings_of(Sampling, {"at": at, "crop": crop})
        view = {"at": exact.at[0] if exact.at else None, "crop": exact.crop, "size": size, "background": background}
        given = {name: value for name, value in view.items() if value is not None}
        job = checked(given | {"recolor": ordered_writing(self._tasks.get(task_id).order).recolor}, RenderResult)
        return self._chore(task_id, "render-result", job, {})

    def fidelity(
        self, task_id: str, *, moments: int = 4, panel: int | None = None, **scheduling: Unpack[Scheduling]
    ) -> TaskFuture:
        """Measures a trace, which need not have finished yet. The result has the fields of `Fidelity`.

        With a `panel` size, each moment's `strip` names a PNG in the store: source, result and error side by side.
        """
        from inkreel.schemas.fidelity import Measure

        return self._chore(task_id, "measure", checked({"moments": moments, "panel": panel}, Measure), scheduling)

    def proof(self, task_id: str, settings: Mapping[str, Value], **scheduling: Unpack[Scheduling]) -> TaskFuture:
        """How a trace will look with these output settings. The result has the fields of `Proofed`."""
        from inkreel.schemas.proofs import Proof

        return self._chore(task_id, "proof", Proof(settings_of(OutputSettings, settings)), scheduling)

    def report(self, task_ids: Sequence[str], output: Output | Slot | None = None) -> Reported:
        """Waits for the figures, then has the picture drawn. Without an `output` the PNG goes to the store."""
        from inkreel.schemas.fidelity import Entry, Fidelity, Report

        tasks = {task_id: self._tasks.get(task_id) for task_id in task_ids}
        if not tasks:
            raise invalid("a report needs at least one task")
        slot = self._planner.report_slot(output) if isinstance(output, Output) else output
        if slot and slot.found in {digest for task in tasks.values() for digest in task.order.inputs}:
            raise output_is_input(slot.path)
        panel = _SINGLE_PANEL_PX if len(tasks) == 1 else _BATCH_PANEL_PX
        futures = {task_id: self.fidelity(task_id, panel=panel, wait_for_space=True) for task_id in tasks}
        try:
            measured = {task_id: checked(future.result(), Fidelity) for task_id, future in futures.items()}
        finally:
            self._tasks.cancel_all(futures.values())
        figures = dict(sorted(measured.items(), key=lambda pair: min(moment.psnr for moment in pair[1].moments)))
        entries = [Entry(tasks[task_id].order.label, one) for task_id, one in figures.items()]
        shown = tuple(entries[: limits.MAX_REPORT_ENTRIES])
        job = Report(shown, len(entries) - len(shown), slot.destination if slot else None)
        strips = [moment.strip for entry in shown for moment in entry.fidelity.moments if moment.strip]
        return Reported(self._session.submit([("report", job)], {"label": "report", "listed": False}, strips), figures)

    def _chore(self, task_id: str, kind: str, job: object, scheduling: Scheduling) -> TaskFuture:
        label = self._tasks.get(task_id).order.label
        return self._session.submit([(kind, job)], {"label": label, "listed": False, **scheduling, "after": task_id})
