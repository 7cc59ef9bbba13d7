"""Operations that make nodes."""

from inkreel.actors.lib.canvas.cells import Box, Cell, StyleMap, format_style
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.ids import id_for_new_cell
from inkreel.actors.lib.canvas.labels import as_label
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.placement import GAP
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

NODE_STYLE: StyleMap = {"whiteSpace": "wrap"}
NODE_WIDTH, NODE_HEIGHT = 120.0, 60.0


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
        editor.note_rows(sheet, parent.id)
    else:
        box = editor.space(sheet).take(width, height)
    attributes = {"id": id_for_new_cell(op.id), "value": as_label(op.label, style), "style": format_style(style)}
    cell = sheet.add(parts.node_element(sheet, parent, box, attributes))
    editor.created.append(cell.id)
    editor.arrivals.append((sheet, cell.id))
    return sheet, cell


def add_node(editor: Editor, op: canvas.AddNode) -> None:
    place_node(editor, op, parts.merge_style(NODE_STYLE, op.style), op.width or NODE_WIDTH, op.height or NODE_HEIGHT)
