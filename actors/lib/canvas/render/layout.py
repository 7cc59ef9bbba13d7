"""Decides which cells show, and gives each its place on the page."""

from collections import defaultdict, deque
from collections.abc import Sequence

from inkreel.actors.lib.canvas.render.geometry import Box, Point, turn
from inkreel.actors.lib.canvas.render.routing.route import point_along, route
from inkreel.actors.lib.canvas.render.scene import Cell, Scene
from inkreel.schemas.errors import InkreelError

_NAMES_IN_A_MESSAGE = 20


def lay_out(scene: Scene, layers: Sequence[str] = (), select: Sequence[str] = ()) -> list[Cell]:
    """The cells to draw, back to front, with `box` and `route` set."""
    shown, stand_ins = _shown(_chosen_layers(scene, layers))
    connected = [cell for cell in shown if not cell.is_edge or _connect(cell, scene, stand_ins)]
    placed = _place_all(connected)
    cells = [cell for cell in connected if cell in placed and (cell.is_vertex or cell.is_edge)]
    return _selected(cells, scene, select) if select else cells


def _chosen_layers(scene: Scene, wanted: Sequence[str]) -> list[Cell]:
    if not wanted:
        return [layer for layer in scene.layers if layer.visible]
    names = {layer: (layer.id, layer.value or "Background") for layer in scene.layers}
    if unknown := set(wanted).difference(*names.values()):
        known = ", ".join(f"{id_} ({name})" for id_, name in list(names.values())[:_NAMES_IN_A_MESSAGE])
        raise InkreelError("layer_missing", f"The page has no layer {min(unknown)!r}.", f"Use one of these: {known}.")
    return [layer for layer in scene.layers if not set(wanted).isdisjoint(names[layer])]


def _shown(layers: list[Cell]) -> tuple[list[Cell], dict[Cell, Cell]]:
    """The cells that show, and what an edge to each cell attaches to: itself, or the folded container around it."""
    shown: list[Cell] = []
    stand_ins: dict[Cell, Cell] = {}
    stack = layers[::-1]
    while stack:
        cell = stack.pop()
        shown.append(cell)
        stand_ins[cell] = cell
        if cell.collapsed and cell.is_vertex:
            stand_ins.update(dict.fromkeys(cell.family(), cell))
        else:
            stack += [child for child in reversed(cell.children) if child.visible]
    return shown, stand_ins


def _connect(edge: Cell, scene: Scene, stand_ins: dict[Cell, Cell]) -> bool:
    """Finds an edge's terminals. An edge to something hidden, or with a loose end that has no place, is hidden."""
    terminals = []
    for end, loose in zip(("source", "target"), edge.geometry.ends, strict=True):
        named = scene.cells.get(edge.element.get(end, "\0"))
        terminals.append(stand_ins.get(named) if named else None)
        if terminals[-1] is None and (named or loose is None):
            return False
    edge.terminals = terminals[0], terminals[1]
    return True


def _place_all(cells: list[Cell]) -> set[Cell]:
    """Places each cell after its parent and its terminals. Cells that wait on each other in a circle are left out."""
    waiting: dict[Cell, int] = {}
    dependants: defaultdict[Cell, list[Cell]] = defaultdict(list)
    for cell in cells:
        needs = {other for other in (cell.parent, *cell.terminals) if other and (other.is_vertex or other.is_edge)}
        waiting[cell] = len(needs)
        for other in needs:
            dependants[other].append(cell)
    ready = deque(cell for cell in cells if not waiting[cell])
    placed = set()
    while ready:
        cell = ready.popleft()
        _place(cell)
        placed.add(cell)
        for other in dependants[cell]:
            waiting[other] -= 1
            if not waiting[other]:
                ready.append(other)
    return placed


def _place(cell: Cell) -> None:
    parent, geometry = cell.parent, cell.geometry
    origin: Point = parent.box[:2] if parent and parent.is_vertex else (0.0, 0.0)
    if cell.is_edge:
        cell.route = route(cell, origin)
        cell.box = Box.around(cell.route)
    elif parent and parent.is_edge and geometry.relative:
        cell.box = Box(*point_along(parent.route, geometry), *geometry.box[2:])
    elif parent and parent.is_vertex and geometry.relative:
        box = Box(*parent.box.at(*geometry.box[:2]), *geometry.box[2:]).moved(*geometry.offset)
        x, y = turn(box.center, parent.rotation, parent.box.center)
        cell.box = Box(x - box.w / 2, y - box.h / 2, box.w, box.h)
    else:
        cell.box = geometry.box.moved(*origin)


def _selected(cells: list[Cell], scene: Scene, ids: Sequence[str]) -> list[Cell]:
    for id_ in ids:
        if id_ not in scene.cells:
            raise InkreelError("cell_missing", f"The page has no cell {id_!r}.", "Read the canvas to see its ids.")
    chosen = {scene.cells[id_] for id_ in ids}
    chosen.update(scene.layers if any(cell.parent is None and cell not in scene.layers for cell in chosen) else ())
    _add_children(chosen, cells)
    chosen.update([cell for cell in cells if cell.is_edge and chosen.issuperset(cell.terminals)])
    _add_children(chosen, cells)
    if selected := [cell for cell in cells if cell in chosen]:
        return selected
    raise InkreelError("selection_hidden", "Nothing in the selection shows.", "Name its layer to draw a hidden one.")


def _add_children(chosen: set[Cell], parents_first: list[Cell]) -> None:
    for cell in parents_first:
        if cell.parent in chosen:
            chosen.add(cell)
