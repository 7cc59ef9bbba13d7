"""A task as it is asked for over HTTP or a socket, turned into a request for the planner."""

from typing import Any

from msgspec import Struct

from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.waiting import hurried
from inkreel.actors.client.parts import ClientParts
from inkreel.broker.futures import TaskFuture
from inkreel.schemas import submissions as asked
from inkreel.schemas.fields import Name, TaskId, Text, checked, invalid
from inkreel.schemas.kinds import CATALOGUE
from inkreel.schemas.submissions import Input, Into, Output, Request, Scheduling, Stored


class WebOrder(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Name = "trace"
    upload: str | None = None
    path: str | None = None
    input_of: TaskId | None = None
    after: TaskId | None = None
    settings: dict[str, Any] = {}
    args: Any = None  # of a registered kind
    output: str | None = None
    force: bool = False
    numbered: bool = False
    into: Into | None = None
    label: Text | None = None
    key: Name | None = None
    supersede: Name | None = None
    listed: bool = True
    first: bool = False


class Submission:
    def __init__(self, bridge: Bridge, client: ClientParts, order: WebOrder) -> None:
        self._bridge, self._client, self._order = bridge, client, order
        self._inputs = sum(given is not None for given in (order.upload, order.path, order.input_of))

    def submit(self) -> TaskFuture:
        """Blocks until the task is durable."""
        order = self._order
        if order.into and order.kind != "trace":
            raise invalid("only a trace goes `into` a canvas")
        if request := self._request():
            future = self._client.planner.submit(request)
        elif order.kind == "proof":
            traced = checked(order.after, TaskId)
            future = self._client.inspection.proof(traced, order.settings, supersede=order.supersede)
        elif order.kind in CATALOGUE:  # its raw arguments could name any path or stored file
            raise invalid(f"the kind {order.kind!r} can't be submitted here")
        else:
            future = self._client.session.submit([(order.kind, order.args)], self._scheduling())
        assert future.id
        return hurried(self._client, future) if order.first else future

    def _request(self) -> Request | None:
        """None for a kind that the planner does not know."""
        order, output, scheduling = self._order, self._output(), self._scheduling()
        match order.kind:
            case "trace":
                source = None if order.into and order.into.source and not self._inputs else self._input()
                return asked.TraceRequest(source, order.settings, order.into, output=output, scheduling=scheduling)
            case "export":
                result = order.after or self._input()
                return asked.ExportRequest(result, order.settings, output=output, scheduling=scheduling)
            case "frames":
                return asked.FramesRequest(self._input(), order.settings, output=output, scheduling=scheduling)
            case "poster":
                return asked.PosterRequest(self._input(), order.settings, output=output, scheduling=scheduling)
            case "probe":
                return asked.ProbeRequest(self._input(), scheduling=scheduling)
            case "sound":
                return asked.SoundRequest(checked(order.after, TaskId), scheduling=scheduling)
            case "pack":
                file, scheduling["label"] = self._file()
                return asked.PackRequest(file, output=output, scheduling=scheduling)
            case "unpack":
                file, scheduling["label"] = self._file()
                return asked.UnpackRequest(file, order.output or ".", scheduling=scheduling)
        return None

    def _input(self) -> Input:
        return Input(*self._file())

    def _file(self) -> tuple[str | Stored, str]:
        """The input, and what to call it."""
        order, session = self._order, self._client.session
        if self._inputs != 1:
            raise invalid("give one of `upload`, `path` and `input_of`")
        if order.path is not None:
            return order.path, order.label or order.path
        if order.upload is not None:
            path, name = self._bridge.uploads.stored(session.name, order.upload)
            return Stored(path.name), order.label or name
        earlier = self._client.tasks.get(order.input_of or "").order
        if not earlier.inputs:
            raise invalid(f"task {order.input_of} has no input")
        return Stored(earlier.inputs[0]), order.label or earlier.label

    def _output(self) -> Output | None:
        order = self._order
        if order.output is None:
            return None
        return Output(order.output, order.force, naming="numbered" if order.numbered else "given")

    def _scheduling(self) -> Scheduling:
        order = self._order
        return Scheduling(
            label=order.label or "", after=order.after, key=order.key, supersede=order.supersede, listed=order.listed
        )
