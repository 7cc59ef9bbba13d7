"""From drawings and output settings to a file of one picture, or to a PDF of several."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import BinaryIO, NamedTuple

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.finishing.page import Page, page_of
from inkreel.actors.lib.jit.compiled import Check
from inkreel.schemas.settings import PIXELS_IN, OutputSettings

_PNG_COMPRESSION_LEVEL = 3


class Still(NamedTuple):
    load: Callable[[], Drawing]  # the pages of a long document are not all in memory at once
    dpi: float | None = None


def write_stills(stills: Sequence[Still], writing: OutputSettings, file: BinaryIO, check: Check) -> list[str]:
    """Only PDF takes more than one. Returns what the user should be told."""
    pages = (page_of(still.load(), writing, still.dpi) for still in stills)
    first, notes = next(pages), []
    match writing.format:
        case "pdf":
            from inkreel.actors.lib.stills.pdf import write_pdf

            write_pdf(chain([first], pages), file, check)
        case "eps":
            from inkreel.actors.lib.stills.eps import write_eps

            notes = write_eps(first, file, check)
        case "dxf":
            from inkreel.actors.lib.stills.dxf import write_dxf

            notes = write_dxf(first, file, check)
        case "png":
            _write_png(first, writing, stills[0].dpi, file)
        case _:
            file.write(_svg(first, writing, stills[0].dpi))
    if writing.outline:
        notes.append("With its cut line, the page is {:.1f} × {:.1f} mm.".format(*first.size_in("mm")))
    return notes


def _svg(page: Page, writing: OutputSettings, dpi: float | None) -> bytes:
    unit = (writing.width or writing.outline or ("mm" if dpi else "px"))[-2:]
    width = f"{page.size_in(unit)[0]:.6f}".rstrip("0").rstrip(".") + unit
    if writing.draw_on:
        from inkreel.actors.lib.drawing.draw_on import draw_on_svg

        return draw_on_svg(page.drawing, width)
    is_as_traced = not (writing.width or writing.trim or writing.outline or dpi)
    return write_svg(page.drawing, None if is_as_traced else width, page.size)


def _write_png(page: Page, writing: OutputSettings, dpi: float | None, file: BinaryIO) -> None:
    """It keeps the real size of a scan, whatever its size in pixels."""
    from PIL import Image

    from inkreel.actors.lib.drawing.raster import render
    from inkreel.actors.lib.media.geometry import scaled

    traced = page.drawing.width, page.drawing.height
    size = scaled(traced, writing.longer_side(traced)) if writing.size else traced
    density = (size[0] / page.size_in("px")[0] * PIXELS_IN["in"],) * 2 if dpi else None
    Image.fromarray(render(page.drawing, size)).save(file, "png", compress_level=_PNG_COMPRESSION_LEVEL, dpi=density)
