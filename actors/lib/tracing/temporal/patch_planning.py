"""Decides whether a frame is traced whole, or as patches over the last frame that was: the backdrop."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.media.geometry import BLOCK_PX, Blocks
from inkreel.actors.lib.tracing.masks import dilate
from inkreel.actors.lib.tracing.presets import SPECIAL_PRESETS
from inkreel.actors.lib.tracing.temporal.blocks import copy_blocks, rows_of
from inkreel.actors.lib.tracing.temporal.patch_cells import (
    CELL_PX,
    MARGIN,
    NEEDED,
    cut_out,
    mark_cells,
    restore_cells,
    weigh,
)
from inkreel.actors.lib.tracing.temporal.steadying import Bounds
from inkreel.schemas import limits
from inkreel.schemas.settings import Tracing

# Detail is the number of sampled bytes that lie on an edge; see `weigh`. A frame's file holds the backdrop and the
# patches, so patches add about their share of the detail to its size.
_MOST_DETAIL_SHARE = 0.1
_MOST_RENEWED_SHARE = 0.2  # of the blocks; with more, patches never pay, and aren't even weighed
_PLAIN_DETAIL, _OUTLINE_DETAIL = 0.25, 48  # what any block counts for, and what a patch's own outline adds to one
# Time is counted in plain pixels traced: that of handing a patch to the pool, and that of a unit of detail.
_HANDOVER_PX, _DETAIL_PX = 100_000, 20
_PATIENCE_FRAMES = 4  # in a long run of whole frames, patches are considered once in so many
# A cell takes the backdrop's pixels again only within these shares of the bounds, or it would be renewed at once.
_PIXEL_BOUND_DIVISOR, _MEAN_BOUND_SHARE = 2, 2 / 3
_TILE_CELLS = 16  # changes in tiles that touch share a patch
_CONTEXT_CELLS = 2  # so many around a patch are seen while it is traced, so that its edges run on as the backdrop's do
_PROBES = 48  # places of each kind at which a patch's paints are compared with the backdrop's
_BLOCK_CELLS = BLOCK_PX // CELL_PX

Tiles = frozenset[tuple[int, int]]


class Probes(NamedTuple):
    """Places in a frame, as rows of x and y."""

    margin: Array  # where the patch should look like the backdrop
    inside: Array


class Patch(NamedTuple):
    pixels: Array  # see `trace_patch`
    left: int
    top: int
    probes: Probes


def allows_patches(settings: Tracing) -> bool:
    """Settings that decide across the whole picture do not, nor those that promise shapes without overlaps."""
    is_plain = settings.layering == "stacked" and settings.remove_background == "none" and not settings.min_feature
    return is_plain and settings.preset not in SPECIAL_PRESETS


class Patcher:
    """Keeps the backdrop, and the cells in which the steadied frame differs from it."""

    def __init__(self, first: Array, blocks: tuple[int, ...]) -> None:
        self.backdrop = first.copy()
        self._outdated: Blocks = np.zeros(blocks, bool)  # where the frame may differ from `backdrop`
        self._unweighed: Blocks = np.ones(blocks, bool)
        self._details = np.zeros(blocks, np.int32)
        tiles = (-(-side * _BLOCK_CELLS // _TILE_CELLS) for side in blocks)
        self._needed = np.zeros([side * _TILE_CELLS for side in tiles], bool)  # the cells that the backdrop gets wrong
        self._patched: Blocks = np.zeros(blocks, bool)  # the blocks with such a cell
        self._patches: dict[tuple[int, Tiles], Patch] = {}
        self._wholes, self._wasted_px = 0, 0.0

    def patches(self, held: Array, renewed: Blocks, bounds: Bounds) -> list[Patch] | None:
        """None if the frame should be traced whole. A patch that hasn't changed is the same object as before.

        Renewed pixels that are within the bounds of the backdrop, and that no patch needs, become the backdrop's again.
        """
        if not self._is_hopeful or np.count_nonzero(renewed) > _MOST_RENEWED_SHARE * renewed.size:
            return None
        weigh(rows_of(held), self._unweighed | renewed, self._details)
        self._unweighed[:] = False
        whole = int(self._details.sum()) + _PLAIN_DETAIL * renewed.size
        if self._details[renewed].sum() > 2 * _MOST_DETAIL_SHARE * whole:
            return None
        bound, drift = bounds.pixel_levels // _PIXEL_BOUND_DIVISOR, bounds.mean_levels * _MEAN_BOUND_SHARE
        pictures = rows_of(held), rows_of(self.backdrop)
        mark_cells(*pictures, renewed, bound, drift, self._needed, self._patched)
        whole_px = held.size // 4 + _DETAIL_PX * whole
        if self._detail(self._patched) > _MOST_DETAIL_SHARE * whole or self._wasted_px > whole_px:
            return None
        if (patches := self._cut(held, renewed, whole_px)) is None:
            return None
        restore_cells(rows_of(self.backdrop), rows_of(held, writeable=True), renewed, self._needed)
        self._patches, self._wholes = patches, 0
        self._outdated |= renewed
        return list(patches.values())

    def adopt(self, held: Array, renewed: Blocks) -> None:
        """The frame is traced whole, and is the backdrop from now on."""
        self._outdated |= renewed
        self._unweighed |= renewed
        self._wholes += 1
        if self._is_hopeful:
            copy_blocks(rows_of(held), rows_of(self.backdrop, writeable=True), self._outdated)
            self._outdated[:], self._needed[:], self._patched[:] = False, False, False
        self._patches, self._wasted_px = {}, 0.0

    @property
    def _is_hopeful(self) -> bool:
        return self._wholes < 2 * _PATIENCE_FRAMES or self._wholes % _PATIENCE_FRAMES == 0

    def _detail(self, blocks: Blocks, window: tuple[slice, ...] = ()) -> int:
        details = self._details[window][blocks]
        return int(details.sum()) + _OUTLINE_DETAIL * len(details)

    def _cut(self, held: Array, renewed: Blocks, whole_px: float) -> dict[tuple[int, Tiles], Patch] | None:
        """The patches by their tiles, or None if the new ones would take longer to trace than the whole frame."""
        covered = dilate(self._needed.copy())  # the backdrop's shapes are fitted loosely, and reach past their pixels
        side, clusters = _clusters(covered)
        blocks, patches, cost_px = side // _BLOCK_CELLS, {}, 0
        stirred = {(row, column) for row, column in (np.argwhere(renewed) // blocks).tolist()}
        for tiles in clusters:
            patch = self._patches.get((side, tiles))
            if patch is None or not stirred.isdisjoint(tiles):
                if (patch := self._patch(held, covered, side, tiles)) is None:
                    return None
                cost_px += patch.pixels.size // 4 + _HANDOVER_PX
                # What has settled is traced again with whatever moves beside it, until a new backdrop would be cheaper.
                settled = [_window(*tile, blocks) for tile in tiles - stirred]
                self._wasted_px += _DETAIL_PX * sum(self._detail(self._patched[window], window) for window in settled)
                self._wasted_px += patch.pixels.size // 4 * len(settled) // len(tiles)
            patches[side, tiles] = patch
        is_cheap = cost_px <= whole_px and sum(patch.pixels.size for patch in patches.values()) <= held.size
        return patches if is_cheap else None

    def _patch(self, held: Array, covered: Array, side: int, tiles: Tiles) -> Patch | None:
        """None where the frame is not opaque, since a patch can only add paint."""
        own = np.zeros_like(covered)
        for tile in tiles:
            own[_window(*tile, side)] = covered[_window(*tile, side)]
        spans = (np.flatnonzero(own.any(axis=axis)) for axis in (1, 0))
        cells = tuple(slice(max(int(at[0]) - _CONTEXT_CELLS, 0), int(at[-1]) + 1 + _CONTEXT_CELLS) for at in spans)
        own = own[cells].copy()
        around = dilate(own.copy(), _CONTEXT_CELLS)
        roles = around.view(np.uint8) + own + (own & self._needed[cells])
        top, left = (span.start * CELL_PX for span in cells)
        crop = np.zeros(held[top : top + CELL_PX * len(own), left : left + CELL_PX * own.shape[1]].shape, np.uint8)
        is_opaque = cut_out(
            packed_view(held), packed_view(self.backdrop), left, top, roles, crop.view(np.uint32)[..., 0]
        )
        margin, inside = (_sample(roles == role) + np.array([left, top]) for role in (MARGIN, NEEDED))
        return Patch(crop, left, top, Probes(margin, inside)) if is_opaque else None


def _sample(cells: Array) -> Array:
    """The middles of a few of the marked cells, as x and y."""
    found = np.flatnonzero(cells)
    rows, columns = np.divmod(found[:: len(found) // _PROBES | 1], cells.shape[1])
    places: Array = (np.column_stack([columns, rows]) + 0.5) * CELL_PX
    return places


def _clusters(covered: Array) -> tuple[int, list[Tiles]]:
    """A tile's side in cells, and the groups of covered tiles that touch. Tiles grow until the groups are few."""
    words = covered.view(np.uint64).reshape(len(covered) // _TILE_CELLS, _TILE_CELLS, -1, _TILE_CELLS // 8)
    side, places = _TILE_CELLS, np.argwhere(np.bitwise_or.reduce(words, axis=1).any(axis=2))
    while len(clusters := _touching({(row, column) for row, column in places.tolist()})) > limits.MAX_PATCHES:
        side, places = 2 * side, places // 2
    return side, clusters


def _touching(tiles: set[tuple[int, int]]) -> list[Tiles]:
    """The connected sets of tiles, where corners count."""
    clusters = []
    while tiles:
        tiles.remove(first := min(tiles))
        cluster = [first]
        for row, column in cluster:
            around = tiles & {(row + down, column + across) for down in (-1, 0, 1) for across in (-1, 0, 1)}
            tiles -= around
            cluster += around
        clusters.append(frozenset(cluster))
    return clusters


def _window(row: int, column: int, side: int) -> tuple[slice, slice]:
    return slice(row * side, (row + 1) * side), slice(column * side, (column + 1) * side)
