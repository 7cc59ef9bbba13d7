"""Writes measured lines as SVG text."""

import unicodedata
from itertools import groupby

from inkreel.actors.lib.canvas.render.geometry import Box
from inkreel.actors.lib.canvas.render.pen import Pen, escape, frame, num, paint
from inkreel.actors.lib.canvas.render.style import ALIGNMENTS, Style
from inkreel.actors.lib.canvas.render.text.fonts import Face
from inkreel.actors.lib.canvas.render.text.lines import Block, Line, Span, font_of
from inkreel.actors.lib.canvas.render.text.markup import Look

_ANCHORS = {0.0: "", 0.5: ' text-anchor="middle"', 1.0: ' text-anchor="end"'}
_RIGHT_TO_LEFT = "\u202b{}\u202c"  # an embedding, because SVG's `direction` also swaps the anchors
_READS_LEFTWARD = {"L": False, "R": True, "AL": True}


def write_rows(block: Block, box: Box, style: Style, pen: Pen) -> str:
    svg = []
    for line in block.lines:
        look = line.paragraph.look
        if line.paragraph.rule:
            svg.append(f'<rect {frame(Box(box.x, box.y + line.top, box.w, 1))} fill="#808080"/>')
        across = ALIGNMENTS.get(look.align, 0)
        x = box.x + look.indent + (box.w - look.indent - line.width) * across
        for spans, leftward in _pieces(line, style.get("textDirection") == "rtl"):
            width = sum(span.width for span in spans)
            place = f'x="{num(x + width * across)}" y="{num(box.y + line.baseline)}"{_ANCHORS[across]}'
            svg += _highlights(spans, x, line, box.y, pen), _text(spans, place, leftward, pen)
            x += width
    return "".join(svg)


def write_columns(block: Block, box: Box, style: Style, pen: Pen) -> str:
    svg = []
    for line in block.lines:
        middle = (line.top + line.bottom) / 2
        x = box.right - middle if style["textDirection"] == "vertical-rl" else box.x + middle
        y = box.y + (box.h - line.width) * ALIGNMENTS.get(line.paragraph.look.align, 0)
        for spans, leftward in _pieces(line, False):
            svg.append(_text(spans, f'x="{num(x)}" y="{num(y)}" writing-mode="tb"', leftward, pen))
            y += sum(span.width for span in spans)
    return "".join(svg)


def _pieces(line: Line, leftward: bool) -> list[tuple[list[Span], bool]]:
    """A line's stretches of one font family, from left to right, each with its reading direction.

    Within one <text>, resvg shapes every script in every font: that is slow, and it can pick the wrong font.
    """
    pieces = [list(spans) for _, spans in groupby(line.spans, lambda span: span.face and span.face.family)]
    if len(pieces) < 2:
        return [(spans, leftward) for spans in pieces]
    directed = [(spans, leftward if (own := _direction(spans)) is None else own) for spans in pieces]
    for index in range(1, len(pieces) - 1):  # punctuation between two stretches that read alike reads as they do
        if _direction(pieces[index]) is None and directed[index - 1][1] == _direction(pieces[index + 1]):
            directed[index] = pieces[index], directed[index - 1][1]
    runs = [list(run)[:: -1 if own else 1] for own, run in groupby(directed, lambda piece: piece[1])]
    return [piece for run in runs[:: -1 if leftward else 1] for piece in run]


def _direction(spans: list[Span]) -> bool | None:
    kinds = (unicodedata.bidirectional(character) for span in spans for character in span.text)
    return next((_READS_LEFTWARD[kind] for kind in kinds if kind in _READS_LEFTWARD), None)


def _highlights(spans: list[Span], x: float, line: Line, y: float, pen: Pen) -> str:
    svg = ""
    for name, marked in groupby(spans, lambda span: span.look.highlight):
        width = sum(span.width for span in marked)
        if color := pen.paper(name):
            svg += f"<rect {frame(Box(x, y + line.top, width, line.bottom - line.top))} {paint('fill', color)}/>"
        x += width
    return svg


def _text(spans: list[Span], place: str, leftward: bool, pen: Pen) -> str:
    runs = []
    for (look, face), alike in groupby(spans, lambda span: (span.look, span.face)):
        text = "".join(span.text for span in alike)
        if face is None:
            pen.missing_fonts.update(f"U+{ord(character):04X}" for character in text if not character.isascii())
        runs.append((_font_attributes(look, face, pen), escape(text)))
    first = spans[0]
    if len(runs) == 1 and not first.look.rise:
        attributes, content = runs[0]
    else:
        attributes = _font_attributes(Look(first.look.family, first.look.size, "default", ""), first.face, pen)
        content = "".join(f"<tspan {own}>{text}</tspan>" for own, text in runs)
    if first.text.startswith(" ") or spans[-1].text.endswith(" "):
        attributes += ' xml:space="preserve"'
    return f"<text {place} {attributes}>{_RIGHT_TO_LEFT.format(content) if leftward else content}</text>"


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
