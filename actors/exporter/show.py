"""A result in the form in which a canvas takes it: a picture, and if asked for, draw.io's own cells."""

from typing import Any

from msgspec.structs import replace

from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.outputs.finishing import opened_for
from inkreel.actors.outputs.formats import write_format
from inkreel.actors.outputs.reel import OpenReel, reel_of
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.schemas import limits
from inkreel.schemas.delivery import POSTER_NOTICE, NativeCells, Show, Shown
from inkreel.schemas.settings import OutputSettings


@built_in("show")
def show(work: Work, job: Show) -> Any:
    """Passes the step before's result on, so that a task returns the same with a canvas as without."""
    source = opened_for(work, reel_of(work), job.writing)
    assert work.job.reel is not None
    shown = _still if len(source.reel.cels) == 1 else _clip  # one frame of a clip is a picture
    work.shown = shown(source, work.job.reel, job)
    for digest in work.shown.files:
        work.keep(digest)
    return work.previous


def _still(source: OpenReel, reel: str, job: Show) -> Shown:
    from inkreel.actors.lib.finishing.page import page_of  # loads Numba

    store, is_reframed = source.work.store, job.writing.trim or job.writing.outline
    page = page_of(source.clip.poster, job.writing, source.reel.dpi)
    width, height = (side / page.drawing.scale for side in page.size)
    svg = write_svg(page.drawing, f"{width:.3f}px" if is_reframed else None, page.size)
    shown = Shown(reel, store.put(svg), width, height)
    if job.form == "picture":
        return shown
    from inkreel.actors.lib.stills.cells import GRADIENT_NOTICE, cells_of

    native = cells_of(page)
    notice = GRADIENT_NOTICE * any("gradientColor" in cell.style for cell in native.cells)
    return replace(shown, cells=store.save(native), notice=notice)


def _clip(source: OpenReel, reel: str, job: Show) -> Shown:
    from inkreel.actors.lib.composition.svg.document import animated_svg  # loads Numba

    store, svg, notice, cells = source.work.store, bytearray(), "", None
    for chunk in animated_svg(source.animation):
        svg += chunk
        if len(svg) > limits.MAX_ANIMATION_BYTES and not source.clip.is_still:
            svg, notice = bytearray(write_svg(source.clip.poster)), POSTER_NOTICE
            break
    with store.writing() as bundle:
        write_format(source, OutputSettings(format="bundle"), bundle.file)
    if job.form == "shapes":
        refusal = f"The result is a clip of {len(source.reel.cels):,} frames. Place it as a picture, or give `frame`."
        cells = store.save(NativeCells(refusal=refusal))
    return Shown(reel, store.put(bytes(svg)), source.reel.width, source.reel.height, bundle.digest, notice, cells)
