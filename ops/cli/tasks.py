"""Listing tasks, waiting for one, and submitting one of a user's own kind."""

from contextlib import suppress
from typing import Any

import click
import msgspec

from inkreel.actors.client.views import task_view
from inkreel.ops.cli.batch import Item, batch
from inkreel.ops.cli.common import Call, as_option, command, human_size
from inkreel.ops.cli.saved import task_named
from inkreel.ops.cli.settings import order_options
from inkreel.schemas.errors import InkreelError, respell
from inkreel.schemas.tasks import Task, why_no_result

_LISTED_COLORS = 16


@command()
@click.option("--all", "unlisted", is_flag=True, help="Include chores such as previews.")
def tasks(call: Call, unlisted: bool) -> None:
    """List this session's tasks, oldest first."""
    found = list(call.client.observed(call.client.tasks(unlisted=unlisted)))
    if call.as_json:
        call.report([task_view(task, as_option) for task in found], "")
        return
    call.report(None, "\n".join(map(summary, found)))
    if not found:
        call.say("There are no tasks.")
    if call.client.queue_is_paused():
        call.say("The queue is paused. `ops resume` lets it go on.")


@command()
@click.argument("saved", metavar="TASK|FILE")
def show(call: Call, saved: str) -> None:
    """Show one task, with its outputs and colours. A file that it wrote stands for it."""
    report_task(call, *call.client.observed([call.client.task(task_named(call.client, saved))]))


@command()
@click.argument("task_id", metavar="TASK")
@click.option("--timeout", type=click.FloatRange(0), metavar="S", help="Give up waiting after this long.")
def wait(call: Call, task_id: str, timeout: float | None) -> None:
    """Wait until a task's outputs are written and its delivery has gone as far as it can."""
    try:
        task = call.client.wait(task_id, timeout)
    except TimeoutError:
        raise InkreelError("timeout", f"Task {task_id} is not finished, and goes on.") from None
    report_task(call, task := next(call.client.observed([task])))
    if task.delivery == "conflict":
        raise SystemExit(1)
    if task.execution != "generated":
        if call.as_json:
            call.say(f"ops: {why_no_result(task)}")
        raise SystemExit(1)


@command()
@click.argument("kind")
@click.argument("arguments", default="null")
@order_options
def submit(call: Call, kind: str, arguments: str, detach: bool, quiet: bool, **how: Any) -> None:
    """Run a task of a kind that `ops start --handlers` registered. ARGUMENTS and the result are JSON."""
    call.quiet = quiet
    try:
        args = msgspec.json.decode(arguments)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(str(error), param_hint="ARGUMENTS") from None
    item = Item(future=call.client.submit(kind, args, **how))
    with batch(call, detach=detach) as tasks:
        tasks.add(item)
    if not detach and not call.as_json:
        call.report(None, msgspec.json.encode(item.result).decode())


def summary(task: Task) -> str:
    progress = f"{task.done}/{task.total or '?'}" if task.done or task.total else ""
    delivery = "" if task.delivery == "none" else task.delivery
    label = " ".join(task.order.label.splitlines())
    return f"{task.id}  {task.execution:11} {delivery:9} {progress:>11}  {task.order.steps[0].kind}  {label}".rstrip()


def report_task(call: Call, task: Task) -> None:
    view = task_view(task, as_option)
    if task.execution == "generated":
        with suppress(InkreelError):  # a large result may have been cleaned away
            view["result"] = call.client.result(task)
    lines = [summary(task), *(f"  {out['path']}  {human_size(out['size_bytes'])}" for out in view["outputs"])]
    if task.order.steps[-1].kind in ("write", "show") and isinstance(result := view.get("result"), dict):
        lines += [f"  {each['color']}  {each['share']:6.1%}" for each in result.get("palette", ())[:_LISTED_COLORS]]
    if task.ended and task.execution != "generated":
        lines.append(f"  {why_no_result(task).spelled(as_option)}")
    elif task.note:
        lines.append(f"  {respell(task.note, as_option)}")
    if placed := view["placement"]:
        lines.append(f"  {placed['canvas']}  page {placed['page']}  node {placed['node']}")
        lines += [f"  {remark}" for remark in (task.placement and task.placement.problem, placed["notice"]) if remark]
    call.report(view, "\n".join(lines))
