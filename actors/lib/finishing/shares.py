"""How much of a drawing each colour shows in."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from inkreel.actors.lib.drawing.coverage import cover
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.polygons import Polygons, polygons_of
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.colors import ALIKE_LEVELS, colors_in, hex_of, levels_apart
from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.schemas import limits
from inkreel.schemas.jobs import ColorShare

_CELLS_ACROSS = 192
_FLATNESS_CELLS = 0.05
_GROUND_SHARE = 0.75  # of the rim. The outer stripes of a flag have two thirds.


def palette_of(drawings: Iterable[Drawing]) -> tuple[ColorShare, ...]:
    """The colours by their share of all that is painted, largest first. Empty for as many as a photograph has."""
    areas: Counter[int] = Counter()
    for drawing in drawings:
        table = ShapeTable.of(drawing.shapes)
        if len(np.unique(table.colors >> 8)) > limits.MAX_COLORS:
            return ()
        shown = _shown(drawing, table, np.ones(_grid_of(drawing), np.float32))
        for index in np.flatnonzero(shown > 0).tolist():
            for color in (colors := colors_in(table.paint(index))):
                areas[color | 255] += shown[index] / len(colors)
    total = sum(areas.values())
    ranked = areas.most_common(limits.MAX_COLORS)
    return tuple(ColorShare(hex_of(color), round(float(area / total), 4)) for color, area in ranked)


def ground_of(drawing: Drawing) -> int | None:
    """The opaque colour that lies along nearly all of the rim, if there is one."""
    table, rim = ShapeTable.of(drawing.shapes), np.ones(_grid_of(drawing), np.float32)
    rim[1:-1, 1:-1] = 0
    length = float(rim.sum())
    shown = _shown(drawing, table, rim) * (table.colors & 255 == 255)
    if not shown.any():
        return None
    color = int(table.colors[shown.argmax()])
    return color if shown[is_ground(table, color)].sum() >= _GROUND_SHARE * length else None


def is_ground(table: ShapeTable, ground: int | None) -> Array:
    """Which shapes have the ground's colour."""
    if ground is None:
        return np.zeros(len(table), bool)
    return np.asarray((levels_apart(table.colors, ground) <= ALIKE_LEVELS) & (table.colors & 255 == 255))


def _grid_of(drawing: Drawing) -> tuple[int, int]:
    zoom = _CELLS_ACROSS / max(drawing.width, drawing.height)
    return max(1, round(drawing.height * zoom)), max(1, round(drawing.width * zoom))


def _shown(drawing: Drawing, table: ShapeTable, weights: Array) -> Array:
    """For each shape, the sum of the `weights` of the cells where it is seen. They are used up."""
    height, width = weights.shape
    zoom = np.array([width / drawing.width, height / drawing.height]) / drawing.scale
    polygons = polygons_of(table, _FLATNESS_CELLS / zoom.max())
    polygons.points[:] *= zoom
    opacities, shown = (table.colors & 255) / 255, np.zeros(len(table))
    for index, gradient in table.gradients.items():
        opacities[index] = np.mean([color & 255 for color in colors_in(gradient)]) / 255
    cells, reach = np.zeros((height, width + 2), np.float32), np.tile(np.array([width + 2, 0], np.int64), (height, 1))
    _weigh_from_top(polygons, opacities, cells, reach, weights, shown)
    return shown


@kernel
def _weigh_from_top(
    polygons: Polygons, opacities: Array, cells: Array, reach: Array, weights: Array, shown: Array
) -> None:
    width = weights.shape[1]
    for shape in range(len(shown) - 1, -1, -1):
        starts = polygons.starts[polygons.first[shape] : polygons.first[shape + 1] + 1]
        top, bottom = cover(polygons.points, starts, cells, reach)
        for y in range(top, bottom):
            covered = 0.0
            for x in range(reach[y, 0], reach[y, 1]):
                covered, cells[y, x] = covered + cells[y, x], 0
                if x < width:
                    taken = weights[y, x] * min(1.0, abs(covered)) * opacities[shape]
                    weights[y, x] -= taken
                    shown[shape] += taken
            reach[y, 0], reach[y, 1] = width + 2, 0
