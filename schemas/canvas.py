"""Operations on a canvas, and what reading a canvas returns.

Positions are page coordinates in pixels, also for a node inside a group.
"""

from collections.abc import Callable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from inkreel.schemas import limits
from inkreel.schemas.delivery import XML_TEXT, Coordinate, Extent, Id, PathText, Point
from inkreel.schemas.errors import InkreelError

Text = Annotated[str, Meta(max_length=limits.MAX_LABEL_CHARS, pattern=XML_TEXT)]
Ids = Annotated[tuple[Id, ...], Meta(max_length=limits.MAX_SELECTED_CELLS)]
Restacking = Literal["front", "back", "forward", "backward"]
Corner = Literal["top_left", "top_right", "bottom_left", "bottom_right"]
# Where an edge ends: on a cell, or loose at a point. msgspec crashes on a union of a constrained string and a tuple.
End = str | Point
Gap = Annotated[float, Meta(ge=0, le=100_000)]
# draw.io's own text ("ellipse;fillColor=#ff0000"), or its keys and values, where null removes a key.
Style = Text | dict[Id, Text | bool | int | float | None]


class Data(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Op(Data, frozen=True, kw_only=True, tag_field="op"):
    pass


class OnPage(Op, frozen=True, kw_only=True):
    page: Id | None = None  # an id or a name; default: the page that holds the cells named, else the first


class NewNode(OnPage, frozen=True, kw_only=True):
    id: Id | None = None
    parent: Id | None = None  # a layer, group or container; default: the top layer that is open for editing
    label: Text = ""
    x: Coordinate | None = None  # default: free space
    y: Coordinate | None = None
    width: Extent | None = None
    height: Extent | None = None

    def __post_init__(self) -> None:
        if (self.x is None) != (self.y is None):
            raise ValueError("give both x and y, or neither")


class AddNode(NewNode, frozen=True, kw_only=True, tag="add_node"):
    style: Style = ""


class ImportMedia(NewNode, frozen=True, kw_only=True, tag="import_media"):
    path: PathText
    fit: bool = False  # keep its shape within `width` and `height`, and don't stretch it to them


class AddEdge(OnPage, frozen=True, kw_only=True, tag="add_edge"):
    source: End
    target: End
    id: Id | None = None
    label: Text = ""
    style: Style = ""
    points: Annotated[tuple[Point, ...], Meta(max_length=1000)] = ()


class OnCell(OnPage, frozen=True, kw_only=True):
    id: Id


class Reconnect(OnCell, frozen=True, kw_only=True, tag="reconnect"):
    source: End | None = None
    target: End | None = None
    points: Annotated[tuple[Point, ...], Meta(max_length=1000)] | None = None


class Remove(OnCell, frozen=True, kw_only=True, tag="remove"):
    """Takes a node, edge or layer away, with what it holds and the edges connected to those."""


class OnCells(OnPage, frozen=True, kw_only=True):
    id: Id | None = None
    ids: Ids = ()  # in place of `id`; the edges between them come along

    def __post_init__(self) -> None:
        if (self.id is None) == (not self.ids):
            raise ValueError("give either id or ids")

    @property
    def cells(self) -> tuple[str, ...]:
        return self.ids if self.id is None else (self.id,)


class Duplicate(OnCells, frozen=True, kw_only=True, tag="duplicate"):
    new_id: Id | None = None
    new_ids: Ids = ()
    dx: Coordinate = 20
    dy: Coordinate = 20
    revision: Id | None = None  # copy the cells as they were then

    def __post_init__(self) -> None:
        OnCells.__post_init__(self)
        if (self.new_id and self.ids) or len(self.new_ids) not in (0, len(self.ids)):
            raise ValueError("give new_id with id, or one of new_ids for each of ids")


class Restore(OnPage, frozen=True, kw_only=True, tag="restore"):
    """Brings deleted cells back as they were in a revision, with what they held and their edges, or a deleted page."""

    ids: Ids = ()
    revision: Id

    def __post_init__(self) -> None:
        if not self.ids and self.page is None:
            raise ValueError("give ids, a page or both")


class Move(OnCells, frozen=True, kw_only=True, tag="move"):
    x: Coordinate | None = None  # of the first cell; the others keep their distance from it
    y: Coordinate | None = None
    dx: Coordinate = 0
    dy: Coordinate = 0
    parent: Id | None = None
    reparent: bool = False  # without a `parent`: join the lane or container that the move ends in


class Resize(OnCell, frozen=True, kw_only=True, tag="resize"):
    width: Extent | None = None
    height: Extent | None = None
    anchor: Corner = "top_left"  # the node's own corner that stays where it is


class Reorder(OnCell, frozen=True, kw_only=True, tag="reorder"):
    to: Restacking


class Label(OnCell, frozen=True, kw_only=True, tag="label"):
    label: Text
    html: bool = False


class SetProperties(OnCell, frozen=True, kw_only=True, tag="set_properties"):
    """Sets a cell's data, which its label may show through %placeholders%. null removes a property."""

    properties: Annotated[dict[Id, Text | None], Meta(max_length=1000)]


class Restyle(OnCell, frozen=True, kw_only=True, tag="style"):
    style: Style
    replace: bool = False


class AddLayer(OnPage, frozen=True, kw_only=True, tag="add_layer"):
    name: Text
    id: Id | None = None


class SetLayer(OnCell, frozen=True, kw_only=True, tag="set_layer"):
    name: Text | None = None
    locked: bool | None = None
    visible: bool | None = None


class AddPage(Op, frozen=True, kw_only=True, tag="add_page"):
    name: Id
    id: Id | None = None
    index: Annotated[int, Meta(ge=0)] | None = None
    copy_of: Id | None = None


class RemovePage(Op, frozen=True, kw_only=True, tag="remove_page"):
    page: Id


class RenamePage(Op, frozen=True, kw_only=True, tag="rename_page"):
    page: Id
    name: Id


class MovePage(Op, frozen=True, kw_only=True, tag="move_page"):
    page: Id
    index: Annotated[int, Meta(ge=0)]


class Frame(Data, frozen=True, kw_only=True):
    path: PathText
    duration: Annotated[float, Meta(ge=0.001, le=86_400)] = 0.1  # seconds


class OnFrames(OnCell, frozen=True, kw_only=True):
    frames: Annotated[tuple[Frame, ...], Meta(min_length=1, max_length=limits.MAX_CLIP_FRAMES)]


class SetFrames(OnFrames, frozen=True, kw_only=True, tag="set_frames"):
    """Makes a node a clip of these pictures."""


class AppendFrames(OnFrames, frozen=True, kw_only=True, tag="append_frames"):
    pass


class Layout(OnPage, frozen=True, kw_only=True):
    ids: tuple[Id, ...] = ()  # default: every movable node that lies directly on a visible layer
    x: Coordinate | None = None  # the top left corner; default: where the nodes begin now
    y: Coordinate | None = None
    gap: Gap = 40


class TreeLayout(Layout, frozen=True, kw_only=True, tag="layout_tree"):
    root: Id | None = None  # only this node and those that its edges lead to
    direction: Literal["down", "right", "up", "left"] = "down"
    level_gap: Gap = 60


class GridLayout(Layout, frozen=True, kw_only=True, tag="layout_grid"):
    columns: Annotated[int, Meta(ge=1, le=100_000)] | None = None


Operation = (
    AddNode | AddEdge | Reconnect | Remove | Duplicate | Restore | Move | Resize | Reorder | Label | Restyle
    | SetProperties | AddLayer | SetLayer | AddPage | RemovePage | RenamePage | MovePage
    | ImportMedia | SetFrames | AppendFrames | TreeLayout | GridLayout
)  # fmt: skip
Operations = Annotated[tuple[Operation, ...], Meta(max_length=limits.MAX_OPERATIONS)]


def check_operations(raw: object) -> tuple[Operation, ...]:
    """Validates operations given as dictionaries or as the classes above."""
    try:
        checked: tuple[Operation, ...] = msgspec.msgpack.decode(
            msgspec.msgpack.encode(raw), type=Operations, strict=False
        )
    except (msgspec.ValidationError, TypeError, UnicodeError, OverflowError) as error:
        names = ", ".join(kind.__struct_config__.tag for kind in Operation.__args__)
        cause = str(error).replace(f"`str` matching regex {XML_TEXT!r}", "text without control characters")
        about_kind = any(hint in cause for hint in (".op`", "`op`", "Expected `object`", "Expected `array`"))
        remedy = f'Each is an object whose "op" is one of {names}.' if about_kind else "Correct that field."
        raise InkreelError("bad_operation", f"The operations are not valid: {cause}.", remedy) from None
    return checked


def map_paths(operation: Operation, resolve: Callable[[str], str]) -> Operation:
    """Passes every file that an operation names through `resolve`, which may also refuse it."""
    if isinstance(operation, ImportMedia):
        return replace(operation, path=resolve(operation.path))
    if isinstance(operation, SetFrames | AppendFrames):
        return replace(operation, frames=tuple(replace(f, path=resolve(f.path)) for f in operation.frames))
    return operation


class CellInfo(Struct, frozen=True, kw_only=True):
    id: str
    parent: str
    layer: str
    label: str = ""  # as plain text, with its placeholders filled in
    template: str = ""  # the label with its placeholders, if it shows properties
    placeholders: dict[str, str] = {}  # the properties that it shows, as plain text
    style: str = ""  # without image data
    locked: bool = False
    hidden: bool = False
    properties: dict[str, str] = {}


class NodeInfo(CellInfo, frozen=True, kw_only=True):
    kind: Literal["shape", "group", "image", "clip", "edge_label"]
    x: float
    y: float
    width: float
    height: float
    media: str | None = None  # relative to the canvas's folder


class EdgeInfo(CellInfo, frozen=True, kw_only=True):
    source: str | None
    target: str | None
    points: tuple[tuple[float, float], ...] = ()


class LayerInfo(Data, frozen=True, kw_only=True):
    id: str
    name: str
    locked: bool
    visible: bool


class PageInfo(Data, frozen=True, kw_only=True):
    """Each list runs from back to front."""

    id: str
    name: str
    layers: tuple[LayerInfo, ...]
    nodes: tuple[NodeInfo, ...]
    edges: tuple[EdgeInfo, ...]


class CanvasInfo(Data, frozen=True, kw_only=True):
    path: str
    revision: str
    writable: bool
    pages: tuple[PageInfo, ...]
