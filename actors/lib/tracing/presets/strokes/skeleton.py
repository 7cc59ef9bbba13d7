"""Thins ink to lines one pixel wide, and reads them as chains of pixels between ends and junctions."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, i64, inlined, kernel

_INK, _QUEUED = 1, 2
_AROUND = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))  # clockwise from north


class Chains(NamedTuple):
    """Chain i is `pixels[firsts[i] : firsts[i + 1]]`. A ring ends on its first pixel, and a dot is one pixel twice."""

    pixels: Array  # rows of x and y
    firsts: Array


def chains_of(mask: Array) -> Chains:
    """Thins a mask by Guo and Hall's method, to the same pixels as scikit-image's `thin`.

    Only the ink's edge is visited in each round. Even with that library's quicker `skeletonize`, which sweeps the whole
    picture as often as the ink is thick, `centerline` takes about 40% longer.
    """
    grid = np.pad(mask, 1).view(np.uint8)
    stride, flat = grid.shape[1], grid.reshape(-1)
    steps, inked = np.array([dx + dy * stride for dx, dy in _AROUND]), np.flatnonzero(flat)
    _thin(flat, inked, steps, _removable(), np.empty(len(inked), np.int64), np.empty(len(inked), np.int64))
    left = inked[flat[inked] > 0]
    pixels, firsts = np.empty(4 * len(left), np.int64), np.zeros(2 * len(left) + 1, np.int64)
    count = _follow(flat, left, steps, np.zeros(len(flat), np.uint8), pixels, firsts)
    y, x = np.divmod(pixels[: firsts[count]], stride)
    return Chains(np.stack([x - 1, y - 1], axis=1), firsts[: count + 1])


def _removable() -> Array:
    """Guo and Hall's rule for each set of neighbours, in even rounds and in odd ones."""
    ring = (np.arange(256) >> np.arange(8)[:, None] & 1).astype(bool)
    sides, corners, following = ring[::2], ring[1::2], np.roll(ring[::2], -1, axis=0)
    pieces = (~sides & (corners | following)).sum(axis=0)
    pairs = np.minimum((sides | corners).sum(axis=0), (corners | following).sum(axis=0))
    simple = (pieces == 1) & (pairs >= 2) & (pairs <= 3)
    return np.stack([simple & ~((ring[k] | ring[k + 1] | ~ring[k + 3]) & ring[k + 2]) for k in (0, 4)])


@inlined
def _neighbours(grid: Array, pixel: int, steps: Array) -> int:
    """A bit for each inked neighbour, in the order of _AROUND."""
    found = 0
    for way in range(8):
        found |= (grid[pixel + steps[way]] & _INK) << way
    return found


@kernel
def _thin(grid: Array, inked: Array, steps: Array, removable: Array, queue: Array, doomed: Array) -> None:
    queued = parity = 0
    for pixel in inked:
        if _neighbours(grid, pixel, steps) != 255:
            queue[queued], grid[pixel], queued = pixel, _INK | _QUEUED, queued + 1
    while queued:
        kept = removed = 0
        for i in range(queued):
            pixel = queue[i]
            around = _neighbours(grid, pixel, steps)
            if removable[parity, around]:
                doomed[removed], removed = pixel, removed + 1
            elif removable[1 - parity, around]:
                queue[kept], kept = pixel, kept + 1
            else:
                grid[pixel] = _INK
        for i in range(removed):
            grid[doomed[i]] = 0
        for i in range(removed):
            for step in steps:
                if grid[doomed[i] + step] == _INK:
                    queue[kept], grid[doomed[i] + step], kept = doomed[i] + step, _INK | _QUEUED, kept + 1
        queued, parity = kept, 1 - parity


@inlined
def _links(grid: Array, pixel: int, steps: Array) -> int:
    """A diagonal neighbour counts only if there is no way to it round the corner."""
    around = _neighbours(grid, pixel, steps)
    sides = around & 0x55
    return around & ~(sides << 1 | sides >> 1 | sides << 7)


@inlined
def _is_passage(links: int) -> bool:
    """Whether just two bits are set."""
    rest = links & (links - 1)
    return rest != 0 and rest & (rest - 1) == 0


@helper
def _walk(grid: Array, pixel: int, steps: Array, taken: Array, pixels: Array, used: int) -> int:
    """Lists the pixels along the first link not yet taken, to the next end or junction."""
    pixels[used], used, links = pixel, used + 1, _links(grid, pixel, steps)
    while links & ~i64(taken[pixel]):
        way = 0
        while not (links & ~i64(taken[pixel])) >> way & 1:
            way += 1
        taken[pixel] |= 1 << way
        pixel += steps[way]
        taken[pixel] |= 1 << (way ^ 4)
        pixels[used], used, links = pixel, used + 1, _links(grid, pixel, steps)
        if not _is_passage(links):
            break
    return used


@kernel
def _follow(grid: Array, left: Array, steps: Array, taken: Array, pixels: Array, firsts: Array) -> int:
    """Walks the chains from ends and junctions first, and then the rings that are left. Returns how many."""
    count = 0
    for rings in range(2):
        for pixel in left:
            links = _links(grid, pixel, steps)
            if not links and not rings:
                pixels[firsts[count]] = pixels[firsts[count] + 1] = pixel
                firsts[count + 1], count = firsts[count] + 2, count + 1
            while (rings or not _is_passage(links)) and links & ~i64(taken[pixel]):
                firsts[count + 1] = _walk(grid, pixel, steps, taken, pixels, firsts[count])
                count += 1
    return count
