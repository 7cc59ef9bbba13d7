import numpy as np
import pytest

from inkreel.actors.lib.composition.model import HOLD, Composition, Keyframe, Pose, Rig, ShapeTracks, Span, Sprite
from inkreel.actors.lib.composition.playing import drawing_at, render_at
from inkreel.actors.lib.composition.tracks import value_at
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Shape

GRID = Grid(10)
RED, BLUE = 0xFF0000FF, 0x0000FFFF
ALWAYS = (Span(0, 10),)


def square(paint):
    return Shape(GRID.rectangle((10, 10), (10, 10)), paint)


def composed(*sprites, **fields):
    return Composition(width=40, height=40, scale=10, duration=20, sprites=sprites, **fields)


def ramp(start, end):
    return Keyframe(0, start), Keyframe(10, end)


def test_a_track_eases_holds_and_rests():
    track = Keyframe(2, (0,), (0.25, 0.1, 0.25, 1)), Keyframe(4, (100,), HOLD), Keyframe(6, (7,))
    values = [value_at(track, t)[0] for t in (0, 3, 4, 5.99, 6, 9)]
    assert values == pytest.approx([0, 80.24, 100, 100, 7, 7], abs=0.01)  # CSS's `ease` is at 80.24% half way


def test_a_pose_turns_about_its_anchor_inside_its_rig():
    pose = Pose(anchor=(5, 5), rotation=ramp((0,), (180,)), scale=(Keyframe(0, (2, 1)),))
    rig = Rig("pan", Pose(x=ramp((0,), (40,))))
    drawing = drawing_at(composed(Sprite("box", [square(RED)], ALWAYS, pose, rig=0), rigs=(rig,)), 5)
    assert bounds_of(drawing.shapes)[0] == pytest.approx([150, 50, 250, 250])


def test_levels_change_the_paint_order_and_a_period_repeats_it():
    rising = Sprite(None, [square(RED)], (Span(0, 4, 0), Span(4, 8, 2)))
    loop = composed(rising, Sprite(None, [square(BLUE)], (Span(0, 8, 1),)), period=8)
    assert [drawing_at(loop, t).shapes[-1].paint for t in (3, 4, 11, 12)] == [BLUE, RED, BLUE, RED]


def test_a_sprite_fades_as_a_whole():
    fading = Sprite("pair", [square(RED), square(BLUE)], ALWAYS, opacity=ramp((1,), (0,)))
    assert render_at(composed(fading), 5, (40, 40), 0xFFFFFFFF)[10, 10] == pytest.approx([127, 127, 255, 255], abs=1)


def test_a_stroke_is_trimmed_by_length():
    corner = Shape(GRID.pen().move((0, 0)).line((30, 0)).line((30, 10)).path(), RED, GRID.stroke(1))
    drawn = ShapeTracks(0, trim_start=(Keyframe(0, (0.25,)),), trim_end=ramp((0.25,), (1,)))
    composition = composed(Sprite(None, [corner], ALWAYS, shape_tracks=(drawn,)))
    assert not drawing_at(composition, 0).shapes
    assert np.array_equal(drawing_at(composition, 8).shapes[0].geometry.coordinates[[0, -1]], [[100, 0], [300, 40]])
