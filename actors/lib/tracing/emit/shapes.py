"""From regions to the shapes of a drawing."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from inkreel.actors.lib.drawing.model import Paint, Shape
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, Check, u32
from inkreel.actors.lib.tracing.emit.paths import path_lines
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.paint.gradients.stops import gradients_of
from inkreel.actors.lib.tracing.paint.ramps import RAMP
from inkreel.actors.lib.tracing.segment.segmentation import segmentation_of_labels
from inkreel.actors.lib.tracing.segment.stacking import Stack, arrange
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, colors_of, tones_of
from inkreel.actors.lib.tracing.tuning import Style

_LOOPS_PER_BATCH = 50_000
_MOST_UNBACKED_REGIONS = 120
_TILE_PX = 48
_BACKING_INSET_PX, _BACKING_TILE_PX = 2, 32
_BACKING_TOLERANCE = (1.0, 0.7, 0.7, 0.0, 0.0)


def shapes_of(
    pixels: Array, regions: Stack, style: Style, stacked: bool, check: Check, patch: bool = False
) -> Sequence[Shape]:
    """`pixels` are premultiplied. Cut-out shapes are grouped by colour."""
    crowded = stacked and len(regions.colors) - regions.first_opaque > _MOST_UNBACKED_REGIONS
    pieces, loops = outline(pixels, regions, style.tolerance, stacked, check, style.sketch if crowded else None)
    firsts = np.flatnonzero(np.diff(loops[:, 0], prepend=-1))
    lines = []
    for batch in np.split(loops, firsts[_LOOPS_PER_BATCH::_LOOPS_PER_BATCH]):
        check()
        lines.append(path_lines(pieces, batch, style.scale))
    underpainted = crowded and style.photographic and not regions.first_opaque
    if stacked and not regions.first_opaque and not underpainted:
        height, width = (side * style.scale for side in pixels.shape)
        lines[0] = b"M0 0h%dv%dh-%dz" % (width, height, width) + lines[0][lines[0].index(b"\n") :]
    shapes = _painted(b"".join(lines), regions, loops[firsts, 0], style.scale)
    if not stacked:
        return grouped(shapes)
    if underpainted:
        return ShapeTable.stacked(_underpainting(regions, style.scale), shapes)
    tiled = patch and style.photographic
    if tiled or (crowded and regions.first_opaque):
        return ShapeTable.stacked(_backing(regions, style.scale, tiled, check), shapes)
    return shapes


def _painted(lines: bytes, regions: Stack, owners: Array, scale: int) -> ShapeTable:
    """There is a line of path data for each owner. An empty one gives no shape."""
    drawn = owners[np.diff(np.flatnonzero(np.frombuffer(lines, np.uint8) == ord("\n")), prepend=-1) > 1]
    ramp_rows = regions.paints[drawn + 1, RAMP].astype(np.int64)
    gradients = {}
    if len(graded := np.flatnonzero(ramp_rows)):
        found = gradients_of(regions.ramps[ramp_rows[graded]], drawn[graded] >= regions.first_opaque, scale)
        gradients = dict(zip(graded.tolist(), found, strict=True))
    return ShapeTable(lines.replace(b"\n", b""), regions.colors[drawn], gradients)


def grouped(shapes: Sequence[Shape]) -> tuple[Shape, ...]:
    groups: dict[Paint, list[Shape]] = {}
    for shape in shapes:
        name = f"color-{shape.paint:08x}"
        groups.setdefault(shape.paint, []).append(
            Shape(shape.path, shape.paint, shape.stroke_width, name.removesuffix("ff"))
        )
    return tuple(shape for group in groups.values() for shape in group)


def _underpainting(regions: Stack, scale: int) -> ShapeTable:
    """Tiles in colours of the regions above them, so that a pinhole among a photograph's regions can't be seen."""
    paths, samples = _tiling(regions.labels.shape[1] - 2, regions.labels.shape[0] - 2, scale)
    labels = regions.labels.take(samples)
    middle = np.argsort(regions.paints[:, :3].sum(axis=1)[labels], axis=1, kind="stable")[:, samples.shape[1] // 2]
    return ShapeTable(paths, regions.colors[labels[np.arange(len(labels)), middle] - 1], {})


@lru_cache(maxsize=1)
def _tiling(width: int, height: int, scale: int) -> tuple[bytes, Array]:
    """The tiles' paths, and nine places in the label map for each. Each reaches a little under the next."""
    rows, columns = (
        np.minimum(np.arange(-(-side // _TILE_PX) * 3) * (_TILE_PX // 3) + _TILE_PX // 6, side - 1) + 1
        for side in (height, width)
    )
    samples = (rows[:, None] * (width + 2) + columns).reshape(len(rows) // 3, 3, -1, 3).swapaxes(1, 2).reshape(-1, 9)
    spans = [
        [(start * scale, (min(start + _TILE_PX + 2, side) - start) * scale) for start in range(0, side, _TILE_PX)]
        for side in (height, width)
    ]
    paths = [f"M{x} {y}h{across}v{down}h-{across}z" for y, down in spans[0] for x, across in spans[1]]
    return "".join(paths).encode(), samples


def _backing(regions: Stack, scale: int, tiled: bool, check: Check) -> ShapeTable:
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
    return _painted(path_lines(pieces, loops, scale), backing, owners, scale)


def _tiles(regions: Stack, inner: Array) -> tuple[Array, Array]:
    """Labels from 1 for the squares of `inner`, and each one's mean colour."""
    rows, columns = (np.arange(side, dtype=np.int32) // _BACKING_TILE_PX for side in inner.shape)
    labels = (rows[:, None] * (columns[-1] + 1) + columns + 1) * inner
    tiles, tones = labels[::2, ::2].ravel(), regions.paints[regions.labels[1:-1:2, 1:-1:2].ravel(), :3]
    counts = np.bincount(tiles, minlength=labels.max() + 1)
    means = np.stack([np.bincount(tiles, tone, len(counts)) for tone in tones.T], axis=1) / counts.clip(1)[:, None]
    colors = colors_of(np.column_stack([means, np.full(len(means), 255 * ALPHA_WEIGHT)]))
    return np.where(counts[labels] > 0, labels, 0), colors[1:]
