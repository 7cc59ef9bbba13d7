"""Removes the narrow stretches of wide shapes, which a cutter would tear."""

import numpy as np
from PIL import Image, ImageFilter

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.distance import UNIT, spread
from inkreel.actors.lib.tracing.segment.runs import extents, label_map, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint
from inkreel.actors.lib.tracing.tones import colors_of, premultiplied

_NARROWEST_OPENING_PX = 2.5  # pixels are too coarse to find narrower stretches within a shape
_LARGEST_TIP = 1.0  # in squares of the smallest feature


def opened(parts: Segmentation, pixels: Array, least_width: float, check: Check) -> tuple[Segmentation, Array]:
    """Gives away each stretch through which a disc of that width can't pass, but keeps the tips of corners.

    A short neck between two wide areas is widened instead. Also returns the pixels by which to place the new edges.
    """
    if least_width < _NARROWEST_OPENING_PX:
        return parts, pixels
    parts = by_paint(parts)
    labels = label_map(parts.runs)[1:-1, 1:-1] - 1
    radius = (least_width / 2 - 0.75) * UNIT  # from the centre of a pixel on the rim
    cores = spread(_rims(labels)) >= radius
    if not cores.any():
        return parts, pixels
    check()
    homes, origins, _ = _pieces(labels, cores, parts.areas)
    narrow = spread(cores, homes) > radius + UNIT
    nearest = origins[homes] - 1
    check()
    pieces, origins, areas = _pieces(labels, narrow, parts.areas)
    given = ((areas > _LARGEST_TIP * least_width**2) & (origins > 0))[pieces]
    given = (spread(given) <= 1.5 * UNIT) & (nearest != labels)
    check()
    necks = _necks(np.where((nearest == labels) & ~_beside(given, least_width), labels, -1), homes)
    if necks.any():
        widened = labels.copy()
        added = (spread(necks, widened) <= (least_width - 1) / 2 * UNIT) & (widened != labels)
        given, nearest = given | added, np.where(added, widened, nearest)
    if not given.any():
        return parts, pixels
    check()
    labels[given] = nearest[given]
    runs = runs_of_labels(labels)
    parts = parts._replace(runs=runs, areas=extents(runs, len(parts.areas))[:, 4])
    return parts, _repainted(pixels, labels, parts.tones, _beside(given, 1.5))


def _beside(marks: Array, reach: float) -> Array:
    return np.asarray(spread(marks) <= reach * UNIT) if marks.any() else marks


def _pieces(labels: Array, within: Array, areas: Array) -> tuple[Array, Array, Array]:
    """Each pixel's connected piece; then each piece's label plus one, or zero if it is not `within`, and its area."""
    runs, origins, _ = connected(runs_of_labels(np.where(within, labels + 1, 0)), np.append(np.inf, areas))
    return label_map(runs)[1:-1, 1:-1] - 1, origins.astype(np.int32), extents(runs, len(origins))[:, 4]


def _necks(labels: Array, homes: Array) -> Array:
    """Where one label passes from around one of its cores to around another. Negative labels are left out."""
    necks = np.zeros(labels.shape, bool)
    for marks, owners, cores in ((necks, labels, homes), (necks.T, labels.T, homes.T)):
        marks[1:] |= (owners[:-1] == owners[1:]) & (owners[1:] >= 0) & (cores[:-1] != cores[1:])
    return necks


def _rims(labels: Array) -> Array:
    rims = np.zeros(labels.shape, bool)
    for marks, owners in ((rims, labels), (rims.T, labels.T)):
        differs = owners[:-1] != owners[1:]
        marks[:-1] |= differs
        marks[1:] |= differs
    return rims


def _repainted(pixels: Array, labels: Array, tones: Array, changed: Array) -> Array:
    """The source says nothing of where the new edges run, so there it shows the new parts, a little blurred."""
    inks = premultiplied(colors_of(tones).astype(">u4").view(np.uint8).reshape(1, -1, 4))[0]
    flat = Image.frombytes("RGBa", labels.shape[::-1], inks[labels].tobytes())
    blurred = packed_view(np.asarray(flat.filter(ImageFilter.BoxBlur(1))))
    return packed_view(np.where(changed, blurred, pixels)[..., None].view(np.uint8))
