"""What the log records. Events are stored as arrays: add a field only at the end, with a default."""

from msgspec import Struct

from inkreel.schemas.commits import CanvasWrite
from inkreel.schemas.delivery import Shown, Target
from inkreel.schemas.errors import Problem
from inkreel.schemas.tasks import Delivery, Intent, Order, OutputRecord, Product, Progress, Task


class Event(Struct, frozen=True, array_like=True, gc=False, tag=True):
    pass


class HostStarted(Event, frozen=True):
    epoch: int


class HostStopped(Event, frozen=True):
    pass


class QueueHeld(Event, frozen=True):
    session: str
    held: bool


class Lost(Event, frozen=True):
    """A repair put this in the place of an event that was damaged, or that made no sense without one."""

    reason: str


class TaskEvent(Event, frozen=True):
    task: str


class Submitted(TaskEvent, frozen=True):
    order: Order


class Inherited(TaskEvent, frozen=True):
    """The task that this one waited for has its result."""

    product: Product


class Started(TaskEvent, frozen=True):
    """Logged before the step's unit is sent, so from here on it may have run."""

    worker: str
    idempotent: bool
    preparing: bool


class Progressed(TaskEvent, frozen=True):
    progress: Progress


class Stopping(TaskEvent, frozen=True):
    intent: Intent
    reason: str = ""


class AttemptEnded(TaskEvent, frozen=True):
    cpu_s: float


class Stepped(AttemptEnded, frozen=True):
    """A step other than the last is done."""

    product: Product


class Generated(AttemptEnded, frozen=True):
    product: Product


class Failed(AttemptEnded, frozen=True):
    problem: Problem


class Canceled(AttemptEnded, frozen=True):
    reason: str = ""


class Paused(AttemptEnded, frozen=True):
    pass


class Interrupted(AttemptEnded, frozen=True):
    """The attempt's outcome is unknown. `blamed` says that it had its worker to itself when that died."""

    reason: str
    blamed: bool = False


class Returned(AttemptEnded, frozen=True):
    """The step is known not to have run, and waits again."""

    reason: str


class Requeued(TaskEvent, frozen=True):
    """A new generation begins."""

    reason: str
    from_start: bool = False


class Placed(TaskEvent, frozen=True):
    """A step was stopped too late to keep it from writing these files."""

    written: tuple[OutputRecord, ...]


class Restored(TaskEvent, frozen=True):
    """A repair took the task from the old snapshot, because some of its events were lost."""

    row: Task


class Moved(TaskEvent, frozen=True):
    rank: float


class Remarked(TaskEvent, frozen=True):
    """Part of the task's story that changes nothing, such as a stale message that was dropped."""

    remark: str


class Routed(TaskEvent, frozen=True):
    """The result is pending for this target."""

    target: Target
    shown: Shown


class Delivered(TaskEvent, frozen=True):
    delivery: Delivery
    problem: Problem | None = None


class WriteBegun(Event, frozen=True):
    write: CanvasWrite


class WriteEnded(Event, frozen=True):
    happened: bool


class CleaningBegun(Event, frozen=True):
    """By the timer."""


class Forgotten(Event, frozen=True):
    """The keys of rows that have expired."""

    tasks: tuple[str, ...]
    commits: tuple[str, ...]
    canvases: tuple[str, ...]
    outputs: tuple[str, ...]


class Rebased(Event, frozen=True):
    """The first event of a trimmed log. It stands for all events up to its own position."""

    rows: dict[bytes, bytes]  # the snapshot there
    attempts: dict[str, int]  # the epoch of each task's open attempt


class FileEvent(Event, frozen=True):
    names: tuple[str, ...]  # stored files by digest, and media files by name


class Condemned(FileEvent, frozen=True):
    """Nothing needs them, and their grace period begins."""


class Reprieved(FileEvent, frozen=True):
    pass


class Freed(FileEvent, frozen=True):
    """The cleaner may now delete them."""


AnyEvent = (
    HostStarted
    | HostStopped
    | QueueHeld
    | Lost
    | Submitted
    | Inherited
    | Started
    | Progressed
    | Stopping
    | Stepped
    | Generated
    | Failed
    | Canceled
    | Paused
    | Interrupted
    | Returned
    | Requeued
    | Placed
    | Restored
    | Moved
    | Remarked
    | Routed
    | Delivered
    | WriteBegun
    | WriteEnded
    | CleaningBegun
    | Forgotten
    | Rebased
    | Condemned
    | Reprieved
    | Freed
)
