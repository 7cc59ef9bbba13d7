"""Operations that arrange nodes as a tree or a grid."""

from collections.abc import Callable
from math import ceil, sqrt

from inkreel.actors.lib.canvas.cells import ENDS, Box, Cell, degrees_of, turn_of
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.operations.connecting import PORT_KEYS
from inkreel.actors.lib.canvas.operations.trees import Link, Place, Tree, starts
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

Corners = dict[str, tuple[float, float]]

# The point of a parent where its edges leave, in fractions of its size. They enter the child opposite.
EXITS = {"down": (0.5, 1), "up": (0.5, 0), "right": (1, 0.5), "left": (0, 0.5)}
# Where a tree's (across, along) lies on the page.
ON_PAGE: dict[str, Callable[[float, float], Place]] = {
    "down": lambda across, along: (across, along),
    "up": lambda across, along: (across, -along),
    "right": lambda across, along: (along, across),
    "left": lambda across, along: (-along, across),
}
_ORTHOGONAL = "orthogonalEdgeStyle"
_ROUTER_ROOM_PX = 40  # in a narrower channel draw.io's router has no room for its two stubs, and goes around


def grid(editor: Editor, op: canvas.GridLayout) -> None:
    sheet = editor.find(op.page, op.ids[0] if op.ids else None)
    boxes = _boxes(sheet, _chosen(sheet, op.ids))
    sizes = list(boxes.values())
    columns = min(op.columns or ceil(sqrt(len(sizes))), len(sizes))
    widths = [max(box.width for box in sizes[column::columns]) for column in range(columns)]
    heights = [max(box.height for box in sizes[at : at + columns]) for at in range(0, len(sizes), columns)]
    lefts, tops = starts(widths, op.gap), starts(heights, op.gap)
    corners = {}
    for index, (node, box) in enumerate(boxes.items()):
        row, column = divmod(index, columns)
        corners[node] = lefts[column] + (widths[column] - box.width) / 2, tops[row] + (heights[row] - box.height) / 2
    _move(sheet, op, boxes, corners)
    _freed_edges(sheet, boxes)


def tree(editor: Editor, op: canvas.TreeLayout) -> None:
    sheet = editor.find(op.page, op.root or (op.ids[0] if op.ids else None))
    boxes = _boxes(sheet, _reached(sheet, op.root, op.ids) if op.root else _chosen(sheet, op.ids))
    links = [Link(edge.id, node, target) for node in boxes for edge, target in _leaving(sheet, node) if target in boxes]
    led_to = {link.target for link in links}
    upright, on_page = op.direction in ("down", "up"), ON_PAGE[op.direction]
    sizes = {
        node: (boxes[node].width, boxes[node].height) if upright else (boxes[node].height, boxes[node].width)
        for node in (boxes if op.root else sorted(boxes, key=led_to.__contains__))
    }
    plan = Tree(sizes, links, op.gap, op.level_gap)
    centres = {node: on_page(*plan.centre(node)) for node in boxes}
    corners = {node: (x - boxes[node].width / 2, y - boxes[node].height / 2) for node, (x, y) in centres.items()}
    left, top = _move(sheet, op, boxes, corners)
    for edge in _freed_edges(sheet, boxes):
        if edge.id in plan.routes:
            bends = (on_page(*bend) for bend in _style_for_route(sheet, edge, plan, op))
            parts.route(sheet, edge, [(left + x, top + y) for x, y in bends])


def _style_for_route(sheet: Sheet, edge: Cell, plan: Tree, op: canvas.TreeLayout) -> list[Place]:
    """Returns the waypoints that the edge needs. Where it needs none, it can follow its nodes when they are moved."""
    route, style = plan.routes[edge.id], edge.style
    # A port turns with its node, so an edge to a turned one is led by its waypoints alone.
    has_ports = not route.leads_back and not any(_is_turned(sheet.by_id[end]) for end in edge.ends)
    if has_ports:
        x, y = EXITS[op.direction]
        style = parts.merge_style(style, {"exitX": x, "exitY": y, "entryX": 1 - x, "entryY": 1 - y})
    is_plumb = len(route.bends) == 2 and route.bends[0] == route.bends[1]
    stays_in_channel = route.is_plain and op.level_gap >= _ROUTER_ROOM_PX and all(map(plan.fills_level, edge.ends))
    needs_bends = not (has_ports and (is_plumb or stays_in_channel))
    if needs_bends or style.get("edgeStyle", "none") not in ("none", _ORTHOGONAL):
        style = parts.merge_style(style, {"edgeStyle": _ORTHOGONAL, "noEdgeStyle": None})
    if needs_bends:
        style.pop("curved", None)  # a curve cuts the corners, where nodes are
    edge.style = style
    return list(dict.fromkeys(route.bends)) if needs_bends else []


def _is_turned(node: Cell) -> bool:
    style = node.style
    is_flipped = "1" in (style.get("flipH"), style.get("flipV"))
    return is_flipped or degrees_of(style) != 0 or style.get("direction", "east") != "east"


def _is_movable(cell: Cell) -> bool:
    return cell.is_node and not cell.locked and cell.style.get("movable") != "0"


def _chosen(sheet: Sheet, ids: tuple[str, ...]) -> list[Cell]:
    if ids:
        return [sheet.cell(cell_id) for cell_id in ids]
    layers = [layer for layer in sheet.layers if layer.visible and not layer.locked]
    if not (nodes := [cell for layer in layers for cell in sheet.inside(layer.id) if _is_movable(cell)]):
        raise parts.refuse("The page has no node that can be moved.", "Add or unlock some.")
    return nodes


def _reached(sheet: Sheet, root: str, ids: tuple[str, ...]) -> list[Cell]:
    """The root, and the nodes that its edges lead to: among `ids`, or else among its movable siblings."""
    nodes, seen, allowed = [sheet.cell(root)], {root}, {sheet.cell(cell_id).id for cell_id in ids}
    for node in nodes:
        for _, target in _leaving(sheet, node.id):
            cell = sheet.by_id[target]
            is_allowed = target in allowed if ids else cell.parent == node.parent and _is_movable(cell)
            if is_allowed and target not in seen:
                seen.add(target)
                nodes.append(cell)
    return nodes


def _leaving(sheet: Sheet, node: str) -> list[tuple[Cell, str]]:
    """The edges from a node to other cells, each with its target."""
    edges = (sheet.by_id[edge_id] for edge_id in sheet.edges_at[node])
    return [
        (edge, target) for edge in edges if (target := edge.core.get("target", "")) in sheet.by_id and target != node
    ]


def _boxes(sheet: Sheet, nodes: list[Cell]) -> dict[str, Box]:
    """The upright box around each node."""
    boxes = {}
    for cell in nodes:
        box, turn = sheet.box(cell), turn_of(cell.style)
        cos, sin = round(abs(turn.real), 9), round(abs(turn.imag), 9)
        width, height = box.width * cos + box.height * sin, box.width * sin + box.height * cos
        boxes[cell.id] = Box(box.centre.real - width / 2, box.centre.imag - height / 2, width, height)
    for cell in nodes:
        sheet.require_unlocked(cell, "movable")
        if not cell.is_node or any(outer.id in boxes for outer in sheet.lineage(cell)[1:]):
            raise parts.refuse(f"{cell.id!r} is not a node, or lies inside another of the nodes.", "Leave it out.")
    return boxes


def _move(sheet: Sheet, op: canvas.Layout, boxes: dict[str, Box], corners: Corners) -> tuple[float, float]:
    """Moves the nodes. Returns where on the page the corners are measured from."""
    left = min(box.x for box in boxes.values()) if op.x is None else op.x
    top = min(box.y for box in boxes.values()) if op.y is None else op.y
    left, top = left - min(x for x, _ in corners.values()), top - min(y for _, y in corners.values())
    for node, (x, y) in corners.items():
        parts.shift(sheet.open(sheet.by_id[node]), left + x - boxes[node].x, top + y - boxes[node].y)
    return left, top


def _freed_edges(sheet: Sheet, nodes: dict[str, Box]) -> list[Cell]:
    """The edges between the nodes, freed of routes that no longer fit."""
    touching = {edge: sheet.by_id[edge] for node in nodes for edge in sheet.edges_at[node]}
    between = [
        edge
        for edge in touching.values()
        if all(edge.core.get(end) in nodes for end in ENDS) and not parts.is_locked(sheet, edge)
    ]
    for edge in between:
        parts.route(sheet, sheet.open(edge), ())
        edge.style = parts.merge_style(edge.style, dict.fromkeys(PORT_KEYS["source"] + PORT_KEYS["target"]))
    return between
