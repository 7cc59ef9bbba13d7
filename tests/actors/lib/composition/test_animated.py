from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.svg.document import animated_svg
from inkreel.actors.lib.drawing.layers import layers
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.schemas import limits
from tests.drawings import EVERY_KIND, box, clip_of, data_of, frozen_at, moving_clip, rendered

BOXES = [box(7 * n % 50, 5 * n % 20, 4 + 3 * (n % 5), (0xFF000080, 0x00FF00FF, 0x0000FFFF)[n % 3]) for n in range(12)]


def written(clip):
    return b"".join(animated_svg(Animation(clip)))


def assert_shows_every_frame(clip):
    svg = written(clip)
    assert (rendered(svg) == rendered(clip.poster)).all()
    for key, start, end in clip.frames:
        for t in (start, end - Fraction(2, 1000)):
            assert (rendered(frozen_at(svg, t)) == rendered(clip.load(key))).all()


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.lists(st.sampled_from(BOXES), max_size=14), min_size=1, max_size=4), st.data())
def test_any_shapes_in_any_order_show_as_in_their_frames(frames, data):
    frames += data.draw(st.lists(st.sampled_from(frames), max_size=4))
    assert_shows_every_frame(clip_of(frames, [Fraction(1001, 30000)] * len(frames)))


def test_a_shape_is_stored_once_however_long_it_stays():
    svg = written(moving_clip())
    assert [svg.count(data_of(shape).encode()) for shape in EVERY_KIND] == [1] * len(EVERY_KIND)
    assert b"script" not in svg


def test_a_frame_that_comes_back_is_stored_once():
    assert written(clip_of([EVERY_KIND, BOXES] * 20)).count(b"<animate") == 2


def test_shapes_that_lie_apart_share_a_layer_and_a_path():
    def frame(n):
        return [each for x in range(0, 60, 8) for each in (box(x, 0, 4, 0xFF), box(x, 10 + n, 4, 0xFF0000FF))]

    clip = clip_of([frame(n) for n in range(3)])
    assert [len(layer.shapes) for layer in layers(clip, may_return=True)] == [1] * 4


def test_opaque_shapes_of_one_colour_share_a_path_even_where_they_overlap():
    frames = [[box(20 + n, 10, 9, color), box(25, 12, 9, color)] for n, color in enumerate((0xFF, 0x80))]
    opaque, translucent = layers(clip_of(frames), may_return=True)
    assert [data_of(shape) for shape in opaque.shapes] == ["M200 100h90v90h-90zm50 20h90v90h-90z"]
    assert len(translucent.shapes) == 2


def test_order_holds_when_new_shapes_keep_squeezing_into_one_gap():
    middle = [box(20, 5, 9, 0x01020380 + (n << 24)) for n in range(70)]
    assert_shows_every_frame(clip_of([[BOXES[3], *middle[max(0, n - 1) : n + 1], BOXES[2]] for n in range(70)]))


def test_a_clip_larger_than_the_window_is_written_in_parts(monkeypatch):
    monkeypatch.setattr(limits, "ANIMATION_WINDOW_BYTES", 2600)
    assert written(moving_clip()).count(data_of(EVERY_KIND[1]).encode()) == 2
    assert_shows_every_frame(moving_clip())


@pytest.mark.parametrize("count", [1, 3])
def test_one_drawing_gives_a_still(count):
    clip = clip_of([EVERY_KIND] * count)
    assert written(clip) == write_svg(clip.poster)
