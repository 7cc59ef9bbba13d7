"""Progress on a terminal, read from the log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from inkreel.actors.lib.jit.cache import is_compiling
from inkreel.ops.cli.common import safe
from inkreel.ops.cli.compiling import kernels_done
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Task

_LABEL_CHARACTERS = 32


@contextmanager
def progress_display(client: Client, count: int) -> Iterator[Callable[[str, int], None]]:
    """Yields `show(task_id, finished_count)`."""
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(bar_width=None),
        TextColumn("{task.fields[detail]}", markup=False),
        TimeRemainingColumn(compact=True),
    )
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        overall = progress.add_task("All", total=count, detail="", visible=count > 1)
        rows: dict[tuple[str, int], TaskID] = {}

        def show(task_id: str, finished: int) -> None:
            task = client.task(task_id)
            done, total = (task.later.done, task.later.total) if task.later else (task.done, task.total)
            key = task_id, len(task.products)
            if key not in rows:
                if rows:
                    progress.remove_task(rows.popitem()[1])
                label = safe(task.order.label or task.id)[-_LABEL_CHARACTERS:]
                rows[key] = progress.add_task(label, total=None, completed=done, detail="")
            speed = progress.tasks[-1].speed
            counts = f"{done}/{total or '?'} frames" + (f", {speed:.1f}/s" if speed else "")
            detail = f"{_activity(client, task)} {counts if done else ''}".strip()
            progress.update(rows[key], completed=done, total=total if done else None, detail=detail)
            progress.update(overall, completed=finished, detail=f"{finished}/{count} files")

        yield show


def _activity(client: Client, task: Task) -> str:
    if task.execution not in ("preparing", "running"):
        return "waiting in a paused queue" if client.queue_is_paused() else task.execution
    with suppress(InkreelError):  # only the host needs a cache
        if is_compiling():
            return f"compiling {kernels_done()}"
    if task.products:
        return "writing"
    return "" if task.done else "working"
