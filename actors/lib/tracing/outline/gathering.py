"""Gathers the points that a loop is fitted to: on its edges where they show, and beyond them where they are hidden."""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, helper, i64, inlined, u64
from inkreel.actors.lib.tracing.outline.coverage import Picture
from inkreel.actors.lib.tracing.outline.loops import (
    HEADING,
    NEIGHBOUR,
    RIGHT_TURN,
    Layer,
    direction_of,
    middle_of,
    shows_against,
)
from inkreel.actors.lib.tracing.outline.points import (
    DENSE,
    EDGE,
    FIXED,
    FLAGS,
    HIDDEN,
    ROLE,
    WEIGHT,
    around,
    at,
    flags_of,
    put_point,
)
from inkreel.actors.lib.tracing.outline.subpixel import place_edge, place_junction, place_on_rim
from inkreel.actors.lib.tracing.outline.tolerances import Tolerance
from inkreel.actors.lib.tracing.outline.underlap import inside_picture, is_free
from inkreel.actors.lib.tracing.outline.vectors import Point, between, cross, inner, intersection, moved, to_left, unit

# In place of a weight: the point is placed last, where the visible edge before it or after it leads.
_CONTINUES_PREVIOUS, _CONTINUES_NEXT = 0.0, -1.0
_RIM_WEIGHT = 4.0  # holds a corner on the rim to a quarter of a pixel

# How deep a region may run beneath another is probed at these distances. The first pixel is always hidden, and each
# probe that finds room adds to that.
_NEAR_PROBE_PX, _MIDDLE_PROBE_PX, _FAR_PROBE_PX = 1.4, 2.6, 4.0
_NEAR_DEPTH_PX, _MIDDLE_DEPTH_PX, _FAR_DEPTH_PX = 1.0, 1.2, 1.3
# A hidden point lies at this share of the depth, and may be missed by the next share and a bit. The path then neither
# opens a seam nor comes out on the far side.
_DEPTH_SHARE, _MISS_SHARE, _LEAST_HIDDEN_MISS_PX = 0.55, 0.26, 0.12
_OWN_HEADING_SHARE = 0.3  # gives a direction even at a tip, where the sides before and after cancel out
# Hidden points are this many sides apart. They thin out with the visible ones, but a small loop keeps several.
_LEAST_SPACING_SIDES, _MOST_SPACING_SIDES, _LEVELS_PER_SPACING, _LEAST_POINTS = 2, 4, 64, 8

# Along the rim, a region runs on beneath the next by more if a probe there finds room.
_RIM_PROBE_PX, _ROOMY_UNDERLAP_PX, _TIGHT_UNDERLAP_PX = 2.5, 1.5, 0.6
_LEAST_GRAZING_LOOP_SIDES = 16
_LEAST_CROSSING_SINE = 0.25  # an edge that meets the rim more gently would cross it too far away
# A visible edge goes on beneath its cover by the first distance, and the second too if there is room.
_OVERSHOOT_PX, _ROOMY_OVERSHOOT_PX = 0.2, 0.7
_DIRECTION_POINTS = 3  # how far back a dense edge's direction is taken from, which evens out its noise
_FALLBACK_SHARE = 0.05  # of the side's own heading, for an edge of one point


class Stretch(NamedTuple):
    """Sides of a region that are fitted in one go: a whole loop, or an open row from one junction to the next."""

    layer: Layer
    sides: Array
    closed: bool


@helper
def gather_points(picture: Picture, stretch: Stretch, tolerance: Tolerance, points: Array) -> tuple[int, int]:
    """Fills `points`. Returns how many there are, and how many of the sides have a DENSE edge."""
    layer, sides, closed = stretch
    made = dense_sides = first = 0
    spacing = _LEAST_SPACING_SIDES + int(tolerance.dense_contrast_levels) // _LEVELS_PER_SPACING
    spacing = min(spacing, _MOST_SPACING_SIDES, 1 + len(sides) // _LEAST_POINTS)
    if not closed:
        made = _add(points, made, place_junction(picture, _end_of(sides, 0, -1)), 1.0, FIXED, 0)
    while first < len(sides):
        neighbour, end = min(sides[first, NEIGHBOUR], layer.first_above), first + 1  # all regions above count as one
        while end < len(sides) and min(sides[u64(end), NEIGHBOUR], layer.first_above) == neighbour:
            end += 1
        if neighbour == layer.first_above:
            made = _add_hidden(picture.labels, stretch, first, end, spacing, points, made)
        elif neighbour == 0:
            made = _add_rim(picture, stretch, first, end, tolerance, points, made)
        else:
            made = place_edge(picture, sides, first, end, tolerance, points, made)
            dense_sides += (end - first) * (flags_of(points, made - 1) & DENSE != 0)
        first = end
    if not closed:
        made = _add(points, made, place_junction(picture, _end_of(sides, len(sides) - 1, 1)), 1.0, FIXED, 0)
    for i in range(made):
        if points[i, WEIGHT] <= _CONTINUES_PREVIOUS:
            _continue_edge(picture.labels, layer, points[:made], i)
    return made, dense_sides


@inlined
def _add(points: Array, made: int, place: Point, weight: float, role: float, heading: int) -> int:
    put_point(points, made, place, weight, role)
    points[u64(made), FLAGS] = heading
    return made + 1


@inlined
def _end_of(sides: Array, i: int, sign: int) -> Point:
    """The corner of pixels at which side i begins, for a `sign` of -1, or ends, for 1."""
    return moved(middle_of(sides, i), direction_of(sides[i, HEADING]), 0.5 * sign)


@inlined
def _index(stretch: Stretch, i: int) -> int:
    return around(i, len(stretch.sides), stretch.closed)


@inlined
def _shows(stretch: Stretch, i: int) -> bool:
    return shows_against(stretch.layer, stretch.sides[i, NEIGHBOUR])


@inlined
def _beneath(labels: Array, stretch: Stretch, i: int) -> tuple[Point, float]:
    """A point well under what hides side i, and its weight."""
    layer, sides, _ = stretch
    along = between(middle_of(sides, _index(stretch, i - 2)), middle_of(sides, _index(stretch, i + 2)))
    outward = to_left(unit(moved(along, direction_of(sides[u64(i), HEADING]), _OWN_HEADING_SHARE)))
    place = middle_of(sides, i)
    near = is_free(labels, layer, moved(place, outward, _NEAR_PROBE_PX))
    middle = near & is_free(labels, layer, moved(place, outward, _MIDDLE_PROBE_PX))
    far = middle & is_free(labels, layer, moved(place, outward, _FAR_PROBE_PX))
    depth = 1.0 + _NEAR_DEPTH_PX * near + _MIDDLE_DEPTH_PX * middle + _FAR_DEPTH_PX * far
    miss = _MISS_SHARE * depth + _LEAST_HIDDEN_MISS_PX
    return inside_picture(labels, moved(place, outward, _DEPTH_SHARE * depth)), 1 / miss


@helper
def _add_hidden(labels: Array, stretch: Stretch, first: int, end: int, spacing: int, points: Array, made: int) -> int:
    """Adds a point on each tip, which is two right turns in a row, and otherwise at even steps."""
    sides, before, after, length = stretch.sides, _index(stretch, first - 1), _index(stretch, end), end - first
    if length > 1 and _shows(stretch, before):
        made = _add(points, made, _end_of(sides, first, -1), _CONTINUES_PREVIOUS, HIDDEN, sides[before, HEADING])
    due = first + (spacing - 1) // 2 if length > 2 else first
    last_turn, turned_at = (sides[first, HEADING] - sides[before, HEADING]) & 3, first - 1
    for i in range(first, end):
        turn = (sides[u64(_index(stretch, i + 1)), HEADING] - sides[u64(i), HEADING]) & 3
        is_tip = (turn == RIGHT_TURN) & (last_turn == RIGHT_TURN) & (i - turned_at <= spacing)
        if is_tip | (i >= due):
            place, weight = _beneath(labels, stretch, i)
            made, due = _add(points, made, place, weight, HIDDEN, 0), i + spacing
        last_turn, turned_at = (turn, i) if turn else (last_turn, turned_at)
    if length > 1 and _shows(stretch, after):
        made = _add(points, made, _end_of(sides, end - 1, 1), _CONTINUES_NEXT, HIDDEN, sides[after, HEADING])
    return made


@inlined
def _grazes(stretch: Stretch, i: int, sign: int) -> bool:
    """Whether a visible edge leaves the rim at side i so gently that it is one curve with it."""
    sides = stretch.sides
    if len(sides) < _LEAST_GRAZING_LOOP_SIDES or not stretch.closed:
        return False
    step, onward, further = _index(stretch, i + sign), _index(stretch, i + 2 * sign), _index(stretch, i + 3 * sign)
    heading = sides[i, HEADING]
    return _shows(stretch, step) and sides[onward, HEADING] == heading and sides[further, HEADING] == heading


@helper
def _add_rim_corner(labels: Array, stretch: Stretch, i: int, sign: int, points: Array, made: int) -> int:
    """Adds the point at which the loop comes to the rim, for a `sign` of -1, or leaves it, for 1."""
    layer, sides, _ = stretch
    heading, neighbour = sides[i, HEADING], sides[_index(stretch, i + sign), NEIGHBOUR]
    corner, along, weight = _end_of(sides, i, sign), direction_of(heading), _RIM_WEIGHT
    if neighbour >= layer.first_above:
        roomy = is_free(labels, layer, moved(corner, along, _RIM_PROBE_PX * sign))
        corner = inside_picture(
            labels, moved(corner, along, sign * (_ROOMY_UNDERLAP_PX if roomy else _TIGHT_UNDERLAP_PX))
        )
    elif neighbour:
        weight = _CONTINUES_PREVIOUS if sign < 0 else _CONTINUES_NEXT
    return _add(points, made, corner, weight, FIXED, heading)


@helper
def _add_rim(
    picture: Picture, stretch: Stretch, first: int, end: int, tolerance: Tolerance, points: Array, made: int
) -> int:
    """Adds the ends of each straight length along the rim, or its every side where an edge grazes it."""
    sides = stretch.sides
    while first < end:
        last = first
        while last + 1 < end and sides[last + 1, HEADING] == sides[first, HEADING]:
            last += 1
        before, after = _index(stretch, first - 1), _index(stretch, last + 1)
        arrives_gently, leaves_gently = _grazes(stretch, first, -1), _grazes(stretch, last, 1)
        if sides[before, NEIGHBOUR] and not arrives_gently:
            made = _add_rim_corner(picture.labels, stretch, first, -1, points, made)
        if arrives_gently or leaves_gently:
            neighbour = i64(sides[before if arrives_gently else after, NEIGHBOUR])
            made = place_on_rim(picture, sides[first : last + 1], neighbour, tolerance, points, made)
        if not leaves_gently:
            made = _add_rim_corner(picture.labels, stretch, last, 1, points, made)
        first = last + 1
    return made


@helper
def _continue_edge(labels: Array, layer: Layer, points: Array, i: int) -> None:
    """Puts point i where the visible edge beside it leads: just under cover, or on the rim."""
    sign = 1 if points[i, WEIGHT] == _CONTINUES_PREVIOUS else -1
    shown = back = around(i - sign, len(points), True)
    for _ in range(_DIRECTION_POINTS if flags_of(points, shown) & DENSE else 1):
        earlier = around(back - sign, len(points), True)
        back = earlier if points[earlier, ROLE] == EDGE else back
    end, corner, heading = at(points, shown), at(points, i), direction_of(flags_of(points, i))
    onward = between(at(points, back), end)
    if points[i, ROLE] == FIXED:
        crosses = abs(cross(heading, unit(onward))) > _LEAST_CROSSING_SINE
        target = intersection(corner, heading, end, onward) if crosses else end
        place = moved(corner, heading, inner(between(corner, target), heading))
        put_point(points, i, inside_picture(labels, place), _RIM_WEIGHT, FIXED)
    else:
        onward = unit(moved(onward, heading, _FALLBACK_SHARE * sign))
        reach = max(inner(between(end, corner), onward), _OVERSHOOT_PX)
        reach += _OVERSHOOT_PX + _ROOMY_OVERSHOOT_PX * is_free(
            labels, layer, moved(end, onward, reach + _NEAR_PROBE_PX)
        )
        put_point(points, i, inside_picture(labels, moved(end, onward, reach)), points[shown, WEIGHT], HIDDEN)
