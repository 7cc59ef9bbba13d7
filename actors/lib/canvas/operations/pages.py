"""Operations on pages and layers."""

from lxml import etree

from inkreel.actors.lib.canvas.document import BLANK_PAGE, Page
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.ids import id_for_new_cell, new_id
from inkreel.actors.lib.canvas.operations import parts
from inkreel.schemas import canvas
from inkreel.schemas.errors import InkreelError


def add_page(editor: Editor, op: canvas.AddPage) -> None:
    pages = list(editor.document.pages)
    if any(page.id == op.id for page in pages) or op.id in editor.sheets:
        raise InkreelError("id_taken", f"The page id {op.id!r} is in use.", "Choose another, or leave it out.")
    xml = BLANK_PAGE
    if op.copy_of is not None:
        original = editor.document.page(op.copy_of)
        editor.sheet(original).write_order()
        xml = original.to_xml()
    page = Page.parse(xml, op.id or new_id())
    page.element.set("name", op.name)
    pages.insert(len(pages) if op.index is None else min(op.index, len(pages)), page)
    editor.order_pages(pages, [])
    editor.created.append(page.id)


def remove_page(editor: Editor, op: canvas.RemovePage) -> None:
    going = editor.document.page(op.page)
    editor.order_pages([page for page in editor.document.pages if page is not going], [])


def rename_page(editor: Editor, op: canvas.RenamePage) -> None:
    editor.document.page(op.page).rename(op.name)


def move_page(editor: Editor, op: canvas.MovePage) -> None:
    moving = editor.document.page(op.page)
    pages = [page for page in editor.document.pages if page is not moving]
    pages.insert(min(op.index, len(pages)), moving)
    editor.order_pages(pages, [moving.id])


def add_layer(editor: Editor, op: canvas.AddLayer) -> None:
    sheet = editor.find(op.page, None)
    layer = sheet.add(etree.Element("mxCell", id=id_for_new_cell(op.id), value=op.name, parent=parts.top_cell(sheet)))
    editor.created.append(layer.id)


def set_layer(editor: Editor, op: canvas.SetLayer) -> None:
    sheet = editor.find(op.page, op.id)
    layer = sheet.cell(op.id)
    if not sheet.is_layer(layer):
        raise parts.refuse(f"{layer.id!r} is not a layer.", 'To lock a node, set "locked" in its style.')
    sheet.open(layer)
    if op.name is not None:
        layer.label = op.name
    if op.locked is not None:
        layer.style = parts.merge_style(layer.style, {"locked": op.locked or None})
    if op.visible:
        layer.core.attrib.pop("visible", "")
    elif op.visible is not None:
        layer.core.set("visible", "0")
