"""One request, and the table that routes it."""

import inspect
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.replies import decode, explained, refusal, reply
from inkreel.actors.bridge.waiting import hurried, result_of
from inkreel.actors.client.parts import ClientParts
from inkreel.broker.futures import TaskFuture
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import invalid

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., Any])


@dataclass
class Call:
    bridge: Bridge
    client: ClientParts
    request: Request
    content: bytes

    def body(self, kind: type[T]) -> T:
        return decode(self.content.removeprefix(BOM_UTF8).strip() or b"{}", kind)

    def query(self, kind: type[T]) -> T:
        """A name that is repeated, or whose field is a tuple, gives a list."""
        parameters = self.request.query_params
        lists = {field.name for field in msgspec.structs.fields(kind) if field.default == ()}  # type: ignore[arg-type]
        given = {name: parameters.getlist(name) if name in lists else parameters[name] for name in parameters}
        given.pop("session", None)
        try:
            return msgspec.convert(given, kind, strict=False)
        except msgspec.ValidationError as error:
            raise invalid(error) from None

    async def promptly(self, submit: Callable[[], TaskFuture]) -> Any:
        """The result of a chore that someone is waiting to see."""
        return await result_of(await run_in_threadpool(lambda: hurried(self.client, submit())))

    def require_full_access(self) -> None:
        if self.request.state.access.session is not None:
            raise InkreelError("forbidden", "A token for one session can't do that.", "Use the workspace's token.")


class Routes:
    """A handler takes the call and the path's parameters, and returns a response or data for JSON.

    A plain function runs on a thread, where it may block.
    """

    def __init__(self) -> None:
        self._table: list[tuple[str, str, Callable[..., Any]]] = []

    def on(self, method: str, path: str) -> Callable[[Handler], Handler]:
        def register(handler: Handler) -> Handler:
            self._table.append((method, path, handler))
            return handler

        return register

    def bound_to(self, bridge: Bridge) -> list[Route]:
        return [Route(path, _endpoint(bridge, handler), methods=[method]) for method, path, handler in self._table]


def _endpoint(bridge: Bridge, handler: Callable[..., Any]) -> Callable[[Request], Any]:
    def answer_on_thread(call: Call, **parameters: Any) -> Response:
        return _as_response(handler(call, **parameters))

    async def endpoint(request: Request) -> Response:
        try:
            with explained(), bridge.sessions.client(request.state.session) as client:
                call = Call(bridge, client, request, await _content(request) if request.method == "POST" else b"")
                if inspect.iscoroutinefunction(handler):
                    response = _as_response(await handler(call, **request.path_params))
                else:
                    response = await run_in_threadpool(answer_on_thread, call, **request.path_params)
        except InkreelError as error:
            response = refusal(error.problem)
        bridge.responses[response.status_code] += 1
        return response

    return endpoint


def _as_response(answer: object) -> Response:
    return answer if isinstance(answer, Response) else reply(answer)


async def _content(request: Request) -> bytes:
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > limits.MAX_REQUEST_BYTES:
            message = f"A request's JSON may have {limits.MAX_REQUEST_BYTES:,} bytes."
            raise InkreelError("request_too_large", message, "Send files as uploads.")
    return bytes(content)
