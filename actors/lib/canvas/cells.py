"""A page's flat list of cells, seen as the tree that it stands for."""

import cmath
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from math import isfinite, radians
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas.document import Page
from inkreel.actors.lib.canvas.ids import make_unique
from inkreel.actors.lib.canvas.order import Order

# A style's keys in order. A bare name such as "ellipse" has the value None.
StyleMap = dict[str, str | None]
ENDS = ("source", "target")


def parse_style(text: str) -> StyleMap:
    parts = (part.partition("=") for part in text.split(";") if part)
    return {key: value if equals else None for key, equals, value in parts}


def format_style(style: StyleMap) -> str:
    return "".join(f"{key};" if value is None else f"{key}={value};" for key, value in style.items())


def number(element: Element | None, name: str) -> float:
    try:
        value = 0.0 if element is None else float(element.get(name, 0))
    except ValueError:
        return 0.0
    return value if isfinite(value) else 0.0


def format_number(value: float) -> str:
    return f"{round(value, 4) + 0.0:.4f}".rstrip("0").rstrip(".")


def set_numbers(element: Element, **values: float) -> None:
    for name, value in values.items():
        element.set(name, format_number(value))


def degrees_of(style: StyleMap) -> float:
    try:
        degrees = float(style.get("rotation") or 0)
    except ValueError:
        return 0.0
    return degrees if isfinite(degrees) else 0.0


def turn_of(style: StyleMap) -> complex:
    """The factor that turns a vector as the style turns its shape."""
    return cmath.rect(1, radians(degrees_of(style)))


def _child(element: Element, tag: str) -> Element | None:
    """`find`, but several times faster for the usual only child."""
    return first if len(element) and (first := element[0]).tag == tag else element.find(tag)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> complex:
        return complex(self.x + self.width / 2, self.y + self.height / 2)


class Cell:
    """An `mxCell`, with the `object` or `UserObject` that may wrap it and then holds its id and label."""

    __slots__ = ("core", "element", "id")

    def __init__(self, element: Element) -> None:
        self.element = element
        core = element if element.tag == "mxCell" else _child(element, "mxCell")
        self.core = element if core is None else core
        self.id = element.get("id", "")

    @property
    def parent(self) -> str:
        return self.core.get("parent", "")

    @property
    def is_edge(self) -> bool:
        return self.core.get("edge") == "1"

    @property
    def is_node(self) -> bool:
        return self.core.get("vertex") == "1"

    @property
    def visible(self) -> bool:
        return self.core.get("visible") != "0"

    @property
    def ends(self) -> list[str]:
        return [end for name in ENDS if (end := self.core.get(name))]

    @property
    def label(self) -> str:
        return self.element.get("value" if self.element is self.core else "label", "")

    @label.setter
    def label(self, text: str) -> None:
        self.element.set("value" if self.element is self.core else "label", text)

    @property
    def style(self) -> StyleMap:
        return parse_style(self.core.get("style", ""))

    @style.setter
    def style(self, style: StyleMap) -> None:
        self.core.set("style", format_style(style))

    @property
    def locked(self) -> bool:
        return "locked=1" in self.core.get("style", "") and self.style.get("locked") == "1"

    @property
    def geometry(self) -> Element | None:
        return _child(self.core, "mxGeometry")

    @property
    def size(self) -> tuple[float, float]:
        geometry = self.geometry
        return number(geometry, "width"), number(geometry, "height")

    def own_geometry(self) -> Element:
        """The geometry, made if the file left it out."""
        found = self.geometry
        return etree.SubElement(self.core, "mxGeometry", {"as": "geometry"}) if found is None else found

    @property
    def is_relative(self) -> bool:
        return (geometry := self.geometry) is not None and geometry.get("relative") == "1"

    def waypoints(self) -> list[Element]:
        return self.core.findall("mxGeometry/Array/mxPoint")


class Cells:
    def __init__(self, page: Page) -> None:
        self.page = page
        root = page.model.find("root")
        self.root = etree.SubElement(page.model, "root") if root is None else root
        if not self._index():
            make_unique(page.model)
            self._index()
        self.top = self._find_top()  # the id of the cell that holds the layers

    def _index(self) -> bool:
        """Whether every cell has an id of its own."""
        self.by_id: dict[str, Cell] = {}
        children: defaultdict[str, list[str]] = defaultdict(list)
        are_unique = True
        for cell in map(Cell, self.root.iterchildren(etree.Element)):
            if cell.id and self.by_id.setdefault(cell.id, cell) is cell:
                children[cell.core.get("parent", "")].append(cell.id)
            else:
                are_unique = False
        self.children = defaultdict(Order, {parent: Order(ids) for parent, ids in children.items()})
        return are_unique

    @cached_property
    def edges_at(self) -> defaultdict[str, dict[str, None]]:
        edges: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for cell in self.by_id.values():
            for end in cell.ends:
                edges[end][cell.id] = None
        return edges

    def _find_top(self) -> str | None:
        return next((i for i in self.children[""] if not (self.by_id[i].is_node or self.by_id[i].is_edge)), None)

    @property
    def layers(self) -> list[Cell]:
        return list(self.layers_from_front())[::-1]

    def layers_from_front(self) -> Iterator[Cell]:
        ids = () if self.top is None else reversed(self.children[self.top])
        return filter(self.is_layer, map(self.by_id.__getitem__, ids))

    def is_layer(self, cell: Cell) -> bool:
        return cell.parent == self.top and not cell.is_node and not cell.is_edge

    def inside(self, parent: str) -> list[Cell]:
        return [self.by_id[child] for child in self.children.get(parent, ())]

    def lineage(self, cell: Cell) -> list[Cell]:
        """The cell, its parent, and so on up to its layer."""
        line = {cell.id: cell}
        while (above := self.by_id.get(cell.parent)) and above.parent and above.id not in line:
            line[above.id] = cell = above
        return list(line.values())

    def depth(self, cell: Cell) -> list[int]:
        """A key that sorts cells in drawing order."""
        return [self.children[member.parent].rank(member.id) for member in reversed(self.lineage(cell))]

    def family(self, cell: Cell) -> Iterator[Cell]:
        """The cell and all that it holds, each parent before its children."""
        stack = [cell]
        while stack:
            yield (member := stack.pop())
            if self.children.get(member.id):
                stack += [child for child in reversed(self.inside(member.id)) if child is not cell]

    def box(self, cell: Cell) -> Box:
        """Where a node lies on the page. For a layer or an edge: the origin of its coordinates."""
        box = Box(0, 0, 0, 0)
        for member in reversed(self.lineage(cell)):
            box = box_within(member, box)
        return box

    def boxes(self) -> Iterator[tuple[Cell, Box]]:
        """`box` of every cell from the layers down, in drawing order."""
        known: dict[str, Box] = {}
        for outer in self.inside(self.top) if self.top else ():
            for cell in self.family(outer):
                known[cell.id] = box_within(cell, known.get(cell.parent, Box(0, 0, 0, 0)))
                yield cell, known[cell.id]


def box_within(cell: Cell, parent: Box) -> Box:
    geometry = cell.geometry if cell.is_node else None
    if geometry is None:
        return Box(parent.x, parent.y, 0, 0)
    x, y = number(geometry, "x"), number(geometry, "y")
    if geometry.get("relative") == "1":
        offset = geometry.find("mxPoint[@as='offset']")
        x, y = x * parent.width + number(offset, "x"), y * parent.height + number(offset, "y")
    return Box(parent.x + x, parent.y + y, number(geometry, "width"), number(geometry, "height"))
