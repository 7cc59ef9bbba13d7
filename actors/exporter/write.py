"""A reel, written in one format."""

import io
import os
import zlib
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from inkreel.actors.exporter.frames import write_frames
from inkreel.actors.outputs.background import background_notes
from inkreel.actors.outputs.finishing import left_out, opened_for, palette_of_reel
from inkreel.actors.outputs.formats import write_format
from inkreel.actors.outputs.placing import place_file
from inkreel.actors.outputs.recipes import whole_recipe
from inkreel.actors.outputs.reel import BUNDLE, reel_of
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_file, scratch_file
from inkreel.eventlog.outputs import output_is_input
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.jobs import Fitted, OutputSummary, WriteOutput

_TEXT_FORMATS = ("svg", "html", "lottie")


@built_in("write")
def write(work: Work, job: WriteOutput) -> OutputSummary:
    reel, writing = reel_of(work), job.writing
    notes = left_out(reel, writing) + background_notes(work.store, reel)
    if most_bytes := writing.most_bytes:
        fitted = checked(work.previous, Fitted)
        writing, notes = fitted.writing, [*notes, fitted.note] if fitted.note else notes
    source = opened_for(work, reel, writing)
    if (destination := job.destination) and destination.recipe:
        recipe = whole_recipe(destination.recipe, source.reel.algorithm)
        job = replace(job, destination=replace(destination, recipe=recipe))
    if job.writing.format == "frames":
        return write_frames(work, job, source)
    if job.destination:
        _spare_the_input(work, Path(os.fsdecode(job.destination.path)), source.reel.trace.source)
    with scratch_file(work.workspace.temporary) as (_, file):
        notes += write_format(source, writing, file)
        if most_bytes and (size_bytes := file.seek(0, io.SEEK_END)) > most_bytes:
            message = f"The output has {size_bytes:,} bytes, and can't fit in {most_bytes:,} without its source."
            raise InkreelError("too_large", message, "Trace the source with `max_bytes`.")
        gzip_bytes = _gzipped_size(work, file) if source.is_clip and writing.format in _TEXT_FORMATS else None
        palette = palette_of_reel(work, source.reel)
        census = source.animation.census()
        placed = place_file(work, file, job.destination)
    is_traced_clip = source.is_clip and len(source.reel.cels) > 1 and reel.media.format != BUNDLE
    source_bytes = work.store.path(reel.trace.source).stat().st_size if is_traced_clip else None
    sizes = {"gzip_bytes": gzip_bytes, "source_bytes": source_bytes}
    return replace(placed, notes=tuple(notes), palette=palette, motion=census, **sizes)


def _spare_the_input(work: Work, path: Path, source: str) -> None:
    """Told by content, because the input may have been moved since it was traced."""
    if path.is_file() and path.stat().st_size == work.store.path(source).stat().st_size and digest_file(path) == source:
        raise output_is_input(path)


def _gzipped_size(work: Work, file: BinaryIO) -> int | None:
    """None for a file too heavy for any web page, which would take seconds to compress."""
    if file.seek(0, io.SEEK_END) > limits.SMOOTH_ANIMATION_BYTES:
        return None
    file.seek(0)
    packer, size_bytes = zlib.compressobj(wbits=31), 0
    while chunk := file.read(limits.MIB):
        work.check()
        size_bytes += len(packer.compress(chunk))
    return size_bytes + len(packer.flush())
