"""Places the points of a visible edge between pixels.

At each side of a loop, the pixel inside lacks some of the region's paint, and some spills into the pixel outside. The
edge lies further out by the spill, and further in by the lack.
"""

import math
from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, f64, helper, i64, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp, prefetch
from inkreel.actors.lib.tracing.outline.coverage import (
    THIRD_PAINT_MISS_PX,
    Gauge,
    Picture,
    cover_at,
    gauge_beside,
    gauge_between,
    label_at,
    reading_of_paint,
)
from inkreel.actors.lib.tracing.outline.loops import (
    COLUMN,
    HEADING,
    NEIGHBOUR,
    RIGHT_TURN,
    ROW,
    direction_of,
    middle_of,
    step_of,
)
from inkreel.actors.lib.tracing.outline.points import DENSE, EDGE, FLAGS, LEAN, ON_GRID, THIN, UNMIXED, at, put_point
from inkreel.actors.lib.tracing.outline.tolerances import Tolerance
from inkreel.actors.lib.tracing.outline.vectors import Point, between, inner, moved, to_right
from inkreel.actors.lib.tracing.paint.ramps import RAMP

# How far a point may move from its side. Any further, and it could pass the points of the sides next to it.
_MOST_OFFSET_PX, _MOST_RIM_OFFSET_PX, _MOST_JUNCTION_OFFSET_PX = 0.7, 0.6, 0.45
_MOST_LEAN_PX = 0.25
_GENTLEST_SLOPE = 0.4  # of the cover across a side; dividing by less would amplify noise

# A paint behind a thin region may look like the region's own. From the first reading up, it hides what spills there.
_INDISTINCT_READING, _HIGHEST_READING = 0.7, 0.9
_EVEN_SPILL = 0.02  # added on both sides of a thin region, so that it stays in the middle if neither has any
_NARROWNESS_PER_LACK = 3.0  # a stroke that lacks a third of its pixel counts as fully narrow
_NARROW_WEIGHT = 0.7  # added where a stroke or gap is under a pixel wide, and the usual miss could close it
_FAINTEST_STROKE_COVER = 0.3  # keeps the tip of a fainter stroke from shooting out

_UNMIXED_STEP = 0.88  # in cover across a side; anti-aliasing leaves less
_ON_GRID_PX = 0.07
_CLOSEST_PX = 0.4  # both sides of a step can land on one spot, even in the wrong order, so nearer points become one
_WIDEST_SPACING_SIDES = 5  # between points, on the faintest edges
_ROUNDING_UP = 0.8  # of the number of points, so that a short edge isn't left with too few
_LONG_LOOP_SIDES = 28  # a shorter loop has too few points to doubt any
_PREFETCH_SIDES = 12


class _Crossing(NamedTuple):
    """What the pixels on both sides of a side say about the edge."""

    offset: float  # how far outward of the side it lies
    step: float  # how much the cover falls
    lean: float  # see `points.LEAN`
    narrowness: float  # up to 1 where the region or its neighbour is under a pixel thick


@inlined
def _crossing(picture: Picture, x: int, y: int, heading: int, gauge: Gauge) -> _Crossing:
    pixels, labels, paints, _ = picture
    dx, dy = step_of(heading)
    behind, label = label_at(labels, x - dy, y + dx), label_at(labels, x, y)
    neighbour, beyond = label_at(labels, x + dy, y - dx), label_at(labels, x + 2 * dy, y - 2 * dx)
    inside, spill = cover_at(pixels, x, y, gauge), cover_at(pixels, x + dy, y - dx, gauge)
    lack, step = 1 - inside, inside - spill
    if (behind == label) & (beyond == neighbour):
        # Across an edge the covers add up to its place. Along one they change slowly, and it is where they pass a half.
        offset = clamp((spill - lack) / clamp(2 * step, _GENTLEST_SLOPE, 1.0), -_MOST_OFFSET_PX, _MOST_OFFSET_PX)
        lean = clamp((spill if spill > lack else -lack) - offset, -_MOST_LEAN_PX, _MOST_LEAN_PX)
        return _Crossing(offset, step, lean, 0.0)
    # A region one pixel thick has two edges in that pixel, and lies towards the side where more of it spills over.
    back, on = i64(behind != 0), 1 + i64(beyond != 0)  # no step leads beyond the rim
    ground = clamp(reading_of_paint(paints, behind, gauge), 0.0, _HIGHEST_READING) * (behind != label)
    far_spill = clamp((cover_at(pixels, x - dy * back, y + dx * back, gauge) - ground) / (1 - ground), 0.0, 1.0)
    far_spill = far_spill if ground < _INDISTINCT_READING else 1.0
    far_lack = 1 - cover_at(pixels, x + dy * on, y - dx * on, gauge)
    thin, thin_beyond = f64(behind != label), f64(beyond != neighbour)
    retreat = lack * (1 - thin * (spill + _EVEN_SPILL) / (far_spill + spill + 2 * _EVEN_SPILL))
    advance = spill * (1 - thin_beyond * (lack + _EVEN_SPILL) / (far_lack + lack + 2 * _EVEN_SPILL))
    lean = min(advance, retreat) * (1 if advance > retreat else -1)
    narrowness = min(max(thin * lack, thin_beyond * spill) * _NARROWNESS_PER_LACK, 1.0)
    return _Crossing(clamp(advance - retreat, -_MOST_OFFSET_PX, _MOST_OFFSET_PX), step, lean, narrowness)


@helper
def _tip_offset(picture: Picture, x: int, y: int, heading: int, gauge: Gauge, of_stroke: bool) -> float:
    """The offset at the end of a stroke one pixel thick, or else of such a gap.

    Its pixels lack cover for being narrow too, so they are compared with the pixel behind the tip.
    """
    pixels, labels = picture.pixels, picture.labels
    dx, dy = step_of(heading)
    if not of_stroke:
        x, y, dx, dy = x + dy, y - dx, -dx, -dy
    tip, spill = cover_at(pixels, x, y, gauge), cover_at(pixels, x + dy, y - dx, gauge)
    if not of_stroke:
        tip, spill = 1 - tip, 1 - spill
    if label_at(labels, x - dy, y + dx) == label_at(labels, x, y):
        behind = cover_at(pixels, x - dy, y + dx, gauge)
        reach = (tip + spill) / max(behind if of_stroke else 1 - behind, tip, _FAINTEST_STROKE_COVER) - 1
    else:  # a lone pixel is taken for a square of its cover
        reach = (math.sqrt(tip) - 1) / 2 + spill
    return clamp(reach if of_stroke else -reach, -_MOST_OFFSET_PX, _MOST_OFFSET_PX)


@inlined
def _point_count(side_count: int, contrast: float, tolerance: Tolerance) -> int:
    """A fainter edge may be missed further, so fewer points describe it."""
    per_side = min(max(math.sqrt(contrast / tolerance.dense_contrast_levels), 1 / _WIDEST_SPACING_SIDES), 1.0)
    return max(int(side_count * per_side + _ROUNDING_UP), 1)


@helper
def place_edge(
    picture: Picture, sides: Array, first: int, end: int, tolerance: Tolerance, points: Array, made: int
) -> int:
    """Adds the points of sides `first` up to `end`, which have one neighbour, to the `made` so far. Returns the sum."""
    pixels, labels, paints, _ = picture
    x, y, neighbour = i64(sides[first, COLUMN]), i64(sides[first, ROW]), sides[first, NEIGHBOUR]
    label, length, stress = label_at(labels, x, y), end - first, tolerance.luma_stress
    gauge, contrast = gauge_between(picture, label, neighbour, x, y, stress)
    has_gradient = paints[u64(label), RAMP] + paints[u64(neighbour), RAMP] > 0
    count = _point_count(length, contrast, tolerance)
    spacing, dense = length / count, DENSE * (contrast >= tolerance.dense_contrast_levels)
    weight_per_level, least_weight = 1 / tolerance.miss_levels_px, 1 / tolerance.most_miss_px
    most_weight = 1 / tolerance.least_miss_px
    # On a long loop, the pixels at either end of this stretch hold a third paint, which would dent it.
    doubts_ends = dense and not has_gradient and len(sides) >= max(length + 1, _LONG_LOOP_SIDES)
    before, after = sides[first - 1, NEIGHBOUR], sides[end if end < len(sides) else 0, NEIGHBOUR]
    for k in range(count):
        i = u64(first + int((k + 0.5) * spacing))
        ahead = u64(min(i64(i) + _PREFETCH_SIDES, len(sides) - 1))
        prefetch(pixels, i64(sides[ahead, ROW]) * pixels.shape[1] + sides[ahead, COLUMN])
        x, y, heading = i64(sides[i, COLUMN]), i64(sides[i, ROW]), i64(sides[i, HEADING])
        if has_gradient:
            gauge, contrast = gauge_between(picture, label, neighbour, x, y, stress)
        weight, gauge_here = clamp(contrast * weight_per_level, least_weight, most_weight), gauge
        if doubts_ends and (k == 0 or k == count - 1):
            third, added_miss = before if 2 * k < count else after, 3 * THIRD_PAINT_MISS_PX
            if third:  # what lies beyond the rim is unknown, and keeps the wider miss
                gauge_here, added_miss = gauge_beside(paints, label, neighbour, third, stress)
            weight = 1 / (1 / weight + added_miss)
        offset, step, lean, narrowness = _crossing(picture, x, y, heading, gauge_here)
        turn = (heading - sides[i64(i) - 1, HEADING]) & 3
        if turn & 1 and dense and 0 < i < len(sides) - 1 and (sides[i64(i) + 1, HEADING] - heading) & 3 == turn:
            offset = _tip_offset(picture, x, y, heading, gauge_here, turn == RIGHT_TURN)
        dx, dy = direction_of(heading)
        place = x + 0.5 + dy * (0.5 + offset), y + 0.5 - dx * (0.5 + offset)
        if dense and k:
            gap = between(place, at(points, made - 1))
            if inner(gap, gap) < _CLOSEST_PX**2:
                place, made = moved(place, gap, 0.5), made - 1
        put_point(points, made, place, weight * (1 + _NARROW_WEIGHT * narrowness), EDGE)
        crispness = UNMIXED * (step > _UNMIXED_STEP) | ON_GRID * (abs(offset) < _ON_GRID_PX)
        points[u64(made), LEAN], points[u64(made), FLAGS] = lean, heading | dense | crispness | THIN * (narrowness > 0)
        made += 1
    return made


@helper
def place_on_rim(picture: Picture, sides: Array, neighbour: int, tolerance: Tolerance, points: Array, made: int) -> int:
    """Adds the points of an edge that runs within the outermost pixels, where the neighbour has none of its own."""
    for i in range(len(sides)):
        x, y = i64(sides[i, COLUMN]), i64(sides[i, ROW])
        gauge, _ = gauge_between(picture, label_at(picture.labels, x, y), neighbour, x, y, tolerance.luma_stress)
        lack = min(1 - cover_at(picture.pixels, x, y, gauge), _MOST_RIM_OFFSET_PX)
        place = moved(middle_of(sides, i), to_right(direction_of(sides[i, HEADING])), lack)
        put_point(points, made + i, place, 1 / tolerance.least_miss_px, EDGE)
        points[made + i, FLAGS] = sides[i, HEADING] | DENSE
    return made + len(sides)


@helper
def place_junction(picture: Picture, corner: Point) -> Point:
    """Moves a corner of pixels to suit all the edges that meet there, so that each of them finds the same place."""
    shift_x = shift_y = 0.0
    weight_x = weight_y = 1e-9
    for heading in range(4):
        dx, dy = step_of(heading)
        x, y = int(corner[0]) + ((dx - dy - 1) >> 1), int(corner[1]) + ((dx + dy - 1) >> 1)
        label, neighbour = label_at(picture.labels, x, y), label_at(picture.labels, x + dy, y - dx)
        if label != neighbour and min(label, neighbour) > 0:
            gauge, contrast = gauge_between(picture, label, neighbour, x, y, 0.0)
            offset = _crossing(picture, x, y, heading, gauge).offset
            shift_x, weight_x = shift_x + dy * offset * contrast, weight_x + abs(dy) * contrast
            shift_y, weight_y = shift_y - dx * offset * contrast, weight_y + abs(dx) * contrast
    most = _MOST_JUNCTION_OFFSET_PX
    return moved(corner, (clamp(shift_x / weight_x, -most, most), clamp(shift_y / weight_y, -most, most)), 1.0)
