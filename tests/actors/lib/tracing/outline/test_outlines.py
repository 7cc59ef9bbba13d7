"""The geometry of a trace, judged against the artwork that its pixels came from."""

from itertools import islice

import numpy as np
import pytest
from scipy.ndimage import minimum_filter

from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, MOVE, POINT_COUNTS, QUADRATIC
from tests.vectors import compressed, drawn, paints, shown, traced, traced_by_regions

MOSAIC = "".join(
    f'<circle cx="{50 + 17 * (i % 7)}" cy="{50 + 19 * (i * 3 % 6)}" r="{34 - i}" fill="hsl({i * 67},70%,{30 + i}%)"/>'
    for i in range(20)
)


def pieces(drawing, shape):
    """Each piece's command, and its control points and end in pixels."""
    points = iter(shape.geometry.coordinates / drawing.scale)
    pen = start = None
    for verb in shape.geometry.verbs:
        taken = list(islice(points, POINT_COUNTS[verb])) or [start]
        if verb == MOVE:
            start = taken[0]
        elif verb != CLOSE or (pen != start).any():
            yield {QUADRATIC: "q", CUBIC: "c"}.get(verb, "l"), np.array([pen, *taken])
        pen = taken[-1]


def top_pieces(pixels, tracer=traced_by_regions):
    drawing = tracer(pixels)
    return list(pieces(drawing, drawing.shapes[-1]))


@pytest.mark.parametrize(
    "corners",
    [
        [(40, 40), (160, 40), (160, 120), (40, 120)],
        [(40.3, 40.75), (160.6, 40.75), (160.6, 120.25), (40.3, 120.25)],
        [(60.2, 20.5), (180.1, 70.3), (140.7, 170.9), (20.4, 120.1)],
        [(100.3, 100.6), (170.26, 103.04), (159.66, 137.69)],
        [(30, 170), (100.4, 20.3), (125.2, 160.6)],
        [(20, 30), (100, 70.5), (180, 30), (150.5, 170), (100, 150.2), (50.5, 170)],
    ],
)
def test_a_polygon_keeps_its_corners_and_straight_sides(corners):
    found = top_pieces(drawn(f'<polygon points="{" ".join(f"{x},{y}" for x, y in corners)}" fill="#25a"/>'))
    assert [command for command, _ in found] == ["l"] * len(corners)
    ends = np.array([points[-1] for _, points in found])
    assert max(np.linalg.norm(ends - corner, axis=1).min() for corner in corners) < 0.3


@pytest.mark.parametrize("tracer", [traced, traced_by_regions])
def test_polygons_at_any_slant_seldom_gain_a_node(tracer):
    random, faulty = np.random.default_rng(0), 0
    for count in (3, 4, 5) * 12:
        angles = (np.arange(count) + random.uniform(-0.2, 0.2, count)) * 2 * np.pi / count + random.uniform(0, 6)
        corners = " ".join(f"{100 + 80 * np.cos(angle)},{100 + 60 * np.sin(angle)}" for angle in angles)
        found = top_pieces(drawn(f'<polygon points="{corners}" fill="#25a"/>'), tracer)
        faulty += [command for command, _ in found] != ["l"] * count
    assert faulty <= 4


@pytest.mark.parametrize("radius", [4, 11.3, 40, 90])
def test_a_circle_is_round_and_smooth_with_few_nodes(radius):
    found = top_pieces(drawn(f'<circle cx="100.3" cy="99.6" r="{radius}"/>'))
    assert len(found) <= 5
    for (_, points), (_, following) in zip(found, found[1:] + found[:1], strict=True):
        arriving, leaving = points[-1] - points[-2], following[1] - following[0]
        assert arriving @ leaving > 0.99 * np.linalg.norm(arriving) * np.linalg.norm(leaving)
        places = points[:, None] * np.ones((11, 1))
        t = np.linspace(0, 1, 11)[:, None]
        while len(places) > 1:
            places = places[:-1] * (1 - t) + places[1:] * t
        assert np.abs(np.linalg.norm(places[0] - (100.3, 99.6), axis=1) - radius).max() < 0.35


def test_a_rounded_rectangle_has_level_sides_and_round_corners():
    found = top_pieces(drawn('<rect x="20.5" y="30" width="150" height="110.5" rx="14"/>'))
    sides = [points[1] - points[0] for command, points in found if command == "l"]
    assert (len(found), len(sides)) == (8, 4)
    assert all(0 in side for side in sides)


def test_a_circle_that_touches_the_frame_is_still_a_circle():
    assert len(top_pieces(drawn('<circle cx="100" cy="100" r="100"/>', ground=None))) <= 8


def test_stairs_without_anti_aliasing_become_a_smooth_edge():
    assert len(top_pieces(drawn('<circle cx="100" cy="100" r="70" shape-rendering="crispEdges"/>'))) <= 10


def test_compression_leaves_the_node_count_low():
    assert len(top_pieces(compressed(drawn('<circle cx="100" cy="100" r="70" fill="#c21"/>')))) <= 10


@pytest.mark.parametrize("end", [(180, 20.5), (180, 47), (180, 180), (60, 180)])
def test_a_line_one_pixel_wide_is_unbroken_and_keeps_its_weight(end):
    line = f'<path d="M20 20.5L{end[0]} {end[1]}" stroke="#000"/><rect y="185" width="15" height="15"/>'
    drawing = traced(drawn(line))
    ink, truth = 255 - shown(drawing)[:183, :, 0].astype(int), 255 - drawn(line)[:183, :, 0].astype(int)
    assert paints(drawing) == {0xFFFFFFFF, 0x000000FF}
    assert len(drawing.shapes) == 3
    assert ink.sum() == pytest.approx(truth.sum(), rel=0.15)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_tiny_square_is_exact(size):
    pixels = drawn(f'<rect x="9" y="12" width="{size}" height="{size}"/>', (32, 32))
    assert np.array_equal(shown(traced(pixels)), pixels)


@pytest.mark.parametrize("ground", ["white", None])
@pytest.mark.parametrize("preset", ["auto", "photo"])
def test_no_seam_opens_between_opaque_shapes(ground, preset):
    pixels = drawn(MOSAIC, ground=ground)
    interior = (minimum_filter(pixels[..., 3], 5) == 255).repeat(4, axis=0).repeat(4, axis=1)
    assert shown(traced(pixels, preset=preset), 4)[interior, 3].min() >= 250


def test_a_cut_out_photograph_has_no_pinholes():
    pixels = drawn('<circle cx="100" cy="100" r="90"/>', ground=None)
    pixels[..., :3] = np.random.default_rng(1).integers(0, 255, (50, 50, 3)).repeat(4, axis=0).repeat(4, axis=1)
    interior = (minimum_filter(pixels[..., 3], 7) == 255).repeat(2, axis=0).repeat(2, axis=1)
    assert shown(traced(pixels, preset="photo"), 2)[interior, 3].min() >= 250


def test_a_shape_on_a_ground_comes_away_and_leaves_the_ground_whole():
    drawing = traced_by_regions(
        drawn('<circle cx="100" cy="100" r="80" fill="#e33"/><rect x="70" y="70" width="60" height="60"/>')
    )
    assert [shape.geometry.verbs.count(MOVE) for shape in drawing.shapes] == [1, 1, 1]


def test_cut_out_shapes_share_each_edge_exactly_and_are_grouped_by_colour():
    drawing = traced(drawn(MOSAIC), layering="cutout")
    edges = [
        tuple(map(tuple, points.round(3)))
        for shape in drawing.shapes
        for _, points in pieces(drawing, shape)
        if not np.isin(points[[0, -1]], (0, 200)).all(axis=0).any()
    ]
    assert len(edges) > 100
    assert sorted(edges) == sorted(edge[::-1] for edge in edges)
    groups = [shape.groups[0].name for shape in drawing.shapes]
    assert groups == sorted(groups, key=groups.index)
    assert all(shape.groups[0].name == f"color-{shape.paint >> 8:06x}" for shape in drawing.shapes)


def test_an_outline_longer_than_any_buffer_is_drawn():
    pixels = np.full((400, 400, 4), 255, np.uint8)
    pixels[2:-2, 2:-2][:, np.arange(396) % 6 < 3, :3] = pixels[2:5, 2:-2, :3] = 0
    assert np.array_equal(shown(traced(pixels)), pixels)
