"""From pixels to painted parts: links, merging, gradients, then the choice of colours."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.paint.flat.edge_pixels import MOST_PAINTS, shared_out
from inkreel.actors.lib.tracing.paint.flat.swatches import inked
from inkreel.actors.lib.tracing.paint.gradients.shading import shade
from inkreel.actors.lib.tracing.paint.interiors import made_opaque, surfaces_of, take_insides
from inkreel.actors.lib.tracing.paint.ramps import no_ramps
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.segment.graph import AREA, Graph, parts_of, widths_of
from inkreel.actors.lib.tracing.segment.joining import SHAPE_LENGTH
from inkreel.actors.lib.tracing.segment.links import link_pixels
from inkreel.actors.lib.tracing.segment.merging import merge
from inkreel.actors.lib.tracing.segment.runs import Runs, runs_of_links
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint
from inkreel.actors.lib.tracing.tones import colors_of, tones_of
from inkreel.actors.lib.tracing.tuning import Style
from inkreel.schemas.settings import Tracing

_MOST_EXACT_PARTS = 2000
_LEAST_SAMPLED_AREA = 12  # a smaller part has no inside to speak of
_SOLID_BAND_PX = 4  # in a lossy picture, narrower bands are bleed
_LEAST_PHOTO_BAND_AREA = 1500


def foreground(pixels: Array, style: Style, settings: Tracing, scene: Scene, check: Check) -> Segmentation:
    parts = segment(pixels, style, check)
    if settings.remove_background == "none":
        return parts
    from inkreel.actors.lib.tracing.paint.background import without_background  # loads SciPy

    return without_background(parts, pixels, settings.remove_background == "all", scene.look.noisy, check)


def segment(pixels: Array, style: Style, check: Check) -> Segmentation:
    """`pixels` are premultiplied."""
    runs, graph = _merged(pixels, style, check)
    check()
    return (_painted_as_photo if style.photographic else _painted_as_art)(pixels, runs, graph, style, check)


def _painted_as_photo(pixels: Array, runs: Runs, graph: Graph, style: Style, check: Check) -> Segmentation:
    areas = graph.parts[:, AREA].copy()
    ramp_rows, ramps = np.zeros(len(areas), np.int64), no_ramps()
    if style.gradients:
        large = areas >= _LEAST_PHOTO_BAND_AREA
        sums = surfaces_of(pixels, runs, areas, large).sums
        check()
        ramp_rows, ramps = shade(pixels, runs, graph, sums, large, style.price, check)
    tones = made_opaque(pixels, runs, areas, graph.parts[:, :4].copy())
    return Segmentation(runs, areas, tones, _rounded_colors(tones, areas, style), ramp_rows, ramps)


def _painted_as_art(pixels: Array, runs: Runs, graph: Graph, style: Style, check: Check) -> Segmentation:
    areas = graph.parts[:, AREA].copy()
    surfaces = surfaces_of(pixels, runs, areas, sampled := areas >= _LEAST_SAMPLED_AREA)
    insides, tones = np.zeros(len(areas)), graph.parts[:, :4].copy()
    take_insides(*surfaces, np.flatnonzero(sampled), areas, insides, tones)
    tones = made_opaque(pixels, runs, areas, tones)
    check()
    ramp_rows, ramps = np.zeros(len(areas), np.int64), no_ramps()
    if style.gradients:
        wide = sampled & (widths_of(graph) > _SOLID_BAND_PX) if style.lossy else sampled
        price = style.price * (3 if style.lossy else 1)
        ramp_rows, ramps = shade(pixels, runs, graph, surfaces.sums[wide[sampled]], wide, price, check)
    check()
    matched, flat = inked(pixels, runs, graph, tones, insides, ramp_rows, style)
    colors = colors_of(tones)
    tones = tones_of(colors)  # so that noise which leaves the colours alone leaves the edges alone too
    if len(areas) > _MOST_EXACT_PARTS:
        colors[~matched] = _rounded_colors(tones[~matched], areas[~matched], style)
    parts = Segmentation(runs, areas, tones, colors, ramp_rows, ramps)
    if flat and len((parts := by_paint(parts)).colors) <= MOST_PAINTS:
        check()
        return shared_out(pixels, parts, style.tolerance[4] / 2)
    return parts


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
