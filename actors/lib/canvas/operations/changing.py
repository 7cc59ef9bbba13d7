"""Operations that remove, reorder and restyle a cell."""

from inkreel.actors.lib.canvas.cells import Cell
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.labels import as_label, plain
from inkreel.actors.lib.canvas.operations import parts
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
    if cell.is_node:
        editor.note_rows(sheet, cell.parent)
    waiting = [cell]
    while waiting:
        going = waiting.pop()
        if going.id in sheet.by_id:
            sheet.require_unlocked(going)
            waiting += [*sheet.inside(going.id), *(sheet.by_id[edge] for edge in sheet.edges_at[going.id])]
            sheet.remove(going)


def reorder(editor: Editor, op: canvas.Reorder) -> None:
    sheet = editor.find(op.page, op.id)
    cell = sheet.cell(op.id)
    if not sheet.is_layer(cell):
        sheet.require_unlocked(cell)
    sheet.reorder(cell, op.to)
    if cell.is_node:
        editor.note_rows(sheet, cell.parent)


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
    text = plain(sheet.open(cell).label, old)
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
