"""What a client or a unit can ask of the scheduler, besides submitting a task."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas.commits import CanvasWrite, Finding
from inkreel.schemas.delivery import Shown, Target
from inkreel.schemas.fields import Count, Digest, Name, Seconds, TaskId
from inkreel.schemas.tasks import Task

Action = Literal["cancel", "pause", "resume", "retry", "restart"]


class Request(Struct, frozen=True, tag=True, forbid_unknown_fields=True):
    """A request is sent until it is answered, so it can arrive again after a restart."""


class Control(Request, frozen=True):
    session: Name
    task: TaskId
    action: Action
    seen: Count | None = None  # the task's sequence when this was asked. A retry or restart since then settles it.

    @classmethod
    def of(cls, task: Task, action: Action) -> "Control":
        return cls(task.order.session, task.id, action, task.sequence)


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


class Apply(Request, frozen=True):
    session: Name
    task: TaskId
    target: Target
    shown: Shown


class Recheck(Request, frozen=True):
    """Try a waiting delivery again now."""

    session: Name
    task: TaskId


class Discard(Request, frozen=True):
    session: Name
    task: TaskId


# From any step


class Enlarge(Request, frozen=True):
    """The answer is the unit's new window, or 0 if it must give up its place and wait for the room."""

    item_bytes: Count
    stream: bool


class GetBreadth(Request, frozen=True):
    """The answer is how many units the pool can compute at once."""


# From the committer


class BeginWrite(Request, frozen=True):
    write: CanvasWrite


class EndWrite(Request, frozen=True):
    staged: str  # tells which write
    happened: bool


class Report(Request, frozen=True):
    findings: tuple[Finding, ...]


# From the cleaner


class Forget(Request, frozen=True):
    """Each row comes with what the cleaner saw in it, and stays if that has changed."""

    tasks: dict[Name, Count] = {}
    commits: dict[Name, float] = {}
    canvases: dict[Name, float] = {}
    outputs: dict[Name, str] = {}


class Sentence(Request, frozen=True):
    scanned_at: Count  # the log's position before the cleaner looked
    condemn: tuple[Name, ...] = ()
    reprieve: tuple[Name, ...] = ()


class Free(Request, frozen=True):
    """The answer lists those that may be deleted."""

    names: tuple[Name, ...]
    grace_s: Seconds


class Trim(Request, frozen=True):
    position: Count
    summary: Digest  # the stored `Rebased` event that replaces all events up to there


AnyRequest = (
    Control
    | Move
    | HoldQueue
    | Watch
    | Follow
    | GetStatus
    | Apply
    | Recheck
    | Discard
    | Enlarge
    | GetBreadth
    | BeginWrite
    | EndWrite
    | Report
    | Forget
    | Sentence
    | Free
    | Trim
)
