"""Edges without anti-aliasing: tells upright right angles, which are kept, from stairs, which are smoothed."""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.tracing.outline.loops import way_of
from inkreel.actors.lib.tracing.outline.points import CORNER, EDGE, MARK, ROLE, WEIGHT, X, Y, around, at, moved
from inkreel.actors.lib.tracing.outline.subpixel import DENSE, ON_GRID, UNMIXED

_STEP_WEIGHT, _TREAD_WEIGHT = 2.4, 3.5
_TILT = 0.45  # of the way to a step's middle; the fit does the rest, and stays closer to the pixels
_LONGER_TREAD = 3  # a tread is tilted for no longer than this many times the next one


@inlined
def _mark(points: Array, i: int) -> int:
    return int(points[u64(i), MARK])


@helper
def _is_arm(points: Array, closed: bool, start: int, way: int, turn: int) -> bool:
    """Whether the sides from `start` on run level for three pixels, or until they turn the same way again."""
    heading = _mark(points, start) & 3
    for taken in range(1, 4):
        mark = _mark(points, around(start + way * taken, len(points), closed))
        if not mark & DENSE:
            return taken > 1
        if mark & 3 != heading:
            return ((mark & 3) - heading) * way & 3 == turn or taken == 3
        if not mark & ON_GRID:
            return False
    return True


@inlined
def _tread(points: Array, closed: bool, riser: int, way: int) -> int:
    """How many sides in a row have one heading, from the one beside a riser."""
    heading, length = _mark(points, around(riser + way, len(points), closed)) & (DENSE | 3), 0
    while length < len(points) - 1 and heading & DENSE:
        i = around(riser + way * (length + 1), len(points), closed)
        if _mark(points, i) & (DENSE | 3) != heading or points[i, ROLE] != EDGE:
            break
        length += 1
    return length


@helper
def _slope_treads(points: Array, closed: bool) -> None:
    """The true edge passes through the middle of each step, so the treads on either side are tilted towards it."""
    count = len(points)
    for i in range(count):
        mark, before = _mark(points, i), _mark(points, around(i - 1, count, closed))
        if mark & DENSE and (mark ^ before) & 1 and (before ^ _mark(points, around(i + 1, count, closed))) & 3 == 0:
            back, on = _tread(points, closed, i, -1), _tread(points, closed, i, 1)
            for way, length in ((-1, min(back, _LONGER_TREAD * on)), (1, min(on, _LONGER_TREAD * back))):
                for k in range(length // 2):
                    row = around(i + way * (k + 1), count, closed)
                    shift = way * ((k + 0.5) / length - 0.5) * _TILT
                    points[row, X], points[row, Y] = moved(at(points, row), way_of(mark & 3), shift)


@helper
def settle_stairs(points: Array, closed: bool) -> bool:
    """Moves the point before each right angle onto it, however short its arms, and eases stairs.

    Returns whether the outline is mostly stairs.
    """
    count, turns, stairs, squares = len(points), 0, 0, 0
    for i in range(count if closed else count - 1):
        after = around(i + 1, count, closed)
        both, turn = _mark(points, i) & _mark(points, after), (_mark(points, after) - _mark(points, i)) & 3
        turning = (turn != 0) & (both & DENSE != 0)
        turns, stairs = turns + turning, stairs + (turning & (both & UNMIXED != 0))
        crisp = turning & (both & ON_GRID != 0) & (both & UNMIXED != 0)
        if crisp and _is_arm(points, closed, i, -1, turn) and _is_arm(points, closed, after, 1, turn):
            axis = Y if _mark(points, i) & 1 else X
            points[i, axis], points[i, ROLE] = points[after, axis], CORNER
            squares += 1
    if stairs <= max(0.5 * turns, squares):
        return False
    _slope_treads(points, closed)
    for i in range(count):
        beside = _mark(points, around(i - 1, count, closed)), _mark(points, around(i + 1, count, closed))
        at_step = ((beside[0] ^ _mark(points, i)) | (beside[1] ^ _mark(points, i))) & 1
        points[i, WEIGHT] = min(points[i, WEIGHT], _STEP_WEIGHT if at_step else _TREAD_WEIGHT)
    return True
