"""From pixels to painted parts: links, merging, gradients, then the choice of colours."""

import numpy as np

from inkreel.actors.lib.tracing.color import colors_of
from inkreel.actors.lib.tracing.compiled import Array, Check
from inkreel.actors.lib.tracing.gradients import FLAT, join_bands
from inkreel.actors.lib.tracing.graph import AREA, Graph, graph_of
from inkreel.actors.lib.tracing.inks import inked
from inkreel.actors.lib.tracing.links import link_pixels
from inkreel.actors.lib.tracing.merging import SHAPE_LENGTH, merge
from inkreel.actors.lib.tracing.parts import Parts
from inkreel.actors.lib.tracing.ramps import no_ramps
from inkreel.actors.lib.tracing.runs import Runs, renamed, runs_of_links
from inkreel.actors.lib.tracing.stops import fit_ramps
from inkreel.actors.lib.tracing.style import Style
from inkreel.actors.lib.tracing.surfaces import inner_tones, made_opaque, surfaces_of

_ROUNDED_AREAS = (1 / 8, 1.0)  # times the price
_LEAST_BAND_INSIDE = 12  # calm pixels
_LEAST_PHOTO_BAND_AREA = 1500


def segment(pixels: Array, style: Style, check: Check) -> Parts:
    """`pixels` are premultiplied."""
    runs, graph = _merged(pixels, style, check)
    areas, tones = graph.parts[:, AREA].copy(), graph.parts[:, :4].copy()
    sampled = areas >= (0 if not style.photographic else _LEAST_PHOTO_BAND_AREA if style.gradients else np.inf)
    insides, ramp_rows, ramps = np.zeros(len(areas)), np.zeros(len(areas), np.int64), no_ramps()
    if sampled.any():
        surfaces = surfaces_of(pixels, runs, areas, sampled)
        insides[sampled] = surfaces.sums[:, 0]
        if not style.photographic:
            solid = (insides >= 2) & (insides * 12 >= areas)
            tones[solid] = inner_tones(surfaces)[solid]
        smooth = (insides >= np.maximum(areas / 3, _LEAST_BAND_INSIDE)) & (tones[:, 3] > 1)
        if style.gradients and smooth.any():
            check()
            ramp_rows, ramps = _gradients(pixels, runs, graph, surfaces.sums[smooth[sampled]], smooth, style.price)
    check()
    tones = made_opaque(pixels, runs, areas, tones)
    if style.photographic:
        return Parts(runs, areas, tones, _rounded_colors(tones, areas, style.price), ramp_rows, ramps)
    tones = inked(graph, tones, insides, ramp_rows, style)
    return Parts(runs, areas, tones, colors_of(tones), ramp_rows, ramps)


def _merged(pixels: Array, style: Style, check: Check) -> tuple[Runs, Graph]:
    links = link_pixels(pixels, style.step, (style.price * SHAPE_LENGTH) ** 0.5)
    check()
    runs, count = runs_of_links(links, pixels.shape[1])
    check()
    graph, names = merge(
        graph_of(pixels, links, runs, count, check), style.price, style.masking, style.settled_area, check
    )
    return renamed(runs, names), graph


def _gradients(
    pixels: Array, runs: Runs, graph: Graph, sums: Array, smooth: Array, price: float
) -> tuple[Array, Array]:
    """Each part's ramp, or zero, and the ramps. `sums` has a row for each `smooth` part."""
    areas, ramp_rows = graph.parts[:, AREA].copy(), np.zeros(len(smooth), np.int64)
    groups, models = join_bands(graph, sums, np.where(smooth, np.cumsum(smooth) - 1, -1), price)
    graded = (models[:, 0] != FLAT) & (groups == np.arange(len(groups)))
    ramp_rows[smooth] = (np.cumsum(graded) * graded)[groups]
    return ramp_rows, fit_ramps(pixels, runs, areas, ramp_rows, models[graded], price) if graded.any() else no_ramps()


def _rounded_colors(tones: Array, areas: Array, price: float) -> Array:
    """On a lattice that is coarser for smaller parts, so that many share a colour and are written as one path."""
    colors = colors_of(tones)
    channels = colors.view(np.uint8).reshape(-1, 4)[:, 1:]
    steps = np.array([15, 5, 1], np.float32)[np.searchsorted(price * np.array(_ROUNDED_AREAS), areas)][:, None]
    channels[:] = np.rint(channels / steps) * steps
    return colors
