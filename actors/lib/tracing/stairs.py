"""Edges without anti-aliasing: tells upright right angles, which are kept, from stairs, which are smoothed."""

from inkreel.actors.lib.tracing.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.tracing.edges import DENSE, ON_GRID, UNMIXED
from inkreel.actors.lib.tracing.points import CORNER, MARK, ROLE, WEIGHT, X, Y, around

_STAIR_WEIGHT = 2.0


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


@helper
def settle_stairs(points: Array, closed: bool) -> None:
    """Moves the point before each right angle onto it, however short its arms, and loosens the fit of stairs."""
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
    if stairs > 0.5 * turns and stairs > squares:
        for i in range(count):
            points[i, WEIGHT] = min(points[i, WEIGHT], _STAIR_WEIGHT)
