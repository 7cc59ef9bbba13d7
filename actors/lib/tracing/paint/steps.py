"""Measures how abruptly the pixels change across each border.

Two regions' mean tones can't tell that: bands of one gradient may differ as much as two shapes do. The pixels change
little where bands meet, and much at a real edge.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined, kernel
from inkreel.actors.lib.tracing.segment.graph import FIRST, LENGTH, SECOND
from inkreel.actors.lib.tracing.segment.runs import Runs
from inkreel.actors.lib.tracing.segment.sets import number_sets, unite
from inkreel.actors.lib.tracing.tones import Tone, dot, minus, plus_scaled, put_tone, tone_at, tone_of

# A steeper change is an edge even if it is spread evenly, as in a blurred picture. It is also the step of a border that
# can't be measured, because its regions touch only at a corner.
_STEEPEST_SLOPE_LEVELS = 45.0
_FAR_SHARE = f32(0.75)  # of the change over three pixels, so that noise counts about as much as over one
_SAMPLES_PER_CONTACT = 4  # where two runs lie on each other
# A border is long if it has this share of the smaller region's perimeter. A shorter one may have down to this share of
# the usual step, and a very short one is never soft.
_LONG_BORDER_SHARE, _SHORT_BORDER_STRICTNESS, _SHORTEST_SOFT_PX = 0.2, 0.25, 4
_LENGTH = 4  # column of the sums, after the change in tone


def are_soft(borders: Array, steps: Array, most_step: float) -> Array:
    """Which borders join their regions into one surface. A short one must be softer still than `most_step`.

    Somewhere along a real edge both sides may happen to be alike, and one surface must not leak into another there.
    """
    first, second, length = borders[1:, : LENGTH + 1].T
    perimeters = np.bincount(np.concatenate([first, second]), np.tile(length, 2))
    shares = length / np.minimum(perimeters[first], perimeters[second])
    strictness = np.clip(shares / _LONG_BORDER_SHARE, _SHORT_BORDER_STRICTNESS, 1)
    return np.asarray((steps < most_step * strictness) & (length >= _SHORTEST_SOFT_PX))


def linked_sets(links: Array, count: int) -> Array:
    """Numbers the sets that pairs of regions link, and gives each of `count` regions its set's number."""
    sets = np.arange(count, dtype=np.uint32)
    _unite_pairs(np.ascontiguousarray(links), sets)
    return sets


def steps_across(pixels: Array, runs: Runs, borders: Array) -> Array:
    """For each row of a `Graph`'s `borders` from 1 on, the mean change in levels beyond what an even slope gives."""
    sums = np.zeros((len(borders), _LENGTH + 1))
    firsts = np.searchsorted(borders[1:, SECOND], np.arange(int(runs.owners.max()) + 1)) + 1
    _add_up(pixels, runs, borders, firsts, sums)
    lengths = sums[1:, _LENGTH]
    return np.where(
        lengths, np.sqrt(np.square(sums[1:, :_LENGTH]).sum(axis=1)) / lengths.clip(1), _STEEPEST_SLOPE_LEVELS
    )


@inlined
def _tone_along(pixels: Array, x: int, y: int, down: bool, offset: int) -> Tone:
    x, y = x + offset * (not down), y + offset * down
    return tone_of(pixels[min(max(y, 0), len(pixels) - 1), min(max(x, 0), pixels.shape[1] - 1)])


@helper
def _change(pixels: Array, x: int, y: int, down: bool) -> Tone:
    """From the pixel before this one, which lies above it or to its left."""
    before, after = _tone_along(pixels, x, y, down, -2), _tone_along(pixels, x, y, down, 1)
    # The near pair sees a thin line, and the far pair an anti-aliased edge.
    near = minus(_tone_along(pixels, x, y, down, 0), _tone_along(pixels, x, y, down, -1))
    far = plus_scaled(minus(after, after), minus(after, before), _FAR_SHARE)
    change = near if dot(near, near) > dot(far, far) else far
    beyond = minus(minus(_tone_along(pixels, x, y, down, 2), after), minus(_tone_along(pixels, x, y, down, -3), before))
    kink = plus_scaled(far, beyond, f32(-1.5) * _FAR_SHARE)  # nothing on an even slope
    is_slope = dot(change, change) < _STEEPEST_SLOPE_LEVELS**2 and 4 * dot(kink, kink) < dot(change, change)
    return kink if is_slope else change


@inlined
def _note(borders: Array, firsts: Array, a: int, b: int, change: Tone, length: int, sums: Array) -> None:
    """Changes are added with their signs, from the earlier region to the later, so that noise cancels."""
    border = firsts[max(a, b)]
    while borders[border, FIRST] != min(a, b):
        border += 1
    put_tone(sums, border, plus_scaled(tone_at(sums, border), change, length if a < b else -length))
    sums[border, _LENGTH] += length


@kernel
def _add_up(pixels: Array, runs: Runs, borders: Array, firsts: Array, sums: Array) -> None:
    """Borders are listed by their later region, and `firsts` says where each region's begin."""
    rows, ends, owners = runs
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1] - 1):
            if owners[run] != owners[run + 1]:
                _note(borders, firsts, owners[run], owners[run + 1], _change(pixels, i64(ends[run]), y, False), 1, sums)
        above, run, start = rows[max(y - 1, 0)], rows[y], 0
        while y and run < rows[y + 1]:
            end = i64(min(ends[above], ends[run]))
            stride = (end - start) // _SAMPLES_PER_CONTACT + 1
            for x in range(start + stride // 2, end if owners[above] != owners[run] else 0, stride):
                _note(borders, firsts, owners[above], owners[run], _change(pixels, x, y, True), stride, sums)
            above, run, start = above + (ends[above] == end), run + (ends[run] == end), end


@kernel
def _unite_pairs(links: Array, sets: Array) -> None:
    for link in range(len(links)):
        unite(sets, links[link, 0], links[link, 1])
    number_sets(sets, len(sets))
