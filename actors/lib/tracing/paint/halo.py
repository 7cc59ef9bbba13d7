"""Takes away the blends of subject and background that would show as a halo once the background is cleared."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.segment.distance import UNIT, spread
from inkreel.actors.lib.tracing.segment.runs import extents, label_map, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.tones import tones_of

_WIDEST_FRINGE, _LARGEST_SPECK = 1.25, 40  # pixels
_FAINT = 70.0  # a distance between tones
_SMEAR_PX = 2.5  # how far lossy formats spread a colour


def without_fringes(
    parts: Segmentation, cleared: Array, away: Array, first: Array, second: Array, length: Array
) -> Segmentation:
    """Thin blends along the new edge, and faint specks, go to the nearer side. `away` is from the background's tone."""
    count, tones = len(away), parts.tones
    part, other, length = np.concatenate([first, second]), np.concatenate([second, first]), np.tile(length, 2)
    outside, inside = (
        _longest_neighbours(part[on], other[on], length[on], count) for on in (cleared[other], ~cleared[other])
    )
    exposed = (outside >= 0) & ~cleared
    thin = 2 * parts.areas < _WIDEST_FRINGE * np.bincount(part, length, count)
    backed = np.bincount(part, length * np.where(cleared[other], -1.0, 2.0), count) > 0  # unlike a free-standing line
    blend, cover = _blends(tones, tones[outside], tones[inside])
    blend &= exposed & backed & (thin | (parts.areas < _LARGEST_SPECK / 2))
    speck = exposed & (parts.areas < _LARGEST_SPECK) & (away < _FAINT) & (thin | (away < _FAINT / 2))
    hosts = np.where(speck | (blend & (cover < 0.5)), outside, np.where(blend, inside, np.arange(count)))
    return parts._replace(tones=tones[hosts], colors=parts.colors[hosts], ramp_rows=parts.ramp_rows[hosts])


def peeled(parts: Segmentation, pixels: Array, ground: Array) -> Segmentation:
    """The same pixel by pixel, since a smeared blend may have been taken for the tail of a real part of that colour."""
    labels = label_map(parts.runs)[1:-1, 1:-1] - 1
    outer, inner = labels.copy(), labels.copy()
    depths = spread((parts.colors == 0)[labels], outer)
    deep = depths > _SMEAR_PX * UNIT
    y, x = np.nonzero((spread(deep, inner) <= (_SMEAR_PX + 1.5) * UNIT) & (depths > 0) & (inner != labels))
    blend, cover = _blends(parts.tones[labels[y, x]], ground, parts.tones[inner[y, x]])
    labels[y[blend], x[blend]] = np.where(cover < 0.5, outer[y, x], inner[y, x])[blend]
    y, x = np.nonzero((depths > 0) & ~deep)
    seen = tones_of(pixels[y, x].byteswap())
    to_ground, to_own = (np.linalg.norm(seen - tones, axis=1) for tones in (ground, parts.tones[labels[y, x]]))
    bare = (to_ground < _FAINT / 1.5) & (to_ground < to_own)
    labels[y[bare], x[bare]] = outer[y[bare], x[bare]]
    runs = runs_of_labels(labels)
    return parts._replace(runs=runs, areas=extents(runs, len(parts.areas))[:, 4])


def _longest_neighbours(part: Array, other: Array, length: Array, count: int) -> Array:
    """-1 for a part that has none."""
    best = np.full(count, -1)
    np.maximum.at(best, part, length.astype(np.int64) << 32 | other)
    return np.where(best < 0, -1, best & 0xFFFFFFFF)


def _blends(tones: Array, outside: Array, inside: Array) -> tuple[Array, Array]:
    """Whether each tone lies between the two others, and how far towards the inner one."""
    edge, offset = inside - outside, tones - outside
    contrast = np.square(edge).sum(axis=1) + 1e-3
    cover = (edge * offset).sum(axis=1) / contrast
    on_line = np.square(offset - cover[:, None] * edge).sum(axis=1) < 0.06 * contrast
    return on_line & (cover > -0.2) & (cover < 0.9), cover
