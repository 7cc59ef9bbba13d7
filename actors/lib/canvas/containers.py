"""Finds the lane or container that lies under a node, without looking through the whole page."""

import math
from collections import defaultdict
from collections.abc import Iterator

from inkreel.actors.lib.canvas.cells import Box, Cell
from inkreel.actors.lib.canvas.sheet import Sheet

Tile = tuple[int, int, int]  # the side of its grid's squares, its column and its row


def takes_shapes(cell: Cell) -> bool:
    """Whether a node that is dropped on it goes inside."""
    style = cell.style
    is_lane = "swimlane" in style or style.get("shape") == "swimlane"
    is_container = style.get("container", "1" if is_lane else "0") == "1" and style.get("dropTarget") != "0"
    return cell.is_node and is_container and "group" not in style and "childLayout" not in style


class Containers:
    """A spatial hash with a grid for each power of two, which follows the sheet's journal.

    A container is filed in the finest grid whose squares are larger than it, so it touches four of them at most.
    """

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._seen = len(sheet.journal)
        self._boxes: dict[str, Box] = {}
        self._tiles: defaultdict[Tile, set[str]] = defaultdict(set)
        self._sides: set[int] = set()
        self._held_by: defaultdict[str, set[str]] = defaultdict(set)  # the containers that move with each cell
        for cell_id in sheet.by_id:
            self._file(cell_id)

    def under(self, box: Box, moving: set[str]) -> Cell | None:
        """The frontmost open container under the middle of a box, apart from the moving cells and what they hold."""
        self._catch_up()
        sheet = self._sheet
        x, y = box.x + box.width / 2, box.y + box.height / 2
        near = (cell_id for side in self._sides for cell_id in self._tiles.get(_tile_at(x, y, side), ()))
        around = (sheet.by_id[cell_id] for cell_id in near if _lies_in(box, self._boxes[cell_id]))
        usable = [cell for cell in around if all(_is_open(one) and one.id not in moving for one in sheet.lineage(cell))]
        return max(usable, key=sheet.depth, default=None)

    def _catch_up(self) -> None:
        changed = set(self._sheet.journal[self._seen :])
        self._seen = len(self._sheet.journal)
        for cell_id in changed.union(*(self._held_by.pop(holder, ()) for holder in changed)):
            self._file(cell_id)

    def _file(self, cell_id: str) -> None:
        if (old := self._boxes.pop(cell_id, None)) is not None:
            for tile in _tiles_of(old):
                self._tiles[tile].remove(cell_id)
        if (cell := self._sheet.by_id.get(cell_id)) is None or not takes_shapes(cell):
            return
        for holder in self._sheet.lineage(cell)[1:]:
            self._held_by[holder.id].add(cell_id)
        box = self._sheet.box(cell)
        if box.width > 0 and box.height > 0 and math.isfinite(box.right + box.bottom + box.width * box.height):
            self._boxes[cell_id] = box
            for tile in _tiles_of(box):
                self._tiles[tile].add(cell_id)
                self._sides.add(tile[0])


def _tile_at(x: float, y: float, side: int) -> Tile:
    return side, math.floor(x / side), math.floor(y / side)


def _tiles_of(box: Box) -> Iterator[Tile]:
    side = 1 << math.ceil(max(box.width, box.height)).bit_length()
    yield from {_tile_at(x, y, side) for x in (box.x, box.right) for y in (box.y, box.bottom)}


def _is_open(cell: Cell) -> bool:
    return cell.visible and not cell.locked and cell.core.get("collapsed") != "1"


def _lies_in(box: Box, room: Box) -> bool:
    is_smaller = box.width * box.height < room.width * room.height
    return (
        is_smaller and room.x <= box.x + box.width / 2 <= room.right and room.y <= box.y + box.height / 2 <= room.bottom
    )
