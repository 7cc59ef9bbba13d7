"""Reading and editing canvases. The canvas library is imported only by the calls that need it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import current_umask, printable, real_path
from inkreel.ops.client.base import BaseClient, PathLike
from inkreel.ops.client.tracing import destination_at
from inkreel.schemas import limits
from inkreel.schemas.cleaning import Clean, Cleaned
from inkreel.schemas.commits import Commit, Committed, Edit, Pack, SaveAs, Undo, Unpack
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked, packed

if TYPE_CHECKING:
    from inkreel.schemas.canvas import CanvasInfo


class CanvasClient(BaseClient):
    def read_canvas(self, canvas: PathLike, page: str | None = None) -> "CanvasInfo":
        """Every page, or one. It needs no host."""
        from inkreel.actors.lib.canvas import files
        from inkreel.actors.lib.canvas.outline import outline
        from inkreel.actors.lib.canvas.revisions import Revisions
        from inkreel.schemas.canvas import CanvasInfo

        snapshot, document = files.load(real_path(canvas))
        Revisions(self.workspace.revisions).keep(snapshot.revision, snapshot.data)
        return CanvasInfo(
            path=printable(snapshot.path),
            revision=snapshot.revision,
            writable=document.container == "drawio",
            pages=tuple(map(outline, document.pages if page is None else [document.page(page)])),
        )

    def edit_canvas(
        self,
        canvas: PathLike,
        operations: Sequence[Any],
        revision: str | None = None,
        *,
        create: bool = False,
        key: str | None = None,
    ) -> Committed:
        """Applies all of the operations or none, and returns once that is durable.

        Without a `revision` they apply to whatever is newest. A repeated `key` returns the first call's result.
        """
        from inkreel.schemas.canvas import check_operations, map_paths

        data = packed([map_paths(operation, os.path.abspath) for operation in check_operations(operations)])
        stored = self.ingest(data) if len(data) > limits.MAX_INLINE_RESULT_BYTES else None
        job = Edit(self.session, *spellings(canvas), b"" if stored else data, stored, revision, create, current_umask())
        return self._commit("edit", job, key=key, inputs=[stored] if stored else [])

    def undo(self, commit: str, *, key: str | None = None) -> Committed:
        """`commit` is the id that an edit reported, or that of a task whose result was placed."""
        return self._commit("undo", Undo(self.session, commit), key=key)

    def redo(self, commit: str, *, key: str | None = None) -> Committed:
        """Takes the same id as the `undo` that it reverses."""
        return self._commit("undo", Undo(self.session, commit, redo=True), key=key)

    def save_canvas_as(self, canvas: PathLike, new: PathLike, *, key: str | None = None) -> Committed:
        """Copies a canvas and its media. Results that are on their way still go to the original."""
        return self._commit(
            "save-as", SaveAs(self.session, spellings(canvas)[0], spellings(new)[0], current_umask()), key=key
        )

    def commits(self, canvas: PathLike) -> list[Commit]:
        """This session's commits to a canvas that are still kept, oldest first."""
        path = spellings(canvas)[0]
        return [
            row for _, row in self.state().commits.scan() if (row.canvas, row.change.session) == (path, self.session)
        ]

    def pack_canvas(
        self, canvas: PathLike, output: PathLike | None = None, *, force: bool = False, **how: Any
    ) -> TaskFuture:
        """Without an `output` the zip is kept for `read_output`."""
        path = spellings(canvas)[0]
        destination = None if output is None else destination_at(output, os.fsencode(path), force)
        return self.submit("pack", Pack(path, destination), **{"label": printable(canvas)} | how)

    def unpack_canvas(self, pack: PathLike, folder: PathLike, **how: Any) -> TaskFuture:
        """The result has the fields of `Unpacked`."""
        job = Unpack(bytes(Path(pack).resolve()), spellings(folder)[0], current_umask())
        return self.submit("unpack", job, **{"label": printable(pack)} | how)

    def clean(
        self, *, dry_run: bool = False, keep_s: float = limits.KEEP_S, grace_s: float = limits.GRACE_S
    ) -> Cleaned:
        """Cleans the whole workspace, for every session."""
        future = self.submit("clean", checked(Clean(dry_run, keep_s, grace_s), Clean), listed=False)
        return msgspec.convert(future.result(), Cleaned)

    def _commit(self, kind: str, job: msgspec.Struct, **how: Any) -> Committed:
        future = self.submit(kind, checked(job, type(job)), listed=False, wait_for_space=True, **how)
        return msgspec.convert(future.result(), Committed)


def spellings(canvas: PathLike) -> tuple[str, str | None]:
    """The real path and, if the last part of the name is a link, that link."""
    real, given = os.path.realpath(canvas), Path(canvas).absolute()
    if printable(real) != real or any(character < " " for character in real):
        message = f"The path {printable(real)!r} is not plain UTF-8 text, which a canvas's must be."
        raise InkreelError("bad_path", message, "Rename it.")
    return real, str(given) if given.is_symlink() else None
