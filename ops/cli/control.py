"""Controlling tasks and the queue."""

import threading

import click

from inkreel.ops.cli.common import Call, command
from inkreel.ops.cli.tasks import report_task
from inkreel.schemas import limits
from inkreel.schemas.requests import Action


def _control(call: Call, task_id: str, action: Action) -> None:
    """Returns once the task has stopped, so that the next command finds it as this one reports it."""
    grown = threading.Event()
    task = call.client.control(task_id, action)
    if task.stopping:
        call.client.connection.follow(grown.set)
    while task.stopping and task.execution != "interrupted":
        grown.wait(limits.HEARTBEAT_S)
        grown.clear()
        task = call.client.task(task_id)
    report_task(call, task)


@command()
@click.argument("task")
def cancel(call: Call, task: str) -> None:
    """Stop a task for good. Its finished frames are kept for a retry."""
    _control(call, task, "cancel")


@command()
@click.argument("task", required=False)
def pause(call: Call, task: str | None) -> None:
    """Checkpoint and hold a task or, without TASK, this session's queue."""
    if task:
        _control(call, task, "pause")
    else:
        call.client.pause_queue()
        call.report({"queue_paused": True}, "The queue is paused.")


@command()
@click.argument("task", required=False)
def resume(call: Call, task: str | None) -> None:
    """Continue a paused task or, without TASK, this session's queue."""
    if task:
        _control(call, task, "resume")
    else:
        call.client.resume_queue()
        call.report({"queue_paused": False}, "The queue goes on.")


@command()
@click.argument("task")
def retry(call: Call, task: str) -> None:
    """Run a failed, canceled or interrupted task again, from its last checkpoint."""
    _control(call, task, "retry")


@command()
@click.argument("task")
def restart(call: Call, task: str) -> None:
    """Run any task again from its beginning."""
    _control(call, task, "restart")


@command()
@click.argument("task")
@click.option("--before", metavar="TASK", help="Put it just ahead of that task.")
@click.option("--last", is_flag=True, help="Put it at the back.")
def move(call: Call, task: str, before: str | None, last: bool) -> None:
    """Put a task at the front of the queue, or elsewhere in it."""
    if before and last:
        raise click.UsageError("Give --before or --last, not both.")
    report_task(call, call.client.move(task, "before" if before else "last" if last else "first", before))
