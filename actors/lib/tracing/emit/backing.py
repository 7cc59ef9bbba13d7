"""Paint beneath a crowded picture, so that a pinhole between its loosely fitted shapes does not show the page.

The backing is a grid of tiles, cut to just inside the opaque area. Each tile has the colour of a region above it, so a
pinhole can't be seen. Artwork is fitted closely and is likely to be edited, so its backing is a single tile.
"""

from functools import lru_cache

import numpy as np

from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, Check, u32
from inkreel.actors.lib.tracing.emit.painted import painted
from inkreel.actors.lib.tracing.emit.paths import owners_of, paths_on_grid
from inkreel.actors.lib.tracing.masks import dilate
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.outline.tolerances import Tolerance
from inkreel.actors.lib.tracing.segment.runs import stable_order
from inkreel.actors.lib.tracing.segment.segmentation import segmentation_of_labels
from inkreel.actors.lib.tracing.segment.stacking import Stack, arrange
from inkreel.actors.lib.tracing.tones import ALPHA, tones_of
from inkreel.actors.lib.tracing.tuning import ARTWORK, Style

_TILE_PX = 48
_OVERLAP_PX = 2  # a whole tile reaches under the next, so that no seam opens between them
_INSET_PX = 2  # more than the tiles' outline and the shapes' own may stray together, so the backing never shows
_SAMPLE_PX, _CUT_SAMPLE_PX = 16, 4  # how far apart a tile's samples are; little may be left of one that is cut
_BRIGHTNESS_LEVELS = 1024  # more than the range of the sum of three channels
_CUT_STYLE = ARTWORK._replace(
    tolerance=Tolerance(
        miss_levels_px=1.0, least_miss_px=0.7, most_miss_px=0.7, dense_contrast_levels=0.0, luma_stress=0.0
    )
)


def backing_of(stack: Stack, style: Style, check: Check) -> ShapeTable:
    """The tiles for a stack that has an opaque region."""
    height, width = (side - 2 for side in stack.labels.shape)
    tile_px = _TILE_PX if style.photographic else max(width, height)
    if not stack.first_opaque:  # with nothing to cut away, the tiles need no tracing
        colors = _tile_colors(stack, tile_px, _SAMPLE_PX)
        return ShapeTable(_whole_tiles(width, height, tile_px, style.scale), colors, {})
    return _cut_tiles(stack, tile_px, _tile_colors(stack, tile_px, _CUT_SAMPLE_PX), style.scale, check)


def _tile_numbers(rows: Array, columns: Array, tile_px: int) -> Array:
    """The tile of each place on a grid of pixels that reaches into the last tile. Tiles count in reading order."""
    numbers: Array = rows[:, None] // tile_px * (columns[-1] // tile_px + 1) + columns // tile_px
    return numbers


def _tile_colors(stack: Stack, tile_px: int, sample_px: int) -> Array:
    """For each tile, the colour of median brightness among samples of its opaque regions. A mean would be a new one."""
    rows, columns = (
        np.arange(0, side, sample_px) + np.minimum(sample_px // 2, np.arange(side - 1, -1, -sample_px))
        for side in (stack.labels.shape[0] - 2, stack.labels.shape[1] - 2)
    )
    tiles, labels = _tile_numbers(rows, columns, tile_px), stack.labels[rows[:, None] + 1, columns + 1]
    colors = np.full(tiles[-1, -1] + 1, stack.colors[stack.first_opaque])
    tiles, labels = tiles[labels > stack.first_opaque], labels[labels > stack.first_opaque]
    red, green, blue = stack.paints.take(labels, axis=0)[:, :ALPHA].T
    labels = labels[stable_order(tiles * _BRIGHTNESS_LEVELS + (red + green + blue).astype(np.int64))]
    counts = np.bincount(tiles, minlength=len(colors))
    middles = np.cumsum(counts) - counts + counts // 2
    colors[counts > 0] = stack.colors[labels[middles[counts > 0]] - 1]
    return colors


@lru_cache(maxsize=1)  # every frame of a clip has the same ones
def _whole_tiles(width: int, height: int, tile_px: int, scale: int) -> Paths:
    downs, acrosses = (
        [(start * scale, min(start + tile_px + _OVERLAP_PX, side) * scale) for start in range(0, side, tile_px)]
        for side in (height, width)
    )
    return Paths.boxes([(left, top, right, bottom) for top, bottom in downs for left, right in acrosses])


def _cut_tiles(stack: Stack, tile_px: int, colors: Array, scale: int, check: Check) -> ShapeTable:
    """Traces the tiles as a picture of their own, which is white where they are and clear elsewhere."""
    inside = ~dilate(stack.labels[1:-1, 1:-1] <= stack.first_opaque, _INSET_PX)
    pixels = inside * u32(0xFFFFFFFF)
    pixels.flags.writeable = False
    rows, columns = (np.arange(side, dtype=np.int32) for side in inside.shape)
    regions = segmentation_of_labels((_tile_numbers(rows, columns, tile_px) + 1) * inside, np.append(0, colors))
    tiles = arrange(regions._replace(tones=tones_of(np.where(regions.colors, 0xFFFFFFFF, 0))))
    pieces, loops = outline(pixels, tiles, _CUT_STYLE, check)
    return painted(paths_on_grid(pieces, loops, scale), tiles, owners_of(loops), scale)
