"""Decides which neighbouring pixels belong together, from a few pixels around each.

Pixels in one cell of a fixed colour lattice are linked. A pixel that is a mix of the two sides of a sharp
edge is linked to the nearer side only, which undoes anti-aliasing. A pixel alone in its cell is linked to
its most similar neighbour. Every step works on a vector of pixels at a time.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.bits import WORD_BITS
from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, kernel, u32
from inkreel.actors.lib.jit.lanes import (
    LANES,
    Lanes,
    Quads,
    bits_of,
    everywhere,
    floats,
    greater,
    integers,
    lanes_at,
    lesser,
    put_lanes,
    root,
    where,
)
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT

# Bits of a pixel's links: a run starts at it; its run begins here to be linked to a run above; it is a mix of two
# sides.
STARTS, JOINS, MIXED = 1, 2, 4

# Bits of a pull: the one neighbour that a pixel is linked to whatever their cells, and whether it is a mix.
_LEFT, _RIGHT, _UP, _DOWN, _BETWEEN = 1, 2, 4, 8, 16
_IN_LEFT_CELL, _IN_UPPER_CELL = 32, 64  # and whether it shares those neighbours' cells
# Bits of a bond: the links that a pixel ends up with.
_TO_LEFT, _TO_ABOVE = 1, 2

_DETOUR = f32(1.08)  # the way through a mix is at most this much longer than the straight one; a third colour's is more
_SHARPNESS = f32(0.55)  # the steps beside a sharp edge are this much smaller; those of a gradient are not
_FAINTEST_MIX_LEVELS = f32(3)  # a pixel that is nearer to one side is that side, with noise

_KEPT_ROWS = 8
_PAD_PX = 2
_TILE_PX = 64
_REACH_PX = 4  # no link depends on a pixel further away
_SIDE_REACH_PX = 8  # wider than needed, so that a row is a whole number of vectors
_FAR_LEVELS = f32(1e4)  # the distance to a pixel outside the picture
_ALL_LANES = (1 << LANES) - 1
_CHROMA_OFFSET = f32(64.5)  # makes a cell's number positive, and rounds it


class _Planes(NamedTuple):
    """The last few rows of each intermediate result. Row y is kept at y modulo _KEPT_ROWS, and padded at both ends."""

    pixels: Array
    right: Array  # the distance in tone to the next pixel
    across: Array  # the distance between the pixels to the left and right
    down: Array  # the distance to the pixel below
    over: Array  # the distance between the pixels above and below
    cells: Array
    pulls: Array
    bonds: Array


def link_pixels(pixels: Array, cell_levels: float, lone_reach_levels: float) -> Array:
    """Returns the links of H×W premultiplied pixels, in rows padded to a multiple of WORD_BITS.

    A lone pixel is linked to a neighbour only within `lone_reach_levels` of it.
    """
    height, width = pixels.shape
    links, shape = (
        np.zeros((height, -(-width // WORD_BITS) * WORD_BITS), np.uint8),
        (_KEPT_ROWS, width + 2 * _PAD_PX + LANES),
    )
    (right, across, down, over), (pulls, bonds) = np.zeros((4, *shape), np.float32), np.empty((2, *shape), np.uint8)
    planes = _Planes(np.empty(shape, np.uint32), right, across, down, over, np.empty(shape, np.int32), pulls, bonds)
    _link(pixels, f32(1 / cell_levels), f32(lone_reach_levels), planes, np.empty(width, np.uint32), links)
    return links


@helper
def _note_changes(first: Array, row: Array, changes: Array) -> None:
    for x in range(len(row)):
        changes[x] |= first[x] ^ row[x]


@helper
def _is_plain(first: Array, changes: Array, left: int) -> bool:
    """Whether a tile and its surroundings are of exactly one colour, from their first row and the changes below it."""
    different = u32(0)
    for x in range(max(left - _REACH_PX, 0), min(left + _TILE_PX + _REACH_PX, len(first))):
        different |= changes[x] | first[x] ^ first[left]
    return different == 0


@kernel
def _link(pixels: Array, per_cell: float, reach: float, planes: _Planes, changes: Array, links: Array) -> None:
    """Links each stretch of tiles that are not plain. Plain ones keep no bits, which continues any run that comes."""
    height, width = pixels.shape
    for y in range(height):
        links[y, 0] = STARTS | JOINS * (y > 0)
    for top in range(0, height, _TILE_PX):
        left, first = 0, pixels[max(top - _REACH_PX, 0)]
        for x in range(width):
            changes[x] = 0
        for y in range(max(top - _REACH_PX, 0), min(top + _TILE_PX + _REACH_PX, height)):
            _note_changes(first, pixels[y], changes)
        for right in range(0, width + _TILE_PX, _TILE_PX):
            if right >= width or _is_plain(first, changes, right):
                if left < right:
                    box = left, top, min(right, width), min(top + _TILE_PX, height)
                    _link_box(pixels, box, per_cell, reach, planes, links)
                left = right + _TILE_PX


@helper
def _link_box(
    pixels: Array, box: tuple[int, int, int, int], per_cell: float, reach: float, planes: _Planes, links: Array
) -> None:
    """Goes down the box and its surroundings once. Distances are measured two rows ahead of the row being linked."""
    box_left, box_top, box_right, box_bottom = box
    left, top = max(box_left - _SIDE_REACH_PX, 0), max(box_top - _REACH_PX, 0)
    width = min(box_right + _SIDE_REACH_PX, pixels.shape[1]) - left
    height = min(box_bottom + _REACH_PX, len(pixels)) - top
    rows, right, across, down, over, cells, pulls, bonds = planes
    for slot in range(_KEPT_ROWS):
        pulls[slot, _PAD_PX - 1] = bonds[slot, _PAD_PX - 1] = 0
    for ahead in range(-2, height + 2):
        slot, last, y = ahead % _KEPT_ROWS, (ahead - 1) % _KEPT_ROWS, ahead - 2
        if 0 <= ahead < height:
            source, row = pixels[top + ahead][left:], rows[slot][_PAD_PX:]
            for x in range(width):
                row[x] = source[x]
            _measure(ahead, width, rows, per_cell, (right[slot], across[slot], down[last], over[last]), cells[slot])
            cells[slot, _PAD_PX - 1] = cells[slot, _PAD_PX + width] = -1
            right[slot, 0] = right[slot, 1] = right[slot, width + 1] = right[slot, width + 2] = _FAR_LEVELS
            across[slot, 1] = across[slot, 2] = across[slot, width + 1] = across[slot, width + 2] = _FAR_LEVELS
        else:
            for x in range(width + 2 * _PAD_PX):
                cells[slot, x], pulls[slot, x], bonds[slot, x] = -1, 0, 0
        for x in range(0 if 2 <= ahead < height else width + 2 * _PAD_PX):
            over[last, x] = _FAR_LEVELS
        for x in range(0 if 1 <= ahead < height else width + 2 * _PAD_PX):
            down[last, x] = _FAR_LEVELS
        if y >= 0:
            here, up, skip = y % _KEPT_ROWS, (y - 1) % _KEPT_ROWS, box_left - left
            _find_pulls(y, width, right[here], across[here], down, over, cells, reach, pulls[here])
            _find_bonds(width, pulls[here], pulls[up], bonds[here])
            if box_top <= top + y < box_bottom:
                target = links[top + y][box_left:]
                _write_links(box_right - box_left, bonds[here][skip:], bonds[up][skip:], pulls[here][skip:], target)


@helper
def _measure(y: int, width: int, rows: Array, per_cell: float, out: tuple[Array, ...], cells: Array) -> None:
    """In one pass, fills in `right`, `across` and `cells` for row y, and `down` and `over` for the row above."""
    row, up, two_up = rows[y % _KEPT_ROWS], rows[(y - 1) % _KEPT_ROWS], rows[(y - 2) % _KEPT_ROWS]
    right, across, down, over = out
    for x in range(_PAD_PX, _PAD_PX + width, LANES):
        pixel, a, b, c, d = (
            lanes_at(row, x),
            lanes_at(row, x - 1),
            lanes_at(row, x - 2),
            lanes_at(up, x),
            lanes_at(two_up, x),
        )
        if bits_of((pixel == a) & (pixel == b) & (pixel == c) & (pixel == d)) == _ALL_LANES:
            distances = everywhere(0.0), everywhere(0.0), everywhere(0.0), everywhere(0.0)
        elif bits_of((pixel & a & b & c & d) >> 24 == 255) == _ALL_LANES:  # this call is compiled with no work on alpha
            distances = _distances(pixel, (a, b, c, d), True)
        else:
            distances = _distances(pixel, (a, b, c, d), False)
        put_lanes(right, x - 1, distances[0])
        put_lanes(across, x - 1, distances[1])
        put_lanes(down, x, distances[2])
        put_lanes(over, x, distances[3])
        put_lanes(cells, x, _cell_of(pixel, per_cell))


@inlined
def _channels(pixel: Lanes) -> Quads:
    return floats(pixel & 255), floats(pixel >> 8 & 255), floats(pixel >> 16 & 255), floats(pixel >> 24)


@inlined
def _distances(pixel: Lanes, others: Quads, opaque: bool) -> Quads:
    own, (a, b, c, d) = _channels(pixel), others
    return _distance(own, a, opaque), _distance(own, b, opaque), _distance(own, c, opaque), _distance(own, d, opaque)


@inlined
def _distance(own: Quads, pixel: Lanes, opaque: bool) -> Lanes:
    """Between the tones of some channels and of a pixel."""
    other = _channels(pixel)
    red, green, blue, alpha = own[0] - other[0], own[1] - other[1], own[2] - other[2], own[3] - other[3]
    if opaque:
        return root(red * red + green * green + blue * blue)
    red, green, blue, opacity = red - alpha * 0.5, green - alpha * 0.5, blue - alpha * 0.5, alpha * ALPHA_WEIGHT
    return root((red * red + green * green) + (blue * blue + opacity * opacity))


@inlined
def _cell_of(pixel: Lanes, per_cell: float) -> Lanes:
    """The lattice is in YCoCg, and is three times as coarse in chroma, where noise is stronger and shows less."""
    red, green, blue, alpha = _channels(pixel)
    luma = integers(((red + blue) * 0.25 + green * 0.5) * per_cell + 0.5)
    orange_chroma = integers((red - blue) * (1 / 3) * per_cell + _CHROMA_OFFSET)
    green_chroma = integers((green - (red + blue) * 0.5) * (1 / 3) * per_cell + _CHROMA_OFFSET)
    return luma | orange_chroma << 8 | green_chroma << 15 | integers(alpha * per_cell + 0.5) << 22


@inlined
def _mix_contrast(steps: Quads, spans: tuple[Lanes, Lanes, Lanes]) -> Lanes:
    """The contrast of the sharp edge that the middle one of five pixels in line straddles, or zero.

    `steps` are the distances between neighbours, and `spans` those across each of the inner three pixels.
    """
    (outer_before, before, after, outer_after), (span_before, span, span_after) = steps, spans
    slope_before = where(outer_before + before <= span_before * _DETOUR, outer_before, 0.0)
    slope_after = where(outer_after + after <= span_after * _DETOUR, outer_after, 0.0)
    sharp = greater(slope_before, slope_after) <= greater(before, after) * _SHARPNESS
    between = (
        (before + after <= span * _DETOUR) & (lesser(before, after) >= _FAINTEST_MIX_LEVELS) & (span < _FAR_LEVELS)
    )
    return where(sharp & between, span, 0.0)


@helper
def _find_pulls(
    y: int, width: int, right: Array, across: Array, downs: Array, overs: Array, cells: Array, reach: float, out: Array
) -> None:
    """A mix is pulled to the nearer side of its strongest edge, and a lone pixel to its nearest neighbour."""
    two_up, up, here, below = (y - 2) % _KEPT_ROWS, (y - 1) % _KEPT_ROWS, y % _KEPT_ROWS, (y + 1) % _KEPT_ROWS
    for x in range(_PAD_PX, _PAD_PX + width, LANES):
        west, east, north, south = (
            lanes_at(right, x - 1),
            lanes_at(right, x),
            lanes_at(downs[up], x),
            lanes_at(downs[here], x),
        )
        sideways, vertical = (
            where(west <= east, everywhere(_LEFT), _RIGHT),
            where(north <= south, everywhere(_UP), _DOWN),
        )
        cell, in_row, in_column = lanes_at(cells[here], x), lesser(west, east), lesser(north, south)
        like_left, like_upper = cell == lanes_at(cells[here], x - 1), cell == lanes_at(cells[up], x)
        has_kin = like_left | like_upper | (cell == lanes_at(cells[here], x + 1)) | (cell == lanes_at(cells[below], x))
        pull = where(~has_kin & (lesser(in_row, in_column) < reach), where(in_row <= in_column, sideways, vertical), 0)
        if bits_of(greater(in_row, in_column) >= _FAINTEST_MIX_LEVELS):  # or else none of them can be a mix
            steps = lanes_at(right, x - 2), west, east, lanes_at(right, x + 1)
            in_row = _mix_contrast(steps, (lanes_at(across, x - 1), lanes_at(across, x), lanes_at(across, x + 1)))
            steps = lanes_at(downs[two_up], x), north, south, lanes_at(downs[below], x)
            spans = lanes_at(overs[up], x), lanes_at(overs[here], x), lanes_at(overs[below], x)
            in_column = _mix_contrast(steps, spans)
            pull = where(
                greater(in_row, in_column) > 0, where(in_row >= in_column, sideways, vertical) | _BETWEEN, pull
            )
        pull = where(like_left, pull | _IN_LEFT_CELL, pull)
        put_lanes(out, x, where(like_upper, pull | _IN_UPPER_CELL, pull))


@inlined
def _has(bits: int, bit: int) -> bool:
    """Comparing only a byte lets a vector hold 32 pixels."""
    return bool(np.uint8(bits & bit) != np.uint8(0))


@helper
def _find_bonds(width: int, pulls: Array, pulls_above: Array, out: Array) -> None:
    """Two pixels are linked if one is pulled to the other, or if they share a cell and neither is a mix."""
    for i in range(width):
        x = i + _PAD_PX
        pull, west, north = pulls[x], pulls[i + 1], pulls_above[x]
        left = _has(pull, _IN_LEFT_CELL) & ~_has(pull | west, _BETWEEN) | _has(pull, _LEFT) | _has(west, _RIGHT)
        above = _has(pull, _IN_UPPER_CELL) & ~_has(pull | north, _BETWEEN) | _has(pull, _UP) | _has(north, _DOWN)
        out[x] = left * _TO_LEFT | above * _TO_ABOVE


@helper
def _write_links(width: int, bonds: Array, bonds_above: Array, pulls: Array, out: Array) -> None:
    for i in range(width):
        x = i + _PAD_PX
        starts, starts_above = ~_has(bonds[x], _TO_LEFT), ~_has(bonds_above[x], _TO_LEFT)
        joins = _has(bonds[x], _TO_ABOVE) & (starts | starts_above | ~_has(bonds[i + 1], _TO_ABOVE))
        out[i] = starts * STARTS | joins * JOINS | _has(pulls[x], _BETWEEN) * MIXED
