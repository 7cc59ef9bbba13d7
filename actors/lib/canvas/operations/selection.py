"""Cells that are moved or copied together."""

from collections.abc import Iterable

from inkreel.actors.lib.canvas.cells import ENDS, Cell, Cells


def with_edges_between(cells: Cells, chosen: Iterable[Cell]) -> list[Cell]:
    """The cells and the edges that have both ends among them, without any that another of these holds."""
    taken = {cell.id: cell for cell in chosen}
    covered: set[str] = set()
    waiting = list(taken.values())
    while waiting:
        if (cell := waiting.pop()).id in covered:
            continue
        covered.add(cell.id)
        waiting += cells.inside(cell.id)
        for edge in (cells.by_id[edge_id] for edge_id in cells.edges_at[cell.id]):
            if all(edge.core.get(end) in covered for end in ENDS):
                taken[edge.id] = edge
                waiting.append(edge)
    return [cell for cell in taken.values() if not any(holder.id in taken for holder in cells.lineage(cell)[1:])]
