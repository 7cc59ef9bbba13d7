"""Places an outline between pixels. A pixel's mix of the two tones that meet in it says how much each covers."""

import math

from inkreel.actors.lib.jit.compiled import Array, f32, f64, helper, i64, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp, prefetch
from inkreel.actors.lib.tracing.outline.loops import COLUMN, HEADING, NEIGHBOUR, ROW, middle_of, step_of, way_of
from inkreel.actors.lib.tracing.outline.points import EDGE, LEAN, MARK, Point, at, between, inner, moved, put_point
from inkreel.actors.lib.tracing.paint.ramps import RAMP, tone_near
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, Tone, dot, minus, plus_scaled, stressed, tone_at

Picture = tuple[Array, Array, Array, Array]  # premultiplied pixels, and the labels, paints and ramps of `Stack`
# The miss allowed in pixels at unit contrast, at least and at most; then the least contrast for a point on each side;
# then how far to stress light over hue.
Tolerance = tuple[float, float, float, float, float]
Gauge = tuple[float, float, float, float, float]  # a pixel's cover is its channels times these, plus the last

# A point's MARK is its side's heading, with these. Only an edge with a point on each side is DENSE.
DENSE, UNMIXED, ON_GRID, THIN = 4, 8, 16, 32  # THIN: the region, or its neighbour, is under a pixel thick there

_CLOSEST_PX = 0.4
_LOOK_AHEAD = 12  # sides
_LONG_OUTLINE = 28  # sides
_LEAST_CLEAR = 0.3  # of the squared contrast, once what a third tone shares with it is taken out
_THIRD_MISS_PX = 0.1
_NARROW_WEIGHT = 0.7  # added where a stroke or gap is under a pixel wide, and the usual miss could close it
_WIDEST_SPACING = 5  # sides to a point, on the faintest edges


@inlined
def _gauge_along(edge: Tone, plain: Tone, other: Tone) -> Gauge:
    alpha, scale = edge[3] * ALPHA_WEIGHT - 0.5 * (edge[0] + edge[1] + edge[2]), 1 / (dot(edge, plain) + 1e-3)
    return edge[0] * scale, edge[1] * scale, edge[2] * scale, alpha * scale, -dot(other, edge) * scale


@inlined
def _gauge(
    paints: Array, ramps: Array, label: int, neighbour: int, x: int, y: int, stress: float
) -> tuple[Gauge, float]:
    """And the contrast."""
    other = tone_near(paints, ramps, neighbour, x, y)
    edge = minus(tone_near(paints, ramps, label, x, y), other)
    return _gauge_along(stressed(edge, stress), edge, other), math.sqrt(dot(edge, edge) + 1e-3)


@helper
def _gauge_beside(paints: Array, label: int, neighbour: int, third: int, stress: float) -> tuple[Gauge, float]:
    """For pixels that may hold a third tone too: blind to it if it can be, or else with the miss that it may cause."""
    other = tone_at(paints, u64(neighbour))
    edge, stray = minus(tone_at(paints, u64(label)), other), minus(tone_at(paints, u64(third)), other)
    sharp, sharp_stray = stressed(edge, stress), stressed(stray, stress)
    along, contrast = dot(sharp, stray), dot(sharp, edge) + f32(1e-3)
    clear = plus_scaled(sharp, sharp_stray, -along / (dot(sharp_stray, stray) + f32(1e-3)))
    if dot(clear, edge) > _LEAST_CLEAR * contrast:
        return _gauge_along(clear, edge, other), _THIRD_MISS_PX
    return _gauge_along(sharp, edge, other), _THIRD_MISS_PX + min(0.4 * abs(along) / contrast, 0.5)


@inlined
def _cover(pixels: Array, x: int, y: int, gauge: Gauge) -> float:
    pixel = pixels[u64(y), u64(x)]
    cover = ((pixel & 255) * gauge[0] + (pixel >> 8 & 255) * gauge[1]) + gauge[4]
    return clamp(cover + ((pixel >> 16 & 255) * gauge[2] + (pixel >> 24) * gauge[3]), 0.0, 1.0)


@inlined
def _cover_of(paints: Array, label: int, gauge: Gauge) -> float:
    red, green, blue, opacity = tone_at(paints, u64(label))
    alpha = opacity * (1 / ALPHA_WEIGHT)
    return (
        (red + alpha / 2) * gauge[0]
        + (green + alpha / 2) * gauge[1]
        + (blue + alpha / 2) * gauge[2]
        + alpha * gauge[3]
        + gauge[4]
    )


@inlined
def _offset(picture: Picture, x: int, y: int, heading: int, gauge: Gauge) -> tuple[float, float, float, float]:
    """How far outward of a pixel's side the edge lies, the step in cover there, the LEAN, and how narrow it is."""
    pixels, labels, paints, _ = picture
    dx, dy = step_of(heading)
    behind, label = labels[u64(y + dx + 1), u64(x - dy + 1)], labels[u64(y + 1), u64(x + 1)]
    beyond, neighbour = labels[u64(y - 2 * dx + 1), u64(x + 2 * dy + 1)], labels[u64(y - dx + 1), u64(x + dy + 1)]
    inside, spill = _cover(pixels, x, y, gauge), _cover(pixels, x + dy, y - dx, gauge)
    lack = 1 - inside
    if (behind == label) & (beyond == neighbour):
        # Across an edge the covers add up to its place. Along one they change slowly, and it is where they pass a half.
        offset = clamp((spill - lack) / clamp(2 * (inside - spill), 0.4, 1.0), -0.7, 0.7)
        return offset, inside - spill, clamp((spill if spill > lack else -lack) - offset, -0.25, 0.25), 0.0
    back, on = i64(behind != 0), 1 + i64(beyond != 0)
    ground = clamp(_cover_of(paints, behind, gauge), 0.0, 0.9) * (behind != label)
    far_spill = clamp((_cover(pixels, x - dy * back, y + dx * back, gauge) - ground) / (1 - ground), 0.0, 1.0)
    far_spill = far_spill if ground < 0.7 else 1.0
    far_lack = 1 - _cover(pixels, x + dy * on, y - dx * on, gauge)
    # A region one pixel thick has two edges in that pixel, and leans to the side where more of it spills over.
    thin, thin_beyond = f64(behind != label), f64(beyond != neighbour)
    retreat = lack * (1 - thin * (spill + 0.02) / (far_spill + spill + 0.04))
    advance = spill * (1 - thin_beyond * (lack + 0.02) / (far_lack + lack + 0.04))
    lean = min(advance, retreat) * (1 if advance > retreat else -1)
    return (
        clamp(advance - retreat, -0.7, 0.7),
        inside - spill,
        lean,
        max(thin * min(lack * 3.0, 1.0), thin_beyond * min(spill * 3.0, 1.0)),
    )


@helper
def _tip_offset(picture: Picture, x: int, y: int, heading: int, gauge: Gauge, outward: bool) -> float:
    """At the end of a stroke one pixel thick, or else of such a gap. Its pixels lack cover for being narrow too."""
    pixels, labels, _, _ = picture
    dx, dy = step_of(heading)
    if not outward:
        x, y, dx, dy = x + dy, y - dx, -dx, -dy
    cover = _cover(pixels, x, y, gauge), _cover(pixels, x + dy, y - dx, gauge)
    tip, spill = cover if outward else (1 - cover[0], 1 - cover[1])
    if labels[y + dx + 1, x - dy + 1] == labels[y + 1, x + 1]:
        back = _cover(pixels, x - dy, y + dx, gauge)
        full = max(back if outward else 1 - back, tip, 0.3)
        reach = (tip + spill) / full - 1
    else:
        reach = (math.sqrt(tip) - 1) / 2 + spill
    return clamp(reach if outward else -reach, -0.7, 0.7)


@helper
def place_edge(
    picture: Picture, sides: Array, first: int, last: int, tolerance: Tolerance, points: Array, made: int
) -> int:
    """Adds the points of sides `first` up to `last`, which have one neighbour. Returns the new count."""
    pixels, labels, paints, ramps = picture
    x, y, neighbour = i64(sides[first, COLUMN]), i64(sides[first, ROW]), sides[first, NEIGHBOUR]
    label, length = labels[u64(y + 1), u64(x + 1)], last - first
    gauge, contrast = _gauge(paints, ramps, label, neighbour, x, y, tolerance[4])
    graded = paints[u64(label), RAMP] + paints[u64(neighbour), RAMP] > 0
    count = int(length * min(max(math.sqrt(contrast / tolerance[3]), 1 / _WIDEST_SPACING), 1.0) + 0.8)
    count = max(count, 1)
    spacing, dense, per_miss = length / count, DENSE * (contrast >= tolerance[3]), 1 / tolerance[0]
    loosest, tightest = 1 / tolerance[2], 1 / tolerance[1]
    # On a long outline, the pixels at either end of this stretch hold a third colour, which would dent it.
    wary = dense and not graded and len(sides) >= max(length + 1, _LONG_OUTLINE)
    before, after = sides[first - 1, NEIGHBOUR], sides[last if last < len(sides) else 0, NEIGHBOUR]
    for k in range(count):
        i = u64(first + int((k + 0.5) * spacing))
        ahead = u64(min(i64(i) + _LOOK_AHEAD, len(sides) - 1))
        prefetch(pixels, i64(sides[ahead, ROW]) * pixels.shape[1] + sides[ahead, COLUMN])
        x, y, heading = i64(sides[i, COLUMN]), i64(sides[i, ROW]), i64(sides[i, HEADING])
        if graded:
            gauge, contrast = _gauge(paints, ramps, label, neighbour, x, y, tolerance[4])
        weight, used = clamp(contrast * per_miss, loosest, tightest), gauge
        if wary and (k == 0 or k == count - 1):
            third, doubt = before if 2 * k < count else after, 3 * _THIRD_MISS_PX
            if third:
                used, doubt = _gauge_beside(paints, label, neighbour, third, tolerance[4])
            weight = 1 / (1 / weight + doubt)
        offset, step, lean, narrow = _offset(picture, x, y, heading, used)
        turn = (heading - sides[i64(i) - 1, HEADING]) & 3
        if turn & 1 and dense and 0 < i < len(sides) - 1 and (sides[i64(i) + 1, HEADING] - heading) & 3 == turn:
            offset = _tip_offset(picture, x, y, heading, used, turn == 1)
        weight *= 1 + _NARROW_WEIGHT * narrow
        dx, dy = way_of(heading)
        place = x + 0.5 + dy * (0.5 + offset), y + 0.5 - dx * (0.5 + offset)
        if dense and k:
            gap = between(place, at(points, made - 1))
            if inner(gap, gap) < _CLOSEST_PX**2:  # both sides of a step can land on one spot, even in the wrong order
                place, made = moved(place, gap, 0.5), made - 1
        put_point(points, made, place, weight, EDGE)
        points[u64(made), LEAN] = lean
        points[u64(made), MARK] = heading | dense | UNMIXED * (step > 0.88) | ON_GRID * (abs(offset) < 0.07)
        points[u64(made), MARK] += THIN * (narrow > 0)
        made += 1
    return made


@helper
def place_on_frame(
    picture: Picture, sides: Array, neighbour: int, tolerance: Tolerance, points: Array, made: int
) -> int:
    """Adds the points of an edge that runs within the outermost pixels, where the neighbour has none of its own."""
    pixels, labels, paints, ramps = picture
    for i in range(len(sides)):
        x, y = i64(sides[i, COLUMN]), i64(sides[i, ROW])
        gauge, _ = _gauge(paints, ramps, labels[y + 1, x + 1], neighbour, x, y, tolerance[4])
        dx, dy = way_of(sides[i, HEADING])
        place = moved(middle_of(sides, i), (-dy, dx), min(1 - _cover(pixels, x, y, gauge), 0.6))
        put_point(points, made + i, place, 1 / tolerance[1], EDGE)
        points[made + i, MARK] = sides[i, HEADING] | DENSE
    return made + len(sides)


@helper
def junction(picture: Picture, sides: Array, i: int, forward: int) -> Point:
    """The start (0) or end (1) of side i, moved to suit the edges that meet there. The same from any of them."""
    _, labels, paints, ramps = picture
    vertex = moved(middle_of(sides, i), way_of(sides[i, HEADING]), forward - 0.5)
    shift_x = shift_y = 0.0
    weight_x = weight_y = 1e-9
    for heading in range(4):
        dx, dy = step_of(heading)
        x, y = int(vertex[0]) + ((dx - dy - 1) >> 1), int(vertex[1]) + ((dx + dy - 1) >> 1)
        label, neighbour = labels[y + 1, x + 1], labels[y - dx + 1, x + dy + 1]
        if label != neighbour and min(label, neighbour) > 0:
            gauge, contrast = _gauge(paints, ramps, label, neighbour, x, y, 0.0)
            offset = _offset(picture, x, y, heading, gauge)[0]
            shift_x, weight_x = shift_x + dy * offset * contrast, weight_x + abs(dy) * contrast
            shift_y, weight_y = shift_y - dx * offset * contrast, weight_y + abs(dx) * contrast
    return vertex[0] + clamp(shift_x / weight_x, -0.45, 0.45), vertex[1] + clamp(shift_y / weight_y, -0.45, 0.45)
