"""The colours in what people type, and in the palette files that their tools save."""

import json
import re
from contextlib import suppress

from PIL.ImageColor import colormap, getrgb

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.palette_tables import OtherModelError, Row, Table, find_table, is_number, number_in

_WORD = re.compile(r"""(?:rgb|hsl)a?\([^)]*\)|[^\s,;:|="'\[\]{}]+""", re.IGNORECASE)
_MARKED = re.compile(r"#[0-9a-f]+\Z|0x|(?:rgb|hsl)a?\(", re.IGNORECASE)  # plainly meant as a colour
_LEVELS = re.compile(r"(?<![^ ])\d{1,3}(?: \d{1,3}){2,}(?![^ ])")  # three or more numbers in a row
_WHOLE = re.compile(r"(?<=\d)\.0+\b")  # as a spreadsheet may write a whole number
_TOTALS = ("total", "totals", "sum", "grand total")
# Neither "#ff8800" nor a spreadsheet's "#N/A" or "#REF!" begins one.
_COMMENT = re.compile(
    r"\s*(?:#(?![0-9a-f]{3,8}\b|n/a|[a-z/0]+[!?](?!\s))|;(?!;*#)|//|```|/\*|(?:name|columns):)", re.IGNORECASE
)


def color_of(word: str) -> str:
    """As #rrggbb, from any CSS form or bare hex digits. Raises ValueError."""
    word = re.sub(r"\A(?:0x)?((?:[0-9a-f]{3}){1,2})\Z", r"#\1", word.strip().lower())
    return "#" + bytes(getrgb(re.sub(r"(?<=[\d%]) +(?=\d)", ",", word))[:3]).hex()


def typed_colors(text: str) -> list[str]:
    return [color for line in text.splitlines() for color in _colors_on(line, strict=True)]


def colors_in_file(content: bytes, name: str) -> list[str]:
    """From a list, a table, CSS variables, JSON, or a GIMP or JASC palette."""
    if len(content) > limits.MAX_PALETTE_BYTES:
        raise _bad(f"{name} is too large for a palette.")
    text = content.decode(json.detect_encoding(content), errors="replace")
    if "\0" in text:
        raise _bad(f"{name} is not a text file.")
    try:
        table = find_table(text)
    except OtherModelError as headings:
        raise _bad(f"{name} has the columns {str(headings)[:80]}, and none for red, green and blue or hex.") from None
    if not (colors := _colors_in_table(table, name) if table else _colors_in_lines(text, name)):
        raise _bad(f"{name} holds no colours.")
    return colors


def _colors_in_table(table: Table, name: str) -> list[str]:
    rows = [row for row in table.rows if not _is_comment(table, row)]
    colors, white = [], _white_of(table, rows, name)
    for row in rows:
        try:
            cells = table.cells(row)
            if table.levels:
                colors.append(_color_of_levels(cells, white))
            else:
                headings = (table.headings[column] for column in table.codes)
                colors += map(_color_in_cell, cells, headings)
        except ValueError:
            raise _not_a_color(name, row.line, ",".join(row.cells)) from None
    return colors


def _is_comment(table: Table, row: Row) -> bool:
    """Rules and totals count as comments. A row that is numbered "#1" doesn't."""
    if not "".join(row.cells).strip("-:=") or any(cell.lower().rstrip(":") in _TOTALS for cell in row.cells):
        return True
    has_levels = table.levels and all(at < len(row.cells) and is_number(row.cells[at]) for at in table.levels)
    return _COMMENT.match(row.cells[0]) is not None and not (has_levels and re.match(r"#\d", row.cells[0]))


def _white_of(table: Table, rows: list[Row], name: str) -> int:
    """Programs save levels up to 255, or fractions of 1."""
    levels = set()
    for row in rows if table.levels else ():
        with suppress(ValueError):
            levels |= {value for value, is_percentage in map(number_in, table.cells(row)) if not is_percentage}
    if levels in ({0, 1}, {1}):
        raise _bad(f"{name} has no level but 0 and 1, so 1 may be full or all but none. Write 255 for full.")
    return 1 if levels and max(levels) <= 1 else 255


def _color_of_levels(cells: list[str], white: int) -> str:
    shares = [value / (100 if is_percentage else white) for value, is_percentage in map(number_in, cells)]
    if max(shares) > 1:
        raise ValueError
    return "#" + bytes(round(255 * share) for share in shares).hex()


def _color_in_cell(cell: str, heading: str) -> str:
    if len(levels := re.findall(r"[^\s,;/()\[\]]+", cell)) in (3, 4) and all(map(is_number, levels)):
        return _color_of_levels(levels[2::-1] if "bgr" in heading else levels[:3], 255)
    # A spreadsheet takes some hex codes for numbers, and drops their leading zeros.
    if re.fullmatch(r"(?!0)\d{3}", cell) or "bgr" in heading:
        raise ValueError
    return color_of(cell)


def _colors_in_lines(text: str, name: str) -> list[str]:
    lines = [(number, line) for number, line in enumerate(text.splitlines(), 1) if not _COMMENT.match(line)]
    if len(filled := [line for _, line in lines if line.strip()]) == 1:
        with suppress(ValueError):  # one line is a list, in which "navy" is a colour and not its neighbour's name
            return _colors_on(filled[0], strict=True)
    colors: list[str] = []
    for number, line in lines:
        words = " ".join(_WORD.findall(_WHOLE.sub("", line)))
        try:
            colors += _levels_in(words) or _colors_on(line, strict=False)
        except ValueError:
            is_row = re.search(r"[,;\t]|\d +\d", line) and sum(map(is_number, words.split())) > 1
            if colors or is_row or any(map(_looks_like_color, words.split())):  # or else it is a heading
                raise _not_a_color(name, number, line) from None
    return colors


def _levels_in(words: str) -> list[str]:
    """Red, green and blue, beside a name or before an alpha. Only a heading can say what any further numbers are."""
    if not (run := _LEVELS.search(words)) or any(map(_MARKED.match, words[: run.start()].split())):
        return []
    if len(levels := run[0].split()) > (3 if run.start() else 4):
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


def _not_a_color(name: str, number: int, line: str) -> InkreelError:
    return _bad(f"{name}, line {number}: {line.strip()[:80]!r} is not a colour.")


def _bad(message: str) -> InkreelError:
    return InkreelError("invalid", message, "Give one colour a line, such as #ff8800, navy or 255 136 0.")
