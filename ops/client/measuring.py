"""How closely results match their sources."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import digest_file, printable
from inkreel.ops.client.base import BaseClient, PathLike
from inkreel.ops.client.tracing import destination_at
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked, invalid

if TYPE_CHECKING:
    from inkreel.schemas.fidelity import Fidelity

_SINGLE_PANEL_PX, _BATCH_PANEL_PX = 600, 280


class Reported(NamedTuple):
    future: TaskFuture  # of the picture
    figures: dict[str, "Fidelity"]  # by task, the worst first


class MeasuringClient(BaseClient):
    def fidelity(self, task_id: str, *, moments: int = 4, panel: int | None = None, **how: Any) -> TaskFuture:
        """Measures a trace, which need not have finished yet. The result has the fields of `Fidelity`.

        With a `panel` size, each moment's `strip` names a PNG in `store`: source, result and error side by side.
        """
        from inkreel.schemas.fidelity import Measure

        job = checked({"moments": moments, "panel": panel}, Measure)
        how = {"label": self.task(task_id).order.label, "listed": False} | how
        return self.submit("measure", job, after=task_id, **how)

    def report(self, task_ids: Sequence[str], output: PathLike | None = None, *, force: bool = False) -> Reported:
        """Waits for the figures, then has the picture drawn. Without an `output`, `read_output` gives the PNG."""
        from inkreel.schemas.fidelity import Entry, Fidelity, Report

        tasks = {task_id: self.task(task_id) for task_id in task_ids}
        if not tasks:
            raise invalid("a report needs at least one task")
        sources = {digest for task in tasks.values() for digest in task.order.inputs}
        if output and Path(output).is_file() and digest_file(Path(output)) in sources:
            raise InkreelError("output_is_input", f"{printable(output)} is an input.", "Choose another output.")
        panel = _SINGLE_PANEL_PX if len(tasks) == 1 else _BATCH_PANEL_PX
        futures = {task_id: self.fidelity(task_id, panel=panel, wait_for_space=True) for task_id in tasks}
        try:
            measured = {task_id: checked(future.result(), Fidelity) for task_id, future in futures.items()}
        finally:
            self.cancel_all(futures.values())
        figures = dict(sorted(measured.items(), key=lambda pair: min(moment.psnr for moment in pair[1].moments)))
        entries = [Entry(tasks[task_id].order.label, one) for task_id, one in figures.items()]
        shown = tuple(entries[: limits.MAX_REPORT_ENTRIES])
        job = Report(shown, len(entries) - len(shown), destination_at(output, None, force) if output else None)
        strips = [moment.strip for entry in shown for moment in entry.fidelity.moments]
        return Reported(self.submit("report", job, inputs=strips, label="report", listed=False), figures)
