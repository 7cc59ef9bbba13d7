"""Makes a shape of each region's outline, and adds whatever lies beneath them all."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from inkreel.actors.lib.drawing.color_layers import by_paint, layer_of
from inkreel.actors.lib.drawing.model import Shape, in_group
from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Check
from inkreel.actors.lib.tracing.emit.backing import backing_of
from inkreel.actors.lib.tracing.emit.painted import painted
from inkreel.actors.lib.tracing.emit.paths import paths_on_grid
from inkreel.actors.lib.tracing.outline.outlines import is_crowded
from inkreel.actors.lib.tracing.outline.pieces import REGION, Outlines
from inkreel.actors.lib.tracing.segment.stacking import Stack
from inkreel.actors.lib.tracing.tuning import Style

_REGIONS_PER_CHECK = 50_000


def shapes_of(outlines: Outlines, stack: Stack, style: Style, check: Check, patch: bool = False) -> Sequence[Shape]:
    """Cut-out shapes are grouped by colour. A `patch` of footage is always backed, since the old frame lies beneath."""
    pieces, loops = outlines
    firsts = np.flatnonzero(np.diff(loops[:, REGION], prepend=-1))
    batches = []
    for batch in np.split(loops, firsts[_REGIONS_PER_CHECK::_REGIONS_PER_CHECK]):
        check()
        batches.append(paths_on_grid(pieces, batch, style.scale))
    is_backed = is_crowded(stack, style) or (patch and style.photographic)
    if style.stacked and not stack.first_opaque and not (is_backed and style.photographic):
        # The lowest region fills the page, and so is the only backing that opaque artwork needs.
        height, width = ((side - 2) * style.scale for side in stack.labels.shape)
        batches[:1], is_backed = (Paths.boxes([(0, 0, width, height)]), batches[0].without_first()), False
    shapes = painted(Paths.concatenated(batches), stack, loops[firsts, REGION], style.scale)
    if not style.stacked:
        return grouped(shapes)
    return ShapeTable.stacked(backing_of(stack, style, check), shapes) if is_backed else shapes


def grouped(shapes: Sequence[Shape]) -> tuple[Shape, ...]:
    """Puts the shapes in a group for each colour."""
    return tuple(chain.from_iterable(in_group(layer_of(paint), alike) for paint, alike in by_paint(shapes).items()))
