"""Turns the visible stretches of a threaded polygon into smooth curves, since facets show once a still is enlarged.

The curves cost hardly more bytes than the polygon. Each one's control point is the mirror image of the last one's, so
path data needs only its end. That must hold exactly on the drawing's grid, and so the nodes are rounded here.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.pieces import END_POINT, KIND, LINE, QUADRATIC, X1, X2, Y1, Y2
from inkreel.actors.lib.tracing.outline.points import X, Y, at
from inkreel.actors.lib.tracing.outline.sketch.spline import fit_spline, joint_of, node_after, node_before, place_of
from inkreel.actors.lib.tracing.outline.vectors import Point, between, inner, moved

# A vertex stays a corner if a curve would cut off more than so many radii of its gate, as at the edge of a building.
# Even the narrowest gate counts as this wide, or every bold contour would keep its facets.
_MOST_CUT_RADII, _LEAST_RADIUS_PX = f32(2.5), f32(0.5)
# A side that is longer than this, and so many times its neighbour, is a straight edge. A curve would bow all of it.
_STRAIGHT_EDGE_PX, _STRAIGHT_EDGE_RATIO = f32(16), f32(6)
_HEAD_START = f32(0.8)  # of the cut; a smooth node starts this far outside its vertex, so that the shape doesn't shrink
_RIM_PX = f32(1)  # a nearer vertex may end a line along the rim, which must stay straight
_ZERO, _QUARTER, _HALF, _ONE, _TWO = f32(0), f32(0.25), f32(0.5), f32(1), f32(2)


@helper
def round_polygon(gates: Array, size: Point, scale: int, scratch: Array, pieces: Array) -> None:
    """Rewrites a loop's pieces, which stay as many. `scratch` has a NODE for each, and `size` is the picture's."""
    nodes = scratch[: len(pieces) - 1]
    if len(nodes) < 3 or not _make_nodes(gates, size, pieces, nodes):
        return
    fit_spline(gates, nodes)
    last = _last_node(nodes)
    _put_on_grid(nodes, last, size, f32(scale))
    for row in range(1, len(pieces)):
        i = last + row if last + row < len(nodes) else last + row - len(nodes)
        node = nodes[u64(i)]
        pieces[row, X], pieces[row, Y] = joint_of(node, node_after(nodes, i, 1)) if node.smooth else place_of(node)
        pieces[row, X1], pieces[row, Y1] = pieces[row, X2], pieces[row, Y2] = place_of(node)
        pieces[row, KIND] = QUADRATIC if node.smooth else LINE  # the line to a corner that a curve reached is empty
    pieces[0, X], pieces[0, Y] = at(pieces, len(nodes))


@inlined
def _make_nodes(gates: Array, size: Point, pieces: Array, nodes: Array) -> bool:
    """Makes a node of the end of each line, and returns whether any is smooth."""
    any_smooth = False
    for i in range(len(nodes)):
        node, row, next_row = nodes[i], i + 1, u64(i + 2 if i + 1 < len(nodes) else 1)
        node.first_gate, node.end_gate = i64(pieces[i, END_POINT]) + 1, i64(pieces[row, END_POINT]) + 1
        x, y = vertex = at(pieces, row)
        arriving, leaving = between(at(pieces, i), vertex), between(vertex, at(pieces, next_row))
        arriving_px, leaving_px = (
            np.sqrt(inner(arriving, arriving)) + f32(1e-3),
            np.sqrt(inner(leaving, leaving)) + f32(1e-3),
        )
        outward = moved(moved((_ZERO, _ZERO), arriving, _ONE / arriving_px), leaving, -_ONE / leaving_px)
        turn = np.sqrt(inner(outward, outward)) + f32(1e-6)
        cut_px = _QUARTER * turn * arriving_px * leaving_px / (arriving_px + leaving_px)
        gate, next_gate = gates[u64(node.end_gate - 1)], gates[u64(node.end_gate if node.end_gate < len(gates) else 1)]
        shows = (
            (gate.weight > 0) & (next_gate.weight > 0) & (pieces[row, KIND] == LINE) & (pieces[next_row, KIND] == LINE)
        )
        is_inland = (x > _RIM_PX) & (y > _RIM_PX) & (x < size[0] - _RIM_PX) & (y < size[1] - _RIM_PX)
        is_gentle = cut_px < _MOST_CUT_RADII * max(gate.radius, _LEAST_RADIUS_PX)
        longest_px = max(_STRAIGHT_EDGE_PX, _STRAIGHT_EDGE_RATIO * min(arriving_px, leaving_px))
        node.smooth = smooth = shows & is_inland & is_gentle & (max(arriving_px, leaving_px) < longest_px)
        node.outward_x, node.outward_y = outward = moved((_ZERO, _ZERO), outward, f32(smooth) / turn)
        node.x, node.y = moved(vertex, outward, _HEAD_START * cut_px)
        any_smooth |= smooth
    return any_smooth


@inlined
def _last_node(nodes: Array) -> int:
    """The corner that ends the longest line, since a closing line isn't written. Without corners, any node will do."""
    last, longest = 0, -_ONE
    for i in range(len(nodes)):
        before = node_before(nodes, i)
        dx, dy = between(place_of(before), place_of(nodes[i]))
        length = (min(abs(dx), abs(dy)) + abs(dx) + abs(dy)) * f32(1 - before.smooth)  # a slant takes two numbers
        if not nodes[i].smooth and length > longest:
            last, longest = i, length
    return last


@inlined
def _put_on_grid(nodes: Array, last: int, size: Point, scale: float) -> None:
    """Puts each row of smooth nodes on every second line of the grid, so that their midpoints are on it too."""
    origin, is_in_row = (_ZERO, _ZERO), False
    for step in range(1, len(nodes) + 1):
        node = node_after(nodes, last, step)
        if node.smooth:
            x, y = node.x * scale, node.y * scale
            origin = origin if is_in_row else (np.floor(x + _HALF), np.floor(y + _HALF))
            node.x = _at_even_distance(x, origin[0], size[0] * scale) / scale
            node.y = _at_even_distance(y, origin[1], size[1] * scale) / scale
        is_in_row = node.smooth != 0


@inlined
def _at_even_distance(value: float, origin: float, most: float) -> float:
    """The nearest whole number from 0 to `most` that differs from `origin` by an even one."""
    nearest = origin + _TWO * np.floor((clamp(value, _ZERO, most) - origin) * _HALF + _HALF)
    return nearest + _TWO * f32(nearest < 0) - _TWO * f32(nearest > most)  # type: ignore[no-any-return]
