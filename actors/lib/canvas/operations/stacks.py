"""Works out where the lanes of a pool, or the rows of a class or a list, belong."""

from itertools import accumulate

from inkreel.actors.lib.canvas.cells import Box, Cell, box_within
from inkreel.actors.lib.canvas.containers import takes_shapes
from inkreel.actors.lib.canvas.operations import rows
from inkreel.actors.lib.canvas.operations.rows import Pair
from inkreel.actors.lib.canvas.sheet import Sheet

_LEAST_LANE_PX = 40.0
_ORIGIN = Box(0, 0, 0, 0)


def axis_of(stack: Cell) -> int:
    """0 if its rows stand side by side, and 1 if they lie one below the other."""
    return 0 if rows.look_of(stack).flag("horizontalStack", True) else 1


class Stack:
    """Its rows follow each other along `axis`, and fill it across."""

    def __init__(self, sheet: Sheet, cell: Cell) -> None:
        style, header = rows.look_of(cell), rows.header_of(cell)
        self._sheet, self._size, self._axis = sheet, cell.size, axis_of(cell)
        self.rows = [child for child in sheet.inside(cell.id) if rows.is_row(child)]
        self._spacing, border = style.number("stackSpacing"), style.number("stackBorder")
        self._lead = [border + style.number(f"margin{side}") + header[at] for at, side in enumerate(("Left", "Top"))]
        self._trail = [border + style.number(f"margin{side}") for side in ("Right", "Bottom")]
        self._follows_rows = style.flag("resizeParent", True)
        self._last_takes_all = style.flag("resizeLast") and not self._follows_rows
        is_full = abs(self._length(self._lengths()) - self._size[self._axis]) < 1
        self._is_tight = self._last_takes_all or (self._follows_rows and not style.flag("resizeParentMax", True))
        self._stretches_rows = self._is_tight or is_full

    def natural_size(self) -> Pair:
        """The size that it takes around its rows as they are."""
        length, present = self._length(self._lengths()), self._size[self._axis]
        if not self.rows or not self._follows_rows:
            return self._size
        return self._pair(length if self._is_tight else max(length, present), self._size[1 - self._axis])

    def row_sizes(self, size: Pair, anchor: Pair) -> list[Pair]:
        """How large each row should be in a stack of this size."""
        axis, lengths = self._axis, self._lengths()
        total = size[axis] - self._length(lengths) + sum(lengths)
        if self._stretches_rows or (total < sum(lengths) and self._follows_rows):
            lengths = self._shared(lengths, total, anchor[axis])
        breadth = max(size[1 - axis] - self._lead[1 - axis] - self._trail[1 - axis], rows.MIN_ROW_PX)
        return [self._pair(length, breadth) for length in lengths]

    def row_boxes(self) -> list[Box]:
        """Where the rows belong at their present sizes."""
        starts = accumulate((length + self._spacing for length in self._lengths()), initial=self._lead[self._axis])
        corners = (self._pair(start, self._lead[1 - self._axis]) for start in starts)
        return [Box(*corner, *row.size) for corner, row in zip(corners, self.rows, strict=False)]

    def size_around_rows(self, wanted: Pair) -> Pair:
        """The wanted size, unless the rows could not be made that small."""
        if not self.rows or not self._follows_rows:
            return wanted
        return self._pair(max(wanted[self._axis], self._length(self._lengths())), wanted[1 - self._axis])

    def _shared(self, lengths: list[float], total: float, anchor: float) -> list[float]:
        """Lanes give and take at the side that moves, so that their shapes stay put. Rows of text share the change."""
        if self._last_takes_all or any(map(takes_shapes, self.rows)):
            step = -1 if anchor else 1
            least = [self._least(lane, anchor) for lane in self.rows]
            return rows.from_the_last(lengths[::step], total, least[::step])[::step]
        is_text = [rows.look_of(row).shape != "line" for row in self.rows]  # a divider keeps its thickness
        is_text = is_text if any(is_text) else [True] * len(lengths)
        texts = [length for length, flexible in zip(lengths, is_text, strict=True) if flexible]
        shares = iter(rows.in_proportion(texts, total - sum(lengths) + sum(texts)))
        return [next(shares) if flexible else length for length, flexible in zip(lengths, is_text, strict=True)]

    def _least(self, lane: Cell, anchor: float) -> float:
        """The length at which a lane still holds its shapes."""
        axis = self._axis
        boxes = [box_within(one, _ORIGIN) for one in self._sheet.inside(lane.id) if one.is_node and not one.is_relative]
        if anchor:
            reaches = [lane.size[axis] - box[axis] + rows.header_of(lane)[axis] for box in boxes]
        else:
            reaches = [box[axis] + box[axis + 2] for box in boxes]
        return max([_LEAST_LANE_PX, *reaches])

    def _lengths(self) -> list[float]:
        return [row.size[self._axis] for row in self.rows]

    def _length(self, lengths: list[float]) -> float:
        gaps = self._spacing * max(len(lengths) - 1, 0)
        return self._lead[self._axis] + sum(lengths) + gaps + self._trail[self._axis]

    def _pair(self, along: float, across: float) -> Pair:
        return (across, along) if self._axis else (along, across)
