"""Takes away the blends of subject and background that would show as a halo once the background is cleared.

Merging and the swatches remove the fringes of flat artwork. What is left for here are those of shaded artwork and
photographs, which are right to keep while the background is there, and the colour that lossy formats smear outwards.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.segment.distance import UNIT, spread
from inkreel.actors.lib.tracing.segment.graph import LENGTH
from inkreel.actors.lib.tracing.segment.runs import areas_of, label_map, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.tones import tones_of

_WIDEST_FRINGE_PX = 1.25  # a wider region is something that was drawn
_LARGEST_SPECK_PX = 40  # and so is a larger one, whatever its width
_FAINT_LEVELS = 70.0  # a speck this near the background's tone is a ripple of it
_BARE_LEVELS = _FAINT_LEVELS / 1.5  # and a smeared pixel this near is the background itself
_SMEAR_PX = 2.5  # how far lossy formats spread a colour
_INNER_REACH_PX = 1.5  # a pixel further than this beyond the smear from any deep one belongs to a thin line, and stays
_BACKED_WEIGHT = 2.0  # unlike a line, a fringe borders the subject at least half as much as the background
# A blend lies within the root of this share of the contrast from the line between its two tones, and in this range of
# covers. Nearer to the inner tone, it would make no halo.
_MOST_ASTRAY, _BLEND_COVERS = 0.06, (-0.2, 0.9)


def without_halo(regions: Segmentation, cleared: Array, away: Array, borders: Array) -> Segmentation:
    """Gives thin blends along the new edge, and faint specks, to the nearer side.

    `away` is each region's distance from the background's tones.
    """
    count, tones, (first, second, length) = len(away), regions.tones, borders[1:, : LENGTH + 1].T
    region, other, length = np.concatenate([first, second]), np.concatenate([second, first]), np.tile(length, 2)
    outside, inside = (
        _longest_neighbours(region[on], other[on], length[on], count) for on in (cleared[other], ~cleared[other])
    )
    exposed = (outside >= 0) & ~cleared
    thin = 2 * regions.areas < _WIDEST_FRINGE_PX * np.bincount(region, length, count)
    backed = np.bincount(region, length * np.where(cleared[other], -1.0, _BACKED_WEIGHT), count) > 0
    blend, cover = _blends(tones, tones[outside], tones[inside])
    blend &= exposed & backed & (thin | (regions.areas < _LARGEST_SPECK_PX / 2))
    speck = exposed & (regions.areas < _LARGEST_SPECK_PX) & (away < np.where(thin, _FAINT_LEVELS, _FAINT_LEVELS / 2))
    return regions.painted_like(
        np.where(speck | (blend & (cover < 0.5)), outside, np.where(blend, inside, np.arange(count)))
    )


def peeled(regions: Segmentation, pixels: Array, ground: Array) -> Segmentation:
    """Does the same pixel by pixel, since a smeared blend may have been taken for the tail of a region of that tone."""
    labels = label_map(regions.runs)[1:-1, 1:-1] - 1
    outer, inner = labels.copy(), labels.copy()
    depths = spread((regions.colors == 0)[labels], outer)
    deep = depths > _SMEAR_PX * UNIT
    y, x = np.nonzero((spread(deep, inner) <= (_SMEAR_PX + _INNER_REACH_PX) * UNIT) & (depths > 0) & (inner != labels))
    blend, cover = _blends(regions.tones[labels[y, x]], ground, regions.tones[inner[y, x]])
    labels[y[blend], x[blend]] = np.where(cover < 0.5, outer[y, x], inner[y, x])[blend]
    y, x = np.nonzero((depths > 0) & ~deep)
    seen = tones_of(pixels[y, x].byteswap())
    to_ground, to_own = (np.linalg.norm(seen - tones, axis=1) for tones in (ground, regions.tones[labels[y, x]]))
    # Where the subject is nearly as pale as the background, such a pixel is as likely a highlight.
    stands_out = np.linalg.norm(regions.tones[labels[y, x]] - ground, axis=1) > _BARE_LEVELS
    bare = (to_ground < _BARE_LEVELS) & (to_ground < to_own) & stands_out
    labels[y[bare], x[bare]] = outer[y[bare], x[bare]]
    runs = runs_of_labels(labels)
    return regions._replace(runs=runs, areas=areas_of(runs, len(regions.areas)))


def _longest_neighbours(region: Array, other: Array, length: Array, count: int) -> Array:
    """For each region, the other one of its longest border among those given, or -1 if it has none."""
    best = np.full(count, -1)
    np.maximum.at(best, region, length.astype(np.int64) << 32 | other)
    return np.where(best < 0, -1, best & 0xFFFFFFFF)


def _blends(tones: Array, outside: Array, inside: Array) -> tuple[Array, Array]:
    """Whether each tone lies between the two others, and how far towards the inner one."""
    edge, offset = inside - outside, tones - outside
    contrast = np.square(edge).sum(axis=1) + 1e-3
    cover = (edge * offset).sum(axis=1) / contrast
    on_line = np.square(offset - cover[:, None] * edge).sum(axis=1) < _MOST_ASTRAY * contrast
    return on_line & (cover > _BLEND_COVERS[0]) & (cover < _BLEND_COVERS[1]), cover
