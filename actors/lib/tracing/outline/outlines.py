"""Outlines each region of a stack.

Stacked, a region draws only its edges with earlier regions, and runs on beneath later ones. Regions that may not
overlap, being cut out or translucent, both draw the edge between them from one fit, so it is the same in each.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.outline.close_fitting import fit_closely
from inkreel.actors.lib.tracing.outline.coverage import Picture
from inkreel.actors.lib.tracing.outline.pieces import PIECE_COLUMNS, REGION, Outlines, Progress
from inkreel.actors.lib.tracing.outline.sketch.sketching import sketch
from inkreel.actors.lib.tracing.segment.runs import stable_order
from inkreel.actors.lib.tracing.segment.stacking import Stack
from inkreel.actors.lib.tracing.tuning import Style

# With more opaque regions than this, a picture is too busy for anyone to see a loose fit, but a pinhole becomes likely.
_MOST_UNCROWDED_REGIONS = 120


def is_crowded(stack: Stack, style: Style) -> bool:
    """Whether a picture may be sketched, and needs a backing."""
    return style.stacked and len(stack.colors) - stack.first_opaque > _MOST_UNCROWDED_REGIONS


def outline(pixels: Array, stack: Stack, style: Style, check: Check) -> Outlines:
    """Fits the regions' loops to the edges in H×W premultiplied pixels."""
    check()
    picture = Picture(pixels, stack.labels, stack.paints, stack.ramps)
    seen = np.zeros(stack.labels.size, bool)
    # Each loop starts at the west end of a run, so there are no more loops than runs.
    outlines = Outlines(np.empty((0, PIECE_COLUMNS), np.float32), np.empty((len(stack.runs.ends), 3), np.int64))
    progress = Progress(run=0, loop_count=0, piece_count=0)
    if style.sketch and is_crowded(stack, style):
        outlines, progress = sketch(picture, stack, style.sketch, seen, outlines.loops, check)
    (pieces, loops), progress = fit_closely(
        picture, stack, style.tolerance, style.stacked, seen, outlines, progress, check
    )
    order = stable_order(loops[: progress.loop_count, REGION])
    return Outlines(pieces[: progress.piece_count], loops.take(order, axis=0))
