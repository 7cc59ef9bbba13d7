"""Draws one shape or picture in its place."""

from inkreel.actors.lib.canvas.render.colors import INK_FILL
from inkreel.actors.lib.canvas.render.geometry import Box
from inkreel.actors.lib.canvas.render.images import picture
from inkreel.actors.lib.canvas.render.pen import Part, Pen, fraction, line, num, rotation, transformed
from inkreel.actors.lib.canvas.render.scene import Cell
from inkreel.actors.lib.canvas.render.shapes import general, paths
from inkreel.actors.lib.canvas.render.shapes.catalog import SHAPES
from inkreel.actors.lib.canvas.render.shapes.stencil import stencil
from inkreel.actors.lib.canvas.render.style import ALIGNMENTS, Style
from inkreel.schemas.errors import InkreelError

_MISSING_PICTURE = Style(strokeColor="#999999", dashed="1")


def draw_vertex(cell: Cell, pen: Pen) -> tuple[str, str]:
    """The cell's SVG, and the name of its shape if a plain box had to stand in for it."""
    style, unknown = cell.style, ""
    if style.flag("lineShape") and style.get("fillColor") == "default":  # a freehand stroke is a filled outline
        style = style.but(fillColor=INK_FILL)
    box = cell.box.quarter_turned() if style.direction_degrees % 180 else cell.box
    parts = _parts(box.w, box.h, style)
    if parts is None:
        unknown = "stencil" if style.shape.startswith("stencil(") else style.shape
        pen.unknown_shapes.add(unknown)
        style = style.but(strokeColor=style.get("strokeColor", "#999999"))
        if not cell.value:  # the real shape may be a thin outline, so its box must not blot out what is behind
            style["fillOpacity"] = "20"
        parts = general.box(box.w, box.h, style)
    place = _placement(cell, box)
    drawn = pen.draw(parts, style)
    if style.shape == "image" or ("image" in style and style.shape == "label"):
        drawn += _picture(cell, box, pen)
    extent = cell.box.turned(cell.rotation).grown(style.stroke_width / 2 if "strokeColor" in style else 0)
    pen.cover(extent)
    if style.flag("shadow"):
        pen.cover(extent.moved(style.number("shadowOffsetX", 2), style.number("shadowOffsetY", 3)))
    return pen.shadow(parts, style, place) + transformed(drawn, place), unknown


def _parts(w: float, h: float, style: Style) -> list[Part] | None:
    if style.shape == "image":
        backing = Style(style, fillColor=style.get("imageBackground", ""), strokeColor=style.get("imageBorder", ""))
        return [part._replace(style=backing) for part in general.box(w, h, style)]
    if style.shape.startswith("stencil("):
        try:
            return stencil(w, h, style)
        except InkreelError:
            return None
    shape = SHAPES.get(style.shape)
    return shape(w, h, style) if shape else None


def _placement(cell: Cell, box: Box) -> str:
    """From the shape's own corner to the page: turned by `direction`, then mirrored, then rotated."""
    style = cell.style
    flip_x, flip_y = (-1 if style.flag(f"flip{axis}") or style.flag(f"imageFlip{axis}") else 1 for axis in "HV")
    if not (cell.rotation or style.direction_degrees or flip_x < 0 or flip_y < 0):
        return f"translate({num(box.x)} {num(box.y)})"
    x, y = box.center
    return (
        f"translate({num(x)} {num(y)}){rotation(cell.rotation, (0, 0))}scale({flip_x} {flip_y})"
        f"{rotation(style.direction_degrees, (0, 0))}translate({num(-box.w / 2)} {num(-box.h / 2)})"
    )


def _picture(cell: Cell, box: Box, pen: Pen) -> str:
    style = cell.style
    place = Box(0, 0, box.w, box.h)
    if style.shape != "image":  # an icon beside the label
        w, h = style.number("imageWidth", 24), style.number("imageHeight", 24)
        room = place.grown(-style.number("spacing", 2) - 5).inset(0, 0, w, h)
        across = ALIGNMENTS.get(style.get("imageAlign", "left"), 0)
        place = Box(*room.at(across, ALIGNMENTS.get(style.get("imageVerticalAlign", "middle"), 0.5)), w, h)
    shown = picture(style.get("image", ""), place, style.flag("imageAspect", True), fraction(style, "opacity"))
    if shown is not None:
        return shown
    pen.skipped_images.add(cell.id)
    a, b, c, d = place.corners()
    return pen.draw(
        [line(paths.polygon([a, b, c, d]) + paths.polyline([a, c]) + paths.polyline([b, d]))], _MISSING_PICTURE
    )
