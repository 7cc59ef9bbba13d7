"""From regions to the shapes of a drawing."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from inkreel.actors.lib.drawing.model import Group, Paint, Shape, in_group
from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.emit.backing import inset_backing, underpainting
from inkreel.actors.lib.tracing.emit.painted import painted
from inkreel.actors.lib.tracing.emit.paths import paths_on_grid
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.segment.stacking import Stack
from inkreel.actors.lib.tracing.tuning import Style

_LOOPS_PER_BATCH = 50_000
_MOST_UNBACKED_REGIONS = 120


def shapes_of(
    pixels: Array, regions: Stack, style: Style, stacked: bool, check: Check, patch: bool = False
) -> Sequence[Shape]:
    """`pixels` are premultiplied. Cut-out shapes are grouped by colour."""
    crowded = stacked and len(regions.colors) - regions.first_opaque > _MOST_UNBACKED_REGIONS
    pieces, loops = outline(pixels, regions, style.tolerance, stacked, check, style.sketch if crowded else None)
    firsts = np.flatnonzero(np.diff(loops[:, 0], prepend=-1))
    batches = []
    for batch in np.split(loops, firsts[_LOOPS_PER_BATCH::_LOOPS_PER_BATCH]):
        check()
        batches.append(paths_on_grid(pieces, batch, style.scale))
    underpainted = crowded and style.photographic and not regions.first_opaque
    if stacked and not regions.first_opaque and not underpainted:
        height, width = (side * style.scale for side in pixels.shape)
        batches[:1] = Paths.boxes([(0, 0, width, height)]), batches[0].without_first()
    shapes = painted(Paths.concatenated(batches), regions, loops[firsts, 0], style.scale)
    if not stacked:
        return grouped(shapes)
    if underpainted:
        return ShapeTable.stacked(underpainting(regions, style.scale), shapes)
    tiled = patch and style.photographic
    if tiled or (crowded and regions.first_opaque):
        return ShapeTable.stacked(inset_backing(regions, style.scale, tiled, check), shapes)
    return shapes


def grouped(shapes: Sequence[Shape]) -> tuple[Shape, ...]:
    """In a group for each colour."""
    by_paint: dict[Paint, list[Shape]] = {}
    for shape in shapes:
        by_paint.setdefault(shape.paint, []).append(shape)
    groups = (Group(f"color-{paint:08x}".removesuffix("ff"), by_color=True) for paint in by_paint)
    return tuple(chain.from_iterable(map(in_group, groups, by_paint.values())))
