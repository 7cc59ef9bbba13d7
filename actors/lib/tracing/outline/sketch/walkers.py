"""Walks the outer loops of as many regions at once as there are lanes. Each takes the turns that `walk` would."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.jit.lanes import (
    LANES,
    Lanes,
    bits_of,
    gathered,
    lanes_at,
    lesser,
    numbered,
    put_at_all,
    put_lanes,
    put_quads,
    where,
)
from inkreel.actors.lib.tracing.outline.loops import NORTH

LONGEST_LOOP_SIDES = 4096  # a walker gives up after so many

# A course is the headings of five sides in a row, two bits each, with the first one lowest.
COURSE_SIDES = 5
LAST_HEADING_SHIFT = 2 * (COURSE_SIDES - 1)

# Columns of a trail: the region's pixel, the label on the other side, and the course that ends on this side.
STEP_X, STEP_Y, STEP_NEIGHBOUR, STEP_COURSE = range(4)
_TRAIL_ROWS = LONGEST_LOOP_SIDES + COURSE_SIDES

# Rows of `Walkers.states`. A walker is idle if its label is zero. It starts at a pixel of the flattened label map.
LABEL, START, SIDE_COUNT, LOWEST_NEIGHBOUR, _X, _Y, _DX, _DY, _HEADING, _NEIGHBOUR, _COURSE, _STATE_ROWS = range(12)


class Walkers(NamedTuple):
    states: Array  # a column for each lane
    trails: Array  # the sides that each has passed, one lane's after another's


def new_walkers() -> Walkers:
    return Walkers(np.zeros((_STATE_ROWS, LANES), np.int32), np.empty((LANES * _TRAIL_ROWS, 4), np.int32))


@inlined
def trail_of(walkers: Walkers, lane: int) -> Array:
    """It has spare rows after the longest loop's."""
    return walkers.trails[lane * _TRAIL_ROWS : (lane + 1) * _TRAIL_ROWS]


@inlined
def set_out(states: Array, lane: int, labels: Array, stride: int, x: int, y: int) -> None:
    """Puts a walker on the west side of a pixel."""
    start = states[START, lane] = (y + 1) * stride + x + 1
    states[LABEL, lane], states[SIDE_COUNT, lane] = labels[start], 0
    states[_NEIGHBOUR, lane] = states[LOWEST_NEIGHBOUR, lane] = labels[start - 1]
    states[_X, lane], states[_Y, lane], states[_DX, lane], states[_DY, lane], states[_HEADING, lane] = (
        x,
        y,
        0,
        -1,
        NORTH,
    )


@inlined
def retire(states: Array, lane: int) -> None:
    """Makes a walker idle. It then treads on the first pixel, going nowhere."""
    for row in range(_STATE_ROWS):
        states[row, lane] = 0


@helper
def walk_on(walkers: Walkers, labels: Array, stride: int, seen: Array) -> int:
    """Walks until some are back at their starts, or give up, and returns their lanes as bits. One must be busy.

    It marks each west side as `seen` on arriving there, and so a loop's first one last.
    """
    states, trails = walkers
    label, start, count = lanes_at(states[LABEL], 0), lanes_at(states[START], 0), lanes_at(states[SIDE_COUNT], 0)
    x, y, dx, dy = lanes_at(states[_X], 0), lanes_at(states[_Y], 0), lanes_at(states[_DX], 0), lanes_at(states[_DY], 0)
    heading, course = lanes_at(states[_HEADING], 0), lanes_at(states[_COURSE], 0)
    beside, lowest = lanes_at(states[_NEIGHBOUR], 0), lanes_at(states[LOWEST_NEIGHBOUR], 0)
    is_busy, pixel = label > 0, (y + 1) * stride + x + 1
    ahead, outward = dy * stride + dx, dy - dx * stride
    done = u64(0)
    while not done:
        front, diagonal = gathered(labels, pixel + ahead), gathered(labels, pixel + ahead + outward)
        course = course >> 2 | heading << LAST_HEADING_SHIFT
        put_quads(trails, numbered() * _TRAIL_ROWS + count, (x, y, beside, course))
        turns_left = (diagonal == label) & (~(front == beside) | (front < label))
        goes_on = front == label
        pixel = where(turns_left, pixel + ahead + outward, where(goes_on, pixel + ahead, pixel))
        ahead, outward = _turned(ahead, outward, turns_left, goes_on)
        x, y = (
            where(turns_left, x + dx + dy, where(goes_on, x + dx, x)),
            where(turns_left, y + dy - dx, where(goes_on, y + dy, y)),
        )
        dx, dy = _turned(dx, dy, turns_left, goes_on)
        heading = where(turns_left, heading - 1, where(goes_on, heading, heading + 1)) & 3
        beside = where(turns_left, beside, where(goes_on, diagonal, front))
        lowest, count, is_west = lesser(lowest, beside), where(is_busy, count + 1, 0), is_busy & (heading == NORTH)
        put_at_all(seen, where(is_west, pixel, 0), True)
        done = bits_of(is_west & (pixel == start) | (count == LONGEST_LOOP_SIDES))
    for row, lanes in enumerate((count, lowest, x, y, dx, dy, heading, beside, course)):
        put_lanes(states[SIDE_COUNT + row], 0, lanes)
    return done


@inlined
def _turned(ahead: Lanes, outward: Lanes, turns_left: Lanes, goes_on: Lanes) -> tuple[Lanes, Lanes]:
    """A step ahead and one outward, after the turn. Their x parts are `dx` and `dy`, so those turn in the same way."""
    return where(turns_left, outward, where(goes_on, ahead, 0 - outward)), where(
        turns_left, 0 - ahead, where(goes_on, outward, ahead)
    )
