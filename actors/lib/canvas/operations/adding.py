"""Operations that make nodes and edges."""

import html

from lxml import etree

from inkreel.actors.lib.canvas.cells import Box, Cell, StyleMap, format_style
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.ids import id_for_new_cell
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.placement import GAP
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

NODE_STYLE: StyleMap = {"whiteSpace": "wrap"}
EDGE_STYLE: StyleMap = {"edgeStyle": "orthogonalEdgeStyle", "rounded": "0"}
NODE_WIDTH, NODE_HEIGHT = 120.0, 60.0


def as_label(text: str, style: StyleMap) -> str:
    """What to store so that the text shows as typed."""
    return html.escape(text, quote=False).replace("\n", "<br>") if style.get("html") == "1" else text


def place_node(editor: Editor, op: canvas.NewNode, style: StyleMap, width: float, height: float) -> tuple[Sheet, Cell]:
    sheet = editor.find(op.page, op.parent)
    parent = parts.container(sheet, op.parent)
    if op.x is not None and op.y is not None:
        box = Box(op.x, op.y, width, height)
    elif parent.is_node:
        room = sheet.box(parent)
        last = next(reversed(sheet.children[parent.id]), None)
        edge = room.x if last is None else sheet.box(sheet.by_id[last]).right
        box = Box(edge + GAP, room.y + GAP, width, height)
    else:
        box = editor.space(sheet).take(width, height)
    attributes = {"id": id_for_new_cell(op.id), "value": as_label(op.label, style), "style": format_style(style)}
    cell = sheet.add(parts.node_element(sheet, parent, box, attributes))
    editor.created.append(cell.id)
    return sheet, cell


def add_node(editor: Editor, op: canvas.AddNode) -> None:
    place_node(editor, op, parts.merge_style(NODE_STYLE, op.style), op.width or NODE_WIDTH, op.height or NODE_HEIGHT)


def terminal(sheet: Sheet, cell_id: str) -> Cell:
    cell = sheet.cell(cell_id)
    if sheet.is_layer(cell):
        raise parts.refuse(f"{cell_id!r} is a layer, which an edge can't end on.", "Name a node.")
    return cell


def add_edge(editor: Editor, op: canvas.AddEdge) -> None:
    sheet = editor.find(op.page, op.source)
    source, target = terminal(sheet, op.source), terminal(sheet, op.target)
    # As in draw.io, an edge lives in the innermost cell that holds both of its ends, and so moves with it.
    around_target = {cell.id for cell in sheet.lineage(target)[1:]}
    shared = [cell for cell in sheet.lineage(source)[1:] if cell.id in around_target and not cell.is_edge]
    usable = shared and not any(cell.locked for cell in shared)
    parent = parts.container(sheet, shared[0].id if usable else None)
    style = parts.merge_style(EDGE_STYLE, op.style)
    edge_id = id_for_new_cell(op.id)
    element = etree.Element("mxCell", id=edge_id, value=as_label(op.label, style), style=format_style(style))
    element.attrib.update({"edge": "1", "parent": parent.id, "source": source.id, "target": target.id})
    etree.SubElement(element, "mxGeometry", {"relative": "1", "as": "geometry"})
    edge = sheet.add(element)
    parts.route(sheet, edge, op.points)
    editor.created.append(edge.id)
