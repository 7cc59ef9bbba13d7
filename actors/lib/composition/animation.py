"""A whole clip as the writers read it: compositions where motion was found, and the flipbook between them."""

import math
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile
from operator import attrgetter
from typing import NamedTuple

from inkreel.actors.lib.composition.model import Composition, Sprite
from inkreel.actors.lib.composition.placements import Placement, Stretch, is_cel, placements_of, symbol_of
from inkreel.actors.lib.composition.rewriting import tracks_of
from inkreel.actors.lib.composition.tracks import is_animated
from inkreel.actors.lib.drawing.clip import Clip, Key
from inkreel.schemas.jobs import Census
from inkreel.schemas.reels import Shot


class Moment(NamedTuple):
    """One frame of an output: a tick of a shot, or without a shot the flipbook's frame."""

    start: Fraction
    end: Fraction
    key: Key
    shot: Shot | None = None
    tick: float = 0


class Animation:
    def __init__(
        self, clip: Clip, shots: Sequence[Shot] = (), read: Callable[[str], Composition] | None = None
    ) -> None:
        """`shots` are in order of time. Only the composition that was read last is held."""
        self.clip, self.shots = clip, shots
        self._read = lru_cache(1)(read or dict[str, Composition]().__getitem__)

    @classmethod
    def of(cls, clip: Clip, composition: Composition) -> "Animation":
        """With one shot, which lasts for the whole clip."""
        return cls(clip, [Shot(0, len(clip.frames), "")], lambda _: composition)

    @property
    def is_still(self) -> bool:
        return not self.shots and self.clip.is_still

    def composition(self, shot: Shot) -> Composition:
        self.clip.check()
        return self._read(shot.composition)

    def times(self, shot: Shot) -> tuple[Fraction, Fraction]:
        return self.clip.frames[shot.first].start, self.clip.frames[shot.end - 1].end

    def moments(self, rate: Fraction | None) -> list[Moment]:
        """What each frame shows: the clip's own frames, or `rate` of them a second."""
        frames, duration = self.clip.frames, self.clip.duration
        times = [index / rate for index in range(math.ceil(duration * rate))] if rate and duration else None
        spans = pairwise([*(times or (frame.start for frame in frames)), duration])
        return [self._moment(*span) for span in spans]

    @property
    def period(self) -> Fraction | None:
        """In seconds, if the whole clip is one loop that repeats."""
        if len(self.shots) != 1 or self.shots[0].first or self.shots[0].end < len(self.clip.frames):
            return None
        only = self.composition(self.shots[0])
        return self.clip.duration * only.period / only.duration if only.period else None

    def stretches(
        self,
        may_return: bool,
        rewritten: Callable[[Composition], Composition] = lambda same: same,
        until: Fraction | None = None,
    ) -> Iterator[Stretch]:
        """Unless the flipbook's shapes `may_return`, each of its placements shows once.

        Given `until`, what begins from that time on is left out.
        """
        frames, done = self.clip.frames, 0
        count = bisect_left(frames, until, key=attrgetter("start")) if until else len(frames)
        for shot in takewhile(lambda shot: shot.first < count, self.shots):
            if done < shot.first:
                yield self._flipbook(done, shot.first, may_return)
            composition, (start, end), done = rewritten(self.composition(shot)), self.times(shot), shot.end
            tick = (end - start) / composition.duration
            placements = placements_of(composition, tick, self._shared_symbols, shot.first)
            period = composition.period * tick if composition.period else None
            yield Stretch(start, end, composition.scale, placements, tick, composition.rigs, period)
        if done < count:
            yield self._flipbook(done, count, may_return)

    def census(self) -> Census | None:
        """None without objects. One that goes on from one shot to the next counts once."""
        objects, keyframes = Counter[bytes](), 0
        for shot in self.shots:
            composition, (start, end) = self.composition(shot), self.times(shot)
            tick = (end - start) / composition.duration
            objects |= Counter(symbol_of(sprite) for sprite in composition.sprites if not is_cel(sprite, tick))
            keyframes += sum(len(track) for track in tracks_of(composition) if is_animated(track))
        flipbook_frames = len(self.clip.frames) - sum(shot.end - shot.first for shot in self.shots)
        return Census(objects.total(), keyframes, flipbook_frames) if objects else None

    @cached_property
    def _shared_symbols(self) -> frozenset[bytes]:
        """Of the shapes that several sprites have."""
        sprites = (sprite for shot in self.shots for sprite in self.composition(shot).sprites)
        uses = Counter(symbol_of(sprite) for sprite in sprites if not sprite.shape_tracks)
        return frozenset(symbol for symbol, count in uses.items() if count > 1)

    def _moment(self, start: Fraction, end: Fraction) -> Moment:
        frame = bisect_right(self.clip.frames, start, key=attrgetter("start")) - 1
        key, index = self.clip.frames[frame].key, bisect_right(self.shots, frame, key=attrgetter("first")) - 1
        if index < 0 or frame >= (shot := self.shots[index]).end:
            return Moment(start, end, key)
        first, last = self.times(shot)
        return Moment(start, end, key, shot, float((start - first) / (last - first) * self.composition(shot).duration))

    def _flipbook(self, first: int, end: int, may_return: bool) -> Stretch:
        from inkreel.actors.lib.drawing.layers import layers  # loads Numba

        placements = (
            Placement(Sprite(None, shapes, ()), tuple(zip(changes[::2], changes[1::2], strict=True)))
            for changes, shapes in layers(self.clip.part(first, end), may_return)
        )
        frames = self.clip.frames
        return Stretch(frames[first].start, frames[end - 1].end, self.clip.poster.scale, placements)
