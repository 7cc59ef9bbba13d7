"""Applies a list of operations. A new one needs a class in `schemas.canvas` and a row in the table here."""

from collections.abc import Callable, Sequence
from typing import Any

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.editor import Editor, stale
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.lib.canvas.operations import (
    adding,
    changing,
    connecting,
    copying,
    labelling,
    layouts,
    media,
    moving,
    pages,
    parts,
    resizing,
)
from inkreel.schemas import canvas
from inkreel.schemas.errors import InkreelError

_HANDLERS: dict[type[canvas.Op], Callable[[Editor, Any], None]] = {
    canvas.AddNode: adding.add_node,
    canvas.AddEdge: connecting.add_edge,
    canvas.Duplicate: copying.duplicate,
    canvas.Restore: copying.restore,
    canvas.Reconnect: connecting.reconnect,
    canvas.Remove: changing.remove,
    canvas.Move: moving.move,
    canvas.Resize: resizing.resize,
    canvas.Reorder: changing.reorder,
    canvas.Label: labelling.label,
    canvas.SetProperties: labelling.set_properties,
    canvas.Restyle: changing.restyle,
    canvas.AddLayer: pages.add_layer,
    canvas.SetLayer: pages.set_layer,
    canvas.AddPage: pages.add_page,
    canvas.RemovePage: pages.remove_page,
    canvas.RenamePage: pages.rename_page,
    canvas.MovePage: pages.move_page,
    canvas.ImportMedia: media.import_media,
    canvas.SetFrames: media.set_frames,
    canvas.AppendFrames: media.append_frames,
    canvas.TreeLayout: layouts.tree,
    canvas.GridLayout: layouts.grid,
}


def apply(
    editor: Editor, operations: Sequence[canvas.Operation], base: Document | None = None, own: Sequence[Inverse] = ()
) -> Inverse:
    """`base` is the older revision that the operations were meant for, if the canvas has changed since.

    `own` are the commits that their author has made in the meantime.
    """
    # Someone else's reordering of the pages must not change which one "the first" is.
    if base and base.pages[0].id != editor.document.pages[0].id:
        editor.default_page = base.pages[0].id
    for index, operation in enumerate(operations):
        try:
            _perform(editor, operation, operations[index + 1] if index + 1 < len(operations) else None)
        except InkreelError as error:
            where = f"Operation {index + 1} ({operation.__struct_config__.tag})"
            if base and error.code in ("node_missing", "page_missing") and _fits(editor, operations[: index + 1], base):
                raise stale(f"what {where.lower()} names has been deleted") from None
            raise InkreelError(error.code, f"{where}: {error.problem.message}", error.problem.remedy) from None
    if base:
        editor.require_untouched_since(base, own)
    _notice_hidden_arrivals(editor)
    return editor.finish()


def _perform(editor: Editor, operation: canvas.Operation, following: canvas.Operation | None) -> None:
    try:
        _HANDLERS[type(operation)](editor, operation)
        if type(following) is not type(operation):
            resizing.lay_out_rows(editor)
    except RecursionError:
        raise parts.refuse("Its pools or lists lie inside each other too deeply.", "Resize it in draw.io.") from None


def _notice_hidden_arrivals(editor: Editor) -> None:
    """Only an operation that names a hidden place can add to one."""
    hidden: dict[str, None] = {}
    for sheet, cell_id in editor.arrivals:
        for holder in sheet.lineage(sheet.by_id[cell_id])[1:] if cell_id in sheet.by_id else ():
            if not holder.visible and sheet.is_layer(holder):
                hidden[f"The layer {holder.label or 'Background'!r} is hidden"] = None
            elif not holder.visible or holder.core.get("collapsed") == "1":
                hidden[f"{holder.id!r} is hidden or folded"] = None
    editor.notices += [f"{cause}, so what was put in it does not show." for cause in hidden]


def _fits(editor: Editor, operations: Sequence[canvas.Operation], base: Document) -> bool:
    """Tells a conflict from a wrong id."""
    try:
        apply(Editor(base, editor.path, earlier=editor.earlier), operations)
    except InkreelError:
        return False
    return True
