import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.drawing.model import Drawing, Linear, Radial, Shape, Stop
from inkreel.actors.lib.drawing.stored import MARK, pack, unpack
from inkreel.schemas.errors import InkreelError

STOPS = (Stop(0.0, 0xFF0000FF), Stop(1.0, 0x0000FF80))
DRAWING = Drawing(
    4,
    2,
    10,
    (
        Shape("M0 0h40v20h-40z", 0x112233FF),
        Shape("M0 0h9v9z", Linear(0, 0, 9, 9, STOPS), group="sky"),
        Shape("M0 0l9 9", Radial(1, 2, 3, STOPS), stroke_width=2.5),
    ),
)


def test_a_drawing_comes_back_equal():
    assert unpack(pack(DRAWING)) == DRAWING


@pytest.mark.parametrize(
    "shape",
    [Shape(path, 0) for path in ('M0 0"/><script>', "M0 0\n", "M0 0\0M1 1", "", "0M0", "M0 0M1 1")]
    + [Shape("M0 0", 0, group='a"b')],
)
def test_text_that_could_leave_its_attribute_is_refused(shape):
    with pytest.raises(InkreelError, match="drawing_damaged"):
        unpack(pack(Drawing(1, 1, 1, (shape,))))


def as_version_1(drawing):
    return MARK + b"\x01" + msgspec.msgpack.encode(drawing)


def test_version_1_is_read_and_checked():
    assert unpack(as_version_1(DRAWING)) == DRAWING
    for shape in (Shape('M0 0"/>', 0), Shape("M0 0", -1), Shape("M0 0", 0, group="<")):
        with pytest.raises(InkreelError, match="drawing_damaged"):
            unpack(as_version_1(Drawing(1, 1, 1, (shape,))))


@pytest.mark.parametrize(
    ("column", "value"), [(5, b""), (5, bytes(13)), (6, {3: DRAWING.shapes[1].paint}), (7, [[2**62, 0.0, ""]]), (7, [])]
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
@given(st.integers(0, len(pack(DRAWING)) - 1), st.binary(max_size=4))
def test_damage_is_an_error_of_ours_or_a_valid_drawing(at, junk):
    try:
        drawing = unpack(pack(DRAWING)[:at] + junk)
    except InkreelError as error:
        assert error.code in ("drawing_damaged", "drawing_version")
    else:
        assert unpack(pack(drawing)) == drawing
