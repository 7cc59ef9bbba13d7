"""Fits a quadratic B-spline to a loop's gates, with the vertices of the loop's polygon as its nodes.

A smooth node is the control point of one quadratic, which runs from the middle of the polygon's side before it to the
middle of the side after. If a neighbouring node is a corner, the curve runs all the way to that. Each smooth node may
move outward or inward, and those shifts are found together by least squares. The system is banded, since a curve
depends on three nodes only, and a few Gauss–Seidel sweeps solve it.
"""

from typing import Any

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.sketch.threading import centre_of
from inkreel.actors.lib.tracing.outline.vectors import Point, Vector, between, cross, inner, moved

NODE = np.dtype(
    [
        *((name, np.float32) for name in ("x", "y", "outward_x", "outward_y", "shift")),
        # Its row of the normal equations: the factors of its own shift and of the next two, and the right-hand side.
        *((name, np.float32) for name in ("on_own", "on_next", "on_second", "pull")),
        # The gates along the side that leads to it, and 1 if it is smooth or 0 if it is a corner.
        *((name, np.int32) for name in ("first_gate", "end_gate", "smooth")),
    ]
)
Node = Any  # a record of NODE

_STIFFNESS = f32(20)  # a squared contrast that holds each node in place, for where its gates are few or hidden
_MOST_SHIFT_PX = f32(3)  # a node that wants more is fitting noise at a tip
_SWEEPS = 3
_LEAST_SPEED_SQUARED = f32(0.05)  # keeps a Newton step short at a cusp
_ZERO, _HALF, _ONE, _TWO = f32(0), f32(0.5), f32(1), f32(2)


@inlined
def place_of(node: Node) -> Point:
    return node.x, node.y


@inlined
def node_before(nodes: Array, i: int) -> Node:
    return nodes[u64(i - 1 if i else len(nodes) - 1)]


@inlined
def node_after(nodes: Array, i: int, steps: int) -> Node:
    return nodes[u64(i + steps if i + steps < len(nodes) else i + steps - len(nodes))]


@inlined
def joint_of(node: Node, neighbour: Node) -> Point:
    """Where a smooth node's curve ends, on the way to a neighbour."""
    return moved(place_of(neighbour), between(place_of(neighbour), place_of(node)), _HALF * f32(neighbour.smooth))


@helper
def fit_spline(gates: Array, nodes: Array) -> None:
    """Moves the smooth nodes, of a loop of at least three, so that their curves pass nearest to the visible gates."""
    for i in range(len(nodes)):
        node = nodes[i]
        node.on_own, node.on_next, node.on_second, node.pull, node.shift = _STIFFNESS, _ZERO, _ZERO, _ZERO, _ZERO
    for i in range(len(nodes)):
        if nodes[i].smooth:
            _add_curve(gates, node_before(nodes, i), nodes[i], node_after(nodes, i, 1))
    for _ in range(_SWEEPS):
        second_last, last, node, following = nodes[len(nodes) - 2], nodes[len(nodes) - 1], nodes[0], nodes[1]
        for i in range(len(nodes)):
            second = node_after(nodes, i, 2)
            ahead = node.on_next * following.shift + node.on_second * second.shift
            behind = last.on_next * last.shift + second_last.on_second * second_last.shift
            node.shift = clamp((node.pull - ahead - behind) / node.on_own, -_MOST_SHIFT_PX, _MOST_SHIFT_PX)
            second_last, last, node, following = last, node, following, second
    for i in range(len(nodes)):
        node = nodes[i]
        node.x, node.y = moved(place_of(node), _outward(node), node.shift)


@inlined
def _outward(node: Node) -> Vector:
    return node.outward_x, node.outward_y


@inlined
def _miss_at(lead: Vector, tail: Vector, target: Vector, t: float) -> tuple[Vector, Vector]:
    """The way from a quadratic at t to a target, and half of its velocity there.

    `lead` goes from its start to its control point, and `tail` and `target` go on from that.
    """
    s = _ONE - t
    return moved(moved(target, lead, s * s), tail, -t * t), moved(moved((_ZERO, _ZERO), lead, s), tail, t)


@inlined
def _add_curve(gates: Array, before: Node, node: Node, after: Node) -> None:
    """Adds the distances across one curve to its gates, weighted by their squared contrast, to the normal equations."""
    lead, tail = between(joint_of(node, before), place_of(node)), between(place_of(node), joint_of(node, after))
    lead_squared, tail_squared = inner(lead, lead), inner(tail, tail)
    lead_px = np.sqrt(lead_squared) + f32(1e-3)
    length_px = lead_px + np.sqrt(tail_squared)
    first = node.first_gate + (node.end_gate - node.first_gate >> 1) * before.smooth
    count = node.end_gate - first + (after.end_gate - after.first_gate >> after.smooth)
    bb = bn = ba = nn = na = aa = pull_before = pull = pull_after = _ZERO  # b, n and a stand for the three nodes
    for k in range(count):
        i = first + k if first + k < len(gates) else first + k - len(gates) + 1  # the last gate repeats the first
        target = between(place_of(node), centre_of(gates, i))
        # The first guess takes the gates as evenly spaced, and the speed as changing evenly. A Newton step follows.
        share = f32(k + 1) / f32(count)
        t = share * length_px / (lead_px + np.sqrt(lead_squared * (_ONE - share) + tail_squared * share))
        miss, velocity = _miss_at(lead, tail, target, t)
        t = clamp(t + _HALF * inner(miss, velocity) / (inner(velocity, velocity) + _LEAST_SPEED_SQUARED), _ZERO, _ONE)
        miss, velocity = _miss_at(lead, tail, target, t)
        of_before, of_after = _HALF * f32(before.smooth) * (_ONE - t) * (_ONE - t), _HALF * f32(after.smooth) * t * t
        b, a = of_before * cross(velocity, _outward(before)), of_after * cross(velocity, _outward(after))
        n = (_TWO * (_ONE - t) * t + of_before + of_after) * cross(velocity, _outward(node))
        weight, aside = gates[u64(i)].weight / (inner(velocity, velocity) + f32(1e-3)), cross(velocity, miss)
        wb, wn, wa = weight * b, weight * n, weight * a
        bb, bn, ba, nn, na, aa = bb + wb * b, bn + wb * n, ba + wb * a, nn + wn * n, na + wn * a, aa + wa * a
        pull_before, pull, pull_after = pull_before + wb * aside, pull + wn * aside, pull_after + wa * aside
    before.on_own, before.on_next, before.on_second = before.on_own + bb, before.on_next + bn, before.on_second + ba
    node.on_own, node.on_next, after.on_own = node.on_own + nn, node.on_next + na, after.on_own + aa
    before.pull, node.pull, after.pull = before.pull + pull_before, node.pull + pull, after.pull + pull_after
