import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Drawing, Ellipse, Group, Radial, Rectangle, Shape, Stop, in_group
from inkreel.actors.lib.drawing.polygons import polygons_of
from inkreel.actors.lib.drawing.stored import pack, unpack
from tests.drawings import data_of

GRID = Grid(100)
STOPS = (Stop(0.0, 0xFF0000FF), Stop(1.0, 0xFF000000))


def test_a_drawing_from_numpy_values_can_be_stored():
    a, b, size = np.float32([1.5, 2.25]), np.array([9, 4]), np.float64(3)
    stops = [Stop(np.float32(offset), np.uint32(255)) for offset in (0, 1)]
    shapes = [
        Shape(GRID.pen().move(a).cubic(a, b, b).arc(a, size, np.True_).close().path(), GRID.linear(a, b, stops)),
        Shape(GRID.rectangle(a, b, size, size), GRID.radial(a, b, stops, size), GRID.stroke(size)),
        Shape(GRID.ellipse(a, b, size), 255),
    ]
    drawing = Drawing(9, 9, GRID.scale, tuple(in_group(GRID.group("mark", np.eye(3) * 2), shapes)))
    assert unpack(pack(drawing)) == drawing


def test_a_figure_is_turned_only_where_that_shows():
    assert GRID.rectangle((5, 5), (4, 2), degrees=270) == Rectangle(400, 300, 200, 400)
    assert GRID.ellipse((5, 5), (4, 2), 100) == Ellipse(500, 500, 200, 400, 10)
    assert GRID.ellipse((5, 5), (4, 4), 30) == GRID.circle((5, 5), 4) == Ellipse(500, 500, 400, 400)
    assert GRID.radial((5, 5), (4, 4), STOPS, 30) == Radial(500, 500, 400, STOPS)
    assert GRID.group("mark", np.eye(3)) == Group("mark")
    assert GRID.group("mark", [[0, -1, 2], [1, 0, 3]]) == Group("mark", (0, 1, -1, 0, 200, 300))


def test_a_name_that_is_no_plain_word_is_refused():
    with pytest.raises(ValueError, match="matching regex"):
        GRID.group('a"b')


def test_a_figure_comes_out_clockwise_and_its_hole_the_other_way():
    def ring(way):
        pen = Grid(1).pen()
        for first, *rest in ([(0, 0), *[(9, 0), (9, 9)][::way]], [(5, 1), *[(8, 4), (8, 1)][::way]]):
            pen.move(first).line(rest[0]).line(rest[1]).line(first).close()
        return data_of(Shape(pen.path(), 0))

    assert ring(1) == ring(-1) == "M0 0h9v9zm5 1 3 3v-3z"
    lens = Grid(1).pen().move((0, 0)).arc((10, 0), 9, clockwise=False).close().path()
    assert data_of(Shape(lens, 0)) == "M0 0h10a9 9 0 0 1-10 0z"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.floats(1, 60), st.floats(0, 7), st.floats(0.1, 6.28) | st.floats(3.1, 3.18), st.sampled_from([1, -1]))
def test_an_arc_stays_on_its_circle_though_its_numbers_are_rounded(radius, start, turn, way):
    a, b = (radius * np.array([np.cos(angle), np.sin(angle)]) for angle in (start, start + way * turn))
    path = GRID.pen().move(a).arc(b, radius, turn > np.pi, way > 0).path()
    places = polygons_of([Shape(path, 0)], 0.1).points @ (1, 1j) / GRID.scale
    assert np.abs(np.abs(places) - radius).max() < 0.04
    assert np.angle(places[1:] / places[:-1]).sum() == pytest.approx(way * turn, abs=0.02)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.tuples(*[st.integers(-3, 3)] * 6))
def test_any_transform_is_a_turn_a_scaling_and_a_turn(transform):
    matrix = affine.matrix_of(transform)
    first, across, down, last = affine.turns_and_scales(matrix)
    assert affine.frame(transform[4:], last, across, down) @ affine.frame((0, 0), first) == pytest.approx(matrix)
