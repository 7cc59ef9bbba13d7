"""Measuring a result against its source, and drawing the report."""

from fractions import Fraction
from io import BytesIO
from statistics import fmean

from msgspec.structs import asdict

from inkreel.actors.outputs.finishing import palette_of_reel
from inkreel.actors.outputs.placing import place_file
from inkreel.actors.outputs.reel import BUNDLE
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fidelity import Fidelity, Measure, Moment, Report
from inkreel.schemas.jobs import OutputSummary
from inkreel.schemas.reels import Reel
from inkreel.schemas.settings import Sampling


@built_in("measure")
def measure_reel(work: Work, job: Measure) -> Fidelity:
    reel = work.store.load(work.job.reel, Reel) if work.job.reel else None
    if reel is None or reel.media.format == BUNDLE:
        raise InkreelError("no_drawing", "That task has no source and result to compare.", "Name a task that traced.")
    work.require(4 * reel.media.width * reel.media.height)
    count = min(job.moments, len(reel.cels))
    moments = []
    for step in range(count):
        work.progress(step, count)
        moments.append(_moment(work, reel, (2 * step + 1) * len(reel.cels) // (2 * count), job.panel))
    return Fidelity(
        psnr=round(fmean(moment.psnr for moment in moments), 2),
        ssim=round(fmean(moment.ssim for moment in moments), 4),
        nodes=round(fmean(moment.nodes for moment in moments)),
        size_bytes=round(fmean(moment.size_bytes for moment in moments)),
        width=reel.width,
        height=reel.height,
        frames=len(reel.cels),
        moments=tuple(moments),
        palette=palette_of_reel(work, reel),
    )


@built_in("report")
def draw_report(work: Work, job: Report) -> OutputSummary:
    from inkreel.actors.lib.fidelity.sheet import sheet

    if not all(moment.strip for entry in job.entries for moment in entry.fidelity.moments):
        raise InkreelError("invalid", "A report needs a strip for each moment.", "Measure with a `panel` size.")
    return place_file(work, BytesIO(sheet(job, work.store.read)), job.destination)


def _moment(work: Work, reel: Reel, index: int, panel: int | None) -> Moment:
    from inkreel.actors.lib.drawing.clip import read_frame
    from inkreel.actors.lib.fidelity.measure import ground_of, measure
    from inkreel.actors.lib.fidelity.sheet import strip
    from inkreel.actors.lib.media.source import Source

    cel, taken = reel.cels[index], reel.trace.sampling
    at = (str(Fraction(reel.source_t) + Fraction(cel.t)),)
    sampling = Sampling(at=at, crop=taken.crop, max_size=taken.max_size, source_page=taken.source_page)
    with Source(work.store.verified(reel.trace.source), work.check, page=taken.source_page) as source:
        pixels = next(source.frames(sampling, work.check)).pixels
    drawing = read_frame(work.store.read, cel.layers)
    figures, errors = measure(pixels, drawing, work.check, ground_of(pixels, reel.trace.tracing))
    digest = None
    if panel:
        work.keep(digest := work.store.put(strip(pixels, drawing, errors, panel)))
    return Moment(**asdict(figures), frame=index + 1, t=cel.t, strip=digest)
