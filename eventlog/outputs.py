"""Which of the user's files Inkreel wrote, and when a task may replace a file.

The planner applies the rule at submission, so that nobody waits for a result that has nowhere to go. What counts is
its second use, at the swap.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from inkreel.eventlog.files import digest_file, digest_of, locked, printable
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import MANIFEST
from inkreel.schemas.tasks import OutputRecord

FRAME_NAME = re.compile(r"frame-\d{6,}\.[a-z]+")


class Ledger:
    """The log's records of outputs, and the notes of swaps that it has yet to hear of.

    A task's outputs are logged when its step ends. Without the notes, a second task that came in between would take
    the first one's file for the user's.
    """

    def __init__(self, workspace: Workspace) -> None:
        self._notes, self._log = workspace.run / "swaps", Log.of(workspace)

    def record_of(self, path: Path, digest: str) -> OutputRecord | None:
        """None unless Inkreel put that content at this real path."""
        return next((record for record in self._records(bytes(path)) if record.digest == digest), None)

    @contextmanager
    def swapping(self) -> Iterator[None]:
        """Only one task at a time decides and swaps."""
        self._notes.mkdir(mode=0o700, exist_ok=True)
        with locked(self._notes):
            self._drop_logged_notes()
            yield

    def note(self, record: OutputRecord) -> OutputRecord:
        """Numbers a swap that is about to happen. It is not synced: without it a write is refused, and nothing lost."""
        serial = 1 + max((earlier.serial for earlier in self._records(record.path)), default=0)
        record = msgspec.structs.replace(record, serial=serial)
        self._note_of(record.path).write_bytes(msgspec.msgpack.encode(record))
        return record

    def _records(self, path: bytes) -> list[OutputRecord]:
        # The note is read first, because it goes only once the log has the record.
        return [record for record in (_read_note(self._note_of(path)), State(self._log).written_at(path)) if record]

    def _note_of(self, path: bytes) -> Path:
        return self._notes / digest_of(path)

    def _drop_logged_notes(self) -> None:
        state = State(self._log)
        for path in self._notes.iterdir():
            noted = _read_note(path)
            if not noted or noted == state.written_at(noted.path) or path.stat().st_mtime < time.time() - limits.KEEP_S:
                path.unlink()


def _read_note(path: Path) -> OutputRecord | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.msgpack.decode(path.read_bytes(), type=OutputRecord)
    return None


def unedited(state: State, path: Path) -> OutputRecord | None:
    """The record of the file at this real path, if Inkreel wrote it and it is still as written."""
    written = state.written_at(bytes(path))
    return written if written and path.is_file() and digest_file(path) == written.digest else None


def listed_frames(folder: Path) -> dict[str, str | None]:
    """The frames in the folder's manifest, each with its digest. Empty if there is no manifest in our format."""

    class Frame(msgspec.Struct):
        file: str
        digest: str | None = None

    class Listing(msgspec.Struct):
        exact_duration: str  # tells ours from another program's
        frames: list[Frame]

    try:
        frames = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Listing).frames
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError, RecursionError):
        return {}
    return {frame.file: frame.digest for frame in frames if FRAME_NAME.fullmatch(frame.file)}


def same_input(earlier: bytes, now: bytes) -> bool:
    """Whether two outputs' sources are one file. One that is gone is taken to have moved, if its name is the same."""
    first, second = Path(os.fsdecode(earlier)), Path(os.fsdecode(now))
    try:
        return first == second or first.samefile(second)
    except OSError:
        return first.name == second.name and not os.path.lexists(first)


def check_plain_and_no_input(path: Path, source: bytes | None) -> None:
    """No leave covers these."""
    if not path.is_file():
        raise InkreelError("output_not_file", f"{printable(path)} is not a plain file.", "Choose another output.")
    if is_input(path, source):
        raise output_is_input(path)


def is_input(path: Path, source: bytes | None) -> bool:
    return source is not None and os.path.exists(source) and path.samefile(os.fsdecode(source))  # noqa: PTH110


def output_is_input(path: Path) -> InkreelError:
    return InkreelError("output_is_input", f"{printable(path)} is the input.", "Choose another output.")


def not_ours(path: Path) -> InkreelError:
    message = f"{printable(path)} exists, and Inkreel did not write it or it has been edited since."
    return InkreelError("output_exists", message, "Move it away, choose another output, or add `force`.")


def check_writable(output: Path) -> None:
    folder = next(path for path in (output, *output.parents) if path.is_dir() or (path != output and path.exists()))
    if not folder.is_dir() or not os.access(folder, os.W_OK | os.X_OK):
        cause = "is read-only" if folder.is_dir() else "is not a folder"
        message = f"{printable(output)} can't be written, because {printable(folder)} {cause}."
        raise InkreelError("output_unwritable", message, "Choose another output.")
