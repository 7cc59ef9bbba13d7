"""How a projection says which events it folds."""

from collections.abc import Callable
from typing import Any, TypeVar

from inkreel.eventlog.state import State
from inkreel.schemas.events import Event, TaskEvent
from inkreel.schemas.tasks import Task

E = TypeVar("E", bound=Event)
T = TypeVar("T", bound=TaskEvent)

FOLDS: dict[type[Event], Callable[[State, Any, float], None]] = {}


class IllegalEventError(Exception):
    """A broken invariant. The scheduler stops on it, before the event reaches the log."""


def illegal(event: TaskEvent, task: Task | None) -> IllegalEventError:
    standing = f"is {task.execution} with the delivery {task.delivery}" if task else "is unknown"
    return IllegalEventError(f"{type(event).__name__} can't happen while task {event.task} {standing}")


def folds(kind: type[E]) -> Callable[[Callable[[State, E, float], None]], None]:
    def register(function: Callable[[State, E, float], None]) -> None:
        FOLDS[kind] = function

    return register


def changes_task(kind: type[T], *legal_from: str) -> Callable[[Callable[[State, Task, T], None]], None]:
    """`legal_from` lists the execution states in which the event may come; none means any."""

    def register(change: Callable[[State, Task, T], None]) -> None:
        @folds(kind)
        def _(state: State, event: T, time: float) -> None:
            task = state.tasks.get(event.task)
            if task is None or (legal_from and task.execution not in legal_from):
                raise illegal(event, task)
            task.sequence += 1
            task.updated_at = time
            change(state, task, event)
            state.tasks.put(task.id, task)

    return register
