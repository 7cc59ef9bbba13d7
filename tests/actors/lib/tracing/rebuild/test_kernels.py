"""The numerical parts of rebuilding, each against a known answer."""

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter

from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of
from inkreel.actors.lib.tracing.rebuild.curves.search import described, refit
from inkreel.actors.lib.tracing.rebuild.curves.segments import ARC, CUBIC, LINE, Points, controls_of
from inkreel.actors.lib.tracing.rebuild.forms.alignment import pooled
from inkreel.actors.lib.tracing.rebuild.picture.damage import damage_of
from inkreel.actors.lib.tracing.rebuild.picture.enlargement import original_of
from inkreel.actors.lib.tracing.rebuild.picture.planes import blurred, planes_of, rgba_of
from tests.vectors import drawn

ART = '<circle cx="40" cy="30" r="21" fill="#c33"/><path d="M70 8l40 9-11 38-26-4z" fill="#125"/>'


def test_noisy_points_give_back_the_lines_arc_and_cubic_that_they_came_from():
    t = np.linspace(0, 1, 60, endpoint=False)
    controls = 60 + 50j, 40 + 52j, 8 + 45j, 0 + 30j
    cubic = sum(
        weight * control * t**k * (1 - t) ** (3 - k)
        for k, (weight, control) in enumerate(zip((1, 3, 3, 1), controls, strict=True))
    )
    places = np.concatenate(
        [40 * t, 40 + 20j - 20j * np.exp(0.5j * np.pi * t[::2]), 60 + 20j + 30j * t[::2], cubic, 30j * (1 - t[::2])]
    )
    places += np.random.default_rng(0).normal(0, 0.02, (len(places), 2)) @ (1, 1j)
    path, points = described(Points(places, np.full(len(places), 300.0)), 1.0)
    refit(path, points, 1.0, exact=True)
    path = np.roll(path, -int(np.abs(path["start"]).argmin()))
    assert path["kind"].tolist() == [LINE, ARC, LINE, CUBIC, LINE]
    assert path["smooth"].tolist() == [False, True, True, False, False]
    assert np.abs(controls_of(path)[3] - controls).max() < 2  # long handles hardly show in the curve


def test_moments_of_a_rectangle():
    found = moments_of(np.array([1 + 2j, 7 + 2j, 7 + 4j, 1 + 4j]))
    assert found == pytest.approx((12, 4 + 3j, 36 / 12 + 4 / 12, 36 / 12 - 4 / 12, 16))


def test_values_are_pooled_only_within_their_uncertainty():
    means, is_shared = pooled(np.array([5.0, 5.02, 5.15, 9.0, 9.1]), np.array([3e3, 1e3, 3e3, 10, 10]), 0.2)
    assert means == pytest.approx([5.005, 5.005, 5.15, 9.05, 9.05])
    assert is_shared.tolist() == [True, True, False, True, True]


def test_planes_keep_colours():
    pixels = np.random.default_rng(0).integers(0, 256, (1, 50, 4), np.uint8)
    assert rgba_of(planes_of(packed_view(pixels))[:, 0].T) == pytest.approx(pixels[0], abs=0.01)


def test_blur_is_scipys():
    planes = np.random.default_rng(0).uniform(0, 255, (2, 20, 30)).astype(np.float32)
    assert blurred(planes, 2.25) == pytest.approx(gaussian_filter(planes, (0, 1.5, 1.5), mode="nearest"), abs=0.3)


@pytest.mark.parametrize("sigma", [0, 0.9, 2])
def test_blur_is_measured(sigma):
    pixels = np.rint(gaussian_filter(drawn(ART, (120, 64)).astype(float), (sigma, sigma, 0))).astype(np.uint8)
    assert damage_of(planes_of(packed_view(pixels))).blur_variance ** 0.5 == pytest.approx(sigma, rel=0.15)


@pytest.mark.parametrize("method", ["BICUBIC", "BILINEAR", "NEAREST"])
def test_an_enlargement_is_undone(method):
    small = drawn(ART, (120, 64))
    large = np.array(Image.fromarray(small).resize((330, 176), Image.Resampling[method]))
    found = original_of(packed_view(large), method != "NEAREST")
    assert np.abs(found[..., None].view(np.uint8).astype(int) - small).max() <= 4


def test_a_picture_that_is_only_blurred_has_no_original():
    pixels = np.rint(gaussian_filter(drawn(ART, (120, 64)).astype(float), (0.7, 0.7, 0))).astype(np.uint8)
    assert original_of(packed_view(pixels), True) is None
