"""Protocol 3. docs/internals/protocol.md says who sends what, and when."""

from typing import Annotated, Final, Literal

from msgspec import Meta, Struct, field

from inkreel.schemas import limits
from inkreel.schemas.errors import Problem
from inkreel.schemas.fields import NIL, Count, Digest, Name, Packed, Seconds, TaskId
from inkreel.schemas.host import ClusterStatus, WorkerRole
from inkreel.schemas.requests import AnyRequest
from inkreel.schemas.tasks import Order, Product, Progress, Task, why_no_result

PROTOCOL: Final = 3
SCHEDULER = "scheduler"
EPOCH_SHIFT = 32  # a unit's generation is the scheduler's epoch, then a serial number of this many bits


class Envelope(Struct, frozen=True, kw_only=True, gc=False, tag_field="kind", tag=str.lower):
    protocol: Literal[3] = PROTOCOL
    task_id: Annotated[str, Meta(max_length=128)] = field(default="", name="taskId")
    generation: Count = 0
    sequence: Count = 0


# Between the scheduler and a worker


class Offer(Struct, frozen=True, array_like=True, gc=False):
    kind: Name
    idempotent: bool


class Standing(Struct, frozen=True, gc=False):
    role: WorkerRole
    pid: Annotated[int, Meta(ge=2, lt=2**31)]
    slots: Annotated[int, Meta(ge=0, le=100_000)]
    offers: Annotated[tuple[Offer, ...], Meta(max_length=10_000)]
    ready: bool = True  # False while more kinds are on their way
    units: tuple[Count, ...] = ()  # the generations that the worker holds
    cpu_s: Seconds = 0.0
    cluster: ClusterStatus | None = None  # of a tracer that passes its units on to Dask


class Hello(Envelope, frozen=True):
    """Also the heartbeat. `generation` is the epoch in which the worker was last welcomed."""

    payload: Standing


class Welcome(Envelope, frozen=True):
    """`generation` is the scheduler's epoch. Work from any other is void."""


class Need(Struct, frozen=True, array_like=True, gc=False):
    """Memory for one item: a picture or, in a stream, each frame in flight."""

    item_bytes: Count
    stream: bool = False


class Job(Struct, frozen=True, omit_defaults=True, gc=False):
    kind: Name
    args: Packed = NIL
    task: str = ""
    label: str = ""
    previous: Product | None = None
    reel: Digest | None = None
    checkpoint: Digest | None = None
    grant: Need | None = None
    window: Count = 1  # how many parts the unit may have outstanding


class Start(Envelope, frozen=True):
    payload: Job


class Cancel(Envelope, frozen=True):
    pass


class Dispose(Envelope, frozen=True):
    pass


class Accepted(Envelope, frozen=True):
    pass


class Progressing(Envelope, frozen=True, tag="progress"):
    payload: Progress


class Finish(Struct, frozen=True, omit_defaults=True, gc=False):
    cpu_s: Seconds = 0.0
    wall_s: Seconds = 0.0
    progress: Progress | None = None
    product: Product | None = None
    problem: Problem | None = None
    ran: bool = True  # False for an explicit rejection
    need: Need | None = None  # with a rejection: what the unit lacked


class Terminal(Envelope, frozen=True):
    payload: Finish


class Result(Terminal, frozen=True):
    pass


class Canceled(Terminal, frozen=True):
    pass


class Failed(Terminal, frozen=True):
    pass


def ending_of(task: Task) -> tuple[type[Terminal], Finish]:
    """What a client is told of a settled task."""
    if task.execution == "generated":
        last = task.products[-1]
        return Result, Finish(product=Product(last.value, last.stored_value))
    return Canceled if task.execution == "canceled" else Failed, Finish(problem=why_no_result(task))


class Ack(Envelope, frozen=True):
    """These generations' terminal events are durable, or no longer wanted."""

    payload: tuple[Count, ...]


class PartOrder(Struct, frozen=True, array_like=True, gc=False):
    index: Count
    collected: Count  # the sender has taken the outcome of every part below this index
    kind: Name
    args: Packed
    size_bytes: Count
    hand: Count = 0  # if not 0, it is best run where the last part of the same hand was


class Part(Envelope, frozen=True):
    """A running unit asks for a unit on the tracer pool, such as one frame's trace."""

    payload: PartOrder


class Outcome(Envelope, frozen=True):
    """`sequence` is the part's index."""

    payload: Finish


# Between the scheduler and a client. What the scheduler sends is numbered, so that a client notices a gap.


class Submit(Envelope, frozen=True, tag="start"):
    task_id: TaskId = field(name="taskId")
    payload: Order
    ahead: bool = False  # the sender has not waited for the result of its submission before this one


class Ask(Envelope, frozen=True):
    """`sequence` numbers the sender's requests. A unit also gives its id and generation."""

    payload: AnyRequest


class Ping(Envelope, frozen=True):
    pass


class Receipt(Envelope, frozen=True, tag="accepted"):
    payload: TaskId  # differs from the id proposed where an idempotency key named an earlier task


class Reply(Struct, frozen=True, array_like=True, gc=False):
    number: Count
    value: Annotated[bytes, Meta(max_length=limits.MAX_MESSAGE_BYTES // 2)] = NIL
    problem: Problem | None = None


class Answer(Envelope, frozen=True):
    payload: Reply


class Pong(Envelope, frozen=True):
    pass


class Grown(Envelope, frozen=True):
    """A hint to read on in the log."""


class Refused(Envelope, frozen=True):
    """A whole message could not be taken."""

    payload: Problem


ToScheduler = Hello | Accepted | Progressing | Result | Canceled | Failed | Part | Submit | Ask | Ping
ToWorker = Welcome | Start | Cancel | Dispose | Ack | Outcome | Answer | Refused
ToClient = Receipt | Result | Canceled | Failed | Answer | Pong | Grown | Refused
