"""Reverses one commit on the newest document, or says why that would cost a later edit."""

from collections import defaultdict

from inkreel.actors.lib.canvas import encoding, meaning
from inkreel.actors.lib.canvas.document import Page
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.inverse import Between, CellChange, Inverse, PageChange, Slot, moved_again, put_back
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas.errors import InkreelError


def undo(editor: Editor, inverse: Inverse) -> Inverse:
    """Returns the inverse of the undo, with which it is redone."""
    if inverse.pages:
        _undo_pages(editor, inverse.pages)
    by_page: defaultdict[str, list[CellChange]] = defaultdict(list)
    for change in inverse.cells:
        by_page[change.page].append(change)
    pages = {page.id: page for page in editor.document.pages}
    for page_id, changes in by_page.items():
        if page_id not in pages:
            raise _refuse(f"its page {page_id!r} has since been deleted")
        sheet = editor.sheet(pages[page_id])
        _require_unchanged(sheet, changes)
        _require_in_place(sheet, changes)
        _undo_cells(sheet, changes)
        _require_whole(sheet, changes)
    return editor.finish()


def _undo_pages(editor: Editor, changes: tuple[PageChange, ...]) -> None:
    pages = {page.id: page for page in editor.document.pages}
    expected = {change.id: change.between for change in changes if change.between and change.id in pages}
    if moved := moved_again(pages, expected):
        raise _refuse(f"the page {pages[moved].name!r} has since been moved")
    for change in changes:
        if change.restore is not None:
            if change.id in pages:
                raise _refuse(f"the page {change.id!r} is there again")
            pages[change.id] = Page.parse(change.restore, change.id)
        page = pages.get(change.id)
        if page is None:
            raise _refuse(f"the page {change.id!r} has since been deleted")
        if change.expect is not None:
            if meaning.of_page(editor.sheet(page)) != change.expect:
                raise _refuse(f"the page {page.name!r} has since been edited")
            del pages[change.id]
        if change.names:
            if page.name != change.names[1]:
                raise _refuse(f"the page {page.name!r} has since been renamed")
            page.rename(change.names[0])
            if change.was_unnamed:
                del page.element.attrib["name"]
    slots = {change.id: change.slot for change in changes if change.slot}
    if not pages:
        raise _refuse("it would leave the canvas without a page")
    editor.order_pages([pages[page_id] for page_id in put_back(list(pages), slots)], list(slots))


def _require_unchanged(sheet: Sheet, changes: list[CellChange]) -> None:
    own = {change.id for change in changes}
    for change in changes:
        cell = sheet.by_id.get(change.id)
        if meaning.of_cell(cell) != change.expect:
            what = "deleted" if cell is None else "added again" if change.expect is None else "edited"
            raise _refuse(f"{change.id!r} has since been {what}")
        anchor = cell or (sheet.by_id.get(change.needs[0]) if change.needs else None)
        for holder in sheet.lineage(anchor) if anchor else ():
            if holder.locked and holder.id not in own:
                raise _refuse(f"{holder.label or holder.id!r}, which holds {change.id!r}, is locked")


def _require_in_place(sheet: Sheet, changes: list[CellChange]) -> None:
    expected: defaultdict[str, dict[str, Between]] = defaultdict(dict)
    for change in changes:
        if change.between:
            expected[sheet.by_id[change.id].parent][change.id] = change.between
    for parent, places in expected.items():
        if moved := moved_again(sheet.children[parent], places):
            raise _refuse(f"{moved!r} has since been reordered")


def _undo_cells(sheet: Sheet, changes: list[CellChange]) -> None:
    slots: defaultdict[str, dict[str, Slot]] = defaultdict(dict)
    for change in changes:
        if change.restore is None:
            sheet.remove(sheet.by_id[change.id])
            continue
        element = encoding.parse_xml(change.restore)
        cell = sheet.add(element) if change.expect is None else sheet.substitute(sheet.by_id[change.id], element)
        if change.slot:
            slots[cell.parent][cell.id] = change.slot
    for parent, moving in slots.items():
        sheet.arrange(parent, put_back(list(sheet.children[parent]), moving), list(moving))


def _require_whole(sheet: Sheet, changes: list[CellChange]) -> None:
    for change in changes:
        if change.restore is None:
            if edge := next(iter(sheet.edges_at[change.id]), None):
                raise _refuse(f"{change.id!r} has since been connected, by the edge {edge!r}")
            if child := next(iter(sheet.children[change.id]), None):
                raise _refuse(f"{change.id!r} has since been given the child {child!r}")
            continue
        for needed in change.needs:
            if needed not in sheet.by_id:
                raise _refuse(f"{needed!r}, which {change.id!r} depends on, has since been deleted")
        if sheet.lineage(sheet.by_id[change.id])[-1].parent == change.id != sheet.top:
            raise _refuse(f"the former parent of {change.id!r} has since been put inside it")
    if sheet.by_id and not sheet.layers and any(change.restore is None for change in changes):
        raise _refuse("it would leave the page without a layer")


def _refuse(cause: str) -> InkreelError:
    return InkreelError(
        "undo_refused", f"The commit can't be undone: {cause}.", "Undo the later change first, or edit the canvas."
    )
