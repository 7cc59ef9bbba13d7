"""Puts a task's result on a canvas: the target is frozen at submission and checked again at delivery."""

import base64
from pathlib import Path

from msgspec.structs import replace

from inkreel.actors.lib.canvas import encoding, meaning, pictures, references
from inkreel.actors.lib.canvas.cells import Box, Cell, Cells, box_within, format_style
from inkreel.actors.lib.canvas.document import Document, Page
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.lib.canvas.native import GROUP_STYLE, add_cells, earlier_parts, empty_node
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.pictures import IMAGE_STYLE, Picture
from inkreel.actors.lib.canvas.placement import beside, fit
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas.delivery import NativeCells, Target
from inkreel.schemas.errors import InkreelError

SVG_SOURCE_PX = 1024


def freeze(document: Document, wish: Target) -> Target:
    """Turns names and defaults into the ids that they stand for now."""
    sheet = Editor(document, Path(wish.canvas)).find(wish.page, wish.source)
    layer, digest, into_hidden = wish.layer, None, False
    if wish.source is not None:
        source = sheet.cell(wish.source)
        digest = source_digest(source)
        if wish.replace and not source.is_node:
            raise _not_a_node(source)
        if layer is None and (home := sheet.lineage(source)[-1]).visible and not home.locked:
            layer = home.id
    try:
        parent = parts.container(sheet, layer)
        layer, into_hidden = parent.id, not parent.visible
    except InkreelError as error:
        # A layer that is locked or hidden now may be open by the time the result is ready.
        if not error.code.endswith(("_locked", "_hidden")):
            raise
    return replace(wish, page=sheet.page.id, layer=layer, source_digest=digest, into_hidden=into_hidden)


def refreeze(document: Document, target: Target, *, keep_layer: bool) -> Target:
    """For a second try: lets go of a source or a layer that is no longer there, and of a layer hidden since."""
    there = Cells(document.page(target.page)).by_id
    is_usable = target.layer in there and (there[target.layer].visible or target.into_hidden)
    layer = target.layer if keep_layer or is_usable else None
    source = target.source if target.source in there else None
    return freeze(document, replace(target, layer=layer, source=source, replace=target.replace and source is not None))


def source_digest(cell: Cell) -> str:
    return meaning.digest((references.reference_of(cell) or cell.style.get("image") or "").encode())


def source_content(document: Document, target: Target) -> Path | bytes:
    """What to trace when the input is a node."""
    cell = _source(Cells(document.page(target.page)), target)
    if cell is None:
        raise InkreelError("invalid", "The target has no source node.", "Name one.")
    # A zip holds frames that are traced already. Of those, the one on show is taken.
    if (reference := references.reference_of(cell)) and not reference.endswith(".zip"):
        return references.resolve(Path(target.canvas), reference)
    if (embedded := encoding.picture_in(cell.style.get("image") or "")) is None:
        raise InkreelError(
            "source_not_image",
            f"The node {cell.id!r} holds no picture of its own. A linked picture is never fetched.",
            "Name a node whose kind is image or clip in `ops canvas read`.",
        )
    subtype, data = embedded
    return _as_pixels(data, box_within(cell, Box(0, 0, 0, 0))) if subtype == pictures.SVG else data


def _as_pixels(svg: bytes, box: Box) -> bytes:
    """An SVG as its cell shows it. It may be a wrapper around a photo, or a drawing to be simplified."""
    from inkreel.actors.lib.canvas.render.raster import to_png

    width, height = (max(1, round(side)) for side in fit(box.width or 1, box.height or 1, SVG_SOURCE_PX, SVG_SOURCE_PX))
    size = f'width="{width}" height="{height}"'
    image = f'<image {size} href="data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"/>'
    return to_png(f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{image}</svg>', width, height)


def cell_ids(document: Document) -> set[str]:
    return set().union(*map(_ids_on, document.pages))


def ids_removed_by(commit: Inverse) -> set[str]:
    pages = (Page.parse(change.restore, change.id) for change in commit.pages if change.restore)
    return {change.id for change in commit.cells if change.expect is None}.union(*map(_ids_on, pages))


def _ids_on(page: Page) -> set[str]:
    return {cell.get("id", "") for root in page.model for cell in root}


def add_result(
    editor: Editor, target: Target, node: str, shown: Picture, media: str | None, native: NativeCells | None = None
) -> None:
    """Every check comes before the first change, so a conflict leaves the editor usable."""
    sheet = _page(editor, target)
    source = _source(sheet, target)
    if native and native.refusal:
        raise InkreelError("too_complex", native.refusal)
    style = GROUP_STYLE if native else IMAGE_STYLE | shown.style
    if target.replace and source:
        _require_replaceable(sheet, source)
        empty_node(sheet, cell := source, style)
    else:
        cell = _new_node(editor, sheet, target, source, shown, {"id": node, "value": "", "style": format_style(style)})
    if native:
        add_cells(sheet, cell, node, native, (shown.width, shown.height))
    elif media is not None:
        sheet.wrapped(cell).element.set(references.MEDIA_ATTRIBUTE, media)


def _require_replaceable(sheet: Sheet, cell: Cell) -> None:
    if not cell.is_node or min(sheet.box(cell)[2:]) <= 0:
        raise _not_a_node(cell)
    sheet.require_unlocked(cell, "editable")
    for part in earlier_parts(sheet, cell):
        sheet.require_unlocked(part)


def _not_a_node(cell: Cell) -> InkreelError:
    return InkreelError("source_not_node", f"{cell.id!r} is not a node with a size.", "Name another to replace.")


def _new_node(
    editor: Editor, sheet: Sheet, target: Target, source: Cell | None, shown: Picture, attributes: dict[str, str]
) -> Cell:
    try:
        parent = parts.container(sheet, target.layer if any(sheet.layers_from_front()) else None)
    except InkreelError as error:
        if error.code != "node_missing":
            raise
        raise InkreelError("layer_deleted", f"The layer {target.layer!r} has been deleted.") from None
    if not parent.visible and not target.into_hidden:
        raise InkreelError("layer_hidden", f"The layer {parent.label or 'Background'!r} has been hidden.")
    box = _box(editor, sheet, target, source, shown)
    return sheet.add(parts.node_element(sheet, parent, box, attributes))


def _page(editor: Editor, target: Target) -> Sheet:
    try:
        return editor.sheet(editor.document.page(target.page))
    except InkreelError:
        raise InkreelError("page_deleted", f"The page {target.page!r} has been deleted.") from None


def _source(sheet: Cells, target: Target) -> Cell | None:
    if target.source is None:
        return None
    source = sheet.by_id.get(target.source)
    if source is None:
        raise InkreelError("source_deleted", f"The source node {target.source!r} has been deleted.")
    if source_digest(source) != target.source_digest:
        raise InkreelError("source_replaced", f"The picture in the source node {target.source!r} has been replaced.")
    return source


def _box(editor: Editor, sheet: Sheet, target: Target, source: Cell | None, shown: Picture) -> Box:
    width, height = shown.cell_size
    if target.width:
        width, height = target.width, target.width * height / width
    elif source and (home := sheet.box(source)).width > 0 and home.height > 0:
        width, height = fit(width, height, home.width, home.height)
    if target.position:
        return Box(*target.position, width, height)
    return beside(sheet, source, width, height) if source else editor.space(sheet).take(width, height)
