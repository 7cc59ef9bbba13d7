"""Regions: the connected areas of a picture, each with one paint, in the order in which they are painted."""

from dataclasses import dataclass

import numpy as np

from inkreel.actors.lib.tracing.color import tones_of
from inkreel.actors.lib.tracing.compiled import Array
from inkreel.actors.lib.tracing.ramps import RAMP, no_ramps
from inkreel.actors.lib.tracing.runs import Runs, connected, extents, label_map, runs_of_labels


@dataclass(frozen=True)
class Regions:
    """Regions that the page shows through come first. Among the rest, one that encloses another comes before it."""

    runs: Runs
    labels: Array  # see `label_map`
    colors: Array  # 0xRRGGBBAA; zero where nothing is painted
    paints: Array  # by label; see the `ramps` module
    ramps: Array
    first_opaque: int


def regions_of_labels(labels: Array, colors: Array) -> Regions:
    """From an H×W array of indices into `colors`."""
    return arrange(runs_of_labels(labels), colors.astype(np.uint32))


def arrange(runs: Runs, colors: Array, ramp_rows: Array | None = None, ramps: Array | None = None) -> Regions:
    """From parts, which need not be connected, and their colours. `ramp_rows` gives each one's gradient, or zero."""
    runs, origins = connected(runs, extents(runs, len(colors))[:, 4])
    left, top, right, bottom, _ = extents(runs, len(origins)).T
    opaque = colors[origins] & 255 == 255
    order = np.argsort((opaque.astype(np.int64) << 40) - (right - left) * (bottom - top), kind="stable")
    ranks = np.empty(len(order), np.uint32)
    ranks[order] = np.arange(len(order))
    runs = runs._replace(owners=ranks.take(runs.owners))
    colors, paints = colors[origins[order]], np.zeros((len(order) + 1, 5), np.float32)
    paints[1:, :RAMP] = tones_of(colors)
    if ramp_rows is not None:
        paints[1:, RAMP] = ramp_rows[origins[order]]
    first_opaque = len(opaque) - int(np.count_nonzero(opaque))
    return Regions(runs, label_map(runs), colors, paints, no_ramps() if ramps is None else ramps, first_opaque)
