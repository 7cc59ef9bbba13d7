"""Outlines with their regions' paints."""

import numpy as np

from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.gradients.stops import gradients_of
from inkreel.actors.lib.tracing.paint.ramps import RAMP
from inkreel.actors.lib.tracing.segment.stacking import Stack


def painted(paths: Paths, regions: Stack, owners: Array, scale: int) -> ShapeTable:
    """There is a path for each owner. An empty one gives no shape."""
    drawn = owners[paths.lengths > 0]
    ramp_rows = regions.paints[drawn + 1, RAMP].astype(np.int64)
    gradients = {}
    if len(graded := np.flatnonzero(ramp_rows)):
        found = gradients_of(regions.ramps[ramp_rows[graded]], drawn[graded] >= regions.first_opaque, scale)
        gradients = dict(zip(graded.tolist(), found, strict=True))
    return ShapeTable(paths.without_empty(), regions.colors[drawn], gradients)
