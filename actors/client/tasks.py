"""Reading and controlling the tasks of one session."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from inkreel.actors.client.session import Session
from inkreel.broker.futures import TaskFuture
from inkreel.schemas import limits, requests
from inkreel.schemas.cleaning import Clean, Cleaned
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.tasks import ACTIVE, Task, no_such_task

if TYPE_CHECKING:
    from inkreel.eventlog.log import Entry


class Tasks:
    def __init__(self, session: Session) -> None:
        self._session = session

    # These read the log, and need no host.

    def get(self, task_id: str) -> Task:
        task = self._session.state().tasks.get(task_id) if task_id.isascii() and len(task_id) <= 64 else None
        if task is None or task.order.session != self._session.name:
            raise no_such_task(task_id)
        return _stranded(task) if task.execution in ACTIVE and not self._session.workspace.has_host() else task

    def all(self, *, unlisted: bool = False) -> Iterator[Task]:
        """Oldest first."""
        hosted = self._session.workspace.has_host()
        for _, task in self._session.state().tasks.scan():
            if task.order.session == self._session.name and (unlisted or task.order.listed):
                yield _stranded(task) if task.execution in ACTIVE and not hosted else task

    def result(self, task: Task, step: int = -1) -> Any:
        """The value that a finished step returned."""
        return msgspec.msgpack.decode(self._session.store.value_of(task.products[step]))

    def events(self, after: int = 0) -> Iterator["Entry"]:
        """This session's events so far, from a cursor: the `position` of the last entry seen."""
        state, mine = self._session.state(), dict[str, bool]()
        for entry in self._session.log.read(after):
            if task_id := getattr(entry.event, "task", None):
                if task_id not in mine:
                    if len(mine) > limits.MAX_REMEMBERED:
                        mine.clear()
                    task = state.tasks.get(task_id)
                    mine[task_id] = task is not None and task.order.session == self._session.name
                if mine[task_id]:
                    yield entry

    # These need the host.

    def watch(self, task_id: str) -> TaskFuture:
        """A future for a task that was submitted earlier, by anyone in this session."""
        self.get(task_id)
        self._session.starter.ensure()
        return self._session.connection.watch(task_id)

    def wait(self, task_id: str, timeout: float | None = None) -> Task:
        """The task once it has settled, however it ended. Raises TimeoutError."""
        if (task := self.get(task_id)).settled:
            return task
        error = self.watch(task_id).exception(timeout)
        if not (task := self.get(task_id)).settled and error:
            raise error
        return task

    def control(self, task_id: str, action: requests.Action) -> Task:
        """Returns once the request is durable. A running task stops a moment later."""
        self._session.ask(requests.Control.of(self.get(task_id), action), type(None))
        return self.get(task_id)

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
                asked.append(self._session.connection.ask(requests.Control(self._session.name, future.id, "cancel")))
        for answer in asked:
            answer.exception()  # a task that has just finished refuses

    def move(self, task_id: str, place: Literal["first", "last", "before"] = "first", other: str | None = None) -> Task:
        self._session.ask(requests.Move(self._session.name, task_id, place, other), type(None))
        return self.get(task_id)

    def pause_queue(self) -> None:
        self._session.ask(requests.HoldQueue(self._session.name, True), type(None))

    def resume_queue(self) -> None:
        self._session.ask(requests.HoldQueue(self._session.name, False), type(None))

    def queue_is_paused(self) -> bool:
        return self._session.name in self._session.state().host.held_sessions

    def clean(
        self, *, dry_run: bool = False, keep_s: float = limits.KEEP_S, grace_s: float = limits.GRACE_S
    ) -> Cleaned:
        """Cleans the whole workspace, for every session."""
        job = checked(Clean(dry_run, keep_s, grace_s), Clean)
        return msgspec.convert(self._session.submit([("clean", job)], {"listed": False}).result(), Cleaned)


def _stranded(task: Task) -> Task:
    """The whole host was killed under it, and the next one will log this."""
    return msgspec.structs.replace(task, execution="interrupted", outcome="unknown", note="No host is running.")
