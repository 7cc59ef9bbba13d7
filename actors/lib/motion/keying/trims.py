"""Keyframes for the two ends of a line that draws itself."""

from collections.abc import Sequence

import numpy as np

from inkreel.actors.lib.composition.model import Keyframe, Track
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.keying.keyframes import keyed, series_of
from inkreel.actors.lib.motion.strokes import Stretch
from inkreel.actors.lib.motion.timing import Timing
from inkreel.actors.lib.motion.tuning import Precision

_SQUARED_CONTRAST = 40_000.0  # a typical line's
_ALLOWED_POSE_MISSES = 4.0  # a line's end is a short edge, and so is known less exactly than a pose
_NUMBER_BYTES, _STEP = 2.5, 0.001


def trims_of(
    moments: Array, stretches: Sequence[Stretch], timing: Timing, precision: Precision
) -> tuple[tuple[Track, Track], list[Stretch]]:
    """The tracks of the start and the end, and the stretch that they give at each moment."""
    line, (samples, places) = stretches[0].line, timing.samples_of(moments)
    weights = _SQUARED_CONTRAST * line.width * timing.weights[samples]
    stiffness, caps = (
        (weights * line.lengths[-1] ** 2)[:, None, None],
        weights * (_ALLOWED_POSE_MISSES * precision.pose_px) ** 2,
    )
    ends = np.array([stretch[1:] for stretch in stretches], np.float64)[places]
    if np.ptp(ends[:, 0]) > np.ptp(ends[:, 1]):  # a line runs the way in which it is drawn
        line, ends = line.reversed(), 1 - ends[:, ::-1]
    start, end = (
        keyed(
            series_of(timing.times[samples], ends[:, [at]], stiffness, caps),
            _NUMBER_BYTES,
            precision.byte_price,
            _STEP,
            np.full(1, float(at)),
        )
        for at in range(2)
    )
    firsts = np.unique(places, return_index=True)[1]
    shares = np.hstack([start.values, end.values])[firsts].clip(0, 1).tolist()
    return (_within_line(start.track), _within_line(end.track)), [Stretch(line, *each) for each in shares]


def _within_line(track: Track) -> Track:
    return tuple(Keyframe(key.t, (min(max(key.value[0], 0.0), 1.0),), key.easing) for key in track)
