"""The log as protocol 3 events. A subscriber is just a cursor, so a slow one misses nothing and holds up nobody."""

import asyncio
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from inkreel.actors.bridge.replies import encode
from inkreel.actors.client.parts import ClientParts
from inkreel.eventlog.faults import trimmed
from inkreel.eventlog.log import Entry, Log
from inkreel.eventlog.state import State
from inkreel.schemas import events, limits
from inkreel.schemas.envelopes import PROTOCOL
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import DEFAULT_SESSION, Task

_SPACING_EACH_S = 0.001
# Any other event of a task is a notice: it can follow the generation's end, as a delivery does.
_KINDS: dict[type[events.Event], str] = {
    events.Submitted: "accepted",
    events.Requeued: "accepted",
    events.Generated: "result",
    events.Failed: "failed",
    events.Canceled: "canceled",
    **dict.fromkeys((events.Inherited, events.Started, events.Progressed, events.Stepped), "progress"),
    **dict.fromkeys((events.Stopping, events.Paused, events.Interrupted, events.Returned, events.Moved), "progress"),
}


def envelope(kind: str, payload: object, task_id: str = "", generation: int = 0, sequence: int = 0) -> dict[str, Any]:
    head = {"protocol": PROTOCOL, "kind": kind, "taskId": task_id, "generation": generation, "sequence": sequence}
    return head | {"payload": payload}


class Feed:
    def __init__(self, log: Log, connect: Callable[[str], ClientParts], view: Callable[[Task], dict[str, Any]]) -> None:
        self._log, self._connect, self._view = log, connect, view
        self._grown = asyncio.Event()
        self._following: asyncio.Task[None] | None = None
        # Subscribers that keep up ask for the same page, which is then read and encoded once.
        self._page = lru_cache(maxsize=16)(self._encoded_page)
        self.head = self.subscribers = 0

    @contextmanager
    def subscription(self) -> Iterator[None]:
        """The scheduler is asked for hints only while someone listens."""
        self.subscribers += 1
        self._following = self._following or asyncio.create_task(self._follow())
        self._look()
        try:
            yield
        finally:
            self.subscribers -= 1
            if not self.subscribers:
                self._following.cancel()
                self._following = None

    def cursor_of(self, text: str) -> int:
        if not re.fullmatch("[0-9]{1,16}", text) or int(text) > self._log.position():
            raise InkreelError(
                "bad_cursor", "That is no cursor into this log.", "List the tasks, and use their cursor."
            )
        if (first := self._log.first()) > 1 and int(text) < first:
            raise trimmed(first)
        return int(text)

    async def past(self, cursor: int) -> int:
        """Waits until the log has more than this."""
        while self.head <= cursor:
            await self._grown.wait()
        return self.head

    async def next_page(self, session: str, cursor: int) -> tuple[str | None, int]:
        """A JSON list of events unless there are none for this session, and the cursor after them."""
        end = min(await self.past(cursor), cursor + limits.EVENT_PAGE)
        return self._page(session, cursor, end), end

    def read(self, session: str, cursor: int, end: int) -> list[dict[str, Any]]:
        """An event's sequence is its position in the log. The task that comes with it is as it is now."""
        state = State(self._log)

        @cache
        def find(task_id: str) -> tuple[Task, dict[str, Any]] | None:
            task = state.tasks.get(task_id)
            return (task, self._view(task)) if task and task.order.session == session and task.order.listed else None

        made = (_envelope_of(entry, session, find) for entry in islice(self._log.read(cursor), end - cursor))
        return [one for one in made if one]

    def _encoded_page(self, session: str, cursor: int, end: int) -> str | None:
        page = self.read(session, cursor, end)
        return encode(page) if page else None

    def _look(self) -> None:
        if (position := self._log.position()) > self.head:
            self.head = position
            self._grown.set()
            self._grown.clear()

    async def _follow(self) -> None:
        loop, hint = asyncio.get_running_loop(), asyncio.Event()

        def on_growth() -> None:
            if not hint.is_set():
                loop.call_soon_threadsafe(hint.set)

        client = self._connect(DEFAULT_SESSION)
        try:
            client.session.connection.follow(on_growth)
            while True:
                with suppress(TimeoutError):  # a hint may be lost
                    async with asyncio.timeout(limits.HEARTBEAT_S):
                        await hint.wait()
                hint.clear()
                self._look()
                least_s, most_s = limits.EVENT_SPACING_S
                await asyncio.sleep(min(least_s + self.subscribers * _SPACING_EACH_S, most_s))
        finally:
            client.session.close()


def _envelope_of(
    entry: Entry, session: str, find: Callable[[str], tuple[Task, dict[str, Any]] | None]
) -> dict[str, Any] | None:
    position, time, event = entry
    payload: dict[str, Any] = {"event": _name_of(type(event)), "time": time}
    if isinstance(event, events.QueueHeld) and event.session == session:
        return envelope("notice", payload | {"paused": event.held}, sequence=position)
    if isinstance(event, events.Forgotten) and event.tasks:
        # It names no task, because nothing says any more whose they were.
        return envelope("notice", payload, sequence=position)
    if not isinstance(event, events.TaskEvent) or isinstance(event, events.Remarked) or not (found := find(event.task)):
        return None
    task, payload["task"] = found
    if isinstance(event, events.Progressed):
        payload |= {"done": event.progress.done, "total": event.progress.total}
    if problem := getattr(event, "problem", None):
        payload["problem"] = problem
    generation = 1 + bisect_right(task.requeued_at, position)
    return envelope(_KINDS.get(type(event), "notice"), payload, task.id, generation, position)


@cache
def _name_of(kind: type) -> str:
    return re.sub("(?<=.)(?=[A-Z])", "_", kind.__name__).lower()
