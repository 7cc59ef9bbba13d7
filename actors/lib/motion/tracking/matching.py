"""Aligns a figure's edges with a frame's, by iterated closest points of like colour and direction."""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.motion.algebra import backward, factorise, forward
from inkreel.actors.lib.motion.outlines import Outline, place_at
from inkreel.actors.lib.motion.picture.edges import EDGE

_BUCKET_PX = 8
_LEAST_ALIGNMENT = 0.6  # the cosine between two normals that match
_COLOR_REACH = 70.0  # the distance between tones that match
_SCORE_REACH_PX = 0.9
_ROUGH_PX, _ROUGH_EDGES = 3.0, 48  # beyond this reach, where looking is slow, so many edges are enough
_DAMPING = 0.004
_STICKING_PX = 0.025  # a freer motion must fit better by as much as this offset along the whole edge is worth
SHIFT, SIMILARITY, AFFINE = 2, 4, 6  # nested motions, by their number of unknowns


class Targets(NamedTuple):
    """Both sides of every visible edge in a frame, sorted into square buckets."""

    rows: Array  # x, y, the normal's x and y, and the tone inside
    owners: Array  # whose edge it is
    firsts: Array  # buckets down × (buckets across + 1)


def targets_of(edges_by_figure: list[Array], width: int, height: int) -> Targets:
    edges = np.frombuffer(bytearray().join(each.data for each in edges_by_figure), EDGE)
    owners = np.repeat(np.arange(len(edges_by_figure)), list(map(len, edges_by_figure)))
    firsts = np.zeros((height // _BUCKET_PX + 1, width // _BUCKET_PX + 2), np.int64)
    targets = Targets(np.empty((2 * len(edges), 8), np.float32), np.empty(2 * len(edges), np.int64), firsts)
    _sort(edges, owners, targets, firsts.reshape(-1))
    return targets


@kernel
def _sort(edges: Array, owners: Array, targets: Targets, flat: Array) -> None:
    for edge in edges:
        targets.firsts[int(edge.place.imag) // _BUCKET_PX, int(edge.place.real) // _BUCKET_PX] += 2
    for bucket in range(1, len(flat)):
        flat[bucket] += flat[bucket - 1]
    for index in range(len(edges)):
        edge = edges[index]
        down, across = int(edge.place.imag) // _BUCKET_PX, int(edge.place.real) // _BUCKET_PX
        place = edge.place + edge.normal * edge.offset
        for sign in (1, -1):
            targets.firsts[down, across] -= 1
            at = targets.firsts[down, across]
            row, targets.owners[at] = targets.rows[at], owners[index]
            row[0], row[1], row[2], row[3] = place.real, place.imag, sign * edge.normal.real, sign * edge.normal.imag
            for channel in range(4):
                row[4 + channel] = edge.inside[channel] if sign > 0 else edge.outside[channel]


@helper
def _nearest(targets: Targets, place: complex, normal: complex, tone: Array, tint: Array, reach_px: float) -> int:
    """The row of the best target within reach, or -1."""
    rows, firsts, x, y = targets.rows, targets.firsts, place.real, place.imag
    if not abs(x) + abs(y) < 1e6:
        return -1
    left, right = max(0, int(x - reach_px) // _BUCKET_PX), min(firsts.shape[1] - 2, int(x + reach_px) // _BUCKET_PX)
    top, bottom = max(0, int(y - reach_px) // _BUCKET_PX), min(len(firsts) - 1, int(y + reach_px) // _BUCKET_PX)
    best, lowest = -1, reach_px**2
    for down in range(top, bottom + 1 if left <= right else top):
        for at in range(firsts[down, left], firsts[down, right + 1]):
            cost = (rows[at, 0] - x) ** 2 + (rows[at, 1] - y) ** 2
            if cost >= lowest:
                continue
            alignment, unlike = rows[at, 2] * normal.real + rows[at, 3] * normal.imag, 0.0
            for channel in range(4):
                unlike += (rows[at, 4 + channel] - tone[channel] - tint[channel]) ** 2 / _COLOR_REACH**2
            cost += reach_px**2 * (0.3 * unlike + 0.8 * (1 - alignment))
            if alignment > _LEAST_ALIGNMENT and unlike < 1 and cost < lowest:
                best, lowest = at, cost
    return best


@inlined
def _moved(matrix: Array, place: complex) -> complex:
    x, y = place.real, place.imag
    return complex(
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2], matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]
    )


@inlined
def _turned(matrix: Array, normal: complex) -> complex:
    x, y = (
        matrix[1, 1] * normal.real - matrix[1, 0] * normal.imag,
        matrix[0, 0] * normal.imag - matrix[0, 1] * normal.real,
    )
    length = math.sqrt(x * x + y * y) + 1e-12
    return complex(x / length, y / length)


@inlined
def _offset_to(targets: Targets, at: int, place: complex) -> float:
    row = targets.rows[at]
    offset: float = (row[0] - place.real) * row[2] + (row[1] - place.imag) * row[3]
    return offset


@inlined
def _trust(offset: float, reach_px: float) -> float:
    """Tukey's biweight."""
    return max(0.0, 1 - (offset / reach_px) ** 2) ** 2


@helper
def _add_equation(system: Array, lever: complex, normal: complex, offset: float, weight: float) -> None:
    """The unknowns shift, scale, turn, and stretch in two ways. Row 6 is the right-hand side; row 7 is spare."""
    row, along, mirrored = system[7], normal * lever.conjugate(), normal * lever
    row[0], row[1], row[2], row[3] = normal.real, normal.imag, along.real, along.imag
    row[4], row[5] = mirrored.real, mirrored.imag
    for a in range(6):
        system[6, a] += weight * offset * row[a]
        for b in range(a + 1):
            system[a, b] += weight * row[a] * row[b]


@helper
def _add_step(matrix: Array, step: Array, centre: complex, radius: float) -> None:
    a, b = (step[2] + step[4]) / radius, (step[5] - step[3]) / radius
    c, d = (step[3] + step[5]) / radius, (step[2] - step[4]) / radius
    matrix[0, 0] += a
    matrix[0, 1] += b
    matrix[1, 0] += c
    matrix[1, 1] += d
    matrix[0, 2] += step[0] - a * centre.real - b * centre.imag
    matrix[1, 2] += step[1] - c * centre.real - d * centre.imag


@helper
def _clear(system: Array) -> None:
    for a in range(8):
        for b in range(6):
            system[a, b] = 0.0


@kernel
def align(
    edges: Array, targets: Targets, tint: Array, centre: complex, radius: float, reach_px: float, motion: Array,
    system: Array, matches: Array,
) -> float:  # fmt: skip
    """Improves `motion` within a shrinking reach, and returns the share of the edges that then lie on a target.

    `tint` is added to the edges' tones. `matches` gets each edge's target, or -1.
    """
    unknowns = SHIFT if reach_px > 3 else SIMILARITY
    while True:
        _clear(system)
        total = found = score = 1e-9
        stride = 1 + len(edges) // _ROUGH_EDGES if reach_px > _ROUGH_PX else 1
        for index in range(0, len(edges), stride):
            edge = edges[index]
            place = _moved(motion, edge.place)
            at = _nearest(targets, place, _turned(motion, edge.normal), edge.inside, tint, reach_px + 0.8)
            total, matches[index] = total + edge.length, at
            if at >= 0:
                offset, normal = _offset_to(targets, at, place), complex(targets.rows[at, 2], targets.rows[at, 3])
                weight = edge.length * _trust(offset, reach_px)
                found, score = found + weight, score + edge.length * _trust(offset, _SCORE_REACH_PX)
                _add_equation(system, (edge.place - centre) * (1 / radius), normal, offset, weight)
        if reach_px < _SCORE_REACH_PX or found < 0.05 * total:
            return score / total if stride == 1 else 0.0
        for a in range(6):
            system[a, a] += found * _DAMPING * (1 if a < SIMILARITY else 2 * reach_px)
            system[6, a] *= a < unknowns
        factorise(system, unknowns)
        forward(system, system[6], unknowns)
        backward(system, system[6], unknowns)
        _add_step(motion, system[6], centre, radius)
        unknowns, reach_px = AFFINE if reach_px < 7 else SIMILARITY, reach_px * 0.7


def simplest_motion(edges: Array, motion: Array, back: Array, centre: complex, radius: float) -> Array | None:
    """The simplest motion that takes a figure to where these edges were measured; None if it is still.

    The edges are those of the figure after `motion`, of which `back` is the inverse.
    """
    simplest = np.eye(3)
    return simplest if _simplify(edges, motion, back, centre, radius, np.zeros((8, 6)), simplest) else None


@kernel
def _simplify(
    edges: Array, motion: Array, back: Array, centre: complex, radius: float, system: Array, simplest: Array
) -> bool:
    total = 1e-9
    for edge in edges:
        origin, weight = _moved(back, edge.place), edge.weight / (1 + (edge.offset / 0.4) ** 2)
        travel = ((edge.place - origin) * edge.normal.conjugate()).real + edge.offset
        _add_equation(system, (origin - centre) * (1 / radius), edge.normal, travel, weight)
        total += weight
    # What the edges leave open stays as it was, except for a shift, for which the motion so far is the better guess.
    drift = _moved(motion, centre) - centre
    for a in range(6):
        system[a, a] += total * 1e-4
    system[6, 0] += total * 1e-4 * drift.real
    system[6, 1] += total * 1e-4 * drift.imag
    factorise(system, 6)
    forward(system, system[6], 6)
    unknowns, gain, best = 0, 0.0, 0.0
    for count in (SHIFT, SIMILARITY, AFFINE):
        gain += system[6, count - 2] ** 2 + system[6, count - 1] ** 2 - total * _STICKING_PX**2
        if gain > best:
            unknowns, best = count, gain
    for a in range(unknowns, 6):
        system[6, a] = 0.0
    backward(system, system[6], unknowns)
    _add_step(simplest, system[6], centre, radius)
    return unknowns > 0


@kernel
def match_bent(outline: Outline, edges: Array, targets: Targets, tint: Array, reach_px: float, matched: Array) -> float:
    """Rewrites `matched`, a copy of `edges`, as offsets from this outline to the targets. Returns as `align` does."""
    total = score = 1e-9
    for index in range(len(edges)):
        edge, out, segment = edges[index], matched[index], int(edges[index].where)
        t = edge.where - segment
        place, ahead = place_at(outline, segment, t), place_at(outline, segment, t + 1e-3)
        normal = (ahead - place) * -1j * (1 / (abs(ahead - place) + 1e-12))
        at = _nearest(targets, place, normal, edge.inside, tint, reach_px + 0.8)
        total, out.weight, out.offset = total + edge.length, 0.0, 0.0
        if at >= 0:
            out.normal, out.offset = complex(targets.rows[at, 2], targets.rows[at, 3]), _offset_to(targets, at, place)
            out.weight = edge.length * _trust(out.offset, 1.5 * reach_px)
            score += edge.length * _trust(out.offset, _SCORE_REACH_PX)
    return score / total
