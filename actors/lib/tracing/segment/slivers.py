"""Removes the regions that are too narrow as a whole. `necks` removes the narrow stretches of wider ones."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.segment.graph import REGION_COLUMNS, borders_of
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint, split_connected

_TRUE_LENGTH_SHARE = 0.9  # counted in pixel sides, a slanting border is longer than it is
# Added to the distance between tones, so that a neighbour of the same tone can't win a sliver that it barely touches.
_TONE_SLACK_LEVELS = 32


def without_slivers(regions: Segmentation, least_width_px: float, check: Check) -> Segmentation:
    """Gives each connected region that is narrower than this, on average, to a neighbour. Uses up `regions`."""
    while True:
        check()
        regions = split_connected(by_paint(regions))
        hosts = _hosts(regions, least_width_px)
        if np.array_equal(hosts, np.arange(len(hosts))):
            return regions
        regions = regions.painted_like(hosts)


def _hosts(regions: Segmentation, least_width_px: float) -> Array:
    """For each region, the one whose paint it is to take. That is itself unless it is a sliver."""
    count = len(regions.areas)
    first, second, length = borders_of(regions.runs, np.zeros((count, REGION_COLUMNS), np.float32))[1:].T
    region, neighbour, length = np.concatenate([first, second]), np.concatenate([second, first]), np.tile(length, 2)
    is_sliver = _widths(regions.areas, np.bincount(region, length, count)) < least_width_px
    # A sliver goes only to a wide region or to a larger sliver, so that no two take each other's paint.
    standing = np.lexsort((regions.areas, ~is_sliver)).argsort()
    allowed = is_sliver[region] & (standing[neighbour] > standing[region])
    region, neighbour, length = region[allowed], neighbour[allowed], length[allowed]
    distance = np.sqrt(np.square(regions.tones[region] - regions.tones[neighbour]).sum(axis=1))
    order = np.lexsort((-length.astype(np.float64) / (_TONE_SLACK_LEVELS + distance), region))
    best = order[np.unique(region[order], return_index=True)[1]]
    hosts = np.arange(count)
    hosts[region[best]] = neighbour[best]
    while not np.array_equal(hosts, further := hosts[hosts]):
        hosts = further
    return hosts


def _widths(areas: Array, perimeters: Array) -> Array:
    """The shorter side of a rectangle with the same area and perimeter, or of a square if there is none."""
    quarter = _TRUE_LENGTH_SHARE * perimeters / 4 + 1e-9
    return np.where(quarter**2 > areas, quarter - np.sqrt(np.abs(quarter**2 - areas)), np.sqrt(areas))
