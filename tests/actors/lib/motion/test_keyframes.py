import numpy as np
import pytest

from inkreel.actors.lib.composition.model import HOLD, LINEAR, Keyframe
from inkreel.actors.lib.composition.tracks import value_at
from inkreel.actors.lib.motion.keying.keyframes import keyed, series_of

TIMES = np.arange(60.0)


def fitted(values, weights=1e7, allowed=0.3):
    weights = np.broadcast_to(weights, len(values))
    series = series_of(TIMES, np.array(values).reshape(-1, 1), weights.reshape(-1, 1, 1), 1e7 * np.full(60, allowed**2))
    return keyed(series, 2.5, 20_000.0, 0.1)


def test_noisy_samples_give_back_the_keyframes_that_made_them():
    truth = Keyframe(10, (0,), (0.7, 0, 0.2, 1)), Keyframe(30, (120,)), Keyframe(40, (120,)), Keyframe(50, (80,))
    noise = np.random.default_rng(0).normal(0, 0.02, 60)
    track = fitted([value_at(truth, t)[0] for t in TIMES] + noise).track
    assert [(key.t, key.value) for key in track] == [(key.t, key.value) for key in truth]
    assert track[0].easing == pytest.approx(truth[0].easing, abs=0.02)
    assert track[2].easing == LINEAR


def test_a_jump_is_held():
    track = fitted(np.select([TIMES < 20, TIMES < 40], [0.0, 50.0], 10.0)).track
    assert [value_at(track, t)[0] for t in (19.9, 20, 39.9, 40)] == [0, 50, 50, 10]
    assert track[0].easing is HOLD


def test_samples_without_weight_cost_no_keyframes():
    hidden = (TIMES > 20) & (TIMES < 30)
    assert len(fitted(2 * TIMES + 9 * hidden, np.where(hidden, 1.0, 1e7)).track) == 2


@pytest.mark.parametrize("seed", range(5))
def test_the_values_that_are_reported_are_those_that_a_player_shows(seed):
    values = np.cumsum(np.cumsum(np.random.default_rng(seed).normal(0, 0.3, 60)))
    result = fitted(values)
    assert [value_at(result.track, t)[0] for t in TIMES] == pytest.approx(result.values[:, 0], abs=0.01)
    assert np.abs(result.values[:, 0] - values).max() < 0.45
