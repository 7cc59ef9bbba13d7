"""Digests of what a cell or page means, which stay the same when an editor reformats the file."""

from blake3 import blake3
from lxml import etree
from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas.cells import Cell, Cells, format_number, number

_NUMBERS = frozenset({"x", "y", "width", "height"})
_DEFAULTS = frozenset({("visible", "1"), ("connectable", "1"), ("collapsed", "0"), ("relative", "0")})


def digest(data: bytes) -> str:
    return blake3(data).hexdigest(16)


def of_cell(cell: Cell | None) -> str | None:
    return None if cell is None else digest("\0".join(_canonical(cell.element)).encode())


def of_page(cells: Cells) -> str:
    """Covers the name, the cells and their order, but not the scroll position that editors save with a page."""
    tree = sorted((parent, [of_cell(cell) for cell in cells.inside(parent)]) for parent in cells.children)
    return digest(repr((cells.page.name, [branch for branch in tree if branch[1]])).encode())


def _canonical(element: Element) -> list[str]:
    words = ["object" if element.tag == "UserObject" else str(element.tag), (element.text or "").strip()]
    for name, value in sorted(element.items()):
        if name in _NUMBERS and element.tag in ("mxGeometry", "mxPoint", "mxRectangle"):
            value = format_number(number(element, name)) if number(element, name) else ""
        elif name == "style" and (";;" in value or value.endswith(";")):
            value = ";".join(filter(None, value.split(";")))
        if value and (name, value) not in _DEFAULTS:
            words += [name, value]
    # Children are named by their role. Only the points of a route, which have none, keep their order.
    for child in sorted(element.iterchildren(etree.Element), key=lambda child: child.get("as", "")):
        if child.tag != "Array" or len(child):
            words += ["\1", *_canonical(child), "\2"]
    return words
