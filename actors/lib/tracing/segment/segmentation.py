"""Regions with their paints. A region need not be connected, and it may touch another of the same paint."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.ramps import no_ramps
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.runs import Runs, areas_of, renamed, runs_of_labels
from inkreel.actors.lib.tracing.tones import colors_of, tones_of


class Segmentation(NamedTuple):
    """All but `runs` and `ramps` have a row for each region."""

    runs: Runs
    areas: Array  # in pixels
    tones: Array  # what the pixels are like, which places the edges; a limited palette may be far from it
    colors: Array  # 0xRRGGBBAA, zero where nothing is painted; for a gradient, its mean
    ramp_rows: Array  # the row of `ramps` that holds the region's gradient, or zero
    ramps: Array

    def painted_like(self, sources: Array) -> "Segmentation":
        """The same runs and areas, with region i in the paint that region `sources[i]` has now."""
        return self._replace(tones=self.tones[sources], colors=self.colors[sources], ramp_rows=self.ramp_rows[sources])


def segmentation_of_labels(labels: Array, colors: Array) -> Segmentation:
    """Makes flat regions of an H×W array of indices into `colors`."""
    return segmentation_of_runs(runs_of_labels(labels), colors.astype(np.uint32))


def segmentation_of_runs(runs: Runs, colors: Array) -> Segmentation:
    """Gives each region its flat colour."""
    no_gradients = np.zeros(len(colors), np.int64)
    return Segmentation(runs, areas_of(runs, len(colors)), tones_of(colors), colors, no_gradients, no_ramps())


def by_paint(regions: Segmentation) -> Segmentation:
    """Makes one region of all those with the same paint. Uses up `regions`."""
    keys = np.where(regions.ramp_rows > 0, regions.ramp_rows << 32 | (regions.colors > 0), regions.colors)
    paints, names = np.unique(keys, return_inverse=True)
    examples = np.empty(len(paints), np.int64)
    examples[names] = np.arange(len(names))  # any will do, and asking for the first would take a slower sort
    areas = np.bincount(names, regions.areas) + 1e-9
    tones = np.stack([np.bincount(names, regions.areas * tone) / areas for tone in regions.tones.T], axis=1)
    colors, ramp_rows = regions.colors[examples], regions.ramp_rows[examples]
    if len(regions.ramps) > 1:  # a gradient's mean colour is never zero, which would leave it unpainted
        colors = np.where((ramp_rows > 0) & (colors > 0), colors_of(tones) | 1, colors)
    return Segmentation(renamed(regions.runs, names), areas, tones.astype(np.float32), colors, ramp_rows, regions.ramps)


def split_connected(regions: Segmentation) -> Segmentation:
    """Makes a region of each connected component."""
    runs, origins, _ = connected(regions.runs, regions.areas)
    return regions.painted_like(origins)._replace(runs=runs, areas=areas_of(runs, len(origins)))
