"""Applies a list of operations. A new one needs a class in `schemas.canvas` and a row in the table here."""

from collections.abc import Callable, Sequence
from typing import Any

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.editor import Editor, stale
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.lib.canvas.operations import adding, changing, copying, layouts, media, moving, pages
from inkreel.schemas import canvas
from inkreel.schemas.errors import InkreelError

_HANDLERS: dict[type[canvas.Op], Callable[[Editor, Any], None]] = {
    canvas.AddNode: adding.add_node,
    canvas.AddEdge: adding.add_edge,
    canvas.Duplicate: copying.duplicate,
    canvas.Restore: copying.restore,
    canvas.Reconnect: changing.reconnect,
    canvas.Remove: changing.remove,
    canvas.Move: moving.move,
    canvas.Resize: changing.resize,
    canvas.Reorder: changing.reorder,
    canvas.Label: changing.label,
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
            _HANDLERS[type(operation)](editor, operation)
        except InkreelError as error:
            where = f"Operation {index + 1} ({operation.__struct_config__.tag})"
            if base and error.code in ("node_missing", "page_missing") and _fits(editor, operations[: index + 1], base):
                raise stale(f"what {where.lower()} names has been deleted") from None
            raise InkreelError(error.code, f"{where}: {error.problem.message}", error.problem.remedy) from None
    if base:
        editor.require_untouched_since(base, own)
    return editor.finish()


def _fits(editor: Editor, operations: Sequence[canvas.Operation], base: Document) -> bool:
    """Tells a conflict from a wrong id."""
    try:
        apply(Editor(base, editor.path, earlier=editor.earlier), operations)
    except InkreelError:
        return False
    return True
