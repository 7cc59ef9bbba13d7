"""An output that nobody has edited stands for the task that wrote it, so that a user need not look up ids."""

import os
from pathlib import Path

from inkreel.eventlog.files import printable, real_path
from inkreel.eventlog.outputs import unedited
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import MANIFEST


def task_named(client: Client, word: str) -> str:
    """The id for a TASK|FILE argument."""
    if not os.path.exists(word):  # noqa: PTH110
        return word
    if task_id := writer_of(client, Path(word)):
        return task_id
    message = f"{printable(Path(word))} is not an output of this workspace that is still as written."
    raise InkreelError("not_a_result", message, "Name a file that Inkreel wrote, or a task from `ops tasks`.")


def writer_of(client: Client, path: Path) -> str | None:
    """The id of the task that wrote this file, or this folder of frames."""
    written = unedited(client.state(), real_path(path / MANIFEST if path.is_dir() else path))
    if written and client.state().tasks.get(written.task) is None:
        message = f"The drawings behind {printable(path)} have been cleaned away."
        raise InkreelError("no_such_task", message, "Trace the source again. A bundle keeps them for good.")
    return written.task if written else None
