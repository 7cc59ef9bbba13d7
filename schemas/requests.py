"""What a client or a unit can ask of the scheduler, besides submitting a task."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas.fields import Name, Seconds, TaskId

Action = Literal["cancel", "pause", "resume", "retry", "restart"]


class Request(Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    """A request is sent until it is answered, so it can arrive again after a restart."""


class Control(Request, frozen=True):
    session: Name
    task: TaskId
    action: Action


class Move(Request, frozen=True):
    session: Name
    task: TaskId
    place: Literal["first", "last", "before"]
    other: TaskId | None = None


class HoldQueue(Request, frozen=True):
    session: Name
    held: bool


class Watch(Request, frozen=True):
    """Tell me when each of these has settled."""

    session: Name
    tasks: Annotated[tuple[TaskId, ...], Meta(max_length=100_000)]


class Follow(Request, frozen=True):
    """Tell me whenever the log grows."""


class GetStatus(Request, frozen=True):
    stop_if_idle_s: Seconds | None = None


AnyRequest = Control | Move | HoldQueue | Watch | Follow | GetStatus
