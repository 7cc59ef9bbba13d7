import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis.extra.numpy import arrays
from scipy import ndimage

from inkreel.actors.lib.drawing.curves import bounds_of, curves_of
from inkreel.actors.lib.drawing.paths import CLOSE
from inkreel.actors.lib.tracing.presets.strokes.skeleton import chains_of
from tests.vectors import drawn, shown, traced


def strokes(path, width=6, cap="round"):
    pen = f'fill="none" stroke="black" stroke-width="{width}" stroke-linecap="{cap}" stroke-linejoin="round"'
    return traced(drawn(f'<path d="{path}" {pen}/>'), preset="centerline")


@pytest.mark.parametrize("width", [1, 2, 5, 11])
def test_a_line_keeps_its_ends_and_its_width(width):
    drawing = strokes("M30 40L170 150", width)
    (shape,) = drawing.shapes
    (line,) = curves_of([shape]).points / drawing.scale
    assert np.abs(np.sort(line[[0, 3]], axis=0) - [(30, 40), (170, 150)]).max() < 1
    assert shape.stroke.width / drawing.scale == pytest.approx(width, abs=0.35)


@pytest.mark.parametrize(
    ("path", "count", "lines"),
    [
        ("M30 30h140M100 30v140", 2, 2),
        ("M30 30l140 140M170 30L30 170", 2, 2),
        ("M20 60l160 80M20 140l160-80", 2, 2),
        ("M30 30h140v140H30z", 1, 3),
        ("M40 170L100 30l60 140M62 120h76", 2, 3),
        ("M20 70l160 25L20 120", 1, 2),
        ("M100 100h.1", 1, 1),
    ],
    ids=["T", "X", "narrow X", "square", "A", "sharp V", "dot"],
)
def test_junctions_and_corners_add_no_stroke_and_no_node(path, count, lines):
    drawing = strokes(path)
    assert (len(drawing.shapes), len(curves_of(drawing.shapes).points)) == (count, lines)


def test_a_crossed_circle_is_one_closed_stroke():
    drawing = strokes("M40 100a60 60 0 0 0 120 0a60 60 0 0 0-120 0M15 100h170")
    assert sorted(shape.geometry.verbs[-1] == CLOSE for shape in drawing.shapes) == [False, True]


def test_square_ends_do_not_fork():
    assert len(curves_of(strokes("M30 60L170 110", 10, "butt").shapes).points) == 1


def test_an_area_is_outlined():
    drawing = traced(drawn('<path d="M40 40h120v100H40z"/><path d="M20 170h160v3H20z"/>'), preset="centerline")
    assert len(drawing.shapes) == 2
    assert shown(drawing)[[41, 90], 100, 3].tolist() == [255, 0]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(arrays(bool, (12, 12)))
def test_chains_keep_every_piece_of_ink_and_stay_inside_it(mask):
    thin = np.zeros_like(mask)
    thin[tuple(chains_of(mask).pixels.T[::-1])] = True
    assert not (thin & ~mask).any()
    assert ndimage.label(thin, np.ones((3, 3)))[1] == ndimage.label(mask, np.ones((3, 3)))[1]


def test_a_ragged_edge_grows_no_whiskers():
    picture = drawn('<path d="M30 60q70-50 140 80" fill="none" stroke="black" stroke-width="12"/>')
    picture[..., :3] = 255 * (picture[..., :1] > np.random.default_rng(0).integers(0, 255, (200, 200, 1)))
    (shape,) = traced(picture, preset="centerline").shapes
    assert np.abs(bounds_of([shape])[0, [0, 2]] / 10 - (26.5, 173)).max() < 2


def test_a_thick_ring_is_round_all_the_way():
    drawing = strokes("M80 100a20 20 0 0 0 40 0a20 20 0 0 0-40 0z", 11)
    nodes = curves_of(drawing.shapes).points[:, 0] / drawing.scale
    assert len(nodes) <= 5 and np.abs(np.hypot(*(nodes - 100).T) - 20).max() < 0.5


@pytest.mark.parametrize("lines", ["M20 100h160M100 20v160", "M20 100h160M100 100v80", "M20 100h160", "M20 100h80"])
def test_a_dot_on_a_line_is_filled_by_the_same_pen_and_a_bare_joint_gets_none(lines):
    wires = f'<path d="{lines}" stroke="black" stroke-width="4"/>'
    distances = np.hypot(*(np.indices((200, 200)) - 99.5))
    dotted = traced(drawn(f'{wires}<circle cx="100" cy="100" r="9"/>'), preset="centerline")
    assert shown(dotted)[distances < 8, 3].min() > 200
    assert shown(dotted)[92, 108, 3] == shown(traced(drawn(wires), preset="centerline"))[94, 105, 3] == 0


def test_a_ruled_wire_is_exactly_level_and_a_sloping_one_keeps_its_slope():
    corners = curves_of(strokes("M20 100.3h50l8-20l16 40l8-20h78v70", 5).shapes).points[:, [0, 3]]
    long_sides = np.abs(np.diff(corners, axis=1))[:, 0]
    assert [side.min() for side in long_sides if side.max() > 450] == [0, 0, 0]
    (line,) = curves_of(strokes("M20 100l160 1.5", 5).shapes).points
    assert abs(line[3, 1] - line[0, 1]) == pytest.approx(15, abs=4)


def test_a_small_loop_keeps_its_eye():
    drawing = strokes("M20 100h160M94.5 94.5a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0", 6)
    assert shown(drawing)[94, 100, 3] < 128 < shown(drawing)[88, 100, 3]


@pytest.mark.parametrize(
    "path",
    [
        "M30 150v-50a20 25 0 0 1 40 0v45v-45a20 25 0 0 1 40 0v45v-45a20 25 0 0 1 40 0v50",
        "M20 100h30" + "a11 11 0 0 1 22 0" * 4 + "h30",
    ],
    ids=["m", "coil"],
)
def test_the_pen_goes_back_along_a_stem_and_is_not_lifted(path):
    drawing = strokes(path, 5)
    original = drawn(f'<path d="{path}" fill="none" stroke="black" stroke-width="3"/>')[..., 0] < 64
    assert len(drawing.shapes) == 1
    assert (shown(drawing)[original, 3] > 127).mean() > 0.93


@pytest.mark.parametrize("preset", ["lineart", "centerline"])
@pytest.mark.parametrize(("ground", "plain", "strong"), [("white", "black", "#ffe000"), ("black", "white", "#0000ff")])
def test_a_strong_colour_near_the_papers_brightness_is_ink_unless_it_is_a_fill(preset, ground, plain, strong):
    lines = f'<path d="M20 20h160" stroke="{plain}"/><path d="M20 50h160" stroke="{strong}"/>'
    filled = f'<rect x="40" y="90" width="120" height="80" fill="{strong}" stroke="{plain}"/>'
    picture = shown(traced(drawn(f'<g stroke-width="5">{lines}{filled}</g>', ground=ground), preset=preset, colors=2))
    assert np.abs(picture[50, 100] - [*bytes.fromhex(strong[1:]), 255]).max() < 24
    assert picture[[20, 35, 90, 130], 100, 3].tolist() == [255, 0, 255, 0]
