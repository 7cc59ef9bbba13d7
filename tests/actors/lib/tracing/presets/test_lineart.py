import numpy as np
import pytest

from tests.vectors import drawn, paints, shown, traced

SKETCH = """<g fill="none" stroke="{0}"><circle cx="100" cy="100" r="70" stroke-width="4"/>
<path d="M20 30L180 12M20 185q80-30 160 0" stroke-width="2.5"/></g>
<rect x="70" y="70" width="60" height="60" fill="{0}"/>"""
TRUTH = drawn(SKETCH.format("black"), ground=None)[..., 3].astype(int)


def wrong_pixels(drawing):
    return np.count_nonzero(np.abs(shown(drawing)[..., 3] - TRUTH) > 128)


def photographed(pixels, light):
    grain = np.random.default_rng(0).normal(0, 3, (*pixels.shape[:2], 1))
    pixels[..., :3] = (pixels[..., :3] * light[..., None] + grain).clip(0, 255)
    return pixels


@pytest.mark.parametrize(
    ("ink", "ground"), [("black", "white"), ("#999", "#fe9"), ("white", "#132"), ("black", None), ("white", None)]
)
def test_any_ink_on_any_ground_becomes_black_on_nothing(ink, ground):
    drawing = traced(drawn(SKETCH.format(ink), ground=ground), preset="lineart")
    assert paints(drawing) == {0x000000FF}
    assert wrong_pixels(drawing) == 0


def test_uneven_light_and_a_shadow_are_not_ink_and_solid_ink_stays_solid():
    y, x = np.mgrid[:200, :200]
    light = (0.9 - 0.002 * x) * np.interp(y, (140, 150), (1, 0.7))
    assert wrong_pixels(traced(photographed(drawn(SKETCH.format("#223")), light), preset="lineart")) < 20


def test_the_table_under_the_sheet_and_a_blank_sheet_leave_nothing():
    light = np.tile(np.linspace(0.6, 0.9, 200), (200, 1))
    assert not traced(photographed(drawn(""), light), preset="lineart").shapes
    on_table = photographed(drawn('<path d="M0 0h200v6L0 14z" fill="#333"/><path d="M50 99h99v3H50z"/>'), light)
    assert len(traced(on_table, preset="lineart").shapes) == 1


@pytest.mark.parametrize("ground", ["black", "#111", "grey", "white"])
def test_a_plain_frame_has_no_ink(ground):
    assert not traced(drawn("", ground=ground), preset="lineart").shapes


def test_a_hairline_does_not_break_up():
    picture = drawn('<path d="M10 60c60 90 120-60 180 60" fill="none" stroke="black"/><path d="M9 9h99v9H9z"/>')
    assert len(traced(picture, preset="lineart").shapes) == 2


def test_colouring_between_the_lines_is_left_out():
    picture = drawn('<circle cx="100" cy="100" r="70" fill="#8c6" stroke="black" stroke-width="4"/>')
    alpha = shown(traced(picture, preset="lineart"))[..., 3]
    assert (alpha[100, 100], alpha[100, 30]) == (0, 255)


@pytest.mark.parametrize("preset", ["lineart", "centerline"])
def test_pens_are_told_apart_when_colours_are_asked_for(preset):
    picture = drawn('<path d="M20 50h160v6H20z" fill="#c01010"/><path d="M20 150h160v6H20z" fill="#1020a0"/>')
    assert paints(traced(picture, preset=preset, colors=4)) == {0xC01010FF, 0x1020A0FF}
    result = shown(traced(picture, preset=preset, palette="white,black,red,blue"))
    assert result[[53, 153], 100].tolist() == [[255, 0, 0, 255], [0, 0, 255, 255]]
