"""The WebSockets: a session's events, the host as a protocol 3 worker, and changes to a canvas."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from inkreel.actors.bridge.api.canvases import stamp_of
from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.feed import envelope
from inkreel.actors.bridge.remote import Remote
from inkreel.actors.bridge.replies import encode
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

_SUBPROTOCOL = "inkreel"
_POLICY_VIOLATION = 1008


def socket_routes(bridge: Bridge) -> list[WebSocketRoute]:
    return [
        _route("/api/events", bridge, _events),
        _route("/api/worker", bridge, _worker),
        _route("/api/canvas/changes", bridge, _changes),
    ]


def _route(path: str, bridge: Bridge, talk: Callable[[Bridge, WebSocket], Awaitable[None]]) -> WebSocketRoute:
    async def endpoint(socket: WebSocket) -> None:
        await socket.accept(_SUBPROTOCOL if _SUBPROTOCOL in socket.scope["subprotocols"] else None)
        with bridge.feed.subscription(), suppress(WebSocketDisconnect, TimeoutError):
            try:
                async with asyncio.timeout(min(socket.state.access.expires_at - time.time(), 1e9)):
                    await talk(bridge, socket)
            except InkreelError as error:
                await socket.send_text(encode(envelope("refused", error.problem)))
                await socket.close(_POLICY_VIOLATION)

    return WebSocketRoute(path, endpoint)


async def _events(bridge: Bridge, socket: WebSocket) -> None:
    feed, session = bridge.feed, socket.state.session
    start = feed.cursor_of(socket.query_params.get("cursor", str(feed.head)))

    async def send() -> None:
        cursor = start
        await socket.send_text(encode([envelope("hello", {"session": session}, sequence=feed.head)]))
        while True:
            page, cursor = await feed.next_page(session, cursor)
            if page:
                await socket.send_text(page)  # waits while the peer's buffers are full
            if cursor < feed.head:
                await asyncio.sleep(0)  # one that is catching up takes turns with the others

    await _first_of(send(), _closing(socket))


async def _changes(bridge: Bridge, socket: WebSocket) -> None:
    """The file is watched and not the log, because an editor may write it too."""
    path = bridge.folders.resolve(socket.query_params.get("path", ""))

    async def send() -> None:
        told = None
        while True:
            cursor = bridge.feed.head
            if (stamp := stamp_of(path)) != told:
                told = stamp
                await socket.send_text(encode(envelope("notice", {"stamp": stamp}, sequence=cursor)))
            with suppress(TimeoutError):
                await asyncio.wait_for(bridge.feed.past(cursor), limits.HEARTBEAT_S)

    await _first_of(send(), _closing(socket))


async def _closing(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass


async def _worker(bridge: Bridge, socket: WebSocket) -> None:
    with bridge.sessions.client(socket.state.session) as client:
        remote = Remote(bridge, client)

        async def receive() -> None:
            while (message := await socket.receive())["type"] != "websocket.disconnect":
                await remote.obey(message.get("text") or message.get("bytes") or "")

        async def send() -> None:
            while event := await remote.events.get():
                await socket.send_text(encode(event))
            await socket.close()

        try:
            await _first_of(receive(), send())
        finally:
            remote.abandon()


async def _first_of(*coroutines: Coroutine[Any, Any, None]) -> None:
    tasks = [asyncio.create_task(coroutine) for coroutine in coroutines]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        await asyncio.gather(*done)
    finally:
        for task in tasks:
            task.cancel()
