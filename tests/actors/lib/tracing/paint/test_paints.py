"""The colours, transparency and gradients of a trace, and the settings that limit them."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from inkreel.actors.lib.drawing.model import Linear, Radial
from tests.drawings import data_of, difference
from tests.vectors import compressed, drawn, paints, shown, traced

INKS = {0xFFFFFFFF, 0xD62828FF, 0x003049FF, 0xFCBF49FF, 0x2A9D8FFF}
BADGE = """<circle cx="100" cy="100" r="85" fill="#d62828"/><path d="M30 150L100 20l70 130z" fill="#003049"/>
<circle cx="100" cy="105" r="28" fill="#fcbf49"/><rect x="20" y="140" width="160" height="24" rx="9" fill="#2a9d8f"/>"""


def ramp(tag, place, *colors):
    stops = "".join(f'<stop offset="{i / (len(colors) - 1)}" {color}/>' for i, color in enumerate(colors))
    return f'<{tag} id="g" {place}>{stops}</{tag}><rect x="20" y="20" width="160" height="160" fill="url(#g)"/>'


def scenery():
    noise = np.random.default_rng(3).normal(size=(120, 160, 3))
    shades = 128 + gaussian_filter(noise, (9, 9, 0)) * 1200 + gaussian_filter(noise, (1, 1, 0)) * 25
    return np.dstack([shades.clip(0, 255), np.full((120, 160), 255)]).astype(np.uint8)


def channels(color):
    return np.array(list(color.to_bytes(4)), int)


@pytest.mark.parametrize("preset", ["auto", "logo", "illustration"])
def test_flat_art_comes_out_in_exactly_its_colours(preset):
    assert paints(traced(drawn(BADGE), preset=preset)) == INKS
    assert paints(traced(drawn(BADGE, ground=None), preset=preset)) == INKS - {0xFFFFFFFF}


@pytest.mark.parametrize("quality", [70, 80, 92])
def test_compression_adds_no_colours(quality):
    found = paints(traced(compressed(drawn(BADGE), quality)))
    assert len(found) == len(INKS)
    assert max(min(np.abs(channels(ink) - channels(color)).max() for color in found) for ink in INKS) <= 4


@pytest.mark.parametrize(("ground", "patch"), [("#080808", "#141414"), ("#ffffff", "#f5f5f5"), ("#808080", "#a07090")])
def test_a_small_faint_patch_survives(ground, patch):
    drawing = traced(drawn(f'<rect x="90" y="90" width="6" height="6" fill="{patch}"/>', ground=ground))
    assert paints(drawing) == {int(color[1:], 16) << 8 | 255 for color in (ground, patch)}


def test_partial_alpha_is_kept_and_not_doubled():
    pixels = drawn(
        '<circle cx="80" cy="100" r="60" fill="#f00" opacity=".5"/>'
        '<rect x="100" y="70" width="80" height="60" fill="#00f" opacity=".3"/>',
        ground=None,
    )
    result = shown(traced(pixels))
    for x in (50, 120, 170):
        assert np.abs(result[100, x].astype(int) - pixels[100, x]).max() <= 2
    assert difference(result, pixels) < 0.3


def test_holes_stay_holes_even_inside_other_shapes():
    pixels = drawn('<rect width="200" height="200" fill="#0a0"/><circle cx="100" cy="100" r="50"/>')
    pixels[99:101, 99:101] = pixels[10:13, 10:13] = 0
    assert np.array_equal(shown(traced(pixels))[..., 3], pixels[..., 3])


def test_colour_under_transparency_changes_nothing():
    pixels = drawn(BADGE, ground=None)
    stained = np.where(pixels[..., 3:] == 0, np.array([0, 255, 0, 0], np.uint8), pixels)
    assert traced(stained) == traced(pixels)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (ramp("linearGradient", 'x2="1" y2=".6"', 'stop-color="#124"', 'stop-color="#f93"'), Linear),
        (
            ramp("linearGradient", 'x2="0" y2="1"', 'stop-color="#e20"', 'stop-color="#ee0"', 'stop-color="#04e"'),
            Linear,
        ),
        (ramp("linearGradient", "", 'stop-color="#00f"', 'stop-color="#00f" stop-opacity=".1"'), Linear),
        (ramp("radialGradient", 'cx=".4" r=".8"', 'stop-color="#fe8"', 'stop-color="#a02"'), Radial),
    ],
)
def test_a_gradient_is_one_shape(body, kind):
    pixels = drawn(body, ground=None)
    drawing = traced(pixels)
    assert [type(shape.paint) for shape in drawing.shapes] == [kind]
    assert difference(shown(drawing), pixels) < 1


def test_steps_of_flat_colour_do_not_become_a_gradient():
    stripes = "".join(
        f'<rect x="{20 * i}" width="20" height="200" fill="rgb({60 + 12 * i},90,90)"/>' for i in range(10)
    )
    assert paints(traced(drawn(stripes))) == {(60 + 12 * i) << 24 | 0x5A5AFF for i in range(10)}


@pytest.mark.parametrize("count", [1, 2, 7])
def test_colors_is_the_most_fills(count):
    assert len(paints(traced(scenery(), colors=count))) == count


def test_a_generous_count_keeps_the_exact_colours():
    assert paints(traced(drawn(BADGE), colors=5)) == paints(traced(drawn(BADGE), colors=40)) == INKS


def test_a_palette_is_all_that_is_used_and_does_not_move_edges():
    drawing = traced(
        drawn('<circle cx="100" cy="100" r="50" fill="#555"/>', ground="#aaa"),
        palette=["#000000", "#ffffff", "#ff0000"],
    )
    assert paints(drawing) == {0x000000FF, 0xFFFFFFFF}
    assert difference(shown(drawing), drawn('<circle cx="100" cy="100" r="50"/>')) < 0.3


def test_more_detail_is_closer_and_larger():
    pixels = scenery()
    drawings = [traced(pixels, detail=detail) for detail in (0, 0.5, 1)]
    errors = [difference(shown(drawing), pixels) for drawing in drawings]
    sizes = [sum(len(data_of(shape)) for shape in drawing.shapes) for drawing in drawings]
    assert errors[0] > errors[1] > errors[2]
    assert sizes[0] * 1.5 < sizes[1] < sizes[2] / 1.5


def test_min_feature_removes_what_is_smaller_or_narrower():
    kept = '<circle cx="50" cy="50" r="5"/><rect x="20" y="100" width="150" height="7"/>'
    small = '<circle cx="150" cy="50" r="2"/><rect x="20" y="150" width="150" height="3" fill="red"/>'
    assert difference(shown(traced(drawn(kept + small), min_feature=6)), drawn(kept)) < 0.05


@pytest.mark.parametrize("detail", [0.5, 0.7, 1])
@pytest.mark.parametrize("centre", [-1, -8, -200])
def test_rings_around_a_distant_centre_keep_their_colours(centre, detail):
    colors = ("#103", "#528", "#d67", "#f85")
    stops = "".join(
        f'<stop offset="{(at - centre) / (1 - centre)}" stop-color="{color}"/>'
        for at, color in zip((0, 0.4, 0.8, 1), colors, strict=True)
    )
    pixels = drawn(
        f'<radialGradient id="g" cy="{centre}" r="{1 - centre}">{stops}</radialGradient>'
        '<rect width="200" height="200" fill="url(#g)"/>'
    )
    drawing = traced(pixels, detail=detail)
    assert np.abs(shown(drawing).astype(int) - pixels).max() <= 10
    assert all(paint.r < 2000 * drawing.scale for paint in paints(drawing) if isinstance(paint, Radial))
