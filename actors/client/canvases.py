"""Reading and editing canvases. The canvas library is imported only by the calls that need it."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from inkreel.actors.client.session import Session
from inkreel.eventlog.files import current_umask, printable, real_path
from inkreel.schemas import limits
from inkreel.schemas.commits import Commit, Committed, Edit, SaveAs, Undo
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked, packed
from inkreel.schemas.submissions import PathLike

if TYPE_CHECKING:
    from inkreel.schemas.canvas import CanvasInfo


class Canvases:
    def __init__(self, session: Session) -> None:
        self._session = session

    def read(self, canvas: PathLike, page: str | None = None) -> "CanvasInfo":
        """Every page, or one. It needs no host."""
        from inkreel.actors.lib.canvas import files
        from inkreel.actors.lib.canvas.outline import outline
        from inkreel.actors.lib.canvas.revisions import Revisions
        from inkreel.schemas.canvas import CanvasInfo

        snapshot, document = files.load(real_path(canvas))
        Revisions(self._session.workspace.revisions).keep(snapshot.revision, snapshot.data)
        return CanvasInfo(
            path=printable(snapshot.path),
            revision=snapshot.revision,
            writable=document.container == "drawio",
            pages=tuple(map(outline, document.pages if page is None else [document.page(page)])),
        )

    def edit(
        self,
        canvas: PathLike,
        operations: Sequence[Any],
        revision: str | None = None,
        *,
        create: bool = False,
        key: str | None = None,
        after: Sequence[str] = (),
    ) -> Committed:
        """Applies all of the operations or none, and returns once that is durable.

        Without a `revision` they apply to whatever is newest. A repeated `key` returns the first call's result.
        `after` names your own commits since that revision, which are then no conflict.
        """
        from inkreel.schemas.canvas import check_operations, map_paths

        data = packed([map_paths(operation, os.path.abspath) for operation in check_operations(operations)])
        stored = self._session.ingest(data) if len(data) > limits.MAX_INLINE_RESULT_BYTES else None
        job = Edit(self._session.name, *spellings(canvas), b"" if stored else data, stored, revision, create)
        job = replace(job, after=tuple(after))
        job = replace(job, umask=current_umask()) if create else job
        return self._commit("edit", job, key=key, inputs=[stored] if stored else [])

    def undo(self, commit: str, *, key: str | None = None) -> Committed:
        """`commit` is the id that an edit reported, or that of a task whose result was placed."""
        return self._commit("undo", Undo(self._session.name, commit), key=key)

    def redo(self, commit: str, *, key: str | None = None) -> Committed:
        """Takes the same id as the `undo` that it reverses."""
        return self._commit("undo", Undo(self._session.name, commit, redo=True), key=key)

    def save_as(
        self, canvas: PathLike, new: PathLike, *, key: str | None = None, media_from: Sequence[PathLike] = ()
    ) -> Committed:
        """Copies a canvas, or the one in a pack, and its media. Results on their way still go to the original.

        For a canvas that has been parted from its media, `media_from` names the folders to look for them in.
        """
        paths, folders = (spellings(canvas)[0], spellings(new)[0]), tuple(spellings(one)[0] for one in media_from)
        return self._commit("save-as", SaveAs(self._session.name, *paths, current_umask(), folders), key=key)

    def commits(self, canvas: PathLike) -> list[Commit]:
        """This session's commits to a canvas that are still kept, oldest first."""
        path = spellings(canvas)[0]
        return [
            row
            for _, row in self._session.state().commits.scan()
            if (row.canvas, row.change.session) == (path, self._session.name)
        ]

    def overwritten(self, canvas: PathLike, commits: Sequence[str]) -> tuple[str, list[str]]:
        """The revision, and which of these commits, given oldest first, a save of an older copy has taken back."""
        from inkreel.actors.lib.canvas import files
        from inkreel.actors.lib.canvas.inverse import Inverse
        from inkreel.actors.lib.canvas.own_commits import overwritten

        path, rows, read = spellings(canvas)[0], self._session.state().commits, self._session.store.read
        snapshot, document = files.load(Path(path))
        own = {
            row.change.commit: Inverse.of(row.change, read)
            for row in map(rows.get, commits)
            if row and (row.canvas, row.change.session) == (path, self._session.name) and not row.undone
        }

        def everyones() -> Iterator[Inverse]:
            here = sorted((row for _, row in rows.scan() if row.canvas == path), key=lambda row: row.updated_at)
            yield from (Inverse.of(row.change, read) for row in here)

        return snapshot.revision, overwritten(document, own, everyones())

    def _commit(self, kind: str, job: msgspec.Struct, key: str | None, inputs: Sequence[str] = ()) -> Committed:
        steps = [(kind, checked(job, type(job)))]
        future = self._session.submit(steps, {"listed": False, "wait_for_space": True, "key": key}, inputs)
        return msgspec.convert(future.result(), Committed)


def spellings(canvas: PathLike) -> tuple[str, str | None]:
    """The real path and, if the last part of the name is a link, that link."""
    real, given = os.path.realpath(canvas), Path(canvas).absolute()
    if printable(real) != real or any(character < " " for character in real):
        message = f"The path {printable(real)!r} is not plain UTF-8 text, which a canvas's must be."
        raise InkreelError("bad_path", message, "Rename it.")
    return real, str(given) if given.is_symlink() else None
