"""The two WebSockets: a session's events, and the host as a protocol 3 worker."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any

from starlette.routing import WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.feed import envelope
from inkreel.actors.bridge.remote import Remote
from inkreel.actors.bridge.replies import encode
from inkreel.schemas.errors import InkreelError

_SUBPROTOCOL = "inkreel"
_POLICY_VIOLATION = 1008


def socket_routes(bridge: Bridge) -> list[WebSocketRoute]:
    return [_route("/api/events", bridge, _events), _route("/api/worker", bridge, _worker)]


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

    async def notice_closing() -> None:
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass

    await _first_of(send(), notice_closing())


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
