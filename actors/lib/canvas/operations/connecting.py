"""Operations that make edges and change their ends."""

from lxml import etree

from inkreel.actors.lib.canvas.cells import Cell, StyleMap, format_style
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.ids import id_for_new_cell
from inkreel.actors.lib.canvas.labels import as_label
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

EDGE_STYLE: StyleMap = {"edgeStyle": "orthogonalEdgeStyle", "rounded": "0"}
# The style keys that pin each end to one point of its node.
PORT_KEYS = {
    end: [prefix + part for part in ("X", "Y", "Dx", "Dy", "Perimeter")]
    for end, prefix in (("source", "exit"), ("target", "entry"))
}


def add_edge(editor: Editor, op: canvas.AddEdge) -> None:
    named = [end for end in (op.source, op.target) if isinstance(end, str)]
    sheet = editor.find(op.page, next(iter(named), None))
    parent = _home(sheet, [_terminal(sheet, cell_id) for cell_id in named]) or parts.container(sheet, None)
    style = parts.merge_style(EDGE_STYLE, op.style)
    edge_id = id_for_new_cell(op.id)
    element = etree.Element("mxCell", id=edge_id, value=as_label(op.label, style), style=format_style(style))
    element.attrib.update({"edge": "1", "parent": parent.id})
    etree.SubElement(element, "mxGeometry", {"relative": "1", "as": "geometry"})
    edge = sheet.add(element)
    _attach(sheet, edge, "source", op.source)
    _attach(sheet, edge, "target", op.target)
    parts.route(sheet, edge, op.points)
    editor.created.append(edge.id)
    editor.arrivals.append((sheet, edge.id))


def reconnect(editor: Editor, op: canvas.Reconnect) -> None:
    sheet, edge = parts.subject(editor, op)
    if not edge.is_edge:
        raise parts.refuse(f"{edge.id!r} is not an edge.")
    for end, place in (("source", op.source), ("target", op.target)):
        if place is None or place == edge.core.get(end):
            continue
        if isinstance(place, str) and edge in sheet.lineage(_terminal(sheet, place)):
            raise parts.refuse(f"{edge.id!r} can't end on itself.", "Name a node.")
        _attach(sheet, edge, end, place)
        edge.style = {key: value for key, value in edge.style.items() if key not in PORT_KEYS[end]}
        follow_ends(sheet, edge)
    if op.points is not None:
        parts.route(sheet, sheet.open(edge), op.points)


def follow_ends(sheet: Sheet, edge: Cell) -> None:
    """Call when an end has changed its container. An edge is moved and deleted with the one that it lives in."""
    ends = [sheet.by_id[end] for end in edge.ends if end in sheet.by_id]
    home = _home(sheet, ends)
    if home is None or sheet.is_layer(home):
        home = sheet.lineage(edge)[-1]  # an edge keeps its layer, which may not be that of its ends
    if home.id != edge.parent and edge not in sheet.lineage(home) and not parts.is_locked(sheet, edge):
        parts.adopt_in_place(sheet, home, edge)


def _terminal(sheet: Sheet, cell_id: str) -> Cell:
    cell = sheet.cell(cell_id)
    if sheet.is_layer(cell):
        raise parts.refuse(f"{cell_id!r} is a layer, which an edge can't end on.", "Name a node.")
    return cell


def _home(sheet: Sheet, ends: list[Cell]) -> Cell | None:
    """As in draw.io, an edge lives in the innermost cell that holds its ends, and so moves with it."""
    if not ends:
        return None
    around_last = sheet.lineage(ends[-1])[1:]
    shared = [cell for cell in sheet.lineage(ends[0])[1:] if cell in around_last and not cell.is_edge]
    if not shared or any(cell.locked for cell in shared):
        return None
    return shared[0] if len(ends) == 2 else shared[-1]  # a loose end may lie anywhere on the layer


def _attach(sheet: Sheet, edge: Cell, end: str, place: canvas.End) -> None:
    if isinstance(place, str):
        sheet.connect(edge, end, place)
    else:
        sheet.connect(edge, end, None)
        origin = sheet.box(edge)
        parts.set_loose_end(edge, end, place[0] - origin.x, place[1] - origin.y)
