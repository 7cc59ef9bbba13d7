"""Once the paints of flat artwork are known, gives each pixel along an edge to the paint that covers most of it.

A line or gap under a pixel wide covers most of none, so it gets the pixels along its ridge. A pixel that changes hands
brings its neighbours up for review, which follows a faint stroke to its end.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import clamp, prefetch
from inkreel.actors.lib.tracing.paint.flat.evidence import OPAQUE
from inkreel.actors.lib.tracing.paint.ramps import RAMP, tone_near
from inkreel.actors.lib.tracing.segment.runs import Runs, trimmed
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.tones import (
    Tone,
    dot,
    light_and_hue,
    minus,
    plus_scaled,
    squared_distance,
    stressed,
    tone_at,
    tone_of,
)

MOST_PAINTS = 127
_LEAST_MISFIT = 20**2
_RIDGE_HEIGHT = 0.35  # over both its sides together
_NARROWEST_KEPT_PX, _NARROWEST_FOLLOWED_PX = 0.35, 0.5
_CLEAR_HUE = 20**2
_CLEAR_COVER = 0.6
_MOVED = 128  # a bit of a label: each pixel changes hands once at most

Picture = tuple[Array, Array, Array, Array]  # pixels, a byte label for each, and the labels' paints and ramps


def shared_out(pixels: Array, parts: Segmentation, stress: float) -> Segmentation:
    """`parts` has one for each paint."""
    paints = np.empty((len(parts.tones), 5), np.float32)
    paints[:, :RAMP], paints[:, RAMP] = parts.tones, parts.ramp_rows
    labels, moved = np.empty(pixels.shape, np.uint8), np.empty(pixels.size, np.int64)
    count = _review((pixels, labels, paints, parts.ramps), *parts.runs, stress, moved)
    room = len(parts.runs.ends) + 2 * count
    runs = Runs(np.zeros_like(parts.runs.rows), np.empty(room, np.int32), np.empty(room, np.uint32))
    _patch(*parts.runs, labels, np.sort(moved[:count]), *runs)
    return parts._replace(runs=trimmed(runs))


@inlined
def _ridge(cover: float, before: float, after: float) -> float:
    """The width of the line whose ridge is the middle one of three pixels, or zero."""
    stands_out = (cover >= before) & (cover > after) & (2 * cover - before - after > _RIDGE_HEIGHT)
    return cover + max(before, after, 0.0) if stands_out else 0.0


@inlined
def _rival(picture: Picture, x: int, y: int, stress: float) -> tuple[int, Tone, float, float]:
    """The paint beside a pixel whose blend with its own explains it best.

    Then the gauge that measures that paint's cover, the cover, and the share of the misfit that is left.
    """
    pixels, labels, paints, ramps = picture
    own = i64(labels[y, x])
    tone, pixel = tone_near(paints, ramps, own, x, y), tone_of(pixels[y, x])
    offset = minus(pixel, tone)
    offset_hue = light_and_hue(offset)[1]
    rival, last, least, cover, gauge, whole = own, own, np.inf, 0.0, offset, dot(offset, stressed(offset, stress))
    for row in range(max(y - 1, 0), min(y + 2, len(pixels))):
        for column in range(max(x - 1, 0), min(x + 2, pixels.shape[1])):
            label = i64(labels[u64(row), u64(column)] & _MOVED - 1)
            if label in (own, last):
                continue
            last, other = label, tone_near(paints, ramps, label, x, y)
            if other[3] < OPAQUE <= pixel[3]:
                continue
            step = minus(other, tone)
            sharp = stressed(step, stress)
            along, contrast = dot(offset, sharp), dot(step, sharp) + f32(1)
            share = clamp(along / contrast, 0.0, 1.0)
            # Of two paints that explain it alike, the one that needs less cover is across the edge.
            error = whole - share * (2 * along - share * contrast) + 0.1 * share * whole
            # Light alone cannot tell inks apart. Blurred hue is fainter than the cover, but never missing.
            hue = light_and_hue(step)[1]
            hueless = stress > 0 and dot(hue, hue) > _CLEAR_HUE and dot(offset_hue, hue) < 0.1 * share * dot(hue, hue)
            if error < least and not hueless:
                rival, least, cover = label, error, share
                gauge = plus_scaled(minus(step, step), sharp, f32(1) / contrast)
    return rival, gauge, cover, least / whole


@inlined
def _is_stranded(labels: Array, x: int, y: int, own: int, least_kin: int) -> bool:
    """Whether a pixel has too few of its paint beside it, on an edge between two others."""
    kin, first, mixed = -1, own, False
    for row in range(max(y - 1, 0), min(y + 2, len(labels))):
        for column in range(max(x - 1, 0), min(x + 2, labels.shape[1])):
            label = i64(labels[u64(row), u64(column)] & _MOVED - 1)
            first = label if first == own else first
            kin, mixed = kin + (label == own), mixed | ((label != own) & (label != first))
    return mixed & (kin < least_kin)


@helper
def _owner(picture: Picture, x: int, y: int, stress: float) -> int:
    pixels, labels, paints, ramps = picture
    own, (rival, gauge, cover, misfit) = i64(labels[y, x]), _rival(picture, x, y, stress)
    if _is_stranded(labels, x, y, own, 2 if stress else 1):
        return rival
    if cover < _NARROWEST_FOLLOWED_PX / 2:
        return own
    left, right, top, bottom = (
        max(x - 1, 0),
        min(x + 1, pixels.shape[1] - 1),
        max(y - 1, 0),
        min(y + 1, len(pixels) - 1),
    )
    base = dot(tone_near(paints, ramps, own, x, y), gauge)
    west, east = dot(tone_of(pixels[y, left]), gauge) - base, dot(tone_of(pixels[y, right]), gauge) - base
    north, south = dot(tone_of(pixels[top, x]), gauge) - base, dot(tone_of(pixels[bottom, x]), gauge) - base
    if max(_ridge(1 - cover, 1 - west, 1 - east), _ridge(1 - cover, 1 - north, 1 - south)) > _NARROWEST_KEPT_PX:
        return own
    if cover > _CLEAR_COVER:
        return rival if misfit < 0.6 else own
    level = (right - left == 2) & (labels[y, left] & _MOVED - 1 != rival) & (labels[y, right] & _MOVED - 1 != rival)
    upright = (bottom - top == 2) & (labels[top, x] & _MOVED - 1 != rival) & (labels[bottom, x] & _MOVED - 1 != rival)
    line = max(_ridge(cover, west, east) * level, _ridge(cover, north, south) * upright)
    return rival if line > _NARROWEST_FOLLOWED_PX and misfit < 0.25 else own


@inlined
def _is_plain_edge(picture: Picture, x: int, y: int) -> bool:
    """A quick test that most pixels pass: it is nearer its own flat paint, and the one behind it much nearer still."""
    pixels, labels, paints, _ = picture
    own = labels[u64(y), u64(x)]
    if own & _MOVED or paints[own, RAMP] or not (0 < x < pixels.shape[1] - 1 and 0 < y < len(pixels) - 1):
        return False
    tone = tone_at(paints, own)
    misfit = squared_distance(tone_of(pixels[u64(y), u64(x)]), tone)
    if misfit < _LEAST_MISFIT:
        return True
    dx = i64(labels[u64(y), u64(x + 1)] != own) - i64(labels[u64(y), u64(x - 1)] != own)
    dy = (i64(labels[u64(y + 1), u64(x)] != own) - i64(labels[u64(y - 1), u64(x)] != own)) * (dx == 0)
    contrast = squared_distance(tone_at(paints, labels[u64(y + dy), u64(x + dx)] & _MOVED - 1), tone)
    behind = squared_distance(tone_of(pixels[u64(y - dy), u64(x - dx)]), tone)
    return (misfit < _CLEAR_COVER**2 * contrast) & (3 * behind < misfit)


@inlined
def _visit(picture: Picture, x: int, y: int, stress: float, moved: Array, count: int) -> int:
    pixels, labels, paints, ramps = picture
    label = labels[u64(y), u64(x)]
    if (
        label & _MOVED
        or squared_distance(tone_of(pixels[u64(y), u64(x)]), tone_near(paints, ramps, label, x, y)) < _LEAST_MISFIT
    ):
        return count
    owner = _owner(picture, x, y, stress)
    if owner == label:
        return count
    labels[y, x], moved[count] = owner | _MOVED, y << 32 | x
    return count + 1


@kernel
def _review(picture: Picture, rows: Array, ends: Array, owners: Array, stress: float, moved: Array) -> int:
    """Lists the pixels that change hands, as row << 32 | column."""
    labels, count, done = picture[1], 0, 0
    height, width = labels.shape
    for y in range(height):
        for run in range(rows[y], rows[y + 1]):
            stretch, label = labels[y][ends[run - 1] * (run > rows[y]) : ends[run]], np.uint8(owners[run])
            for x in range(len(stretch)):
                stretch[x] = label
    for y in range(height):
        above, below, x = rows[max(y - 1, 0)], rows[min(y + 1, height - 1)], 0
        for run in range(rows[y], rows[y + 1]):
            start, end = x, i64(ends[run])
            prefetch(picture[0], (y + 3) * width + end)
            prefetch(labels, (y + 3) * width + end)
            while x < end:
                above, below = above + (ends[above] <= x), below + (ends[below] <= x)
                if x in (start, end - 1) or owners[above] != owners[run] or owners[below] != owners[run]:
                    if not _is_plain_edge(picture, x, y):
                        count = _visit(picture, x, y, stress, moved, count)
                    x += 1
                else:
                    x = min(end - 1, ends[above], ends[below])
    while done < count:
        x, y, done = moved[done] & 0xFFFFFFFF, moved[done] >> 32, done + 1
        for row in range(max(y - 1, 0), min(y + 2, height)):
            for column in range(max(x - 1, 0), min(x + 2, width)):
                count = _visit(picture, column, row, stress, moved, count)
    return count


@kernel
def _patch(
    rows: Array,
    ends: Array,
    owners: Array,
    labels: Array,
    moved: Array,
    new_rows: Array,
    new_ends: Array,
    new_owners: Array,
) -> None:
    made, waiting = -1, 0
    for y in range(len(labels)):
        x, previous = 0, -1
        for run in range(rows[y], rows[y + 1]):
            while x < ends[run]:
                due = moved[waiting] - (y << 32) if waiting < len(moved) else 1 << 32
                label = i64(labels[y, x] & _MOVED - 1) if due == x else i64(owners[run])
                x, waiting = (x + 1, waiting + 1) if due == x else (min(due, ends[run]), waiting)
                made += label != previous
                new_ends[made], new_owners[made], previous = x, label, label
        new_rows[y + 1] = made + 1
