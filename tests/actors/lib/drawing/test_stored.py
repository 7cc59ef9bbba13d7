import math

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.drawing.model import Drawing, Ellipse, Group, Linear, Radial, Shape, Stop, Stroke
from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, LINE, MOVE, QUADRATIC, Path
from inkreel.actors.lib.drawing.stored import MARK, pack, unpack
from inkreel.schemas.errors import InkreelError
from tests.drawings import shape
from tests.storable import SHAPES

STOPS = (Stop(0.0, 0xFF0000FF), Stop(1.0, 0x0000FF80))
OLD_SHAPES = (
    Shape(Path.box(0, 0, 40, 20), 0x112233FF),
    Shape(
        Path.of([MOVE, LINE, CLOSE, MOVE, LINE], [(5, 1), (14, 1), (6, 0), (8, 3)]),
        Linear(0, 0, 9, 9, STOPS),
        groups=(Group("sky", by_color=True),),
    ),
    Shape(Path.of([MOVE, QUADRATIC], [(0, 0), (1, 2), (9, 9)]), Radial(1, 2, 3, STOPS), Stroke(2.5)),
)
DRAWING = Drawing(4, 2, 10, (*OLD_SHAPES, Shape(Ellipse(1, 2, 3, 4, 5.0), 255)))

# As releases 0.1.0 and 0.2.0 stored them.
OLD_STOPS = [[0.0, 0xFF0000FF], [1.0, 0x0000FF80]]
OLD_PATHS = ["M0 0h40v20h-40z", "M5 1h9zm1-1 2 3", "M0 0q1 2 9 9"]
OLD_PAINTS = [0x112233FF, [0, 0, 0, 9, 9, OLD_STOPS], [1, 1, 2, 3, OLD_STOPS]]
OLD_LOOKS = [[0.0, ""], [0.0, "sky"], [2.5, ""]]


def as_version(version, paths=OLD_PATHS, looks=OLD_LOOKS):
    if version == 1:
        body = [[[path, paint, *look] for path, paint, look in zip(paths, OLD_PAINTS, looks, strict=True)], False]
    else:
        colors, gradients = bytes.fromhex("112233ff") + bytes(8), dict(enumerate(OLD_PAINTS[1:], 1))
        body = [False, "".join(paths).encode(), colors, gradients, [[1, *look] for look in looks]]
    return MARK + bytes([version]) + msgspec.msgpack.encode([4, 2, 10, *body])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(SHAPES, max_size=4))
def test_a_drawing_comes_back_equal(shapes):
    drawing = Drawing(4, 2, 100, tuple(shapes))
    assert unpack(pack(drawing)) == drawing


@pytest.mark.parametrize("version", [1, 2])
def test_an_old_version_is_read_and_checked(version):
    assert unpack(as_version(version)) == Drawing(4, 2, 10, OLD_SHAPES)
    for path in ('M0 0"/><script>', "M0 0\n", "M0 0\0M1 1", "", "0M0", "M0 0M1 1"):
        with pytest.raises(InkreelError, match="drawing_damaged"):
            unpack(as_version(version, paths=[path, *OLD_PATHS[1:]]))
    for look in ([-1, ""], [0, 'a"b']):
        with pytest.raises(InkreelError, match="drawing_damaged"):
            unpack(as_version(version, looks=[look, *OLD_LOOKS[1:]]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*"mlhvcsqtz- ", "7", " 300", "-900", "9" * 30]), max_size=40))
def test_any_text_that_an_old_version_allowed_gives_a_valid_drawing(tokens):
    drawing = unpack(as_version(2, paths=["M" + "".join(tokens), *OLD_PATHS[1:]]))
    assert unpack(pack(drawing)) == drawing and drawing.shapes[1:] == OLD_SHAPES[1:]


def test_smooth_curves_in_old_text_mirror_only_their_own_kind():
    points = [(10, 10), (10, 10), (16, 10), (19, 13), (22, 16), (22, 16), (25, 13), (25, 13), (31, 13)]
    assert shape("M10 10c0 0 6 0 9 3s3 3 6 0t6 0", 0).geometry == Path.of([MOVE, CUBIC, CUBIC, QUADRATIC], points)


@pytest.mark.parametrize(
    "look",
    [
        {"groups": (Group('a"b'),)},
        {"groups": (Group("a"),) * 17},
        {"groups": (Group("a", (math.nan, 0, 0, 1, 0, 0)),)},
        {"stroke": Stroke(math.inf)},
        {"stroke": Stroke(1, '"')},
    ],
)
def test_what_a_writer_could_not_write_is_refused(look):
    with pytest.raises(InkreelError, match="drawing_damaged"):
        unpack(pack(Drawing(1, 1, 1, (shape("M0 0", 0, **look),))))


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (4, bytes([5, 0, 0, 0, 5, 0, 0, 0, 3, 0, 0, 0, 0, 0, 0, 0])),
        (4, bytes([4, 0, 0, 0, 6, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0])),
        (5, bytes([9] * 12)),
        (6, 4),
        (7, bytes(40)),
        (8, bytes(13)),
        (9, {4: OLD_PAINTS[1]}),
        (10, {}),
        (11, [[2**62]]),
        (11, []),
    ],
)
def test_columns_that_disagree_are_refused(column, value):
    columns = msgspec.msgpack.decode(pack(DRAWING)[4:])
    columns[column] = value
    with pytest.raises(InkreelError, match="drawing_damaged"):
        unpack(pack(DRAWING)[:4] + msgspec.msgpack.encode(columns))


def test_another_version_is_named():
    with pytest.raises(InkreelError, match=r"version 9.*drawing_version"):
        unpack(MARK + b"\x09" + pack(DRAWING)[4:])


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, len(pack(DRAWING)) - 1), st.binary(max_size=4), st.booleans())
def test_damage_is_an_error_of_ours_or_a_valid_drawing(at, junk, is_cut):
    try:
        drawing = unpack(pack(DRAWING)[:at] + junk + (b"" if is_cut else pack(DRAWING)[at + len(junk) :]))
    except InkreelError as error:
        assert error.code in ("drawing_damaged", "drawing_version")
    else:
        assert unpack(pack(drawing)) == drawing
