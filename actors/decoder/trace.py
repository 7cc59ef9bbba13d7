"""A trace, from its stored input to its reel."""

from collections.abc import Iterable
from contextlib import closing, nullcontext
from functools import partial

from msgspec.structs import replace

from inkreel.actors.decoder.ahead import read_ahead
from inkreel.actors.decoder.committed import Committed, StaleCheckpointError
from inkreel.actors.decoder.in_flight import InFlight
from inkreel.actors.decoder.layer import Layer
from inkreel.actors.decoder.steadied import Mark, steadied
from inkreel.actors.lib.drawing.clip import read_frame
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.finishing.lengths import in_pixels
from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.media.tiff import page_count
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Canceled, Work
from inkreel.schemas.jobs import Trace, Traced
from inkreel.schemas.reels import Reel
from inkreel.schemas.settings import Sampling, Tracing
from inkreel.schemas.tasks import Progress

_SMALL_POOL_WINDOW = 8  # that of up to three tracers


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
    threaded = partial(_needs_codec_threads, work, job.sampling)
    with Source(work.store.path(job.source), work.check, threaded, page=job.sampling.source_page) as source:
        media = source.info
        clip = media.kind == "clip"
        work.require(4 * media.width * media.height, stream=clip)
        width, height, expected = source.plan(job.sampling)
        if job.sized:
            dpi, first_frame = media.dpi_at(job.sampling, width), partial(_first_frame, work, job)
            job = replace(job, tracing=in_pixels(job.tracing, job.sized, width, dpi, first_frame), sized=None)
        committed = Committed(work, job.source, expected)
        if checkpoint:
            committed.restore(checkpoint)
        if clip:
            committed.report(note)
        frames = source.frames(job.sampling, work.check, reuse=True)
        try:
            with (
                closing(InFlight(work, job.tracing, committed)) as in_flight,
                closing(read_ahead(frames)) if clip else nullcontext(frames) as drawn,
            ):
                source_t = _trace_frames(in_flight, steadied(drawn, job.tracing, media), committed)
        except Canceled:
            committed.leave_checkpoint()
            raise
    cels = committed.finish()
    return Reel(trace=job, algorithm=ALGORITHM, media=media, width=width, height=height, source_t=source_t, cels=cels)


def _first_frame(work: Work, job: Trace, tracing: Tracing) -> Drawing:
    return read_frame(work.store.read, reel_for(work, replace(job, tracing=tracing), None).cels[0].layers)


def _needs_codec_threads(work: Work, sampling: Sampling) -> bool:
    """One thread keeps up with a small pool, if all that it decodes is traced."""
    work.require(1, stream=True)  # only a stream's window tells the pool's size
    return work.job.window > _SMALL_POOL_WINDOW or sampling != Sampling(start=sampling.start, end=sampling.end)


def _trace_frames(in_flight: InFlight, frames: Iterable[tuple[Mark, list[Layer]]], committed: Committed) -> str:
    """Returns the first frame's time in the source. A checkpoint's frames are steadied again, but not traced."""
    restored, count, source_t = len(committed.cels), 0, "0"
    for count, (mark, layers) in enumerate(frames, 1):
        if count == 1:
            source_t = mark.source_t
        if count > restored:
            in_flight.add(mark, layers)
        elif count == restored and mark.state != committed.state:
            raise StaleCheckpointError("its frames now decode differently")
        del layers  # a large still must not stay in memory while it is traced
    if count < restored:
        raise StaleCheckpointError("it now has fewer frames")
    in_flight.finish()
    return source_t
