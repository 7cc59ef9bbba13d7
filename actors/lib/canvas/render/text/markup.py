"""Reads a label, plain or HTML, into paragraphs of styled text. Only text and its look survive."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas.render.geometry import clamp, number

MAX_FONT_SIZE = 2000
LIST_INDENT = 40

_SPACES = re.compile(r"[ \t\r\n\f]+")
_LENGTH = re.compile(r"(-?\d*\.?\d{1,20})(px|pt|em|rem|%|)")
_BETWEEN_TAGS = re.compile(r"(</?(?:table|tbody|thead|tr|td|th|ul|ol|li)\b[^<>]*>)\s+", re.IGNORECASE)
_UNSEEN = {"script", "style", "head", "title", "template", "iframe", "object", "svg", "noscript"}
_HEADINGS = {
    "h1": (2, 0.67),
    "h2": (1.5, 0.83),
    "h3": (1.17, 1),
    "h4": (1, 1.33),
    "h5": (0.83, 1.67),
    "h6": (0.67, 2.33),
}
_BLOCKS = {"div", "p", "li", "ul", "ol", "tr", "table", "blockquote", "pre", "center", "hr", *_HEADINGS}
_SPACED = {"p", "ul", "ol", "blockquote", "pre"}
_FONT_TAG_SIZES = (10, 13, 16, 18, 24, 32, 48)
_NAMED_SIZES = dict(zip(("x-small", "small", "medium", "large", "x-large", "xx-large"), _FONT_TAG_SIZES, strict=False))
_TAG_LOOKS: dict[str, dict[str, Any]] = {
    **{tag: {"bold": True} for tag in ("b", "strong", "th", *_HEADINGS)},
    **{tag: {"italic": True} for tag in ("i", "em", "cite")},
    **{tag: {"struck": True} for tag in ("s", "strike", "del")},
    **{tag: {"family": "monospace"} for tag in ("code", "tt", "kbd")},
    "pre": {"family": "monospace", "keeps_spaces": True},
    "u": {"underlined": True},
    "a": {"underlined": True, "color": "#0000ee"},
    "center": {"align": "center"},
}


class Look(NamedTuple):
    family: str
    size: float
    color: str
    align: str
    bold: bool = False
    italic: bool = False
    underlined: bool = False
    struck: bool = False
    highlight: str = ""
    rise: float = 0
    leading: float = 1.2
    indent: float = 0
    keeps_spaces: bool = False


@dataclass(slots=True)
class Paragraph:
    look: Look  # of its block, which sets the least height of its lines
    gap: float = 0  # above it
    runs: list[tuple[str, Look]] = field(default_factory=list)
    rule: bool = False


class Text(NamedTuple):
    paragraphs: list[Paragraph]
    gap_below: float = 0
    has_pictures: bool = False


def read_plain(label: str, look: Look) -> Text:
    return Text([Paragraph(look, runs=[(_SPACES.sub(" ", row).strip(" "), look)]) for row in label.split("\n")])


def read_html(label: str, look: Look) -> Text:
    if "<" not in label and "&" not in label:
        return read_plain(label.removesuffix("\n"), look)
    source = _BETWEEN_TAGS.sub(r"\1", label).replace("\n", "<br>")
    root = etree.fromstring(f"<body><div>{source}".encode(), etree.HTMLParser(encoding="utf-8", no_network=True))
    reader = _Reader()
    reader.read(root, look, look)
    return Text(reader.paragraphs, reader.gap, root.find(".//img") is not None)


class _Reader:
    def __init__(self) -> None:
        self.paragraphs: list[Paragraph] = []
        self.gap = 0.0
        self._open: Paragraph | None = None
        self._counts: list[int] = []  # the next number of each open list; 0 for bullets

    def read(self, element: Element, look: Look, block: Look) -> None:
        tag = element.tag
        if not isinstance(tag, str) or tag in _UNSEEN:
            return
        css = _declarations(element.get("style", ""))
        if css.get("display") == "none":
            return
        look = _styled(_tagged(look, element, tag), css)
        above, below = _margins(tag, css, look.size, nested=bool(self._counts))
        if tag in _BLOCKS:
            block = look
            self._break(above)
        self._enter(tag, look, block)
        self._write(element.text, look, block)
        for child in element:
            self.read(child, look, block)
            self._write(child.tail, look, block)
        if tag in ("ul", "ol"):
            self._counts.pop()
        if tag in _BLOCKS:
            self._break(below)

    def _enter(self, tag: str, look: Look, block: Look) -> None:
        if tag in ("br", "hr"):
            paragraph = self._paragraph(block)
            paragraph.rule = tag == "hr"
            paragraph.runs.append(("", look))
            self._open = None
        elif tag in ("ul", "ol"):
            self._counts.append(int(tag == "ol"))
        elif tag == "li":
            count = self._counts[-1] if self._counts else 0
            self._write(f"{count}.\xa0" if count else "•\xa0", look, block)
            if count:
                self._counts[-1] += 1
        elif tag in ("td", "th") and self._open:
            self._write("\xa0\xa0 ", look, block)

    def _break(self, gap: float) -> None:
        self._open = None
        self.gap = max(self.gap, gap)

    def _paragraph(self, block: Look) -> Paragraph:
        if self._open is None:
            self._open = Paragraph(block, self.gap)
            self.paragraphs.append(self._open)
            self.gap = 0
        return self._open

    def _write(self, text: str | None, look: Look, block: Look) -> None:
        text = (text or "").expandtabs().replace(" ", "\xa0") if look.keeps_spaces else _SPACES.sub(" ", text or "")
        if self._open is None or self._open.runs[-1][0].endswith(" "):
            text = text.lstrip(" ")
        if text:
            self._paragraph(block).runs.append((text, look))


def _declarations(css: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in css.split(";"))
    return {key.strip().lower(): value.removesuffix("!important").strip() for key, _, value in pairs}


def _length(text: str, em: float, default: float) -> float:
    if not (match := _LENGTH.fullmatch(text[:40])):
        return default
    return number(match[1]) * {"pt": 4 / 3, "em": em, "rem": 16, "%": em / 100}.get(match[2], 1)


def _tagged(look: Look, element: Element, tag: str) -> Look:
    changes = dict(_TAG_LOOKS.get(tag, {}))
    if tag in _HEADINGS:
        changes["size"] = look.size * _HEADINGS[tag][0]
    elif tag in ("sub", "sup", "small"):
        changes |= {"size": look.size / 1.2, "rise": look.rise + look.size * {"sub": -0.2, "sup": 1 / 3}.get(tag, 0)}
    elif tag in ("ul", "ol", "blockquote"):
        changes["indent"] = look.indent + LIST_INDENT
    elif tag == "font":
        changes |= {"color": element.get("color", look.color), "family": element.get("face", look.family)}
        if size := element.get("size"):
            changes["size"] = _FONT_TAG_SIZES[int(clamp(number(size, 3) + 3 * (size[0] in "+-"), 1, 7)) - 1]
    return look._replace(align=element.get("align", look.align))._replace(**changes)


def _styled(look: Look, css: dict[str, str]) -> Look:
    def given(key: str, inherited: str) -> str:
        return inherited if css.get(key, "inherit") in ("inherit", "initial", "") else css[key]

    size_text = css.get("font-size", "")
    size = clamp(_NAMED_SIZES.get(size_text) or _length(size_text, look.size, look.size), 0.1, MAX_FONT_SIZE)
    weight, height = given("font-weight", "bold" if look.bold else "normal"), css.get("line-height", "")
    decoration = css.get("text-decoration", "") + css.get("text-decoration-line", "")
    leading = _length(height, size, look.leading * size) / size if height.endswith(("x", "%", "m", "t")) else None
    return look._replace(
        family=given("font-family", look.family),
        size=size,
        color=given("color", look.color),
        align=given("text-align", look.align),
        bold=weight.startswith("bold") or number(weight) >= 600,
        italic=given("font-style", "italic" if look.italic else "normal") != "normal",
        underlined=look.underlined or "underline" in decoration,
        struck=look.struck or "line-through" in decoration,
        highlight=given("background-color", look.highlight),
        leading=number(height, look.leading) if leading is None else leading,
        keeps_spaces=look.keeps_spaces or css.get("white-space") == "pre",
    )


def _margins(tag: str, css: dict[str, str], em: float, nested: bool) -> tuple[float, float]:
    usual = _HEADINGS[tag][1] if tag in _HEADINGS else 0.5 if tag == "hr" else float(tag in _SPACED and not nested)
    sides = css.get("margin", "").split() or [""]
    top, bottom = css.get("margin-top", sides[0]), css.get("margin-bottom", sides[2 if len(sides) > 2 else 0])
    return _length(top, em, usual * em), _length(bottom, em, usual * em)
