"""Which of the user's files Inkreel wrote, and may therefore replace."""

import os
from pathlib import Path

import msgspec

from inkreel.eventlog.files import digest_file, digest_of, printable
from inkreel.eventlog.state import State
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import MANIFEST
from inkreel.schemas.tasks import OutputRecord


def unedited(state: State, path: Path) -> OutputRecord | None:
    """The record of the file at this real path, if Inkreel wrote it and it is still as written."""
    written = state.written_at(bytes(path))
    return written if written and path.is_file() and digest_file(path) == written.digest else None


def recipe_with(recipe: str, algorithm: str) -> str:
    """What is recorded of a traced output: the order's recipe, and the tracer that in fact drew it."""
    return digest_of(f"{recipe} {algorithm}".encode())


def listed_files(state: State, folder: Path) -> dict[str, str]:
    """The names and digests in the folder's manifest, if that is one of ours."""
    if not unedited(state, folder / MANIFEST):
        return {}
    return {frame["file"]: frame["digest"] for frame in msgspec.json.decode((folder / MANIFEST).read_bytes())["frames"]}


def not_ours(path: Path) -> InkreelError:
    message = f"{printable(path)} exists, and Inkreel did not write it or it has been edited since."
    return InkreelError("output_exists", message, "Move it away, choose another output, or add --force.")


def check_writable(output: Path) -> None:
    """Before the work, so that nobody waits for a result that has nowhere to go."""
    folder = next(path for path in (output, *output.parents) if path.is_dir() or (path != output and path.exists()))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        cause = "is read-only" if folder.is_dir() else "is not a folder"
        message = f"{printable(output)} can't be written, because {printable(folder)} {cause}."
        raise InkreelError("output_unwritable", message, "Choose another output.")
