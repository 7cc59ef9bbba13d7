"""Any picture gives a valid drawing, the same one every time, and can be cancelled."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.drawing.stored import pack, unpack
from inkreel.actors.lib.tracing import version
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.warming import warm_up
from inkreel.schemas.settings import Tracing
from tests.vectors import shown, traced


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (2, 2)])
@pytest.mark.parametrize("layering", ["stacked", "cutout"])
def test_the_smallest_pictures_are_exact(shape, layering):
    pixels = np.full((*shape, 4), (200, 30, 90, 255), np.uint8)
    pixels[20:] = pixels[:, 20:] = (0, 0, 255, 255)
    assert np.array_equal(shown(traced(pixels, layering=layering)), pixels)


@pytest.mark.parametrize(
    "options", [{}, {"colors": 3}, {"palette": ["#123456"]}, {"min_feature": 3}, {"preset": "photo"}]
)
def test_a_transparent_picture_has_no_shapes(options):
    assert traced(np.zeros((9, 13, 4), np.uint8), **options).shapes == ()


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.integers(0, 1000),
    st.tuples(st.integers(1, 40), st.integers(1, 40)),
    st.sampled_from([2, 3, 8, 500]),
    st.integers(1, 4),
    st.builds(
        Tracing,
        preset=st.sampled_from(["auto", "logo", "photo"]),
        layering=st.sampled_from(["stacked", "cutout"]),
        detail=st.sampled_from([0.0, 0.5, 1.0]),
        colors=st.sampled_from([None, None, 3]),
        min_feature=st.sampled_from([None, None, 2.5]),
    ),
)
def test_any_picture_gives_the_same_valid_drawing_twice(seed, shape, color_count, grain, tracing):
    rng = np.random.default_rng(seed)
    colors = rng.integers(0, 256, (color_count, 4), np.uint8)
    colors[:, 3] = rng.choice([0, 90, 255, 255] if seed % 2 else [255], color_count)
    pixels = colors[rng.integers(0, color_count, shape).repeat(grain, axis=0).repeat(grain, axis=1)]
    untouched = pixels.copy()
    drawing = trace(pixels, tracing)
    assert np.array_equal(pixels, untouched)
    untouched.flags.writeable = False
    assert unpack(pack(drawing)) == trace(untouched, tracing)
    assert all(len(shape.geometry.verbs) < 4 * pixels.size for shape in drawing.shapes)


def test_a_check_that_raises_cancels_at_any_stage():
    pixels = np.random.default_rng(0).integers(0, 256, (40, 40, 4), np.uint8)
    calls = []
    trace(pixels, Tracing(), check=lambda: calls.append(None))
    assert len(calls) > 10
    for allowed in range(len(calls)):
        with pytest.raises(StopIteration):
            trace(pixels, Tracing(), check=iter(range(allowed)).__next__)


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()


def test_the_version_is_known_without_numba_or_numpy():
    code = """
import sys
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.lib.jit.ahead.builders import is_compiled
is_compiled()
print(ALGORITHM, *{"numba", "numpy"} & set(sys.modules))
"""
    assert run(code) == [version.ALGORITHM]


def test_after_warming_up_a_new_process_compiles_nothing():
    warm_up()
    code = """
import numpy as np
from unittest.mock import patch
from inkreel.actors.lib.jit.dispatchers import Kernel
from inkreel.actors.lib.tracing.pipeline import Tracing, trace
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
rng = np.random.default_rng(0)
with patch.object(Kernel, "build", autospec=True, side_effect=Kernel.build) as build:
    for options in ({}, {"preset": "photo"}, {"colors": 3, "min_feature": 2}, {"preset": "logo", "layering": "cutout"}):
        steadier, settings = Steadier(Tracing(**options)), Tracing(**options)
        for shape, low in (((60, 70), 0), ((60, 70), 240), ((1, 1), 0), ((9, 1), 9), ((1, 9), 9)):
            pixels = rng.integers(low, 256, (*shape, 4), np.uint8)
            trace(pixels, settings)
            pixels, palette = steadier.step(pixels)
            trace(pixels, settings, palette)
print(build.call_count)
"""
    assert run(code) == ["0"]
