"""A trace, from its stored input to its reel."""

from functools import partial

from msgspec.structs import replace

from inkreel.actors.decoder.assignments import Assignments
from inkreel.actors.decoder.committed import Committed, StaleCheckpointError
from inkreel.actors.decoder.hands import Hands
from inkreel.actors.lib.drawing.clip import read_frame
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.finishing.lengths import in_pixels
from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.media.tiff import page_count
from inkreel.actors.lib.media.version import decoding_version
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Canceled, Work
from inkreel.eventlog.files import digest_of
from inkreel.schemas.fields import packed
from inkreel.schemas.jobs import Trace, Traced
from inkreel.schemas.reels import Reel
from inkreel.schemas.settings import Tracing
from inkreel.schemas.tasks import Progress


@built_in("trace")
def trace(work: Work, job: Trace) -> Traced:
    try:
        reel = document_for(work, job, work.job.checkpoint)
    except StaleCheckpointError as why:
        reel = document_for(work, job, None, f"It started over, because {why}.")
    work.reel = work.store.save(reel)
    frames = len(reel.cels)
    work.unreported = Progress(frames, frames)
    return Traced(reel.width, reel.height, frames, len({cel.layers for cel in reel.cels}))


def document_for(work: Work, job: Trace, checkpoint: str | None, note: str = "") -> Reel:
    """With `all_pages`, the first page's reel holds the others. After a crash, the pool reuses those that were done."""
    if not job.all_pages:
        return reel_for(work, job, checkpoint, note)
    count, pages = page_count(work.store.path(job.source)), []
    for number in range(1, count + 1):
        pages.append(reel_for(work, replace(job, sampling=replace(job.sampling, source_page=number)), None))
        work.progress(number, count)
    return replace(pages[0], later_pages=tuple(pages[1:]))


def reel_for(work: Work, job: Trace, checkpoint: str | None, note: str = "") -> Reel:
    is_picked = bool(job.sampling.at or job.sampling.scenes)  # only then is more than a frame decoded here at a time
    with Source(work.store.path(job.source), work.check, is_picked, page=job.sampling.source_page) as source:
        media = source.info
        clip = media.kind == "clip"
        work.require(4 * media.width * media.height, stream=clip)
        width, height, expected = source.plan(job.sampling)
        if job.sized:
            dpi, first_frame = media.dpi_at(job.sampling, width), partial(_first_frame, work, job)
            job = replace(job, tracing=in_pixels(job.tracing, job.sized, width, dpi, first_frame), sized=None)
        key = digest_of(packed((job, ALGORITHM, decoding_version()))) if clip else None
        if key and (known := _recalled(work, key)):
            return known
        committed = Committed(work, job.source, expected)
        if checkpoint:
            committed.restore(checkpoint)
        if clip:
            committed.report(note)
        assignments = Assignments(work, source, job, committed)
        try:
            Hands(work, assignments, committed).finish()
        except Canceled:
            committed.leave_checkpoint()
            raise
    cels, source_t = committed.finish(), str(assignments.origin)
    reel = Reel(trace=job, algorithm=ALGORITHM, media=media, width=width, height=height, source_t=source_t, cels=cels)
    if key:
        work.store.remember(key, work.store.draft(packed(reel)))
    return reel


def _recalled(work: Work, key: str) -> Reel | None:
    """A clip that was traced before, if all its drawings are still whole. They were synced before it was remembered."""
    if (digest := work.store.recall(key)) is None:
        return None
    reel = work.store.load(digest, Reel)
    for drawing in {layer for cel in reel.cels for layer in cel.layers}:
        work.check()
        if not work.store.lease(drawing):
            return None
    return reel


def _first_frame(work: Work, job: Trace, tracing: Tracing) -> Drawing:
    return read_frame(work.store.read, reel_for(work, replace(job, tracing=tracing), None).cels[0].layers)
