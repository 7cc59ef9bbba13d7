"""A task: what was asked for, and how far it has come."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas import limits
from inkreel.schemas.delivery import Placement, Shown, Target
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import NIL, Count, Digest, FilePath, Name, Packed, TaskId, Text

Execution = Literal["queued", "preparing", "running", "paused", "generated", "failed", "canceled", "interrupted"]
Delivery = Literal["none", "pending", "applied", "conflict", "discarded", "undone"]
# Why a running task is being stopped. After "hold" it waits in a paused queue.
Intent = Literal["cancel", "pause", "restart", "hold"]

DEFAULT_SESSION = "default"
ACTIVE = frozenset({"preparing", "running"})
ENDED = frozenset({"generated", "failed", "canceled"})


class Step(Struct, frozen=True, array_like=True, gc=False):
    kind: Name
    args: Packed = NIL


class Order(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """What a client submits. It never changes afterwards."""

    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=limits.MAX_STEPS)]
    session: Name = DEFAULT_SESSION
    label: Text = ""  # names the input in lists and errors
    inputs: Annotated[tuple[Digest, ...], Meta(max_length=10_000)] = ()  # stored files that the steps read
    after: TaskId | None = None
    supersede: Name | None = None
    key: Name | None = None  # for idempotency
    listed: bool = True  # False for chores such as previews
    target: Target | None = None  # on a canvas; the last step is then "show"

    @property
    def size_bytes(self) -> int:
        return sum([len(step.args) for step in self.steps]) + len(self.label) + 64 * len(self.inputs)


class OutputRecord(Struct, frozen=True, omit_defaults=True, gc=False):
    """A file outside the workspace that a task wrote. A folder is known by its manifest."""

    path: FilePath
    digest: Digest
    size_bytes: Count
    source: FilePath | None = None
    recipe: Digest | None = None  # of everything that the file's content depends on
    task: str = ""
    newer_task: str = ""  # one that was submitted later, and wrote the same content first
    serial: Count = 0  # counts the swaps at this path, which may be logged in another order than they happened

    @property
    def newest_task(self) -> str:
        return self.newer_task or self.task


class Product(Struct, frozen=True, omit_defaults=True, gc=False):
    """What one step made."""

    value: Packed = NIL
    stored_value: Digest | None = None  # in place of a value too large for the log
    reel: Digest | None = None
    files: tuple[Digest, ...] = ()
    written: tuple[OutputRecord, ...] = ()
    shown: Shown | None = None


class Progress(Struct, frozen=True, array_like=True, gc=False):
    done: Count
    total: Count | None = None
    checkpoint: Digest | None = None
    note: Text = ""


class Task(Struct, omit_defaults=True, gc=False):
    """A row of the task projection. Only the fold changes it."""

    id: str
    order: Order
    rank: float  # lower goes first
    submitted_at: float
    updated_at: float
    execution: Execution = "queued"
    delivery: Delivery = "none"
    generation: int = 1
    sequence: int = 0  # counts the task's events
    done: int = 0  # of the first step: frames, for a trace
    total: int | None = None
    later: Progress | None = None  # of a later step, while it runs
    checkpoint: str | None = None
    inherited: Product | None = None  # from the task that this one waited for
    products: tuple[Product, ...] = ()
    problem: Problem | None = None
    note: str = ""
    stopping: Intent | None = None
    repeatable: bool = True  # False while a step that is not idempotent may have run
    outcome: Literal["known", "unknown"] = "known"  # of the latest attempt
    crashes: int = 0  # since the task last got further than ever before
    furthest: int = 0
    cpu_s: float = 0.0
    placement: Placement | None = None  # unless the delivery is "none"
    rerun_asked: int = 0  # its sequence at the latest retry or restart
    requeued_at: tuple[int, ...] = ()  # the log position at which each later generation began

    @property
    def ended(self) -> bool:
        """Nothing more will be computed unless someone asks for it."""
        return self.execution in ENDED or (self.execution == "interrupted" and not self.repeatable)

    @property
    def settled(self) -> bool:
        """What `wait` waits for."""
        if self.awaits_delivery:
            return self.placement is not None and self.placement.problem is not None
        return self.ended

    @property
    def awaits_delivery(self) -> bool:
        return self.delivery == "pending" and self.execution == "generated"

    @property
    def live(self) -> bool:
        """The scheduler keeps it in memory."""
        return not self.ended or self.awaits_delivery

    @property
    def latest(self) -> Product | None:
        return self.products[-1] if self.products else self.inherited

    @property
    def shown(self) -> Shown | None:
        return self.products[-1].shown if self.products else None

    @property
    def reel(self) -> str | None:
        return next((made.reel for made in (*reversed(self.products), self.inherited) if made and made.reel), None)


def no_such_task(task_id: str) -> InkreelError:
    return InkreelError("no_such_task", f"There is no task {task_id} in this session.", "`ops tasks` lists them.")


def why_no_result(task: Task) -> Problem:
    if task.problem:
        return task.problem
    name = task.order.label or f"Task {task.id}"
    if task.execution == "canceled":
        return Problem("canceled", f"{name} was canceled. {task.note}".strip())
    message = f"{name} was interrupted, and may or may not have run. {task.note}"
    return Problem("outcome_unknown", message, f"If it is safe to repeat, run `ops retry {task.id}`.")
