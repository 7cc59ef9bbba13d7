"""A canvas on disk: reading one that an editor may be writing, and replacing it in one step."""

import errno
import os
import secrets
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO

from inkreel.actors.lib.canvas import encoding, meaning, references
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.permissions import Permissions
from inkreel.actors.lib.canvas.references import Content
from inkreel.eventlog.files import make_folders, sync, sync_folder
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import PRIVATE
from inkreel.schemas.limits import HALF_WRITTEN_PATIENCE_S, MAX_CANVAS_BYTES, SYNC_CHUNK_BYTES

BLINK_S = 0.08
SETTLE_WAITS_S = (0.02, BLINK_S, 0.2, 0.7)


@dataclass(frozen=True)
class Snapshot:
    """The bytes of a canvas at one moment."""

    path: Path
    data: bytes
    modified: float

    @cached_property
    def revision(self) -> str:
        return meaning.digest(self.data)

    def parse(self) -> Document:
        try:
            return Document.parse(self.data)
        except InkreelError as error:
            if error.code == "canvas_unreadable" and self._half_written:
                state = "ends early" if self.data.strip() else "is empty"
                raise InkreelError(
                    "canvas_half_written",
                    f"{self.path} {state}, as it does while an editor saves it.",
                    "Wait for the save. To start a new canvas there, save it once in draw.io or delete the file.",
                ) from None
            raise InkreelError(error.code, f"{self.path}: {error.problem.message}", error.problem.remedy) from None

    @property
    def _half_written(self) -> bool:
        text = self.data.lstrip(b"\xef\xbb\xbf").strip(b" \t\r\n\0")
        begins = any(text.startswith(start[: len(text)]) for start in (b"<mxfile", b"<?xml", b"<mxGraphModel"))
        recent = abs(time.time() - self.modified) < HALF_WRITTEN_PATIENCE_S
        return not text or (begins and recent and not text.endswith(b"</mxfile>"))


def read(path: Path) -> Snapshot:
    with explained(path):
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InkreelError("not_a_canvas", f"{path} is not a file.", "Name a .drawio file.")
        if status.st_size > MAX_CANVAS_BYTES:
            raise encoding.too_large()
        return Snapshot(path, path.read_bytes(), path.stat().st_mtime)


def load(path: Path, *, patient: bool = True) -> tuple[Snapshot, Document]:
    """Reads and parses, and gives an editor that is saving a second to finish."""
    for wait_s in SETTLE_WAITS_S if patient else ():
        try:
            return (snapshot := read(path)), snapshot.parse()
        except InkreelError as error:
            # Some editors move the old file away first, but only for an instant.
            if error.code != "canvas_half_written" and (error.code != "canvas_missing" or wait_s > BLINK_S):
                raise
        time.sleep(wait_s)
    return (snapshot := read(path)), snapshot.parse()


def require_no_draft(canvas: Path) -> None:
    """draw.io's desktop app keeps unsaved edits in a draft, and numbers it when an older one is in the way."""
    for prefix in (".$", "~$"):
        for count in range(100):
            draft = canvas.with_name(f"{prefix}{canvas.name}{f'_{count}' if count else ''}.dtmp")
            with suppress(OSError):
                if draft.stat().st_mtime_ns >= canvas.stat().st_mtime_ns:  # file clocks are coarse: in doubt, wait
                    raise InkreelError(
                        "canvas_has_draft",
                        f"draw.io has unsaved edits to {canvas.name}: its draft {draft.name} is newer.",
                        "Save or close the canvas in draw.io. If draw.io isn't running, delete the draft.",
                    )
                continue
            if count:
                break


def temporary_beside(path: Path) -> Path:
    return path.with_name(f".inkreel-{secrets.token_hex(8)}.part")


def stage(path: Path, data: bytes, *, replacing: bool, umask: int = PRIVATE) -> Path:
    """Writes the next revision beside the canvas, durably and with the canvas's owner and permissions.

    `umask` is for a new canvas.
    """
    with explained(path):
        if replacing and path.exists() and not os.access(path, os.W_OK):  # a rename would not ask
            raise PermissionError(errno.EACCES, "The file is read-only")
        if not replacing:
            make_folders(path.parent, umask)
        with _staging(path, Permissions.of(path) if replacing else Permissions.under(umask)) as (staged, file):
            file.write(data)
            sync(file)
    return staged


def swap(staged: Path, path: Path, expected: bytes | None) -> bool:
    """Puts the staged file in place if the canvas still holds `expected`, or, for None, doesn't exist."""
    with explained(path):
        if (path.read_bytes() if os.path.lexists(path) else None) != expected or path.is_symlink():
            return False
        staged.replace(path)
        sync_folder(path.parent)
    return True


def put_media(path: Path, content: Content, permissions: Permissions) -> None:
    """Writes a file that is named by its digest, unless it is there. `permissions` are the canvas's."""
    if not path.exists():
        with explained(path), references.opened(content) as source:
            put_stream(path, source, permissions)


def put_stream(path: Path, source: BinaryIO, permissions: Permissions) -> None:
    permissions.make_folder(path.parent)
    with _staging(path, permissions.for_media()) as (staged, file):
        while chunk := source.read(SYNC_CHUNK_BYTES):
            file.write(chunk)
            sync(file)
        if references.digest_of(staged) != path.stem:
            raise InkreelError("media_damaged", f"The content of {path.name} doesn't match its name.", "Try again.")
        staged.replace(path)
    sync_folder(path.parent)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise InkreelError("canvas_missing", f"{path} does not exist.", "It may have been moved or renamed.") from None
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise InkreelError("disk_full", f"There is no room to write {path}.", "Free some space.") from None
        raise InkreelError("canvas_inaccessible", f"{path}: {error.strerror}.", "Check its permissions.") from None


@contextmanager
def _staging(path: Path, permissions: Permissions) -> Iterator[tuple[Path, BinaryIO]]:
    """A new file beside `path`, which an error removes. It starts private, so nobody can open it too early."""
    staged = temporary_beside(path)
    try:
        with open(staged, "xb", opener=partial(os.open, mode=0o600)) as file:
            permissions.grant(staged)
            yield staged, file
    except BaseException:
        with suppress(OSError):
            staged.unlink()
        raise
