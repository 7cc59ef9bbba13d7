"""A task as it is asked for over HTTP or a socket, and its way to the client's methods."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct

from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.client import Client
from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.outputs import not_ours, unedited
from inkreel.schemas.fields import Name, TaskId, Text, checked, invalid
from inkreel.schemas.jobs import Probe
from inkreel.schemas.kinds import CATALOGUE
from inkreel.schemas.options import Options


class WebOrder(Struct, frozen=True, forbid_unknown_fields=True):
    kind: Name = "trace"
    upload: str | None = None
    path: str | None = None
    after: TaskId | None = None
    settings: dict[str, Any] = {}
    args: Any = None  # of a registered kind
    output: str | None = None
    force: bool = False
    label: Text | None = None
    key: Name | None = None
    supersede: Name | None = None
    listed: bool = True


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
        }
        future = kinds.get(self._order.kind, self._registered)()
        assert future.id
        return future

    def _trace(self) -> TaskFuture:
        return self._client.trace(self._source, self._output(), force=self._order.force, **self._named())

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

    def _registered(self) -> TaskFuture:
        if self._order.kind in CATALOGUE:  # its raw arguments could name any path or stored file
            raise invalid(f"the kind {self._order.kind!r} can't be submitted here")
        return self._client.submit(self._order.kind, self._order.args, **self._how())

    @cached_property
    def _input(self) -> tuple[Path, str]:
        order = self._order
        if order.upload is not None and order.path is None:
            return self._bridge.uploads.stored(self._client.session, order.upload)
        if order.path is None or order.upload is not None:
            raise invalid("give either `upload` or `path`")
        path = self._bridge.folders.resolve(order.path)
        if path.exists() and not path.is_file():
            raise invalid(f"{order.path} is not a plain file")
        return path, order.path

    @property
    def _source(self) -> Path:
        return self._input[0]

    def _output(self) -> Path | None:
        order = self._order
        if order.output is None:
            return None
        path = self._bridge.folders.resolve(order.output)
        if "frames" not in (order.kind, order.settings.get("format")):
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
        label = self._input[1] if order.label is None and (order.upload or order.path) else order.label
        how = {"label": label, "after": order.after, "key": order.key, "supersede": order.supersede}
        return {name: value for name, value in how.items() if value is not None} | {"listed": order.listed}
