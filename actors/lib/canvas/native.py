"""A result as a group of draw.io's own cells, and a result in the place of a node."""

from inkreel.actors.lib.canvas.cells import (
    Box,
    Cell,
    StyleMap,
    degrees_of,
    format_number,
    format_style,
    parse_style,
    turn_of,
)
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.references import MEDIA_ATTRIBUTE
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas.delivery import NativeCells

GROUP_STYLE: StyleMap = {"group": None, "aspect": "fixed", "verticalLabelPosition": "bottom", "verticalAlign": "top"}
_PART_MARK = "inkreelPart"  # in the style of each cell of a result
# What a replaced node keeps of its style: its turn, its locks, its label's look, and where edges attach.
_KEPT_KEYS = (
    "rotation",
    "html",
    "whiteSpace",
    "points",
    "connectable",
    "movable",
    "resizable",
    "rotatable",
    "deletable",
)
_KEPT_PREFIXES = ("font", "label", "text")


def add_cells(sheet: Sheet, group: Cell, prefix: str, native: NativeCells, size: tuple[float, float]) -> None:
    """Fits a picture of this size in the middle of the group. draw.io does not turn a group's cells with it."""
    home, degrees = sheet.box(group), degrees_of(group.style)
    zoom = min(home.width / size[0], home.height / size[1])
    width, height = size[0] * zoom, size[1] * zoom
    for number, cell in enumerate(native.cells, 1):
        style, across, down = parse_style(cell.style) | {_PART_MARK: "1"}, cell.width * width, cell.height * height
        centre = complex((cell.x - 0.5) * width + across / 2, (cell.y - 0.5) * height + down / 2)
        centre = centre * turn_of(group.style) + home.centre
        if degrees:
            style["rotation"] = format_number(degrees_of(style) + degrees)
        box = Box(centre.real - across / 2, centre.imag - down / 2, across, down)
        attributes = {"id": f"{prefix}-{number}", "value": "", "style": format_style(style)}
        sheet.add(parts.node_element(sheet, group, box, attributes))


def empty_node(sheet: Sheet, node: Cell, style: StyleMap) -> None:
    """Gives it a new look, and takes away an earlier result's cells. Edges that ended on those now end on the node."""
    kept = {key: value for key, value in node.style.items() if key in _KEPT_KEYS or key.startswith(_KEPT_PREFIXES)}
    sheet.open(node).style = style | {key: value for key, value in kept.items() if value is not None}
    node.element.attrib.pop(MEDIA_ATTRIBUTE, "")
    for part in earlier_parts(sheet, node):
        for edge in [sheet.by_id[edge_id] for edge_id in sheet.edges_at[part.id]]:
            for end in ("source", "target"):
                if edge.core.get(end) == part.id:
                    sheet.connect(edge, end, node.id)
        sheet.remove(part)


def earlier_parts(sheet: Sheet, node: Cell) -> list[Cell]:
    """One that holds cells of the user's stays."""
    return [cell for cell in sheet.inside(node.id) if _PART_MARK in cell.style and not sheet.inside(cell.id)]
