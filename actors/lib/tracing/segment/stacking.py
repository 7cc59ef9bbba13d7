"""Regions: the connected areas of a picture, each with one paint, in the order in which they are painted."""

from dataclasses import dataclass

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.ramps import RAMP
from inkreel.actors.lib.tracing.segment.runs import Runs, connected, extents, label_map, stable_order
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint

_SMALL_BOX_AREA = 4096


@dataclass(frozen=True)
class Stack:
    """Regions that the page shows through come first. Among the rest, one that encloses another comes before it."""

    runs: Runs
    labels: Array  # see `label_map`
    colors: Array  # 0xRRGGBBAA; zero where nothing is painted
    paints: Array  # by label; see the `ramps` module
    ramps: Array
    first_opaque: int


def arrange(parts: Segmentation) -> Stack:
    """Joins parts of one paint that touch, and puts them in order. Uses up `parts`."""
    parts = by_paint(parts)
    runs, origins, holed = connected(parts.runs, parts.areas)
    left, top, right, bottom, _ = extents(runs, len(origins)).T
    box_areas, opaque = (right - left) * (bottom - top), parts.colors[origins] & 255 == 255
    # Small regions that enclose nothing may come in any order, so those of one colour come together.
    places = np.where(holed | (box_areas > _SMALL_BOX_AREA), -box_areas, origins)
    order = stable_order((opaque.astype(np.int64) << 30) + places)
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.arange(len(order))
    runs, origins = runs._replace(owners=ranks.take(runs.owners)), origins[order]
    paints = np.zeros((len(order) + 1, 5), np.float32)
    paints[1:, :RAMP], paints[1:, RAMP] = parts.tones[origins], parts.ramp_rows[origins]
    first_opaque = len(opaque) - int(np.count_nonzero(opaque))
    return Stack(runs, label_map(runs), parts.colors[origins], paints, parts.ramps, first_opaque)
