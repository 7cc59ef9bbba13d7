"""Hypothesis strategies for anything that a stored drawing may hold, however odd."""

from hypothesis import strategies as st

from inkreel.actors.lib.drawing.model import Ellipse, Group, Linear, Radial, Rectangle, Shape, Stop, Stroke
from inkreel.actors.lib.drawing.paths import MOVE, POINT_COUNTS, Path

_NUMBERS = st.sampled_from([0, 1, 3, 7, 300, -900, 2**31 - 1, -(2**31)])
_EXTENTS = st.sampled_from([1, 7, 300, 2**40])
_DEGREES = st.sampled_from([0.0, 30.0, -360.0])
_STOPS = st.just((Stop(0.0, 0xFF0000FF), Stop(1.0, 0x0000FF00)))
_FACTORS = st.sampled_from([0.0, 1.0, -1.0, 1e-300, 0.5, 2.0**31])


@st.composite
def _paths(draw):
    verbs = [MOVE, *draw(st.lists(st.integers(0, len(POINT_COUNTS) - 1), max_size=8))]
    return Path.of(verbs, [(draw(_NUMBERS), draw(_NUMBERS)) for _ in range(POINT_COUNTS[verbs].sum())])


SHAPES = st.builds(
    Shape,
    _paths()
    | st.builds(Ellipse, _NUMBERS, _NUMBERS, _EXTENTS, _EXTENTS, _DEGREES)
    | st.builds(Rectangle, _NUMBERS, _NUMBERS, _EXTENTS, _EXTENTS, _EXTENTS | st.just(0), _DEGREES),
    st.just(0xFF0000FF)
    | st.builds(Linear, _NUMBERS, _NUMBERS, _NUMBERS, _NUMBERS, _STOPS)
    | st.builds(Radial, _NUMBERS, _NUMBERS, _EXTENTS, _STOPS, st.none() | _EXTENTS, _DEGREES),
    st.none()
    | st.builds(
        Stroke,
        st.sampled_from([1e-9, 9.0, 2.0**40]),
        st.sampled_from(["round", "butt", "square"]),
        st.sampled_from(["round", "miter"]),
    ),
    st.lists(st.builds(Group, st.just("mark"), st.none() | st.tuples(*[_FACTORS] * 6)), max_size=3).map(tuple),
)
