"""The choice of a limited number of colours."""

import numpy as np
import pytest
from PIL import Image
from scipy.cluster.vq import kmeans2, vq
from skimage import color, data

from inkreel.actors.lib.tracing.paint.palette import choose_colors, nearest
from tests.vectors import shown, traced

FACE, BADGE, WALL = np.s_[105:150, 195:255], np.s_[325:375, 140:195], np.s_[100:200, 300:345]


def packed(channels):
    red, green, blue = np.rint(channels).clip(0, 255).astype(np.uint32).T
    return red << 24 | green << 16 | blue << 8 | 255


@pytest.mark.parametrize("count", [8, 16])
def test_a_portrait_keeps_its_skin_and_a_blue_badge(count):
    source = np.array(Image.fromarray(data.astronaut()).convert("RGBA"))
    wanted, got = (color.rgb2lab(pixels[..., :3])[..., 1:] for pixels in (source, shown(traced(source, colors=count))))
    for place in (FACE, BADGE):
        own, kept, wall = (chroma.mean(axis=(0, 1)) for chroma in (wanted[place], got[place], wanted[WALL]))
        assert np.linalg.norm(kept - own) < 0.5 * np.linalg.norm(wall - own)


def test_a_rare_hue_gets_a_colour_before_a_further_shade_of_grey_does():
    greys = np.repeat(np.arange(256)[:, None], 3, axis=1)
    chosen = choose_colors(packed(np.vstack([greys, (70, 80, 160)])), np.append(np.ones(256), 2), 6)
    assert 0x4650A0FF in chosen


def test_clear_clusters_are_found_as_scipy_finds_them():
    random = np.random.default_rng(0)
    centres = np.array([(30, 30, 30), (40, 200, 60), (60, 60, 220), (220, 30, 200), (230, 230, 230)], float)
    channels = np.rint(centres.repeat(200, axis=0) + random.normal(0, 2, (1000, 3)))
    found = choose_colors(packed(channels), np.ones(1000), 5).astype(">u4").view(np.uint8).reshape(-1, 4)[:, :3]
    assert np.abs(found - kmeans2(channels, centres, minit="matrix")[0]).max() <= 1


def test_the_nearest_choice_is_the_one_that_scipy_finds():
    tones, choices = np.split(np.random.default_rng(0).uniform(-100, 100, (500, 4)), [480])
    (names, errors), (wanted, distances) = nearest(tones, choices), vq(tones, choices)
    assert np.array_equal(names, wanted)
    assert np.sqrt(errors) == pytest.approx(distances, rel=1e-4)
