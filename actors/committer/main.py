import gc

from inkreel.actors.committer.copies import save_as
from inkreel.actors.committer.deliveries import deliver
from inkreel.actors.committer.edits import edit, undo
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError


def run(workspace: Workspace) -> None:
    # One process with one slot serialises all writes, however a path is spelled.
    if not workspace.claim("committer"):
        raise InkreelError("already_running", "This workspace has a committer already.")
    gc.freeze()
    gc.set_threshold(50_000)  # indexing a large page makes many objects, and no garbage until it is done
    Worker(workspace, "committer", [edit, undo, save_as, deliver], 1).run()
