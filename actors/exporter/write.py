"""A reel, written in one format."""

import io
import os
import zlib
from pathlib import Path
from typing import BinaryIO

from inkreel.actors.lib.drawing.manifest import MANIFEST, Listed, Manifest, seconds
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.outputs.formats import write_format
from inkreel.actors.outputs.reel import OpenReel, reel_of
from inkreel.actors.placing import place_file, place_folder
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_file, printable, scratch_file
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.jobs import Fitted, Write, Wrote

_TEXT_FORMATS = ("svg", "html", "lottie")


@built_in("write")
def write(work: Work, job: Write) -> Wrote:
    source = OpenReel(work, reel_of(work))
    if job.writing.format == "frames":
        return _frames(work, job, source)
    if job.destination:
        _spare_the_input(work, Path(os.fsdecode(job.destination.path)), source.reel.trace.source)
    writing, notes = job.writing, []
    if writing.max_bytes and "writing" in (previous := work.previous or {}):
        fitted = checked(previous, Fitted)
        writing, notes = fitted.writing, [fitted.note] if fitted.note else []
    with scratch_file(work.workspace.temporary) as (_, file):
        notes += write_format(source, writing, file)
        if writing.max_bytes and (size_bytes := file.seek(0, io.SEEK_END)) > writing.max_bytes:
            message = f"The output has {size_bytes:,} bytes, and can't fit in {writing.max_bytes:,} without its source."
            raise InkreelError("too_large", message, "Trace the source with --max-bytes.")
        gzip_bytes = _gzipped_size(work, file) if source.is_clip and writing.format in _TEXT_FORMATS else None
        placed = place_file(work, file, job.destination)
    return Wrote(placed.size_bytes, placed.file, tuple(notes), gzip_bytes)


def _spare_the_input(work: Work, path: Path, source: str) -> None:
    """Told by content, because the input may have been moved since it was traced."""
    if path.is_file() and path.stat().st_size == work.store.path(source).stat().st_size and digest_file(path) == source:
        raise InkreelError("output_is_input", f"{printable(path)} is the input.", "Choose another output.")


def _gzipped_size(work: Work, file: BinaryIO) -> int:
    file.seek(0)
    packer, size_bytes = zlib.compressobj(wbits=31), 0
    while chunk := file.read(limits.MIB):
        work.check()
        size_bytes += len(packer.compress(chunk))
    return size_bytes + len(packer.flush())


def _frames(work: Work, job: Write, source: OpenReel) -> Wrote:
    if job.destination is None:
        raise InkreelError("invalid", "Frames go into a folder.", "Name one, or choose the bundle format.")
    reel, clip, listed, shown = source.reel, source.clip, [], None
    with place_folder(work, job.destination) as folder:
        for number, (key, start, _) in enumerate(clip.frames, 1):
            if key != shown:
                shown, svg = key, write_svg(clip.load(key), job.writing.width)
            name = f"frame-{number:06}.svg"
            listed.append(Listed(name, seconds(start), str(start), digest=folder.add(name, svg)))
            work.progress(number, len(clip.frames))
        manifest = Manifest(
            version=1,
            width=reel.width,
            height=reel.height,
            duration=seconds(clip.duration),
            exact_duration=str(clip.duration),
            start=seconds(source.start),
            has_alpha=source.has_alpha,
            frames=listed,
        )
        folder.add(MANIFEST, manifest.encoded())
    return Wrote(folder.size_bytes)
