"""A task as a standard future."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

import msgspec

from inkreel.eventlog.store import Store
from inkreel.schemas.envelopes import Finish
from inkreel.schemas.errors import InkreelError, Problem


class TaskFuture(Future[Any]):
    """`result()` is the last step's value. It raises InkreelError if the task was refused, failed or was canceled."""

    def __init__(self, cancel: Callable[[str], Future[bytes]], waits_for_space: bool = False) -> None:
        super().__init__()
        self.waits_for_space = waits_for_space
        self._cancel = cancel
        self._id: str | None = None
        self._undecided = threading.Lock()  # far cheaper to make than an Event
        self._undecided.acquire()

    @property
    def id(self) -> str:
        """Waits until the task is durable, and raises if it was refused."""
        if self._id is None:
            with self._undecided:
                pass
        return self._id if self._id is not None else str(self.result())

    def cancel(self) -> bool:
        """Asks the host to cancel the task. False if it has already ended."""
        with suppress(InkreelError):
            if not self.done():
                self._cancel(self.id).result()
                return True
        return False

    def accept(self, task_id: str) -> None:
        self._id = task_id
        self._undecided.release()

    def set_exception(self, exception: BaseException | None) -> None:
        if self._id is None and self._undecided.locked():
            self._undecided.release()
        super().set_exception(exception)

    def finish(self, finish: Finish, store: Store) -> None:
        if finish.product is None:
            settle(self, None, finish.problem)
            return
        try:
            self.set_result(msgspec.msgpack.decode(store.value_of(finish.product)))
        except (InkreelError, msgspec.DecodeError, RecursionError) as error:
            self.set_exception(error)


def fail_inherited(future: Future[Any], problem: Problem) -> None:
    """For the copy in a forked child, whose callbacks are the parent's to run, and whose lock may be held for ever."""
    Future.__init__(future)
    future.set_exception(InkreelError.of(problem))


def settle(future: Future[Any], value: object, problem: Problem | None) -> None:
    with suppress(InvalidStateError):  # whoever asked has given up
        if problem:
            future.set_exception(InkreelError.of(problem))
        else:
            future.set_result(value)
