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
from inkreel.actors.lib.tracing.outline.tolerances import SketchTolerance, Tolerance
from inkreel.actors.lib.tracing.segment.runs import stable_order
from inkreel.actors.lib.tracing.segment.stacking import Stack


def outline(
    pixels: Array, stack: Stack, tolerance: Tolerance, stacked: bool, check: Check, rough: SketchTolerance | None = None
) -> Outlines:
    """`pixels` are premultiplied. Given a `rough` tolerance, most loops are only sketched, and may leave pinholes."""
    picture = Picture(pixels, stack.labels, stack.paints, stack.ramps)
    seen = np.zeros(stack.labels.size, bool)
    # Each loop starts at the west end of a run, so there are no more loops than runs.
    outlines = Outlines(np.empty((0, PIECE_COLUMNS), np.float32), np.empty((len(stack.runs.ends), 3), np.int64))
    progress = Progress(run=0, loop_count=0, piece_count=0)
    if rough:
        outlines, progress = sketch(picture, stack, rough, seen, outlines.loops, check)
    (pieces, loops), progress = fit_closely(picture, stack, tolerance, stacked, seen, outlines, progress, check)
    return Outlines(pieces[: progress.piece_count], loops[stable_order(loops[: progress.loop_count, REGION])])
