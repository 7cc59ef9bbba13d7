"""A reel's one picture, or its pages, in a format for stills."""

from functools import partial
from typing import BinaryIO

from inkreel.actors.lib.drawing.clip import read_frame
from inkreel.actors.outputs.finishing import is_one_picture
from inkreel.actors.outputs.reel import OpenReel
from inkreel.schemas.reels import Reel
from inkreel.schemas.settings import OutputSettings


def needs_a_page(reel: Reel, writing: OutputSettings) -> bool:
    """A still SVG needs one only if its size or its bounds are not those that it was traced with."""
    is_changed = writing.format != "svg" or writing.trim or writing.outline or _dpi_for(reel, writing)
    return is_one_picture(reel, writing) and bool(is_changed)


def write_still(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> list[str]:
    from inkreel.actors.lib.stills.writing import Still, write_stills

    work, reel = source.work, source.reel
    if writing.format == "png":
        traced = reel.width, reel.height
        work.require(4 * writing.longer_side(traced) ** 2 * min(traced) // max(traced))
    pages = (reel, *reel.later_pages) if writing.format == "pdf" else (reel,)
    stills = [
        Still(partial(read_frame, work.store.read, page.cels[0].layers), _dpi_for(page, writing)) for page in pages
    ]
    return write_stills(stills, writing, file, work.check)


def _dpi_for(reel: Reel, writing: OutputSettings) -> float | None:
    return reel.dpi if writing.has_real_size(reel.trace.tracing) else None
