"""Renders the finished drawing, to find what the steps before could not see."""

import msgspec
import numpy as np

from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Drawing, Shape, in_group
from inkreel.actors.lib.drawing.pen import Pen
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.fitting import Fit
from inkreel.actors.lib.tracing.rebuild.layers.bridges import ranks_at
from inkreel.actors.lib.tracing.rebuild.picture.planes import blurred, planes_of
from inkreel.actors.lib.tracing.tones import premultiplied

_BLOTCH_VARIANCE = 1.5  # blurs away the differences along edges, which change their sign within a pixel or two
_BLOTCH_LEVELS, _BLOTCH_LEVELS_PER_NOISE_LEVEL = 16.0, 2.0
_MOST_BLOTCH_PIXELS, _MOST_BLOTCH_SHARE = 20, 0.02  # and more for each side of the outlines
_GROSS_LEVELS, _GROSS_LEVELS_PER_NOISE_LEVEL = 110.0, 3.0
_MOST_GROSS_PIXELS, _STRAY_REACH_VARIANCE = 3, 1.0
_PINHOLE_ALPHA, _SEAM_LEVELS = 252, 25.0
_PLUG_REACH_PX = 1  # on each side of a pinhole's pixel


def leaves_blotches(fit: Fit) -> bool:
    """Whether whole areas of the picture are unexplained, as where a colour was overlooked or shades into another."""
    smoothed = np.square(blurred(fit.difference, _BLOTCH_VARIANCE + 2 * max(fit.blur_variance, 0.0))).sum(axis=0)
    area = np.count_nonzero(smoothed > (_BLOTCH_LEVELS + _BLOTCH_LEVELS_PER_NOISE_LEVEL * fit.noise_levels) ** 2)

    allowed = _MOST_BLOTCH_PIXELS + _MOST_BLOTCH_SHARE * sum(len(outline.polygon) for outline in fit.outlines)
    # Blur spreads each flaw, and the region tracer would do far worse with it.
    return bool(area > allowed * (1 + 2 * max(fit.blur_variance, 0.0)))


def stray_layers(drawing: Drawing, fit: Fit, background: int, zoom: complex) -> list[int]:
    """Those beside which the drawing is plainly wrong, although their fitted paths were right."""
    rendered = planes_of(premultiplied(_rendered(drawing, fit, zoom, 1, background)))
    used = [0, 3][: 1 + (len(fit.planes) == 4)]  # luma and alpha, since the fit may have weighed chroma down
    gross = _GROSS_LEVELS + _GROSS_LEVELS_PER_NOISE_LEVEL * fit.noise_levels
    misses = np.abs(blurred(rendered[used], fit.blur_variance) - fit.planes[used]) - np.abs(fit.difference[used])
    is_gross = (misses > gross / (1 + fit.blur_variance)).any(axis=0, keepdims=True)
    if np.count_nonzero(is_gross) <= _MOST_GROSS_PIXELS:
        return []
    is_near = np.pad(blurred(is_gross.astype(np.float32), _STRAY_REACH_VARIANCE)[0] > 0, 1)
    near = [any(ranks_at(is_near, outline.polygon).any() for outline in layer) for layer in fit.layers]
    return [layer for layer, is_beside in enumerate(near) if is_beside or not any(near)]


def plugged(drawing: Drawing, fit: Fit, shown: Array, colors: list[int], zoom: complex) -> Drawing:
    """With a speck of paint beneath each pinhole. One can be left where three shapes meet at a sharp angle."""
    if all(outline.is_visible.all() for outline in fit.outlines):
        return drawing
    has_ground = len(drawing.shapes) > sum(map(bool, fit.layers))
    shapes = tuple(drawing.shapes)[has_ground:]
    alphas = _rendered(msgspec.structs.replace(drawing, shapes=shapes), fit, zoom, 2, 0)[..., 3]
    is_open = np.minimum(alphas[::2], alphas[1::2])
    is_open = (np.minimum(is_open[:, ::2], is_open[:, 1::2]) < _PINHOLE_ALPHA) & _is_covered(fit, shown[1:-1, 1:-1])
    grid, pens = Grid(drawing.scale), dict[int, Pen]()
    for y, x in np.argwhere(is_open).tolist():
        if is_open[y, x]:
            is_open[y - _PLUG_REACH_PX : y + _PLUG_REACH_PX + 1, x - _PLUG_REACH_PX : x + _PLUG_REACH_PX + 1] = False
            corners = (np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * 3.4 + (x - 1.2, y - 1.2)) * (zoom.real, zoom.imag)
            pen = pens.setdefault(colors[fit.swatches[shown[y + 1, x + 1] - 1]], grid.pen()).move(corners[0])
            pen.line(corners[1]).line(corners[2]).line(corners[3]).close()
    plugs = in_group(grid.group("backing"), [Shape(pen.path(), color) for color, pen in pens.items()])
    return msgspec.structs.replace(drawing, shapes=(*tuple(drawing.shapes)[:has_ground], *plugs, *shapes))


def _rendered(drawing: Drawing, fit: Fit, zoom: complex, factor: int, background: int) -> Array:
    """On the fit's pixels, or on so many times as many a side. The last of a reduced picture reach beyond the page."""
    height, width = fit.planes.shape[1:]
    page = msgspec.structs.replace(drawing, width=round(width * zoom.real), height=round(height * zoom.imag))
    return render(page, (factor * width, factor * height), background)


def _is_covered(fit: Fit, shown: Array) -> Array:
    """The pixels well inside the artwork at which the picture shows none of the background, or less than the fit."""
    is_clear = len(fit.planes) == 4
    is_covered = np.pad(fit.planes[3] < 1 if is_clear else shown > 0, 2)
    for _ in range(2):
        rows = is_covered[:-2] & is_covered[1:-1] & is_covered[2:]
        is_covered = rows[:, :-2] & rows[:, 1:-1] & rows[:, 2:]
    if is_clear:
        return is_covered & (shown > 0)
    is_covered &= np.abs(fit.difference[0]) > _SEAM_LEVELS + 3 * fit.noise_levels
    contrasts = fit.tones[fit.swatches[shown[is_covered] - 1], 0] - fit.tones[fit.background, 0]
    is_covered[is_covered] = contrasts * fit.difference[0][is_covered] > 0
    return is_covered
