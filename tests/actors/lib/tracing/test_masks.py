import numpy as np
import pytest
from scipy.ndimage import maximum_filter

from inkreel.actors.lib.tracing.masks import dilate


@pytest.mark.parametrize("times", [1, 2])
def test_dilation_agrees_with_scipy(times):
    marks = np.random.default_rng(0).random((40, 50)) < 0.02
    assert np.array_equal(dilate(marks.copy(), times), maximum_filter(marks, 2 * times + 1, mode="constant"))
