"""The durable steps of a write: stage the next revision, log the intent, add the media, recheck and swap."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from inkreel.actors.lib.canvas import files, meaning, references, results
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.lib.canvas.permissions import Permissions
from inkreel.actors.lib.canvas.revisions import Revisions
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import locked, sync_folder
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State, canvas_key
from inkreel.schemas import limits, requests
from inkreel.schemas.commits import CanvasWrite, Change, Committed
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import PRIVATE

MAX_RACES = 8


@dataclass
class Prepared:
    """The next revision of a canvas, in memory."""

    before: files.Snapshot | None  # None for a new canvas
    editor: Editor
    aliases: list[str | None]
    changes: list[Change] = field(default_factory=list)
    merged: bool = False
    umask: int = PRIVATE  # for a new canvas
    deleted_results: list[str] = field(default_factory=list)
    _recorded_media: set[str] = field(default_factory=set)

    def record(
        self,
        work: Work,
        inverse: Inverse,
        commit: str,
        action: Literal["edit", "place", "undo", "redo"],
        session: str,
        attempt: int = 0,
    ) -> None:
        data = inverse.encode()
        stored = work.store.put(data) if len(data) > limits.MAX_INLINE_RESULT_BYTES else None
        # Media that it adds is leased too: another editor's undo can bring a deleted node back.
        added = {Path(reference).name for reference in self.editor.media.keys() - self._recorded_media}
        self._recorded_media.update(self.editor.media)
        needs = tuple(sorted(references.needed_by(inverse) | added))
        self.changes.append(Change(commit, action, session, b"" if stored else data, stored, needs, attempt))
        if removed := results.ids_removed_by(inverse):
            self.deleted_results += _results_among(work, self.editor, removed)


def _results_among(work: Work, editor: Editor, removed: set[str]) -> list[str]:
    """The tasks whose nodes have gone with these cells. A copy of a page holds the same ids."""
    state = State(Log.of(work.workspace))
    tasks = (state.tasks.get(task_id) for _, task_id in state.placed.scan(canvas_key(str(editor.path))))
    nodes = {task.id: task.placement.target.node(task.id) for task in tasks if task and task.placement}
    gone = removed - results.cell_ids(editor.document) if removed.intersection(nodes.values()) else set()
    return [task_id for task_id, node in nodes.items() if node in gone]


def begin(work: Work) -> State:
    """Every unit starts here: it finds out what became of a write that was left open, and returns the state then."""
    state = State(Log.of(work.workspace))
    if (write := state.open_write) is not None:
        work.ask(requests.EndWrite(write.staged, _happened(write)), type(None))
        with suppress(OSError):
            Path(write.staged).unlink()
    return state


def _happened(write: CanvasWrite) -> bool:
    """The swap uses up the staged file. That decides, even if someone has edited the canvas since."""
    canvas = Path(write.canvas)
    try:
        if Path(write.staged).exists() or files.read(canvas).revision == write.before:
            return False
        sync_folder(canvas.parent)
    except (InkreelError, OSError):
        return False
    return True


def commit(work: Work, prepare: Callable[[], Prepared]) -> Committed:
    """Prepares the change on the newest document, and again whenever another program saves in the meantime."""
    for _ in range(MAX_RACES):
        prepared = prepare()
        if report := _write(work, prepared):
            return report
    raise InkreelError("canvas_busy", f"Another program keeps saving {prepared.editor.path}.", "Try again.")


def require_no_draft(canvas: Path, aliases: list[str | None]) -> None:
    for spelling in {canvas, *(Path(alias) for alias in aliases if alias)}:
        files.require_no_draft(spelling)


def require_plain_name(path: Path) -> None:
    if path.suffix.lower() in (".svg", ".png"):
        raise InkreelError(
            "canvas_read_only",
            f"{path.name} would be a diagram inside a picture, which only draw.io can write.",
            "Give it a name that ends in .drawio.",
        )


def _write(work: Work, prepared: Prepared) -> Committed | None:
    before, editor, canvas = prepared.before, prepared.editor, prepared.editor.path
    revisions = Revisions(work.workspace.revisions)
    if before is not None and not prepared.changes:
        return Committed(str(canvas), before.revision, merged=prepared.merged)
    require_no_draft(canvas, prepared.aliases)
    data = editor.document.serialise()
    commit_id = prepared.changes[0].commit if len(prepared.changes) == 1 else None
    report = Committed(
        str(canvas), meaning.digest(data), commit_id, tuple(editor.created), prepared.merged, tuple(editor.notices)
    )
    staged = files.stage(canvas, data, replacing=before is not None, umask=prepared.umask)
    write = CanvasWrite(
        canvas=str(canvas),
        alias=next(filter(None, prepared.aliases), None),
        before=before.revision if before else None,
        staged=str(staged),
        changes=tuple(prepared.changes),
        report=report,
        media=tuple(editor.media),
        by=work.task_id,
        deleted_results=tuple(prepared.deleted_results),
    )
    try:
        work.ask(requests.BeginWrite(write), type(None))
    except InkreelError:
        staged.unlink()
        raise
    try:
        swapped = _swap(work, prepared, staged)
    except (InkreelError, OSError):
        begin(work)
        raise
    if not swapped:
        begin(work)
        return None
    revisions.keep(report.revision, data)
    return report


def _swap(work: Work, prepared: Prepared, staged: Path) -> bool:
    canvas = prepared.editor.path
    # The lock keeps out the committer of another workspace, and a cleaner that was told it may delete this media.
    with files.explained(canvas), locked(canvas.parent):
        permissions = Permissions.of(staged)
        permissions.narrow(references.folder_of(canvas))
        for reference, content in prepared.editor.media.items():
            files.put_media(canvas.parent / reference, content, permissions)
        require_no_draft(canvas, prepared.aliases)
        return files.swap(staged, canvas, prepared.before.data if prepared.before else None)
