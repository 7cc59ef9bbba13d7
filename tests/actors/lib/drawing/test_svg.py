import io
from itertools import groupby
from xml.etree import ElementTree

import pytest
import resvg_py
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from inkreel.actors.lib.drawing.model import Drawing, Linear, Radial, Shape, Stop
from inkreel.actors.lib.drawing.svg import gradient_ids, shape_element, write_svg

SQUARE = "M0 0h200v200h-200z"
STOPS = (Stop(0.0, 0xFF0000FF), Stop(1.0, 0x0000FFFF))


def rendered(*shapes):
    svg = write_svg(Drawing(20, 20, 10, shapes)).decode()
    return Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)))).convert("RGBA")


def test_a_translucent_fill_keeps_its_alpha():
    assert rendered(Shape(SQUARE, 0xFF000080)).getpixel((5, 5)) == (255, 0, 0, 128)


def test_gradients_run_in_grid_units():
    linear = rendered(Shape(SQUARE, Linear(50, 0, 150, 0, STOPS)))
    assert (linear.getpixel((2, 9)), linear.getpixel((17, 9))) == ((255, 0, 0, 255), (0, 0, 255, 255))
    radial = rendered(Shape(SQUARE, Radial(105, 105, 80, STOPS)))
    assert (radial.getpixel((10, 10)), radial.getpixel((0, 0))) == ((255, 0, 0, 255), (0, 0, 255, 255))


def test_a_stroke_is_not_filled():
    picture = rendered(Shape("M20 20h160v160", 0x00FF00FF, stroke_width=20))
    assert picture.getpixel((10, 2)) == (0, 255, 0, 255)
    assert picture.getpixel((14, 6))[3] == 0


@pytest.mark.parametrize(("width", "size"), [(None, ("40", "10")), ("80mm", ("80mm", "20mm"))])
def test_the_size_keeps_the_aspect(width, size):
    root = ElementTree.fromstring(write_svg(Drawing(40, 10, 4, ()), width))
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == (*size, "0 0 160 40")


def test_groups_have_distinct_ids():
    shapes = tuple(Shape(SQUARE, 255, group=name) for name in ("ink", "ink", "paper", "ink"))
    root = ElementTree.fromstring(write_svg(Drawing(20, 20, 10, shapes)))
    assert [(group.get("id"), len(group)) for group in root] == [("ink", 2), ("paper", 1), ("ink.2", 1)]


PAINTS = st.sampled_from(
    [0, 255, 0x112233FF, 0x112234FF, 0x11223480, Linear(0, 0, 9, 9, STOPS), Radial(1, 2, 3, STOPS)]
)
LOOKS = st.tuples(PAINTS, st.sampled_from([0.0, 0.0, 2.5]), st.sampled_from(["", "", "ink"]))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(LOOKS, max_size=12), st.sampled_from([0, 101]))
def test_each_shape_is_its_own_element_unless_a_crowd_joins_it_to_its_like(looks, crowd):
    shapes = tuple(Shape(f"M{x} 0h1v1z", *look) for x, look in enumerate(looks + [(0xABCDEFFF, 0.0, "")] * crowd))
    runs = groupby(shapes, lambda s: (s.paint, s.stroke_width) if crowd and not s.group else s.path)
    joined = [list(run) for _, run in runs]
    expected = [
        shape_element(Shape("".join(s.path for s in run), run[0].paint, run[0].stroke_width), gradient_ids(shapes))
        for run in joined
    ]
    root = ElementTree.fromstring(write_svg(Drawing(20, 20, 10, shapes)))
    assert [path.attrib for path in root.iterfind(".//{*}path")] == [ElementTree.fromstring(e).attrib for e in expected]
    assert len(root.findall("{*}g/{*}path")) == sum(bool(shape.group) for shape in shapes)
