"""Placing a result later, giving it up, undoing commits, and cleaning."""

import click

from inkreel.ops.cli.canvas import report_commit
from inkreel.ops.cli.common import Call, command, human_size
from inkreel.ops.cli.settings import take_placing, target_options
from inkreel.ops.cli.tasks import report_task
from inkreel.schemas import limits
from inkreel.schemas.commits import Committed
from inkreel.schemas.errors import InkreelError

_DAY_S = 86_400


@command()
@click.argument("task_id", metavar="TASK")
@target_options
def apply(call: Call, task_id: str, **named: object) -> None:
    """Place a result on the canvas that it was meant for, or with --into on another."""
    client, (into, placing) = call.client, take_placing(named, needs_into=False)
    task = client.task(task_id)
    task = client.apply(task_id, client.target(into, **placing) if into else client.retarget(task, **placing))
    report_task(call, task)
    if task.delivery == "conflict":
        raise SystemExit(1)


@command()
@click.argument("task")
def discard(call: Call, task: str) -> None:
    """Give up a result that is not on its canvas."""
    report_task(call, call.client.discard(task))


@command()
@click.argument("commit", metavar="TASK|COMMIT")
def undo(call: Call, commit: str) -> None:
    """Reverse one commit, or take a task's result off its canvas. Later edits stay."""
    _report(call, commit, call.client.undo(commit))


@command()
@click.argument("commit", metavar="TASK|COMMIT")
def redo(call: Call, commit: str) -> None:
    """Make an undone commit again."""
    _report(call, commit, call.client.redo(commit))


def _report(call: Call, commit: str, done: Committed) -> None:
    try:
        task = call.client.task(commit)
    except InkreelError:
        task = None  # a commit is kept for longer than the chore that made it
    if task and task.placement:
        report_task(call, task)
    else:
        report_commit(call, done)


@command()
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@click.option(
    "--keep",
    type=click.FloatRange(0, 1e6),
    default=limits.KEEP_S / _DAY_S,
    metavar="DAYS",
    show_default=True,
    help="Keep finished tasks and undo history for this long.",
)
@click.option(
    "--grace",
    type=click.FloatRange(0, 1e9),
    default=limits.GRACE_S,
    metavar="S",
    show_default=True,
    help="Delete a file only once it has been unneeded for this long.",
)
def clean(call: Call, dry_run: bool, keep: float, grace: float) -> None:
    """Free what no task, canvas or undo needs. A running host also does this once an hour."""
    done = call.client.clean(dry_run=dry_run, keep_s=keep * _DAY_S, grace_s=grace)
    forgot, deleted = ("Would forget", "Would delete") if dry_run else ("Forgot", "Deleted")
    lines = [
        f"{forgot} {done.forgotten_tasks} tasks, {done.forgotten_commits} commits and {done.trimmed_events} events.",
        f"{deleted} {done.deleted_files} files, {human_size(done.deleted_bytes)}.",
        *(f"  {path}" for path in done.deleted if dry_run),
        f"{done.waiting_files} unneeded files, {human_size(done.waiting_bytes)}, wait for a later round: "
        "they are in their grace period, or were used in the last few minutes.",
        f"Tasks keep {human_size(done.kept_bytes)}.",
        *(f"{path} can't be read, so the media that it might name stays." for path in done.unreadable),
    ]
    call.report(done, "\n".join(lines))
