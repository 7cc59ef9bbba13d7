"""Follows a command's tasks to their ends, and reports each one."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec import Struct

from inkreel.actors.client.views import placement_view
from inkreel.broker.futures import TaskFuture
from inkreel.ops.cli.common import Call, as_option, complain, human_size, print_json, safe
from inkreel.ops.cli.inputs import is_stream
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.jobs import Census, OutputSummary
from inkreel.schemas.submissions import Request
from inkreel.schemas.tasks import Task

_PATIENCE_S = 0.3  # before progress is shown


class Item(Struct):
    input: Path | None = None
    output: Path | None = None  # "-" is standard output
    future: TaskFuture | None = None
    task: str | None = None
    result: Any = None
    error: Problem | None = None
    unchanged: bool = False
    to_canvas: bool = False
    delivery: str = "none"
    placement: dict[str, Any] | None = None
    harmless: frozenset[str] = frozenset()  # error codes that mean "skip it"

    @property
    def is_settled(self) -> bool:
        return self.future.done() if self.future else bool(self.error or self.task)


class Batch:
    def __init__(self, call: Call, count: int, detach: bool) -> None:
        self._call, self._count, self._detach = call, count, detach
        self._pending: deque[Item] = deque()
        self._display = ExitStack()
        self._show_progress: Any = None
        self.items: list[Item] = []

    def add(self, item: Item) -> None:
        self.expect([item])
        self.conclude_finished()

    def submit(self, request: Request, source: Path, stream: Path | None = None) -> None:
        """A request for one output. Without a place of its own, that is written to `stream`."""
        planner, item = self._call.client.parts.planner, Item(source, stream)
        try:
            (plan,) = planner.plan(request)
        except InkreelError as error:
            if not error.code.startswith("output_"):
                raise
            item.error = error.problem
        else:
            item.output, item.future = plan.slot.path if plan.slot else stream, planner.start(plan)
        self.add(item)

    def expect(self, items: list[Item]) -> None:
        """They are reported in this order, whichever is submitted first."""
        self._pending += items
        self.items += items

    def conclude_finished(self) -> None:
        while self._pending and self._pending[0].is_settled:
            self._conclude(self._pending.popleft())

    def finish(self) -> None:
        while self._pending:
            if (future := self._pending[0].future) and not self._detach:
                self._wait(future)
            self._conclude(self._pending.popleft())

    def cancel(self) -> None:
        self._call.client.cancel_all(item.future for item in self._pending if item.future)

    def close(self) -> None:
        self._display.close()

    def _wait(self, future: TaskFuture) -> None:
        while True:
            with suppress(TimeoutError):
                future.exception(limits.PROGRESS_S if self._show_progress else _PATIENCE_S)
                return
            self._call.explain_wait()
            if self._show_progress is None and not self._call.quiet and sys.stderr.isatty():
                from inkreel.ops.cli.progress import progress_display

                self._show_progress = self._display.enter_context(progress_display(self._call.client, self._count))
            if self._show_progress:
                with suppress(InkreelError):
                    self._show_progress(future.id, len(self.items) - len(self._pending))

    def _conclude(self, item: Item) -> None:
        try:
            if item.future:
                item.task = item.future.id
                item.result = None if self._detach else item.future.result()
        except InkreelError as error:
            item.error = error.problem
        item.future = None
        if item.error and item.error.code in item.harmless:
            item.error, item.output = None, None
            self._call.say(f"Skipped {item.input}, which is not a picture or a clip.")
        elif item.error:
            complain(item.error)
        elif self._detach:
            if not self._call.as_json:
                click.echo(item.task)
        else:
            if item.output:
                self._announce(item, item.output)
            if item.to_canvas and item.task:
                self._announce_delivery(item, self._call.client.task(item.task))

    def _announce_delivery(self, item: Item, task: Task) -> None:
        item.delivery, item.placement = task.delivery, placement_view(task, as_option)
        if task.placement is None:
            return
        name, problem = f"{task.order.label} (task {task.id})", task.placement.problem
        if problem and task.delivery == "conflict":
            item.error = Problem(problem.code, f"{name} was not placed. {problem.message}", problem.remedy)
            complain(item.error)
        elif problem:
            self._call.say(f"{name} is traced, and will be placed later. {problem}")
        elif not self._call.quiet and not self._call.as_json and not (item.output and is_stream(item.output)):
            click.echo(safe(f"{task.placement.target.canvas}  {task.delivery}  task {task.id}"), file=sys.stdout)
        if task.placement.shown.notice:
            self._call.say(task.placement.shown.notice)

    def _announce(self, item: Item, output: Path) -> None:
        summary = msgspec.convert(item.result, OutputSummary)
        for note in summary.notes:
            self._call.say(f"{output}: {note}" if self._count > 1 else note)
        if summary.file:
            stored = self._call.client.store.verified(summary.file)
            with stored.open("rb") as file, click.open_file(output, "ab") as stream:
                stream.writelines(iter(lambda: file.read(limits.MIB), b""))
        elif not self._call.quiet and not self._call.as_json:
            line = f"{output}  {human_size(summary.size_bytes)}{'  (unchanged)' if item.unchanged else ''}"
            if summary.gzip_bytes:
                line += f"  ({human_size(summary.gzip_bytes)} gzipped)"
            if summary.source_bytes:
                line += f"  from {human_size(summary.source_bytes)}"
            if summary.motion:
                line += f"  {_made_of(summary.motion)}"
            click.echo(safe(line), file=sys.stdout)  # the progress display stands in for sys.stdout while it shows


def _made_of(census: Census) -> str:
    counts = {"object": census.objects, "keyframe": census.keyframes}
    counts |= {"flipbook frame": census.flipbook_frames} if census.flipbook_frames else {}
    return ", ".join(f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in counts.items())


def check_stream(call: Call, output: str | None, possible: bool) -> bool:
    """Whether the output is a stream, which this command writes itself once the file is whole."""
    streamed = output is not None and is_stream(Path(output))
    if streamed and (not possible or (call.as_json and output in ("-", "/dev/stdout"))):
        raise click.UsageError("Standard output, a pipe or a device takes one file, and no --detach or --json.")
    return streamed


@contextmanager
def batch(call: Call, count: int = 1, detach: bool = False) -> Iterator[Batch]:
    """Waits for what was added, and exits with 1 if any of it failed. Ctrl-C cancels."""
    tasks = Batch(call, count, detach)
    try:
        yield tasks
        tasks.finish()
    except KeyboardInterrupt:
        tasks.cancel()
        raise InkreelError("canceled", "Canceled.") from None
    finally:
        tasks.close()
    if call.as_json:
        fields = ("input", "output", "task", "result", "unchanged", "error", "delivery", "placement")
        print_json([{name: getattr(item, name) for name in fields} for item in tasks.items])
    if any(item.error for item in tasks.items):
        raise SystemExit(1)
