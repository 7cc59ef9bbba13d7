"""What stacks and tables share. A stack is a pool with its lanes, or a class or a list with its rows.

draw.io lays both out when they are edited and stores the result, so whoever edits the file must do the same.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal

from inkreel.actors.lib.canvas.cells import Cell
from inkreel.actors.lib.canvas.render.style import VERTEX, Style

Pair = tuple[float, float]  # across the page and down it, so that an axis is an index
Layout = Literal["stack", "table"]

MIN_ROW_PX = 1.0
_DEFAULT_HEADER_PX = 40  # draw.io's, for a style that gives no startSize


def layout_of(cell: Cell | None) -> Layout | None:
    """A folded cell shows no rows, and with `allowGaps` their places are the user's."""
    if cell is None or "childLayout" not in cell.core.get("style", "") or cell.core.get("collapsed") == "1":
        return None
    style = cell.style
    if style.get("childLayout") == "tableLayout":
        return "table"
    return "stack" if style.get("childLayout") == "stackLayout" and style.get("allowGaps", "0") == "0" else None


def is_row(cell: Cell) -> bool:
    """Whether a child of a stack or table is laid out."""
    return cell.is_node and cell.visible and not cell.is_relative and cell.style.get("movable") != "0"


def look_of(cell: Cell) -> Style:
    return Style.parse(cell.core.get("style", ""), VERTEX)


def header_of(cell: Cell) -> Pair:
    """The room that the title takes, at the left or at the top."""
    style = look_of(cell)
    size = style.number("startSize", _DEFAULT_HEADER_PX) if style.shape in ("swimlane", "table", "tableRow") else 0
    return (0, size) if style.flag("horizontal", True) else (size, 0)


def in_proportion(lengths: Sequence[float], total: float) -> list[float]:
    """Scales the lengths to that sum, in whole pixels where there is room."""
    total, present = max(total, MIN_ROW_PX * len(lengths)), sum(lengths)
    if abs(total - present) < 0.01 or not lengths:
        return list(lengths)
    exact = [length * total / present if present > 0 else total / len(lengths) for length in lengths]
    if min(exact) < 2 * MIN_ROW_PX:
        return exact
    borders = [0, *map(round, accumulate(exact[:-1])), total]
    return [end - start for start, end in pairwise(borders)]


def from_the_last(lengths: Sequence[float], total: float, least: Sequence[float]) -> list[float]:
    """The last length takes the change. What would bring it below its least passes to the one before."""
    result, change = list(lengths), total - sum(lengths)
    for index in reversed(range(len(result))):
        taken = max(change, min(least[index] - result[index], 0))
        result[index], change = result[index] + taken, change - taken
    return in_proportion(result, total)
