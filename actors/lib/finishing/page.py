"""One picture with the output settings applied, at its real size."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Drawing, Group, Shape, Stroke, in_group
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.framing import Box, artwork_bounds, reframed
from inkreel.actors.lib.finishing.shares import ground_of
from inkreel.actors.lib.jit.compiled import Array
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import PIXELS_IN, OutputSettings, length_px

CUT_LINE = Group("CutContour", by_color=True)  # the name that print-and-cut programs look for
ARTWORK = Group("artwork", by_color=True)
_CUT_COLOR, _CUT_WIDTH = 0xEC008CFF, "0.25pt"  # process magenta
_MOST_OUTLINE_SHARE = 10  # of the artwork's longer side


class Page(NamedTuple):
    drawing: Drawing
    size: tuple[int, int]  # in grid units. A trimmed page is not a whole number of pixels.
    unit_px: float  # the real length of a grid unit, in CSS pixels: 96 to the inch
    margin_color: int | None = None  # the ground's colour, if trimming or a cut line has set it apart from the artwork
    corner: tuple[int, int] = (0, 0)  # where its top left lay in the traced drawing, in grid units

    def size_in(self, unit: str) -> Array:
        return np.asarray(np.multiply(self.size, self.unit_in(unit)))

    def unit_in(self, unit: str) -> float:
        return self.unit_px / PIXELS_IN[unit]


def page_of(drawing: Drawing, writing: OutputSettings, dpi: float | None) -> Page:
    """Trims, sizes and outlines it. `width` is that of the artwork's page, to which an outline adds."""
    box, ground, bounds = Box.page_of(drawing), None, None
    if writing.trim or writing.outline:
        bounds = artwork_bounds(drawing, ground := ground_of(drawing))
        if bounds is None:
            raise nothing_to_frame()
        if writing.trim:
            box = bounds.on_pixels(drawing.scale) if writing.format == "png" or writing.draw_on else bounds
    unit_px = writing.width_px / box.size[0] if writing.width_px else PIXELS_IN["in"] / (dpi or 96) / drawing.scale
    if bounds and writing.outline:
        line = _cut_line(drawing, bounds, ground, length_px(writing.outline) / unit_px, unit_px)
        box = box.joined(Box(*np.rint(bounds_of([line])[0]).astype(int).tolist()))
        is_layered = all(run.groups and run.groups[0].by_color for run in ShapeTable.of(drawing.shapes).runs)
        artwork = drawing.shapes if is_layered else in_group(ARTWORK, drawing.shapes)
        drawing = replace(drawing, shapes=(*artwork, line))
    return Page(reframed(drawing, box, ground) if bounds else drawing, box.size, unit_px, ground, box[:2])


def nothing_to_frame() -> InkreelError:
    message = "The result is empty or of one colour, so it has no artwork to trim to or to outline."
    return InkreelError("no_artwork", message, "Leave out `trim` and `outline`.")


def _cut_line(drawing: Drawing, bounds: Box, ground: int | None, distance: float, unit_px: float) -> Shape:
    from inkreel.actors.lib.finishing.contour import contour_of  # loads Shapely

    if distance > _MOST_OUTLINE_SHARE * max(bounds.size):
        message = f"`outline` is over {_MOST_OUTLINE_SHARE} times the size of the artwork."
        raise InkreelError("invalid", message, "Check its unit, or give the artwork a `width`.", "outline")
    stroke = Stroke(float(f"{length_px(_CUT_WIDTH) / unit_px:.3g}"))
    return Shape(contour_of(drawing, bounds, ground, distance), _CUT_COLOR, stroke, (CUT_LINE,))
