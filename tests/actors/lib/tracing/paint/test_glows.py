"""Soft shadows and glows are ellipses that fade out over their ground."""

import numpy as np
import pytest
from PIL import Image

from inkreel.actors.lib.drawing.model import Ellipse, Linear, Radial
from tests.corpus import CORPUS, needs_corpus
from tests.drawings import difference
from tests.vectors import compressed, drawn, shown, traced

BLUR = '<filter id="b" x="-2" y="-2" width="5" height="5"><feGaussianBlur stdDeviation="10"/></filter>'
SKY = """<linearGradient id="s" x2=".3" y2="1"><stop stop-color="#124"/><stop offset=".6" stop-color="#638"/>
<stop offset="1" stop-color="#f86"/></linearGradient><rect width="300" height="240" fill="url(#s)"/>"""
SHADOW = (
    BLUR + '<ellipse cx="150" cy="180" rx="75" ry="22" opacity=".5" filter="url(#b)" transform="rotate(-8 150 180)"/>'
)
BALL = '<circle cx="150" cy="115" r="55" fill="#e33"/>'


def glows(drawing):
    return [
        shape for shape in drawing.shapes if isinstance(shape.paint, Radial) and not shape.paint.stops[-1].color & 255
    ]


@pytest.mark.parametrize(("sky", "ground"), [("", "white"), ("", None), (SKY, None)], ids=["white", "clear", "sky"])
@pytest.mark.parametrize("detail", [0.3, 0.5])
def test_a_shadow_is_one_or_two_ellipses_beneath_what_casts_it(sky, ground, detail):
    pixels = drawn(sky + SHADOW + BALL, (300, 240), ground)
    drawing = traced(pixels, detail=detail)
    found = glows(drawing)
    assert 1 <= len(found) <= 2
    assert len(drawing.shapes) == len(found) + 1 + bool(sky or ground)
    assert all(isinstance(shape.geometry, Ellipse) and shape.geometry.rx > shape.geometry.ry for shape in found)
    assert drawing.shapes[-1].paint == 0xEE3333FF
    assert difference(shown(drawing), pixels) < 0.7


def test_a_compressed_shadow_has_no_bands():
    drawing = traced(compressed(drawn(SHADOW + BALL, (300, 240), "#cde"), 85))
    assert glows(drawing)
    assert len(drawing.shapes) <= 6  # the ground, the ball, two ellipses, and specks where the red has bled


def test_an_elliptical_fade_is_recovered():
    fade = '<radialGradient id="g"><stop stop-color="#0ff"/><stop offset="1" stop-color="#0ff" stop-opacity="0"/>'
    pixels = drawn(
        f'{SKY}{fade}</radialGradient><ellipse cx="110" cy="80" rx="70" ry="35" fill="url(#g)"/>', (300, 240)
    )
    drawing = traced(pixels)
    ground, glow = drawing.shapes
    assert isinstance(ground.paint, Linear)
    assert np.divide(glow.geometry.centre, drawing.scale) == pytest.approx((110, 80), abs=0.5)
    assert glow.geometry.rx / glow.geometry.ry == pytest.approx(2, abs=0.05)
    assert np.abs(shown(drawing).astype(int) - pixels).max() <= 12


def test_a_shadow_on_a_card_stays_on_the_card():
    card = '<path d="M10 10h280v175H10z" fill="#fff"/>'
    pixels = drawn(f'<clipPath id="c">{card}</clipPath><g clip-path="url(#c)">{card}{SHADOW}</g>', (300, 240), "#06c")
    drawing = traced(pixels)
    assert glows(drawing)
    assert np.array_equal(shown(drawing)[187:], pixels[187:])


def test_a_shadow_that_is_no_ellipse_is_not_made_one():
    pixels = drawn(BLUR + '<path d="M50 40h40v120h160v40H50z" opacity=".6" filter="url(#b)"/>', (300, 240))
    assert np.abs(shown(traced(pixels)).astype(int) - pixels).max() < 20


def test_a_faint_shape_beside_a_shadow_is_kept():
    pixels = drawn(SHADOW + '<path d="M20 20h40v40H20z" fill="#f8f8f8"/>', (300, 240))
    assert shown(traced(pixels))[40, 40].tolist() == [248, 248, 248, 255]


@needs_corpus
def test_a_sky_with_a_glow_and_a_shadow_is_four_shapes():
    pixels = np.array(Image.open(CORPUS / "image-hard/glow.png").convert("RGBA"))
    drawing = traced(pixels)
    assert glows(drawing) == list(drawing.shapes[1:4])
    assert np.abs(shown(drawing).astype(int) - pixels)[580:].max() <= 12


def test_a_glow_goes_with_the_background_that_it_lies_on():
    glow = '<ellipse cx="150" cy="115" rx="95" ry="70" fill="#0ff" filter="url(#b)"/>'
    assert [
        shape.paint for shape in traced(drawn(SKY + BLUR + glow + BALL, (300, 240)), remove_background=True).shapes
    ] == [0xEE3333FF]
