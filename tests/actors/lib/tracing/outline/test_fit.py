"""Corners, polygons and curves, each fitted alone to points whose true form is known."""

from functools import cache

import numpy as np
import pytest
from skimage.measure import approximate_polygon

from inkreel.actors.lib.jit.compiled import kernel
from inkreel.actors.lib.tracing.outline.fit.bezier import ANY_DIRECTION, fit_cubic, fit_quadratic, new_samples
from inkreel.actors.lib.tracing.outline.fit.corners import rebuild_corners
from inkreel.actors.lib.tracing.outline.fit.polygon import find_vertices
from inkreel.actors.lib.tracing.outline.fit.sequence import fit_places
from inkreel.actors.lib.tracing.outline.pieces import KIND, LINE, X1, X2
from inkreel.actors.lib.tracing.outline.points import CORNER, DENSE, FLAGS, POINT_COLUMNS, ROLE, WEIGHT

MISS_PX = 0.25


@cache
def entry_to(helper):
    return kernel(helper.py_func)


def call(helper, *arguments):
    """Only compiled code can call a helper."""
    return entry_to(helper)(*arguments)


def points_of(places):
    points = np.zeros((len(places), POINT_COLUMNS))
    points[:, :2], points[:, WEIGHT], points[:, FLAGS] = places, 1 / MISS_PX, DENSE
    return points


def evenly(line):
    """Places one pixel apart along a polyline, with both of its ends."""
    line = np.array(line, float)
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    marks = np.linspace(0, along[-1], round(along[-1]) + 1)
    return np.stack([np.interp(marks, along, axis) for axis in line.T], axis=1)


def bezier(controls):
    places, t = np.array(controls, float)[:, None], np.linspace(0, 1, 400)[:, None]
    while len(places) > 1:
        places = places[:-1] * (1 - t) + places[1:] * t
    return places[0]


def furthest(places, line):
    return np.linalg.norm(places[:, None] - line, axis=2).min(axis=1).max()


def circle(radius):
    angles = np.linspace(0, 2 * np.pi, round(2 * np.pi * radius), endpoint=False)
    return radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def test_a_symmetric_arch_is_found_exactly():
    points = points_of(evenly(bezier([(0, 0), (15, 12), (30, 0)])))
    miss, saved, control = call(fit_quadratic, points, 0, len(points) - 1)
    assert miss < 0.01 and saved > 100 and control == pytest.approx((15, 12), abs=0.01)


@pytest.mark.parametrize("controls", [[(0, 0), (5, 25), (30, 30), (50, 5)], [(0, 0), (20, 15), (25, -15), (45, 0)]])
def test_a_cubic_is_found_again_through_noise(controls):
    truth = bezier(controls)
    places = evenly(truth)
    places[1:-1] += np.random.default_rng(0).normal(0, 0.04, places[1:-1].shape)
    miss, first, second = cubic(places, ANY_DIRECTION)
    assert miss < 1 and furthest(bezier([controls[0], first, second, controls[3]]), truth) < 0.15


def test_a_cubic_keeps_the_direction_that_it_is_held_to():
    _, (x, y), _ = cubic(evenly(bezier([(0, 0), (12, 1), (25, 8), (30, 20)])), (1.0, 0.0))
    assert x > 5 and abs(y) < 0.02


def test_no_cubic_fits_a_zigzag():
    assert cubic(evenly([(0, 0), (10, 5), (20, 0), (30, 5), (40, 0)]), ANY_DIRECTION)[0] > 1


def cubic(places, leaving):
    return call(fit_cubic, points_of(places), 0, len(places) - 1, leaving, ANY_DIRECTION, 1.0, new_samples())


def test_a_polygon_fits_with_no_more_vertices_than_scikit_image_needs():
    places = np.cumsum(np.random.default_rng(0).normal((1, 0), 0.15, (300, 2)), axis=0)
    vertices = np.empty(2 * len(places), np.int64)
    polygon = places[vertices[: call(find_vertices, points_of(places), vertices)]]
    assert len(polygon) <= len(approximate_polygon(places, MISS_PX))
    assert np.abs(np.interp(places[:, 0], *polygon.T) - places[:, 1]).max() < 1.1 * MISS_PX


def corners_of(places, closed):
    points = points_of(places)
    call(rebuild_corners, points, closed, np.empty(len(points)))
    return points[points[:, ROLE] == CORNER, :2]


@pytest.mark.parametrize("degrees", [45, 90, 130])
def test_a_blunted_corner_is_rebuilt_where_its_arms_meet(degrees):
    places = evenly([(-15.3, 0), (0, 0), 15 * np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])])
    places[1:-1] = (places[:-2] + 4 * places[1:-1] + places[2:]) / 6
    assert corners_of(places, False).tolist() == [pytest.approx([0, 0], abs=0.05)]


@pytest.mark.parametrize("radius", [3, 8, 40])
def test_a_circle_has_no_corner(radius):
    assert len(corners_of(circle(radius), True)) == 0


def test_a_quadrilateral_comes_out_as_its_four_lines():
    corners = np.array([(0, 0), (40, 6), (33, 31), (-4, 22)])
    pieces = fit_places(np.roll(evenly([*corners, corners[0]])[:-1], 17, axis=0), 1 / MISS_PX, closed=True)
    assert pieces[1:, KIND].tolist() == [LINE] * 4
    assert furthest(corners, pieces[:, :2]) < 0.05


def test_a_circle_comes_out_as_a_few_curves():
    pieces = fit_places(circle(30), 1 / MISS_PX, closed=True)
    assert 2 <= len(pieces) - 1 <= 4 and (pieces[1:, KIND] < LINE).all()
    ends, leads, tails = pieces[1:, :2], pieces[1:, X1 : X1 + 2], pieces[1:, X2 : X2 + 2]
    curves = np.concatenate([bezier(each) for each in zip(pieces[:-1, :2], leads, tails, ends, strict=True)])
    assert np.abs(np.hypot(*curves.T) - 30).max() < 1.5 * MISS_PX


def test_the_curves_of_a_wave_meet_without_a_kink():
    x = np.linspace(0, 150, 600)
    pieces = fit_places(evenly(np.stack([x, 10 * np.sin(x / 12)], axis=1)), 1 / MISS_PX, closed=False)
    joints, tails, leads = pieces[1:-1, :2], pieces[1:-1, X2 : X2 + 2], pieces[2:, X1 : X1 + 2]
    arriving, leaving = (way[:, 0] + 1j * way[:, 1] for way in (joints - tails, leads - joints))
    assert 2 <= len(joints) <= 8
    assert np.abs(np.angle(leaving / arriving, deg=True)).max() < 1
