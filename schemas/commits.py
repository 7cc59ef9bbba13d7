"""What the committer is asked to do, and what the log records of each write to a canvas."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas import limits
from inkreel.schemas.delivery import Id, PathText
from inkreel.schemas.errors import Problem
from inkreel.schemas.fields import PRIVATE, Digest, FilePath, Name, Packed, TaskId, Umask
from inkreel.schemas.jobs import Destination

OwnCommits = Annotated[tuple[TaskId, ...], Meta(max_length=limits.MAX_OWN_COMMITS)]


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Edit(Record, frozen=True):
    session: Name
    canvas: PathText
    alias: PathText | None = None
    operations: Packed = b""  # the committer checks them
    stored_operations: Digest | None = None  # in place of a list too long for the log
    revision: Id | None = None
    create: bool = False  # if the canvas is absent
    umask: Umask = PRIVATE  # the submitter's, for a canvas that is created
    after: OwnCommits = ()  # the submitter's commits since `revision`, which are no conflict


class Undo(Record, frozen=True):
    session: Name
    commit: TaskId
    redo: bool = False


class SaveAs(Record, frozen=True):
    session: Name
    source: PathText
    canvas: PathText
    umask: Umask = PRIVATE
    # For an upload, which has no media beside it: the folders in which its media may be looked for.
    media_from: tuple[PathText, ...] = ()


class Deliver(Record, frozen=True):
    tasks: tuple[TaskId, ...]  # with pending results for one canvas
    look: bool  # also check that placed results are still there


class Pack(Record, frozen=True):
    canvas: PathText
    destination: Destination | None = None  # without one the pack goes to the store


class Unpack(Record, frozen=True):
    pack: FilePath
    folder: PathText
    umask: Umask = PRIVATE


class Unpacked(Struct, frozen=True):
    canvas: str
    media_files: int


class Committed(Struct, frozen=True):
    """What a commit reports."""

    canvas: str
    revision: str
    commit: str | None = None  # what to undo; None if nothing changed
    created: tuple[str, ...] = ()  # the id of each new node, edge, layer and page, in the order of the operations
    merged: bool = False  # the canvas had changed since the revision given
    notices: tuple[str, ...] = ()


class Change(Record, frozen=True):
    """One commit within a write."""

    commit: TaskId  # the id of the task that first made it
    action: Literal["edit", "place", "undo", "redo"]
    session: Name
    inverse: Packed = b""
    stored_inverse: Digest | None = None
    needs: tuple[Name, ...] = ()  # the names of the media files that it added, and that the inverse refers to
    attempt: int = 0  # of the placement

    @property
    def files(self) -> tuple[str, ...]:
        """What reversing it needs: stored files by digest, and media by name."""
        return (*self.needs, self.stored_inverse) if self.stored_inverse else self.needs


class CanvasWrite(Record, frozen=True):
    """Logged after the next revision is staged and before the swap. It leases its media."""

    canvas: PathText
    alias: PathText | None
    before: Id | None
    staged: PathText
    changes: tuple[Change, ...]
    report: Committed
    media: Annotated[tuple[PathText, ...], Meta(max_length=100_000)] = ()  # relative to the canvas's folder
    by: str = ""  # the task that makes the write; none for a delivery
    deleted_results: tuple[TaskId, ...] = ()  # the placed results whose nodes it takes away


class Commit(Record, frozen=True):
    """A row of the commit projection. An undo or a redo replaces `change`, so its inverse is always the next step."""

    canvas: str
    alias: str | None
    change: Change
    report: Committed
    by: str
    updated_at: float

    @property
    def undone(self) -> bool:
        return self.change.action == "undo"


class Finding(Record, frozen=True):
    """What the committer found out about a result without writing."""

    task: TaskId
    attempt: int
    state: Literal["waiting", "conflict", "present", "vanished"]
    problem: Problem | None = None


class KnownCanvas(Record, frozen=True):
    path: str
    updated_at: float
    results: int = 0  # how many of `State.placed` are on it
