import io
from itertools import groupby
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import (
    Drawing,
    Ellipse,
    Group,
    Linear,
    Radial,
    Rectangle,
    Shape,
    Stop,
    Stroke,
    in_group,
)
from inkreel.actors.lib.drawing.paths import ARC, CLOCKWISE, LARGE, LINE, MOVE, Path
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.schemas import limits
from tests.drawings import data_of, shape
from tests.vectors import shown

SQUARE = "M0 0h200v200h-200z"
STOPS = (Stop(0.0, 0xFF0000FF), Stop(1.0, 0x0000FFFF))


def rendered(*shapes):
    svg = write_svg(Drawing(20, 20, 10, shapes)).decode()
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)))).convert("RGBA")


def test_a_translucent_fill_keeps_its_alpha():
    assert rendered(shape(SQUARE, 0xFF000080)).getpixel((5, 5)) == (255, 0, 0, 128)


def test_gradients_run_in_grid_units():
    linear = rendered(shape(SQUARE, Linear(50, 0, 150, 0, STOPS)))
    assert (linear.getpixel((2, 9)), linear.getpixel((17, 9))) == ((255, 0, 0, 255), (0, 0, 255, 255))
    radial = rendered(shape(SQUARE, Radial(105, 105, 80, STOPS)))
    assert (radial.getpixel((10, 10)), radial.getpixel((0, 0))) == ((255, 0, 0, 255), (0, 0, 255, 255))


def test_a_stroke_is_not_filled():
    picture = rendered(shape("M20 20h160v160", 0x00FF00FF, Stroke(20)))
    assert picture.getpixel((10, 2)) == (0, 255, 0, 255)
    assert picture.getpixel((14, 6))[3] == 0


@pytest.mark.parametrize(("width", "size"), [(None, ("40", "10")), ("80mm", ("80mm", "20mm"))])
def test_the_size_keeps_the_aspect(width, size):
    root = ElementTree.fromstring(write_svg(Drawing(40, 10, 4, ()), width))
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == (*size, "0 0 160 40")


def test_groups_have_distinct_ids():
    shapes = tuple(shape(SQUARE, 255, groups=(Group(name),)) for name in ("ink", "ink", "paper", "ink"))
    root = ElementTree.fromstring(write_svg(Drawing(20, 20, 10, shapes)))
    assert [(group.get("id"), len(group)) for group in root] == [("ink", 2), ("paper", 1), ("ink.2", 1)]


PAINTS = st.sampled_from(
    [0, 255, 0x112233FF, 0x112234FF, 0x11223480, Linear(0, 0, 9, 9, STOPS), Radial(1, 2, 3, STOPS)]
)
LOOKS = st.tuples(PAINTS, st.sampled_from([None, None, Stroke(2.5)]), st.sampled_from([(), (), (Group("ink"),)]))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.booleans(), LOOKS), max_size=12), st.sampled_from([0, 101]))
def test_each_shape_is_its_own_element_unless_a_crowd_joins_a_loose_path_to_its_like(kinds, crowd):
    shapes = tuple(
        Shape(Ellipse(x, 0, 1, 1) if is_round else Path.box(x, 0, x + 1, 1), *look)
        for x, (is_round, look) in enumerate(kinds + [(False, (0xABCDEFFF, None, ()))] * crowd)
    )
    may_join = [crowd and not each.groups and isinstance(each.geometry, Path) for each in shapes]
    runs = groupby(enumerate(shapes), lambda at: (at[1].paint, at[1].stroke) if may_join[at[0]] else at[0])
    root = ElementTree.fromstring(write_svg(Drawing(20, 20, 10, shapes)))
    elements = [element for element in root.iter() if element.tag.endswith(("}path", "}circle"))]
    assert [element.get("d", "z").count("z") for element in elements] == [len(list(run)) for _, run in runs]
    assert len(root.findall("{*}g/*")) == sum(bool(each.groups) for each in shapes)


@pytest.mark.parametrize(
    ("geometry", "stroke", "element"),
    [
        (Ellipse(5, 6, 7, 7), None, '<circle fill="#000" cx="5" cy="6" r="7"/>'),
        (
            Ellipse(5, 6, 7, 8, 9),
            None,
            '<ellipse fill="#000" cx="5" cy="6" rx="7" ry="8" transform="rotate(9 5 6)"/>',
        ),
        (Rectangle(0, 0, 9, 4), None, '<rect fill="#000" width="9" height="4"/>'),
        (
            Rectangle(1, 2, 9, 5, 99, -1.5),
            Stroke(2, "butt", "miter"),
            '<rect stroke="#000" stroke-width="2" fill="none" x="1" y="2" rx="2.5" width="9" height="5" '
            'transform="rotate(-1.5 5.5 4.5)"/>',
        ),
        (
            Path.of([MOVE, ARC, ARC], [(1, 2), (9, LARGE), (6, 2), (9, CLOCKWISE), (1, 1)]),
            Stroke(2, "square"),
            '<path stroke="#000" stroke-width="2" fill="none" stroke-linecap="square" stroke-linejoin="round" '
            'd="M1 2a9 9 0 1 0 5 0 9 9 0 0 1-5-1"/>',
        ),
    ],
)
def test_geometry_is_written_in_its_own_terms(geometry, stroke, element):
    assert element in write_svg(Drawing(20, 20, 10, (Shape(geometry, 255, stroke),))).decode()


@pytest.mark.parametrize("far", [9, 9_999, 10_000, 123_456_789, 2**31 - 1])
def test_coordinates_of_any_size_are_written_whole(far):
    path = Path.of([MOVE, LINE, LINE, LINE], [(far, 0), (-far, 0), (-far, far), (0, 0)])
    assert data_of(Shape(path, 0)) == f"M{far} 0h-{2 * far}v{far}l{far}-{far}"


def test_a_move_is_absolute_only_where_that_is_shorter():
    data = "M5000 5000h1v1zm2 2 1 1h1zM1 1l1 1h1z"
    assert data_of(shape("M5000 5000h1v1zm2 2l1 1h1zm-5001-5001l1 1h1z", 0)) == data


def test_only_a_quadratic_that_mirrors_the_one_before_drops_its_control():
    assert (
        data_of(shape("M0 0q2 3 5 0 3-3 6 0 3 3 7 0 4-2 6 0h1q0 0 1 1", 0)) == "M0 0q2 3 5 0t6 0 7 0q4-2 6 0h1q0 0 1 1"
    )


def test_groups_nest_and_keep_their_transforms():
    word = in_group(Group("word", (1, 0, 0, 1, 5, -6)), [shape(SQUARE, 255)] * 2)
    shapes = in_group(Group("logo", (2, 0, 0.5, 1, 0, 0)), [shape(SQUARE, 255), *word, shape(SQUARE, 255)])
    (logo,) = ElementTree.fromstring(write_svg(Drawing(20, 20, 10, tuple(shapes))))
    assert logo.attrib == {"id": "logo", "transform": "matrix(2 0 0.5 1 0 0)"}
    assert [(child.get("transform"), len(child)) for child in logo] == [(None, 0), ("translate(5 -6)", 2), (None, 0)]


@pytest.mark.parametrize(("paint", "stroke"), [(0x102030FF, None), (0x10203080, None), (0x102030FF, Stroke(3))])
def test_a_path_too_long_for_one_attribute_is_cut_without_changing_the_picture(monkeypatch, paint, stroke):
    grid, random = Grid(10), np.random.default_rng(0)
    pen = grid.pen().move((2, 2)).line((98, 2)).arc((98, 98), 900).line((2, 98)).close()
    for centre in np.mgrid[8:95:6, 8:95:6].reshape(2, -1).T + random.uniform(-1, 1, (225, 2)):
        a, b, c = centre + np.array([(-2, 0), (0, 4), (2, 0)])
        pen.move(a).cubic(b, b, c).line(centre - 2).close()
    drawing = Drawing(100, 100, 10, (Shape(pen.path(), paint, stroke),))
    before = shown(drawing, 4)
    monkeypatch.setattr(limits, "MAX_PATH_DATA_BYTES", 2000)
    lengths = [len(path.get("d")) for path in ElementTree.fromstring(write_svg(drawing))]
    assert len(lengths) > 4 and max(lengths) <= 2000
    errors = np.abs(shown(drawing, 4)[..., 3] - before[..., 3].astype(int))
    assert errors.mean() < 0.5 and errors.max() < 192  # edges in the overlap are painted twice


def test_paths_stop_sharing_an_element_before_it_is_too_long(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PATH_DATA_BYTES", 400)
    shapes = tuple(Shape(Path.box(3 * x, 0, 3 * x + 2, 1), 255) for x in range(200))
    data = [path.get("d") for path in ElementTree.fromstring(write_svg(Drawing(600, 1, 1, shapes)))]
    assert max(map(len, data)) <= 400 and "".join(data).count("z") == 200 and len(data) < 20
