"""Resizes a node. What it holds follows, and so does a stack or a table around it."""

import heapq
import math

from inkreel.actors.lib.canvas.cells import Cell, number, set_numbers, turn_of
from inkreel.actors.lib.canvas.containers import takes_shapes
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.groups import scale_members
from inkreel.actors.lib.canvas.operations.rows import MIN_ROW_PX, Pair, is_row, layout_of
from inkreel.actors.lib.canvas.operations.stacks import Stack, axis_of
from inkreel.actors.lib.canvas.operations.tables import Table, widen_column
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

# The corner that stays where it is, in shares of the node's own width and height.
ANCHORS: dict[canvas.Corner, Pair] = {
    "top_left": (0, 0),
    "top_right": (1, 0),
    "bottom_left": (0, 1),
    "bottom_right": (1, 1),
}
TOP_LEFT = ANCHORS["top_left"]


def resize(editor: Editor, op: canvas.Resize) -> None:
    sheet, cell = parts.subject(editor, op, "resizable")
    if not cell.is_node:
        raise parts.refuse(f"{cell.id!r} is not a node, so it has no size.")
    old_width, old_height = cell.size
    width, height = op.width or old_width, op.height or old_height
    if cell.style.get("aspect") == "fixed" and old_width and old_height:
        width, height = op.width or height * old_width / old_height, op.height or width * old_height / old_width
    _resize(editor, sheet, sheet.open(cell), (width, height), ANCHORS[op.anchor])


def lay_out_rows(editor: Editor) -> None:
    """Closes the gaps in the stacks and tables whose rows have changed, once for a whole run of operations."""
    while editor.changed_rows:
        (sheet, holder_id), placed = editor.changed_rows.popitem()
        if (holder := sheet.by_id.get(holder_id)) and layout_of(holder):
            _order_by_place(sheet, holder, placed)
            _resize(editor, sheet, holder, _natural_size(sheet, holder), TOP_LEFT)


def _resize(editor: Editor, sheet: Sheet, cell: Cell, size: Pair, anchor: Pair) -> None:
    holder = sheet.by_id.get(cell.parent)
    table = sheet.by_id.get(holder.parent) if holder else None
    growth = size[0] - cell.size[0], size[1] - cell.size[1]
    if holder and table and layout_of(table) == "table":
        widen_column(sheet, table, cell, growth[0])
        set_numbers(sheet.open(holder).own_geometry(), height=max(holder.size[1] + growth[1], MIN_ROW_PX))
        _resize(editor, sheet, table, _natural_size(sheet, table), anchor)
    elif holder and layout_of(holder) and is_row(cell):
        _fill(sheet, cell, size, anchor)
        across = 1 - _axis(holder)
        if growth[across] or anchor != TOP_LEFT:
            wanted = list(_natural_size(sheet, holder))
            wanted[across] = holder.size[across] + growth[across]
            _resize(editor, sheet, holder, (wanted[0], wanted[1]), anchor)
        else:
            editor.note_rows(sheet, holder.id)
    else:
        drift = _fill(sheet, cell, size, anchor)
        if drift:
            parts.shift(sheet.open(cell), drift.real, drift.imag)


def _fill(sheet: Sheet, cell: Cell, size: Pair, anchor: Pair) -> complex:
    """Sets a node's size and fits its contents. Returns how far the node must move for its anchor to stay."""
    layout, is_group = layout_of(cell), "group" in cell.style
    if layout == "table":
        size = Table(sheet, cell).fill(size)
    elif layout == "stack":
        size = _fill_stack(sheet, Stack(sheet, cell), size, anchor)
    elif is_group and size != cell.size:
        scale_members(sheet, cell, size)
        for member in [member for member in sheet.family(cell) if layout_of(member)]:
            _fill(sheet, member, member.size, TOP_LEFT)  # its title has kept its size
    drift = _drift(cell, size, anchor)
    if size != cell.size:
        set_numbers(sheet.open(cell).own_geometry(), width=size[0], height=size[1])
    if drift and (layout or takes_shapes(cell)):
        # What lies loose in a container stays where it is on the page.
        for child in sheet.inside(cell.id):
            if parts.points_of(child) if child.is_edge else not (child.is_relative or (layout and is_row(child))):
                parts.shift(sheet.open(child), -drift.real, -drift.imag)
    return drift


def _fill_stack(sheet: Sheet, stack: Stack, size: Pair, anchor: Pair) -> Pair:
    for row, row_size in zip(stack.rows, stack.row_sizes(size, anchor), strict=True):
        if row_size != row.size:
            _fill(sheet, row, row_size, anchor)
    for row, box in zip(stack.rows, stack.row_boxes(), strict=True):
        parts.place(sheet, row, box)
    return stack.size_around_rows(size)


def _drift(cell: Cell, size: Pair, anchor: Pair) -> complex:
    """A node turns about its middle, so that is what moves along its own axes."""
    growth = complex(*size) - complex(*cell.size)
    middle = complex((0.5 - anchor[0]) * growth.real, (0.5 - anchor[1]) * growth.imag) * turn_of(cell.style)
    return middle - growth / 2


def _axis(holder: Cell) -> int:
    return 1 if layout_of(holder) == "table" else axis_of(holder)


def _natural_size(sheet: Sheet, holder: Cell) -> Pair:
    return (Table if layout_of(holder) == "table" else Stack)(sheet, holder).natural_size()


def _order_by_place(sheet: Sheet, holder: Cell, placed: set[str]) -> None:
    """Rows that were dragged, copied or brought back go between those where they now lie."""
    coordinate = "xy"[_axis(holder)]

    def start(cell: Cell) -> float:
        return number(cell.geometry, coordinate) if is_row(cell) else -math.inf

    children = sheet.inside(holder.id)
    arriving = sorted((cell for cell in children if cell.id in placed), key=start)
    order = heapq.merge(arriving, (cell for cell in children if cell.id not in placed), key=start)
    sheet.arrange(holder.id, [cell.id for cell in order], [cell.id for cell in arriving])
