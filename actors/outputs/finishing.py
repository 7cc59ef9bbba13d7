"""Applies `frame`, `recolor` and `trim` to a reel. The edited drawings are stored, for any writer to read."""

from collections.abc import Callable
from functools import partial, reduce

from msgspec.structs import replace

from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.lib.composition.editing import cropped, repainted
from inkreel.actors.lib.composition.model import Composition
from inkreel.actors.lib.composition.svg.load import most_running
from inkreel.actors.lib.drawing.clip import read_frame
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.outputs.motion import shots_of
from inkreel.actors.outputs.reel import BUNDLE, OpenReel
from inkreel.actors.worker.work import Work
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import ColorShare
from inkreel.schemas.limits import SMOOTH_SVG_TRACKS
from inkreel.schemas.reels import Cel, Reel, Shot
from inkreel.schemas.settings import STILL_FORMATS, OutputSettings

_PALETTE_FRAMES = 4


def is_one_picture(reel: Reel, writing: OutputSettings) -> bool:
    """Whether it is written as a still, whose page is trimmed exactly and may get a cut line."""
    return writing.format in STILL_FORMATS or (writing.format == "svg" and len(reel.cels) == 1)


def opened_for(work: Work, reel: Reel, writing: OutputSettings) -> OpenReel:
    """With its motion, if the output shows that. It may start the unit again, so call it before any other work."""
    if not writing.shows_motion:
        reel = replace(reel, shots=())
    elif reel.media.format != BUNDLE:
        reel = replace(reel, shots=shots_of(work, reel, writing.motion_tolerance))
    if writing.format in ("svg", "html"):
        reel = replace(reel, shots=tuple(shot for shot in reel.shots if _plays_smoothly(work, shot)))
    return OpenReel(work, finished_reel(work, reel, writing), writing.loop, writing.output_fps)


def _plays_smoothly(work: Work, shot: Shot) -> bool:
    """If it doesn't, the flipbook takes its place, which a browser redraws only when the frame changes."""
    work.check()
    return most_running(compositions.unpack(work.store.read(shot.composition))) <= SMOOTH_SVG_TRACKS


def finished_reel(work: Work, reel: Reel, writing: OutputSettings) -> Reel:
    if writing.frame or writing.format in STILL_FORMATS:
        reel = _one_frame(reel, writing.frame)
    if writing.outline and not is_one_picture(reel, writing):
        raise InkreelError(
            "invalid", "A cut line goes around one picture, and this is a clip.", "Add `frame=1`.", "outline"
        )
    if writing.recolor:
        reel = _recolored(work, reel, writing)
    return _trimmed(work, reel) if writing.trim and not is_one_picture(reel, writing) else reel


def left_out(reel: Reel, writing: OutputSettings) -> list[str]:
    """Says so if only the first of several frames or pages is written."""
    if writing.frame:
        return []
    if len(reel.cels) > 1 and writing.format in STILL_FORMATS:
        return [f"This is the first of {len(reel.cels):,} frames. Choose another with `frame`."]
    if reel.later_pages and writing.format != "pdf":
        return [f"This is the first of {len(reel.later_pages) + 1:,} pages. Choose another with `frame`."]
    return []


def palette_of_reel(work: Work, reel: Reel) -> tuple[ColorShare, ...]:
    """A clip's is taken from a few frames, evenly spread."""
    from inkreel.actors.lib.finishing.shares import palette_of

    cels = reel.cels[:: -(-len(reel.cels) // _PALETTE_FRAMES)]
    return palette_of(_drawing(work, cel.layers) for cel in cels)


def _one_frame(reel: Reel, number: int | None) -> Reel:
    count = max(len(reel.cels), len(reel.later_pages) + 1)
    if number and number > count:
        message = f"There is no frame or page {number:,}: the result has {count:,}."
        raise InkreelError("invalid", message, "Give a lower `frame`.", "frame")
    if reel.later_pages:
        return replace((reel, *reel.later_pages)[number - 1], later_pages=()) if number else reel
    cel = replace(reel.cels[(number or 1) - 1], t="0")
    return replace(reel, cels=(cel,), media=replace(reel.media, kind="still", has_audio=False))


def _recolored(work: Work, reel: Reel, writing: OutputSettings) -> Reel:
    from inkreel.actors.lib.finishing.recolor import Recoloring

    first = _drawing(work, reel.cels[0].layers)
    recoloring = Recoloring(writing.recolor, first if len(reel.cels) == 1 and not reel.later_pages else None)
    edit = partial(recoloring.drawing, check=work.check)
    # A hole must go through a patch and its backdrop alike.
    pages = [_edited(work, page, edit, whole_frames=recoloring.removes) for page in (reel, *reel.later_pages)]
    shots = _edited_shots(work, reel, partial(repainted, paint=recoloring.paint))
    recoloring.require_all_found(first)
    media = replace(reel.media, has_alpha=reel.media.has_alpha or recoloring.removes)
    return replace(pages[0], media=media, shots=shots, later_pages=tuple(pages[1:]))


def _trimmed(work: Work, reel: Reel) -> Reel:
    """To whole pixels, around everything that shows in any frame."""
    from inkreel.actors.lib.finishing.framing import Box, artwork_bounds, reframed
    from inkreel.actors.lib.finishing.page import nothing_to_frame
    from inkreel.actors.lib.finishing.shares import ground_of

    first = _drawing(work, reel.cels[0].layers)
    ground, names = ground_of(first), dict.fromkeys(name for cel in reel.cels for name in cel.layers)
    if not (boxes := [box for name in names if (box := artwork_bounds(_drawing(work, (name,)), ground))]):
        raise nothing_to_frame()
    box = reduce(Box.joined, boxes).on_pixels(first.scale)
    trimmed = _edited(work, reel, partial(reframed, box=box, ground=ground), whole_frames=False)
    left, top, right, bottom = (side // first.scale for side in box)
    shots = _edited_shots(work, reel, partial(cropped, corner=(left, top), size=(right - left, bottom - top)))
    return replace(trimmed, width=right - left, height=bottom - top, shots=shots)


def _edited_shots(work: Work, reel: Reel, edit: Callable[[Composition], Composition]) -> tuple[Shot, ...]:
    shots = []
    for shot in reel.shots:
        work.check()
        edited = edit(compositions.unpack(work.store.read(shot.composition)))
        shots.append(replace(shot, composition=work.store.draft(compositions.pack(edited))))
    return tuple(shots)


def _edited(work: Work, reel: Reel, edit: Callable[[Drawing], Drawing], *, whole_frames: bool) -> Reel:
    """No event names the new drawings, so they need no sync, and the cleaner frees them after its grace period."""
    edited: dict[tuple[str, ...], str] = {}
    cels = []
    for cel in reel.cels:
        parts = [cel.layers] if whole_frames else [(name,) for name in cel.layers]
        for part in parts:
            if part not in edited:
                edited[part] = work.store.draft(pack(edit(_drawing(work, part))))
        cels.append(Cel.of([edited[part] for part in parts], cel.t, cel.duration))
    return replace(reel, cels=tuple(cels))


def _drawing(work: Work, layers: tuple[str, ...]) -> Drawing:
    work.check()
    return read_frame(work.store.read, layers)
