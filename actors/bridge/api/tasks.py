"""Submitting, listing and controlling tasks."""

import asyncio
from contextlib import suppress
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.actors.bridge.api.canvases import reachable_commit
from inkreel.actors.bridge.orders import Submission, WebOrder
from inkreel.actors.bridge.replies import reply
from inkreel.actors.bridge.waiting import ending
from inkreel.actors.planner.pages import pages_of
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import TaskId
from inkreel.schemas.requests import Action
from inkreel.schemas.settings import Settings
from inkreel.schemas.submissions import Into
from inkreel.schemas.tasks import Delivery, Execution

routes = Routes()
View = dict[str, Any]


class Patience(Settings, frozen=True):
    wait: Annotated[float, Meta(ge=0, le=3600)] = 0  # seconds


class Filter(Settings, frozen=True):
    execution: tuple[Execution, ...] = ()
    delivery: tuple[Delivery, ...] = ()
    unlisted: bool = False


class Place(Settings, frozen=True):
    place: Literal["first", "last", "before"] = "first"
    other: TaskId | None = None


class Apply(Settings, frozen=True):
    into: Into | None = None


class Cursor(Settings, frozen=True):
    cursor: str = "0"


@routes.on("POST", "/api/tasks")
async def submit(call: Call) -> Response:
    wait_s = call.query(Patience).wait
    future = await run_in_threadpool(Submission(call.bridge, call.client, call.body(WebOrder)).submit)
    await _wait(ending(future), wait_s)
    pages = [page.id for page in pages_of(future)]
    return reply(_in_full(call, future.id) | ({"pages": pages} if len(pages) > 1 else {}), 201)


@routes.on("GET", "/api/tasks")
def list_tasks(call: Call) -> View:
    wanted = call.query(Filter)
    cursor = call.bridge.log.position()  # read first, so that the events from here on cover whatever the list missed
    tasks = [
        call.bridge.view(task)
        for task in call.client.tasks.all(unlisted=wanted.unlisted)
        if task.execution in (wanted.execution or [task.execution])
        and task.delivery in (wanted.delivery or [task.delivery])
    ]
    return {"cursor": cursor, "queue_paused": call.client.tasks.queue_is_paused(), "tasks": tasks}


@routes.on("GET", "/api/tasks/{task_id}")
async def show(call: Call, task_id: str) -> View:
    if wait_s := call.query(Patience).wait:
        await _wait(call.bridge.watches.ending(call.client, task_id), wait_s)
    return _in_full(call, task_id)


@routes.on("POST", "/api/tasks/{task_id}/move")
def move(call: Call, task_id: str) -> View:
    to = call.body(Place)
    return call.bridge.view(call.client.tasks.move(task_id, to.place, to.other))


@routes.on("POST", "/api/tasks/{task_id}/apply")
def apply(call: Call, task_id: str) -> View:
    task, into = call.client.tasks.get(task_id), call.body(Apply).into
    if task.placement and not into:
        call.bridge.folders.resolve(task.placement.target.canvas)
    return call.bridge.view(call.client.deliveries.apply(task_id, call.client.planner.target(into) if into else None))


@routes.on("POST", "/api/tasks/{task_id}/discard")
def discard(call: Call, task_id: str) -> View:
    return call.bridge.view(call.client.deliveries.discard(task_id))


@routes.on("POST", "/api/tasks/{task_id}/undo")
def undo(call: Call, task_id: str) -> View:
    call.client.canvases.undo(reachable_commit(call, task_id), key=None)
    return call.bridge.view(call.client.tasks.get(task_id))


@routes.on("POST", "/api/tasks/{task_id}/{action}")
def control(call: Call, task_id: str, action: Action) -> View:
    if action not in get_args(Action):
        raise InkreelError("not_found", "A task has no such action.", "docs/reference/http.md lists them.")
    return call.bridge.view(call.client.tasks.control(task_id, action))


@routes.on("POST", "/api/queue/pause")
def pause_queue(call: Call) -> View:
    call.client.tasks.pause_queue()
    return {"queue_paused": True}


@routes.on("POST", "/api/queue/resume")
def resume_queue(call: Call) -> View:
    call.client.tasks.resume_queue()
    return {"queue_paused": False}


@routes.on("GET", "/api/events")
def events(call: Call) -> View:
    cursor, head = call.bridge.feed.cursor_of(call.query(Cursor).cursor), call.bridge.log.position()
    end = min(head, cursor + 16 * limits.EVENT_PAGE)
    return {"events": call.bridge.feed.read(call.client.session.name, cursor, end), "cursor": end, "more": end < head}


async def _wait(ended: asyncio.Event, wait_s: float) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(wait_s):
            await ended.wait()


def _in_full(call: Call, task_id: str) -> View:
    task = call.client.tasks.get(task_id)
    return call.bridge.view(task) | {
        "result": call.client.tasks.result(task) if task.execution == "generated" else None
    }
