"""Commits that a client waits for: operations, undo and redo. Each is safe to run again after a crash."""

import os
from pathlib import Path

import msgspec

from inkreel.actors.committer.writing import Prepared, begin, commit, require_plain_name
from inkreel.actors.lib.canvas import files, operations
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.ids import new_id
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.actors.lib.canvas.revisions import Revisions
from inkreel.actors.lib.canvas.undo import undo as reverse
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import real_path
from inkreel.schemas.canvas import check_operations
from inkreel.schemas.commits import Commit, Committed, Edit, Undo
from inkreel.schemas.errors import InkreelError


@built_in("edit")
def edit(work: Work, job: Edit) -> Committed:
    commits = begin(work).commits
    if done := commits.get(work.task_id):
        return done.report
    packed = work.store.read(job.stored_operations) if job.stored_operations else job.operations
    wanted, path = check_operations(msgspec.Raw(packed)), real_path(job.canvas)
    revisions = Revisions(work.workspace.revisions)
    own = [
        Inverse.of(row.change, work.store.read)
        for row in map(commits.get, job.after)
        if row and (row.canvas, row.change.session) == (str(path), job.session)
    ]

    def prepare() -> Prepared:
        if job.create and job.revision is None and not os.path.lexists(path):
            require_plain_name(path)
            before, document = None, Document.blank(new_id())
        else:
            before, document = files.load(path)
        stale = job.revision if before and job.revision != before.revision else None
        base = revisions.base(stale) if stale else None
        editor = Editor(document, path, work.workspace.temporary, revisions.earlier)
        prepared = Prepared(before, editor, [job.alias], merged=base is not None, umask=job.umask)
        if (inverse := operations.apply(prepared.editor, wanted, base, own)) or before is None:
            prepared.record(work, inverse, work.task_id, "edit", job.session)
        return prepared

    return commit(work, prepare)


@built_in("undo")
def undo(work: Work, job: Undo) -> Committed:
    state = begin(work)
    row = state.commits.get(job.commit)
    if row is None or row.change.session != job.session:
        message = f"{job.commit} made no commit that is still kept."
        raise InkreelError("no_such_commit", message, "`ops canvas history` lists what can be undone.")
    if row.by == work.task_id:
        return row.report
    task = state.tasks.get(job.commit)
    if task and task.placement and task.placement.target.canvas != row.canvas:
        message = f"The result of {job.commit} has since been sent to another canvas, and was not written there."
        raise InkreelError("undo_refused", message, "Remove its node with `ops canvas apply`.")
    if task and task.delivery == "undone" and not row.undone:
        message = f"The result of {job.commit} was deleted from its canvas."
        raise InkreelError("wrong_state", message, "`ops apply` adds it again.")
    if row.undone != job.redo:
        raise InkreelError("wrong_state", f"{job.commit} is {'undone already' if row.undone else 'not undone'}.")
    inverse = _inverse_of(work, row)

    def prepare() -> Prepared:
        before, document = files.load(Path(row.canvas))
        prepared = Prepared(before, Editor(document, before.path), [row.alias])
        prepared.record(
            work, reverse(prepared.editor, inverse), job.commit, "redo" if job.redo else "undo", job.session
        )
        return prepared

    return commit(work, prepare)


def _inverse_of(work: Work, row: Commit) -> Inverse:
    if not (inverse := Inverse.of(row.change, work.store.read)):
        raise InkreelError("undo_refused", f"That commit only created {row.canvas}.", "Delete the file yourself.")
    return inverse
