"""Submitting, reading and controlling tasks of any kind."""

import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Self, TypeVar

import msgspec

from inkreel.broker.client import Connection
from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import explain
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.host.launcher import Launcher
from inkreel.schemas import limits, requests
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import Name, checked, packed
from inkreel.schemas.tasks import ACTIVE, DEFAULT_SESSION, Order, Step, Task, no_such_task

if TYPE_CHECKING:
    from inkreel.eventlog.log import Entry

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class BaseClient:
    def __init__(
        self,
        workspace: PathLike | None = None,
        session: str = DEFAULT_SESSION,
        *,
        start_host: bool = True,
        ephemeral: bool = False,
        on_host_start: Callable[[], None] = lambda: None,
    ) -> None:
        """With `ephemeral`, a host that this client starts ends when the client has closed and the work is done."""
        self.workspace = Workspace(workspace)
        self.session: str = checked(session, Name)
        self.store = Store(self.workspace)
        self.log = Log.of(self.workspace)
        self.launcher = Launcher(self.workspace, start_host, ephemeral, on_host_start)
        self._connection: Connection | None = None
        self._connecting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Accepted tasks go on."""
        if self._connection is not None:
            self._connection.close()
        self.launcher.release()

    @property
    def connection(self) -> Connection:
        if self._connection is None:
            with self._connecting:
                self._connection = self._connection or Connection(
                    self.workspace, self.session, self.launcher.on_silence
                )
        return self._connection

    def submit(self, kind: str, args: object = None, **how: Any) -> TaskFuture:
        """Returns at once. `how` is as for `submit_steps`."""
        return self.submit_steps([(kind, args)], **how)

    def submit_steps(
        self, steps: Iterable[tuple[str, object]], *, wait_for_space: bool = False, **how: Any
    ) -> TaskFuture:
        """One task that runs each kind in turn. `how` sets the fields of `Order`: `after`, `key`, `supersede`…"""
        order = {"steps": [Step(kind, packed(args)) for kind, args in steps], "session": self.session}
        return self.connection.submit(checked(how | order, Order), wait_for_space=wait_for_space)

    def ask(self, request: requests.AnyRequest, answer: type[T]) -> T:
        valid = checked(request, type(request))
        return msgspec.msgpack.decode(self.connection.ask(valid).result(), type=answer)

    def ingest(self, source: PathLike | bytes | BinaryIO) -> str:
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

    # These read the log, and need no host.

    def state(self) -> State:
        return State(self.log)

    def task(self, task_id: str) -> Task:
        task = self.state().tasks.get(task_id) if task_id.isascii() and len(task_id) <= 64 else None
        if task is None or task.order.session != self.session:
            raise no_such_task(task_id)
        return _stranded(task) if task.execution in ACTIVE and not self.workspace.has_host() else task

    def tasks(self, *, unlisted: bool = False) -> Iterator[Task]:
        """Oldest first."""
        hosted = self.workspace.has_host()
        for _, task in self.state().tasks.scan():
            if task.order.session == self.session and (unlisted or task.order.listed):
                yield _stranded(task) if task.execution in ACTIVE and not hosted else task

    def result(self, task: Task, step: int = -1) -> Any:
        """The value that a finished step returned."""
        return msgspec.msgpack.decode(self.store.value_of(task.products[step]))

    def events(self, after: int = 0) -> Iterator["Entry"]:
        """This session's events so far, from a cursor: the `position` of the last entry seen."""
        state, mine = self.state(), dict[str, bool]()
        for entry in self.log.read(after):
            if task_id := getattr(entry.event, "task", None):
                if task_id not in mine:
                    if len(mine) > limits.MAX_REMEMBERED:
                        mine.clear()
                    task = state.tasks.get(task_id)
                    mine[task_id] = task is not None and task.order.session == self.session
                if mine[task_id]:
                    yield entry

    # These need the host.

    def watch(self, task_id: str) -> TaskFuture:
        """A future for a task that was submitted earlier, by anyone in this session."""
        self.task(task_id)
        self.launcher.ensure()
        return self.connection.watch(task_id)

    def wait(self, task_id: str, timeout: float | None = None) -> Task:
        """The task once it has settled, however it ended. Raises TimeoutError."""
        if (task := self.task(task_id)).settled:
            return task
        error = self.watch(task_id).exception(timeout)
        if not (task := self.task(task_id)).settled and error:
            raise error
        return task

    def control(self, task_id: str, action: requests.Action) -> Task:
        """Returns once the request is durable. A running task stops a moment later."""
        self.ask(requests.Control.of(self.task(task_id), action), type(None))
        return self.task(task_id)

    def cancel(self, task_id: str) -> Task:
        return self.control(task_id, "cancel")

    def pause(self, task_id: str) -> Task:
        return self.control(task_id, "pause")

    def resume(self, task_id: str) -> Task:
        return self.control(task_id, "resume")

    def retry(self, task_id: str) -> Task:
        """Goes on from the last checkpoint."""
        return self.control(task_id, "retry")

    def restart(self, task_id: str) -> Task:
        """Goes back to the beginning."""
        return self.control(task_id, "restart")

    def cancel_all(self, futures: Iterable[TaskFuture]) -> None:
        """Newest first, so that a waiting task does not start in the place of one just canceled."""
        asked = []
        for future in reversed([future for future in futures if not future.done()]):
            with suppress(InkreelError):
                asked.append(self.connection.ask(requests.Control(self.session, future.id, "cancel")))
        for answer in asked:
            answer.exception()  # a task that has just finished refuses

    def move(self, task_id: str, place: Literal["first", "last", "before"] = "first", other: str | None = None) -> Task:
        self.ask(requests.Move(self.session, task_id, place, other), type(None))
        return self.task(task_id)

    def pause_queue(self) -> None:
        self.ask(requests.HoldQueue(self.session, True), type(None))

    def resume_queue(self) -> None:
        self.ask(requests.HoldQueue(self.session, False), type(None))

    def queue_is_paused(self) -> bool:
        return self.session in self.state().host.held_sessions


def _stranded(task: Task) -> Task:
    """The whole host was killed under it, and the next one will log this."""
    return msgspec.structs.replace(task, execution="interrupted", outcome="unknown", note="No host is running.")
