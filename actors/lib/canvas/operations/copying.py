"""Operations that copy cells, from the canvas as it is or from an earlier revision."""

from copy import deepcopy

from inkreel.actors.lib.canvas.cells import ENDS, Cell, Cells
from inkreel.actors.lib.canvas.document import Page
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.ids import id_for_new_cell, new_id
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.selection import with_edges_between
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas


def duplicate(editor: Editor, op: canvas.Duplicate) -> None:
    sheet, source = _sheets(editor, op.page, op.cells[0], op.revision)
    originals = with_edges_between(source, map(source.cell, op.cells))
    ids = {member.id: new_id() for original in originals for member in source.family(original)}
    wanted = op.new_ids or ((op.new_id,) if op.new_id else ())
    ids |= {old: id_for_new_cell(new) for old, new in zip(op.cells, wanted, strict=False)}
    _copy(editor, source, sheet, originals, ids, op.dx, op.dy)
    editor.created += [ids[cell_id] for cell_id in op.cells]


def restore(editor: Editor, op: canvas.Restore) -> None:
    if op.page and all(op.page not in (page.id, page.name) for page in editor.document.pages):
        _restore_page(editor, op.page, op.revision)
    if op.page and all(cell_id in editor.find(op.page, None).by_id for cell_id in op.ids):
        return  # the revision is not needed, so it does no harm if it has expired
    sheet, source = _sheets(editor, op.page, op.ids[0], op.revision)

    def gone_with(cell: Cell) -> dict[str, Cell]:
        return {member.id: member for member in source.family(cell) if member.id not in sheet.by_id}

    gone: dict[str, Cell] = {}
    for cell_id in op.ids:
        if cell_id not in sheet.by_id:
            gone |= gone_with(source.cell(cell_id))
    for edge in [source.by_id[edge_id] for cell_id in gone for edge_id in source.edges_at[cell_id]]:
        if edge.id not in sheet.by_id and all(end in gone or end in sheet.by_id for end in edge.ends):
            gone |= gone_with(edge)
    outermost = [cell for cell in gone.values() if cell.parent not in gone]
    _copy(editor, source, sheet, outermost, {cell_id: cell_id for cell_id in gone}, 0, 0)


def _restore_page(editor: Editor, wanted: str, revision: str) -> None:
    then, pages = editor.as_of(revision).document, list(editor.document.pages)
    page = then.page(wanted)
    if all(other.id != page.id for other in pages):  # it may only have been renamed
        pages.insert(then.pages.index(page), Page.parse(page.to_xml(), page.id))
        editor.order_pages(pages, [])


def _sheets(editor: Editor, page: str | None, cell_id: str, revision: str | None) -> tuple[Sheet, Sheet]:
    """The page to add to, and the page to copy from."""
    if revision is None:
        sheet = editor.find(page, cell_id)
        return sheet, sheet
    source = editor.as_of(revision).find(page, cell_id)
    return editor.find(source.page.id, None), source


def _copy(
    editor: Editor, source: Cells, sheet: Sheet, originals: list[Cell], ids: dict[str, str], dx: float, dy: float
) -> None:
    """Copies the cells that `ids` renames, in their drawing order. `originals` are the outermost of them."""
    outermost = {original.id for original in originals}
    in_order = sorted(originals, key=source.depth)
    for member in [member for original in in_order for member in source.family(original) if member.id in ids]:
        copy = Cell(deepcopy(member.element))
        copy.element.set("id", ids[member.id])
        for reference in ("parent", *ENDS):
            if (old := copy.core.get(reference)) in ids:
                copy.core.set(reference, ids[old])
            elif reference in ENDS and old in source.by_id and old not in sheet.by_id:
                _loosen(source, member, copy, reference)
        if member.id in outermost and not source.is_layer(member):
            _settle(source, sheet, copy, dx, dy)
            editor.note_rows(sheet, copy.parent, copy.id)
        if member.id in outermost:
            editor.arrivals.append((sheet, copy.id))
        sheet.add(copy.element)


def _loosen(source: Cells, edge: Cell, copy: Cell, end: str) -> None:
    """An end whose node has been deleted stays where that node was."""
    box, origin = source.box(source.by_id[copy.core.attrib.pop(end)]), source.box(edge)
    parts.set_loose_end(copy, end, box.centre.real - origin.x, box.centre.imag - origin.y)


def _settle(source: Cells, sheet: Sheet, copy: Cell, dx: float, dy: float) -> None:
    """A copy joins its original's parent. If that has been deleted, it takes the same place on a layer."""
    if copy.parent in source.by_id and copy.parent not in sheet.by_id:
        origin = source.box(source.by_id[copy.parent])
        dx, dy = dx + origin.x, dy + origin.y
        copy.core.set("parent", parts.container(sheet, None).id)
    sheet.require_unlocked(sheet.cell(copy.parent))
    if dx or dy:
        parts.shift(copy, dx, dy)
