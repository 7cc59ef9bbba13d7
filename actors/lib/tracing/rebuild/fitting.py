"""Brings the outlines to where their rendering matches the picture, and describes them as simply as its noise allows.

Each round renders the shapes, takes a target for every short stretch of outline from the difference, and fits the
outlines to those targets. The first rounds move free polygons. The later ones move paths, and so sharpen the corners
that the picture only shows blurred. The blur and the swatches are corrected along the way.
"""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.rebuild import comparison
from inkreel.actors.lib.tracing.rebuild.chroma import unmixed_chroma
from inkreel.actors.lib.tracing.rebuild.comparison import Comparison, Polygons
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of
from inkreel.actors.lib.tracing.rebuild.curves.polygons import corner_doubts, resampled, roughness_of
from inkreel.actors.lib.tracing.rebuild.curves.search import described, improved, refit
from inkreel.actors.lib.tracing.rebuild.curves.segments import Points, flattened
from inkreel.actors.lib.tracing.rebuild.curves.straightening import straightened
from inkreel.actors.lib.tracing.rebuild.outline import Outline
from inkreel.actors.lib.tracing.rebuild.reading import Reading

# A miss of so many pixels, along one pixel of outline, costs as much as one number. These add as variances do.
_PRECISION_PX = 0.042  # however clean the picture; closer fits only trace the flaws of its renderer
_ROUGHNESS_FACTOR = 2.0  # times the roughness of its edges, whose errors are alike over several pixels
_NOISE_FACTOR = 0.7  # times the miss that its noise feigns, which counts at faint edges
_STAIRS_PX = 0.25  # if it was not anti-aliased
_HIDDEN_PX, _BARELY_HIDDEN_PX = 0.6, 0.25  # where an edge is hidden, and where a seam might open

_SMALL_OUTLINE_SIDES, _MOST_CARE = 150, 2.0  # a miss matters more on something as small as a letter of a caption

_POLYGON_ROUNDS = 2  # with more, the rounding of blurred corners begins to look real
_CORNER_RADIUS_BLURS = 1.8  # a polygon that turns about so tightly may be a sharp corner
_LEAST_SPACING_PX, _SPACING_PER_BLUR, _MOST_SPACING_PX = 0.58, 0.4, 1.2
_SMALL_PIXELS, _PRECISION_POWER = 60_000, 0.3  # a larger picture is enlarged less, and its misses show less
_LEAST_AREA_PX = 0.2  # a loop that shrinks to less was never there
_LEAST_HOLE_AREA_PX = 0.45  # and such a hole is the tip of a notch
_LEAST_BLUR_VARIANCE, _MOST_SHARPENING = 0.015, -0.15
# What is left unexplained, as the miss of an edge that would do as much harm: at first, and after the polygons' rounds.
_MOST_FIRST_MISFIT_PX, _MOST_MISFIT_PX, _MISFIT_PX_PER_NOISE_LEVEL = 0.35, 0.15, 0.025


@dataclass
class Fit:
    planes: Array
    tones: Array  # of the swatches
    exact_count: int  # of the first swatches, which need no correction
    background: int
    blur_variance: float
    noise_levels: float
    precision_px: float  # the least miss that matters, whatever the contrast
    swatches: Array  # by layer
    layers: list[list[Outline]]
    difference: Array  # the picture less its latest rendering

    @property
    def outlines(self) -> list[Outline]:
        return [outline for layer in self.layers for outline in layer]

    @property
    def blur_px(self) -> float:
        """With that of the pixels themselves."""
        return math.sqrt(max(self.blur_variance, 0.0) + 0.19)

    @property
    def reach_px(self) -> float:
        """How far beyond a blurred corner the true one may lie."""
        return 0.5 + 1.5 * self.blur_px

    @property
    def spacing_px(self) -> float:
        return min(_LEAST_SPACING_PX + _SPACING_PER_BLUR * self.blur_px, _MOST_SPACING_PX)

    def polygons(self) -> Polygons:
        polygons = [outline.polygon for outline in self.outlines]
        loop_starts, layer_starts = (list(accumulate(map(len, items), initial=0)) for items in (polygons, self.layers))
        return Polygons(np.concatenate(polygons), np.array(loop_starts), np.array(layer_starts), self.swatches)


def fitted(reading: Reading, slack: float, check: Check) -> Fit | None:
    """None if flat shapes can't explain the picture. `slack` scales the misses that are allowed."""
    planes, damage = reading.planes, reading.damage
    fit = Fit(
        planes,
        reading.swatches.tones[:, : len(planes)].astype(np.float32),
        reading.swatches.exact_count,
        reading.background,
        damage.blur_variance,
        damage.noise_levels * max(slack, 1.0),
        _PRECISION_PX * max(planes[0].size / _SMALL_PIXELS, 1.0) ** _PRECISION_POWER,
        np.array([layer.swatch for layer in reading.layers], np.int64),
        [[Outline(loop, loop) for loop in layer.loops] for layer in reading.layers],
        planes,
    )
    if reading.is_aliased:  # the picture to match is then the one that anti-aliasing would have given
        fit.planes = comparison.rendered(fit.polygons(), fit.tones, fit.background, *planes.shape[1:]).canvas
    compared = _fit_polygons(fit, _MISFIT_PX_PER_NOISE_LEVEL * damage.noise_levels, check)
    if compared is None:
        return None
    roughness_px = roughness_of(compared.sides.targets, compared.sides.contrasts > 0)
    flaws_px = _STAIRS_PX if reading.is_aliased else _ROUGHNESS_FACTOR * roughness_px
    # More detail follows the artwork more closely, but never the picture's flaws.
    fit.precision_px = math.hypot(slack * fit.precision_px, max(slack, 1.0) * flaws_px)
    _hand_out(fit, compared)
    _fit_paths(fit, check)
    if reading.soft_chroma is not None:
        fit.tones[:, 1:3] = unmixed_chroma(
            reading.soft_chroma, fit.polygons(), fit.tones, fit.background, fit.blur_variance
        )
    return fit


def _fit_polygons(fit: Fit, leeway_px: float, check: Check) -> Comparison | None:
    """Returns the last comparison, unless it shows that the shapes don't explain the picture."""
    for turn in range(_POLYGON_ROUNDS):
        check()
        for layer in fit.layers:
            layer[:] = [outline for outline in layer if not turn or not _has_collapsed(outline)]
            for outline in layer:
                outline.polygon = resampled(outline.points.places if turn else outline.polygon, fit.spacing_px)
        if not fit.outlines:
            return None
        compared = _compare(fit)
        most_px = _MOST_MISFIT_PX if turn == _POLYGON_ROUNDS - 1 else _MOST_FIRST_MISFIT_PX
        if comparison.misfit_px(compared) > most_px + leeway_px:
            return None
    return compared


def _has_collapsed(outline: Outline) -> bool:
    area = moments_of(outline.points.places).area
    return area > -_LEAST_HOLE_AREA_PX if moments_of(outline.polygon).area < 0 else area < _LEAST_AREA_PX


def _fit_paths(fit: Fit, check: Check) -> None:
    for outline in fit.outlines:
        check()
        places, weights = outline.points
        outline.path, _ = described(
            Points(places, weights / corner_doubts(places, _CORNER_RADIUS_BLURS * fit.blur_px)), fit.reach_px
        )
    _follow(fit, check)
    _retarget(fit)
    for outline in fit.outlines:
        check()
        outline.path["settled"] = False
        outline.path = straightened(improved(outline.path, outline.points, fit.reach_px))
        refit(outline.path, outline.points, fit.reach_px)
    _follow(fit, check)


def _follow(fit: Fit, check: Check) -> None:
    """One round in which the paths keep their structure."""
    check()
    _retarget(fit)
    for outline in fit.outlines:
        refit(outline.path, outline.points, fit.reach_px)


def _retarget(fit: Fit) -> None:
    for outline in fit.outlines:
        outline.polygon = flattened(outline.path, fit.spacing_px)
    _compare(fit)


def _compare(fit: Fit) -> Comparison:
    polygons = fit.polygons()
    blur_variance = fit.blur_variance if abs(fit.blur_variance) > _LEAST_BLUR_VARIANCE else 0.0
    compared = comparison.compare(fit.planes, polygons, fit.tones, fit.background, blur_variance)
    fit.blur_variance = max(blur_variance + comparison.blur_correction(compared), _MOST_SHARPENING)
    fit.difference = compared.difference
    if (exact := fit.exact_count) < len(fit.tones):
        fit.tones[exact:] += comparison.tone_corrections(compared, polygons, fit.tones, fit.background)[exact:]
    _hand_out(fit, compared)
    return compared


def _hand_out(fit: Fit, compared: Comparison) -> None:
    """Gives each outline its targets, weighted by how exactly the picture shows them."""
    targets, lengths, contrasts, urgent = compared.sides
    is_visible = contrasts > 0
    noise_px = _NOISE_FACTOR * (fit.noise_levels + 0.5) * math.sqrt(3.5 * fit.blur_px) / np.maximum(contrasts, 1)
    variances = np.where(
        is_visible,
        np.square(np.minimum(noise_px, _HIDDEN_PX)) + fit.precision_px**2,
        np.where(urgent, _BARELY_HIDDEN_PX, _HIDDEN_PX) ** 2,
    )
    weights, outlines = (lengths + 1e-6) / variances, fit.outlines
    for outline, (start, end) in zip(
        outlines, pairwise(accumulate((len(one.polygon) for one in outlines), initial=0)), strict=True
    ):
        care = min(max(_SMALL_OUTLINE_SIDES / (end - start), 1.0), _MOST_CARE)
        outline.points = Points(targets[start:end], care * weights[start:end])
        outline.is_visible = is_visible[start:end]
