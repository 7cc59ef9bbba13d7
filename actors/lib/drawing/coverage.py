"""How much of each pixel polygons cover. `reach` records, for each row, the range of `cells` that was written."""

import math

from inkreel.actors.lib.jit.compiled import Array, helper


@helper
def cover(points: Array, starts: Array, cells: Array, reach: Array) -> tuple[int, int]:
    """Leaves in each cell the change in coverage from the pixel on its left. Returns the range of rows."""
    top, bottom = math.inf, -math.inf
    for polygon in range(len(starts) - 1):
        before = starts[polygon + 1] - 1
        for point in range(starts[polygon], starts[polygon + 1]):
            _add_edge(points[before, 0], points[before, 1], points[point, 0], points[point, 1], cells, reach)
            before, top, bottom = point, min(top, points[point, 1]), max(bottom, points[point, 1])
    return int(min(len(cells), max(0.0, top))), int(min(len(cells), max(0.0, bottom + 1)))


@helper
def _add_edge(x0: float, y0: float, x1: float, y1: float, cells: Array, reach: Array) -> None:
    """Within each pixel that it crosses, an edge covers what lies to its right."""
    height, width, sign = cells.shape[0], cells.shape[1] - 2, 1.0
    if y0 > y1:
        x0, y0, x1, y1, sign = x1, y1, x0, y0, -1.0
    if y1 - y0 < 1e-9:
        return
    slope = (x1 - x0) / (y1 - y0)
    for row in range(int(max(0.0, y0)), int(min(height, math.ceil(y1)))):
        top, bottom = max(y0, row), min(y1, row + 1)
        a, b = x0 + (top - y0) * slope, x0 + (bottom - y0) * slope
        left, right = min(width, max(0.0, min(a, b))), min(width, max(0.0, a, b))
        rise, first, last = sign * (bottom - top), int(left), int(right)
        for column in range(first, last + 1):
            low, high = max(left, column), min(right, column + 1)
            part = rise if first == last else rise * (high - low) / (right - left)
            beyond = part * ((low + high) / 2 - column)
            cells[row, column] += part - beyond
            cells[row, column + 1] += beyond
        reach[row, 0], reach[row, 1] = min(reach[row, 0], first), max(reach[row, 1], last + 2)
