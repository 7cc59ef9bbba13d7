"""Paints a partition: finds its gradients, and then chooses its flat colours."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.paint.flat.edge_pixels import MOST_PAINTS, reassign_edge_pixels
from inkreel.actors.lib.tracing.paint.flat.swatches import find_swatches
from inkreel.actors.lib.tracing.paint.gradients.glows import with_glows
from inkreel.actors.lib.tracing.paint.gradients.shading import no_shading, shade
from inkreel.actors.lib.tracing.paint.interiors import interiors_of, made_opaque, take_interior_tones
from inkreel.actors.lib.tracing.segment.graph import AREA, MASS, widths_of
from inkreel.actors.lib.tracing.segment.merging import Partition
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, by_paint
from inkreel.actors.lib.tracing.tones import colors_of, tones_of
from inkreel.actors.lib.tracing.tuning import Style

_LEAST_SAMPLED_AREA_PX = 12  # a smaller region has no interior to speak of
_LEAST_PHOTO_BAND_AREA_PX = 1500  # smaller regions of a photograph are texture, and too many to try gradients on
# Compression smears colour into narrow bands beside an edge, and makes slight slopes. Neither is a gradient.
_LEAST_LOSSY_BAND_PX, _LOSSY_GRADIENT_PRICE_RATIO = 4, 3
_MOST_EXACT_REGIONS = 2000  # artwork with more is crowded, and its small regions' colours are rounded
_ROUNDING_LEVELS = np.array([15, 5, 1], np.float32)  # below, between and above `Style.rounded_areas_px`
_EDGE_PIXEL_STRESS_SHARE = 0.5  # luma alone can't tell paints apart, so it counts less here than in placing an edge


def paint(pixels: Array, partition: Partition, style: Style, check: Check) -> Segmentation:
    """Paints the regions of H×W premultiplied pixels. Uses up `partition`."""
    check()
    return (_paint_photograph if style.photographic else _paint_artwork)(pixels, partition, style, check)


def _paint_photograph(pixels: Array, partition: Partition, style: Style, check: Check) -> Segmentation:
    """Each region keeps its mean tone."""
    runs, graph = partition
    areas, tones = graph.regions[:, AREA].copy(), graph.regions[:, :MASS].copy()
    ramp_rows, ramps = no_shading(len(areas))
    if style.gradients:
        large = areas >= _LEAST_PHOTO_BAND_AREA_PX
        sums = interiors_of(pixels, runs, areas, large).sums
        check()
        ramp_rows, ramps = shade(pixels, partition, sums, large, style.price, check)
    tones = made_opaque(pixels, runs, areas, tones)
    return Segmentation(runs, areas, tones, _rounded_colors(tones, areas, style), ramp_rows, ramps)


def _paint_artwork(pixels: Array, partition: Partition, style: Style, check: Check) -> Segmentation:
    """Each region takes the tone of its interior, and then one of the artwork's original colours if that fits."""
    runs, graph = partition
    areas, tones = graph.regions[:, AREA].copy(), graph.regions[:, :MASS].copy()
    sampled, calm_areas = areas >= _LEAST_SAMPLED_AREA_PX, np.zeros(len(areas))
    interiors = interiors_of(pixels, runs, areas, sampled)
    take_interior_tones(*interiors, np.flatnonzero(sampled), areas, calm_areas, tones)
    tones = made_opaque(pixels, runs, areas, tones)
    check()
    ramp_rows, ramps = shading = no_shading(len(areas))
    if style.gradients:
        wide = sampled & (widths_of(graph) > _LEAST_LOSSY_BAND_PX) if style.lossy else sampled
        price = style.price * (_LOSSY_GRADIENT_PRICE_RATIO if style.lossy else 1)
        shading = shade(pixels, partition, interiors.sums[wide[sampled]], wide, price, check)
        if style.glows:
            ramp_rows, ramps = with_glows(pixels, partition, tones, calm_areas, shading, price, check)
        else:
            ramp_rows, ramps = shading
    check()
    has_swatch, is_flat = find_swatches(pixels, partition, tones, calm_areas, shading.ramp_rows, ramp_rows, style)
    colors = colors_of(tones)
    tones = tones_of(colors)  # so that noise which leaves the colours alone leaves the edges alone too
    if len(areas) > _MOST_EXACT_REGIONS:
        colors[~has_swatch] = _rounded_colors(tones[~has_swatch], areas[~has_swatch], style)
    colors |= (ramp_rows > 0) & (colors == 0)  # the clear ground beneath a glow must be drawn
    regions = Segmentation(runs, areas, tones, colors, ramp_rows, ramps)
    if not is_flat:
        return regions
    regions = by_paint(regions)
    if len(regions.colors) > MOST_PAINTS:
        return regions
    check()
    return reassign_edge_pixels(pixels, regions, _EDGE_PIXEL_STRESS_SHARE * style.tolerance.luma_stress)


def _rounded_colors(tones: Array, areas: Array, style: Style) -> Array:
    """Rounds colours more coarsely for smaller regions, so that many share one and are written as one path."""
    colors = colors_of(tones)
    channels = colors.view(np.uint8).reshape(-1, 4)[:, 1:]  # alpha is the lowest byte
    small_px, middling_px = style.rounded_areas_px
    steps = _ROUNDING_LEVELS.take((areas > small_px).view(np.uint8) + (areas > middling_px))
    for channel in channels.T:
        channel[:] = np.rint(channel / steps) * steps
    return colors
