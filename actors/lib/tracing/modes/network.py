"""Clears a skeleton of what thinning invents: spurs at corners, and a crossing split into two forks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from inkreel.actors.lib.tracing.compiled import Array, Check
from inkreel.actors.lib.tracing.modes.gauging import RADIUS
from inkreel.actors.lib.tracing.modes.skeleton import Chains

_SPUR_RADII, _SPUR_PX = 0.8, 1.0  # how far a branch must stand out of the stroke that it leaves
_BRIDGE_RADII = 1.5  # of both forks together
_MOST_ARMS = 14


@dataclass(eq=False)
class Node:
    """An end or a junction."""

    place: Array
    radius: float
    arms: list["Arm"] = field(default_factory=list)
    pinned: bool = False  # its place is final


class Arm:
    """A chain as seen from one of its ends."""

    back: "Arm"  # from its other end
    onward: "Arm | None" = None  # where the stroke goes on, across the node

    def __init__(self, samples: Array, node: Node) -> None:
        self.samples, self.node = samples, node
        node.arms.append(self)

    @property
    def length(self) -> float:
        return 1.1 * (len(self.samples) - 1)  # some steps are diagonal

    def remove(self) -> None:
        self.node.arms.remove(self)
        self.back.node.arms.remove(self.back)


def nodes_of(chains: Chains, samples: Array, slack: float, check: Check) -> list[Node]:
    by_pixel: dict[bytes, Node] = {}
    for first, end in pairwise(chains.firsts.tolist()):
        check()
        start, stop = (
            by_pixel.setdefault(chains.pixels[i].tobytes(), Node(samples[i, :RADIUS], samples[i, RADIUS]))
            for i in (first, end - 1)
        )
        _connect(samples[first:end], start, stop)
    nodes = list(by_pixel.values())
    for _ in range(2):  # a forked end leaves a spur of its own
        for spur in [spur for node in nodes for spur in _spurs(node, slack)]:
            spur.remove()
        check()
        for node in nodes:
            _pass_through(node)
    for bridge in sorted((arm for node in nodes for arm in node.arms), key=lambda arm: len(arm.samples)):
        check()
        _contract(bridge)
    return [node for node in nodes if node.arms]


def _connect(samples: Array, start: Node, stop: Node) -> None:
    out, back = Arm(samples, start), Arm(samples[::-1], stop)
    out.back, back.back = back, out


def _spurs(node: Node, slack: float) -> Iterator[Arm]:
    """At least one arm stays, so that a blot still leaves a dot."""
    if len(node.arms) > 2:
        for arm in sorted(node.arms, key=lambda arm: arm.length)[:-1]:
            standing_out = arm.length + arm.back.node.radius - node.radius
            if len(arm.back.node.arms) == 1 and standing_out < _SPUR_RADII * node.radius + _SPUR_PX * slack:
                yield arm


def _pass_through(node: Node) -> None:
    """Short chains on either side of what is no longer a junction become one."""
    if len(node.arms) == 2 and node.arms[0].back is not node.arms[1]:
        a, b = node.arms
        if min(a.length, b.length) < 6 * node.radius + 4 and len(a.samples) + len(b.samples) < 4096:
            a.remove()
            b.remove()
            _connect(np.concatenate([a.back.samples, b.samples[1:]]), a.back.node, b.back.node)


def _contract(bridge: Arm) -> None:
    near, far = bridge.node, bridge.back.node
    if bridge not in near.arms or min(len(near.arms), len(far.arms)) < 3:
        return
    longest = _BRIDGE_RADII * (near.radius + far.radius)
    crowded = near is not far and len(near.arms) + len(far.arms) > _MOST_ARMS
    if crowded or max(bridge.length, math.dist(near.place, far.place)) > longest:
        return
    bridge.remove()
    if near is not far:
        near.place = np.average([near.place, far.place], axis=0, weights=[len(near.arms), len(far.arms)])
        near.radius = max(near.radius, far.radius)
        for arm in far.arms:
            arm.node = near
        near.arms, far.arms = near.arms + far.arms, []
