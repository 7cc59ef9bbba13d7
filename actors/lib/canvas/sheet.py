"""A page being edited. Every change to a cell passes through here, so that its inverse is known."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas import meaning
from inkreel.actors.lib.canvas.cells import Cell, Cells
from inkreel.actors.lib.canvas.document import Page
from inkreel.actors.lib.canvas.encoding import parse_xml
from inkreel.actors.lib.canvas.inverse import Between, CellChange, Slot, places_of, slots_of
from inkreel.actors.lib.canvas.order import Order
from inkreel.schemas.canvas import Restacking
from inkreel.schemas.errors import InkreelError


class Before(NamedTuple):
    """A cell as the commit found it."""

    xml: bytes
    meaning: str | None
    parent: str
    refers_to: tuple[str, ...]


class Sheet(Cells):
    def __init__(self, page: Page) -> None:
        super().__init__(page)
        self.journal: list[str] = []  # the id of each cell that was added or opened for change, in turn
        self.before: dict[str, Before | None] = {}
        self._original_order: dict[str, list[str]] = {}
        self._displaced: set[str] = set()
        self._out_of_order = False

    def cell(self, cell_id: str) -> Cell:
        found = self.by_id.get(cell_id)
        if found is None or not found.parent:
            raise missing_cell(cell_id, f"The page {self.page.name!r}")
        return found

    def require_unlocked(self, cell: Cell, ability: str = "") -> None:
        """Refuses if the cell or what holds it is locked, or if its style turns off `ability`, such as "movable"."""
        holder = next((member for member in self.lineage(cell) if member.locked), None)
        if holder and self.is_layer(holder):
            raise InkreelError(
                "layer_locked",
                f"The layer {holder.label or holder.id!r} is locked.",
                "Unlock it, or use another layer.",
            )
        if holder or (ability and cell.style.get(ability) == "0"):
            key = "locked" if holder else ability
            raise InkreelError(
                "node_locked", f"{(holder or cell).id!r} is locked.", f"Unlock it by removing {key!r} from its style."
            )

    def open(self, cell: Cell) -> Cell:
        """Call before changing a cell's attributes or geometry."""
        if cell.id not in self.before:
            refers_to = tuple(other for other in (cell.parent, *cell.ends) if self._was_there(other))
            xml = etree.tostring(cell.element, encoding="utf-8", with_tail=False)
            self.before[cell.id] = Before(xml, meaning.of_cell(cell), cell.parent, refers_to)
        self.journal.append(cell.id)
        return cell

    def add(self, element: Element) -> Cell:
        """Puts a new cell in front of its siblings."""
        cell = Cell(element)
        if cell.id in self.by_id:
            raise InkreelError("id_taken", f"The id {cell.id!r} is in use.", "Choose another, or leave it out.")
        is_new = self.before.setdefault(cell.id, None) is None
        self.journal.append(cell.id)
        (self.children[cell.parent] if is_new else self._siblings(cell.parent)).add_in_front(cell.id)
        self.by_id[cell.id] = cell
        if not cell.parent:
            self.top = self._find_top()
        self._link(cell)
        self._append(element)
        return cell

    def remove(self, cell: Cell) -> None:
        self.open(cell)
        self._displaced.add(cell.id)
        self._siblings(cell.parent).remove(cell.id)
        del self.by_id[cell.id]
        if not cell.parent:
            self.top = self._find_top()
        self._unlink(cell)
        if cell.element.getnext() is None and (previous := cell.element.getprevious()) is not None:
            previous.tail = cell.element.tail
        self.root.remove(cell.element)

    def substitute(self, cell: Cell, element: Element) -> Cell:
        """Gives a cell new XML under the same id."""
        self.open(cell)
        self._unlink(cell)
        new = self.by_id[cell.id] = Cell(element)
        self._link(new)
        element.tail = cell.element.tail
        self.root.replace(cell.element, element)
        if new.parent != cell.parent:
            self._change_parent(cell.id, cell.parent, new.parent)
        return new

    def wrapped(self, cell: Cell) -> Cell:
        """Call before setting a property. draw.io keeps such data only on an `object` around the cell."""
        if cell.element is not cell.core:
            return self.open(cell)
        core = parse_xml(etree.tostring(cell.core, with_tail=False))
        wrapper = etree.Element("object", label=core.attrib.pop("value", ""), id=core.attrib.pop("id"))
        wrapper.append(core)
        return self.substitute(cell, wrapper)

    def connect(self, edge: Cell, end: str, cell_id: str | None) -> None:
        self._unlink(self.open(edge))
        if cell_id is None:
            edge.core.attrib.pop(end, "")
        else:
            edge.core.set(end, cell_id)
        self._link(edge)

    def adopt(self, parent: Cell, cell: Cell) -> None:
        self._change_parent(self.open(cell).id, cell.parent, parent.id)
        cell.core.set("parent", parent.id)

    def reorder(self, cell: Cell, to: Restacking) -> None:
        order, is_rising = self._siblings(cell.parent), to in ("front", "forward")
        if (neighbour := order.above(cell.id) if is_rising else order.below(cell.id)) is None:
            return
        if to == "forward":
            order.swap(cell.id, neighbour)
        elif to == "backward":
            order.swap(neighbour, cell.id)
        else:
            order.remove(cell.id)
            (order.add_in_front if is_rising else order.add_at_back)(cell.id)
        self._displaced.add(self.open(cell).id)
        self._out_of_order = True

    def arrange(self, parent: str, order: list[str], moved: list[str]) -> None:
        """Orders a parent's children, of which only those in `moved` count as changed."""
        if order != list(self._siblings(parent)):
            self._displaced.update(self.open(self.by_id[cell_id]).id for cell_id in moved)
            self.children[parent] = Order(order)
            self._out_of_order = True

    def finish(self) -> list[CellChange]:
        """Brings the XML up to date, and returns what would reverse the edits since the last call."""
        changes = list(self._changes())
        self.write_order()
        if changes:
            self.page.touch()
        self.before, self._original_order, self._displaced = {}, {}, set()
        return changes

    def _changes(self) -> Iterator[CellChange]:
        slots: dict[str, dict[str, Slot]] = {}
        places: dict[str, Between] = {}
        moved = {cell_id for cell_id in self._displaced if self.before[cell_id] and cell_id in self.by_id}
        for parent in {self.by_id[cell_id].parent for cell_id in moved}:
            places |= places_of(self.children[parent], moved)[0]
        for cell_id, before in self.before.items():
            now = meaning.of_cell(self.by_id.get(cell_id))
            if before is None:
                if now is not None:
                    yield CellChange(self.page.id, cell_id, now, None)
            elif cell_id in self._displaced:
                if before.parent not in slots:
                    slots[before.parent] = slots_of(self._original_order[before.parent])
                slot = slots[before.parent][cell_id]
                yield CellChange(self.page.id, cell_id, now, before.xml, slot, before.refers_to, places.get(cell_id))
            elif now != before.meaning:
                yield CellChange(self.page.id, cell_id, now, before.xml, None, before.refers_to)
            else:
                self.substitute(self.by_id[cell_id], parse_xml(before.xml))  # only its spelling would change

    def _was_there(self, cell_id: str) -> bool:
        """Whether the commit found that cell, rather than added it."""
        return self.before[cell_id] is not None if cell_id in self.before else cell_id in self.by_id

    def _siblings(self, parent: str) -> Order:
        """Call before a cell that the commit found leaves, joins or moves among a parent's children."""
        if parent not in self._original_order:
            self._original_order[parent] = list(filter(self._was_there, self.children[parent]))
        return self.children[parent]

    def _change_parent(self, cell_id: str, old: str, new: str) -> None:
        self._siblings(old).remove(cell_id)
        self._siblings(new).add_in_front(cell_id)
        self._displaced.add(cell_id)
        self._out_of_order = True

    def _link(self, cell: Cell) -> None:
        for end in cell.ends:
            self.edges_at[end][cell.id] = None

    def _unlink(self, cell: Cell) -> None:
        for end in cell.ends:
            self.edges_at[end].pop(cell.id, None)

    def _append(self, element: Element) -> None:
        last = next(self.root.iterchildren(reversed=True), None)
        if last is not None:
            element.tail, last.tail = last.tail, self.root.text
        self.root.append(element)

    def write_order(self) -> None:
        """Lists the cells depth first, as draw.io does. What the tree doesn't reach goes last."""
        if not self._out_of_order:
            return
        self._out_of_order = False
        reached = [member.element for top in self.inside("") for member in self.family(top)]
        seen = set(reached)
        closing = self.root[-1].tail
        for element in (*reached, *[stray for stray in self.root if stray not in seen]):
            element.tail = self.root.text
            self.root.append(element)
        self.root[-1].tail = closing


def missing_cell(cell_id: str, where: str) -> InkreelError:
    return InkreelError("node_missing", f"{where} has no cell {cell_id!r}.", "Read the canvas for its current ids.")
