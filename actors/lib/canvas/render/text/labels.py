"""Puts a cell's label in its place and writes it as SVG text."""

from itertools import groupby

from inkreel.actors.lib.canvas.render.geometry import Box, Point, clamp, turn
from inkreel.actors.lib.canvas.render.pen import Pen, escape, fraction, frame, num, paint, rotation, transformed
from inkreel.actors.lib.canvas.render.routing.route import point_along
from inkreel.actors.lib.canvas.render.scene import Cell
from inkreel.actors.lib.canvas.render.shapes.catalog import label_insets
from inkreel.actors.lib.canvas.render.style import Style
from inkreel.actors.lib.canvas.render.text import markup
from inkreel.actors.lib.canvas.render.text.fonts import Face
from inkreel.actors.lib.canvas.render.text.lines import Block, Line, font_of, typeset
from inkreel.actors.lib.canvas.render.text.markup import Look

ALIGNMENTS = {"left": 0.0, "start": 0.0, "top": 0.0, "center": 0.5, "middle": 0.5, "right": 1.0, "bottom": 1.0}
_ANCHORS = {0.0: "", 0.5: ' text-anchor="middle"', 1.0: ' text-anchor="end"'}
_RIGHT_TO_LEFT = "\u202b{}\u202c"  # an embedding, because SVG's `direction` also swaps the anchors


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
    svg = _backing(box, style, pen) + (_columns if columns else _rows)(block, box, style, pen)
    pen.cover((area if clips else box).turned(degrees, pivot))
    if clips and not (area.holds(box[:2]) and area.holds((box.right, box.bottom))):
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


def _rows(block: Block, box: Box, style: Style, pen: Pen) -> str:
    svg = []
    for line in block.lines:
        look = line.paragraph.look
        if line.paragraph.rule:
            svg.append(f'<rect {frame(Box(box.x, box.y + line.top, box.w, 1))} fill="#808080"/>')
        across = ALIGNMENTS.get(look.align, 0)
        x = box.x + look.indent + (box.w - look.indent) * across
        svg.append(_highlights(line, x - line.width * across, box.y, pen))
        svg.append(_text(line, f'x="{num(x)}" y="{num(box.y + line.baseline)}"{_ANCHORS[across]}', style, pen))
    return "".join(svg)


def _columns(block: Block, box: Box, style: Style, pen: Pen) -> str:
    svg = []
    for line in block.lines:
        middle, down = (line.top + line.bottom) / 2, ALIGNMENTS.get(line.paragraph.look.align, 0)
        x = box.right - middle if style["textDirection"] == "vertical-rl" else box.x + middle
        place = f'x="{num(x)}" y="{num(box.y + box.h * down)}" writing-mode="tb"{_ANCHORS[down]}'
        svg.append(_text(line, place, style, pen))
    return "".join(svg)


def _highlights(line: Line, x: float, y: float, pen: Pen) -> str:
    svg = ""
    for name, spans in groupby(line.spans, lambda span: span.look.highlight):
        width = sum(span.width for span in spans)
        if color := pen.paper(name):
            svg += f"<rect {frame(Box(x, y + line.top, width, line.bottom - line.top))} {paint('fill', color)}/>"
        x += width
    return svg


def _text(line: Line, place: str, style: Style, pen: Pen) -> str:
    runs = []
    for (look, face), spans in groupby(line.spans, lambda span: (span.look, span.face)):
        text = "".join(span.text for span in spans)
        if face is None:
            pen.missing_fonts.update(f"U+{ord(character):04X}" for character in text if not character.isascii())
        runs.append((_font_attributes(look, face, pen), escape(text)))
    if not runs:
        return ""
    template = _RIGHT_TO_LEFT if style.get("textDirection") == "rtl" else "{}"
    if len(runs) == 1 and not line.spans[0].look.rise:
        return f"<text {place} {runs[0][0]}>{template.format(runs[0][1])}</text>"
    spans_svg = "".join(f"<tspan {attributes}>{text}</tspan>" for attributes, text in runs)
    first = line.spans[0]
    plain = _font_attributes(Look(first.look.family, first.look.size, "default", ""), first.face, pen)
    return f"<text {place} {plain}>{template.format(spans_svg)}</text>"


def _font_attributes(look: Look, face: Face | None, pen: Pen) -> str:
    choice = font_of(look)
    if choice.missing:
        pen.missing_fonts.add(choice.missing)
    *names, generic = dict.fromkeys((face.family, *choice.names) if face else choice.names)
    families = ", ".join([*(f"'{escape(name.replace(chr(39), ''))}'" for name in names), generic])
    color = pen.ink(look.color) or pen.ink("default")
    lines = " ".join(name for name, on in (("underline", look.underlined), ("line-through", look.struck)) if on)
    return (
        f'font-family="{families}" font-size="{num(look.size)}" {paint("fill", color)}'
        + (' font-weight="bold"' if look.bold else "")
        + (' font-style="italic"' if look.italic else "")
        + (f' text-decoration="{lines}"' if lines else "")
        + (f' baseline-shift="{num(look.rise)}"' if look.rise else "")
    )
