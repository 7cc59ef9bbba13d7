"""Paint beneath a crowded picture, so that a pinhole between its shapes does not show the page."""

from functools import lru_cache

import numpy as np

from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, Check, u32
from inkreel.actors.lib.tracing.emit.painted import painted
from inkreel.actors.lib.tracing.emit.paths import paths_on_grid
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.outline.tolerances import Tolerance
from inkreel.actors.lib.tracing.segment.segmentation import segmentation_of_labels
from inkreel.actors.lib.tracing.segment.stacking import Stack, arrange
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, colors_of, tones_of

_TILE_PX = 48
_BACKING_INSET_PX, _BACKING_TILE_PX = 2, 32
_BACKING_TOLERANCE = Tolerance(1.0, 0.7, 0.7, 0.0, 0.0)


def underpainting(regions: Stack, scale: int) -> ShapeTable:
    """Tiles in colours of the regions above them, so that a pinhole among a photograph's regions can't be seen."""
    paths, samples = _tiling(regions.labels.shape[1] - 2, regions.labels.shape[0] - 2, scale)
    labels = regions.labels.take(samples)
    middle = np.argsort(regions.paints[:, :3].sum(axis=1)[labels], axis=1, kind="stable")[:, samples.shape[1] // 2]
    return ShapeTable(paths, regions.colors[labels[np.arange(len(labels)), middle] - 1], {})


@lru_cache(maxsize=1)
def _tiling(width: int, height: int, scale: int) -> tuple[Paths, Array]:
    """The tiles' paths, and nine places in the label map for each. Each reaches a little under the next."""
    rows, columns = (
        np.minimum(np.arange(-(-side // _TILE_PX) * 3) * (_TILE_PX // 3) + _TILE_PX // 6, side - 1) + 1
        for side in (height, width)
    )
    samples = (rows[:, None] * (width + 2) + columns).reshape(len(rows) // 3, 3, -1, 3).swapaxes(1, 2).reshape(-1, 9)
    spans = [
        [(start * scale, min(start + _TILE_PX + 2, side) * scale) for start in range(0, side, _TILE_PX)]
        for side in (height, width)
    ]
    return Paths.boxes([(left, top, right, bottom) for top, bottom in spans[0] for left, right in spans[1]]), samples


def inset_backing(regions: Stack, scale: int, tiled: bool, check: Check) -> ShapeTable:
    """Paint just inside the opaque area. Among many loosely fitted regions, a pinhole must not show the page.

    If it is `tiled`, a pinhole shows about the colour around it.
    """
    solid = regions.labels > regions.first_opaque
    for _ in range(_BACKING_INSET_PX):
        solid[0], solid[-1], solid[:, 0], solid[:, -1] = True, True, True, True
        rows = solid[:-2] & solid[1:-1] & solid[2:]
        solid[1:-1, 1:-1] = rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]
    inner = solid[1:-1, 1:-1].view(np.uint8)
    mask = inner * u32(0xFFFFFFFF)
    mask.flags.writeable = False
    labels, colors = _tiles(regions, inner) if tiled else (inner, regions.colors[regions.first_opaque, None])
    parts = segmentation_of_labels(labels, np.append(0, colors))
    backing = arrange(parts._replace(tones=tones_of(np.where(parts.colors, 0xFFFFFFFF, 0))))
    pieces, loops = outline(mask, backing, _BACKING_TOLERANCE, True, check)
    owners = loops[np.flatnonzero(np.diff(loops[:, 0], prepend=-1)), 0]
    return painted(paths_on_grid(pieces, loops, scale), backing, owners, scale)


def _tiles(regions: Stack, inner: Array) -> tuple[Array, Array]:
    """Labels from 1 for the squares of `inner`, and each one's mean colour."""
    rows, columns = (np.arange(side, dtype=np.int32) // _BACKING_TILE_PX for side in inner.shape)
    labels = (rows[:, None] * (columns[-1] + 1) + columns + 1) * inner
    tiles, tones = labels[::2, ::2].ravel(), regions.paints[regions.labels[1:-1:2, 1:-1:2].ravel(), :3]
    counts = np.bincount(tiles, minlength=labels.max() + 1)
    means = np.stack([np.bincount(tiles, tone, len(counts)) for tone in tones.T], axis=1) / counts.clip(1)[:, None]
    colors = colors_of(np.column_stack([means, np.full(len(means), 255 * ALPHA_WEIGHT)]))
    return np.where(counts[labels] > 0, labels, 0), colors[1:]
