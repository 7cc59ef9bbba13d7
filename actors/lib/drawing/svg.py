"""A drawing as a still SVG."""

from typing import TYPE_CHECKING

import msgspec
from blake3 import blake3

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.table import ShapeTable

if TYPE_CHECKING:
    from inkreel.actors.lib.drawing.markup import Markup

CLOSING_TAG = b"</svg>\n"
_MOST_SEPARATE_SHAPES = 100  # more are too many to pick apart, so those of one paint share an element


def write_svg(drawing: Drawing, width: str | None = None, page: tuple[int, int] | None = None) -> bytes:
    """`width` is a length such as "80mm"; the height follows from it. A `page` in grid units needs one."""
    drawing = msgspec.structs.replace(drawing, shapes=ShapeTable.of(drawing.shapes))
    markup = markup_for(drawing)
    elements = still_elements(drawing, markup)
    return b"".join([opening_tag(drawing, width, page), markup.definitions(), elements, CLOSING_TAG])


def markup_for(drawing: Drawing, more: bytes = b"") -> "Markup":
    """For a file that holds the drawing, and perhaps `more` that tells it from other files."""
    from inkreel.actors.lib.drawing.markup import Markup  # loads Numba, which a process that writes no SVG is spared

    table, digest = ShapeTable.of(drawing.shapes), blake3(more)
    if table.gradients:
        digest.update(msgspec.msgpack.encode([table.gradients, table.primitives, table.runs]))
        digest.update(table.paths.points.tobytes() + table.colors.tobytes())
    return Markup(drawing.scale, digest.digest(8))


def still_elements(drawing: Drawing, markup: "Markup") -> bytes:
    return markup.elements(drawing.shapes, may_merge=len(drawing.shapes) > _MOST_SEPARATE_SHAPES)


def opening_tag(drawing: Drawing, width: str | None = None, page: tuple[int, int] | None = None) -> bytes:
    across, down = page or (drawing.width * drawing.scale, drawing.height * drawing.scale)
    if width is None:
        size = f'width="{drawing.width}" height="{drawing.height}"'
    else:
        number, unit = float(width[:-2]), width[-2:]
        height = f"{number * down / across:.6f}".rstrip("0").rstrip(".")
        size = f'width="{width}" height="{height}{unit}"'
    crisp = ' shape-rendering="crispEdges"' if drawing.crisp else ""
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {across} {down}"{crisp}>'.encode()
