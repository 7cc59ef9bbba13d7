"""Finds room on a page."""

from math import isfinite

from inkreel.actors.lib.canvas.cells import Box, Cell, Cells, number
from inkreel.actors.lib.canvas.sheet import Sheet

GAP = 40.0
ROW_WIDTH = 1600.0  # a row of new nodes wraps here, unless the page's content is wider

Bounds = tuple[float, float, float, float]  # top, left, bottom, right


def fit(width: float, height: float, room_width: float, room_height: float) -> tuple[float, float]:
    scale = min(room_width / width, room_height / height)
    return width * scale, height * scale


class Space:
    """Fills rows below a page's content, where no edge of the diagram can run."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._seen = len(sheet.journal)
        boxes = sorted(_occupied(sheet))
        self._left = min([box[1] for box in boxes], default=GAP)
        self._limit = max([self._left + ROW_WIDTH, *[box[3] for box in boxes]])
        self._bottom = self._row_top = self._row_right = float("-inf")
        self._row_open = False  # whether the lowest band holds only boxes whose tops are level
        for box in boxes:
            self._occupy(box)

    def take(self, width: float, height: float) -> Box:
        for cell_id in self._sheet.journal[self._seen :]:
            if (cell := self._sheet.by_id.get(cell_id)) and cell.is_node:
                self._occupy(_bounds(self._sheet.box(cell)))
        self._seen = len(self._sheet.journal)
        if self._row_open and self._row_right + GAP + width <= self._limit:
            return Box(self._row_right + GAP, self._row_top, width, height)
        return Box(self._left, GAP if self._bottom == float("-inf") else self._bottom + GAP, width, height)

    def _occupy(self, bounds: Bounds) -> None:
        top, _, bottom, right = bounds
        if top >= self._bottom:
            self._row_open, self._row_top, self._row_right = True, top, right
        elif -0.01 < top - self._row_top < 0.01:
            if right > self._row_right:
                self._row_right = right
        elif bottom > self._row_top:
            self._row_open = False
        if bottom > self._bottom:
            self._bottom = bottom


def beside(cells: Cells, source: Cell, width: float, height: float) -> Box:
    """Next to the source on the first side that is free, else the nearest gap to its right."""
    home = cells.box(source)
    obstacles = [box for box in map(_box, _occupied(cells)) if not _encloses(box, home)]
    right = Box(home.right + GAP, home.y, width, height)
    below = Box(home.x, home.bottom + GAP, width, height)
    for side in (right, below, right._replace(x=home.x - GAP - width), below._replace(y=home.y - GAP - height)):
        if not any(_crowds(side, box) for box in obstacles):
            return side
    for box in sorted(obstacles):
        if _crowds(right, box):
            right = right._replace(x=box.right + GAP)
    return right


def _occupied(cells: Cells) -> list[Bounds]:
    """Every node, waypoint and loose end. A commit spends most of its time here, hence the flat loop and tuples."""
    found: list[Bounds] = []
    origins: dict[str, Box] = {}
    for geometry in cells.root.iter("mxGeometry"):
        core, get = geometry.getparent(), geometry.get
        if (width := get("width")) is None and not len(geometry):
            continue
        assert core is not None
        if (parent := core.get("parent", "")) not in origins:
            origins[parent] = cells.box(cells.by_id[parent]) if parent in cells.by_id else Box(0, 0, 0, 0)
        left, top, _, _ = origins[parent]
        if core.get("edge") == "1":
            for point in geometry.iter("mxPoint"):
                role = point.get("as", "")
                if role != "offset" and not (role and core.get(role.removesuffix("Point"))):
                    x, y = left + number(point, "x"), top + number(point, "y")
                    found.append((y, x, y, x))
        elif width and get("relative") != "1":
            try:
                x, y = left + float(get("x", 0)), top + float(get("y", 0))
                bottom, right = y + float(get("height", 0)), x + float(width)
            except ValueError:
                continue
            if isfinite(bottom + right):
                found.append((y, x, bottom, right))
    return found


def _bounds(box: Box) -> Bounds:
    return box.y, box.x, box.bottom, box.right


def _box(bounds: Bounds) -> Box:
    top, left, bottom, right = bounds
    return Box(left, top, right - left, bottom - top)


def _encloses(outer: Box, inner: Box) -> bool:
    return outer.x <= inner.x and outer.y <= inner.y and outer.right >= inner.right and outer.bottom >= inner.bottom


def _crowds(a: Box, b: Box) -> bool:
    margin = GAP / 4
    return a.x < b.right + margin and b.x < a.right + margin and a.y < b.bottom + margin and b.y < a.bottom + margin
