"""Flat artwork comes back as the shapes that it was drawn with, from clean and from damaged pictures."""

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageFilter
from skimage.metrics import peak_signal_noise_ratio

from inkreel.actors.lib.drawing.model import Ellipse, Rectangle
from inkreel.actors.lib.drawing.paths import ARC, CLOSE, LINE, MOVE, POINT_COUNTS
from inkreel.actors.lib.tracing.rebuild.stage import rebuilt
from inkreel.actors.lib.tracing.subject import subject_of
from inkreel.schemas.settings import Tracing
from tests.vectors import compressed, drawn, paints, rendered, shown, traced, traced_by_regions

DROP = "M0-14C4-6 9-1 9 4A9 9 0 0 1-7 9C-9 3-5-5 0-14z"
LOGO = (
    '<circle cx="45.3" cy="50.6" r="32" fill="#1d5fa8"/><path d="M30 40l32 3-19 27z" fill="#f6c431"/>'
    '<path d="M95 25h9v42h22v8H95zM135 25h9v50h-9z" fill="#202020"/>'
    f'<path d="{DROP}" transform="translate(170 52) scale(1.6)" fill="#d6352b"/>'
)
LOGO_COLORS = {0xFFFFFFFF, 0x1D5FA8FF, 0xF6C431FF, 0x202020FF, 0xD6352BFF}


def photographed(body, size=(200, 100), zoom=1.0):
    """With exact anti-aliasing, which resvg's own is not."""
    large = drawn(f'<g transform="scale({8 * zoom})">{body}</g>', [round(8 * side * zoom) for side in size])
    return np.array(Image.fromarray(large).reduce(8))


def alone(drawing, shape):
    return shown(replace(drawing, shapes=(shape,)), 4)[..., 3] > 127


def overlap(drawing, shape, body):
    ours = alone(drawing, shape)
    original = drawn(f'<g transform="scale(4)">{body}</g>', ours.shape[::-1], None)[..., 3] > 127
    return (ours & original).sum() / (ours | original).sum()


def nodes_of(drawing, shape):
    ends = np.cumsum([POINT_COUNTS[verb] for verb in shape.geometry.verbs])
    return np.unique(shape.geometry.coordinates[ends - 1], axis=0) / drawing.scale


DAMAGE = {
    "clean": lambda: photographed(LOGO),
    "small": lambda: photographed(LOGO, zoom=0.5),
    "compressed": lambda: compressed(photographed(LOGO), 50),
    "blurred": lambda: compressed(
        np.array(Image.fromarray(photographed(LOGO)).filter(ImageFilter.GaussianBlur(1.3))), 85
    ),
    **{
        f"enlarged by {method.name}": lambda method=method: np.array(
            Image.fromarray(photographed(LOGO)).resize((550, 275), method)
        )
        for method in (Image.Resampling.BICUBIC, Image.Resampling.LANCZOS, Image.Resampling.BILINEAR)
    },
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_logo_comes_back_in_its_own_shapes_and_colours(damage):
    drawing = traced(DAMAGE[damage]())
    original = drawn(f'<g transform="scale(4)">{LOGO}</g>', (800, 400))
    assert peak_signal_noise_ratio(original[..., :3], rendered(drawing, (800, 400))[..., :3]) > 37
    assert len(drawing.shapes) == 6
    assert isinstance(drawing.shapes[1].geometry, Ellipse)
    wanted, found = (np.array([list(c.to_bytes(4)) for c in colors], int) for colors in (LOGO_COLORS, paints(drawing)))
    assert len(found) == len(wanted)
    assert np.abs(wanted[:, None] - found).max(axis=2).min(axis=1).max() <= (0 if damage == "clean" else 8)


@pytest.mark.parametrize("radius", [3, 11.3, 40])
def test_a_circle_is_a_circle(radius):
    drawing = traced(photographed(f'<circle cx="100.3" cy="49.6" r="{radius}"/>'))
    circle = drawing.shapes[1].geometry
    assert circle.rx == circle.ry
    assert np.array([circle.cx, circle.cy, circle.rx]) / drawing.scale == pytest.approx((100.3, 49.6, radius), abs=0.04)


@pytest.mark.parametrize(
    ("body", "kind", "degrees"),
    [
        ('<ellipse cx="100" cy="50" rx="40" ry="22"/>', Ellipse, 0),
        ('<ellipse cx="100" cy="50" rx="40" ry="22" transform="rotate(25 100 50)"/>', Ellipse, 25),
        ('<rect x="60.4" y="30.2" width="80" height="41"/>', Rectangle, 0),
        ('<rect x="70" y="35" width="60" height="30" rx="7" transform="rotate(-33 100 50)"/>', Rectangle, -33),
    ],
)
def test_a_primitive_is_whole_beneath_another_shape(body, kind, degrees):
    drawing = traced(photographed(body + '<circle cx="128" cy="48" r="17" fill="#e33"/>'))
    _, lower, _ = drawing.shapes
    assert isinstance(lower.geometry, kind)
    assert lower.geometry.degrees == pytest.approx(degrees, abs=0.2)
    assert overlap(drawing, lower, body) > 0.99


def test_a_polygon_that_a_line_cuts_in_two_is_one_shape_with_its_hidden_corner():
    polygon = '<path d="M40 15l110 10-20 60-80-5z"/>'
    covers = '<path d="M90 5l10 90" stroke="#e33" stroke-width="8"/><circle cx="148" cy="27" r="12" fill="#3a3"/>'
    drawing = traced(photographed(polygon + covers))
    (black,) = (shape for shape in drawing.shapes if shape.paint == 0xFF)
    assert overlap(drawing, black, polygon) > 0.99
    assert list(black.geometry.verbs) == [MOVE, LINE, LINE, LINE, CLOSE]


@pytest.mark.parametrize(
    ("path", "cap"),
    [("M30 70Q100 -10 170 60", "round"), ("M30 70Q100 -10 170 60", "butt"), ("M20 30L180 70", "round")],
)
def test_a_line_of_even_width_is_a_stroke(path, cap):
    body = f'<path d="{path}" fill="none" stroke="#000" stroke-width="5.5" stroke-linecap="{cap}"/>'
    drawing = traced(photographed(body))
    _, line = drawing.shapes
    assert (line.stroke.width / drawing.scale, line.stroke.cap) == (pytest.approx(5.5, abs=0.05), cap)
    assert overlap(drawing, line, body) > 0.97


def test_a_ring_is_a_stroked_circle_and_a_line_that_swells_is_filled():
    ring = '<circle cx="50" cy="50" r="30" fill="none" stroke="#000" stroke-width="4"/>'
    _, found, swelling = traced(photographed(ring + '<path d="M100 80Q140 10 190 70Q140 22 102 83z"/>')).shapes
    assert isinstance(found.geometry, Ellipse)
    assert (found.stroke is None, swelling.stroke is None) == (False, True)


def test_repeated_shapes_are_the_same_however_they_are_turned():
    places = [
        "translate(30.3 50.1)",
        "translate(75.7 50.4)",
        "translate(120 50) rotate(90)",
        "translate(165 50) scale(-1 1)",
    ]
    drawing = traced(compressed(photographed("".join(f'<path d="{DROP}" transform="{at}"/>' for at in places)), 85))
    nodes = [nodes_of(drawing, shape) for shape in drawing.shapes[1:]]
    distances = [np.sort(np.linalg.norm(points[:, None] - points, axis=2), axis=None) for points in nodes]
    assert np.ptp(distances, axis=0).max() <= 2 / drawing.scale


def test_a_mirrored_shape_is_exactly_so():
    heart = '<path d="M100.3 85C60 55 55 30 72 20S98 22 100.3 32C102.6 22 111.6 10 128.6 20S140.6 55 100.3 85z"/>'
    drawing = traced(compressed(photographed(heart), 85))
    nodes = nodes_of(drawing, drawing.shapes[1])
    reflected = (nodes[:, 0].min() + nodes[:, 0].max(), 0) + nodes * (-1, 1)
    assert np.linalg.norm(nodes[:, None] - reflected, axis=2).min(axis=1).max() <= 2 / drawing.scale


def test_letters_stand_on_one_baseline_with_upright_stems_of_one_width():
    letters = "".join(
        f'<path d="M{x} 20.3h7.2v44h{arm}v6.4H{x}z"/>' for x, arm in ((20.2, 20), (70.7, 26), (130.4, 33))
    )
    drawing = traced(compressed(photographed(letters), 80))
    corners = [nodes_of(drawing, shape) for shape in drawing.shapes[1:]]
    assert [len(np.unique(points[:, axis])) for points in corners for axis in (0, 1)] == [3] * 6
    assert len({points[:, 1].max() for points in corners}) == 1
    assert np.ptp([np.diff(np.unique(points[:, 0]))[0] for points in corners]) <= 1 / drawing.scale + 1e-9


def test_a_wobbly_circle_keeps_its_wobble():
    angles = np.linspace(0, 2 * np.pi, 200)
    places = 100 + 50j + (38 + 0.5 * np.sin(5 * angles) + 0.3 * np.cos(3 * angles)) * np.exp(1j * angles)
    body = f'<polygon points="{" ".join(f"{place.real},{place.imag}" for place in places)}"/>'
    drawing = traced(photographed(body))
    assert not isinstance(drawing.shapes[1].geometry, Ellipse)
    assert overlap(drawing, drawing.shapes[1], body) > 0.995


def test_rounded_corners_are_circular_arcs():
    drawing = traced(photographed('<path d="M40 20h90a14 14 0 0 1 14 14v46H70L40 50z"/>'))
    assert drawing.shapes[1].geometry.verbs.translate(None, bytes([MOVE, LINE, CLOSE])) == bytes([ARC])


@pytest.mark.parametrize("ground", ["", '<rect x="20" y="8" width="160" height="84" fill="#27a"/>'])
def test_a_counter_is_a_hole(ground):
    letter = '<path d="M70 20h40l20 25-20 35H70zM82 32v30h20l10-17-9-13z" fill="#d30"/>'
    drawing = traced(photographed(ground + letter))
    assert len(drawing.shapes) == 2 + bool(ground)
    assert not alone(drawing, drawing.shapes[-1])[4 * 45, 4 * 92]
    assert alone(drawing, drawing.shapes[-2])[4 * 45, 4 * 92]


def test_a_word_and_a_mark_are_named_groups_above_one_background():
    mark = '<circle cx="32" cy="50" r="26" fill="#27a"/><path d="M22 40l22 4-12 18z" fill="#fc3"/>'
    word = "".join(f'<path d="M{x} 35h6v24h{arm}v6H{x}z"/>' for x, arm in ((90, 12), (111, 13), (133, 14)))
    drawing = traced(photographed(mark + word))
    names = [[group.name for group in shape.groups] for shape in drawing.shapes]
    assert names == [[], *[["mark-1"]] * 2, *[["word-1"]] * 3]


def test_a_large_picture_is_fitted_at_a_reduced_size_that_need_not_divide_it():
    drawing = traced(drawn('<circle cx="1100.4" cy="800.7" r="600"/>', (1801, 1501)))
    circle = drawing.shapes[1].geometry
    assert np.array([circle.cx, circle.cy, circle.rx]) / drawing.scale == pytest.approx((1100.4, 800.7, 600), abs=0.3)


def test_the_stairs_of_a_one_bit_scan_become_straight_edges():
    bar = photographed('<rect x="20" y="35" width="160" height="30" transform="rotate(2 100 50)"/>')
    bar[..., :3] = np.where(bar[..., :3] > 127, 255, 0)
    found = traced(bar).shapes[1].geometry
    assert isinstance(found, Rectangle)
    assert found.degrees == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize(
    "body",
    [
        '<linearGradient id="g"><stop stop-color="#f00"/><stop offset="1" stop-color="#00f"/></linearGradient>'
        '<circle cx="100" cy="50" r="40" fill="url(#g)"/>',
        '<linearGradient id="g"><stop stop-color="#86a"/><stop offset="1" stop-color="#679"/></linearGradient>'
        '<path d="M20 20L180 80" stroke="url(#g)" stroke-width="5"/>',
        '<circle cx="100" cy="50" r="40" opacity=".5"/>',
    ],
)
def test_what_flat_opaque_shapes_can_not_explain_is_traced_by_regions(body):
    pixels = drawn(body, (200, 100), None)
    assert traced(pixels) == traced_by_regions(pixels)


def test_rebuilding_can_be_canceled_at_every_step():
    calls = []
    subject = subject_of(photographed(LOGO), Tracing(), b"", lambda: calls.append(1))
    assert rebuilt(subject) == traced(subject.pixels)
    assert len(calls) > 3 * 5  # several times for each shape
