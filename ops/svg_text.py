"""What `vectorize` returns."""

import io
from pathlib import Path
from typing import Any, Self

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import pack, unpack
from inkreel.actors.lib.finishing.recolor import Recoloring
from inkreel.actors.lib.finishing.shares import palette_of
from inkreel.actors.lib.stills.writing import Still, write_stills
from inkreel.schemas.fields import invalid
from inkreel.schemas.options import Value, format_of, settings_of
from inkreel.schemas.settings import STILL_FORMATS, OutputSettings, Tracing
from inkreel.schemas.submissions import PathLike


class Svg(str):
    """An SVG's text. It also keeps the drawing, so that it can be saved in other formats."""

    _stored: bytes
    _dpi: float | None
    _tracing: Tracing
    _writing: OutputSettings

    @classmethod
    def of(cls, drawing: Drawing, dpi: float | None, tracing: Tracing, writing: OutputSettings) -> Self:
        drawing = _recolored(drawing, writing)
        svg = cls(_written(drawing, dpi if writing.has_real_size(tracing) else None, writing)[0].decode())
        svg._stored, svg._dpi, svg._tracing, svg._writing = pack(drawing), dpi, tracing, writing
        return svg

    @property
    def palette(self) -> dict[str, float]:
        """Each colour's share of what is painted, largest first."""
        return {each.color: each.share for each in palette_of([unpack(self._stored)])}

    def save(self, path: PathLike, **settings: Value) -> list[str]:
        """Writes SVG, PDF, EPS, DXF or PNG, by the extension, and replaces any file there.

        The output settings add to those of `vectorize`. Returns notes on what the format could not hold.
        """
        format = settings.get("format") or format_of(path)
        if format not in ("svg", *STILL_FORMATS) or settings.get("max_bytes") or settings.get("frame"):
            raise invalid(f"save writes svg, {', '.join(STILL_FORMATS)}, without `max_bytes` or `frame`; use a Client")
        kept = ("trim",) if format == "png" else ("trim", "width", "outline")
        earlier = {name: getattr(self._writing, name) for name in kept}
        writing = settings_of(OutputSettings, {**earlier, **settings, "format": format})
        dpi = self._dpi if writing.has_real_size(self._tracing) else None
        content, notes = _written(_recolored(unpack(self._stored), writing), dpi, writing)
        Path(path).write_bytes(content)
        return notes

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Or a notebook would store the whole text a second time, beside the picture."""
        printer.text(f"<SVG of {len(self):,} characters>")


def _recolored(drawing: Drawing, writing: OutputSettings) -> Drawing:
    if not writing.recolor:
        return drawing
    recoloring = Recoloring(writing.recolor, drawing)
    recolored = recoloring.drawing(drawing)
    recoloring.require_all_found(drawing)
    return recolored


def _written(drawing: Drawing, dpi: float | None, writing: OutputSettings) -> tuple[bytes, list[str]]:
    notes = write_stills([Still(lambda: drawing, dpi)], writing, file := io.BytesIO(), lambda: None)
    return file.getvalue(), notes
