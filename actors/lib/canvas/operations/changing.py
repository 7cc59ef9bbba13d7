"""Operations on a cell that exists."""

from inkreel.actors.lib.canvas.cells import Cell, number, set_numbers
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.adding import as_label, terminal
from inkreel.actors.lib.canvas.outline import plain_label
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

LOCK_KEYS = frozenset({"locked", "movable", "resizable", "rotatable", "deletable", "editable", "connectable"})
_IDLE_ON_PICTURES = ("fillColor", "strokeColor", "gradientColor", "gradientDirection", "fillStyle", "glass")


def remove(editor: Editor, op: canvas.Remove) -> None:
    sheets = [editor.find(op.page, None)] if op.page else editor.sheets.values()
    if any(op.id in sheet.before for sheet in sheets) and all(op.id not in sheet.by_id for sheet in sheets):
        return  # it went with a cell that this list removed earlier
    sheet, cell = parts.subject(editor, op, "deletable")
    if sheet.is_layer(cell) and all(layer is cell for layer in sheet.layers_from_front()):
        raise parts.refuse("A page must keep one layer.", "Add another layer first.")
    waiting = [cell]
    while waiting:
        going = waiting.pop()
        if going.id in sheet.by_id:
            sheet.require_unlocked(going)
            waiting += [*sheet.inside(going.id), *(sheet.by_id[edge] for edge in sheet.edges_at[going.id])]
            sheet.remove(going)


def resize(editor: Editor, op: canvas.Resize) -> None:
    sheet, cell = parts.subject(editor, op, "resizable")
    if not cell.is_node:
        raise parts.refuse(f"{cell.id!r} is not a node, so it has no size.")
    box = sheet.box(cell)
    width, height = op.width or box.width, op.height or box.height
    scale_x, scale_y = width / box.width if box.width else 1, height / box.height if box.height else 1
    if cell.style.get("aspect") == "fixed" and op.height is None:
        height, scale_y = height * scale_x, scale_x
    elif cell.style.get("aspect") == "fixed" and op.width is None:
        width, scale_x = width * scale_y, scale_y
    set_numbers(sheet.open(cell).own_geometry(), width=width, height=height)
    if "group" in cell.style:
        _scale_members(sheet, cell, scale_x, scale_y)


def _scale_members(sheet: Sheet, group: Cell, scale_x: float, scale_y: float) -> None:
    for member in sheet.family(group):
        if member is group or (member.is_relative and not member.is_edge):
            continue
        sheet.open(member)
        for element in parts.points_of(member) if member.is_edge else [member.own_geometry()]:
            scales = {"x": scale_x, "y": scale_y, "width": scale_x, "height": scale_y}
            set_numbers(element, **{k: number(element, k) * scale for k, scale in scales.items() if element.get(k)})


def reorder(editor: Editor, op: canvas.Reorder) -> None:
    sheet = editor.find(op.page, op.id)
    cell = sheet.cell(op.id)
    if not sheet.is_layer(cell):
        sheet.require_unlocked(cell)
    sheet.reorder(cell, op.to)


def label(editor: Editor, op: canvas.Label) -> None:
    sheet, cell = parts.subject(editor, op, "editable")
    sheet.open(cell)
    if op.html and cell.style.get("html") != "1":
        cell.style = cell.style | {"html": "1"}
    cell.label = op.label if op.html else as_label(op.label, cell.style)


def restyle(editor: Editor, op: canvas.Restyle) -> None:
    sheet = editor.find(op.page, op.id)
    cell = sheet.cell(op.id)
    old = cell.style
    # `read` leaves image data out, so a style that was read and sent back must not wipe the picture.
    new = parts.merge_style({key: old[key] for key in old if key == "image"} if op.replace else old, op.style)
    if any(old.get(key, "") != new.get(key, "") for key in (old.keys() | new.keys()) - LOCK_KEYS):
        sheet.require_unlocked(cell)
    elif not sheet.is_layer(cell):
        sheet.require_unlocked(sheet.cell(cell.parent))
    text = plain_label(sheet.open(cell))
    cell.style = new
    _notice_idle_keys(editor, cell, [key for key in _IDLE_ON_PICTURES if new.get(key) != old.get(key) and key in new])
    if (old.get("html") == "1") != (new.get("html") == "1"):
        cell.label = as_label(text, new)


def _notice_idle_keys(editor: Editor, cell: Cell, keys: list[str]) -> None:
    if keys and (cell.style.get("shape") == "image" or cell.style.get("image", "") is None):
        editor.notices.append(
            f"{cell.id!r} is a picture, so {', '.join(keys)} had no effect. Trace it as shapes to restyle it, or with "
            "`recolor`. imageBackground and imageBorder colour the box around it."
        )


def reconnect(editor: Editor, op: canvas.Reconnect) -> None:
    sheet, edge = parts.subject(editor, op)
    if not edge.is_edge:
        raise parts.refuse(f"{edge.id!r} is not an edge.")
    for end, cell_id in (("source", op.source), ("target", op.target)):
        if cell_id is not None:
            if edge in sheet.lineage(terminal(sheet, cell_id)):
                raise parts.refuse(f"{edge.id!r} can't end on itself.", "Name a node.")
            sheet.connect(edge, end, cell_id)
    if op.points is not None:
        parts.route(sheet, sheet.open(edge), op.points)
