"""A canvas with its media as one zip, streamed in both directions."""

import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, Literal, cast

import msgspec

from inkreel.actors.lib.canvas import encoding, files, references
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.permissions import Permissions
from inkreel.actors.lib.zips import is_plainly_packed
from inkreel.eventlog.files import locked, make_folders
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import PRIVATE
from inkreel.schemas.limits import GIB, KIB, MAX_CANVAS_BYTES, MAX_PACKED_FILES, MAX_UNPACKED_BYTES, MIB

MANIFEST = "inkreel-pack.json"
_ZIP_START = b"PK\x03\x04"
_PLAIN_NAME = re.compile(r"(?!\.)[^/\\\x00-\x1f]{1,255}\Z")

# Called with the bytes done and their total, between chunks. It may raise to cancel.
Progress = Callable[[int, int], None]


class Manifest(msgspec.Struct):
    version: Literal[1]
    canvas: str


class _Meter:
    """Reads one source after another, and reports as it goes."""

    source: BinaryIO

    def __init__(self, total_bytes: int, progress: Progress) -> None:
        self._done_bytes, self._total_bytes, self._progress = 0, total_bytes, progress

    def over(self, source: object) -> BinaryIO:
        self.source = cast(BinaryIO, source)
        return cast(BinaryIO, self)

    def read(self, size: int) -> bytes:
        chunk = self.source.read(size)
        self._done_bytes += len(chunk)
        self._progress(self._done_bytes, self._total_bytes)
        return chunk


def is_pack(path: Path) -> bool:
    """Any zip is taken for one, even if it is cut short, so that `unpack` says what is wrong with it."""
    with files.explained(path):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_ZIP_START)) == _ZIP_START


def pack(canvas: Path, out: BinaryIO, progress: Progress) -> None:
    snapshot, document = files.load(canvas)
    media = {reference: references.resolve(canvas, reference) for reference in references.references(document)}
    meter = _Meter(sum(path.stat().st_size for path in media.values()), progress)
    name = canvas.name.lstrip(".").replace("\\", "_")
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, msgspec.json.encode(Manifest(1, name)))
        archive.writestr(name, snapshot.data)
        for reference, path in media.items():
            entry = zipfile.ZipInfo.from_file(path, reference, strict_timestamps=False)  # compressed already, so stored
            with path.open("rb") as source, archive.open(entry, "w") as sink:
                shutil.copyfileobj(meter.over(source), sink, MIB)


def unpack(
    packed: Path, folder: Path, progress: Progress, *, resuming: bool = False, umask: int = PRIVATE
) -> list[Path]:
    """Returns the canvas and then its media. Only when `resuming` may the canvas be there already, and equal."""
    try:
        with zipfile.ZipFile(packed) as archive:
            canvas, data, entries = _contents(archive, folder)
            present = os.path.lexists(canvas)
            if present and not (resuming and canvas.read_bytes() == data):
                raise _in_the_way(canvas)
            wanted = [entry for entry in entries if not _is_present(folder / entry.filename)]
            meter = _Meter(sum(entry.file_size for entry in wanted), progress)
            permissions = Permissions.of(canvas) if present else Permissions.under(umask)
            make_folders(folder, umask)
            for entry in wanted:
                with archive.open(entry) as source:
                    files.put_stream(folder / entry.filename, meter.over(source), permissions)
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, msgspec.DecodeError) as error:
        cause = error.args[0] if error.args else "it is cut short"
        raise _bad_pack(f"The file is damaged or not a canvas pack ({cause})") from None
    # The canvas comes last, so one that exists has all of its media.
    if not present:
        staged = files.stage(canvas, data, replacing=False, umask=umask)
        with locked(folder):
            if not files.swap(staged, canvas, None):
                staged.unlink()
                raise _in_the_way(canvas)
    return [canvas, *(folder / entry.filename for entry in entries)]


def _contents(archive: zipfile.ZipFile, folder: Path) -> tuple[Path, bytes, list[zipfile.ZipInfo]]:
    """Takes only what the canvas refers to, so no other name in the archive is ever used as a path."""
    if len(archive.infolist()) > MAX_PACKED_FILES:
        raise _bad_pack(f"The pack has more than {MAX_PACKED_FILES:,} files")
    if not all(map(is_plainly_packed, archive.infolist())):
        raise _bad_pack("The pack is encrypted, or compressed in an unusual way")
    with archive.open(MANIFEST) as source:
        name = msgspec.json.decode(source.read(64 * KIB), type=Manifest).canvas
    if not _PLAIN_NAME.match(name):
        raise _bad_pack(f"The pack's canvas has the unsafe name {name!r}")
    with archive.open(name) as source:
        data = source.read(MAX_CANVAS_BYTES + 1)
    if len(data) > MAX_CANVAS_BYTES:
        raise encoding.too_large()
    entries = [archive.getinfo(reference) for reference in references.references(Document.parse(data))]
    if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise _bad_pack(f"The pack would take more than {MAX_UNPACKED_BYTES // GIB} GiB")
    return folder / name, data, entries


def _is_present(path: Path) -> bool:
    if os.path.lexists(path) and (not path.is_file() or references.digest_of(path) != path.stem):
        raise _in_the_way(path)
    return path.exists()


def _in_the_way(path: Path) -> InkreelError:
    return InkreelError("would_overwrite", f"{path} exists, and unpacking never overwrites.", "Choose another folder.")


def _bad_pack(cause: str) -> InkreelError:
    return InkreelError("bad_pack", f"{cause}.", "Make it again with `ops canvas pack`.")
