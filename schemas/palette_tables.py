"""A palette that is a table, read by its headings."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

DELIMITERS = "\t;,| "
MOST_TITLE_ROWS = 50
CHANNELS = (("r", "red"), ("g", "green"), ("b", "blue"))
NAMES = ("name", "label", "title")
# In a line with only spaces between its words, or in a comment, any other word means that it is prose.
PLAIN_HEADINGS = {
    "id",
    "index",
    "no",
    "number",
    "a",
    "alpha",
    "hex",
    *NAMES,
    *(word for both in CHANNELS for word in both),
}
QUALIFIERS = {"rgb", "srgb", "value", "channel", "level", "color", "colour", "code"}  # as in "sRGB red" or "R value"
OTHER_MODELS = ("h s l", "h s v", "h s b", "l a b", "l c h", "c m y", "hue saturation", "cyan magenta", "x y z")

_NUMBER = re.compile(r"\+?(\d{1,9}(?:[.,]\d*)?|\.\d+)(?:e([+-]?\d{1,2}))?\s*(%?)", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Either `levels` holds the columns of red, green and blue, or `codes` those in which a cell is a whole colour."""

    headings: list[str]
    rows: list[Row]
    levels: tuple[int, ...]
    codes: tuple[int, ...]

    def cells(self, row: Row) -> list[str]:
        """Those that give a colour. Raises ValueError if the row doesn't line up with the headings."""
        cells, extra = list(row.cells), len(row.cells) - len(self.headings)
        if extra > 0:  # A name that was not quoted may have been split.
            at = next((index for index, heading in enumerate(self.headings) if heading in NAMES), None)
            is_last = at == len(self.headings) - 1 and not is_number(cells[-extra - 1])
            if at is None or not (is_last or not any(map(is_number, cells[at : at + extra + 1]))):
                raise ValueError
            del cells[at : at + extra]
        return [cells[column] if column < len(cells) else "" for column in self.levels or self.codes]


class OtherModelError(ValueError):
    """The table's numbers are not red, green and blue."""


def find_table(text: str) -> Table | None:
    """None unless a row of headings says where the colours are, and rows follow it."""
    for delimiter in DELIMITERS:
        rows = _rows(text, delimiter)
        for row in islice(rows, MOST_TITLE_ROWS):
            if (headings := _headings(row.cells, delimiter)) is None:
                continue
            levels = _level_columns(headings)
            codes = () if levels else _code_columns(headings)
            if levels or codes:
                table = Table(headings, [each for each in rows if each.cells != row.cells], levels, codes)
                # Alone, "red,green,blue" is three colours. Above levels it names their columns.
                if any(codes or any(map(is_number, each.cells)) for each in table.rows):
                    return table
            elif any(set(model.split()) <= set(headings) for model in OTHER_MODELS):
                raise OtherModelError(", ".join(row.cells))
    return None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def number_in(cell: str) -> tuple[float, bool]:
    """Its value, and whether that is a percentage. Raises ValueError."""
    if not (found := _NUMBER.fullmatch(cell)):
        raise ValueError
    return float(f"{found[1].replace(',', '.')}e{found[2] or 0}"), bool(found[3])


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """Without blank ones, and without the empty cells that spreadsheets leave at the end."""
    if delimiter == " ":
        text = text.replace("\t", " ")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for fields in reader:
            cells = [field.strip() for field in fields]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(reader.line_num, cells)
    except csv.Error:  # A stray quote ran on for too long, so this is no table.
        return


def _headings(cells: list[str], delimiter: str) -> list[str] | None:
    """In lower case, and without what qualifies them."""
    is_comment = cells[0].startswith("#") and (delimiter == " " or len(cells[0]) > 1)
    if is_comment and cells[0] == "#":
        cells = cells[1:]
    words = [re.findall(r"[^\W\d_]+", cell.lower()) for cell in cells]
    headings = [" ".join([word for word in each if word not in QUALIFIERS] or each) for each in words]
    if any(
        re.search(r"#[0-9a-f]{3,8}\b|^(rgb|hsl)a?\(\d+[ ,]", cell, re.IGNORECASE) or is_number(cell) for cell in cells
    ):
        return None
    if len(cells) == 1 and re.search(r"[\t;,|]", cells[0]):  # The file has another delimiter.
        return None
    is_plain = all(heading in PLAIN_HEADINGS or len(heading) == 1 for heading in headings)
    return headings if is_plain or not (is_comment or delimiter == " ") else None


def _level_columns(headings: list[str]) -> tuple[int, ...]:
    """Lab and HSB have a "b" as well, so the three that stand closest together are taken."""
    found = ([index for index, heading in enumerate(headings) if heading in names][:4] for names in CHANNELS)
    return min(product(*found), key=lambda columns: max(columns) - min(columns), default=())


def _code_columns(headings: list[str]) -> tuple[int, ...]:
    is_title = len(headings) == 1 and " " in headings[0] and not set(headings[0].split()) <= QUALIFIERS
    for names in () if is_title else ({"hex", "hexadecimal", "html"}, {"rgb", "srgb", "rgba"}, {"bgr", "bgra"}):
        if columns := tuple(index for index, heading in enumerate(headings) if names & set(heading.split())):
            return columns
    return ()
