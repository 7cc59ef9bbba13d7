"""Edges without anti-aliasing: tells upright right angles, which are kept, from stairs, which are smoothed.

A stair is made of treads, which are several sides with one heading, and of risers one side long between them.
"""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.tracing.outline.loops import direction_of
from inkreel.actors.lib.tracing.outline.points import (
    CORNER,
    DENSE,
    EDGE,
    HEADING_BITS,
    ON_GRID,
    ROLE,
    UNMIXED,
    WEIGHT,
    X,
    Y,
    around,
    at,
    flags_of,
)
from inkreel.actors.lib.tracing.outline.vectors import moved

_ARM_SIDES = 3  # a right angle with shorter arms is a step of a stair, unless the arm ends in a like turn
_LEAST_STAIR_SHARE = 0.5  # of an outline's turns; an anti-aliased edge has a few unmixed ones by chance
_STEP_WEIGHT, _TREAD_WEIGHT = 2.4, 3.5  # any heavier, and the path would follow the stairs
_TILT = 0.45  # of the way to a riser's middle; the fit does the rest, and stays closer to the pixels
_LONGEST_TREAD_RATIO = 3  # to the next tread; the rest of a longer one is a level line, and is not tilted


@helper
def settle_stairs(points: Array, closed: bool) -> bool:
    """Moves the point before each right angle onto it, however short its arms, and eases stairs.

    Returns whether the outline is mostly stairs.
    """
    count, turns, unmixed_turns, right_angles = len(points), 0, 0, 0
    for i in range(count if closed else count - 1):
        after = around(i + 1, count, closed)
        both = flags_of(points, i) & flags_of(points, after)
        turn = (flags_of(points, after) - flags_of(points, i)) & HEADING_BITS
        is_turn = (turn != 0) & (both & DENSE != 0)
        is_unmixed = is_turn & (both & UNMIXED != 0)
        turns, unmixed_turns = turns + is_turn, unmixed_turns + is_unmixed
        is_crisp = is_unmixed & (both & ON_GRID != 0)
        if is_crisp and _is_arm(points, closed, i, -1, turn) and _is_arm(points, closed, after, 1, turn):
            axis = Y if _are_square(flags_of(points, i), 0) else X
            points[i, axis], points[i, ROLE] = points[after, axis], CORNER
            right_angles += 1
    if unmixed_turns <= max(_LEAST_STAIR_SHARE * turns, right_angles):
        return False
    _tilt_treads(points, closed)
    for i in range(count):
        before, flags, after = _flags(points, closed, i - 1), flags_of(points, i), _flags(points, closed, i + 1)
        at_step = _are_square(before, flags) | _are_square(flags, after)
        points[i, WEIGHT] = min(points[i, WEIGHT], _STEP_WEIGHT if at_step else _TREAD_WEIGHT)
    return True


@inlined
def _flags(points: Array, closed: bool, i: int) -> int:
    return flags_of(points, around(i, len(points), closed))


@inlined
def _are_square(flags: int, other: int) -> bool:
    """Whether two headings are at a right angle."""
    return (flags ^ other) & 1 != 0


@helper
def _is_arm(points: Array, closed: bool, start: int, sign: int, turn: int) -> bool:
    """Whether the sides from `start` on run straight for long enough, or until they make the same `turn` again."""
    heading = flags_of(points, start) & HEADING_BITS
    for taken in range(1, _ARM_SIDES + 1):
        flags = _flags(points, closed, start + sign * taken)
        if not flags & DENSE:
            return taken > 1
        if flags & HEADING_BITS != heading:
            return ((flags & HEADING_BITS) - heading) * sign & HEADING_BITS == turn or taken == _ARM_SIDES
        if not flags & ON_GRID:
            return False
    return True


@inlined
def _tread_sides(points: Array, closed: bool, riser: int, sign: int) -> int:
    """The length of the tread before a riser, for a `sign` of -1, or after it, for 1."""
    wanted, length = _flags(points, closed, riser + sign) & (DENSE | HEADING_BITS), 0
    while length < len(points) - 1 and wanted & DENSE:
        i = around(riser + sign * (length + 1), len(points), closed)
        if flags_of(points, i) & (DENSE | HEADING_BITS) != wanted or points[i, ROLE] != EDGE:
            break
        length += 1
    return length


@helper
def _tilt_treads(points: Array, closed: bool) -> None:
    """The true edge passes through the middle of each riser, so the treads on either side are tilted towards that."""
    for i in range(len(points)):
        before, flags, after = _flags(points, closed, i - 1), flags_of(points, i), _flags(points, closed, i + 1)
        if flags & DENSE and _are_square(before, flags) and (before ^ after) & HEADING_BITS == 0:
            back, on = _tread_sides(points, closed, i, -1), _tread_sides(points, closed, i, 1)
            back, on = min(back, _LONGEST_TREAD_RATIO * on), min(on, _LONGEST_TREAD_RATIO * back)
            for sign, length in ((-1, back), (1, on)):
                for k in range(length // 2):
                    row = around(i + sign * (k + 1), len(points), closed)
                    shift = sign * ((k + 0.5) / length - 0.5) * _TILT
                    points[row, X], points[row, Y] = moved(at(points, row), direction_of(flags & HEADING_BITS), shift)
