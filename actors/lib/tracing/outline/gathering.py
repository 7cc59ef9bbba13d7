"""The points that an outline is fitted to: on its edges where they show, and beyond them where they are hidden."""

from inkreel.actors.lib.jit.compiled import Array, helper, i64, inlined, u64
from inkreel.actors.lib.tracing.outline.loops import HEADING, NEIGHBOUR, Layer, middle_of, way_of
from inkreel.actors.lib.tracing.outline.points import (
    EDGE,
    FIXED,
    HIDDEN,
    MARK,
    ROLE,
    WEIGHT,
    Point,
    around,
    at,
    between,
    cross,
    inner,
    meeting,
    moved,
    put_point,
    unit,
)
from inkreel.actors.lib.tracing.outline.subpixel import DENSE, Picture, Tolerance, junction, place_edge, place_on_frame
from inkreel.actors.lib.tracing.outline.underlap import inside, is_free

_PENDING = 0.0  # the weight of a point that awaits its neighbours
_FRAME_WEIGHT = 4.0


@inlined
def _add(points: Array, made: int, place: Point, weight: float, role: float, heading: int) -> int:
    put_point(points, made, place, weight, role)
    points[u64(made), MARK] = heading
    return made + 1


@inlined
def _shows(layer: Layer, sides: Array, i: int) -> bool:
    return 0 < sides[i, NEIGHBOUR] < layer[1]  # type: ignore[no-any-return]


@inlined
def _beneath(labels: Array, layer: Layer, sides: Array, closed: bool, i: int) -> tuple[Point, float]:
    """A point well under what hides side i, and its weight."""
    count, place = len(sides), middle_of(sides, i)
    way = between(middle_of(sides, around(i - 2, count, closed)), middle_of(sides, around(i + 2, count, closed)))
    way = unit(moved(way, way_of(sides[u64(i), HEADING]), 0.3))
    outward = way[1], -way[0]
    near = is_free(labels, layer, moved(place, outward, 1.4))
    middle = near & is_free(labels, layer, moved(place, outward, 2.6))
    depth = 1.0 + near + 1.2 * middle + 1.3 * (middle & is_free(labels, layer, moved(place, outward, 4.0)))
    return inside(labels, moved(place, outward, 0.55 * depth)), 1 / (0.26 * depth + 0.12)


@helper
def _add_hidden(
    labels: Array,
    layer: Layer,
    sides: Array,
    closed: bool,
    first: int,
    last: int,
    spacing: int,
    points: Array,
    made: int,
) -> int:
    before, after, length = around(first - 1, len(sides), closed), around(last, len(sides), closed), last - first
    if length > 1 and _shows(layer, sides, before):
        start = moved(middle_of(sides, first), way_of(sides[first, HEADING]), -0.5)
        made = _add(points, made, start, _PENDING, HIDDEN, sides[before, HEADING])
    # A point goes on each tip, found as two right turns in a row, and otherwise at even steps.
    due, turned_at = first + (spacing - 1) // 2 if length > 2 else first, first - 1
    bend = (sides[first, HEADING] - sides[before, HEADING]) & 3
    for i in range(first, last):
        turn = (sides[u64(around(i + 1, len(sides), closed)), HEADING] - sides[u64(i), HEADING]) & 3
        tip = (turn == 1) & (bend == 1) & (i - turned_at <= spacing)
        if tip | (i >= due):
            place, weight = _beneath(labels, layer, sides, closed, i)
            made, due = _add(points, made, place, weight, HIDDEN, 0), i + spacing
        bend, turned_at = (turn, i) if turn else (bend, turned_at)
    if length > 1 and _shows(layer, sides, after):
        end = moved(middle_of(sides, last - 1), way_of(sides[last - 1, HEADING]), 0.5)
        made = _add(points, made, end, -1.0, HIDDEN, sides[after, HEADING])
    return made


@inlined
def _grazes(layer: Layer, sides: Array, closed: bool, i: int, way: int) -> bool:
    """Whether a visible edge leaves the frame at side i so gently that it is one curve with it."""
    if len(sides) < 16 or not closed:
        return False
    step, onward = around(i + way, len(sides), True), around(i + 2 * way, len(sides), True)
    further, heading = around(i + 3 * way, len(sides), True), sides[i, HEADING]
    return _shows(layer, sides, step) and sides[onward, HEADING] == heading and sides[further, HEADING] == heading


@helper
def _add_frame_corner(
    labels: Array, layer: Layer, sides: Array, closed: bool, i: int, way: int, points: Array, made: int
) -> int:
    heading, neighbour = sides[i, HEADING], sides[around(i + way, len(sides), closed), NEIGHBOUR]
    vertex, weight = moved(middle_of(sides, i), way_of(heading), 0.5 * way), _FRAME_WEIGHT
    if neighbour >= layer[1]:
        roomy = is_free(labels, layer, moved(vertex, way_of(heading), 2.5 * way))
        vertex = inside(labels, moved(vertex, way_of(heading), way * (1.5 if roomy else 0.6)))
    elif neighbour:
        weight = _PENDING if way < 0 else -1.0
    return _add(points, made, vertex, weight, FIXED, heading)


@helper
def _add_frame(
    picture: Picture,
    layer: Layer,
    sides: Array,
    closed: bool,
    first: int,
    end: int,
    tolerance: Tolerance,
    points: Array,
    made: int,
) -> int:
    while first < end:
        last = first
        while last + 1 < end and sides[last + 1, HEADING] == sides[first, HEADING]:
            last += 1
        before, after = around(first - 1, len(sides), closed), around(last + 1, len(sides), closed)
        arrives, leaves = _grazes(layer, sides, closed, first, -1), _grazes(layer, sides, closed, last, 1)
        if sides[before, NEIGHBOUR] and not arrives:
            made = _add_frame_corner(picture[1], layer, sides, closed, first, -1, points, made)
        if arrives or leaves:
            neighbour = i64(sides[before if arrives else after, NEIGHBOUR])
            made = place_on_frame(picture, sides[first : last + 1], neighbour, tolerance, points, made)
        if not leaves:
            made = _add_frame_corner(picture[1], layer, sides, closed, last, 1, points, made)
        first = last + 1
    return made


@helper
def _continue_edge(labels: Array, layer: Layer, points: Array, i: int) -> None:
    """Puts a pending point where the visible edge beside it leads: just under cover, or on the frame."""
    way = 1 if points[i, WEIGHT] == _PENDING else -1
    shown = back = around(i - way, len(points), True)
    for _ in range(3 if int(points[shown, MARK]) & DENSE else 1):
        earlier = around(back - way, len(points), True)
        back = earlier if points[earlier, ROLE] == EDGE else back
    end, vertex, heading = at(points, shown), at(points, i), way_of(int(points[i, MARK]))
    onward = between(at(points, back), end)
    if points[i, ROLE] == FIXED:
        crossing = meeting(vertex, heading, end, onward) if abs(cross(heading, unit(onward))) > 0.25 else end
        place = moved(vertex, heading, inner(between(vertex, crossing), heading))
        put_point(points, i, inside(labels, place), _FRAME_WEIGHT, FIXED)
    else:
        onward = unit(moved(onward, heading, 0.05 * way))
        reach = max(inner(between(end, vertex), onward), 0.2)
        reach += 0.2 + 0.7 * is_free(labels, layer, moved(end, onward, reach + 1.4))
        put_point(points, i, inside(labels, moved(end, onward, reach)), points[shown, WEIGHT], HIDDEN)


@helper
def gather_points(
    picture: Picture, layer: Layer, sides: Array, closed: bool, tolerance: Tolerance, points: Array
) -> tuple[int, int]:
    """How many there are, and how many are DENSE. An open row of sides begins and ends at a junction."""
    labels, made, dense, first = picture[1], 0, 0, 0
    spacing = min(2 + int(tolerance[3]) // 64, 4, 1 + len(sides) // 8)  # between hidden points
    if not closed:
        made = _add(points, made, junction(picture, sides, 0, 0), 1.0, FIXED, 0)
    while first < len(sides):
        neighbour, last = min(sides[first, NEIGHBOUR], layer[1]), first + 1
        while last < len(sides) and min(sides[u64(last), NEIGHBOUR], layer[1]) == neighbour:
            last += 1
        if neighbour == layer[1]:
            made = _add_hidden(labels, layer, sides, closed, first, last, spacing, points, made)
        elif neighbour == 0:
            made = _add_frame(picture, layer, sides, closed, first, last, tolerance, points, made)
        else:
            made = place_edge(picture, sides, first, last, tolerance, points, made)
            dense += (last - first) * (int(points[made - 1, MARK]) & DENSE != 0)
        first = last
    if not closed:
        made = _add(points, made, junction(picture, sides, len(sides) - 1, 1), 1.0, FIXED, 0)
    for i in range(made):
        if points[i, WEIGHT] <= _PENDING:
            _continue_edge(labels, layer, points[:made], i)
    return made, dense
