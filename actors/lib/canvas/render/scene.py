"""A page's cells as a tree, in the order in which they are drawn."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas.ids import holder_of, make_unique
from inkreel.actors.lib.canvas.labels import filled, template_of
from inkreel.actors.lib.canvas.render.geometry import Box, Point, number
from inkreel.actors.lib.canvas.render.style import EDGE, VERTEX, Style

_INHERITABLE = ("fillColor", "strokeColor", "gradientColor", "fontColor", "fontFamily", "fontSize", "strokeWidth")


@dataclass(slots=True)
class Geometry:
    """As stored: measured from the parent, or in fractions of it when `relative`."""

    box: Box
    relative: bool = False
    offset: Point = (0.0, 0.0)
    ends: tuple[Point | None, Point | None] = (None, None)  # where an edge ends when it is not connected
    waypoints: list[Point] = field(default_factory=list)


@dataclass(slots=True, eq=False)
class Cell:
    id: str
    element: Element
    holder: Element  # the object wrapper if there is one, else the element
    is_edge: bool
    is_vertex: bool
    style: Style
    geometry: Geometry
    parent: "Cell | None" = None
    children: list["Cell"] = field(default_factory=list)
    # Set by layout:
    box: Box = field(default=Box(0, 0, 0, 0))
    route: list[Point] = field(default_factory=list)
    terminals: tuple["Cell | None", "Cell | None"] = (None, None)

    @property
    def value(self) -> str:
        return self.element.get("value", "") if self.holder is self.element else self.holder.get("label", "")

    @property
    def visible(self) -> bool:
        return self.element.get("visible") != "0"

    @property
    def collapsed(self) -> bool:
        return self.element.get("collapsed") == "1"

    @property
    def rotation(self) -> float:
        return 0.0 if self.is_edge else self.style.number("rotation")

    def family(self) -> Iterator["Cell"]:
        """This cell and all below it, parents first."""
        stack = [self]
        while stack:
            cell = stack.pop()
            yield cell
            stack += reversed(cell.children)


class Scene:
    def __init__(self, model: Element, variables: dict[str, str]) -> None:
        self._variables = variables
        self.cells: dict[str, Cell] = {}
        make_unique(model)
        for element in model.iter("mxCell"):
            cell = _read_cell(element)
            self.cells.setdefault(cell.id, cell)
        roots: list[Cell] = []
        for cell in self.cells.values():
            cell.parent = self.cells.get(cell.element.get("parent", "\0"))
            (cell.parent.children if cell.parent else roots).append(cell)
        # Hand-written files often leave out the root or the layer. Their shapes are still drawn.
        self.layers = [top for root in roots for top in ([root] if root.is_vertex or root.is_edge else root.children)]
        for layer in self.layers:
            for cell in layer.family():
                _inherit(cell)

    def label(self, cell: Cell) -> str:
        template, only = template_of(cell.holder, cell.value), cell.holder.get("placeholder")
        if template is not None and only is not None:
            return self._lookup(cell, only) or ""
        return cell.value if template is None else filled(template, lambda name: self._lookup(cell, name))

    def _lookup(self, start: Cell, name: str) -> str | None:
        cell: Cell | None = start
        while cell and name != "label":
            if cell.holder is not cell.element and name in (properties := dict(cell.holder.items())):
                return properties[name]
            cell = cell.parent
        return self._variables.get(name)


def _read_cell(element: Element) -> Cell:
    holder = holder_of(element)
    is_edge = element.get("edge") == "1"
    return Cell(
        id=holder.get("id") or element.get("id") or f"line-{element.sourceline}",
        element=element,
        holder=holder,
        is_edge=is_edge,
        is_vertex=not is_edge and element.get("vertex") == "1",
        style=Style.parse(element.get("style", ""), EDGE if is_edge else VERTEX),
        geometry=_read_geometry(next(element.iterchildren("mxGeometry"), None)),
    )


def _read_geometry(element: Element | None) -> Geometry:
    if element is None:
        return Geometry(Box(0, 0, 0, 0), relative=True)
    size = max(number(element.get("width")), 0), max(number(element.get("height")), 0)
    named = {child.get("as"): _read_point(child) for child in element.iterchildren("mxPoint")}
    return Geometry(
        Box(*_read_point(element), *size),
        relative=element.get("relative") == "1",
        offset=named.get("offset", (0.0, 0.0)),
        ends=(named.get("sourcePoint"), named.get("targetPoint")),
        waypoints=[
            _read_point(point) for array in element.iterchildren("Array") for point in array.iterchildren("mxPoint")
        ],
    )


def _read_point(element: Element) -> Point:
    return number(element.get("x")), number(element.get("y"))


def _inherit(cell: Cell) -> None:
    for key in _INHERITABLE:
        value = cell.style.get(key)
        if value == "inherit" and cell.parent:
            cell.style[key] = cell.parent.style.get(key, "")
        elif value in ("fillColor", "strokeColor"):
            cell.style[key] = cell.style.get(value, "")
