"""From a network of chains to the strokes of a pen, which run straight on through junctions."""

import math
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.presets.strokes.gauging import RADIUS, reach
from inkreel.actors.lib.tracing.presets.strokes.network import Arm, Node, connect, is_cusp, rings_a_hole

# Between two arms: below the first, the pen can run from one into the other, and below the second it needs no bend.
_SMOOTH_COSINE, _STRAIGHT_COSINE = -0.5, -0.95
_LONGEST_RETRACE_RADII = 24  # a longer stem is drawn once, since twice the ink would show
_SMALL_LOOP_PARTS = 10  # a blot takes at most one such part of a small loop, or nothing of its curve would be left

# The blot around a node is where the skeleton is bent by it. It reaches so many radii, and less at a mere corner.
_BLOT_RADII, _CORNER_BLOT_SHARE = 1.2, 0.7
_SPAN_RADII, _SPAN_PX = 1.5, 3  # beyond it, an arm's direction is averaged over spans of this length
_GENTLE_BEND_RADIANS = 0.35  # from one span to the next; a sharper bend is not taken to go on through the blot
_TIP_REACH_RADII, _TIP_REACH_PX = 4, 4.0  # how far past the skeleton's end the ink's end is looked for

# A Y is a sharp V if its stem points away from both branches, and is as short as the V's sides would run together.
_STEM_COSINE, _STEM_RADII = -0.85, 1.5
_CROSSING_DAMPING = 0.05  # keeps a junction of nearly parallel arms from sliding along them

# A stroke is split where its width changes by this ratio and this much more, into stretches of at least this length.
_ONE_PEN_RATIO, _ONE_PEN_PX, _SHORTEST_STRETCH_PX = 1.8, 0.2, 6
_DEEPEST_SPLIT = 4


class Stroke(NamedTuple):
    places: Array  # about a pixel apart; a closed stroke does not repeat its first
    width: float
    closed: bool


class _Lead(NamedTuple):
    """How an arm leaves its node, judged from beyond the node's blot."""

    skipped: int  # how many samples lie in the blot
    place: Array
    way: Array
    radius: float


def strokes_of(nodes: list[Node], cover: Array, check: Check) -> Iterator[Stroke]:
    """Places each node, pairs the arms that run on through it, and then follows the pairs."""
    leads: dict[Arm, _Lead] = {}
    for node in nodes:
        check()
        _sharpen_fork(node, cover)
    for node in nodes:
        check()
        if len(node.arms) == 2 and not (node.pinned or node.is_corner):
            leads |= {arm: _Lead(0, node.place, np.zeros(2), node.radius) for arm in node.arms}
            node.arms[0].onward, node.arms[1].onward = reversed(node.arms)
            continue
        leads.update(here := {arm: _lead(arm) for arm in node.arms})
        if len(here) == 1:
            node.place = _tip(node, here[node.arms[0]], cover)
        elif here:
            node.place = (
                node.place if node.pinned or any(map(rings_a_hole, here)) else _crossing(node, list(here.values()))
            )
    _retrace_stems(leads)
    for node in nodes:
        check()
        _pair({arm: leads[arm] for arm in node.arms if not arm.onward})
    drawn = set[Arm]()
    for start in sorted(leads, key=lambda arm: arm.onward is not None):
        check()
        stretches = []
        arm: Arm | None = start
        while arm and arm not in drawn:
            drawn |= {arm, arm.back}
            stretches.append(_stretch(arm, leads))
            arm = arm.back.onward
        if stretches:
            samples = np.concatenate([stretches[0][:1], *(stretch[1:] for stretch in stretches)])
            yield from _by_width(samples, start.onward is not None and len(samples) > 4, _DEEPEST_SPLIT)


def _lead(arm: Arm) -> _Lead:
    samples, node = arm.samples, arm.node
    if len(node.arms) == 1:  # a square end's skeleton veers into one of its corners
        blot = np.flatnonzero(np.arange(len(samples)) <= _BLOT_RADII * samples[:, RADIUS] + 1)[-1]
    else:
        moved = math.dist(node.place, samples[0, :RADIUS]) if len(node.arms) > 3 or node.pinned else 0
        blot = round((_BLOT_RADII * node.radius + 1 + moved) * (1.0 if len(node.arms) > 2 else _CORNER_BLOT_SHARE))
    skipped = int(min(blot, (len(samples) - 1) // (_SMALL_LOOP_PARTS if rings_a_hole(arm) else 2)))
    span = round(_SPAN_RADII * samples[skipped, RADIUS]) + _SPAN_PX
    ahead = samples[skipped : skipped + 2 * span]
    half = max(len(ahead) // 2, 1)
    near, far = ahead[:half].mean(axis=0), ahead[-half:].mean(axis=0)
    place, way = near[:RADIUS], _unit(far[:RADIUS] - near[:RADIUS])
    if len(node.arms) > 1 and len(samples) > 2 * skipped + 3 * span:
        further = samples[skipped + 2 * span : skipped + 3 * span, :RADIUS].mean(axis=0)
        bend = _unit(further - far[:RADIUS]) - way
        if math.hypot(*bend) < _GENTLE_BEND_RADIANS:  # an arc goes on bending through the blot
            back = (skipped + span / 2) / span
            place, way = place - back * span * _unit(way - bend * (1 + back) / 2), _unit(way - bend * (0.5 + back))
    return _Lead(skipped, place, way, min(near[RADIUS], far[RADIUS]))


def _unit(way: Array) -> Array:
    return way / (math.hypot(*way) + 1e-9)


def _tip(node: Node, lead: _Lead, cover: Array) -> Array:
    """Where a round cap ends just with the ink."""
    last = node.arms[0].samples[lead.skipped]
    if not lead.way.any():
        return node.place
    ink = reach(
        cover,
        last[0],
        last[1],
        -lead.way[0],
        -lead.way[1],
        _TIP_REACH_RADII * lead.radius + lead.skipped + _TIP_REACH_PX,
    )
    return np.asarray(last[:RADIUS] - lead.way * max(ink - lead.radius, 0))


def _sharpen_fork(node: Node, cover: Array) -> None:
    """The sides of a sharp V run together well before its point, so its skeleton is a Y. Makes it a V again."""
    for stem in node.arms if len(node.arms) == 3 else ():
        if len(stem.back.node.arms) == 1:
            a, b = (_lead(arm) for arm in node.arms if arm is not stem)
            opening, middle = math.dist(a.way, b.way), (a.way + b.way) / 2
            if is_cusp(stem) or (
                opening < 1
                and _lead(stem).way @ middle < _STEM_COSINE
                and stem.length * opening < _STEM_RADII * (a.radius + b.radius)
            ):
                node.place = _tip(stem.back.node, _lead(stem.back), cover)
                node.pinned = True
                stem.remove()
                return


def _crossing(node: Node, leads: list[_Lead]) -> Array:
    """The place nearest to the lines of all arms. Thinning pulls a junction towards its side arm."""
    normals = np.array([(-lead.way[1], lead.way[0]) for lead in leads])
    offsets = (normals * ([lead.place for lead in leads] - node.place)).sum(axis=1)
    shift = np.linalg.solve(normals.T @ normals + _CROSSING_DAMPING * np.eye(2), normals.T @ offsets)
    return np.asarray(node.place + shift * min(1, node.radius / (math.hypot(*shift) + 1e-9)))


def _retrace_stems(leads: dict[Arm, _Lead]) -> None:
    """Where two strokes run together for a short way, as in the stem of an m, the pen goes that way twice."""

    def is_stem(arm: Arm) -> bool:
        others = [leads[other] for other in arm.node.arms if other is not arm]
        return len(others) == 2 and all(other.way @ leads[arm].way < _SMOOTH_COSINE for other in others)

    for arm in sorted(leads, key=lambda arm: arm.length):
        far, is_short = arm.back.node, arm.length < _LONGEST_RETRACE_RADII * leads[arm].radius
        is_shared = far is not arm.node and is_stem(arm) and (len(far.arms) == 1 or is_stem(arm.back))
        if is_short and is_shared and not rings_a_hole(arm):
            out, back = connect(arm.samples, arm.node, far)
            leads[out], leads[back] = leads[arm], leads[arm.back]


def _pair(leads: dict[Arm, _Lead]) -> None:
    """Joins arms two by two, the straightest pair first. The rest turn a corner, which spares the pen a lift."""

    def turning(pair: tuple[Arm, Arm]) -> tuple[bool, float]:
        a, b = (leads[arm] for arm in pair)
        return a is b, float(a.way @ b.way)

    for a, b in sorted(combinations(leads, 2), key=turning):
        if not (a.onward or b.onward):
            a.onward, b.onward = b, a


def _stretch(arm: Arm, leads: dict[Arm, _Lead]) -> Array:
    """The samples from node to node."""
    body = arm.samples[leads[arm].skipped : len(arm.samples) - leads[arm.back].skipped]
    return np.concatenate([_approach(arm, leads), body, _approach(arm.back, leads)[::-1]])


def _approach(arm: Arm, leads: dict[Arm, _Lead]) -> Array:
    """Across the node's blot. A stroke that runs on bends there along a parabola, of which this is one half."""
    end = arm.samples[leads[arm].skipped]
    start = np.append(arm.node.place, end[RADIUS])
    control = (start + end) / 2
    if (
        arm.onward
        and len(arm.node.arms) > 2
        and _STRAIGHT_COSINE < leads[arm].way @ leads[arm.onward].way < _SMOOTH_COSINE
    ):
        start[:RADIUS] = (2 * start + end + arm.onward.samples[leads[arm.onward].skipped])[:RADIUS] / 4
    count = max(round(math.dist(start[:RADIUS], end[:RADIUS])), 1)
    along = (np.arange(count) / count)[:, None]
    return np.asarray((1 - along) ** 2 * start + 2 * along * (1 - along) * control + along**2 * end)


def _by_width(samples: Array, closed: bool, depth: int) -> Iterator[Stroke]:
    """Splits a stroke where its width changes most, by binary segmentation of the radii's logarithms."""
    radii, count = samples[:, RADIUS], len(samples)
    radius = float(np.median(radii))
    shortest = round(radius) + _SHORTEST_STRETCH_PX
    if depth and count > 2 * shortest:
        places = np.arange(shortest, count - shortest)
        sums = np.cumsum(np.log(radii / radius))
        split = places[(np.abs(sums[places] - sums[-1] * places / count) / np.sqrt(places * (count - places))).argmax()]
        thin, thick = sorted((np.median(radii[:split]), np.median(radii[split:])))
        # A stroke may swell or taper over a short stretch.
        if thick > _ONE_PEN_RATIO * thin * (1 + (4 * thick + 4) / min(split, count - split) / 3) + _ONE_PEN_PX:
            yield from _by_width(samples[: split + 1], False, depth - 1)
            yield from _by_width(samples[split:], False, depth - 1)
            return
    yield Stroke(samples[: count - closed, :RADIUS], 2 * radius, closed)
