"""Plays a protocol 3 worker to one socket. Each `start` becomes a durable task, which outlives the socket."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from starlette.concurrency import run_in_threadpool

from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.feed import envelope
from inkreel.actors.bridge.orders import Submission, WebOrder
from inkreel.actors.bridge.replies import decode, explained
from inkreel.actors.bridge.waiting import ending
from inkreel.actors.client.parts import ClientParts
from inkreel.actors.lib.recent import Recent
from inkreel.broker.futures import TaskFuture
from inkreel.schemas import limits
from inkreel.schemas.envelopes import PROTOCOL
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import Count


class _Versioned(Struct):
    protocol: Any


class Command(Struct, frozen=True, rename="camel"):
    kind: Literal["start", "cancel", "dispose"]
    task_id: Annotated[str, Meta(max_length=128)]
    generation: Count
    sequence: Count
    payload: msgspec.Raw = msgspec.Raw(b"{}")


def decode_command(text: str | bytes) -> Command:
    if decode(text, _Versioned).protocol != PROTOCOL:
        raise InkreelError("protocol_mismatch", f"This host speaks protocol {PROTOCOL}.", "Reload the page.")
    return decode(text, Command)


@dataclass
class _Run:
    start: Command
    sequence: int = 0
    cancel: asyncio.Event = field(default_factory=asyncio.Event)
    job: asyncio.Task[None] | None = None


class Remote:
    """`events` ends with None. It is bounded, so a peer that stops reading is no longer read from."""

    def __init__(self, bridge: Bridge, client: ClientParts) -> None:
        self._bridge, self._client = bridge, client
        self._runs: dict[tuple[str, int], _Run] = {}
        self._newest: Recent[str, int] = Recent()
        self._in_order = asyncio.Lock()  # so that the newer of two starts supersedes the older, and not the reverse
        self.events: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue(limits.SOCKET_CREDIT_TASKS)
        credit = {"tasks": limits.SOCKET_CREDIT_TASKS, "bytes": limits.SOCKET_CREDIT_BYTES}
        self.events.put_nowait(envelope("hello", credit))

    async def obey(self, text: str | bytes) -> None:
        command = decode_command(text)
        if command.kind == "start":
            await self._start(_Run(command))
        elif command.kind == "dispose":
            await asyncio.gather(*(run.job for run in self._runs.values() if run.job))
            await self.events.put(None)
            await asyncio.Event().wait()  # it takes no more commands
        elif run := self._runs.get((command.task_id, command.generation)):
            run.cancel.set()

    def abandon(self) -> None:
        for run in self._runs.values():
            if run.job:
                run.job.cancel()

    async def _start(self, run: _Run) -> None:
        start = run.start
        if (newest := self._newest.get(start.task_id)) is not None and start.generation <= newest:
            return
        self._newest.note(start.task_id, start.generation)
        held_bytes = sum(len(other.start.payload) for other in (run, *self._runs.values()))
        if len(self._runs) >= limits.SOCKET_CREDIT_TASKS or held_bytes > limits.SOCKET_CREDIT_BYTES:
            problem = Problem("queue_full", "It was sent without credit.", "Wait for a task to end.")
            await self._emit(run, "failed", {"ran": False, "problem": problem})
        else:
            self._runs[start.task_id, start.generation] = run
            run.job = asyncio.create_task(self._carry_out(run))

    async def _emit(self, run: _Run, kind: str, payload: object) -> None:
        run.sequence += 1
        await self.events.put(envelope(kind, payload, run.start.task_id, run.start.generation, run.sequence))

    async def _carry_out(self, run: _Run) -> None:
        accepted = False
        try:
            with explained():
                async with self._in_order:
                    submission = Submission(self._bridge, self._client, decode(run.start.payload, WebOrder))
                    future = await run_in_threadpool(submission.submit)
                accepted = True
                await self._emit(run, "accepted", {"task": future.id})
                kind, payload = await self._see_through(run, future)
        except InkreelError as error:
            lost = accepted or error.code in ("host_stopped", "host_silent", "client_closed", "internal")
            kind, payload = "failed", {"problem": error.problem} | ({"outcome": "unknown"} if lost else {"ran": False})
        del self._runs[run.start.task_id, run.start.generation]
        await self._emit(run, kind, payload)

    async def _see_through(self, run: _Run, future: TaskFuture) -> tuple[str, dict[str, Any]]:
        helpers = [asyncio.create_task(self._report(run, future.id)), asyncio.create_task(_cancel(run, future))]
        try:
            await ending(future).wait()
        finally:
            for helper in helpers:
                helper.cancel()
        task = self._client.tasks.get(future.id)
        try:
            return "result", {"value": {"task": task.id, "result": future.result()}}
        except InkreelError as error:
            if not task.ended:
                raise
            kind = "canceled" if task.execution == "canceled" else "failed"
            return kind, {"problem": error.problem, "outcome": task.outcome}

    async def _report(self, run: _Run, task_id: str) -> None:
        cursor = 0
        told: tuple[int, int | None] = (0, None)
        with suppress(InkreelError):
            while True:
                cursor = await self._bridge.feed.past(cursor)
                task = self._client.tasks.get(task_id)
                if (progress := (task.done, task.total)) != told:
                    told = progress
                    await self._emit(run, "progress", {"done": task.done, "total": task.total})


async def _cancel(run: _Run, future: TaskFuture) -> None:
    await run.cancel.wait()
    await asyncio.to_thread(future.cancel)
