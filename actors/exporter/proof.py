"""What the page shows of a result before it is downloaded: its colours, its finished page, or its objects in motion."""

from msgspec.structs import replace

from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.outputs.background import background_notes
from inkreel.actors.outputs.finishing import opened_for, palette_of_reel
from inkreel.actors.outputs.reel import OpenReel, reel_of
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.syncing import Syncs
from inkreel.schemas.proofs import Proof, Proofed
from inkreel.schemas.reels import Reel
from inkreel.schemas.settings import OutputSettings


@built_in("proof")
def proof(work: Work, job: Proof) -> Proofed:
    traced = reel_of(work)
    source = opened_for(work, traced, job.writing)
    proofed = Proofed(palette=palette_of_reel(work, traced), notes=tuple(background_notes(work.store, traced)))
    if len(source.reel.cels) == 1:
        proofed = _with_page(proofed, source, job.writing)
    else:
        proofed = _with_motion(proofed, source)
        work.reel = _saved(work, source.reel, traced)
    if proofed.file:
        work.keep(proofed.file)
    return proofed


def _with_page(proofed: Proofed, source: OpenReel, writing: OutputSettings) -> Proofed:
    from inkreel.actors.lib.finishing.page import page_of  # loads Numba

    dpi = source.reel.dpi if writing.has_real_size(source.reel.trace.tracing) else None
    page = page_of(source.clip.poster, writing, dpi)
    left, top, width, height = (length / page.drawing.scale for length in (*page.corner, *page.size))
    width_mm, height_mm = page.size_in("mm").tolist()
    proofed = replace(proofed, box=(left, top, width, height), size_mm=(width_mm, height_mm))
    if not (writing.recolor or writing.trim or writing.outline or writing.frame):
        return proofed
    return replace(proofed, file=source.work.store.put(write_svg(page.drawing, f"{width:.3f}px", page.size)))


def _with_motion(proofed: Proofed, source: OpenReel) -> Proofed:
    from inkreel.actors.lib.composition.svg.document import animated_svg  # loads Numba

    if not source.reel.shots:
        return proofed
    with source.work.store.writing() as svg:
        svg.file.writelines(animated_svg(source.animation))
    return replace(proofed, file=svg.digest, motion=source.animation.census())


def _saved(work: Work, finished: Reel, traced: Reel) -> str:
    """What finishing has edited is only a draft so far."""
    drafts = Syncs()
    for digest in _files_of(finished) - _files_of(traced):
        work.check()
        drafts.add(work.store.path(digest))
    drafts.finish()
    return work.store.save(finished)


def _files_of(reel: Reel) -> set[str]:
    return {layer for cel in reel.cels for layer in cel.layers} | {shot.composition for shot in reel.shots}
