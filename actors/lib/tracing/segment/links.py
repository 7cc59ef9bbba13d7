"""Which neighbouring pixels belong together, decided from a few pixels around each.

Pixels in one cell of a fixed colour lattice are linked. A pixel that is a mix of the two sides of a sharp
edge is linked to the nearer side only, which undoes anti-aliasing. A pixel alone in its cell is linked to
its most similar neighbour. The loops hold no branches, so that they compile to vector instructions.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i32, inlined, kernel, u32
from inkreel.actors.lib.tracing.tones import channel, squared_distance, tone_of

# Bits of a pixel's links. JOINS is set once where a run starts to be linked to a run above.
STARTS, JOINS, STARTS_ABOVE, MIXED = 1, 2, 4, 8

_LEFT, _RIGHT, _UP, _DOWN, _BETWEEN = 1, 2, 4, 8, 16
_TO_LEFT, _TO_ABOVE = 1, 2
_RING = 8  # rows kept of each intermediate plane
_PAD = 2
_TILE, _HALO = 64, 4  # no link depends on a pixel further away than the halo
_SIDE_HALO = 8  # wider than needed, so that a row is a whole number of vectors
_FAR = f32(1e4)  # the distance to a pixel outside the picture
_ZERO, _HALF, _QUARTER = f32(0), f32(0.5), f32(0.25)
_THIRD = f32(1 / 3)
_DETOUR = f32(1.08)  # how much longer the way through a mixed pixel may be than the straight one
_SHARPNESS = f32(0.55)  # an edge is sharp if the steps beside it are this much smaller
_FAINTEST_MIX = f32(3)


def link_pixels(pixels: Array, step: float, reach: float) -> Array:
    """The links of each pixel, in rows padded to a multiple of eight.

    `step` is a cell's size in levels, and `reach` the tone distance over which a lone pixel is still linked.
    """
    height, width = pixels.shape
    links = np.zeros((height, -(-width // 8) * 8), np.uint8)
    room = np.empty((4, _RING, width + 2 * _PAD), np.float32), np.empty((3, _RING, width + 2 * _PAD), np.int32)
    _link(pixels, f32(1 / step), f32(reach), *room, np.empty(width, np.uint32), links)
    return links


@helper
def _note_changes(first: Array, row: Array, changes: Array) -> None:
    for x in range(len(row)):
        changes[x] |= first[x] ^ row[x]


@helper
def _is_plain(first: Array, changes: Array, left: int) -> bool:
    """Whether a tile and its surroundings are of exactly one colour, from their first row and the changes below it."""
    different = u32(0)
    for x in range(max(left - _HALO, 0), min(left + _TILE + _HALO, len(first))):
        different |= changes[x] | first[x] ^ first[left]
    return different == 0


@kernel
def _link(
    pixels: Array, per_step: float, reach: float, distances: Array, codes: Array, changes: Array, links: Array
) -> None:
    """Plain tiles are left with no bits set, which continues whatever run reaches them."""
    height, width = pixels.shape
    for y in range(height):
        links[y, 0] = STARTS | STARTS_ABOVE | JOINS * (y > 0)
    for top in range(0, height, _TILE):
        left, first = 0, pixels[max(top - _HALO, 0)]
        for x in range(width):
            changes[x] = 0
        for y in range(max(top - _HALO, 0), min(top + _TILE + _HALO, height)):
            _note_changes(first, pixels[y], changes)
        for right in range(0, width + _TILE, _TILE):
            if right >= width or _is_plain(first, changes, right):
                if left < right:
                    box = left, top, min(right, width), min(top + _TILE, height)
                    _link_box(pixels, box, per_step, reach, distances, codes, links)
                left = right + _TILE


@helper
def _link_box(
    pixels: Array,
    box: tuple[int, int, int, int],
    per_step: float,
    reach: float,
    distances: Array,
    codes: Array,
    links: Array,
) -> None:
    left, top = max(box[0] - _SIDE_HALO, 0), max(box[1] - _HALO, 0)
    width, height = min(box[2] + _SIDE_HALO, pixels.shape[1]) - left, min(box[3] + _HALO, len(pixels)) - top
    right, across, down, over = distances[0], distances[1], distances[2], distances[3]
    cells, pulls, bonds = codes[0], codes[1], codes[2]
    for slot in range(_RING):
        for x in range(width + 2 * _PAD):
            right[slot, x] = across[slot, x] = down[slot, x] = over[slot, x] = _FAR
        for x in range(width + 2 * _PAD):
            cells[slot, x], pulls[slot, x], bonds[slot, x] = -1, 0, 0
    for ahead in range(height + 2):
        slot, last, y = ahead % _RING, (ahead - 1) % _RING, ahead - 2
        if ahead < height:
            onward, row = pixels[top + ahead][left:], pixels[top + ahead][left : left + width]
            _measure(row, onward[1 : width + 1], right[slot][_PAD:])
            _measure(row, onward[2 : width + 2], across[slot][_PAD + 1 :])
            _find_cells(row, per_step, cells[slot][_PAD:])
            if ahead >= 1:
                _measure(pixels[top + ahead - 1][left:], row, down[last][_PAD:])
            if ahead >= 2:
                _measure(pixels[top + ahead - 2][left:], row, over[last][_PAD:])
        else:
            for x in range(width + 2 * _PAD):
                down[last, x], over[last, x], cells[slot, x] = _FAR, _FAR, -1
        if y >= 0:
            here, skip = y % _RING, box[0] - left
            _pull(y, width, right[here], across[here], down, over, cells, reach, pulls[here])
            _bond(y, width, cells, pulls, bonds[here])
            if box[1] <= top + y < box[3]:
                above, out = bonds[(y - 1) % _RING], links[top + y][box[0] :]
                _mark(box[2] - box[0], bonds[here][skip:], above[skip:], pulls[here][skip:], out)


@helper
def _measure(first: Array, second: Array, out: Array) -> None:
    for x in range(len(second)):
        out[x] = np.sqrt(squared_distance(tone_of(first[x]), tone_of(second[x])))


@helper
def _find_cells(row: Array, per_step: float, out: Array) -> None:
    for x in range(len(row)):
        red, green, blue, alpha = channel(row[x], 0), channel(row[x], 8), channel(row[x], 16), channel(row[x], 24)
        light = i32(((red + blue) * _QUARTER + green * _HALF) * per_step + _HALF)
        warm = i32((red - blue) * _THIRD * per_step + f32(64.5))
        lush = i32((green - (red + blue) * _HALF) * _THIRD * per_step + f32(64.5))
        out[x] = light | warm << 8 | lush << 15 | i32(alpha * per_step + _HALF) << 22


@inlined
def _mix_strength(steps: tuple[float, float, float, float], spans: tuple[float, float, float]) -> float:
    """The contrast of the sharp edge that the middle one of five pixels in line straddles, or zero.

    `steps` are the distances between neighbours, and `spans` those across each of the inner three pixels.
    """
    outer_before, before, after, outer_after = steps
    ramp_before = outer_before if outer_before + before <= spans[0] * _DETOUR else _ZERO
    ramp_after = outer_after if outer_after + after <= spans[2] * _DETOUR else _ZERO
    sharp = max(ramp_before, ramp_after) <= max(before, after) * _SHARPNESS
    between = (before + after <= spans[1] * _DETOUR) & (min(before, after) >= _FAINTEST_MIX) & (spans[1] < _FAR)
    return spans[1] if sharp & between else _ZERO


@helper
def _pull(
    y: int, width: int, right: Array, across: Array, down: Array, over: Array, cells: Array, reach: float, out: Array
) -> None:
    """The one neighbour, if any, to which each pixel is linked whatever their cells."""
    two_up, up, here, below = (y - 2) % _RING, (y - 1) % _RING, y % _RING, (y + 1) % _RING
    for i in range(width):
        x = i + _PAD
        west, east, north, south = right[i + 1], right[x], down[up, x], down[here, x]
        level = _mix_strength((right[i], west, east, right[x + 1]), (across[i + 1], across[x], across[x + 1]))
        upright = _mix_strength(
            (down[two_up, x], north, south, down[below, x]), (over[up, x], over[here, x], over[below, x])
        )
        sideways = i32(_LEFT if west <= east else _RIGHT)
        vertical = i32(_UP if north <= south else _DOWN)
        cell = cells[here, x]
        alone = (cell != cells[here, i + 1]) & (cell != cells[here, x + 1])
        alone &= (cell != cells[up, x]) & (cell != cells[below, x]) & (min(min(west, east), min(north, south)) < reach)
        nearest = sideways if min(west, east) <= min(north, south) else vertical
        nearer_side = sideways if level >= upright else vertical
        out[x] = nearer_side | _BETWEEN if max(level, upright) > _ZERO else nearest if alone else 0


@helper
def _bond(y: int, width: int, cells: Array, pulls: Array, out: Array) -> None:
    up, here = (y - 1) % _RING, y % _RING
    for i in range(width):
        x = i + _PAD
        pull, west, north = pulls[here, x], pulls[here, i + 1], pulls[up, x]
        left = (cells[here, x] == cells[here, i + 1]) & ((pull | west) & _BETWEEN == 0)
        above = (cells[here, x] == cells[up, x]) & ((pull | north) & _BETWEEN == 0)
        left |= (pull & _LEFT | west & _RIGHT) != 0
        above |= (pull & _UP | north & _DOWN) != 0
        out[x] = left * _TO_LEFT | above * _TO_ABOVE


@helper
def _mark(width: int, bonds: Array, bonds_above: Array, pulls: Array, out: Array) -> None:
    for i in range(width):
        x = i + _PAD
        starts, starts_above = bonds[x] & _TO_LEFT == 0, bonds_above[x] & _TO_LEFT == 0
        joins = (bonds[x] & _TO_ABOVE != 0) & (starts | starts_above | (bonds[i + 1] & _TO_ABOVE == 0))
        out[i] = starts * STARTS | joins * JOINS | starts_above * STARTS_ABOVE | (pulls[x] & _BETWEEN != 0) * MIXED
