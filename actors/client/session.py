"""One session's way to a workspace: its log and store, and a connection to its host."""

import io
import os
import threading
from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

import msgspec

from inkreel.broker.client import Connection
from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import explain
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import requests
from inkreel.schemas.delivery import Target
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import Name, checked, packed
from inkreel.schemas.submissions import Media, Scheduling
from inkreel.schemas.tasks import Order, Step

T = TypeVar("T")
Steps = Iterable[tuple[str, object]]  # each a kind and its arguments


class HostStarter(Protocol):
    """Starts a host when one is needed, or says why it won't."""

    def on_silence(self, has_new_work: bool, silent_s: float) -> None: ...

    def before_work(self) -> None: ...

    def ensure(self) -> None: ...

    def release(self) -> None: ...


class Session:
    """Thread-safe."""

    def __init__(self, workspace: Workspace, name: str, starter: HostStarter) -> None:
        self.workspace, self.starter = workspace, starter
        self.name: str = checked(name, Name)
        self.store, self.log = Store(workspace), Log.of(workspace)
        self._connection: Connection | None = None
        self._connecting = threading.Lock()

    def close(self) -> None:
        """Accepted tasks go on."""
        if self._connection is not None:
            self._connection.close()
        self.starter.release()

    @property
    def connection(self) -> Connection:
        if self._connection is None:
            with self._connecting:
                self._connection = self._connection or Connection(
                    self.workspace, self.name, self.starter.on_silence, self.starter.before_work
                )
        return self._connection

    def state(self) -> State:
        return State(self.log)

    def submit(
        self, steps: Steps, scheduling: Scheduling, inputs: Sequence[str] = (), target: Target | None = None
    ) -> TaskFuture:
        """One task that runs the steps in turn. It returns at once. `inputs` are the stored files that they read."""
        order = {"inputs": inputs, "target": target, **scheduling, "session": self.name}
        order["steps"] = [Step(kind, packed(args)) for kind, args in steps]
        wait_for_space = bool(order.pop("wait_for_space", False))
        return self.connection.submit(checked(order, Order), wait_for_space=wait_for_space)

    def ask(self, request: requests.AnyRequest, answer: type[T]) -> T:
        valid = checked(request, type(request))
        return msgspec.msgpack.decode(self.connection.ask(valid).result(), type=answer)

    def ingest(self, source: Media) -> str:
        """Copies an input into the workspace, durably, and returns its digest."""
        try:
            if isinstance(source, bytes | bytearray | memoryview):
                return self.store.put(bytes(source))
            if not isinstance(source, str | os.PathLike):
                if isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
                    message = f"An input can't be a {type(source).__name__}."
                    raise InkreelError("invalid", message, "Give a path, bytes or a binary file, or use vectorize.")
                return self.store.ingest(source)
            folder, name = os.path.split(source)
            if folder == str(self.workspace.store):
                self.store.touch(name)
                return name
            with open(source, "rb") as file:  # noqa: PTH123
                return self.store.ingest(file)
        except OSError as error:
            raise explain(error) from None
