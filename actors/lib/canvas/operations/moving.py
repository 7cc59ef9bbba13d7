"""Moves cells with the edges between them, and from one container into another."""

from inkreel.actors.lib.canvas.cells import Cell
from inkreel.actors.lib.canvas.containers import takes_shapes
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.connecting import follow_ends
from inkreel.actors.lib.canvas.operations.selection import with_edges_between
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas


def move(editor: Editor, op: canvas.Move) -> None:
    sheet = editor.find(op.page, op.cells[0])
    named = {cell_id: _movable(sheet, cell_id) for cell_id in op.cells}
    dx, dy = _distance(sheet, named[op.cells[0]], op)
    moving = with_edges_between(sheet, named.values())
    subjects = [cell for cell in moving if cell.id in named]
    if op.parent is not None:
        parents = dict.fromkeys(subjects, parts.container(sheet, op.parent))
    else:
        parents = _containers_entered(editor, sheet, subjects, dx, dy) if op.reparent else {}
    for cell in moving:
        if cell.id in named or (parts.points_of(cell) and not parts.is_locked(sheet, cell)):
            parts.shift(sheet.open(cell), dx, dy)
    changing = {cell: parent for cell, parent in parents.items() if parent.id != cell.parent}
    for cell, parent in changing.items():
        if cell in sheet.lineage(parent):
            raise parts.refuse(f"{cell.id!r} can't go inside itself.", "Name another parent.")
        editor.note_rows(sheet, cell.parent)
        parts.adopt_in_place(sheet, parent, cell)
    for cell in subjects:
        if cell.is_node and (op.reparent or cell in changing):
            editor.note_rows(sheet, cell.parent, cell.id)
    for cell in changing:
        editor.arrivals.append((sheet, cell.id))
        for edge_id in [edge_id for member in sheet.family(cell) for edge_id in sheet.edges_at[member.id]]:
            follow_ends(sheet, sheet.by_id[edge_id])


def _movable(sheet: Sheet, cell_id: str) -> Cell:
    cell = sheet.cell(cell_id)
    sheet.require_unlocked(cell, "movable")
    if sheet.is_layer(cell):
        raise parts.refuse(f"{cell.id!r} is a layer, which has no position.", "Use reorder to move it up or down.")
    return cell


def _distance(sheet: Sheet, first: Cell, op: canvas.Move) -> tuple[float, float]:
    if (op.x is not None or op.y is not None) and any(member.is_edge for member in sheet.lineage(first)):
        raise parts.refuse(
            f"{first.id!r} follows an edge's ends, so it has no x and y.", "Use dx and dy, or reconnect."
        )
    box = sheet.box(first)
    return op.dx + (0 if op.x is None else op.x - box.x), op.dy + (0 if op.y is None else op.y - box.y)


def _containers_entered(editor: Editor, sheet: Sheet, cells: list[Cell], dx: float, dy: float) -> dict[Cell, Cell]:
    """The new parent of each node that this move takes into or out of a container."""
    containers, moving = editor.containers(sheet), {cell.id for cell in cells}
    entered = {}
    for cell in cells:
        parent, box = sheet.by_id.get(cell.parent), sheet.box(cell)
        # The members of a group, the rows of a table and the lanes of a pool stay with it.
        if cell.is_node and not cell.is_relative and parent and (sheet.is_layer(parent) or takes_shapes(parent)):
            arrival = containers.under(box._replace(x=box.x + dx, y=box.y + dy), moving)
            if arrival is not containers.under(box, moving):
                entered[cell] = arrival or sheet.lineage(cell)[-1]
    return entered
