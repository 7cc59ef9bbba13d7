"""Gates: the discs, strung along a loop, through which its polygon must pass.

On a visible edge a gate is as narrow as the contrast demands. On a hidden one it lies beneath the region above, and is
as wide as there is room. No loop here branches on a pixel, because a wrong guess costs as much as a whole gate.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined, u32, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.loops import COLUMN, HEADING, NEIGHBOUR, ROW
from inkreel.actors.lib.tracing.outline.subpixel import Picture
from inkreel.actors.lib.tracing.paint.ramps import tone_near
from inkreel.actors.lib.tracing.tones import dot, minus, plus_scaled, tone_of

# A side that is to have a gate. Its `course` is the headings of the five sides around it, two bits each.
SPOT = np.dtype([(name, np.int32) for name in ("x", "y", "label", "neighbour", "course", "loop_length")])
# `weight` is the squared contrast, and zero where the edge is hidden.
GATE = np.dtype([(name, np.float32) for name in ("x", "y", "radius", "weight")])
MARGIN = 2  # rows that `add_spots` needs before and after a loop's sides

_SPARSE_FROM, _SPARSER_FROM = 44, 170  # a loop of so many sides has a gate on every second, or third
_FURTHEST_SHIFT_PX = f32(0.85)
_MISS_PER_SIDE = f32(0.04)  # keeps a speck from collapsing
_PROBES_PX = (1.2, 3.0, 5.2)
# A hidden gate's distance from its side and its radius: by how many probes found room, and then on the frame.
_COVER_PX = np.array([(0.85, 0.5), (1.27, 0.9), (2.05, 1.05), (3.35, 2.05), (2.0, 0.03)], np.float32)


def _courses() -> Array:
    ways = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[np.arange(1024) >> np.arange(0, 10, 2)[:, None] & 3]
    along = np.tensordot([0.5, 1, 1.3, 1, 0.5], ways, 1)
    pairs = [("middle", np.float32, 2), ("normal", np.float32, 2), ("beyond", np.int16, 2)]
    courses = np.zeros(1024, [*pairs, ("probes", np.int16, (len(_PROBES_PX), 2))])
    courses["beyond"] = ways[2, :, ::-1] * (1, -1)
    courses["middle"] = 0.5 + courses["beyond"] / 2
    courses["normal"] = along[:, ::-1] * (1, -1) / np.sqrt(np.square(along).sum(axis=1, keepdims=True))
    reached = courses["middle"][:, None] + courses["normal"][:, None] * np.array(_PROBES_PX)[:, None]
    courses["probes"] = np.floor(reached) + 1  # the label map has a frame
    return courses


COURSES = _courses()  # places are relative to the side's pixel


@inlined
def spacing_of(length: int, on_frame: bool) -> int:
    """Nothing lies beyond the frame to cover for a corner that is cut there."""
    return 1 if on_frame else 1 + (length >= _SPARSE_FROM) + (length >= _SPARSER_FROM)


@inlined
def add_spots(room: Array, length: int, spacing: int, label: int, spots: Array, made: int) -> int:
    """For the loop whose sides follow the first MARGIN rows of `room`, and then one spare. Returns the new count."""
    for k in range(MARGIN):
        room[k, HEADING] = room[u64(length + k), HEADING]
        room[u64(MARGIN + length + k), HEADING] = room[MARGIN + k, HEADING]
    i = 0
    while i < length:
        spot, side, course = spots[u64(made)], u64(i + MARGIN), 0
        for k in range(2 * MARGIN + 1):
            course |= room[u64(i + k), HEADING] << 2 * k
        spot.x, spot.y, spot.neighbour = room[side, COLUMN], room[side, ROW], room[side, NEIGHBOUR]
        spot.label, spot.course, spot.loop_length = label, course, length
        i, made = i + spacing, made + 1
    spots[u64(made)] = spots[u64(made - 1)]
    return made + 1


@helper
def place_gates(
    picture: Picture,
    courses: Array,
    spots: Array,
    miss: tuple[float, float],
    order: Array,
    gates: Array,
) -> None:
    """`miss` is how far a visible edge may be missed at unit contrast, and at most."""
    shown, last_hidden = 0, len(spots) - 1
    for i in range(len(spots)):
        shows = u32(spots[i].neighbour - 1) < u32(spots[i].label - 1)
        order[u64(shown)] = order[u64(last_hidden)] = i
        shown, last_hidden = shown + shows, last_hidden - (1 - shows)
    _place_shown(picture, courses, spots, order[:shown], f32(miss[0]), f32(miss[1]), gates)
    _place_hidden(picture[1], courses, spots, order[shown : len(spots)], gates)


@helper
def _place_shown(
    picture: Picture,
    courses: Array,
    spots: Array,
    chosen: Array,
    miss: float,
    widest: float,
    gates: Array,
) -> None:
    pixels, _, paints, ramps = picture
    for k in range(len(chosen)):
        spot, gate = spots[chosen[k]], gates[chosen[k]]
        x, y, course = spot.x, spot.y, courses[u32(spot.course)]
        dx, dy = course.beyond[0], course.beyond[1]
        own, other = (
            tone_near(paints, ramps, u32(spot.label), x, y),
            tone_near(paints, ramps, u32(spot.neighbour), x, y),
        )
        # What the pixel beyond has of this region, less what this one lacks, is how far out the edge lies.
        lack, spill = (
            minus(tone_of(pixels[u32(y), u32(x)]), own),
            minus(tone_of(pixels[u32(y + dy), u32(x + dx)]), other),
        )
        edge = minus(own, other)
        gate.weight = dot(edge, edge) + f32(1)
        per_weight = f32(1) / gate.weight
        shift = clamp(dot(plus_scaled(lack, spill, f32(1)), edge) * per_weight, -_FURTHEST_SHIFT_PX, _FURTHEST_SHIFT_PX)
        gate.x, gate.y = f32(x) + course.middle[0] + f32(dx) * shift, f32(y) + course.middle[1] + f32(dy) * shift
        gate.radius = _lesser(miss * np.sqrt(per_weight), _lesser(widest, _MISS_PER_SIDE * f32(spot.loop_length)))


@inlined
def _lesser(a: float, b: float) -> float:
    return a if a < b else b


@helper
def _place_hidden(labels: Array, courses: Array, spots: Array, chosen: Array, gates: Array) -> None:
    bottom, right = u32(labels.shape[0] - 1), u32(labels.shape[1] - 1)
    for k in range(len(chosen)):
        spot, gate = spots[chosen[k]], gates[chosen[k]]
        course, own = courses[u32(spot.course)], u32(spot.label - 1)
        free, depth = 1, 0
        for probe in range(len(_PROBES_PX)):
            # Unsigned, a place outside the picture ends up on the frame, and the frame above every region.
            x, y = u32(spot.x + course.probes[probe, 0]), u32(spot.y + course.probes[probe, 1])
            found = u32(labels[min(y, bottom), min(x, right)] - 1)
            free &= i64(found >= own)
            depth += free
        cover = u64(depth if spot.neighbour else len(_PROBES_PX) + 1)
        gate.x = clamp(f32(spot.x) + course.middle[0] + course.normal[0] * _COVER_PX[cover, 0], f32(0), f32(right - 1))
        gate.y = clamp(f32(spot.y) + course.middle[1] + course.normal[1] * _COVER_PX[cover, 0], f32(0), f32(bottom - 1))
        gate.radius, gate.weight = _COVER_PX[cover, 1], 0
