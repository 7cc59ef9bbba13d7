"""A task as it is asked for over HTTP or a socket, and its way to the client's methods."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import asdict

from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.client import Client
from inkreel.actors.bridge.waiting import hurried
from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.outputs import not_ours, unedited
from inkreel.eventlog.state import session_key
from inkreel.schemas.delivery import Target
from inkreel.schemas.fields import Name, TaskId, Text, checked, invalid
from inkreel.schemas.jobs import Probe
from inkreel.schemas.kinds import CATALOGUE
from inkreel.schemas.options import Options


class Into(Struct, frozen=True, forbid_unknown_fields=True):
    canvas: str
    page: str | None = None
    layer: str | None = None
    source: str | None = None
    position: tuple[float, float] | None = None
    width: float | None = None

    def frozen(self, bridge: Bridge, client: Client) -> Target:
        where = asdict(self)
        return client.target(bridge.folders.resolve(where.pop("canvas")), **where)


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
    into: Into | None = None
    label: Text | None = None
    key: Name | None = None
    supersede: Name | None = None
    listed: bool = True
    first: bool = False


class Submission:
    """Only names that have been checked become keywords, so that an order can't choose its session or a path."""

    def __init__(self, bridge: Bridge, client: Client, order: WebOrder) -> None:
        self._bridge, self._client, self._order = bridge, client, order

    def submit(self) -> TaskFuture:
        """Blocks until the task is durable."""
        kinds: dict[str, Callable[[], TaskFuture]] = {
            "trace": self._trace,
            "export": self._export,
            "frames": self._frames,
            "poster": self._poster,
            "probe": self._probe,
            "sound": self._sound,
            "pack": self._pack,
            "unpack": self._unpack,
        }
        if self._order.into and self._order.kind != "trace":
            raise invalid("only a trace goes `into` a canvas")
        future = kinds.get(self._order.kind, self._registered)()
        assert future.id
        return hurried(self._client, future) if self._order.first else future

    def _trace(self) -> TaskFuture:
        order, client, named, output = self._order, self._client, self._named(), self._output()
        source: Path | bytes | None = None if order.into and order.into.source and not self._inputs else self._source
        if order.into:
            named["target"] = target = self._target(order.into)
            if source is None:
                source, named["label"] = client.source_of(target), order.label or order.into.source
        return client.trace(source or b"", output, force=order.force, **named)

    def _target(self, into: Into) -> Target:
        """A repeat must be the very same order, though the canvas may have changed since the first."""
        state, key = self._client.state(), self._order.key
        earlier_id = state.idempotency_keys.get(session_key(self._client.session, key)) if key else None
        target = self._client.task(earlier_id).order.target if earlier_id else None
        if target and (Path(target.canvas), target.position) == (
            self._bridge.folders.resolve(into.canvas),
            into.position,
        ):
            return target
        return into.frozen(self._bridge, self._client)

    def _export(self) -> TaskFuture:
        order = self._order
        if order.after is None:
            return self._client.export_bundle(self._source, self._output(), force=order.force, **self._named())
        return self._client.export(order.after, self._output(), force=order.force, **self._named())

    def _frames(self) -> TaskFuture:
        if (folder := self._output()) is None:
            raise invalid("frames need an `output` folder")
        return self._client.frames(self._source, folder, force=self._order.force, **self._named())

    def _poster(self) -> TaskFuture:
        return self._client.poster(self._source, self._output(), **self._named())

    def _probe(self) -> TaskFuture:
        digest = self._client.ingest(self._source)
        return self._client.submit("probe", Probe(digest), inputs=[digest], **self._how())

    def _sound(self) -> TaskFuture:
        label = self._client.task(checked(self._order.after, TaskId)).order.label
        return self._client.submit("sound", {}, **{"label": label} | self._how())

    def _pack(self) -> TaskFuture:
        return self._client.pack_canvas(self._source, self._output(), force=self._order.force, **self._how())

    def _unpack(self) -> TaskFuture:
        return self._client.unpack_canvas(self._source, self._output() or self._bridge.folders.roots[0], **self._how())

    def _registered(self) -> TaskFuture:
        if self._order.kind in CATALOGUE:  # its raw arguments could name any path or stored file
            raise invalid(f"the kind {self._order.kind!r} can't be submitted here")
        return self._client.submit(self._order.kind, self._order.args, **self._how())

    @property
    def _inputs(self) -> int:
        return sum(given is not None for given in (self._order.upload, self._order.path, self._order.input_of))

    @cached_property
    def _input(self) -> tuple[Path, str]:
        """A file, and what to call it."""
        order = self._order
        if self._inputs != 1:
            raise invalid("give one of `upload`, `path` and `input_of`")
        if order.upload is not None:
            return self._bridge.uploads.stored(self._client.session, order.upload)
        if order.path is not None:
            path = self._bridge.folders.resolve(order.path)
            if path.exists() and not path.is_file():
                raise invalid(f"{order.path} is not a plain file")
            return path, order.path
        earlier = self._client.task(order.input_of or "").order
        if not earlier.inputs:
            raise invalid(f"task {order.input_of} has no input")
        return self._bridge.store.path(earlier.inputs[0]), earlier.label

    @property
    def _source(self) -> Path:
        return self._input[0]

    def _output(self) -> Path | None:
        order = self._order
        if order.output is None:
            return None
        path = self._bridge.folders.resolve(order.output)
        if order.kind not in ("frames", "unpack") and order.settings.get("format") != "frames":
            if path.is_dir():
                raise invalid(f"{order.output} is a folder, and only frames go into one")
            if path.exists() and not order.force and not unedited(self._client.state(), path):
                raise not_ours(path)
        return path

    def _named(self) -> dict[str, Any]:
        Options.of(**self._order.settings)
        return self._order.settings | self._how()

    def _how(self) -> dict[str, Any]:
        order = self._order
        label = self._input[1] if order.label is None and self._inputs else order.label
        how = {"label": label, "after": order.after, "key": order.key, "supersede": order.supersede}
        return {name: value for name, value in how.items() if value is not None} | {"listed": order.listed}
