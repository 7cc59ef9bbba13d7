"""`--max-bytes`: trying less precision, detail, size and rate, until the output is small enough."""

import io
import math
from functools import partial

from msgspec.structs import replace

from inkreel.actors.decoder.ladder import best_lift, first_fit, loosened, lowered
from inkreel.actors.decoder.trace import document_for
from inkreel.actors.lib.media.geometry import Window
from inkreel.actors.lib.media.source import Source
from inkreel.actors.outputs.finishing import opened_for
from inkreel.actors.outputs.formats import write_format
from inkreel.actors.outputs.reel import BUNDLE, reel_of
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import scratch_file
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import Fit, Fitted, Trace
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.reels import Reel
from inkreel.schemas.settings import VIDEO_FORMATS, OutputSettings


@built_in("fit")
def fit(work: Work, job: Fit) -> Fitted:
    """Leaves a reel for the `write` step. After a pause or a crash, frames that were traced already are reused."""
    saved = None if job.trace else reel_of(work)
    if saved and saved.media.format == BUNDLE:  # it has no source to trace again; `write` still holds it to the limit
        return Fitted(job.writing)
    asked = job.trace or reel_of(work).trace
    with Source(work.store.verified(asked.source), work.check, page=asked.sampling.source_page) as source:
        media = source.info
    first = _prepare(work, asked, job.writing, media)
    most_bytes = job.writing.most_bytes or 0
    whole = saved or document_for(work, asked, None, f"Trying {_settings(asked, first)}.")
    has_objects = bool(opened_for(work, whole, first).reel.shots)
    tried: dict[tuple[int, float], tuple[Reel, OutputSettings, int]] = {}

    def weigh(rung: int, lift: float = 0) -> int:
        trace, writing = (loosened if has_objects else lowered)(asked, first, media, rung, lift)
        reel = whole if trace == asked else document_for(work, trace, None, f"Trying {_settings(trace, writing)}.")
        with scratch_file(work.workspace.temporary) as (_, file):
            write_format(opened_for(work, reel, writing), writing, file)
            tried[rung, lift] = reel, writing, file.seek(0, io.SEEK_END)
        return tried[rung, lift][2]

    rung = first_fit(weigh, most_bytes)
    if rung is None:
        reel, writing, size_bytes = min(tried.values(), key=lambda each: each[2])
        message = f"The output can't fit in {most_bytes:,} bytes: the smallest was {size_bytes:,} bytes, with "
        remedy = _way_to_fit(job.writing, is_clip=len(reel.cels) > 1)
        raise InkreelError("too_large", f"{message}{_settings(reel.trace, writing)}.", remedy)
    reel, writing, _ = tried[rung, best_lift(partial(weigh, rung), rung, tried[rung, 0][2], most_bytes)]
    work.reel = work.store.save(reel)
    work.progress(len(reel.cels), len(reel.cels))
    return Fitted(writing, f"To fit in {most_bytes:,} bytes it took {_settings(reel.trace, writing)}." if rung else "")


def _way_to_fit(writing: OutputSettings, *, is_clip: bool) -> str:
    """A format's own limit can't be raised."""
    less = "take a shorter part with `start` and `end`" if is_clip else "take a part of it with `crop`"
    if writing.most_bytes == writing.max_bytes:
        return f"Raise `max_bytes`, or {less}."
    return f"Crop it, or {less}." if is_clip else "Take a part of it with `crop`."


def _prepare(work: Work, trace: Trace, writing: OutputSettings, media: MediaInfo) -> OutputSettings:
    """Gives any size as one number. Asks once for the memory of any try, since asking starts the step again."""
    pixels = media.width * media.height
    if writing.format in VIDEO_FORMATS:
        from inkreel.actors.outputs.video import rendered_size

        traced = Window.of((media.width, media.height), trace.sampling).size
        writing = replace(writing, size=writing.size and writing.longer_side(traced))
        pixels = max(pixels, math.prod(rendered_size(traced, writing)))
    work.require(4 * pixels, stream=media.kind == "clip")
    return writing


def _settings(trace: Trace, writing: OutputSettings) -> str:
    chosen = {
        "detail": f"{trace.tracing.detail:g}",
        "max_size": trace.sampling.max_size,
        "fps": trace.sampling.fps,
        "size": writing.size,
        "motion_tolerance": writing.motion_tolerance and f"{writing.motion_tolerance:g}",
    }
    return " ".join(f"`{name}={value}`" for name, value in chosen.items() if value)
