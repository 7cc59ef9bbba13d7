"""Lays out a table's rows and columns."""

from itertools import accumulate

from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas.cells import Box, Cell, number, set_numbers
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.rows import Pair, from_the_last, header_of, in_proportion, look_of
from inkreel.actors.lib.canvas.sheet import Sheet

_LEAST_LAST_PX = 20.0  # of a last row or column that takes every change, as in draw.io


class Table:
    """The first row gives the columns. The cells under a merged one are hidden, and keep their places."""

    def __init__(self, sheet: Sheet, cell: Cell) -> None:
        self._sheet, self._style = sheet, look_of(cell)
        self._rows = _nodes_in(sheet, cell)
        self._header = header_of(cell)
        self._row_header = header_of(self._rows[0]) if self._rows else (0, 0)
        self._heights = [row.size[1] for row in self._rows]
        self._widths = [_own_width(one) for row in self._rows[:1] for one in _nodes_in(sheet, row)]
        self._size = cell.size

    def natural_size(self) -> Pair:
        """What its rows and columns take as they are."""
        width = self._header[0] + self._row_header[0] + sum(self._widths) if self._widths else self._size[0]
        return width, self._header[1] + sum(self._heights) if self._rows else self._size[1]

    def fill(self, size: Pair) -> Pair:
        """Fits the rows and columns to a size. Returns the size that they then take."""
        self._size = size
        self._widths = self._shared(self._widths, size[0] - self._header[0] - self._row_header[0], "resizeLast")
        self._heights = self._shared(self._heights, size[1] - self._header[1], "resizeLastRow")
        left, top = self._header
        width = self.natural_size()[0] - left
        for index, (row, y) in enumerate(zip(self._rows, accumulate(self._heights, initial=top), strict=False)):
            parts.place(self._sheet, row, Box(left, y, width, self._heights[index]))
            self._lay_cells(row, index)
        return self.natural_size()

    def _shared(self, lengths: list[float], total: float, last_takes_all: str) -> list[float]:
        if self._style.flag(last_takes_all):
            return from_the_last(lengths, total, [_LEAST_LAST_PX] * len(lengths))
        return in_proportion(lengths, total)

    def _lay_cells(self, row: Cell, index: int) -> None:
        left, top = header_of(row)
        cells = _nodes_in(self._sheet, row)[: len(self._widths)]
        for column, (cell, x) in enumerate(zip(cells, accumulate(self._widths, initial=left), strict=False)):
            style = look_of(cell)
            across, down = (max(1, int(style.number(key, 1))) if cell.visible else 1 for key in ("colspan", "rowspan"))
            width, height = sum(self._widths[column : column + across]), sum(self._heights[index : index + down])
            parts.place(self._sheet, cell, Box(x, top, width, height - top))
            _set_unmerged_size(self._sheet, cell, (self._widths[column], self._heights[index] - top))


def widen_column(sheet: Sheet, table: Cell, cell: Cell, by: float) -> None:
    """Changes only the first row, from which `fill` takes the columns."""
    column = _nodes_in(sheet, sheet.by_id[cell.parent]).index(cell)
    for first in _nodes_in(sheet, _nodes_in(sheet, table)[0])[column : column + 1]:
        width = max(_own_width(first) + by, 1)
        set_numbers(sheet.open(first).own_geometry(), width=width)
        _set_unmerged_size(sheet, first, (width, first.size[1]))


def _nodes_in(sheet: Sheet, holder: Cell) -> list[Cell]:
    return [cell for cell in sheet.inside(holder.id) if cell.is_node]


def _unmerged_bounds(cell: Cell) -> Element | None:
    return cell.core.find("mxGeometry/mxRectangle[@as='alternateBounds']")


def _own_width(cell: Cell) -> float:
    return number(_unmerged_bounds(cell), "width") or cell.size[0]


def _set_unmerged_size(sheet: Sheet, cell: Cell, size: Pair) -> None:
    bounds = _unmerged_bounds(cell)
    if bounds is not None and (number(bounds, "width"), number(bounds, "height")) != size:
        sheet.open(cell)
        set_numbers(bounds, width=size[0], height=size[1])
