"""What a canvas holds, as plain data without the pictures' bytes."""

from typing import Literal

from inkreel.actors.lib.canvas import references
from inkreel.actors.lib.canvas.cells import Box, Cell, Cells, format_style, number
from inkreel.actors.lib.canvas.document import Page
from inkreel.actors.lib.canvas.labels import Template
from inkreel.schemas.canvas import EdgeInfo, LayerInfo, NodeInfo, PageInfo

_NOT_PROPERTIES = ("id", "label", references.MEDIA_ATTRIBUTE)


def outline(page: Page) -> PageInfo:
    cells = Cells(page)
    layers, nodes, edges = [], [], []
    inherited: dict[str, tuple[str, bool, bool]] = {}
    for cell, box in cells.boxes():
        layer, locked, hidden = inherited.get(cell.parent, (cell.id, False, False))
        inherited[cell.id] = layer, locked, hidden = layer, locked or cell.locked, hidden or not cell.visible
        if cells.is_layer(cell):
            layers.append(LayerInfo(id=cell.id, name=cell.label or "Background", locked=locked, visible=not hidden))
        elif cell.is_edge:
            edges.append(_edge(cells, cell, box, layer, locked, hidden))
        elif cell.is_node:
            nodes.append(_node(cells, cell, box, layer, locked, hidden))
    return PageInfo(id=page.id, name=page.name, layers=tuple(layers), nodes=tuple(nodes), edges=tuple(edges))


def _node(cells: Cells, cell: Cell, box: Box, layer: str, locked: bool, hidden: bool) -> NodeInfo:
    style, media, template = cell.style, references.reference_of(cell), Template(cells, cell)
    on_edge = cells.by_id[cell.parent].is_edge
    x, y, width, height = (round(value, 4) for value in box)
    return NodeInfo(
        id=cell.id,
        kind="edge_label" if on_edge else "clip" if media else "image" if style.get("image") else _shape_kind(cell),
        parent=cell.parent,
        layer=layer,
        label=template.shown(),
        template=template.text if template.values else "",
        placeholders=template.values,
        x=x,
        y=y,
        width=width,
        height=height,
        style=_short_style(cell),
        locked=locked,
        hidden=hidden,
        properties=_properties(cell),
        media=media,
    )


def _shape_kind(cell: Cell) -> Literal["group", "shape"]:
    return "group" if "group" in cell.style else "shape"


def _edge(cells: Cells, cell: Cell, origin: Box, layer: str, locked: bool, hidden: bool) -> EdgeInfo:
    template = Template(cells, cell)
    return EdgeInfo(
        id=cell.id,
        parent=cell.parent,
        layer=layer,
        label=template.shown(),
        template=template.text if template.values else "",
        placeholders=template.values,
        source=cell.core.get("source"),
        target=cell.core.get("target"),
        points=tuple((origin.x + number(point, "x"), origin.y + number(point, "y")) for point in cell.waypoints()),
        style=_short_style(cell),
        locked=locked,
        hidden=hidden,
        properties=_properties(cell),
    )


def _short_style(cell: Cell) -> str:
    style = {key: value for key, value in cell.style.items() if not (value or "").startswith("data:")}
    is_drawn = (style.get("shape") or "").startswith("stencil(")  # a freehand stroke carries its outline here
    return format_style(style | {"shape": "stencil"} if is_drawn else style)


def _properties(cell: Cell) -> dict[str, str]:
    wrapped = cell.element is not cell.core
    return {name: value for name, value in cell.element.items() if name not in _NOT_PROPERTIES} if wrapped else {}
