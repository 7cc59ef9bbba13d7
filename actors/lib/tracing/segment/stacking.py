"""Puts connected regions in the order in which they are painted."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.ramps import RAMP
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.runs import Runs, extents, label_map, stable_order
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint

# Regions within a box this small, if they enclose nothing, are ordered by colour so that they can share a path.
_SMALL_BOX_AREA_PX = 4096
_OPAQUE_PLACE = 1 << 30  # more than any box's area


class Stack(NamedTuple):
    """Connected regions of one paint each, numbered in paint order.

    Regions that the page shows through come first. Among the rest, one that encloses another comes before it.
    """

    runs: Runs
    labels: Array  # see `label_map`: a region's label is its number plus one
    colors: Array  # by number: 0xRRGGBBAA, or zero where nothing is painted
    paints: Array  # by label; see the `ramps` module
    ramps: Array
    first_opaque: int  # the number of the first opaque region


def arrange(regions: Segmentation) -> Stack:
    """Joins regions of one paint that touch, and puts them in order. Uses up `regions`."""
    regions = by_paint(regions)
    runs, origins, has_hole = connected(regions.runs, regions.areas)
    left, top, right, bottom, _ = extents(runs, len(origins)).T
    box_areas, opaque = (right - left) * (bottom - top), regions.colors[origins] & 255 == 255
    places = np.where(has_hole | (box_areas > _SMALL_BOX_AREA_PX), -box_areas, origins)
    order = stable_order(opaque * _OPAQUE_PLACE + places)
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.arange(len(order))
    runs, origins = runs._replace(owners=ranks.take(runs.owners)), origins[order]
    paints = np.zeros((len(order) + 1, RAMP + 1), np.float32)
    paints[1:, :RAMP], paints[1:, RAMP] = regions.tones.take(origins, axis=0), regions.ramp_rows.take(origins)
    first_opaque = len(opaque) - int(np.count_nonzero(opaque))
    return Stack(runs, label_map(runs), regions.colors[origins], paints, regions.ramps, first_opaque)
