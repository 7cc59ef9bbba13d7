"""The keyframes for which a series' error plus the price of their bytes is least, by dynamic programming."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.composition.model import HOLD, LINEAR, Keyframe, Track
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.motion.algebra import solved_blocks
from inkreel.actors.lib.motion.keying.easings import PARAMETER, PROGRESS, TIME, A, B, C, Easing, error_of, fitted

_RESTING, _LINEAR, _EASED = range(3)  # ways to get from one keyframe to the next
_EASY = (0.33, 0.0, 0.67, 1.0)  # what animation programs offer first
# In a compressed Lottie file: a track, a keyframe without its numbers, and what each kind of easing adds.
_TRACK_BYTES, _KEY_BYTES, _EASY_BYTES, _HEIGHTS_BYTES, _FREE_BYTES = 14.0, 5.0, 1.5, 4.0, 7.0
_REPEAT_SHARE = 0.1  # numbers that were just written cost this much again
_PATIENCE = 4  # a keyframe from which this many samples in a row can't be reached is not tried again
_JUMP_RATIO = 6.0
_UNSEEN_SHARE = 0.1  # a sample with less of the weight of those before it says nothing about reaching further
_STEPS = 60

Calming = Callable[[Array, Array], Array]

_WAY = np.dtype(
    [
        ("cost", np.float64),
        ("start", np.int64),
        ("kind", np.int64),
        ("easing", np.float64, (4,)),
        ("failures", np.int64),
    ]
)


class Series(NamedTuple):
    """A value v at sample t has the error (v - values[t])ᵀ·H·(v - values[t]), where H is a sum of blocks."""

    times: Array
    values: Array  # samples × numbers
    blocks: Array  # samples × blocks × size × size
    unknowns: Array  # blocks × size: which numbers each block is about
    caps: Array  # samples × blocks: the largest error that is allowed

    def errors(self, values: Array) -> Array:
        """Samples × blocks."""
        misses = (values - self.values)[:, self.unknowns]
        errors: Array = (np.einsum("tbij,tbj->tbi", self.blocks, misses) * misses).sum(axis=2)
        return errors


class Keyed(NamedTuple):
    track: Track
    values: Array  # at the series' samples
    size_bytes: float
    cost: float  # the error, plus the price of the bytes


def series_of(times: Array, values: Array, stiffness: Array, caps: Array) -> Series:
    """With a single block."""
    arrays = times, values, stiffness[:, None], np.arange(values.shape[1])[None], caps[:, None]
    return Series(*map(np.ascontiguousarray, arrays))


def keyed(
    series: Series,
    value_bytes: float,
    byte_price: float,
    step: float,
    rest: Array | None = None,
    calmed: Calming = lambda values, shares: values,
) -> Keyed:
    """Values are multiples of `step`. A series that is as good as `rest` throughout gets no keyframes at all.

    `calmed` may change the values of an animated track's keyframes before they are used. It is also given
    how much each of them counts at each sample.
    """
    count = len(series.times)
    least = (_TRACK_BYTES + _KEY_BYTES + value_bytes) * byte_price
    options = []
    if rest is not None:
        options.append(_judged(series, (), np.tile(rest, (count, 1)), 0.0, byte_price))
        if options[0].cost < value_bytes * byte_price:
            return options[0]
    mean = _fitted_values(series, np.zeros(2, np.int64), np.zeros(count, np.int64), np.zeros(count), series.values[:1])
    mean = _rounded(mean, step)
    constant = (Keyframe(0, tuple(mean[0].tolist())),)
    options.append(_judged(series, constant, np.tile(mean, (count, 1)), value_bytes, byte_price))
    if count > 1 and min(option.cost for option in options) > least + value_bytes * byte_price:
        options.append(_animated(series, value_bytes, byte_price, step, calmed))
    return min(options[::-1], key=lambda option: option.cost)


def _judged(series: Series, track: Track, values: Array, size_bytes: float, byte_price: float) -> Keyed:
    errors = series.errors(values)
    cost = float(errors.sum()) + size_bytes * byte_price if (errors <= series.caps).all() else math.inf
    return Keyed(track, values, size_bytes, cost)


def _animated(series: Series, value_bytes: float, byte_price: float, step: float, calmed: Calming) -> Keyed:
    count, blocks, size, _ = series.blocks.shape
    ways, progress = np.zeros(count, _WAY), np.zeros(count)
    room = _Room(np.empty((count, 6)), np.empty((count, blocks, 3)), np.empty((2, size)), np.empty((6, 4)))
    _choose_ways(series, value_bytes, byte_price, ways, room, progress)
    keys = [count - 1]
    while keys[-1]:
        keys.append(int(ways["start"][keys[-1]]))
    keys.reverse()
    kinds, easings = ways["kind"][keys[1:]], ways["easing"][keys[1:]].tolist()
    # The two ends of a rest share one value.
    slots = np.cumsum([0, *(kinds != _RESTING)])
    stretches = np.searchsorted(keys, np.arange(count), side="right") - 1
    guesses = series.values[np.array(keys)[np.unique(slots, return_index=True)[1]]]
    values = _fitted_values(series, np.append(slots, slots[-1]), stretches, progress, guesses)
    leaving, reaching = slots[stretches], slots[np.minimum(stretches + 1, len(keys) - 1)]
    shares = np.zeros((count, len(values)))
    shares[np.arange(count), leaving] = 1 - progress
    shares[np.arange(count), reaching] += progress
    values = calmed(_rounded(values, step), shares)
    sampled = values[leaving] + (values[reaching] - values[leaving]) * progress[:, None]
    track = _track(series.times, keys, kinds, easings, sampled)
    size_bytes = _TRACK_BYTES + _KEY_BYTES * len(track) + value_bytes * (slots[-1] + 1)
    size_bytes += _HEIGHTS_BYTES * int((kinds == _EASED).sum())
    return Keyed(tuple(track), sampled, size_bytes, float(series.errors(sampled).sum()) + size_bytes * byte_price)


def _track(times: Array, keys: list[int], kinds: Array, easings: list[list[float]], sampled: Array) -> list[Keyframe]:
    """A step between two samples that dwarfs those beside it is a jump, which no frame in between may smear."""
    steps = np.abs(np.diff(sampled, axis=0)).sum(axis=1)
    beside = np.maximum(np.append(0, steps[:-1]), np.append(steps[1:], 0))
    track: list[Keyframe] = []
    for stretch, key in enumerate(keys):
        easing: Easing | None = LINEAR
        if (
            stretch < len(kinds)
            and keys[stretch + 1] == key + 1
            and len(steps) > 1
            and steps[key] > _JUMP_RATIO * beside[key]
        ):
            easing = HOLD
        elif stretch < len(kinds) and kinds[stretch] == _EASED:
            x1, y1, x2, y2 = easings[stretch]
            easing = x1, y1, x2, y2
        keyframe = Keyframe(float(times[key]), tuple(sampled[key].tolist()), easing)
        if not (stretch and kinds[stretch - 1] == _RESTING):
            track.append(keyframe)
        elif easing is HOLD:
            track[-1] = Keyframe(track[-1].t, keyframe.value, HOLD)
        elif stretch < len(kinds):
            track = [*track, keyframe] if len(track) > 1 else [keyframe]  # a track rests before its first keyframe
    return track


def _rounded(values: Array, step: float) -> Array:
    return np.round(np.rint(values / step) * step, 6) + 0.0


def _fitted_values(series: Series, slots: Array, stretches: Array, progress: Array, guesses: Array) -> Array:
    """The keyframes' values with the least error. Stretch i runs from the value in `slots[i]` to that in the next."""
    numbers, (_, blocks, size, _) = series.values.shape[1], series.blocks.shape
    count = len(slots) - 1
    system, pulls = np.zeros((count, blocks, 2 * size, 2 * size)), np.zeros((count, blocks, 2 * size))
    _add_samples(series, slots, stretches, progress, np.ascontiguousarray(guesses), system, pulls)
    unknowns = np.concatenate([ends[:, None, None] * numbers + series.unknowns for ends in (slots[:-1], slots[1:])], 2)
    flat = (each.reshape(count * blocks, *each.shape[2:]) for each in (system, unknowns, pulls))
    values: Array = guesses + solved_blocks(next(flat), next(flat), next(flat), guesses.size, _STEPS).reshape(
        guesses.shape
    )
    return values


@kernel
def _add_samples(
    series: Series, slots: Array, stretches: Array, progress: Array, guesses: Array, system: Array, pulls: Array
) -> None:
    size = series.blocks.shape[2]
    for sample in range(len(stretches)):
        stretch, late = stretches[sample], progress[sample]
        start, end, early = guesses[slots[stretch]], guesses[slots[stretch + 1]], 1 - late
        for block in range(len(series.unknowns)):
            matrix, pull = system[stretch, block], pulls[stretch, block]
            for b in range(size):
                number = series.unknowns[block, b]
                miss = series.values[sample, number] - early * start[number] - late * end[number]
                for a in range(size):
                    entry = series.blocks[sample, block, b, a]
                    pull[a] += early * entry * miss
                    pull[size + a] += late * entry * miss
                    matrix[b, a] += early * early * entry
                    matrix[b, size + a] += early * late * entry
                    matrix[size + b, a] += early * late * entry
                    matrix[size + b, size + a] += late * late * entry


class _Room(NamedTuple):
    samples: Array  # see `easings`; row 0 is the sample after the stretch's start
    parts: Array  # the same a, b and c for each block
    vectors: Array
    system: Array


@kernel
def _choose_ways(
    series: Series, value_bytes: float, byte_price: float, ways: Array, room: _Room, progress: Array
) -> None:
    """`ways[j]` becomes the last stretch of the cheapest track that has a keyframe at sample j."""
    count = len(ways)
    for end in range(1, count):
        ways[end].cost = math.inf
        for start in range(end):
            is_outer = start == 0 or end == count - 1  # a rest before the first keyframe or after the last is free
            rest_price = 0.0 if is_outer else (_KEY_BYTES + _REPEAT_SHARE * value_bytes) * byte_price
            if ways[start].failures < _PATIENCE and ways[start].cost + rest_price < ways[end].cost:
                _describe(series, start, end, room)
                key_price = (_KEY_BYTES + value_bytes) * byte_price
                is_hopeful = _try_ways(series, start, end, rest_price, key_price, byte_price, ways, room)
                is_seen = room.samples[end - start - 1, A] >= _UNSEEN_SHARE * room.samples[0, A]
                ways[start].failures = 0 if is_hopeful else ways[start].failures + is_seen
    end = count - 1
    while end:
        way = ways[end]
        if way.kind >= _LINEAR:
            _describe(series, way.start, end, room)
            error_of(room.samples[: end - way.start - 1], (way.easing[0], way.easing[1], way.easing[2], way.easing[3]))
            for sample in range(way.start + 1, end):
                progress[sample] = room.samples[sample - way.start - 1, PROGRESS]
        end = way.start


@helper
def _describe(series: Series, start: int, end: int, room: _Room) -> None:
    """Each sample's error as a function of the progress from the value at `start` to that at `end`."""
    values, way, come, size = series.values, room.vectors[0], room.vectors[1], series.blocks.shape[2]
    for sample in range(start + 1, end + 1):
        row = room.samples[sample - start - 1]
        row[TIME] = row[PARAMETER] = (series.times[sample] - series.times[start]) / (
            series.times[end] - series.times[start]
        )
        row[A] = row[B] = row[C] = row[PROGRESS] = 0.0
        for block in range(len(series.unknowns)):
            for at in range(size):
                number = series.unknowns[block, at]
                way[at], come[at] = (
                    values[end, number] - values[start, number],
                    values[sample, number] - values[start, number],
                )
            a = b = c = 0.0
            for i in range(size):
                along = across = 0.0
                for j in range(size):
                    entry = series.blocks[sample, block, i, j]
                    along, across = along + entry * way[j], across + entry * come[j]
                a, b, c = a + along * way[i], b + along * come[i], c + across * come[i]
            part = room.parts[sample - start - 1, block]
            part[0], part[1], part[2] = a, b, c
            row[A], row[B], row[C] = row[A] + a, row[B] + b, row[C] + c


@helper
def _try_ways(
    series: Series, start: int, end: int, rest_price: float, key_price: float, byte_price: float, ways: Array,
    room: _Room,
) -> bool:  # fmt: skip
    """Returns whether a longer stretch from this start may yet be the best."""
    between, base, line = room.samples[: end - start - 1], ways[start].cost, (0.0, 0.0, 1.0, 1.0)
    staying = unavoidable = 0.0
    for row in range(len(between)):
        staying += between[row, C]
        progress = min(1.0, max(0.0, between[row, B] / (between[row, A] + 1e-30)))
        unavoidable += (between[row, A] * progress - 2 * between[row, B]) * progress + between[row, C]
    arriving = room.samples[len(between), C]
    best = _offer(series, start, end, end + 1, _RESTING, line, base + rest_price + staying + arriving, ways, room)
    base += key_price
    if base + unavoidable > ways[end].cost + key_price:
        return bool(best < ways[end].cost + key_price)
    best = min(best, _offer(series, start, end, end, _LINEAR, line, base + error_of(between, line), ways, room))
    easing = _EASY
    for attempt in range(3 if len(between) else 0):
        price = base + (_EASY_BYTES, _HEIGHTS_BYTES, _FREE_BYTES)[attempt] * byte_price
        if price + unavoidable >= ways[end].cost:
            return True
        if attempt:
            easing = fitted(between, easing, attempt == 2, 0.1 * byte_price, room.system)
        best = min(best, _offer(series, start, end, end, _EASED, easing, price + error_of(between, easing), ways, room))
    return best < ways[end].cost + key_price or (best < math.inf and ways[end].start == start)


@inlined
def _offer(
    series: Series, start: int, end: int, judged_end: int, kind: int, easing: Easing, cost: float, ways: Array,
    room: _Room,
) -> float:  # fmt: skip
    """Keeps the way if it is the cheapest yet. Returns its cost, which is infinite if it exceeds a cap."""
    for sample in range(start + 1, judged_end):
        progress = room.samples[sample - start - 1, PROGRESS]
        for block in range(len(series.unknowns)):
            part = room.parts[sample - start - 1, block]
            if (part[0] * progress - 2 * part[1]) * progress + part[2] > series.caps[sample, block]:
                return math.inf
    way = ways[end]
    if cost < way.cost:
        way.cost, way.start, way.kind = cost, start, kind
        for at in range(4):
            way.easing[at] = easing[at]
    return cost
