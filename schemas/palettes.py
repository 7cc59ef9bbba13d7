"""The colours in what people type, and in the palette files that their tools save."""

import json
import re
from contextlib import suppress

from PIL.ImageColor import colormap, getrgb

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

_WORD = re.compile(r"""(?:rgb|hsl)a?\([^)]*\)|[^\s,;:|="'\[\]{}]+""", re.IGNORECASE)
_MARKED = re.compile(r"#[0-9a-f]+\Z|0x|(?:rgb|hsl)a?\(", re.IGNORECASE)  # plainly meant as a colour
_LEVELS = re.compile(r"(?<![^ ])\d{1,3}(?: \d{1,3}){2,}(?![^ ])")  # three or more numbers in a row
_LEVELS_HEADING = re.compile(r"(?:\b(id|index|no|number) )?\b(?:r g b|red green blue)\b", re.IGNORECASE)
# Neither "#ff8800" nor a spreadsheet's "#N/A" or "#REF!" begins one.
_COMMENT = re.compile(
    r"\s*(?:#(?![0-9a-f]{3,8}\b|n/a|[a-z/0]+[!?]\S)|;(?!;*#)|//|/\*|(?:name|columns):)", re.IGNORECASE
)


def color_of(word: str) -> str:
    """As #rrggbb, from any CSS form or bare hex digits. Raises ValueError."""
    word = re.sub(r"\A(?:0x)?((?:[0-9a-f]{3}){1,2})\Z", r"#\1", word.strip().lower())
    return "#" + bytes(getrgb(re.sub(r"(?<=[\d%]) +(?=\d)", ",", word))[:3]).hex()


def typed_colors(text: str) -> list[str]:
    return [color for line in text.splitlines() for color in _colors_on(line, strict=True)]


def colors_in_file(content: bytes, name: str) -> list[str]:
    """From a list, a table with names, CSS variables, JSON, or a GIMP or JASC palette."""
    if len(content) > limits.MAX_PALETTE_BYTES:
        raise _bad(f"{name} is too large for a palette.")
    colors: list[str] = []
    text = content.decode(json.detect_encoding(content), errors="replace")
    if "\0" in text:
        raise _bad(f"{name} is not a text file.")
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if not _COMMENT.match(line)]
    if len(filled := [line for _, line in lines if line.strip()]) == 1:
        with suppress(ValueError):  # one line is a list, in which "navy" is a colour and not its neighbour's name
            colors, lines = _colors_on(filled[0], strict=True), []
    spaced = [" ".join(_WORD.findall(line)) for _, line in lines]
    # Alone, "red,green,blue" is three colours. Above levels it names their columns.
    heading = any(map(_LEVELS.search, spaced)) and next(filter(None, map(_LEVELS_HEADING.search, spaced)), None)
    for (number, line), words in zip(lines, spaced, strict=True):
        if heading and words == heading.string:
            continue
        try:
            colors += _levels_in(words, heading or None) or _colors_on(line, strict=False)
        except ValueError:
            if colors or _LEVELS.search(words) or any(map(_looks_like_color, words.split())):  # or else it is a heading
                raise _bad(f"{name}, line {number}: {line.strip()[:80]!r} is not a colour.") from None
    if not colors:
        raise _bad(f"{name} holds no colours.")
    return colors


def _levels_in(words: str, heading: re.Match[str] | None) -> list[str]:
    """Red, green and blue, beside a name or before an alpha. Only a heading can say what any further numbers are."""
    if not (run := _LEVELS.search(words)) or any(map(_MARKED.match, words[: run.start()].split())):
        return []
    levels = run[0].split()[bool(heading and heading[1] and not run.start()) :]
    if len(levels) < 3 or len(levels) > (3 if run.start() else 99 if heading else 4):
        raise ValueError
    return ["#" + bytes(map(int, levels[:3])).hex()]


def _colors_on(line: str, *, strict: bool) -> list[str]:
    """Unless `strict`, the words beside a colour's code are its name."""
    words = _WORD.findall(line)
    if not strict and (marked := [word for word in words if _MARKED.match(word)]):
        return [color_of(word) for word in marked]
    if any(re.fullmatch(r"\d{3,4}", word) and word != "000" for word in words):  # 255: a level, or #225555?
        raise ValueError
    return [color_of(word) for word in words]


def _looks_like_color(word: str) -> bool:
    return bool(_MARKED.match(word) or word.lower() in colormap or re.fullmatch(r"[0-9a-fA-F]{6}", word))


def _bad(message: str) -> InkreelError:
    return InkreelError("invalid", message, "Give one colour a line, such as #ff8800, navy or 255 136 0.")
