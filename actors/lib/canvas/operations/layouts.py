"""Operations that arrange nodes as a tree or a grid."""

from itertools import accumulate
from math import ceil, sqrt

from inkreel.actors.lib.canvas.cells import Box, Cell
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.operations import parts
from inkreel.actors.lib.canvas.sheet import Sheet
from inkreel.schemas import canvas

Corners = dict[str, tuple[float, float]]
Branches = dict[str, list[str]]

# The point of a parent where its edges leave, in fractions of its size. They enter the child opposite.
EXITS = {"down": (0.5, 1), "up": (0.5, 0), "right": (1, 0.5), "left": (0, 0.5)}
PORT_KEYS = [side + part for side in ("exit", "entry") for part in ("X", "Y", "Dx", "Dy", "Perimeter")]


def grid(editor: Editor, op: canvas.GridLayout) -> None:
    sheet = editor.find(op.page, op.ids[0] if op.ids else None)
    boxes = _chosen(sheet, op.ids, None)
    sizes = list(boxes.values())
    columns = min(op.columns or ceil(sqrt(len(sizes))), len(sizes))
    widths = [max(box.width for box in sizes[column::columns]) for column in range(columns)]
    heights = [max(box.height for box in sizes[at : at + columns]) for at in range(0, len(sizes), columns)]
    lefts, tops = _starts(widths, op.gap), _starts(heights, op.gap)
    corners = {}
    for index, (node, box) in enumerate(boxes.items()):
        row, column = divmod(index, columns)
        corners[node] = lefts[column] + (widths[column] - box.width) / 2, tops[row] + (heights[row] - box.height) / 2
    _settle(sheet, op, boxes, corners)


def tree(editor: Editor, op: canvas.TreeLayout) -> None:
    sheet = editor.find(op.page, op.root or (op.ids[0] if op.ids else None))
    boxes = _chosen(sheet, op.ids, op.root)
    roots, branches = _forest(sheet, list(boxes), op.root)
    boxes = {node: boxes[node] for node in branches}
    upright = op.direction in ("down", "up")
    breadth = {node: box.width if upright else box.height for node, box in boxes.items()}
    length = {node: box.height if upright else box.width for node, box in boxes.items()}
    across = _across(roots, branches, breadth, op.gap)
    along = _along(roots, branches, length, op.level_gap)
    if op.direction in ("up", "left"):
        along = {node: -at - length[node] for node, at in along.items()}
    corners = {node: (across[node], along[node]) if upright else (along[node], across[node]) for node in boxes}
    parent_of = {child: parent for parent, children in branches.items() for child in children}
    x, y = EXITS[op.direction]
    for edge in _settle(sheet, op, boxes, corners):
        if parent_of.get(edge.core.get("target", "")) == edge.core.get("source", ""):
            edge.style = parts.merge_style(edge.style, {"exitX": x, "exitY": y, "entryX": 1 - x, "entryY": 1 - y})


def _chosen(sheet: Sheet, ids: tuple[str, ...], root: str | None) -> dict[str, Box]:
    if ids:
        nodes = [sheet.cell(cell_id) for cell_id in ids]
    else:
        parents = [sheet.cell(root).parent] if root else [x.id for x in sheet.layers if x.visible and not x.locked]
        cells = [cell for parent in parents for cell in sheet.inside(parent)]
        nodes = [cell for cell in cells if cell.is_node and not cell.locked and cell.style.get("movable") != "0"]
    nodes += [sheet.cell(root)] if root else []
    if not nodes:
        raise parts.refuse("The page has no node that can be moved.", "Add or unlock some.")
    boxes = {cell.id: sheet.box(cell) for cell in nodes}
    for cell in nodes:
        sheet.require_unlocked(cell, "movable")
        if not cell.is_node or any(outer.id in boxes for outer in sheet.lineage(cell)[1:]):
            raise parts.refuse(f"{cell.id!r} is not a node, or lies inside another of the nodes.", "Leave it out.")
    return boxes


def _forest(sheet: Sheet, nodes: list[str], root: str | None) -> tuple[list[str], Branches]:
    """Spans the nodes breadth first, so that cycles and shared children do no harm. Parents come first."""
    known = set(nodes)
    leads_to: Branches = {node: [] for node in nodes}
    for node in nodes:
        for edge in sheet.edges_at[node]:
            if (target := sheet.by_id[edge].core.get("target", "")) in known and target != node:
                leads_to[node].append(target)
    led_to = {target for targets in leads_to.values() for target in targets}
    roots: list[str] = []
    branches: Branches = {}
    for start in [root] if root else sorted(nodes, key=lambda node: node in led_to):
        if start in branches:
            continue
        roots.append(start)
        branches[start], queue = [], [start]
        for node in queue:
            for child in leads_to[node]:
                if child not in branches:
                    branches[node].append(child)
                    branches[child] = []
                    queue.append(child)
    return roots, branches


def _across(roots: list[str], branches: Branches, breadth: dict[str, float], gap: float) -> dict[str, float]:
    """Gives each subtree a band of its own, and centres its root in it."""
    band: dict[str, float] = {}
    brood: dict[str, float] = {}
    for node, children in reversed(branches.items()):
        brood[node] = sum(band[child] + gap for child in children) - gap
        band[node] = max(breadth[node], brood[node])
    start = dict(zip(roots, _starts([band[root] for root in roots], gap), strict=False))
    for node, children in branches.items():
        first = start[node] + (band[node] - brood[node]) / 2
        for child, offset in zip(children, _starts([band[child] for child in children], gap), strict=False):
            start[child] = first + offset
    return {node: start[node] + (band[node] - breadth[node]) / 2 for node in branches}


def _along(roots: list[str], branches: Branches, length: dict[str, float], gap: float) -> dict[str, float]:
    along: dict[str, float] = {}
    level, at = roots, 0.0
    while level:
        longest = max(length[node] for node in level)
        along |= {node: at + (longest - length[node]) / 2 for node in level}
        level, at = [child for node in level for child in branches[node]], at + longest + gap
    return along


def _starts(sizes: list[float], gap: float) -> list[float]:
    return list(accumulate((size + gap for size in sizes), initial=0.0))


def _settle(sheet: Sheet, op: canvas.Layout, boxes: dict[str, Box], corners: Corners) -> list[Cell]:
    """Moves the nodes, and returns the edges between them, freed of routes that no longer fit."""
    left = min(box.x for box in boxes.values()) if op.x is None else op.x
    top = min(box.y for box in boxes.values()) if op.y is None else op.y
    left, top = left - min(x for x, _ in corners.values()), top - min(y for _, y in corners.values())
    for node, (x, y) in corners.items():
        parts.shift(sheet.open(sheet.by_id[node]), left + x - boxes[node].x, top + y - boxes[node].y)
    touching = {edge: sheet.by_id[edge] for node in corners for edge in sheet.edges_at[node]}
    between = [
        edge
        for edge in touching.values()
        if sum(end in corners for end in edge.ends) == 2 and not any(cell.locked for cell in sheet.lineage(edge))
    ]
    for edge in between:
        parts.route(sheet, sheet.open(edge), ())
        edge.style = {key: value for key, value in edge.style.items() if key not in PORT_KEYS}
    return between
