"""Tracks as SMIL elements.

A browser works through every running element at each tick of the screen. So in a clip with objects, an element runs
only while its sprite shows, and is started in each lap by a metronome. Other elements run all the time, and repeat.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from inkreel.actors.lib.composition.cutting import between, without_overshoot
from inkreel.actors.lib.composition.model import HOLD, LINEAR, Easing, Track, Value
from inkreel.actors.lib.composition.numbers import floored, text
from inkreel.actors.lib.composition.tracks import is_animated, value_at

_EASING_DECIMALS = 3
_MOST_LISTED_LAPS = 100
_TIME_DECIMALS = 3  # Firefox counts whole milliseconds, and one sprite must end just when the next begins

Times = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Loop:
    length: Fraction  # seconds
    repeats: Fraction  # 0 for ever
    metronome_id: str | None = None

    @property
    def allows_metronome(self) -> bool:
        """Unless it is endless it lists its laps, since an `end` would let Firefox begin one more."""
        return self.repeats.denominator == 1 and self.repeats <= _MOST_LISTED_LAPS

    def metronome(self) -> str:
        if not self.metronome_id:
            return ""
        starts = [_clock_value(self._duration * lap) for lap in range(int(self.repeats))]
        laps = f'begin="{";".join(starts or ["0s", f"{self.metronome_id}.end"])}" dur="{_clock_value(self._duration)}"'
        return f'<g><set id="{self.metronome_id}" attributeName="opacity" to="1" {laps}/></g>'

    def switch(self, attribute: str, values: tuple[str, str], spans: Iterable[Times]) -> tuple[str, str]:
        """An attribute and elements that give the second value during the spans, and else the first.

        The attribute is what a viewer without animation goes by. It is left out if it has the second value.
        """
        steps = {Fraction(0): values[0]} | {t: values[1 - end] for span in spans for end, t in enumerate(span)}
        steps = {t: value for t, value in steps.items() if t < self.length or not t}
        at_first = f' {attribute}="{values[0]}"' if steps[Fraction(0)] == values[0] else ""
        if len(steps) == 1:
            return at_first, ""
        if self.metronome_id:
            return at_first, self._sets(attribute, steps)
        times = ";".join(_share(float(t), float(self.length)) for t in steps)
        keys = f'values="{";".join(steps.values())}" keyTimes="{times}" calcMode="discrete"'
        return at_first, f'<animate attributeName="{attribute}" {keys} {self.throughout}/>'

    @property
    def throughout(self) -> str:
        """The timing of an element that always runs."""
        repeat = f'"{text(float(self.repeats), 6)}" fill="freeze"' if self.repeats else '"indefinite"'
        return f'dur="{floored(float(self._duration), 6)}s" repeatCount={repeat}'

    def during(self, start: Fraction, end: Fraction) -> str:
        """The timing of an element that runs for a part of each lap. Nothing if that part is too short to see."""
        start, end = _on_milliseconds(start), _on_milliseconds(end)
        return f'begin="{self.metronome_id}.begin+{_clock_value(start)}" dur="{_clock_value(end - start)}"' * (
            start < end
        )

    @property
    def _duration(self) -> Fraction:
        return _on_milliseconds(self.length) if self.metronome_id else self.length

    def _sets(self, attribute: str, steps: dict[Fraction, str]) -> str:
        first, *_, last = steps.values()
        spans = [span for span in pairwise([*steps, self.length]) if steps[span[0]] != first]
        timings = [self.during(*span) for span in spans]
        if self.repeats and last != first:
            timings.append(f'begin="{_clock_value(self._duration * self.repeats)}"')  # it rests on its last frame
        return "".join(
            f'<set attributeName="{attribute}" to="{steps[spans[0][0]]}" {each}/>' for each in timings if each
        )


@dataclass(frozen=True)
class Clock:
    """Places one composition's ticks on the loop. Keyframes outside `first` and `last` can't be seen."""

    loop: Loop
    start: Fraction
    tick: Fraction
    first: float
    last: float

    def attribute(self, name: str, track: Track, written: Callable[[Value], str]) -> tuple[str, str]:
        """The attribute with its resting value, and the element that changes it, if anything does."""
        keys = self.keys(track, written)
        return f' {name}="{self.resting(track, written)}"', keys and f'<animate attributeName="{name}" {keys}/>'

    def resting(self, track: Track, written: Callable[[Value], str]) -> str:
        """The value while no element runs. A viewer without animation shows it, if it shows the sprite at all."""
        return written(value_at(track, self.last if self._starts_late else self.first))

    def keys(self, track: Track, written: Callable[[Value], str]) -> str:
        """The attributes of an element that plays the track. Nothing if it is constant."""
        if not is_animated(track := without_overshoot(between(track, self.first, self.last))):
            return ""
        start, length, timing = Fraction(0), self.loop.length, self.loop.throughout
        if self._starts_late:
            start, end = _on_milliseconds(self.seconds(self.first)), _on_milliseconds(self.seconds(track[-1].t))
            length, timing = end - start, self.loop.during(start, end)
        if not timing:
            return ""
        shares = [_share(float(min(self.seconds(key.t) - start, length)), float(length)) for key in track]
        shares[0] = "0" if self._starts_late and track[0].t == self.first else shares[0]
        if all(key.easing is HOLD for key in track[:-1]):
            steps = {share: written(key.value) for share, key in zip(["0", *shares[1:]], track, strict=True)}
            return f'values="{";".join(steps.values())}" keyTimes="{";".join(steps)}" calcMode="discrete" {timing}'
        return f"{_interpolated(track, shares, written)} {timing}"

    def seconds(self, t: float) -> Fraction:
        return self.start + Fraction(t) * self.tick

    @property
    def _starts_late(self) -> bool:
        """Its elements then run from the first tick to their last keyframe, and the attribute takes over from there."""
        return bool(self.loop.metronome_id) and self.seconds(self.first) > 0


def _interpolated(track: Track, shares: list[str], written: Callable[[Value], str]) -> str:
    points: list[tuple[str, str, Easing]] = []
    for index, key in enumerate(track):
        points.append((shares[index], written(key.value), key.easing or LINEAR))
        if key.easing is HOLD and index + 1 < len(track) and track[index + 1].value != key.value:
            points.append((shares[index + 1], written(key.value), LINEAR))  # two values at one time are a jump
    if points[0][0] != "0":
        points.insert(0, ("0", points[0][1], LINEAR))
    if points[-1][0] != "1":
        points[-1:] = [(*points[-1][:2], LINEAR), ("1", points[-1][1], LINEAR)]
    times, texts, easings = zip(*points, strict=True)
    keys = f'values="{";".join(texts)}"' + f' keyTimes="{";".join(times)}"' * (len(times) > 2)
    if any(easing != LINEAR for easing in easings[:-1]):
        splines = (" ".join(text(control, _EASING_DECIMALS) for control in easing) for easing in easings[:-1])
        keys += ' keyTimes="0;1"' * (len(times) == 2) + f' calcMode="spline" keySplines="{";".join(splines)}"'
    return keys


def _share(seconds: float, length_s: float) -> str:
    decimals = len(str(math.ceil(length_s * 1000)))
    return text(floored(seconds / length_s, decimals), decimals)


def _on_milliseconds(seconds: Fraction) -> Fraction:
    return Fraction(round(1000 * floored(float(seconds), _TIME_DECIMALS)), 1000)


def _clock_value(seconds: Fraction) -> str:
    """SMIL wants the zero before the point."""
    return f"{floored(float(seconds), _TIME_DECIMALS)}s"
