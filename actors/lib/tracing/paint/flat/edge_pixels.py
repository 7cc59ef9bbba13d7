"""Once the paints of flat artwork are known, gives each pixel along an edge to the paint that covers most of it.

A line or gap under a pixel wide covers most of none, so it gets the pixels along its ridge. A pixel that changes hands
brings its neighbours up for review, which follows a faint stroke to its end.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import clamp, prefetch
from inkreel.actors.lib.tracing.paint.ramps import RAMP, tone_near
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of, trimmed
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.tones import (
    ALPHA,
    OPAQUE,
    Tone,
    dot,
    luma_and_chroma,
    minus,
    plus_scaled,
    squared_distance,
    stressed,
    tone_at,
    tone_of,
)

# A label is a byte. Its top bit marks a pixel that has changed hands, which none may do twice.
_MOVED, MOST_PAINTS = 128, 127

_LEAST_MISFIT_LEVELS = 20  # a pixel that is nearer to its paint stays, whatever lies beside it
_CLEAR_COVER = 0.6  # from here up a rival takes a pixel outright; at exactly a half, noise would fray the edge
# The share of a pixel's misfit that a rival may leave unexplained, to take it outright and as the ridge of a line.
_MOST_UNEXPLAINED, _MOST_UNEXPLAINED_ON_RIDGE = 0.6, 0.25
_COVER_PENALTY = 0.1  # of two paints that explain a pixel alike, the one that needs less cover is across the edge
# Blurred chroma is fainter than the cover, but never missing. A rival whose chroma differs by this much must show this
# share of it, since luma alone can't tell paints apart.
_CLEAR_CHROMA_LEVELS, _LEAST_CHROMA_SHARE = 20, 0.1
_LEAST_RIDGE_HEIGHT = 0.35  # in cover, over both its sides together; a lower one is noise
_NARROWEST_KEPT_PX, _NARROWEST_FOLLOWED_PX = 0.35, 0.5  # a line is kept more readily than extended, so none sprouts
_PLAIN_EDGE_RATIO = 3  # of a pixel's squared misfit to that of the one behind it
_ROWS_AHEAD, _COLUMNS_AHEAD = 3, 24


class _Picture(NamedTuple):
    pixels: Array
    labels: Array  # H×W bytes: each pixel's row of `paints`
    paints: Array  # see the `ramps` module
    ramps: Array


def reassign_edge_pixels(pixels: Array, regions: Segmentation, luma_stress: float) -> Segmentation:
    """Reviews the edges between regions, of which there is one for each paint and at most MOST_PAINTS."""
    paints = np.empty((len(regions.tones), RAMP + 1), np.float32)
    paints[:, :RAMP], paints[:, RAMP] = regions.tones, regions.ramp_rows
    labels, moved = np.empty(pixels.shape, np.uint8), np.empty(pixels.size, np.int64)
    count = _review(_Picture(pixels, labels, paints, regions.ramps), regions.runs, luma_stress, moved)
    most = len(regions.runs.ends) + 2 * count
    runs = Runs(np.zeros_like(regions.runs.rows), np.empty(most, np.int32), np.empty(most, np.uint32))
    _splice(regions.runs, labels, np.sort(moved[:count]), runs)
    return regions._replace(runs=trimmed(runs))


@inlined
def _paint_at(labels: Array, x: int, y: int) -> int:
    return i64(labels[u64(y), u64(x)] & _MOVED - 1)


@inlined
def _ridge_width(cover: float, before: float, after: float) -> float:
    """The width of the line whose ridge is the middle one of three pixels, or zero."""
    stands_out = (cover >= before) & (cover > after) & (2 * cover - before - after > _LEAST_RIDGE_HEIGHT)
    return cover + max(before, after, 0.0) if stands_out else 0.0


@inlined
def _best_rival(picture: _Picture, x: int, y: int, stress: float) -> tuple[int, Tone, float, float]:
    """Finds the paint beside a pixel whose blend with the pixel's own explains it best.

    Returns that paint; a gauge, whose dot product with a step in tone is a step in the paint's cover; its cover of the
    pixel; and the share of the pixel's misfit that is still unexplained.
    """
    pixels, labels, paints, ramps = picture
    own = i64(labels[y, x])
    tone, pixel = tone_near(paints, ramps, own, x, y), tone_of(pixels[y, x])
    offset = minus(pixel, tone)
    (_, offset_chroma), misfit = luma_and_chroma(offset), dot(offset, stressed(offset, stress))
    rival, last_tried, least, cover, gauge = own, own, np.inf, 0.0, offset
    for row in range(max(y - 1, 0), min(y + 2, len(pixels))):
        for column in range(max(x - 1, 0), min(x + 2, pixels.shape[1])):
            label = _paint_at(labels, column, row)
            if label in (own, last_tried):
                continue
            last_tried, other = label, tone_near(paints, ramps, label, x, y)
            if other[ALPHA] < OPAQUE <= pixel[ALPHA]:
                continue
            step = minus(other, tone)
            sharp, (_, chroma) = stressed(step, stress), luma_and_chroma(step)
            along, contrast = dot(offset, sharp), dot(step, sharp) + f32(1)
            share = clamp(along / contrast, 0.0, 1.0)
            error = misfit - share * (2 * along - share * contrast) + _COVER_PENALTY * share * misfit
            is_colorful = stress > 0 and dot(chroma, chroma) > _CLEAR_CHROMA_LEVELS**2
            lacks_chroma = is_colorful and dot(offset_chroma, chroma) < _LEAST_CHROMA_SHARE * share * dot(
                chroma, chroma
            )
            if error < least and not lacks_chroma:
                rival, least, cover = label, error, share
                gauge = plus_scaled(minus(step, step), sharp, f32(1) / contrast)
    return rival, gauge, cover, least / misfit


@inlined
def _is_stranded(labels: Array, x: int, y: int, own: int, least_kin: int) -> bool:
    """Whether a pixel lies on an edge between two other paints, with too few of its own paint beside it."""
    kin, first_other, has_two_others = -1, own, False
    for row in range(max(y - 1, 0), min(y + 2, len(labels))):
        for column in range(max(x - 1, 0), min(x + 2, labels.shape[1])):
            label = _paint_at(labels, column, row)
            first_other = label if first_other == own else first_other
            kin += label == own
            has_two_others |= (label != own) & (label != first_other)
    return has_two_others & (kin < least_kin)


@helper
def _rightful_paint(picture: _Picture, x: int, y: int, stress: float) -> int:
    pixels, labels, paints, ramps = picture
    own, (rival, gauge, cover, unexplained) = i64(labels[y, x]), _best_rival(picture, x, y, stress)
    if _is_stranded(labels, x, y, own, 2 if stress else 1):  # compression strands pixels in pairs too
        return rival
    if cover < _NARROWEST_FOLLOWED_PX / 2:
        return own
    left, right = max(x - 1, 0), min(x + 1, pixels.shape[1] - 1)
    top, bottom = max(y - 1, 0), min(y + 1, len(pixels) - 1)
    base = dot(tone_near(paints, ramps, own, x, y), gauge)
    west, east = dot(tone_of(pixels[y, left]), gauge) - base, dot(tone_of(pixels[y, right]), gauge) - base
    north, south = dot(tone_of(pixels[top, x]), gauge) - base, dot(tone_of(pixels[bottom, x]), gauge) - base
    own_line_px = max(_ridge_width(1 - cover, 1 - west, 1 - east), _ridge_width(1 - cover, 1 - north, 1 - south))
    if own_line_px > _NARROWEST_KEPT_PX:
        return own
    if cover > _CLEAR_COVER:
        return rival if unexplained < _MOST_UNEXPLAINED else own
    # A line that has a pixel in this row or column already needs no second one.
    free_row = (right - left == 2) & (_paint_at(labels, left, y) != rival) & (_paint_at(labels, right, y) != rival)
    free_column = (bottom - top == 2) & (_paint_at(labels, x, top) != rival) & (_paint_at(labels, x, bottom) != rival)
    line_px = max(_ridge_width(cover, west, east) * free_row, _ridge_width(cover, north, south) * free_column)
    return rival if line_px > _NARROWEST_FOLLOWED_PX and unexplained < _MOST_UNEXPLAINED_ON_RIDGE else own


@inlined
def _is_plain_edge(picture: _Picture, x: int, y: int) -> bool:
    """A quick test that most pixels pass: it is nearer its own flat paint, and the one behind it much nearer still."""
    pixels, labels, paints, _ = picture
    own = labels[u64(y), u64(x)]
    if own & _MOVED or paints[own, RAMP] or not (0 < x < pixels.shape[1] - 1 and 0 < y < len(pixels) - 1):
        return False
    tone = tone_at(paints, own)
    misfit = squared_distance(tone_of(pixels[u64(y), u64(x)]), tone)
    if misfit < _LEAST_MISFIT_LEVELS**2:
        return True
    dx = i64(labels[u64(y), u64(x + 1)] != own) - i64(labels[u64(y), u64(x - 1)] != own)
    dy = (i64(labels[u64(y + 1), u64(x)] != own) - i64(labels[u64(y - 1), u64(x)] != own)) * (dx == 0)
    contrast = squared_distance(tone_at(paints, _paint_at(labels, x + dx, y + dy)), tone)
    behind = squared_distance(tone_of(pixels[u64(y - dy), u64(x - dx)]), tone)
    return (misfit < _CLEAR_COVER**2 * contrast) & (_PLAIN_EDGE_RATIO * behind < misfit)


@inlined
def _review_pixel(picture: _Picture, x: int, y: int, stress: float, moved: Array, count: int) -> int:
    """Adds the pixel to the `count` in `moved` if it changes hands, and returns the new count."""
    pixels, labels, paints, ramps = picture
    label = labels[u64(y), u64(x)]
    if label & _MOVED:
        return count
    if (
        squared_distance(tone_of(pixels[u64(y), u64(x)]), tone_near(paints, ramps, label, x, y))
        < _LEAST_MISFIT_LEVELS**2
    ):
        return count
    rightful = _rightful_paint(picture, x, y, stress)
    if rightful == label:
        return count
    labels[y, x], moved[count] = rightful | _MOVED, y << 32 | x
    return count + 1


@inlined
def _fill_labels(runs: Runs, labels: Array) -> None:
    for y in range(len(labels)):
        for run in range(runs.rows[y], runs.rows[y + 1]):
            stretch, label = labels[y][start_of(runs, y, run) : runs.ends[run]], np.uint8(runs.owners[run])
            for x in range(len(stretch)):
                stretch[x] = label


@kernel
def _review(picture: _Picture, runs: Runs, stress: float, moved: Array) -> int:
    """Lists the pixels that change hands in `moved`, as row << 32 | column, and returns how many."""
    (rows, ends, owners), (height, width), count = runs, picture.labels.shape, 0
    _fill_labels(runs, picture.labels)
    for y in range(height):
        above, below, x = rows[max(y - 1, 0)], rows[min(y + 1, height - 1)], 0
        for run in range(rows[y], rows[y + 1]):
            start, end, owner = x, i64(ends[run]), owners[run]
            prefetch(picture.pixels, (y + _ROWS_AHEAD) * width + end)
            prefetch(picture.labels, (y + _ROWS_AHEAD) * width + end)
            while x < end:
                above, below = above + (ends[u64(above)] <= x), below + (ends[u64(below)] <= x)
                if x in (start, end - 1) or owners[u64(above)] != owner or owners[u64(below)] != owner:
                    prefetch(picture.pixels, (y + 1) * width + x + _COLUMNS_AHEAD)  # for a level edge
                    if not _is_plain_edge(picture, x, y):
                        count = _review_pixel(picture, x, y, stress, moved, count)
                    x += 1
                else:  # no edge comes before one of the three runs ends
                    x = min(end - 1, ends[u64(above)], ends[u64(below)])
    followed = 0
    while followed < count:
        x, y, followed = moved[followed] & 0xFFFFFFFF, moved[followed] >> 32, followed + 1
        for row in range(max(y - 1, 0), min(y + 2, height)):
            for column in range(max(x - 1, 0), min(x + 2, width)):
                count = _review_pixel(picture, column, row, stress, moved, count)
    return count


@kernel
def _splice(runs: Runs, labels: Array, moved: Array, out: Runs) -> None:
    """Copies the runs, with the `moved` pixels, which are in reading order, in their new paints."""
    made, waiting = -1, 0
    for y in range(len(labels)):
        x, previous = 0, -1
        for run in range(runs.rows[y], runs.rows[y + 1]):
            while x < runs.ends[run]:
                due = moved[waiting] - (y << 32) if waiting < len(moved) else 1 << 32
                label = _paint_at(labels, x, y) if due == x else i64(runs.owners[run])
                x, waiting = (x + 1, waiting + 1) if due == x else (min(due, runs.ends[run]), waiting)
                made += label != previous
                out.ends[made], out.owners[made], previous = x, label, label
        out.rows[y + 1] = made + 1
