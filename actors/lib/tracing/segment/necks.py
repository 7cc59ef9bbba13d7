"""Removes the narrow stretches of wide shapes, which a cutter would tear.

This is a morphological opening of all regions at once. A core is where a disc of the least width fits, and what lies
further than its radius from every core is narrow.
"""

import numpy as np
from PIL import Image, ImageFilter

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.distance import UNIT, spread
from inkreel.actors.lib.tracing.segment.runs import areas_of, label_map, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint
from inkreel.actors.lib.tracing.tones import colors_of, premultiplied

_NARROWEST_OPENING_PX = 2.5  # pixels are too coarse to find narrower stretches within a shape
_LARGEST_TIP_SQUARES = 1.0  # of the least width; a smaller narrow stretch is the tip of a corner, and stays
_EDGE_INSET_PX = 0.75  # depths count from the middle of a pixel on the edge, which lies about this far inside
_NEIGHBOURS_PX = 1.5  # reaches the eight pixels around one


def opened(regions: Segmentation, pixels: Array, least_width: float, check: Check) -> tuple[Segmentation, Array]:
    """Gives away each stretch through which a disc of that width can't pass, but keeps the tips of corners.

    A short neck between two wide areas is widened instead. Also returns the pixels by which to place the new edges.
    """
    if least_width < _NARROWEST_OPENING_PX:
        return regions, pixels
    regions = by_paint(regions)
    labels = label_map(regions.runs)[1:-1, 1:-1] - 1
    radius = (least_width / 2 - _EDGE_INSET_PX) * UNIT
    cores = spread(_edges(labels)) >= radius
    if not cores.any():
        return regions, pixels
    check()
    homes, origins, _ = _components(labels, cores, regions.areas)
    narrow = spread(cores, homes) > radius + UNIT
    nearest = origins[homes] - 1
    check()
    stretches, origins, areas = _components(labels, narrow, regions.areas)
    given = ((areas > _LARGEST_TIP_SQUARES * least_width**2) & (origins > 0))[stretches]
    given = (spread(given) <= _NEIGHBOURS_PX * UNIT) & (nearest != labels)
    check()
    necks = _necks(np.where((nearest == labels) & ~_beside(given, least_width), labels, -1), homes)
    if necks.any():
        widened = labels.copy()
        added = (spread(necks, widened) <= (least_width - 1) / 2 * UNIT) & (widened != labels)
        given, nearest = given | added, np.where(added, widened, nearest)
    if not given.any():
        return regions, pixels
    check()
    labels[given] = nearest[given]
    runs = runs_of_labels(labels)
    regions = regions._replace(runs=runs, areas=areas_of(runs, len(regions.areas)))
    return regions, _repainted(pixels, labels, regions.tones, _beside(given, _NEIGHBOURS_PX))


def _beside(marks: Array, reach: float) -> Array:
    return np.asarray(spread(marks) <= reach * UNIT) if marks.any() else marks


def _components(labels: Array, within: Array, areas: Array) -> tuple[Array, Array, Array]:
    """Each pixel's component; then each component's label plus one, or zero if it is not `within`, and its area."""
    runs, origins, _ = connected(runs_of_labels(np.where(within, labels + 1, 0)), np.append(np.inf, areas))
    return label_map(runs)[1:-1, 1:-1] - 1, origins.astype(np.int32), areas_of(runs, len(origins))


def _necks(labels: Array, homes: Array) -> Array:
    """Where one label passes from around one of its cores to around another. Negative labels are left out."""
    necks = np.zeros(labels.shape, bool)
    for marks, owners, cores in ((necks, labels, homes), (necks.T, labels.T, homes.T)):
        marks[1:] |= (owners[:-1] == owners[1:]) & (owners[1:] >= 0) & (cores[:-1] != cores[1:])
    return necks


def _edges(labels: Array) -> Array:
    edges = np.zeros(labels.shape, bool)
    for marks, owners in ((edges, labels), (edges.T, labels.T)):
        differs = owners[:-1] != owners[1:]
        marks[:-1] |= differs
        marks[1:] |= differs
    return edges


def _repainted(pixels: Array, labels: Array, tones: Array, changed: Array) -> Array:
    """The source says nothing of where the new edges run, so there it shows the new regions, a little blurred."""
    colors = premultiplied(colors_of(tones).astype(">u4").view(np.uint8).reshape(1, -1, 4))[0]
    flat = Image.frombytes("RGBa", labels.shape[::-1], colors[labels].tobytes())
    blurred = packed_view(np.asarray(flat.filter(ImageFilter.BoxBlur(1))))
    return packed_view(np.where(changed, blurred, pixels)[..., None].view(np.uint8))
