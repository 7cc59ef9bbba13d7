"""Tracks as SMIL elements. Every element runs on the same loop and rounds its times alike, so they stay together."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from inkreel.actors.lib.composition.cutting import between, without_overshoot
from inkreel.actors.lib.composition.model import HOLD, LINEAR, Easing, Track, Value
from inkreel.actors.lib.composition.numbers import floored, text
from inkreel.actors.lib.composition.tracks import is_animated, value_at

_EASING_DECIMALS = 3

Times = tuple[Fraction, Fraction]


@dataclass(frozen=True)
class Loop:
    length: Fraction  # seconds
    repeats: Fraction  # 0 for ever

    def switch(self, attribute: str, values: tuple[str, str], spans: Iterable[Times]) -> tuple[str, str]:
        """An attribute and an element that give the second value during the spans, and else the first.

        The attribute is what a viewer without animation goes by. It is left out if it has the second value.
        """
        steps = {Fraction(0): values[0]} | {t: values[1 - end] for span in spans for end, t in enumerate(span)}
        steps = {t: value for t, value in steps.items() if t < self.length or not t}
        at_first = f' {attribute}="{values[0]}"' if steps[Fraction(0)] == values[0] else ""
        if len(steps) == 1:
            return at_first, ""
        times = ";".join(self.share(float(t)) for t in steps)
        keys = f'values="{";".join(steps.values())}" keyTimes="{times}" calcMode="discrete"'
        return at_first, f'<animate attributeName="{attribute}" {keys} {self.timing}/>'

    def share(self, seconds: float) -> str:
        decimals = len(str(math.ceil(self.length * 1000)))
        return text(floored(seconds / self.length, decimals), decimals)

    @property
    def timing(self) -> str:
        repeat = f'"{text(float(self.repeats), 6)}" fill="freeze"' if self.repeats else '"indefinite"'
        return f'dur="{floored(float(self.length), 6)}s" repeatCount={repeat}'


@dataclass(frozen=True)
class Clock:
    """Places one composition's ticks on the loop. Keyframes outside `first` and `last` can't be seen."""

    loop: Loop
    start: Fraction
    tick: Fraction
    first: float
    last: float

    def attribute(self, name: str, track: Track, written: Callable[[Value], str]) -> tuple[str, str]:
        """The attribute with its first value, and the element that changes it, if anything does."""
        keys = self.keys(track, written)
        return f' {name}="{self.opening(track, written)}"', keys and f'<animate attributeName="{name}" {keys}/>'

    def opening(self, track: Track, written: Callable[[Value], str]) -> str:
        return written(value_at(track, self.first))

    def keys(self, track: Track, written: Callable[[Value], str]) -> str:
        """The attributes of an element that plays the track. Nothing if it is constant."""
        if not is_animated(track := without_overshoot(between(track, self.first, self.last))):
            return ""
        if all(key.easing is HOLD for key in track[:-1]):
            steps = {"0": written(track[0].value)} | {self._share(key.t): written(key.value) for key in track[1:]}
            values, times = ";".join(steps.values()), ";".join(steps)
            return f'values="{values}" keyTimes="{times}" calcMode="discrete" {self.loop.timing}'
        points: list[tuple[str, str, Easing]] = []
        for key, following in zip(track, [*track[1:], None], strict=True):
            points.append((self._share(key.t), written(key.value), key.easing or LINEAR))
            if following and key.easing is HOLD and following.value != key.value:  # two values at one time are a jump
                points.append((self._share(following.t), written(key.value), LINEAR))
        if points[0][0] != "0":
            points.insert(0, ("0", points[0][1], LINEAR))
        if points[-1][0] != "1":
            points[-1:] = [(*points[-1][:2], LINEAR), ("1", points[-1][1], LINEAR)]
        shares, texts, easings = zip(*points, strict=True)
        keys = f'values="{";".join(texts)}" keyTimes="{";".join(shares)}"'
        if any(easing != LINEAR for easing in easings[:-1]):
            splines = (" ".join(text(control, _EASING_DECIMALS) for control in easing) for easing in easings[:-1])
            keys += f' calcMode="spline" keySplines="{";".join(splines)}"'
        return f"{keys} {self.loop.timing}"

    def seconds(self, t: float) -> Fraction:
        return self.start + Fraction(t) * self.tick

    def _share(self, t: float) -> str:
        return self.loop.share(float(self.seconds(t)))
