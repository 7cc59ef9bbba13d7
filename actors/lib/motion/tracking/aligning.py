"""Guesses where figures have gone in the next frame. Each is aligned from several starts, the likeliest first."""

import cmath
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.algebra import IDENTITY, area_ratio
from inkreel.actors.lib.motion.bending import bent
from inkreel.actors.lib.motion.figures import Figure, Stack, overlap
from inkreel.actors.lib.motion.outlines import curved
from inkreel.actors.lib.motion.tracking.matching import Targets, align, match_bent

_MOST_EDGES = 120  # of one figure, for a motion of six numbers
_NEAR_PX, _FAR_PX = 2.0, 11.0  # how far from a start edges are looked for
_SURE, _HOPELESS = 0.88, 0.3  # shares of a figure's edges that found a match
_LATER_START_MARGIN, _DISTORTION_MARGIN = 0.04, 1.0
_STEADY_PX = 0.4
_MOST_TWINS, _MOST_COMPANIONS = 3, 2
_MOST_GROWTH = 9.0  # in area, from one frame to the next
_STILL_PX = 0.06
_LEAST_TINT, _MOST_TINT, _LEAST_TINTED_AREA_PX = 8.0, 70.0, 30.0
_NO_TINT = np.zeros(4, np.float32)
# How far an edge is looked for, and how far along the outline its pull spreads.
_BENDING_ROUNDS_PX = ((9.0, 24.0), (7.0, 12.0), (5.0, 7.0), (3.0, 4.0), (2.0, 2.0), (1.2, 1.2))
_LEAST_BENT_SCORE = 0.6


class Seen(NamedTuple):
    """A figure as it was last seen."""

    figure: Figure
    edges: Array
    motion: Array | None = None  # that brought it there


class Guess(NamedTuple):
    score: float
    motion: Array
    tint: Array
    owner: int  # the figure of the new frame on whose edges it mostly lies


class Aligner:
    """Aligns figures with one frame. `vacant` are the places in its stack of the figures that may be replaced."""

    def __init__(self, stack: Stack, targets: Targets, vacant: Sequence[int]) -> None:
        self._stack, self._targets, self._vacant = stack, targets, list(vacant)
        self._replaceable = frozenset(vacant)
        self._system, self._matches = np.empty((8, 6)), np.empty(_MOST_EDGES, np.int64)
        self._moved: list[tuple[Figure, Array]] = []

    def followed(self, seen: Sequence[Seen], is_cut: bool) -> list[Guess | None]:
        """Figures that are where they were expected claim their places first, so that look-alikes can't take them."""
        guesses = [self._expected(each, is_cut) for each in seen]
        for each, guess in zip(seen, guesses, strict=True):
            self._claim(each.figure, guess)
        for index in sorted(range(len(seen)), key=lambda index: -seen[index].figure.moments.area):
            if guesses[index].score < _SURE and not is_cut and not _goes_on(seen[index], guesses[index]):
                guesses[index] = self._best(seen[index], self._starts(seen[index]), guesses[index])
                self._claim(seen[index].figure, guesses[index])
        return [
            self._completed(each.figure, guess) if guess.score > _HOPELESS or not len(each.edges) else None
            for each, guess in zip(seen, guesses, strict=True)
        ]

    def recognised(self, seen: Seen) -> Guess | None:
        """A figure that has been away is only looked for where one of its colour and proportions has appeared."""
        twins = [twin for twin in self._twins(seen.figure) if _is_alike(seen.figure, twin)]
        starts = ((motion, _NO_TINT, _NEAR_PX) for twin in twins for motion in _onto(seen.figure, twin, IDENTITY))
        guess = self._best(seen, starts, Guess(0.0, IDENTITY, _NO_TINT, -1))
        self._claim(seen.figure, guess)
        return guess if guess.score >= _SURE else None

    def bent(self, seen: Seen, guess: Guess | None) -> Figure | None:
        """The figure with its nodes moved one by one, starting from the guess or from where it was."""
        best, highest = None, _LEAST_BENT_SCORE
        starts = [(guess.motion, guess.tint)] if guess else []
        for motion, tint in [*starts, (IDENTITY, _NO_TINT)]:
            outline, matched = curved(seen.figure.placed).moved(motion), seen.edges.copy()
            for reach_px, spread_px in _BENDING_ROUNDS_PX:
                match_bent(outline, seen.edges, self._targets, tint, reach_px, matched)
                outline = bent(outline, matched, spread_px)
            score = match_bent(outline, seen.edges, self._targets, tint, 1.0, matched)
            if score > highest:
                best, highest = seen.figure.reshaped(outline).repainted(seen.figure.tone + tint), score
            if score > _SURE:
                break
        return best

    def _completed(self, figure: Figure, guess: Guess) -> Guess:
        """With no motion if there is hardly any, and with the colour of the figure that it lands on."""
        if _apart(figure, guess.motion, IDENTITY) < _STILL_PX:
            guess = guess._replace(motion=IDENTITY)
        twin = self._stack[max(guess.owner, 0)]
        is_twin = guess.owner in self._replaceable and 0.6 < twin.moments.area / figure.moments.area < 1.6
        if is_twin and not (figure.shading or twin.shading) and twin.moments.area > _LEAST_TINTED_AREA_PX:
            change = math.dist(twin.tone.tolist(), figure.tone.tolist())
            return guess._replace(tint=twin.tone - figure.tone) if _LEAST_TINT < change < _MOST_TINT else guess
        return guess

    def _expected(self, seen: Seen, is_cut: bool) -> Guess:
        motions = [IDENTITY] if seen.motion is None or is_cut else [seen.motion, IDENTITY]
        starts = ((motion, _NO_TINT, 0.5 if is_cut else _NEAR_PX) for motion in motions)
        return self._best(seen, starts, Guess(-1.0, IDENTITY, _NO_TINT, -1))

    def _starts(self, seen: Seen) -> Iterator[tuple[Array, Array, float]]:
        figure, expected = seen.figure, IDENTITY if seen.motion is None else seen.motion
        reach_px = min(_FAR_PX, 2 + math.sqrt(figure.moments.spread))
        companions = [motion for other, motion in reversed(self._moved) if overlap(figure, other, 2)]
        for motion in companions[:_MOST_COMPANIONS]:
            yield motion, _NO_TINT, reach_px / 2
        yield expected, _NO_TINT, reach_px
        for twin in self._twins(figure, expected):
            tint = _NO_TINT if figure.shading or twin.shading else twin.tone - figure.tone
            for motion in _onto(figure, twin, expected):
                yield motion, tint, reach_px / 2
        if seen.motion is not None:
            yield IDENTITY, _NO_TINT, reach_px

    def _twins(self, figure: Figure, expected: Array = IDENTITY) -> list[Figure]:
        own = figure.moments
        centre, size = _applied(expected, own.centre), 20 + 2 * math.sqrt(own.spread)

        def unlikeness(twin: Figure) -> float:
            growth = abs(math.log(twin.moments.area / own.area))
            return abs(twin.moments.centre - centre) / size + growth + math.dist(twin.tone.tolist(), tone) / 50

        tone = figure.tone.tolist()
        twins = sorted((unlikeness(self._stack[place]), place) for place in self._vacant)
        return [self._stack[place] for cost, place in twins[:_MOST_TWINS] if cost < 5]

    def _best(self, seen: Seen, starts: Iterator[tuple[Array, Array, float]], best: Guess) -> Guess:
        edges = np.ascontiguousarray(seen.edges[:: len(seen.edges) // _MOST_EDGES + 1])
        centre, radius = seen.figure.moments.centre, math.sqrt(seen.figure.moments.spread) + 0.5
        for start, tint, reach_px in starts if len(edges) else ():
            motion = start.copy()
            score = align(edges, self._targets, tint, centre, radius, reach_px, motion, self._system, self._matches)
            # Edges that pass out of sight lower the true motion's score, and a distorted figure may then beat it.
            distortion = float(np.abs(motion - best.motion)[:2, :2].max()) if best.score > _HOPELESS else 0.0
            margin = _LATER_START_MARGIN + _DISTORTION_MARGIN * distortion
            if score > best.score + margin and 1 / _MOST_GROWTH < area_ratio(motion) < _MOST_GROWTH:
                matches = self._matches[: len(edges)]
                owners = np.bincount(self._targets.owners[matches[matches >= 0]], minlength=1)
                best = Guess(score, motion, tint, int(owners.argmax()))
            if best.score >= _SURE:
                break
        return best

    def _claim(self, figure: Figure, guess: Guess) -> None:
        if guess.score >= _SURE:
            self._moved.append((figure, guess.motion))
            area = figure.moments.area * float(area_ratio(guess.motion))
            if guess.owner in self._vacant and 0.8 < self._stack[guess.owner].moments.area / area < 1.25:
                self._vacant.remove(guess.owner)


def _applied(matrix: Array, place: complex) -> complex:
    (a, c, e), (b, d, f) = matrix[:2].tolist()
    return complex(a * place.real + c * place.imag + e, b * place.real + d * place.imag + f)


def _goes_on(seen: Seen, guess: Guess) -> bool:
    """Whether a figure has moved just as it did before, which is no accident even if much of it is now hidden."""
    if seen.motion is None or guess.score <= _HOPELESS:
        return False
    return _apart(seen.figure, guess.motion, seen.motion) < _STEADY_PX < _apart(seen.figure, guess.motion, IDENTITY) / 3


def _apart(figure: Figure, first: Array, second: Array) -> float:
    """About how far two motions put parts of a figure from each other."""
    centre, radius, difference = figure.moments.centre, math.sqrt(figure.moments.spread), first - second
    return max(abs(_applied(difference, centre + radius * way)) for way in (1, -1, 1j, -1j))


def _is_alike(figure: Figure, twin: Figure) -> bool:
    a, b = figure.moments, twin.moments
    same_build = abs(math.log(a.spread / a.area * b.area / b.spread)) < 0.1
    return same_build and 0.5 < b.area / a.area < 1.3 and math.dist(figure.tone.tolist(), twin.tone.tolist()) < 20


def _onto(figure: Figure, twin: Figure, expected: Array) -> Iterator[Array]:
    """Motions that give a figure the twin's centre and area, and then its long axis or all its second moments."""
    a, b = figure.moments, twin.moments
    growth = math.sqrt(b.area / a.area)
    turn = math.atan2(expected[1, 0] - expected[0, 1], expected[0, 0] + expected[1, 1])
    yield _motion(cmath.rect(growth, turn), 0j, a.centre, b.centre)
    own, other = a.elongation / a.spread, b.elongation / b.spread
    if min(abs(own), abs(other)) > 0.1:
        aligned = turn + math.remainder(cmath.phase(other / own) / 2 - turn, math.pi)
        if abs(aligned - turn) > 0.1:
            yield _motion(cmath.rect(growth, aligned), 0j, a.centre, b.centre)
    if abs(own - other) > 0.05 and max(abs(own), abs(other)) < 0.999:
        # Each figure is a round one, stretched by z + k·conj(z). Undo the one stretch and apply the other.
        p, q = (each / (1 + math.sqrt(1 - abs(each) ** 2)) for each in (own, other))
        size = growth / math.sqrt((1 - abs(p) ** 2) * (1 - abs(q) ** 2))
        yield _motion(size * (1 - q * p.conjugate()), size * (q - p), a.centre, b.centre)


def _motion(direct: complex, mirrored: complex, start: complex, end: complex) -> Array:
    """z → direct·z + mirrored·conj(z), shifted so that it takes `start` to `end`."""
    across, down = direct + mirrored, (direct - mirrored) * 1j
    shift = end - across * start.real - down * start.imag
    return np.array([[across.real, down.real, shift.real], [across.imag, down.imag, shift.imag], [0, 0, 1]])
