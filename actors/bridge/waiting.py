"""Waiting for the host without holding a thread."""

import asyncio
from concurrent.futures import Future
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from inkreel.actors.client.parts import ClientParts
from inkreel.broker.futures import TaskFuture
from inkreel.schemas.errors import InkreelError


def hurried(client: ClientParts, future: TaskFuture) -> TaskFuture:
    """Puts a task ahead of its session's others. It blocks for a moment."""
    task_id = future.id
    with suppress(InkreelError):  # it may have ended already
        client.tasks.move(task_id, "first", None)
    return future


def ending(future: Future[Any]) -> asyncio.Event:
    """Unlike `asyncio.wrap_future`, it leaves the task alone when whoever waits gives up."""
    loop, ended = asyncio.get_running_loop(), asyncio.Event()

    def on_done(_: object) -> None:
        with suppress(RuntimeError):  # the bridge is stopping, and its loop has closed
            loop.call_soon_threadsafe(ended.set)

    future.add_done_callback(on_done)
    return ended


class Watches:
    """One watch for each task, however often it is polled: a watch can't be given up before its task settles."""

    def __init__(self) -> None:
        self._futures: WeakValueDictionary[tuple[str, str], TaskFuture] = WeakValueDictionary()
        self._endings: WeakKeyDictionary[TaskFuture, asyncio.Event] = WeakKeyDictionary()

    def ending(self, client: ClientParts, task_id: str) -> asyncio.Event:
        future = self._futures.get((client.session.name, task_id))
        if future is None or future.done():
            future = self._futures[client.session.name, task_id] = client.tasks.watch(task_id)
            self._endings[future] = ending(future)
        return self._endings[future]


async def result_of(future: Future[Any]) -> Any:
    await ending(future).wait()
    return future.result()
