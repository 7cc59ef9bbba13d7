"""Removes the narrow stretches of wide shapes, which a cutter would tear.

This is a morphological opening of all regions at once. A core is where a disc of the least width fits, and what lies
further than its radius from every core is narrow. Each array here is as large as the picture, so it has the smallest
type that will do, and lives only as long as its step.
"""

import numpy as np
from PIL import Image, ImageFilter

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.masks import dilate
from inkreel.actors.lib.tracing.segment.components import Components, connected
from inkreel.actors.lib.tracing.segment.distance import UNIT, spread
from inkreel.actors.lib.tracing.segment.runs import areas_of, decoded, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint
from inkreel.actors.lib.tracing.tones import colors_of, premultiplied

_NARROWEST_OPENING_PX = 2.5  # pixels are too coarse to find narrower stretches within a shape
_LARGEST_TIP_SQUARES = 1.0  # of the least width; a smaller narrow stretch is the tip of a corner, and stays
_EDGE_INSET_PX = 0.75  # depths count from the middle of a pixel on the edge, which lies about this far inside
_REPAINTED_ROWS = 256  # at a time


def opened(regions: Segmentation, pixels: Array, least_width: float, check: Check) -> tuple[Segmentation, Array]:
    """Gives away each stretch through which a disc of that width can't pass, but keeps the tips of corners.

    A short neck between two wide areas is widened instead. Also returns the pixels by which to place the new edges.
    """
    if least_width < _NARROWEST_OPENING_PX:
        return regions, pixels
    regions = by_paint(regions)
    labels = decoded(regions.runs, np.arange(len(regions.areas), dtype=np.min_scalar_type(len(regions.areas))))
    changed = _open(labels, regions.areas, least_width, check)
    if changed is None:
        return regions, pixels
    check()
    runs = runs_of_labels(labels)
    regions = regions._replace(runs=runs, areas=areas_of(runs, len(regions.areas)))
    return regions, _repainted(pixels, labels, regions.tones, dilate(changed))


def _open(labels: Array, areas: Array, least_width: float, check: Check) -> Array | None:
    """Changes the `labels`, and returns where, or None if nowhere."""
    radius = (least_width / 2 - _EDGE_INSET_PX) * UNIT
    runs, origins, _ = _components(labels, spread(_edges(labels)) >= radius, areas)
    if not origins.any():
        return None
    check()
    kind = np.uint16 if max(len(origins), len(areas)) <= np.iinfo(np.uint16).max else np.int32
    homes = decoded(runs, np.arange(len(origins), dtype=kind))  # each pixel's nearest core
    stretches = _components(labels, spread(decoded(runs, origins > 0), homes) > radius + UNIT, areas)
    nearest = (origins - 1).astype(labels.dtype)[homes]
    check()
    is_large = areas_of(stretches.runs, len(stretches.origins)) > _LARGEST_TIP_SQUARES * least_width**2
    given = dilate(decoded(stretches.runs, is_large & (stretches.origins > 0))) & (nearest != labels)
    check()
    necks = _necks(labels, ~_beside(given, least_width) & (nearest == labels), homes)
    if necks.any():
        widened = homes  # which have served, and whose memory this takes over
        widened[:] = labels
        added = _beside(necks, (least_width - 1) / 2, widened) & (widened != labels)
        np.copyto(nearest, widened, "unsafe", where=added)
        given |= added
    np.copyto(labels, nearest, where=given)
    return given if given.any() else None


def _beside(marks: Array, reach: float, labels: Array | None = None) -> Array:
    return np.asarray(spread(marks, labels) <= reach * UNIT) if marks.any() else marks


def _components(labels: Array, within: Array, areas: Array) -> Components:
    """A component's origin is its label plus one, or zero if it is not `within`."""
    return connected(runs_of_labels((labels + 1) * within), np.append(np.inf, areas))


def _necks(labels: Array, counted: Array, homes: Array) -> Array:
    """Where one label passes from around one of its cores to around another, between two `counted` pixels."""
    necks = np.zeros(labels.shape, bool)
    for marks, owners, counts, cores in ((necks, labels, counted, homes), (necks.T, labels.T, counted.T, homes.T)):
        marks[1:] |= (owners[:-1] == owners[1:]) & counts[:-1] & counts[1:] & (cores[:-1] != cores[1:])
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
    repainted = pixels.copy()
    for top in range(0, len(labels), _REPAINTED_ROWS):
        rows, first = slice(top, top + _REPAINTED_ROWS), max(top - 1, 0)  # the blur needs a row more on each side
        flat = colors[labels[first : rows.stop + 1]]
        blurred = Image.frombytes("RGBa", flat.shape[::-1], flat.tobytes()).filter(ImageFilter.BoxBlur(1))
        np.copyto(
            repainted[rows], packed_view(np.asarray(blurred))[top - first :][:_REPAINTED_ROWS], where=changed[rows]
        )
    repainted.flags.writeable = False
    return repainted
