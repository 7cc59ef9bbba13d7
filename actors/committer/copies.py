"""Save-as: a new canvas from another, from a pack or from an upload. It is safe to run again after a crash."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from inkreel.actors.committer.writing import Prepared, begin, commit, require_plain_name
from inkreel.actors.lib.canvas import files, pack, references
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import real_path
from inkreel.eventlog.folders import Folders
from inkreel.eventlog.state import State
from inkreel.schemas.commits import Committed, SaveAs
from inkreel.schemas.errors import InkreelError

NOTHING = Inverse((), ())


@built_in("save-as")
def save_as(work: Work, job: SaveAs) -> Committed:
    state = begin(work)
    if done := state.commits.get(work.task_id):
        return done.report
    source, path = real_path(job.source), real_path(job.canvas)
    require_plain_name(path)

    def prepare(original: Path) -> Prepared:
        if os.path.lexists(path):
            raise InkreelError(
                "would_overwrite", f"{path} exists, and save-as never overwrites.", "Choose another name."
            )
        _, document = files.load(original)
        document.container = "drawio"
        # As with `cp`, a copy is open to nobody to whom the original is closed.
        umask = job.umask | ~source.stat().st_mode & 0o077
        editor = Editor(document, path)
        if job.media_from and original == source:
            _gather_media(editor, state, Folders(job.media_from, work.workspace, ""))
        else:
            editor.media = references.repoint(document, path, partial(references.resolve, original))
        prepared = Prepared(None, editor, [], umask=umask)
        prepared.record(work, NOTHING, work.task_id, "edit", job.session)
        return prepared

    with _unpacked(work, source) as original:
        return commit(work, partial(prepare, original))


@contextmanager
def _unpacked(work: Work, source: Path) -> Iterator[Path]:
    if not pack.is_pack(source):
        yield source
        return
    with TemporaryDirectory(dir=work.workspace.temporary) as folder:
        yield pack.unpack(source, Path(folder), lambda *_: work.check())[0]


def _gather_media(editor: Editor, state: State, folders: Folders) -> None:
    """A canvas that was downloaded from this host finds its media here again, by their digests."""

    def find(reference: str) -> Path | None:
        known = state.media.get(Path(reference).name)
        places = map(real_path, [str(editor.path.parent / reference), *(known.paths if known else ())])
        return next((place for place in places if folders.holds(place) and place.is_file()), None)

    wanted = {Path(reference).name for reference in references.references(editor.document)}
    editor.media = references.repoint(editor.document, editor.path, find)
    if missing := len(wanted) - len(editor.media):
        editor.notices.append(
            f"The canvas came without {missing} of its media files. Those clips show as they did, but have no frames "
            "or sound to work on. A pack brings the media along."
        )
