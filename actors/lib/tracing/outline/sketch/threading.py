"""Passes a polygon through a loop's gates, making each line as long as it can be.

This is the cone-intersection method: seen from a line's start, each gate leaves a range of slopes open, and the line
ends before the gate that would leave none. Each lane goes through a queue of loops, and all pass one gate in each step.
"""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.jit.lanes import (
    LANES,
    Lanes,
    Quads,
    clamped,
    everywhere,
    greater,
    lesser,
    put_lanes,
    quads_at,
    root,
    where,
)
from inkreel.actors.lib.tracing.outline.pieces import END_POINT, HIDDEN_LINE, KIND, LINE, MOVE
from inkreel.actors.lib.tracing.outline.points import X, Y
from inkreel.actors.lib.tracing.outline.vectors import Point, between, cross, inner, moved, to_right

_STEEPEST_SLOPE = 1.5  # against the way to the first gates; slopes describe wider angles badly
_NEAREST = 0.2  # a gate beside or behind the start counts as this far ahead, which keeps its slopes finite
_BACKTRACK_RADII = 1.25  # a gate further behind the furthest one means that the loop has doubled back
_LEAST_PULL = 125.0  # added to each gate's weight, so that hidden gates centre a line too
_FAR = 1e9
_NO_VERTEX = -1.0  # in place of an x


class _Frame(NamedTuple):
    """Where a line starts, and the way that its slopes count from. Distances in it are multiplied by `scale`."""

    start: Point
    axis: Point
    scale: Lanes  # the axis's length


class _Cone(NamedTuple):
    """What the gates that a line has passed ask of it."""

    least: Lanes  # slope
    most: Lanes
    furthest: Lanes
    reach: Lanes  # how far along the axis the last gate lies
    moment: Lanes  # over `mass`, the slope that fits the gates' centres by least squares
    mass: Lanes


@inlined
def centre_of(gates: Array, i: int) -> Point:
    return gates[u64(i)].x, gates[u64(i)].y


@inlined
def close_gates(gates: Array, size: Point) -> None:
    """Makes a loop's last gate, which is spare, lead back to the start. No other gate has a radius of zero."""
    home = gates[len(gates) - 1]
    home.x, home.y = clamp(gates[0].x, f32(0), size[0]), clamp(gates[0].y, f32(0), size[1])
    home.radius, home.weight = 0, gates[0].weight


@helper
def find_vertices(gates: Array, firsts: Lanes, steps: int, size: Point, vertices: Array) -> None:
    """Takes each lane through so many `steps` of the table of `gates`, from a loop's first one on.

    Item `step * LANES + lane` of the rows X and Y of `vertices` becomes the vertex before that gate, if there is one.
    """
    zero, last = everywhere(0.0), len(gates) - 1
    frame, cone = _Frame((zero, zero), (zero, zero), zero), _Cone(zero, zero, zero, zero, zero, zero)
    before, gate = (zero, zero, zero, zero), quads_at(gates, lesser(firsts, last))
    has_one_gate = starts_loop = everywhere(True)
    for step in range(steps):
        after = quads_at(gates, lesser(firsts + (step + 1), last))
        longer, is_blocked = _narrowed(frame, cone, gate)
        ends = is_blocked | starts_loop
        x, y = _where_point(has_one_gate | starts_loop, (before[0], before[1]), _end_of(frame, cone))
        vertex = clamped(x, 0, size[0]), clamped(y, 0, size[1])
        put_lanes(vertices[X], step * LANES, where(ends, vertex[0], _NO_VERTEX))
        put_lanes(vertices[Y], step * LANES, vertex[1])
        # A new line passes its first gate in any case.
        axis = moved(between(vertex, (gate[0], gate[1])), between(vertex, (after[0], after[1])), 1.0)
        fresh = _Frame(vertex, axis, root(inner(axis, axis) + 1e-6))
        wide = _Cone(zero - _STEEPEST_SLOPE, zero + _STEEPEST_SLOPE, zero - _FAR, zero, zero, zero + 1e-3)
        frame, cone = _where_frame(ends, fresh, frame), _where_cone(ends, _narrowed(fresh, wide, gate)[0], longer)
        has_one_gate, starts_loop, before, gate = ends, before[2] == 0, gate, after


@inlined
def _narrowed(frame: _Frame, cone: _Cone, gate: Quads) -> tuple[_Cone, Lanes]:
    """The cone once the line has passed one more gate, and whether it can't."""
    x, y, radius, weight = gate
    offset, radius = between(frame.start, (x, y)), radius * frame.scale
    along, aside = inner(frame.axis, offset), cross(frame.axis, offset)
    per_along, slack, pull = 1 / greater(along, _NEAREST), radius * _BACKTRACK_RADII, (weight + _LEAST_PULL) * along
    least, most = greater((aside - radius) * per_along, cone.least), lesser((aside + radius) * per_along, cone.most)
    furthest = greater(along - slack, cone.furthest)
    narrower = _Cone(least, most, furthest, along, cone.moment + pull * aside, cone.mass + pull * along)
    return narrower, (least > most) | (along + slack < cone.furthest)


@inlined
def _end_of(frame: _Frame, cone: _Cone) -> Point:
    """Among the slopes that are open, a line takes the nearest to the one that fits best."""
    way = moved(frame.axis, to_right(frame.axis), clamped(cone.moment / cone.mass, cone.least, cone.most))
    return moved(frame.start, way, cone.reach / (frame.scale * frame.scale))


@inlined
def _where_point(mask: Lanes, a: Point, b: Point) -> Point:
    return where(mask, a[0], b[0]), where(mask, a[1], b[1])


@inlined
def _where_frame(mask: Lanes, a: _Frame, b: _Frame) -> _Frame:
    return _Frame(
        _where_point(mask, a.start, b.start), _where_point(mask, a.axis, b.axis), where(mask, a.scale, b.scale)
    )


@inlined
def _where_cone(mask: Lanes, a: _Cone, b: _Cone) -> _Cone:
    least, most = where(mask, a.least, b.least), where(mask, a.most, b.most)
    furthest, reach = where(mask, a.furthest, b.furthest), where(mask, a.reach, b.reach)
    return _Cone(least, most, furthest, reach, where(mask, a.moment, b.moment), where(mask, a.mass, b.mass))


@inlined
def add_polygon(gates: Array, vertices: Array, item: int, pieces: Array, used: int) -> int:
    """Adds the polygon of a loop whose first gate has that `item` in `vertices`. Returns the new count of pieces."""
    first = used
    for i in range(1, len(gates)):
        row, x = u64(used), vertices[X, u64(item + i * LANES)]
        pieces[row, X], pieces[row, Y] = x, vertices[Y, u64(item + i * LANES)]
        pieces[row, KIND], pieces[row, END_POINT] = LINE, i - 1
        used += x >= 0
    pieces[used, X], pieces[used, Y] = centre_of(gates, len(gates) - 1)
    pieces[first, KIND], pieces[used, KIND], pieces[used, END_POINT] = MOVE, LINE, len(gates) - 1
    return used + 1


@inlined
def mark_hidden_lines(gates: Array, pieces: Array) -> None:
    for row in range(1, len(pieces)):
        hidden = True
        for i in range(int(pieces[row - 1, END_POINT]), int(pieces[row, END_POINT]) + 1):
            hidden &= gates[u64(i)].weight == 0
        pieces[row, KIND] = HIDDEN_LINE if hidden else LINE
