import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.drawing.curves import read_curves
from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.raster import render
from tests.drawings import EVERY_KIND, difference, drawing_of, over_white, rendered


@pytest.mark.parametrize("zoom", [3, 8])
@pytest.mark.parametrize("shapes", [EVERY_KIND, *([shape] for shape in EVERY_KIND), []])
def test_it_agrees_with_resvg(shapes, zoom):
    ours, theirs = render(drawing_of(shapes), (64 * zoom, 32 * zoom)), rendered(drawing_of(shapes), width=64 * zoom)
    assert difference(ours, theirs) < 1.5 / zoom
    assert np.abs(over_white(ours) - over_white(theirs)).max() < 80
    assert np.abs(ours[..., 3] - theirs[..., 3].astype(int)).mean() < 1.5 / zoom


def test_coverage_is_exact_and_the_background_shows_through():
    pixels = render(drawing_of([Shape("M5 0h15v10h-15z", 0x000000FF)]), (64, 32), 0xFFFFFFFF)
    assert pixels[0, :3].tolist() == [[127, 127, 127, 255], [0, 0, 0, 255], [255, 255, 255, 255]]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.integers(-9, 9), min_size=6, max_size=6))
def test_bounds_touch_the_curve(numbers):
    curves = read_curves([Shape("M5 7c" + " ".join(map(str, numbers)), 0)])
    t = np.linspace(0, 1, 500)[:, None]
    along = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ curves.points[0]
    assert curves.bounds[0] == pytest.approx([*along.min(axis=0), *along.max(axis=0)], abs=1e-3)


def test_smooth_curves_mirror_only_their_own_kind():
    points = read_curves([Shape("M10 10c0 0 6 0 9 3s3 3 6 0t6 0", 0)]).points
    assert points[1:, 1].tolist() == [[22, 16], [25, 13]]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*"mlhvcsqtz- ", "7", " 300", "-900", "9" * 30]), max_size=40),
    st.sampled_from([0, 9, 1e12]),
)
def test_any_stored_path_leaves_the_next_shape_unharmed(tokens, stroke_width):
    cover = Shape("M0 0h640v320h-640z", 0x102030FF)
    pixels = render(drawing_of([Shape("M" + "".join(tokens), 0xFF0000FF, stroke_width), cover]), (64, 32))
    assert (pixels == (0x10, 0x20, 0x30, 255)).all()


def test_pixel_art_keeps_hard_edges_at_any_size():
    shapes = Shape("M0 0h1v2h-1z", 0xFF0000FF), Shape("M1 0h2v2h-2z", 0x0000FFFF)
    pixels = render(Drawing(3, 2, 1, shapes, crisp=True), (10, 7))
    assert pixels.tolist() == [[[255, 0, 0, 255]] * 3 + [[0, 0, 255, 255]] * 7] * 7
