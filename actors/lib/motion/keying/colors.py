"""A trail's paint: one colour, one colour that fades, or keyframed colours."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.composition.model import Track
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.keying.keyframes import keyed, series_of
from inkreel.actors.lib.motion.picture.edges import Reading
from inkreel.actors.lib.motion.timing import Timing
from inkreel.actors.lib.tracing.tones import colors_of, tones_of

# In any frame a colour may be off by these levels, and by this many more over the root of its pixels.
_ALLOWED_LEVELS, _ALLOWED_NOISE = 5.0, 90.0
_SAME_LEVELS, _SAME_NOISE = 2.5, 50.0  # the same for taking a colour that another trail has
_COLOR_BYTES, _OPACITY_BYTES, _OPACITY_STEP = 7.0, 2.0, 0.01
_PLAIN_GROUND_VARIANCE = 30.0  # a fade is told from a change of colour only over a plain ground
_SHIFTS = np.array([24, 16, 8, 0])


class Painted(NamedTuple):
    color: int
    colors: Track
    opacity: Track
    tones: Array  # by moment


class Palette:
    """The colours in use. Those of the most visible trails should be asked for first."""

    def __init__(self) -> None:
        self._colors: list[int] = []
        self._tones = np.empty((0, 4))

    def nearest(self, tone: Array, pixels: float) -> int:
        distances = ((self._tones - tone) ** 2).sum(axis=1)
        if distances.min(initial=math.inf) < (_SAME_LEVELS + _SAME_NOISE / math.sqrt(pixels)) ** 2:
            return self._colors[int(distances.argmin())]
        self._colors.append(int(colors_of(tone)))
        self._tones = np.vstack([self._tones, tones_of(np.array(self._colors[-1]))])
        return self._colors[-1]


def painted(
    moments: Array, readings: Sequence[Reading], timing: Timing, palette: Palette, byte_price: float
) -> Painted:
    samples, places = timing.samples_of(moments)
    firsts = np.unique(places, return_index=True)[1]
    tones = np.array([reading.tone for reading in readings], np.float64)[places]
    pixels = np.array([reading.tone_weight for reading in readings])[places] + 1e-3
    times, weights = timing.times[samples], pixels * timing.weights[samples]
    caps = weights * (_ALLOWED_LEVELS + _ALLOWED_NOISE / np.sqrt(pixels)) ** 2
    channels = (colors_of(tones, keep_hue=True)[:, None] >> _SHIFTS & 255).astype(np.float64)
    stiffness = weights[:, None, None] * np.eye(4)
    stiffness[:, :3] *= ((channels[:, 3] + 1) / 256)[:, None, None] ** 2
    recolored = keyed(series_of(times, channels, stiffness, caps), _COLOR_BYTES, byte_price, 1.0)
    if len(recolored.track) == 1:
        color = palette.nearest((tones * weights[:, None]).sum(axis=0) / weights.sum(), float(pixels.max()))
        return Painted(color, (), (), np.tile(tones_of(np.array(color)), (len(moments), 1)))

    if max(reading.under_variance for reading in readings) < _PLAIN_GROUND_VARIANCE:
        unders = np.array([reading.under for reading in readings])[places]
        strengths = ((tones - unders) ** 2).sum(axis=1)
        votes = weights * (strengths >= 0.96 * strengths[pixels >= 0.2 * pixels.max()].max())
        color = palette.nearest((tones * votes[:, None]).sum(axis=0) / votes.sum(), float(pixels.max()))
        full = tones_of(np.array(color))
        contrasts = full - unders * (color & 255) / 255
        squares = (contrasts**2).sum(axis=1) + 1e-6
        opacities = (((tones - unders) * contrasts).sum(axis=1) / squares).clip(0, 1)
        errors = weights * ((unders + opacities[:, None] * contrasts - tones) ** 2).sum(axis=1)
        if (errors <= caps).all():
            series = series_of(times, opacities[:, None], (weights * squares)[:, None, None], caps)
            faded = keyed(series, _OPACITY_BYTES, byte_price, _OPACITY_STEP)
            if faded.cost + errors.sum() < recolored.cost + _COLOR_BYTES * byte_price:
                return Painted(
                    color, (), _within(faded.track, 1), (faded.values[firsts].clip(0, 1) * full).astype(np.float32)
                )

    colors = (np.rint(recolored.values[firsts]).clip(0, 255).astype(np.int64) << _SHIFTS).sum(axis=1)
    return Painted(int(colors[pixels[firsts].argmax()]), _within(recolored.track, 255), (), tones_of(colors))


def _within(track: Track, most: float) -> Track:
    return tuple(type(key)(key.t, tuple(min(max(v, 0.0), most) for v in key.value), key.easing) for key in track)
