"""Tools that follow and stop background work."""

import time
from collections import deque
from concurrent import futures
from typing import Annotated, Any

import msgspec

from inkreel.actors.client.views import task_view
from inkreel.actors.planner.pages import pages_of
from inkreel.broker.futures import TaskFuture
from inkreel.ops.mcp.tool import Arguments, Call, Reply, TaskId, about, for_agents, tool
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError, respell
from inkreel.schemas.jobs import OutputSummary
from inkreel.schemas.tasks import Execution, Task

_TICK_S = 0.25
_LEAST_MEASURING_WAIT_S = 5.0
_BOOKKEEPING = ("generation", "sequence", "outcome", "rank", "cpu_s", "submitted_at", "updated_at")


class Waiting(Arguments, frozen=True, kw_only=True):
    wait_s: Annotated[
        float, about("How long to wait for the end. The task goes on either way.", ge=0, le=limits.MAX_AGENT_WAIT_S)
    ] = limits.AGENT_WAIT_S


class WaitTask(Waiting, frozen=True, kw_only=True):
    task: TaskId


class CancelTask(Arguments, frozen=True, kw_only=True):
    task: TaskId


class ListTasks(Arguments, frozen=True, kw_only=True):
    execution: Annotated[Execution, about("Only tasks in this state.")] | None = None
    limit: Annotated[int, about("How many of the newest to list.", ge=1, le=500)] = 20


@tool(read_only=True)
def list_tasks(call: Call, args: ListTasks) -> Reply:
    """Lists tasks, newest first, including those that were started before this conversation."""
    newest = deque((task for task in call.client.tasks() if args.execution in (None, task.execution)), args.limit)
    return Reply({"tasks": [_brief(task) for task in call.client.observed(reversed(newest))]})


@tool(read_only=True)
def wait_task(call: Call, args: WaitTask) -> Reply:
    """Waits for a task, reporting progress, and returns its state. A finished trace comes with its fidelity figures."""
    return follow(call, args.task, args.wait_s)


@tool()
def cancel_task(call: Call, args: CancelTask) -> Reply:
    """Cancels a task that has not finished. To take a finished result off a canvas, use undo."""
    call.client.cancel(args.task)
    return follow(call, args.task, limits.AGENT_WAIT_S)


def follow_submitted(call: Call, future: TaskFuture, wait_s: float) -> Reply:
    """As `follow`. Of a document with several pages it gives the first, and lists them all as `pages`."""
    deadline, pages = time.monotonic() + wait_s, pages_of(future)
    reply = follow(call, future.id, wait_s)
    if len(pages) == 1:
        return reply
    for page in pages:
        _await(call, page, page.id, deadline)
    tasks = [call.client.task(page.id) for page in pages]
    failed = any(task.execution == "failed" for task in tasks)
    return Reply(reply.data | {"pages": [_brief(task) for task in tasks]}, failed=failed)


def follow(call: Call, task_id: str, wait_s: float) -> Reply:
    """The task as it stands once it has settled or the time is up."""
    client, deadline = call.client, time.monotonic() + wait_s
    if not client.task(task_id).settled:
        _await(call, client.watch(task_id), task_id, deadline)
    (task,) = client.observed([client.task(task_id)])
    view = _brief(task)
    if task.execution == "generated":
        view |= _figures(call, task, deadline)
    if task.execution == "paused":
        view["next"] = "Someone has paused it. It goes on when they resume it."
    elif not task.ended or task.delivery == "pending":
        view["next"] = "It goes on in the background. Call wait_task with this id."
    elif task.delivery == "conflict":
        view["next"] = "The result is kept. Call place_result to put it on a canvas."
    return Reply(view, failed=task.execution == "failed")


def outcome(call: Call, future: TaskFuture) -> Any:
    """The result of a chore that is of use to this call alone, and so ends with it."""
    try:
        if not _await(call, future, future.id, time.monotonic() + limits.MAX_AGENT_WAIT_S):
            raise InkreelError("host_busy", "The host did not get to this in time.", "See list_tasks, and try again.")
        return future.result()
    finally:
        future.cancel()


def _await(call: Call, future: TaskFuture, task_id: str, deadline: float) -> bool:
    while not future.done() and (left_s := deadline - time.monotonic()) > 0:
        task = call.client.task(task_id)
        done, total = task.done, task.total
        if task.later:  # a later step counts on from the first, so that progress only rises
            done, total = done + task.later.done, task.later.total and done + task.later.total
        call.progress(done, total, f"Task {task_id} is {task.execution}.")
        futures.wait([future], min(left_s, _TICK_S))
    return future.done()


def _brief(task: Task) -> dict[str, Any]:
    view = task_view(task, for_agents)
    if placement := view["placement"]:
        view["placement"] = {key: value for key, value in placement.items() if value}
    return {key: value for key, value in view.items() if key not in _BOOKKEEPING and value not in (None, "", [])}


def _figures(call: Call, task: Task, deadline: float) -> dict[str, Any]:
    client, figures = call.client, dict[str, Any]()
    for index, step in enumerate(task.order.steps):
        if step.kind == "write" and (notes := msgspec.convert(client.result(task, index), OutputSummary).notes):
            figures["notes"] = [respell(note, for_agents) for note in notes]
    if task.order.steps[0].kind not in ("trace", "fit") or task.reel is None:
        return figures
    # The key lets a later call pick up this same measurement.
    measuring = client.fidelity(task.id, key=f"fidelity-{task.id}-{task.reel}")
    if not _await(call, measuring, task.id, max(deadline, time.monotonic() + _LEAST_MEASURING_WAIT_S)):
        return figures | {"next": "Its fidelity is still being measured. Call wait_task for the figures."}
    try:
        fidelity = measuring.result()
    except InkreelError as error:
        return figures | {"fidelity_error": error.problem}
    return figures | {"fidelity": {key: value for key, value in fidelity.items() if key != "moments"}}
