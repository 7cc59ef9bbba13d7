"""The changes of structure that the search tries, each at one segment or at the node where it starts.

An edit works on `room[:count]`, and returns the new count, or 0 where it plainly can't pay and is not worth a fit.
It leaves the numbers only roughly right.
"""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.tracing.rebuild.curves.least_squares import Problem, point_count
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    ARC,
    CUBIC,
    GAP,
    LINE,
    angle_of,
    around,
    arriving,
    bend,
    chord_of,
    cross,
    leaving,
    length,
    place_at,
    polynomial_of,
    release,
    scaled,
    squared,
    unit,
    velocity_at,
    wrapped,
)

# The first six are in the order of the kinds that they lead to.
MERGE_TO_LINE, MERGE_TO_ARC, MERGE_TO_CUBIC, MAKE_LINE, MAKE_ARC, MAKE_CUBIC = range(6)
SHARPEN, SMOOTHEN, KINK, LEVEL, UNLEVEL, MOVE_TO_EXTREME, SPLIT_AT_EXTREME, SPLIT, ROUND, BLUNT = range(6, 16)
EDIT_COUNT = 16

_RIGHT_ANGLE = math.pi / 2
_LEAST_ERROR_TO_FREE, _LEAST_ERROR_TO_ADD = 2.5, 4.0  # without so much, a constraint stays and no segment is added
_HOPE = 30.0  # an edit that saves numbers is fitted only if a rough estimate of the error that it adds is less
_MOST_SMOOTHED_TURN, _MOST_MERGED_TURN, _LEAST_CORNER_TURN = 0.5, 0.8, 0.25  # radians
_MOST_CORNER_TURN, _LEAST_STEM_PX = 2.8, 0.5  # sides that are more nearly parallel are a stem's, and keep their end
_MOST_CUBIC_TURN, _MOST_ARC_TURN = 2.7, 1.85
_MOST_LEVELLED_SLANT = 0.2  # radians; even the end of a hairline is not levelled from further off
_LEAST_BULGE_PX, _LEAST_BULGE_SHARE = 0.3, 0.03  # a shallower extreme needs no node


@helper
def apply_edit(edit: int, room: Array, count: int, at: int, problem: Problem) -> int:
    path = room[:count]
    segment = path[at]
    if segment.kind == GAP:
        return 0
    if MAKE_LINE <= edit <= MAKE_CUBIC:
        return count if _change_kind(path, at, edit - MAKE_LINE, problem) else 0
    if edit == LEVEL:
        return count if _level(path, at, problem) else 0
    if edit in (MOVE_TO_EXTREME, SPLIT_AT_EXTREME):
        return _split_at_extreme(room, count, at, edit == MOVE_TO_EXTREME, problem)
    if edit == SPLIT:
        is_worth_it = segment.error > _LEAST_ERROR_TO_ADD
        return _split(room, count, at, _worst_place(path, at, problem), problem) if is_worth_it else 0
    # The rest change the node, which at the start of an open path must stay as it is.
    return _edit_node(edit, room, count, at, problem) if path[around(at - 1, count)].kind != GAP else 0


@inlined
def _edit_node(edit: int, room: Array, count: int, at: int, problem: Problem) -> int:
    path, before = room[:count], around(at - 1, count)
    node, previous = path[at], path[before]
    kink = 0.0 if node.smooth else abs(wrapped(leaving(path, at) - arriving(path, before)))
    error = node.error + previous.error
    if edit <= MERGE_TO_CUBIC:
        is_short = min(squared(chord_of(path, at)), squared(chord_of(path, before))) < 4 * problem.reach_px**2
        is_hopeful = count > 2 and (kink < _MOST_MERGED_TURN or is_short) and _may_merge(path, at, edit, problem)
        return _merge(room, count, at, edit) if is_hopeful else 0
    if edit == SHARPEN:
        return _sharpen(room, count, at, problem) if count > 3 and path[around(at + 1, count)].kind != GAP else 0
    if edit == SMOOTHEN and not node.smooth and kink < _MOST_SMOOTHED_TURN and max(node.kind, previous.kind) > LINE:
        node.smooth = True
        return count
    if edit == KINK and node.smooth and error > _LEAST_ERROR_TO_FREE:
        node.smooth, node.heading = False, node.heading if node.kind == LINE else math.nan
        return count
    if edit == UNLEVEL and node.kind == LINE and not math.isnan(node.heading) and node.error > _LEAST_ERROR_TO_FREE:
        node.heading = math.nan
        return count
    is_cut = edit == BLUNT or (edit == ROUND and kink < _MOST_ARC_TURN)
    if is_cut and kink > _LEAST_CORNER_TURN and error > _LEAST_ERROR_TO_ADD:
        return _cut_corner(room, count, at, edit == ROUND, problem)
    return 0


@helper
def _weight_of(path: Array, index: int, problem: Problem) -> float:
    total, size = 0.0, len(problem.weights)
    for step in range(point_count(path, index, size)):
        total += problem.weights[around(path[index].first + step, size)]
    return total


@helper
def _may_merge(path: Array, at: int, kind: int, problem: Problem) -> bool:
    before = around(at - 1, len(path))
    first, second = chord_of(path, before), chord_of(path, at)
    weight = _weight_of(path, before, problem) + _weight_of(path, at, problem)
    chord = first + second
    bulge_squared = cross(first, chord) ** 2 / (squared(chord) + 1e-12)
    if kind == LINE:
        return weight * bulge_squared / 12 < _HOPE and (len(path) > 3 or path[around(at + 1, len(path))].kind != LINE)
    leave, arrive = wrapped(leaving(path, before) - angle_of(chord)), wrapped(arriving(path, at) - angle_of(chord))
    if kind == ARC:
        lopsidedness = weight * squared(chord) * (leave + arrive) ** 2 / 4000
        return abs(leave - arrive) < _MOST_ARC_TURN and lopsidedness < _HOPE and weight * bulge_squared > 5
    return abs(leave) + abs(arrive) < _MOST_CUBIC_TURN and weight * bulge_squared > 5


@helper
def _merge(room: Array, count: int, at: int, kind: int) -> int:
    """Removes the node at `at`, which must not be the first."""
    leave, arrive = leaving(room[:count], at - 1), arriving(room[:count], at)
    heading = room[at].heading if room[at].kind == LINE else math.nan
    for index in range(at, count - 1):
        room[index] = room[index + 1]
    _reshape(room[: count - 1], at - 1, kind, leave, arrive)
    if kind == LINE and abs(wrapped(heading - leaving(room[: count - 1], at - 1))) < 0.02:
        room[at - 1].heading = heading
    return count - 1


@helper
def _reshape(path: Array, index: int, kind: int, leave: float, arrive: float) -> None:
    """And drops what no longer suits the new kind: two lines don't join smoothly, nor is a corner's tangent held."""
    segment, previous, following = path[index], path[around(index - 1, len(path))], path[around(index + 1, len(path))]
    bend(path, index, kind, leave, arrive)
    if kind == LINE:
        segment.smooth &= previous.kind != LINE
        following.smooth &= following.kind != LINE
        if abs(wrapped(segment.heading - leaving(path, index))) > _MOST_LEVELLED_SLANT:
            segment.heading = math.nan
    elif not segment.smooth:
        segment.heading = math.nan


@helper
def _change_kind(path: Array, at: int, kind: int, problem: Problem) -> bool:
    segment = path[at]
    if kind > segment.kind:
        hopeful = segment.error > 1.5 * (kind - segment.kind)
    else:
        turning = _weight_of(path, at, problem) * squared(chord_of(path, at))
        bow, twist = segment.leave - segment.arrive, segment.leave + segment.arrive
        added = turning * (twist**2 / 4000 + (bow**2 / 900 if kind == LINE else 0.0))
        hopeful = kind < segment.kind and added < _HOPE and abs(bow) < _MOST_ARC_TURN
    if hopeful:
        _reshape(path, at, kind, leaving(path, at), arriving(path, at))
    return bool(hopeful)


@helper
def _sharpen(room: Array, count: int, at: int, problem: Problem) -> int:
    """Drops a short segment, and lets its neighbours meet: at a corner, or smoothly if they run the same way."""
    path = room[:count]
    after, chord = around(at + 1, count), chord_of(path, at)
    into, onward = arriving(path, at - 1), leaving(path, after)
    turn, meeting = abs(wrapped(onward - into)), path[at].start + scaled(chord, 0.5)
    if turn > _LEAST_CORNER_TURN:
        along = cross(chord, unit(onward)) / (cross(unit(into), unit(onward)) + 1e-12)
        meeting = path[at].start + scaled(unit(into), along)
    moved = squared(meeting - path[at].start - scaled(chord, 0.5))
    missed = _weight_of(path, at, problem) * (moved / 16 + cross(chord, unit(into)) ** 2 / 50)
    is_stem_end = turn > _MOST_CORNER_TURN and squared(chord) > _LEAST_STEM_PX**2
    if missed > _HOPE or is_stem_end or moved > 9 * (squared(chord) + problem.reach_px**2):
        return 0
    leave, arrive = leaving(path, at - 1), arriving(path, after)
    first = around(path[at].first + point_count(path, at, len(problem.places)) // 2, len(problem.places))
    for index in range(at, count - 1):
        room[index] = room[index + 1]
    path = room[: count - 1]
    node = path[around(at, count - 1)]
    node.start, node.first, node.pin_x, node.pin_y = meeting, first, math.nan, math.nan
    node.smooth = turn <= _LEAST_CORNER_TURN
    _reshape(path, at - 1, path[at - 1].kind, leave, into)
    _reshape(path, around(at, count - 1), node.kind, onward, arrive)
    return count - 1


@helper
def _level(path: Array, at: int, problem: Problem) -> bool:
    """Holds a line, or the tangent at a smooth node between curves, level or upright."""
    segment, direction = path[at], leaving(path, at)
    axis = round(direction / _RIGHT_ANGLE) * _RIGHT_ANGLE
    if not math.isnan(segment.heading) or abs(direction - axis) > _MOST_LEVELLED_SLANT:
        return False
    if segment.kind == LINE:
        if _weight_of(path, at, problem) * squared(chord_of(path, at)) * (direction - axis) ** 2 / 12 > _HOPE:
            return False
    elif not segment.smooth or path[around(at - 1, len(path))].kind == LINE:
        return False
    segment.heading = axis
    return True


@helper
def extreme_of(path: Array, index: int) -> float:
    """The t at which a curve bulges clearly beyond both its ends along an axis, or 0."""
    if path[index].kind == LINE or path[index].kind == GAP:
        return 0.0
    curve, chord = polynomial_of(path, index), chord_of(path, index)
    for axis in (1 + 0j, 1j):
        rising = (curve[1] * axis).real > 0
        if rising != ((velocity_at(curve, 1.0) * axis).real > 0):
            low, high = 0.0, 1.0
            for _ in range(9):
                t = (low + high) / 2
                low, high = (t, high) if rising == ((velocity_at(curve, t) * axis).real > 0) else (low, t)
            offset = ((place_at(curve, low) - curve[0]) * axis).real
            if min(abs(offset), abs(offset - (chord * axis).real)) > _LEAST_BULGE_PX + _LEAST_BULGE_SHARE * length(
                chord
            ):
                return low
    return 0.0


@helper
def _split_at_extreme(room: Array, count: int, at: int, replace_node: bool, problem: Problem) -> int:
    """To `replace_node` is to drop the nearer end of the segment as well."""
    t = extreme_of(room[:count], at)
    dropped = at if t < 0.5 else at + 1
    if t == 0 or (replace_node and (dropped == count or not _is_loose(room[:count], dropped))):
        return 0
    count = _split(room, count, at, t, problem)
    if count == 0:
        return 0
    room[at + 1].heading = round(leaving(room[:count], at + 1) / _RIGHT_ANGLE) * _RIGHT_ANGLE
    return _merge(room, count, dropped + (dropped > at), CUBIC) if replace_node else count


@inlined
def _is_loose(path: Array, index: int) -> bool:
    """Whether a node may slide along the curve."""
    node, previous = path[index], path[around(index - 1, len(path))]
    return bool(node.smooth and math.isnan(node.heading) and LINE < node.kind < GAP and LINE < previous.kind < GAP)


@helper
def _worst_place(path: Array, at: int, problem: Problem) -> float:
    """Where a line misses most. A curve's misses swing to both sides, and it is best cut in the middle."""
    size, chord = len(problem.places), chord_of(path, at)
    total, worst, t = point_count(path, at, size), 0.0, 0.5
    for step in range(1, total - 1 if path[at].kind == LINE else 0):
        point = around(path[at].first + step, size)
        miss = problem.weights[point] * cross(chord, problem.places[point] - path[at].start) ** 2
        if miss > worst:
            worst, t = miss, (step + 0.5) / total
    return t


@helper
def _split(room: Array, count: int, at: int, t: float, problem: Problem) -> int:
    """Into two of the same kind that trace the same curve."""
    path, size = room[:count], len(problem.places)
    points, kind, curve = point_count(path, at, size), path[at].kind, polynomial_of(path, at)
    if points < 2:
        return 0
    for index in range(count, at, -1):
        room[index] = room[index - 1]
    path, node = room[: count + 1], room[at + 1]
    release(node)
    node.start, node.smooth = place_at(curve, t), kind != LINE
    node.first = around(path[at].first + min(max(round(t * points), 1), points - 1), size)
    for index, low, high in ((at, 0.0, t), (at + 1, t, 1.0)):
        out, back = scaled(velocity_at(curve, low), high - low), scaled(velocity_at(curve, high), high - low)
        bend(path, index, kind, angle_of(out), angle_of(back))
        if kind == CUBIC:
            chord = 3 * length(chord_of(path, index)) + 1e-9
            path[index].leave_handle, path[index].arrive_handle = length(out) / chord, length(back) / chord
    return count + 1


@helper
def _cut_corner(room: Array, count: int, at: int, rounded: bool, problem: Problem) -> int:
    """Puts a short arc or line in the place of a corner."""
    path, size = room[:count], len(problem.places)
    corner, first = path[at].start, path[at].first
    nearest = min(squared(problem.places[first] - corner), squared(problem.places[first - 1] - corner))
    missed = cross(unit(leaving(path, at)), problem.places[first] - corner) ** 2 * problem.weights[first]
    missed += cross(unit(arriving(path, at - 1)), problem.places[first - 1] - corner) ** 2 * problem.weights[first - 1]
    if missed < 1 or min(point_count(path, at - 1, size), point_count(path, at, size)) < 2:
        return 0
    setback = min(1.5 * math.sqrt(nearest), length(chord_of(path, at - 1)) / 3, length(chord_of(path, at)) / 3)
    leave, into, onward, arrive = leaving(path, at - 1), arriving(path, at - 1), leaving(path, at), arriving(path, at)
    for index in range(count, at, -1):
        room[index] = room[index - 1]
    path, cut, rest = room[: count + 1], room[at], room[at + 1]
    release(cut)
    cut.start, cut.first, cut.smooth = corner - scaled(unit(into), setback), around(first - 1, size), rounded
    rest.start, rest.first, rest.smooth = corner + scaled(unit(onward), setback), around(first + 1, size), rounded
    rest.pin_x = rest.pin_y = math.nan
    bend(path, at - 1, path[at - 1].kind, leave, into)
    bend(path, at, ARC if rounded else LINE, into, onward)
    bend(path, at + 1, rest.kind, onward, arrive)
    return count + 1
