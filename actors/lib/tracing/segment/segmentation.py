"""Parts: areas of one paint. They may touch others of the same paint, and need not be connected."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.paint.ramps import no_ramps
from inkreel.actors.lib.tracing.segment.graph import LENGTH, borders_of
from inkreel.actors.lib.tracing.segment.runs import Runs, connected, extents, renamed, runs_of_labels
from inkreel.actors.lib.tracing.tones import colors_of, tones_of


class Segmentation(NamedTuple):
    runs: Runs
    areas: Array
    tones: Array  # what the pixels are like, which places the edges; a limited palette may be far from it
    colors: Array  # 0xRRGGBBAA, zero where nothing is painted; for a gradient, its mean
    ramp_rows: Array  # each part's row of `ramps`, or zero
    ramps: Array


def segmentation_of_labels(labels: Array, colors: Array) -> Segmentation:
    """From an H×W array of indices into `colors`."""
    runs, colors = runs_of_labels(labels), colors.astype(np.uint32)
    areas = extents(runs, len(colors))[:, 4]
    return Segmentation(runs, areas, tones_of(colors), colors, np.zeros(len(colors), np.int64), no_ramps())


def by_paint(parts: Segmentation) -> Segmentation:
    """One part for each paint. Uses up `parts`."""
    keys = np.where(parts.ramp_rows > 0, parts.ramp_rows << 32, parts.colors)
    paints, names = np.unique(keys, return_inverse=True)
    examples = np.empty(len(paints), np.int64)
    examples[names] = np.arange(len(names))  # any will do, and asking for the first would take a slower sort
    areas = np.bincount(names, parts.areas) + 1e-9
    tones = np.stack([np.bincount(names, parts.areas * tone) / areas for tone in parts.tones.T], axis=1)
    colors, ramp_rows = parts.colors[examples], parts.ramp_rows[examples]
    if len(parts.ramps) > 1:
        colors = np.where(ramp_rows > 0, colors_of(tones) | 1, colors)
    return Segmentation(renamed(parts.runs, names), areas, tones.astype(np.float32), colors, ramp_rows, parts.ramps)


def split_connected(parts: Segmentation) -> Segmentation:
    """One part for each connected area of a part."""
    runs, origins, _ = connected(parts.runs, parts.areas)
    areas = extents(runs, len(origins))[:, 4]
    return Segmentation(runs, areas, parts.tones[origins], parts.colors[origins], parts.ramp_rows[origins], parts.ramps)


def without_small(parts: Segmentation, least_width: float, check: Check) -> Segmentation:
    """Gives each connected area that is narrower than this, on average, to a neighbour. Uses up `parts`."""
    while True:
        check()
        pieces = split_connected(by_paint(parts))
        hosts = _hosts(pieces.runs, pieces.areas, pieces.tones, least_width)
        parts = pieces._replace(
            tones=pieces.tones[hosts], colors=pieces.colors[hosts], ramp_rows=pieces.ramp_rows[hosts]
        )
        if np.array_equal(hosts, np.arange(len(hosts))):
            return parts


def _hosts(runs: Runs, areas: Array, tones: Array, least_width: float) -> Array:
    first, second, length = borders_of(runs, np.zeros((len(areas), 6), np.float32))[1:, : LENGTH + 1].T
    part, other, length = np.concatenate([first, second]), np.concatenate([second, first]), np.tile(length, 2)
    # The width of a rectangle with the same area and perimeter. Counted along pixel sides, a slant is longer.
    quarter = 0.9 * np.bincount(part, length, len(areas)) / 4 + 1e-9
    widths = np.where(quarter**2 > areas, quarter - np.sqrt(np.abs(quarter**2 - areas)), np.sqrt(areas))
    small = widths < least_width
    standing = np.lexsort((areas, ~small)).argsort()
    allowed = small[part] & (standing[other] > standing[part])
    part, other, length = part[allowed], other[allowed], length[allowed]
    appeal = length / (32 + np.sqrt(np.square(tones[part] - tones[other]).sum(axis=1)))
    order = np.lexsort((-appeal, part))
    best = order[np.unique(part[order], return_index=True)[1]]
    hosts = np.arange(len(areas))
    hosts[part[best]] = other[best]
    while not np.array_equal(hosts, further := hosts[hosts]):
        hosts = further
    return hosts
