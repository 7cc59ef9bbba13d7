"""Gates: the discs, strung along a loop, through which its polygon must pass.

On a visible edge a gate is as narrow as the contrast demands. On a hidden one it lies beneath the region above, and is
as wide as there is room. No loop here branches on a pixel, because a wrong guess costs as much as a whole gate.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined, u32, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.coverage import Picture
from inkreel.actors.lib.tracing.outline.loops import COLUMN, HEADING, NEIGHBOUR, ROW
from inkreel.actors.lib.tracing.outline.tolerances import SketchTolerance
from inkreel.actors.lib.tracing.paint.ramps import tone_near
from inkreel.actors.lib.tracing.tones import dot, minus, plus_scaled, tone_of

# A side that is to have a gate. Its `course` is the headings of the five sides around it, two bits each.
SITE = np.dtype([(name, np.int32) for name in ("x", "y", "label", "neighbour", "course", "loop_length")])
# `weight` is the squared contrast, and zero where the edge is hidden.
GATE = np.dtype([(name, np.float32) for name in ("x", "y", "radius", "weight")])
MARGIN_SIDES = 2  # how far a course reaches before and after its side

_EVERY_SECOND_FROM_SIDES, _EVERY_THIRD_FROM_SIDES = 44, 170  # a longer loop needs no gate on every side
_MOST_OFFSET_PX = f32(0.85)  # any further from its side, and a gate could pass those next to it
_MISS_PER_SIDE_PX = f32(0.04)  # bounds the miss on a short loop, which keeps a speck from collapsing
_COURSE_WEIGHTS = (0.5, 1, 1.3, 1, 0.5)  # of the five headings in a side's normal; these never cancel out
_PROBES_PX = (1.2, 3.0, 5.2)  # where a hidden side looks for room
# A hidden gate's distance from its side and its radius, by how many probes found room. Each leaves enough overlap to
# close the seam. The last is for the rim, onto which the gate is pushed back and pinned.
_HIDDEN_GATES_PX = np.array([(0.85, 0.5), (1.27, 0.9), (2.05, 1.05), (3.35, 2.05), (2.0, 0.03)], np.float32)
_DISTANCE, _RADIUS = 0, 1


def _courses() -> Array:
    """For each course, relative to the side's pixel: the side's middle and normal, the pixel beyond and the probes."""
    count = 4 ** len(_COURSE_WEIGHTS)
    headings = np.arange(count) >> 2 * np.arange(len(_COURSE_WEIGHTS))[:, None] & 3
    steps = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[headings]
    along = np.tensordot(_COURSE_WEIGHTS, steps, 1)
    pairs = [("middle", np.float32, 2), ("normal", np.float32, 2), ("beyond", np.int16, 2)]
    courses = np.zeros(count, [*pairs, ("probes", np.int16, (len(_PROBES_PX), 2))])
    courses["beyond"] = steps[MARGIN_SIDES, :, ::-1] * (1, -1)
    courses["middle"] = 0.5 + courses["beyond"] / 2
    courses["normal"] = along[:, ::-1] * (1, -1) / np.sqrt(np.square(along).sum(axis=1, keepdims=True))
    reached = courses["middle"][:, None] + courses["normal"][:, None] * np.array(_PROBES_PX)[:, None]
    courses["probes"] = np.floor(reached) + 1  # the label map has a margin
    return courses


COURSES = _courses()


@inlined
def gate_spacing(side_count: int, touches_rim: bool) -> int:
    """How many sides apart a loop's gates are. Nothing lies beyond the rim to cover for a corner that is cut there."""
    if touches_rim:
        return 1
    return 1 + (side_count >= _EVERY_SECOND_FROM_SIDES) + (side_count >= _EVERY_THIRD_FROM_SIDES)


@inlined
def add_sites(sides: Array, side_count: int, spacing: int, label: int, sites: Array, made: int) -> int:
    """Adds the sites of a loop, and then a spare one. Returns the new count.

    The loop's sides have MARGIN_SIDES free rows before and after them.
    """
    for k in range(MARGIN_SIDES):
        sides[k, HEADING] = sides[u64(side_count + k), HEADING]
        sides[u64(MARGIN_SIDES + side_count + k), HEADING] = sides[MARGIN_SIDES + k, HEADING]
    i = 0
    while i < side_count:
        site, side, course = sites[u64(made)], u64(i + MARGIN_SIDES), 0
        for k in range(2 * MARGIN_SIDES + 1):
            course |= sides[u64(i + k), HEADING] << 2 * k
        site.x, site.y, site.neighbour = sides[side, COLUMN], sides[side, ROW], sides[side, NEIGHBOUR]
        site.label, site.course, site.loop_length = label, course, side_count
        i, made = i + spacing, made + 1
    sites[u64(made)] = sites[u64(made - 1)]
    return made + 1


@helper
def place_gates(
    picture: Picture, courses: Array, sites: Array, tolerance: SketchTolerance, order: Array, gates: Array
) -> None:
    """Fills in a gate for each site. `order` is scratch, in which the visible sites are sorted from the hidden."""
    shown, last_hidden = 0, len(sites) - 1
    for i in range(len(sites)):
        shows = u32(sites[i].neighbour - 1) < u32(sites[i].label - 1)  # unsigned, the rim's 0 counts as the highest
        order[u64(shown)] = order[u64(last_hidden)] = i
        shown, last_hidden = shown + shows, last_hidden - (1 - shows)
    _place_shown(picture, courses, sites, order[:shown], tolerance, gates)
    _place_hidden(picture.labels, courses, sites, order[shown : len(sites)], gates)


@helper
def _place_shown(
    picture: Picture, courses: Array, sites: Array, indices: Array, tolerance: SketchTolerance, gates: Array
) -> None:
    pixels, _, paints, ramps = picture
    miss_levels_px, most_miss_px = f32(tolerance.miss_levels_px), f32(tolerance.most_miss_px)
    for k in range(len(indices)):
        site, gate = sites[indices[k]], gates[indices[k]]
        x, y, course = site.x, site.y, courses[u32(site.course)]
        dx, dy = course.beyond[0], course.beyond[1]
        own = tone_near(paints, ramps, u32(site.label), x, y)
        other = tone_near(paints, ramps, u32(site.neighbour), x, y)
        # What the pixel beyond has of this region, less what this one lacks, is how far out the edge lies.
        lack = minus(tone_of(pixels[u32(y), u32(x)]), own)
        spill = minus(tone_of(pixels[u32(y + dy), u32(x + dx)]), other)
        edge = minus(own, other)
        gate.weight = dot(edge, edge) + f32(1)
        per_weight = f32(1) / gate.weight
        offset = clamp(dot(plus_scaled(lack, spill, f32(1)), edge) * per_weight, -_MOST_OFFSET_PX, _MOST_OFFSET_PX)
        gate.x, gate.y = f32(x) + course.middle[0] + f32(dx) * offset, f32(y) + course.middle[1] + f32(dy) * offset
        widest = _lesser(most_miss_px, _MISS_PER_SIDE_PX * f32(site.loop_length))
        gate.radius = _lesser(miss_levels_px * np.sqrt(per_weight), widest)


@inlined
def _lesser(a: float, b: float) -> float:
    """One instruction. The built-in `min` takes several more, to pass on NaN."""
    return a if a < b else b


@helper
def _place_hidden(labels: Array, courses: Array, sites: Array, indices: Array, gates: Array) -> None:
    bottom, right = u32(labels.shape[0] - 1), u32(labels.shape[1] - 1)
    for k in range(len(indices)):
        site, gate = sites[indices[k]], gates[indices[k]]
        course, own = courses[u32(site.course)], u32(site.label - 1)
        is_free, free_probes = 1, 0
        for probe in range(len(_PROBES_PX)):
            # Unsigned, a place outside the picture ends up on the margin, and the margin above every region.
            x, y = u32(site.x + course.probes[probe, 0]), u32(site.y + course.probes[probe, 1])
            is_free &= i64(u32(labels[min(y, bottom), min(x, right)] - 1) >= own)
            free_probes += is_free
        kind = u64(free_probes if site.neighbour else len(_HIDDEN_GATES_PX) - 1)
        depth = _HIDDEN_GATES_PX[kind, _DISTANCE]
        gate.x = clamp(f32(site.x) + course.middle[0] + course.normal[0] * depth, f32(0), f32(right - 1))
        gate.y = clamp(f32(site.y) + course.middle[1] + course.normal[1] * depth, f32(0), f32(bottom - 1))
        gate.radius, gate.weight = _HIDDEN_GATES_PX[kind, _RADIUS], 0
