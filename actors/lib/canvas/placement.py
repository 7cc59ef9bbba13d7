"""Finds room on a page."""

from collections.abc import Iterator

from inkreel.actors.lib.canvas.cells import Box, Cell, Cells, number
from inkreel.actors.lib.canvas.sheet import Sheet

GAP = 40.0
ROW_WIDTH = 1600.0  # a row of new nodes wraps here, unless the page's content is wider


def fit(width: float, height: float, room_width: float, room_height: float) -> tuple[float, float]:
    scale = min(room_width / width, room_height / height)
    return width * scale, height * scale


class Space:
    """Fills rows below a page's content, where no edge of the diagram can run."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._seen = len(sheet.journal)
        boxes = sorted((box for _, box in _occupied(sheet)), key=lambda box: box.y)
        self._left = min((box.x for box in boxes), default=GAP)
        self._limit = max([self._left + ROW_WIDTH, *(box.right for box in boxes)])
        self._bottom = self._row_top = self._row_right = float("-inf")
        self._row_open = False  # whether the lowest band holds only boxes whose tops are level
        for box in boxes:
            self._occupy(box)

    def take(self, width: float, height: float) -> Box:
        for cell_id in self._sheet.journal[self._seen :]:
            if (cell := self._sheet.by_id.get(cell_id)) and cell.is_node:
                self._occupy(self._sheet.box(cell))
        self._seen = len(self._sheet.journal)
        if self._row_open and self._row_right + GAP + width <= self._limit:
            return Box(self._row_right + GAP, self._row_top, width, height)
        return Box(self._left, GAP if self._bottom == float("-inf") else self._bottom + GAP, width, height)

    def _occupy(self, box: Box) -> None:
        if box.y >= self._bottom:
            self._row_open, self._row_top, self._row_right = True, box.y, box.right
        elif abs(box.y - self._row_top) < 0.01:
            self._row_right = max(self._row_right, box.right)
        elif box.bottom > self._row_top:
            self._row_open = False
        self._bottom = max(self._bottom, box.bottom)


def beside(cells: Cells, source: Cell, width: float, height: float) -> Box:
    """Next to the source on the first side that is free, else the nearest gap to its right."""
    home = cells.box(source)
    obstacles = [box for cell, box in _occupied(cells) if cell is source or not _encloses(box, home)]
    right = Box(home.right + GAP, home.y, width, height)
    below = Box(home.x, home.bottom + GAP, width, height)
    for side in (right, below, right._replace(x=home.x - GAP - width), below._replace(y=home.y - GAP - height)):
        if not any(_crowds(side, box) for box in obstacles):
            return side
    for box in sorted(obstacles):
        if _crowds(right, box):
            right = right._replace(x=box.right + GAP)
    return right


def _occupied(cells: Cells) -> Iterator[tuple[Cell, Box]]:
    for cell, box in cells.boxes():
        if cell.is_edge:
            for point in cell.core.iter("mxPoint"):
                if point.get("as") is None or point.get("as", "").removesuffix("Point") in _loose_ends(cell):
                    yield cell, Box(box.x + number(point, "x"), box.y + number(point, "y"), 0, 0)
        elif box.width or box.height:
            yield cell, box


def _loose_ends(edge: Cell) -> list[str]:
    return [end for end in ("source", "target") if not edge.core.get(end)]


def _encloses(outer: Box, inner: Box) -> bool:
    return outer.x <= inner.x and outer.y <= inner.y and outer.right >= inner.right and outer.bottom >= inner.bottom


def _crowds(a: Box, b: Box) -> bool:
    margin = GAP / 4
    return a.x < b.right + margin and b.x < a.right + margin and a.y < b.bottom + margin and b.y < a.bottom + margin
