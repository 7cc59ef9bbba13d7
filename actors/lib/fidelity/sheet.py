"""Source, result and error side by side, and pages of such strips with their figures."""

from collections.abc import Callable
from fractions import Fraction
from html import escape
from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.fidelity.measure import EXACT_PSNR
from inkreel.actors.lib.media.geometry import Pixels, scaled
from inkreel.schemas.fidelity import Entry, Moment, Report

_GAP, _MARGIN, _LINE, _TEXT_PX = 8, 20, 22, 15
_NARROWEST_CELL = 480
_FULL_ERROR = 64  # levels
_CHECK_PX = 8
_INK, _FAINT_INK = "#1c1e21", "#5d636b"
_LEGEND = f"Source, result and error. White is exact; black is {_FULL_ERROR} levels off or more."
_LONGEST_NAME = 48


def strip(source: Pixels, drawing: Drawing, errors: Pixels, panel: int) -> bytes:
    size = width, height = scaled((drawing.width, drawing.height), panel)
    filter = Image.Resampling.NEAREST if width > drawing.width else Image.Resampling.BOX
    heat = Image.fromarray(errors).point(lambda level: min(255, 255 * (level / _FULL_ERROR) ** 0.7))
    checks = np.add.outer(np.arange(height) // _CHECK_PX, np.arange(width) // _CHECK_PX) % 2
    ground = Image.fromarray(np.where(checks, 226, 250).astype(np.uint8)).convert("RGBA")
    panels = (
        Image.alpha_composite(ground, Image.fromarray(source).resize(size, filter)),
        Image.alpha_composite(ground, Image.fromarray(render(drawing, size))),
        ImageOps.colorize(heat.resize(size, filter), "white", "black", "#e8491d"),
    )
    picture = Image.new("RGB", (3 * (width + 2) + 2 * _GAP, height + 2), "white")
    for place, content in enumerate(panels):
        picture.paste(ImageOps.expand(content.convert("RGB"), 1, "#c8ccd2"), (place * (width + 2 + _GAP), 0))
    return _png(picture)


def sheet(report: Report, read: Callable[[str], bytes]) -> bytes:
    """`read` gives a strip by its digest."""
    heading, count = _LEGEND, len(report.entries)
    if count == 1:
        cells = [(report.entries[0], moment) for moment in report.entries[0].fidelity.moments]
    else:
        cells = [(entry, min(entry.fidelity.moments, key=lambda one: one.psnr)) for entry in report.entries]
        heading += f" The worst {count} of {count + report.left_out:,}." if report.left_out else " The worst is first."
    strips = [Image.open(BytesIO(read(moment.strip or ""))) for _, moment in cells]
    columns = 2 if count > 3 else 1
    pitch = max(_NARROWEST_CELL, *(one.width for one in strips)) + 2 * _MARGIN
    rows = [strips[first : first + columns] for first in range(0, len(strips), columns)]
    tops = np.cumsum([2 * _MARGIN + _LINE, *(max(one.height for one in row) + 2 * _LINE + _MARGIN for row in rows)])
    page = Image.new("RGB", (max(columns * pitch, 720), int(tops[-1])), "white")
    _write(page, heading, _MARGIN, _MARGIN, _FAINT_INK)
    for index, (picture, (entry, moment)) in enumerate(zip(strips, cells, strict=True)):
        x, y = _MARGIN + index % columns * pitch, int(tops[index // columns])
        _write(page, _title(entry, moment), x, y, _INK)
        _write(page, _figures(moment), x, y + _LINE, _FAINT_INK)
        page.paste(picture, (x, y + 2 * _LINE))
    return _png(page)


def _title(entry: Entry, moment: Moment) -> str:
    name, fidelity = entry.label, entry.fidelity
    name = name if len(name) <= _LONGEST_NAME else "..." + name[-_LONGEST_NAME:]
    when = f", frame {moment.frame} of {fidelity.frames}, at {float(Fraction(moment.t)):.2f} s"
    return f"{name}  ({fidelity.width} x {fidelity.height}{when if fidelity.frames > 1 else ''})"


def _figures(moment: Moment) -> str:
    psnr = "exact" if moment.psnr == EXACT_PSNR else f"{moment.psnr:.1f} dB"
    return f"PSNR {psnr}     SSIM {moment.ssim:.3f}     {moment.nodes:,} nodes     {moment.size_bytes:,} bytes"


def _write(page: Image.Image, text: str, x: int, y: int, color: str) -> None:
    """Pillow's own font is always there, but has only ASCII. Other names are set in the system's fonts."""
    text = "".join(character if character.isprintable() else "?" for character in text)
    if text.isascii():
        ImageDraw.Draw(page).text((x, y), text, color, ImageFont.load_default(_TEXT_PX))
        return
    from inkreel.actors.lib.canvas.render.raster import to_png

    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{page.width}" height="{_LINE}"><text y="{_TEXT_PX}" '
        f'font-family="sans-serif" font-size="{_TEXT_PX}" fill="{color}">{escape(text)}</text></svg>'
    )
    line = Image.open(BytesIO(to_png(svg, page.width, _LINE))).convert("RGBA")
    page.paste(line, (x, y), line)


def _png(picture: Image.Image) -> bytes:
    picture.save(file := BytesIO(), "PNG", compress_level=3)
    return file.getvalue()
