"""How much of each pixel a path covers. `reach` records, for each row, the range of `cells` that was written."""

import math

from inkreel.actors.lib.drawing.curves import CLOSES, OPENS
from inkreel.actors.lib.jit.compiled import Array, helper, inlined

FLATNESS_PX = 0.04
MOST_STEPS = 256
STROKE_STEP_PX = 12  # a longer piece of a slanted line has mostly empty pixels in its box


@helper
def cover_fill(points: Array, marks: Array, first: int, end: int, cells: Array, reach: Array) -> None:
    """Leaves in each cell the change in coverage from the pixel on its left."""
    opening = first
    for curve in range(first, end):
        if marks[curve] & OPENS:
            opening = curve
        x, y = points[curve, 0, 0], points[curve, 0, 1]
        steps = _steps(points[curve])
        for step in range(1, steps + 1):
            next_x, next_y = _point(points[curve], step / steps)
            _add_edge(x, y, next_x, next_y, cells, reach)
            x, y = next_x, next_y
        if curve + 1 == end or marks[curve + 1] & OPENS:
            _add_edge(x, y, points[opening, 0, 0], points[opening, 0, 1], cells, reach)


@helper
def cover_stroke(points: Array, marks: Array, first: int, end: int, radius: float, cells: Array, reach: Array) -> None:
    """Leaves the coverage itself in each cell. With round caps and joins, a stroke is all that lies near its path."""
    opening = first
    for curve in range(first, end):
        if marks[curve] & OPENS:
            opening = curve
        x, y = points[curve, 0, 0], points[curve, 0, 1]
        length = abs(points[curve, 3, 0] - x) + abs(points[curve, 3, 1] - y)
        steps = max(_steps(points[curve]), int(min(MOST_STEPS, length / (STROKE_STEP_PX + radius))))
        for step in range(1, steps + 1):
            next_x, next_y = _point(points[curve], step / steps)
            _add_capsule(x, y, next_x - x, next_y - y, radius, cells, reach)
            x, y = next_x, next_y
        if marks[curve] & CLOSES:
            _add_capsule(x, y, points[opening, 0, 0] - x, points[opening, 0, 1] - y, radius, cells, reach)


@inlined
def _steps(p: Array) -> int:
    """Enough straight pieces to stay within the flatness, from the curve's second differences."""
    if p[0, 0] == p[1, 0] and p[0, 1] == p[1, 1] and p[2, 0] == p[3, 0] and p[2, 1] == p[3, 1]:
        return 1
    bend = 0.0
    for at in range(2):
        x, y = p[at, 0] - 2 * p[at + 1, 0] + p[at + 2, 0], p[at, 1] - 2 * p[at + 1, 1] + p[at + 2, 1]
        bend = max(bend, math.sqrt(x * x + y * y))
    return 1 + int(min(MOST_STEPS, math.sqrt(0.75 * bend / FLATNESS_PX)))


@inlined
def _point(p: Array, t: float) -> tuple[float, float]:
    s = 1 - t
    a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
    return a * p[0, 0] + b * p[1, 0] + c * p[2, 0] + d * p[3, 0], a * p[0, 1] + b * p[1, 1] + c * p[2, 1] + d * p[3, 1]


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


@helper
def _add_capsule(x: float, y: float, dx: float, dy: float, radius: float, cells: Array, reach: Array) -> None:
    height, width, margin = cells.shape[0], cells.shape[1] - 2, radius + 0.5
    left, right = int(max(0.0, x + min(0.0, dx) - margin)), int(min(width, x + max(0.0, dx) + margin + 1))
    squared = max(1e-12, dx * dx + dy * dy)
    for row in range(int(max(0.0, y + min(0.0, dy) - margin)), int(min(height, y + max(0.0, dy) + margin + 1))):
        for column in range(left, right):
            px, py = column + 0.5 - x, row + 0.5 - y
            along = min(1.0, max(0.0, (px * dx + py * dy) / squared))
            distance = math.sqrt((px - along * dx) ** 2 + (py - along * dy) ** 2)
            cells[row, column] = max(cells[row, column], min(2 * radius, margin - distance))
        reach[row, 0], reach[row, 1] = min(reach[row, 0], left), max(reach[row, 1], right)
