"""Puts a cell's label in its place."""

from inkreel.actors.lib.canvas.render.geometry import Box, Point, clamp, turn
from inkreel.actors.lib.canvas.render.pen import Pen, fraction, frame, num, paint, rotation, transformed
from inkreel.actors.lib.canvas.render.routing.route import point_along
from inkreel.actors.lib.canvas.render.scene import Cell
from inkreel.actors.lib.canvas.render.shapes.catalog import label_insets
from inkreel.actors.lib.canvas.render.style import ALIGNMENTS, Style
from inkreel.actors.lib.canvas.render.text import markup
from inkreel.actors.lib.canvas.render.text.lines import typeset
from inkreel.actors.lib.canvas.render.text.markup import Look
from inkreel.actors.lib.canvas.render.text.writing import write_columns, write_rows


def draw_label(cell: Cell, label: str, style: Style, pen: Pen) -> str:
    if not label or style.flag("noLabel"):
        return ""
    text = (markup.read_html if style.flag("html") else markup.read_plain)(label, _look(style))
    if text.has_pictures:
        pen.skipped_images.add(cell.id)
    area, degrees, pivot = _area(cell, style)
    across, down = ALIGNMENTS.get(style.get("align", ""), 0.5), ALIGNMENTS.get(style.get("verticalAlign", ""), 0.5)
    overflow = style.get("overflow")
    inner = area if overflow in ("fill", "width") else _spaced(area, style, down)
    columns = style.get("textDirection", "").startswith("vertical")
    wraps = style.get("whiteSpace") == "wrap" and area.w > 0
    block = typeset(text, (inner.h if columns else inner.w) + 2 if wraps else None)
    w, h = (block.height, block.width) if columns else (block.width, block.height)
    w = max(w, area.w) if overflow in ("fill", "width") else w
    clips = overflow in ("hidden", "fill") and area.w > 0
    x, y = inner.at(across, down)
    box = Box(x - w * across, y - (min(h, inner.h) if clips else h) * down, w, h)
    svg = _backing(box, style, pen) + (write_columns if columns else write_rows)(block, box, style, pen)
    pen.cover((area if clips else box).turned(degrees, pivot))
    above = block.lines[0].top if block.lines and not columns else 0  # margins may overflow unseen
    if clips and not all(map(area.holds, box.inset(0, above, 0, text.gap_below).corners())):
        svg = pen.clipped(svg, area)
    if (opacity := fraction(style, "textOpacity")) < 1:
        svg = f'<g opacity="{num(opacity)}">{svg}</g>'
    return transformed(svg, rotation(degrees, pivot))


def _look(style: Style) -> Look:
    bits = int(style.number("fontStyle"))
    size = clamp(style.number("fontSize", 11), 0.1, markup.MAX_FONT_SIZE)
    family, color, align = style.get("fontFamily", ""), style.get("fontColor", "default"), style.get("align", "center")
    return Look(family, size, color, align, bool(bits & 1), bool(bits & 2), bool(bits & 4), bool(bits & 8))


def _area(cell: Cell, style: Style) -> tuple[Box, float, Point]:
    """The box in which the label is aligned, and the rotation that then takes it to its place."""
    if cell.is_edge:
        area = Box(*point_along(cell.route, cell.geometry), 0, 0)
    else:
        area = cell.box if cell.geometry.relative else cell.box.moved(*cell.geometry.offset)
        across = {"left": -1, "right": 1}.get(style.get("labelPosition", ""), 0)
        down = {"top": -1, "bottom": 1}.get(style.get("verticalLabelPosition", ""), 0)
        area = area.moved(across * area.w, down * area.h) if across or down else _clear_part(area, style)
    if width := style.number("labelWidth"):
        area = Box(area.x + (area.w - width) * ALIGNMENTS.get(style.get("align", ""), 0.5), area.y, width, area.h)
    x, y = pivot = turn(area.center, cell.rotation, cell.box.center)
    area = Box(x - area.w / 2, y - area.h / 2, area.w, area.h)
    if style.flag("horizontal", True):
        return area, cell.rotation, pivot
    return area.quarter_turned(), cell.rotation - 90, pivot


def _clear_part(box: Box, style: Style) -> Box:
    degrees = style.direction_degrees
    upright = box.quarter_turned() if degrees % 180 else box
    clear = upright.inset(*label_insets(upright.w, upright.h, style)).turned(degrees, box.center)
    dx, dy = box.center[0] - clear.center[0], box.center[1] - clear.center[1]
    return clear.moved(2 * dx * style.flag("flipH"), 2 * dy * style.flag("flipV"))


def _spaced(area: Box, style: Style, down: float) -> Box:
    spacing = style.number("spacing", 2)
    left, top, right, bottom = (spacing + style.number(f"spacing{side}") for side in ("Left", "Top", "Right", "Bottom"))
    # draw.io keeps a label that is aligned to the top or the bottom this much further in.
    return area.inset(left, top + 5 * (down == 0), right, bottom + (down == 1))


def _backing(box: Box, style: Style, pen: Pen) -> str:
    fill, border = pen.paper(style.get("labelBackgroundColor")), pen.ink(style.get("labelBorderColor"))
    if not (fill or border):
        return ""
    return f"<rect {frame(box.grown(1) if border else box)} {paint('fill', fill)} {paint('stroke', border)}/>"
