import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.composition.cutting import between, without_overshoot
from inkreel.actors.lib.composition.model import HOLD, Keyframe
from inkreel.actors.lib.composition.playing import placement_at, render_at
from inkreel.actors.lib.composition.rewriting import unrolled, unskewed
from inkreel.actors.lib.composition.tracks import value_at
from tests.compositions import SIZE, TICKS, everything, looped

HUNDREDTHS, OVERSHOOTING = (st.integers(*bounds).map(lambda n: n / 100) for bounds in ((0, 100), (-150, 250)))
EASINGS = st.just(HOLD) | st.tuples(HUNDREDTHS, OVERSHOOTING, HUNDREDTHS, OVERSHOOTING)
TRACKS = st.lists(st.tuples(st.integers(0, 100), EASINGS), min_size=1, max_size=4).map(
    lambda keys: tuple(Keyframe(10 * at, (value,), easing) for at, (value, easing) in enumerate(keys))
)


def assert_same_motion(changed, track, start, end):
    """Where an easing stands upright, a value counts as right if the track has it an instant earlier or later."""
    for t in np.linspace(start, end, 41):
        near = [value_at(track, t + instant)[0] for instant in (-0.03, 0, 0.03)]
        assert min(near) - 0.3 <= value_at(changed, t)[0] <= max(near) + 0.3


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TRACKS, st.integers(-5, 30), st.integers(1, 30))
def test_a_stretch_of_a_track_moves_as_the_whole_does(track, start, length):
    stretch = between(track, start, start + length)
    assert all(start <= key.t <= start + length for key in stretch)
    assert_same_motion(stretch, track, start, start + length)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TRACKS)
def test_an_overshoot_becomes_easings_that_smil_takes(track):
    tamed = without_overshoot(track)
    assert all(0 <= control <= 1 for key in tamed[:-1] for control in key.easing or ())
    assert_same_motion(tamed, track, 0, 30)


def test_an_unrolled_loop_shows_the_same_pictures():
    loop = looped(everything(), 2 * TICKS + 2)
    for t in (0, TICKS - 0.5, TICKS, TICKS + 3.25, 2 * TICKS + 1):
        difference = render_at(unrolled(loop), t, SIZE).astype(int) - render_at(loop, t, SIZE)
        assert np.abs(difference).mean() < 0.02


def test_rigs_can_stand_for_a_skew():
    skewed = everything()
    plain = unskewed(skewed)
    assert not any(each.pose.skew for each in (*plain.rigs, *plain.sprites))
    for before, after in zip(skewed.sprites, plain.sprites, strict=True):
        for t in (0, 1.7, 4):
            expected = placement_at(before, skewed.rigs, t)
            assert placement_at(after, plain.rigs, t)[:2, :2] == pytest.approx(expected[:2, :2], abs=0.01)
