"""Picks the sides of a loop that are to have gates."""

from inkreel.actors.lib.jit.compiled import Array, i64, inlined, u64
from inkreel.actors.lib.jit.instructions import prefetch
from inkreel.actors.lib.jit.lanes import LANES
from inkreel.actors.lib.tracing.outline.sketch.walkers import (
    COURSE_SIDES,
    LAST_HEADING_SHIFT,
    STEP_COURSE,
    STEP_NEIGHBOUR,
    STEP_X,
    STEP_Y,
)

# A site is such a side, with the course around it. These are the rows of a table that has a column for each.
SITE_X, SITE_Y, LABEL, NEIGHBOUR, COURSE, LOOP_SIDES, SITE_ROWS = range(7)

_EVERY_SECOND_FROM_SIDES, _EVERY_THIRD_FROM_SIDES = 44, 170  # a longer loop needs no gate on every side
_REACH_SIDES = COURSE_SIDES // 2  # of a site's course, before and after it


@inlined
def gate_spacing(side_count: int, touches_rim: bool) -> int:
    """How many sides apart a loop's gates are. Nothing lies beyond the rim to cover for a corner that is cut there."""
    if touches_rim:
        return 1
    return 1 + (side_count >= _EVERY_SECOND_FROM_SIDES) + (side_count >= _EVERY_THIRD_FROM_SIDES)


@inlined
def add_sites(pixels: Array, trail: Array, count: int, spacing: int, label: int, sites: Array, made: int) -> int:
    """Adds the sites of a trail of `count` sides, and then a spare one. Returns the new count of sites."""
    for i in range(COURSE_SIDES - 1):  # the first courses reach back before the start, so the trail goes on over them
        again, heading = u64(count + i), trail[i, STEP_COURSE] >> LAST_HEADING_SHIFT
        for column in range(STEP_COURSE):
            trail[again, column] = trail[i, column]
        trail[again, STEP_COURSE] = trail[u64(count + i - 1), STEP_COURSE] >> 2 | heading << LAST_HEADING_SHIFT
    i = _REACH_SIDES
    while i < count + _REACH_SIDES + spacing:
        site, side = u64(made), min(i, count + _REACH_SIDES - 1)
        sites[SITE_X, site], sites[SITE_Y, site] = trail[u64(side), STEP_X], trail[u64(side), STEP_Y]
        sites[LABEL, site], sites[NEIGHBOUR, site] = label, trail[u64(side), STEP_NEIGHBOUR]
        sites[COURSE, site], sites[LOOP_SIDES, site] = trail[u64(side + _REACH_SIDES), STEP_COURSE], count
        prefetch(pixels, i64(sites[SITE_Y, site]) * pixels.shape[1] + sites[SITE_X, site])  # for its gate
        i, made = i + spacing, made + 1
    return made


@inlined
def pad_sites(sites: Array, count: int) -> None:
    """Adds copies of the first site, so that the last ones fill all lanes."""
    for row in range(SITE_ROWS):
        for i in range(LANES):
            sites[row, u64(count + i)] = sites[row, 0]
