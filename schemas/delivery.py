"""Where a task's result should land, and how far it has come on its way there."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from inkreel.schemas import limits
from inkreel.schemas.errors import Problem
from inkreel.schemas.fields import Digest
from inkreel.schemas.settings import OutputSettings

XML_TEXT = r"^[^\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]*$"

Id = Annotated[str, Meta(min_length=1, max_length=1000, pattern=XML_TEXT)]
PathText = Annotated[str, Meta(min_length=1, max_length=4096, pattern=XML_TEXT)]
Coordinate = Annotated[float, Meta(ge=-limits.MAX_COORDINATE, le=limits.MAX_COORDINATE)]
Extent = Annotated[float, Meta(gt=0, le=limits.MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]
PlacedAs = Literal["picture", "shapes"]

APPLY_ELSEWHERE = "The result is kept: place it with `ops apply`, there or elsewhere."
POSTER_NOTICE = (
    f"The animation is over the {limits.MAX_ANIMATION_BYTES // limits.MIB} MiB that a cell plays, so the node shows "
    "its poster. The whole clip is in the canvas's .media folder."
)
VANISHED = Problem(
    "node_vanished",
    "The result was placed, but its node is no longer on the canvas.",
    "If it wasn't deleted on purpose, `ops apply` adds it again.",
)
DELETED = Problem("node_deleted", "The result was deleted from the canvas.", "`ops apply` adds it again.")


class Target(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Frozen at submission."""

    canvas: PathText  # the real path
    alias: PathText | None = None  # the link that the user named, beside which an editor keeps its draft
    page: Id | None = None  # page and layer stay open only if the canvas was being written at submission
    layer: Id | None = None
    source: Id | None = None
    source_digest: Id | None = None
    position: Point | None = None  # default: beside the source, or in free space
    width: Extent | None = None
    form: PlacedAs = "picture"
    into_hidden: bool = False  # the layer was asked for although it was hidden
    replace: bool = False  # the source node itself shows the result

    def node(self, task_id: str) -> str:
        """The id of the node that shows this task's result."""
        return self.source if self.replace and self.source else node_of(task_id)


class Show(Struct, frozen=True, forbid_unknown_fields=True):
    """The step that makes a `Shown` of the task's reel."""

    writing: OutputSettings = OutputSettings()  # those of the output settings that change the artwork
    form: PlacedAs = "picture"

    @classmethod
    def of(cls, given: OutputSettings, form: PlacedAs) -> "Show":
        writing = OutputSettings(trim=given.trim, recolor=given.recolor, frame=given.frame)
        writing = replace(writing, flipbook=given.flipbook, motion_tolerance=given.motion_tolerance)
        if given.outline and given.format == "svg":  # the cut line of a file for a machine stays in that file
            writing = replace(writing, outline=given.outline, width=given.width)
        return cls(writing, form)


class NativeCell(Struct, frozen=True, array_like=True):
    """Its box is in shares of the picture's width and height."""

    style: str
    x: float
    y: float
    width: float
    height: float


class NativeCells(Struct, frozen=True):
    cells: tuple[NativeCell, ...] = ()
    refusal: str = ""  # why there are none


class Shown(Struct, frozen=True, omit_defaults=True):
    """A result in the form in which a canvas takes it."""

    reel: Digest
    picture: Digest  # an SVG
    width: Extent
    height: Extent
    bundle: Digest | None = None  # of a clip
    notice: str = ""
    cells: Digest | None = None  # `NativeCells`, if it is to be placed as shapes

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.picture, self.bundle, self.cells)))


class Placement(Struct, frozen=True, omit_defaults=True):
    target: Target
    shown: Shown
    attempt: int  # rises each time that the result becomes pending, and so fences reports about an earlier time
    problem: Problem | None = None  # why it waits, or why it is in conflict

    @property
    def vanished(self) -> bool:
        """Whether its node has left the canvas by any way but an undo, and so may come back unannounced."""
        return self.problem is not None and self.problem.code in (VANISHED.code, DELETED.code)


def node_of(task_id: str) -> str:
    """Known beforehand, so that a result that is already on a canvas is recognised."""
    return f"ink-{task_id}"
