"""What each frame says about a trail's pose and outline, in the form in which keyframes are fitted."""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.motion.algebra import inverted, solved
from inkreel.actors.lib.motion.bending import bent, equations_of
from inkreel.actors.lib.motion.figures import Figure

# Nothing measures a hidden part, or sliding along an edge. Both still cost this share of the mean weight, since a
# hidden part may come out, and this much for each pixel of outline when nothing at all is visible.
_UNSEEN_SHARE, _UNSEEN_WEIGHT = 0.002, 3.0
_FAINT_LEVELS = 9.0  # an edge may be further out of place by these levels over its contrast
_HIDDEN_SHARE = 0.02
# Little edge is measured less exactly. So a cap has room for this length of edge to be one pixel out of place.
_SMALL_FIGURE_PX, _SHORT_SEGMENT_PX, _LEAST_CAP = 0.6, 0.3, 500.0
_SMOOTHING_PX = 1.0


class PoseEvidence(NamedTuple):
    matrix: Array
    stiffness: Array  # see `poses.Course`
    cap: float


class ShapeEvidence(NamedTuple):
    controls: Array
    blocks: Array  # by segment; see `bending.equations_of`
    caps: Array


def pose_evidence(figure: Figure, edges: Array, allowed_px: float) -> PoseEvidence:
    system, pose = np.zeros((8, 6)), figure.pose.copy()
    cap = _weigh_pose(edges, figure.polygon.sides, inverted(pose), allowed_px, system)
    pose[:2] += solved(system[None, :6], system[None, 6]).reshape(2, 3)
    return PoseEvidence(pose, system[:6], cap)


@kernel
def _weigh_pose(edges: Array, sides: Array, back: Array, allowed_px: float, system: Array) -> float:
    """Row 6 of `system` is the right-hand side, and row 7 working space. Returns the cap."""
    row, total, length, cap = system[7], 0.0, 1e-9, 0.0
    for edge in edges:
        x, y, weight = edge.place.real, edge.place.imag, edge.weight / (1 + (edge.offset / 0.5) ** 2)
        for at in range(3):
            own = back[at, 0] * x + back[at, 1] * y + back[at, 2]
            row[at], row[3 + at] = edge.normal.real * own, edge.normal.imag * own
        for a in range(6):
            system[6, a] += weight * edge.offset * row[a]
            for b in range(6):
                system[a, b] += weight * row[a] * row[b]
        total, length = total + weight, length + edge.length
        cap += (allowed_px * math.sqrt(weight) + _FAINT_LEVELS * math.sqrt(edge.length)) ** 2
    unseen = _UNSEEN_SHARE * total / len(sides) + _UNSEEN_WEIGHT
    for side in range(len(sides)):
        for at in range(3):
            row[at] = back[at, 0] * sides[side, 0] + back[at, 1] * sides[side, 1] + back[at, 2]
        for a in range(3):
            for b in range(3):
                system[a, b] += unseen * row[a] * row[b]
                system[3 + a, 3 + b] += unseen * row[a] * row[b]
    return cap + unseen * len(sides) + _SMALL_FIGURE_PX * total / length + _LEAST_CAP


def shape_evidence(figure: Figure, edges: Array, allowed_px: float) -> ShapeEvidence:
    outline, count = figure.placed, len(figure.outline.ends)
    blocks, _ = equations_of(outline, edges)
    segments, sides = edges["where"].astype(np.int64), np.bincount(figure.polygon.sides[:, 4].astype(np.int64))
    density = edges["weight"].sum() / (edges["length"].sum() + 1e-9)
    # Sides that are hidden hold a segment more firmly than sliding does, for they must stay under their cover.
    hidden = sides - np.bincount(segments, minlength=count)
    unseen = density * (_UNSEEN_SHARE * sides + _HIDDEN_SHARE * hidden) + _UNSEEN_WEIGHT * sides
    counts = np.where(outline.straight[:, None], [1, 1, 1e-9, 1e-9, 1e-9, 1e-9, 1, 1], 0.5) / 2
    blocks[:, np.arange(8), np.arange(8)] += unseen[:, None] * counts
    allowed = (allowed_px * np.sqrt(edges["weight"]) + _FAINT_LEVELS * np.sqrt(edges["length"])) ** 2
    caps = np.bincount(segments, allowed, count) + unseen + density * _SHORT_SEGMENT_PX
    return ShapeEvidence(bent(outline, edges, _SMOOTHING_PX).controls, blocks, caps)
