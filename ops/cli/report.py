"""`ops report`, and the `--report` of `ops trace`."""

import os
from collections.abc import Sequence
from pathlib import Path

import click

from inkreel.eventlog.files import printable
from inkreel.ops.cli.batch import Batch, Item
from inkreel.ops.cli.common import Call, command, human_size
from inkreel.ops.cli.saved import task_named
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.submissions import Output


@command()
@click.argument("saved", metavar="TASK|FILE...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT.png", help="Also draw source, result and error side by side.")
def report(call: Call, saved: tuple[str, ...], output: str | None) -> None:
    """Measure traced results against their sources, the worst first. A file that a task wrote stands for it."""
    task_ids = [task_named(call.client, word) for word in saved]
    future, figures = call.client.report(task_ids, _png(output) if output else None, force=True)
    future.result()
    lines = (
        f"{task_id}  PSNR {one.psnr:.1f} dB  SSIM {one.ssim:.3f}  {one.nodes:,} nodes  {human_size(one.size_bytes)}"
        f"  {call.client.task(task_id).order.label}"
        for task_id, one in figures.items()
    )
    call.report(figures, "\n".join(lines))


class TraceReport:
    """Refuses a place that can't be written before anything is traced."""

    def __init__(self, call: Call, named: str, inputs: Sequence[Path], outputs: Sequence[Path], force: bool) -> None:
        self._call = call
        if named:
            self._path = _png(named)
        elif len(outputs) == 1:
            self._path = outputs[0].parent / f"{outputs[0].resolve().stem}.report.png"
        else:
            self._path = Path(os.path.commonpath([output.parent.resolve() for output in outputs]), "report.png")
        if self._path.exists() and any(path.exists() and path.samefile(self._path) for path in inputs):
            message = f"The report {printable(self._path)} is an input."
            raise InkreelError("output_is_input", message, "Name another with --report=OUT.png.")
        self._slot = call.client.parts.planner.report_slot(Output(self._path, force, explicit=bool(named)))

    def add_to(self, tasks: Batch) -> None:
        """Waits for the traces, and reports on those that succeeded."""
        tasks.finish()
        traced = {item.task: item for item in tasks.items if item.task and item.result}
        if not traced:
            return
        picture = Item(output=self._path)
        try:
            picture.future, figures = self._call.client.parts.inspection.report(list(traced), self._slot)
            for task_id, fidelity in figures.items():
                traced[task_id].result["fidelity"] = fidelity
        except InkreelError as error:
            picture.error = error.problem
        tasks.add(picture)


def _png(name: str) -> Path:
    if Path(name).suffix.lower() != ".png":
        raise click.UsageError("A report is a PNG file: give it a name that ends in .png.")
    return Path(name)
