"""Steps that several operations share."""

from collections.abc import Sequence

from lxml import etree
from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas.cells import Box, Cell, StyleMap, format_number, number, parse_style, set_numbers
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas.canvas import OnCell, Style
from inkreel.schemas.delivery import Point
from inkreel.schemas.errors import InkreelError


def refuse(message: str, remedy: str = "") -> InkreelError:
    return InkreelError("bad_operation", message, remedy)


def subject(editor: Editor, op: OnCell, ability: str = "") -> tuple[Sheet, Cell]:
    """The cell that an operation is about, unless a lock forbids the change."""
    sheet = editor.find(op.page, op.id)
    cell = sheet.cell(op.id)
    sheet.require_unlocked(cell, ability)
    return sheet, cell


def container(sheet: Sheet, wanted: str | None) -> Cell:
    """The layer or node that a new cell goes into."""
    if wanted is None:
        parent = _top_open_layer(sheet)
    else:
        named = [] if wanted in sheet.by_id else [layer for layer in sheet.layers if layer.label == wanted]
        parent = named[0] if len(named) == 1 else sheet.cell(wanted)
    if parent.is_edge:
        raise refuse(f"{parent.id!r} is an edge, which can't hold other cells.", "Name a layer or a node.")
    sheet.require_unlocked(parent)
    return parent


def top_cell(sheet: Sheet) -> str:
    return sheet.top or sheet.add(etree.Element("mxCell", id="0")).id


def _top_open_layer(sheet: Sheet) -> Cell:
    if found := next((layer for layer in sheet.layers_from_front() if layer.visible and not layer.locked), None):
        return found
    if not (layers := sheet.layers):
        return sheet.add(etree.Element("mxCell", id="1", parent=top_cell(sheet)))
    if any(layer.visible for layer in layers):
        message = f"Every visible layer of the page {sheet.page.name!r} is locked."
        raise InkreelError("layer_locked", message, "Unlock one, or add a layer.")
    message = f"Every layer of the page {sheet.page.name!r} is hidden."
    raise InkreelError("layer_hidden", message, "Show one, or add a layer.")


def merge_style(style: StyleMap, change: Style) -> StyleMap:
    merged = dict(style)
    if isinstance(change, str):
        # A data URI's ";base64" would end the style entry, so draw.io leaves it out.
        merged |= parse_style(change.replace(";base64,", ","))
    else:
        for key, value in change.items():
            if value is None:
                merged.pop(key, None)
                continue
            text = value.replace(";base64,", ",") if isinstance(value, str) else format_number(value)
            if ";" in key + text or "=" in key:
                raise refuse(f"The style entry {key!r} holds a character that separates entries.", 'Remove ";" or "=".')
            merged[key] = text
    # A bare name overrides the keys before it.
    return dict(sorted(merged.items(), key=lambda entry: entry[1] is not None))


def node_element(sheet: Sheet, parent: Cell, box: Box, attributes: dict[str, str]) -> Element:
    element = etree.Element("mxCell", attributes | {"vertex": "1", "parent": parent.id})
    origin = sheet.box(parent)
    geometry = etree.SubElement(element, "mxGeometry")
    set_numbers(geometry, x=box.x - origin.x, y=box.y - origin.y, width=box.width, height=box.height)
    geometry.set("as", "geometry")
    return element


def place(sheet: Sheet, node: Cell, box: Box) -> None:
    """Sets a node's box, measured from its parent. A node that is there already does not count as changed."""
    geometry = node.geometry
    changes = {name: value for name, value in box._asdict().items() if abs(value - number(geometry, name)) > 1e-4}
    if changes:
        set_numbers(sheet.open(node).own_geometry(), **changes)


def adopt_in_place(sheet: Sheet, parent: Cell, cell: Cell) -> None:
    was = sheet.box(cell)
    sheet.adopt(parent, cell)
    now = sheet.box(cell)
    shift(cell, was.x - now.x, was.y - now.y)


def is_locked(sheet: Sheet, cell: Cell) -> bool:
    return any(member.locked for member in sheet.lineage(cell))


def set_loose_end(edge: Cell, end: str, x: float, y: float) -> None:
    geometry, role = edge.own_geometry(), f"{end}Point"
    points = geometry.findall(f"mxPoint[@as='{role}']") or [etree.SubElement(geometry, "mxPoint", {"as": role})]
    set_numbers(points[0], x=x, y=y)


def route(sheet: Sheet, edge: Cell, points: Sequence[Point]) -> None:
    geometry = edge.own_geometry()
    for old in geometry.findall("Array"):
        geometry.remove(old)
    if points:
        origin = sheet.box(edge)
        array = etree.SubElement(geometry, "Array", {"as": "points"})
        for x, y in points:
            set_numbers(etree.SubElement(array, "mxPoint"), x=x - origin.x, y=y - origin.y)


def points_of(edge: Cell) -> list[Element]:
    """The waypoints and the loose ends. The offset is the label's."""
    return [point for point in edge.core.iterfind("mxGeometry//mxPoint") if point.get("as") != "offset"]


def shift(cell: Cell, dx: float, dy: float) -> None:
    geometry = cell.own_geometry()
    if cell.is_edge:
        moving = points_of(cell)
    elif cell.is_relative:
        moving = geometry.findall("mxPoint[@as='offset']") or [etree.SubElement(geometry, "mxPoint", {"as": "offset"})]
    else:
        moving = [geometry]
    for element in moving:
        if dx:
            set_numbers(element, x=number(element, "x") + dx)
        if dy:
            set_numbers(element, y=number(element, "y") + dy)
