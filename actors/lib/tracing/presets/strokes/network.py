"""Clears a skeleton of what thinning invents: spurs at corners, and a crossing split into two forks."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import count, pairwise

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.presets.strokes.gauging import RADIUS
from inkreel.actors.lib.tracing.presets.strokes.skeleton import Chains

_SPUR_RADII, _SPUR_PX = 0.8, 1.0  # how far a branch must stand out of the stroke that it leaves
_BRIDGE_RADII = 1.5  # of both forks together; two forks that lie closer are one crossing
_MOST_ARMS = 14  # at one node; without a limit, dense hatching would collapse into a single star
# A node is a corner if the chord between its arms, this far out, is less than this share of the way through the node.
_CORNER_SPAN_RADII, _CORNER_SPAN_PX, _CORNER_CHORD_SHARE = 5, 4, 0.88
_SHORTEST_LOOP_PX, _LONGEST_LOOP_RADII = 8, 10  # a longer loop keeps its shape without its short side
# A spur is a cusp if it is no longer than the first, and both arms run into it at less than this cosine.
_LONGEST_CUSP_RADII, _CUSP_COSINE = 2.5, -0.35
_BEND_SHARE = 0.12  # of its span; an arm that strays less from its chord is straight
_SAMPLE_SPACING_PX = 1.1  # on average, since some steps are diagonal
_LONGEST_JOIN = 16_384  # samples; each join copies them


@dataclass(eq=False)
class Node:
    """An end or a junction."""

    place: Array
    radius: float
    arms: list["Arm"] = field(default_factory=list)
    pinned: bool = False  # its place is final

    @property
    def is_corner(self) -> bool:
        """Of a node with two arms: whether both are long, and meet at an angle."""
        span = round(_CORNER_SPAN_RADII * self.radius) + _CORNER_SPAN_PX
        if min(len(arm.samples) for arm in self.arms) <= span:
            return False
        ahead, behind = (arm.samples[span // 2, :RADIUS] for arm in self.arms)
        return math.dist(ahead, behind) < _CORNER_CHORD_SHARE * (
            math.dist(ahead, self.place) + math.dist(behind, self.place)
        )


class Arm:
    """A chain as seen from one of its ends."""

    back: "Arm"  # from its other end
    onward: "Arm | None" = None  # where the stroke goes on, across the node

    def __init__(self, samples: Array, node: Node) -> None:
        self.samples, self.node = samples, node
        node.arms.append(self)

    @property
    def length(self) -> float:
        return _SAMPLE_SPACING_PX * (len(self.samples) - 1)

    def remove(self) -> None:
        self.node.arms.remove(self)
        self.back.node.arms.remove(self.back)


def nodes_of(chains: Chains, samples: Array, slack: float, check: Check) -> list[Node]:
    """Joins the chains into a graph, and cleans that up."""
    by_pixel: dict[bytes, Node] = {}
    for first, end in pairwise(chains.firsts.tolist()):
        check()
        start, stop = (
            by_pixel.setdefault(chains.pixels[i].tobytes(), Node(samples[i, :RADIUS], samples[i, RADIUS]))
            for i in (first, end - 1)
        )
        connect(samples[first:end], start, stop)
    nodes = list(by_pixel.values())
    _prune(nodes, slack, check)
    for bridge in sorted((arm for node in nodes for arm in node.arms), key=lambda arm: len(arm.samples)):
        check()
        _contract(bridge)
    return [node for node in nodes if node.arms]


def connect(samples: Array, start: Node, stop: Node) -> tuple[Arm, Arm]:
    out, back = Arm(samples, start), Arm(samples[::-1], stop)
    out.back, back.back = back, out
    return out, back


def _prune(nodes: list[Node], slack: float, check: Check) -> None:
    """Removes spurs, the least first. A real branch then grows longer with each whisker taken from it."""
    spurs, serials = list[tuple[float, int, Arm]](), count()

    def consider(arms: Iterable[Arm]) -> None:
        for arm in arms:
            standing_out = arm.length + arm.back.node.radius - arm.node.radius
            if len(arm.back.node.arms) == 1 and standing_out < _SPUR_RADII * arm.node.radius + _SPUR_PX * slack:
                heappush(spurs, (standing_out, next(serials), arm))

    consider(arm for node in nodes for arm in node.arms)
    while spurs:
        check()
        arm = heappop(spurs)[2]
        if len(arm.node.arms) > 2 and arm in arm.node.arms and not is_cusp(arm):
            arm.remove()
            consider(_pass_through(arm.node))


def is_cusp(spur: Arm) -> bool:
    """Two arcs that meet at a point, as in a coil or an m, run together for the last of the way."""
    node, span = spur.node, round(1.5 * spur.node.radius) + 2
    others = [arm for arm in node.arms if arm is not spur]
    if len(others) != 2 or not 1 <= spur.length / node.radius <= _LONGEST_CUSP_RADII:
        return False
    if min(len(arm.samples) for arm in others) <= 2 * span:
        return False
    out = complex(*(spur.samples[-1, :RADIUS] - node.place))
    ways = [complex(*(arm.samples[span, :RADIUS] - node.place)) for arm in others]
    run_into_it = all((way * out.conjugate()).real < _CUSP_COSINE * abs(way * out) for way in ways)
    return run_into_it and any(_bends(arm, span) for arm in others)


def _bends(arm: Arm, span: int) -> bool:
    """Straight arms make a plain corner, which needs no spur."""
    start, middle, end = arm.samples[[0, span, 2 * span], :RADIUS]
    return math.dist(middle, (start + end) / 2) > _BEND_SHARE * span


def _pass_through(node: Node) -> tuple[Arm, ...]:
    """Joins the chains at what is no longer a junction, unless it is a corner."""
    if len(node.arms) != 2 or node.arms[0].back is node.arms[1]:
        return ()
    a, b = node.arms
    if node.is_corner or len(a.samples) + len(b.samples) > _LONGEST_JOIN:
        return ()
    a.remove()
    b.remove()
    return connect(np.concatenate([a.back.samples, b.samples[1:]]), a.back.node, b.back.node)


def rings_a_hole(bridge: Arm) -> bool:
    """Whether it is a small loop, or one side of one. Thinning's own loops are too short to go round any paper."""
    others = [arm.length for arm in bridge.node.arms if arm.back.node is bridge.back.node and arm is not bridge]
    return bool(others) and _SHORTEST_LOOP_PX < bridge.length + min(others) < _LONGEST_LOOP_RADII * bridge.node.radius


def _contract(bridge: Arm) -> None:
    """Makes one junction of the two at the ends of a short arm."""
    near, far = bridge.node, bridge.back.node
    if bridge not in near.arms or min(len(near.arms), len(far.arms)) < 3:
        return
    longest = _BRIDGE_RADII * (near.radius + far.radius)
    crowded = near is not far and len(near.arms) + len(far.arms) > _MOST_ARMS
    if crowded or max(bridge.length, math.dist(near.place, far.place)) > longest:
        return
    if rings_a_hole(bridge):
        return
    bridge.remove()
    if near is not far:
        near.place = np.average([near.place, far.place], axis=0, weights=[len(near.arms), len(far.arms)])
        near.radius = max(near.radius, far.radius)
        for arm in far.arms:
            arm.node = near
        near.arms, far.arms = near.arms + far.arms, []
