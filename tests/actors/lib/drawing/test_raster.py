import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.drawing.curves import bounds_of, curves_of
from inkreel.actors.lib.drawing.model import Drawing, Stroke
from inkreel.actors.lib.drawing.raster import render
from tests.drawings import EVERY_KIND, difference, drawing_of, over_white, rendered, shape
from tests.storable import SHAPES


@pytest.mark.parametrize("zoom", [3, 8])
@pytest.mark.parametrize("shapes", [EVERY_KIND, *([each] for each in EVERY_KIND), []])
def test_it_agrees_with_resvg(shapes, zoom):
    ours, theirs = render(drawing_of(shapes), (64 * zoom, 32 * zoom)), rendered(drawing_of(shapes), width=64 * zoom)
    assert difference(ours, theirs) < 1.5 / zoom
    assert np.abs(over_white(ours) - over_white(theirs)).max() < 80
    assert np.abs(ours[..., 3] - theirs[..., 3].astype(int)).mean() < 1.5 / zoom


def test_coverage_is_exact_and_the_background_shows_through():
    pixels = render(drawing_of([shape("M5 0h15v10h-15z", 0x000000FF)]), (64, 32), 0xFFFFFFFF)
    assert pixels[0, :3].tolist() == [[127, 127, 127, 255], [0, 0, 0, 255], [255, 255, 255, 255]]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.integers(-9, 9), min_size=6, max_size=6))
def test_bounds_touch_the_curve(numbers):
    shapes = [shape("M5 7c" + " ".join(map(str, numbers)), 0)]
    t = np.linspace(0, 1, 500)[:, None]
    along = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3]) @ curves_of(shapes).points[0]
    assert bounds_of(shapes)[0] == pytest.approx([*along.min(axis=0), *along.max(axis=0)], abs=1e-3)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(SHAPES)
def test_any_stored_shape_leaves_the_next_unharmed(first):
    pixels = render(drawing_of([first, shape("M0 0h640v320h-640z", 0x102030FF)]), (64, 32))
    assert (pixels == (0x10, 0x20, 0x30, 255)).all()


@pytest.mark.parametrize(
    ("data", "stroke", "area"),
    [
        ("M100 100h200", Stroke(40, "butt"), 200 * 40),
        ("M100 100h200", Stroke(40, "square"), 240 * 40),
        ("M100 100l120 160", Stroke(40, "round"), 200 * 40 + np.pi * 20**2),
        ("M100 100h0", Stroke(40, "round"), np.pi * 20**2),
        ("M100 100h200v100", Stroke(40, "butt", "miter"), 300 * 40),
        ("M100 100h200v100", Stroke(40, "butt", "round"), 300 * 40 - (1 - np.pi / 4) * 20**2),
        ("M100 100h200v100h-200z", Stroke(40, "butt", "miter"), 600 * 40),
        ("M100 100h20v20h-20z", Stroke(60, "butt", "miter"), 80 * 80),
        ("M100 103h200", Stroke(1, "butt"), 200),
    ],
)
def test_a_stroke_covers_its_area(data, stroke, area):
    pixels = render(drawing_of([shape(data, 0xFF, stroke)]), (320, 160))
    assert pixels[..., 3].sum() / 255 * 4 == pytest.approx(area, rel=0.01)


def test_pixel_art_keeps_hard_edges_at_any_size():
    shapes = shape("M0 0h1v2h-1z", 0xFF0000FF), shape("M1 0h2v2h-2z", 0x0000FFFF)
    pixels = render(Drawing(3, 2, 1, shapes, crisp=True), (10, 7))
    assert pixels.tolist() == [[[255, 0, 0, 255]] * 3 + [[0, 0, 255, 255]] * 7] * 7
