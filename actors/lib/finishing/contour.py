"""A sticker's cut line: one smooth outline at a distance around all the artwork."""

import math

import numpy as np
import shapely
from msgspec.structs import replace

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.paths import ARC, CLOCKWISE, CLOSE, LINE, MOVE, Path
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.arcs import arcs_along
from inkreel.actors.lib.finishing.framing import Box, moved
from inkreel.actors.lib.finishing.shares import is_ground
from inkreel.actors.lib.jit.compiled import Array

_CELLS_ACROSS = 1024  # of the silhouette. On an 80 mm sticker, each is 0.08 mm.
_FAINTEST_ALPHA = 48  # a hairline counts, and the last of a soft shadow doesn't
_STAIR_CELLS = 0.95  # simplifying by this much takes the cells' stairs off the silhouette
_MISS_CELLS = 0.15
_CLOSEST_CELLS = 0.75  # points that are closer would make kinks once they are rounded to the grid
_STEPS_A_QUARTER = 16
_BRIDGING_TRIES = 7
_FIRST_STEP_CELLS, _STEP_RATIO = 4.0, 4.0  # of growing
_STEP_MISS_CELLS = 0.04  # what each step may lose


def contour_of(drawing: Drawing, bounds: Box, ground: int | None, distance: float) -> Path:
    """`distance` is in grid units. No inner turn is tighter than that, so a blade can follow it."""
    cell = max(bounds.size) / _CELLS_ACROSS
    parts = _solid_parts(_silhouette(drawing, bounds, ground, cell))
    artwork = shapely.multipolygons(shapely.simplify(parts, _STAIR_CELLS))
    outline = shapely.orient_polygons(shapely.remove_repeated_points(_around(artwork, distance / cell), _CLOSEST_CELLS))
    points = shapely.get_coordinates(outline.exterior) * cell + bounds[:2]
    vertices, _ = arcs_along(points, np.array([0, len(points)]), _MISS_CELLS * cell)
    return _path_of(vertices)


def _silhouette(drawing: Drawing, bounds: Box, ground: int | None, cell: float) -> shapely.Geometry:
    """It is found in pixels, so a photograph's thousands of shapes take no longer to go around than a logo."""
    table = moved(ShapeTable.of(drawing.shapes), -bounds.left, -bounds.top)
    colors = np.where(is_ground(table, ground), 0, table.colors)
    table = ShapeTable(table.paths, colors, table.gradients, table.runs, table.primitives)
    width, height = bounds.size
    size = max(1, round(width / cell)), max(1, round(height / cell))
    alpha = render(replace(drawing, width=width, height=height, scale=1, shapes=table, crisp=False), size)[..., 3]
    if not (inked := alpha >= min(_FAINTEST_ALPHA, max(1, alpha.max()))).any():
        return shapely.box(0, 0, *size)
    rows, ends = np.nonzero(np.diff(inked, axis=1, prepend=False, append=False))
    return shapely.union_all(shapely.box(ends[::2], rows[::2], ends[1::2], rows[::2] + 1))


def _around(artwork: shapely.Geometry, distance: float) -> shapely.Polygon:
    """Grows too far and shrinks back, which rounds the inner turns. It goes further until the parts hold together."""
    grown, reach = artwork, 0.0
    for rounding in distance * 2.0 ** np.arange(_BRIDGING_TRIES):
        # In one leap, each part's outline would cross those of hundreds of others. In steps, neighbours join first.
        while reach < distance + rounding:
            further = min(distance + rounding, max(_FIRST_STEP_CELLS, _STEP_RATIO * reach))
            grown, reach = _grown(grown, further - reach), further
        if not isinstance(grown, shapely.Polygon):
            continue
        # It shrinks by half the distance too much. A bridge that vanishes then would tear.
        if isinstance(core := _grown(grown, -rounding - distance / 2), shapely.Polygon):
            return core.buffer(distance / 2, quad_segs=_STEPS_A_QUARTER)
    return artwork.convex_hull.buffer(distance, quad_segs=_STEPS_A_QUARTER)


def _grown(area: shapely.Geometry, distance: float) -> shapely.Geometry:
    """Its holes are filled first. It loses its needless points, which would slow the next step several times over."""
    # Part by part, because the time for all in one call goes by the square of their number.
    grown = shapely.buffer(_solid_parts(area), distance, quad_segs=_STEPS_A_QUARTER)
    return shapely.union_all(shapely.simplify(grown, _STEP_MISS_CELLS))


def _solid_parts(area: shapely.Geometry) -> Array:
    return np.asarray(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(area))))


def _path_of(vertices: Array) -> Path:
    verbs, points = [MOVE], [vertices[0, :2]]
    for (*start, bulge), end in zip(vertices[:-1].tolist(), vertices[1:, :2], strict=True):
        if bulge:
            radius = math.dist(start, end) * (1 + bulge**2) / (4 * abs(bulge))
            points.append(np.array([min(radius, 2**30), CLOCKWISE * (bulge > 0)]))
        verbs.append(ARC if bulge else LINE)
        points.append(end)
    return Path.of([*verbs, CLOSE], np.rint(points))
