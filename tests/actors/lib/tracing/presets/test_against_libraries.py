"""The routines that are our own for speed, held against those of SciPy and scikit-image."""

import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import block_reduce
from skimage.morphology import thin

from inkreel.actors.lib.tracing.presets.ink.grids import extremes, least_around, most_around
from inkreel.actors.lib.tracing.presets.strokes.skeleton import chains_of
from inkreel.actors.lib.tracing.segment.distance import UNIT, spread


@pytest.mark.parametrize("seed", range(4))
def test_thinning(seed):
    mask = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(61, 75)), 1 + seed) > 0.02
    x, y = chains_of(mask).pixels.T
    found = np.zeros_like(mask)
    found[y, x] = True
    assert np.array_equal(found, thin(mask))


@pytest.mark.parametrize("size", [3, 5, 13, 53])
def test_extremes_over_squares(size):
    plane = np.random.default_rng(size).integers(0, 256, (29, 40), np.uint8)
    assert np.array_equal(least_around(plane, size), ndimage.minimum_filter(plane, size, mode="nearest"))
    assert np.array_equal(most_around(plane, size), ndimage.maximum_filter(plane, size, mode="nearest"))
    assert np.array_equal(
        extremes(plane, size), [block_reduce(plane, size, np.min, 255), block_reduce(plane, size, np.max)]
    )


@pytest.mark.parametrize("shape", [(70, 90), (1, 5000)])
def test_distances_and_the_nearest_source(shape):
    sources = np.zeros(shape, bool)
    sources.flat[np.random.default_rng(0).integers(0, min(sources.size, 6 * shape[0] ** 2), 5)] = True
    exact, labels = ndimage.distance_transform_edt(~sources), np.arange(sources.size, dtype=np.int32).reshape(shape)
    assert spread(sources, labels) / UNIT == pytest.approx(exact, rel=0.08)
    assert sources.flat[labels].all()
    assert np.hypot(*np.subtract(np.unravel_index(labels, shape), np.indices(shape))) == pytest.approx(exact, rel=0.11)
