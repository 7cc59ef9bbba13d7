"""From pixels to painted parts: links, merging, gradients, then the choice of colours."""

import numpy as np

from inkreel.actors.lib.tracing.bleed import without_bleed
from inkreel.actors.lib.tracing.color import colors_of
from inkreel.actors.lib.tracing.compiled import Array, Check
from inkreel.actors.lib.tracing.graph import AREA, Graph, parts_of, widths_of
from inkreel.actors.lib.tracing.inks import inked
from inkreel.actors.lib.tracing.joining import SHAPE_LENGTH
from inkreel.actors.lib.tracing.links import link_pixels
from inkreel.actors.lib.tracing.merging import merge
from inkreel.actors.lib.tracing.parts import Parts
from inkreel.actors.lib.tracing.ramps import no_ramps
from inkreel.actors.lib.tracing.runs import Runs, runs_of_links
from inkreel.actors.lib.tracing.shading import shade
from inkreel.actors.lib.tracing.style import Style
from inkreel.actors.lib.tracing.surfaces import inner_tones, made_opaque, surfaces_of

_MOST_EXACT_PARTS = 2000
_SOLID_BAND_PX = 4  # in a lossy picture, narrower bands are bleed
_MOST_FLAT_GRADIENTS = 3  # a picture with more is shaded, and its narrow bands are real
_LEAST_PHOTO_BAND_AREA = 1500


def segment(pixels: Array, style: Style, check: Check) -> Parts:
    """`pixels` are premultiplied."""
    runs, graph = _merged(pixels, style, check)
    check()
    return (_painted_as_photo if style.photographic else _painted_as_art)(pixels, runs, graph, style, check)


def _painted_as_photo(pixels: Array, runs: Runs, graph: Graph, style: Style, check: Check) -> Parts:
    areas = graph.parts[:, AREA].copy()
    ramp_rows, ramps = np.zeros(len(areas), np.int64), no_ramps()
    if style.gradients:
        large = areas >= _LEAST_PHOTO_BAND_AREA
        sums = surfaces_of(pixels, runs, areas, large).sums
        check()
        ramp_rows, ramps = shade(pixels, runs, graph, sums, large, style.price, check)
    tones = made_opaque(pixels, runs, areas, graph.parts[:, :4].copy())
    return Parts(runs, areas, tones, _rounded_colors(tones, areas, style), ramp_rows, ramps)


def _painted_as_art(pixels: Array, runs: Runs, graph: Graph, style: Style, check: Check) -> Parts:
    areas, present = graph.parts[:, AREA].copy(), np.ones(len(graph.parts), bool)
    surfaces = surfaces_of(pixels, runs, areas, present)
    insides = surfaces.sums[:, 0].copy()
    solid = (insides >= 2) & (insides * 12 >= areas)
    tones = np.where(solid[:, None], inner_tones(surfaces), graph.parts[:, :4]).astype(np.float32)
    tones = made_opaque(pixels, runs, areas, tones)
    check()
    ramp_rows, ramps = np.zeros(len(areas), np.int64), no_ramps()
    if style.gradients:
        wide = widths_of(graph) > _SOLID_BAND_PX if style.lossy else present
        ramp_rows, ramps = shade(pixels, runs, graph, surfaces.sums[wide], wide, style.price * (1 + style.lossy), check)
    check()
    if style.lossy and len(ramps) <= _MOST_FLAT_GRADIENTS + 1:
        runs, gone = without_bleed(pixels, runs, graph, tones, np.where(ramp_rows > 0, areas, insides))
        areas[gone], insides[gone] = 1e-3, 0
    tones, matched = inked(graph, tones, insides, ramp_rows, style)
    colors = colors_of(tones)
    if len(areas) > _MOST_EXACT_PARTS:
        colors[~matched] = _rounded_colors(tones[~matched], areas[~matched], style)
    return Parts(runs, areas, tones, colors, ramp_rows, ramps)


def _merged(pixels: Array, style: Style, check: Check) -> tuple[Runs, Graph]:
    links = link_pixels(pixels, style.step, (style.price * SHAPE_LENGTH) ** 0.5)
    check()
    runs, count = runs_of_links(links, pixels.shape[1])
    check()
    return merge(runs, parts_of(pixels, links, runs, count), style, check)


def _rounded_colors(tones: Array, areas: Array, style: Style) -> Array:
    """On a lattice that is coarser for smaller parts, so that many share a colour and are written as one path."""
    colors = colors_of(tones)
    channels = colors.view(np.uint8).reshape(-1, 4)[:, 1:]
    steps = np.array([15, 5, 1], np.float32)[np.searchsorted(style.rounded_areas, areas)][:, None]
    channels[:] = np.rint(channels / steps) * steps
    return colors
