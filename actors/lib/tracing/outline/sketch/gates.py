"""Gates: the discs, strung along a loop, through which its polygon must pass.

On a visible edge a gate is as narrow as the contrast demands. On a hidden one it lies beneath the region above, and is
as wide as there is room. Each lane works out both kinds for its site, and keeps the right one.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.jit.lanes import (
    LANES,
    Lanes,
    Quads,
    clamped,
    everywhere,
    floats,
    gathered,
    integers,
    lanes_at,
    lesser,
    put_quads,
    quads_at,
    root,
    where,
)
from inkreel.actors.lib.tracing.outline.coverage import Picture
from inkreel.actors.lib.tracing.outline.sketch.sites import COURSE, LABEL, LOOP_SIDES, NEIGHBOUR, SITE_X, SITE_Y
from inkreel.actors.lib.tracing.outline.sketch.walkers import COURSE_SIDES
from inkreel.actors.lib.tracing.outline.tolerances import SketchTolerance
from inkreel.actors.lib.tracing.paint.ramps import tone_near
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, put_tone

# `weight` is the squared contrast, and zero where the edge is hidden.
GATE = np.dtype([(name, np.float32) for name in ("x", "y", "radius", "weight")])

_MOST_OFFSET_PX = 0.85  # any further from its side, and a gate could pass those next to it
_MISS_PER_SIDE_PX = 0.04  # bounds the miss on a short loop, which keeps a speck from collapsing
_COURSE_WEIGHTS = (0.5, 1, 1.3, 1, 0.5)  # of the five headings in a side's normal; these never cancel out
# A hidden gate's distance from its side and its radius. Each pair leaves enough overlap to close the seam. A gate on
# the rim is pushed back onto it, and pinned.
_CRAMPED_GATE_PX, _RIM_GATE_PX = (0.85, 0.5), (2.0, 0.03)
# How far out a hidden side looks for room, and the gate that it gets if it finds room up to there.
_PROBES_PX = ((1.2, 1.27, 0.9), (3.0, 2.05, 1.05), (5.2, 3.35, 2.05))


class Flattened(NamedTuple):
    """A picture's pixels and label map, each in one row."""

    pixels: Array
    labels: Array


class _Sides(NamedTuple):
    x: Lanes  # of the region's pixel
    y: Lanes
    label: Lanes
    neighbour: Lanes
    course: Quads  # its row of COURSES


def _courses() -> Array:
    """For each course: the step to the pixel beyond the middle side, and the edge's normal there."""
    headings = np.arange(4**COURSE_SIDES) >> 2 * np.arange(COURSE_SIDES)[:, None] & 3
    outward = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])[headings]
    normals = np.tensordot(_COURSE_WEIGHTS, outward, 1)
    normals /= np.sqrt(np.square(normals).sum(axis=1, keepdims=True))
    return np.hstack([outward[COURSE_SIDES // 2], normals], dtype=np.float32)


COURSES = _courses()


@helper
def place_gates(
    picture: Picture,
    flat: Flattened,
    courses: Array,
    sites: Array,
    count: int,
    tolerance: SketchTolerance,
    gates: Array,
) -> None:
    """Fills in a row of `gates` for each of `count` padded sites. Both have room for a whole number of lanes."""
    for first in range(0, count, LANES):
        x, y = lanes_at(sites[SITE_X], first), lanes_at(sites[SITE_Y], first)
        label, neighbour = lanes_at(sites[LABEL], first), lanes_at(sites[NEIGHBOUR], first)
        sides = _Sides(x, y, label, neighbour, quads_at(courses, lanes_at(sites[COURSE], first)))
        shows = (neighbour > 0) & (neighbour < label)
        own = _tones_of(picture, sites, LABEL, first, gates)
        other = _tones_of(picture, sites, NEIGHBOUR, first, gates)
        offset, weight = _measure_edges(flat.pixels, picture.pixels.shape[1], sides, shows, own, other)
        widest = lesser(floats(lanes_at(sites[LOOP_SIDES], first)) * _MISS_PER_SIDE_PX, tolerance.most_miss_px)
        radius = lesser(tolerance.miss_levels_px * root(1 / weight), widest)
        hidden_x, hidden_y, hidden_radius = _beneath(flat.labels, picture.labels.shape, sides)
        shown_x, shown_y = (
            floats(x) + 0.5 + sides.course[0] * (0.5 + offset),
            floats(y) + 0.5 + sides.course[1] * (0.5 + offset),
        )
        x, y = where(shows, shown_x, hidden_x), where(shows, shown_y, hidden_y)
        put_quads(gates, first, (x, y, where(shows, radius, hidden_radius), where(shows, weight, 0.0)))


@inlined
def _tones_of(picture: Picture, sites: Array, row: int, first: int, gates: Array) -> Quads:
    """The paints of the labels in one row of the sites. Those sites' own gates are used as scratch."""
    if len(picture.ramps) == 1:
        return quads_at(picture.paints, lanes_at(sites[row], first))
    for site in range(first, first + LANES):
        label, x, y = sites[row, u64(site)], sites[SITE_X, u64(site)], sites[SITE_Y, u64(site)]
        put_tone(gates, site, tone_near(picture.paints, picture.ramps, u64(label), x, y))
    return quads_at(gates, first)


@inlined
def _measure_edges(
    pixels: Array, width: int, sides: _Sides, shows: Lanes, own: Quads, other: Quads
) -> tuple[Lanes, Lanes]:
    """How far outward of its side each edge that shows lies, and its squared contrast.

    That is what the pixel beyond has of the region's paint, less what the region's own pixel lacks.
    """
    inside = sides.y * width + sides.x
    beyond = where(shows, inside + integers(sides.course[1]) * width + integers(sides.course[0]), inside)
    a, b = gathered(pixels, inside), gathered(pixels, beyond)
    alpha = floats((a >> 24) + (b >> 24))
    edge = own[3] - other[3]
    along, weight = (alpha * ALPHA_WEIGHT - own[3] - other[3]) * edge, edge * edge + 1
    for channel in range(3):
        both, edge = (
            floats((a >> 8 * channel & 255) + (b >> 8 * channel & 255)) - alpha * 0.5,
            own[channel] - other[channel],
        )
        along, weight = along + (both - own[channel] - other[channel]) * edge, weight + edge * edge
    return clamped(along * (1 / weight), -_MOST_OFFSET_PX, _MOST_OFFSET_PX), weight


@inlined
def _beneath(labels: Array, shape: tuple[int, ...], sides: _Sides) -> tuple[Lanes, Lanes, Lanes]:
    """The x, y and radius of each side's gate, if the side is hidden."""
    (height, width), (beyond_x, beyond_y, normal_x, normal_y) = (shape[0] - 2, shape[1] - 2), sides.course
    middle_x, middle_y, is_free = 0.5 + beyond_x * 0.5, 0.5 + beyond_y * 0.5, sides.neighbour > 0
    depth = where(is_free, everywhere(_CRAMPED_GATE_PX[0]), _RIM_GATE_PX[0])
    radius = where(is_free, everywhere(_CRAMPED_GATE_PX[1]), _RIM_GATE_PX[1])
    for probe in range(len(_PROBES_PX)):
        reach, deeper, wider = _PROBES_PX[probe]
        # A place outside the picture ends up on the label map's margin, which is free.
        x = clamped(sides.x + _floored(middle_x + normal_x * reach) + 1, 0, width + 1)
        y = clamped(sides.y + _floored(middle_y + normal_y * reach) + 1, 0, height + 1)
        label = gathered(labels, y * shape[1] + x)
        is_free &= (label >= sides.label) | (label == 0)
        depth, radius = where(is_free, deeper, depth), where(is_free, wider, radius)
    x, y = floats(sides.x) + middle_x + normal_x * depth, floats(sides.y) + middle_y + normal_y * depth
    return clamped(x, 0, width), clamped(y, 0, height), radius


@inlined
def _floored(offsets: Lanes) -> Lanes:
    """For those of a few pixels."""
    return integers(offsets + 8) - 8
