"""Breaks paragraphs into measured lines, where a browser would."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from inkreel.actors.lib.canvas.render.text import fonts
from inkreel.actors.lib.canvas.render.text.markup import Look, Paragraph, Text

_IDEOGRAPH = "\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_NEVER_FIRST = "\u3001\u3002\uff0c\uff0e\uff01\uff1f\uff09\uff1a\uff1b\u300d\u300f\u3011\u30fc,.!?)"
_NEVER_LAST = "\uff08\u300c\u300e\u3010("
_BREAK = re.compile(
    rf"(?<=[ \u200b])|(?<=\w[-\u2013])(?=[^\W\d])"
    rf"|(?<![{_NEVER_LAST}])(?:(?<=[{_IDEOGRAPH}])|(?<=.)(?=[{_IDEOGRAPH}]))(?![ {_NEVER_FIRST}])"
)


class Span(NamedTuple):
    """Text in one look and one font."""

    text: str
    look: Look
    face: fonts.Face | None
    width: float


@dataclass(slots=True)
class Line:
    paragraph: Paragraph
    spans: list[Span]
    width: float
    top: float
    baseline: float
    bottom: float


class Block(NamedTuple):
    lines: list[Line]
    width: float
    height: float


def font_of(look: Look) -> fonts.Choice:
    return fonts.choose(look.family, look.bold, look.italic)


def typeset(text: Text, room: float | None) -> Block:
    """Wraps at `room` if it is given. A word that is wider overflows, as it does in draw.io."""
    lines: list[Line] = []
    y = width = 0.0
    for paragraph in text.paragraphs:
        y += paragraph.gap
        rows = list(_rows(paragraph, None if room is None else room - paragraph.look.indent))
        for spans in rows:
            looks = {span.look for span in spans} or {look for _, look in paragraph.runs}
            above, below = (max(side) for side in zip(*map(_reach, looks | {paragraph.look}), strict=True))
            above, below = (1, 1) if paragraph.rule else (above, below)
            lines.append(Line(paragraph, spans, sum(span.width for span in spans), y, y + above, y + above + below))
            y += above + below
            width = max(width, lines[-1].width + paragraph.look.indent)
        if room is not None and len(rows) > 1:
            width = max(width, room)
    return Block(lines, width, y + text.gap_below)


def _reach(look: Look) -> tuple[float, float]:
    above = (font_of(look).ascent + (look.leading - 1.2) / 2) * look.size
    return above + look.rise, look.leading * look.size - above - look.rise


def _span(text: str, look: Look, face: fonts.Face | None) -> Span:
    return Span(text, look, face, fonts.advance(text, face) * look.size)


def _words(paragraph: Paragraph) -> Iterator[list[Span]]:
    """The stretches that can't be broken, each with the space that follows it."""
    word: list[Span] = []
    for text, look in paragraph.runs:
        for index, piece in enumerate(_BREAK.split(text)):
            if index and word:
                yield word
                word = []
            word += [_span(part, look, face) for part, face in fonts.by_face(piece, font_of(look)) if part]
    if word:
        yield word


def _rows(paragraph: Paragraph, room: float | None) -> Iterator[list[Span]]:
    row: list[Span] = []
    used = 0.0
    for word in _words(paragraph):
        if room is not None and row and used + sum(span.width for span in _trimmed(word)) > room + 0.01:
            yield _trimmed(row)
            row, used = [], 0.0
        row += word
        used += sum(span.width for span in word)
    yield _trimmed(row)


def _trimmed(spans: list[Span]) -> list[Span]:
    if not spans or not spans[-1].text.endswith(" "):
        return spans
    text, look, face, _ = spans[-1]
    return spans[:-1] + ([_span(text[:-1], look, face)] if len(text) > 1 else [])
