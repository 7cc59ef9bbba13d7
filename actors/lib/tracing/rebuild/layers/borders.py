"""The connected regions of one swatch, and the loops of points that bound them."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.tracing.outline.loops import COLUMN, HEADING, NEIGHBOUR, ROW, SIDE_COLUMNS, step_of, walk
from inkreel.actors.lib.tracing.rebuild.picture.unmixing import Mixture, share_of
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.runs import Runs, extents, label_map, runs_of_labels
from inkreel.actors.lib.tracing.tones import dot, minus, tone_at

RIM = 0  # the label beyond the picture

_LEAST_DOT_COVER = 0.5  # in pixels; a speck with less is noise, and in a noisy picture it needs more
_FRINGE_COVERS = 12  # a region between two others must be so many times larger, or it is only a blend of them


class Border(NamedTuple):
    """A loop with its region on the right."""

    region: int
    is_hole: bool
    places: Array  # complex
    neighbours: Array  # the region beyond each place


class RegionMap(NamedTuple):
    """Regions are labelled from 1, those of the commonest swatch first."""

    labels: Array  # inside a margin of RIM that is one pixel wide
    swatches: Array  # by label
    areas: Array
    borders: list[Border]


def region_map(
    mixture: Mixture, tones: Array, least_cover: float, has_seams: bool, most_sides: int
) -> RegionMap | None:
    """None if the borders have more sides of pixels than that. Specks under `least_cover` pixels are dropped.

    If the picture `has_seams`, so is every line one pixel wide between two other swatches.
    """
    for is_last in (False, True):
        runs = runs_of_labels(mixture.labels)
        if len(runs.ends) > most_sides:
            return None
        # Where two swatches cross at a corner, `connected` lets the rarer one through, and `walk` the higher label.
        standing = np.bincount(mixture.labels[::3, ::3].ravel(), minlength=256).argsort(kind="stable").argsort()
        runs, origins, _ = connected(runs, standing)
        boxes = extents(runs, len(origins))
        order = np.argsort(-standing[origins], kind="stable")
        runs = runs._replace(owners=np.argsort(order).astype(np.uint32)[runs.owners])
        labels, swatches = label_map(runs), np.append(0, origins[order]).astype(np.int64)
        if is_last or not _absorb_specks(
            labels, boxes[order], swatches, tones, _LEAST_DOT_COVER + least_cover, has_seams, mixture
        ):
            break
    sides, loops = np.empty((most_sides + 1, SIDE_COLUMNS), np.int32), np.empty((len(runs.ends) + 1, 3), np.int64)
    places = np.empty(most_sides, np.complex128)
    count = _walk_all(
        runs, labels.reshape(-1), np.zeros(labels.size, np.bool_), swatches, mixture, sides, places, loops
    )
    if count < 0:
        return None
    borders, start = [], 0
    for region, is_hole, end in loops[:count].tolist():
        borders.append(Border(region, bool(is_hole), places[start:end], sides[start:end, NEIGHBOUR]))
        start = end
    return RegionMap(labels, swatches, np.append(0, boxes[order, 4]), borders)


@kernel
def _absorb_specks(
    labels: Array, boxes: Array, swatches: Array, tones: Array, least_cover: float, has_seams: bool, mixture: Mixture
) -> int:
    """Gives their pixels to the neighbour with the largest share in them. Returns how many regions went."""
    absorbed, most_fringe = 0, _FRINGE_COVERS * least_cover
    for region in range(1, len(boxes) + 1):
        left, top, right, bottom, area = boxes[region - 1]
        is_seam = has_seams and area <= right - left + bottom - top
        if area > most_fringe and not is_seam:
            continue
        cover, host, best, between = 0.0, 0, -1.0, False
        for y in range(top - 1, bottom + 1):
            for x in range(left - 1, right + 1):
                cover += share_of(mixture, swatches[region], y, x)
                for dy, dx in ((0, 1), (1, 0), (0, -1), (-1, 0)):
                    other = labels[y + 1 + dy, x + 1 + dx] if labels[y + 1, x + 1] == region else RIM
                    if other != RIM and other != region:
                        if host and swatches[other] != swatches[host]:
                            own, one = tone_at(tones, swatches[region]), tone_at(tones, swatches[host])
                            # In a clean picture, what is no blend of its two sides is a line between them.
                            is_blend = dot(minus(one, own), minus(tone_at(tones, swatches[other]), own)) < 0
                            between |= is_blend or is_seam or area == 1 or least_cover > _LEAST_DOT_COVER
                        appeal = share_of(mixture, swatches[other], y, x) + 1 / (1 + other)
                        host, best = (other, appeal) if appeal > best else (host, best)
        if host and (cover < least_cover or between):
            absorbed += 1
            for y in range(top, bottom):
                for x in range(left, right):
                    if labels[y + 1, x + 1] == region:
                        mixture.labels[y, x] = mixture.others[y, x] = swatches[host]
    return absorbed


@kernel
def _walk_all(
    runs: Runs, labels: Array, seen: Array, swatches: Array, mixture: Mixture, sides: Array, places: Array, loops: Array
) -> int:
    """Returns the number of loops, or -1 if there is no room for them."""
    stride, count, used = mixture.labels.shape[1] + 2, 0, 0
    for y in range(len(runs.rows) - 1):
        x = 0
        for run in range(runs.rows[y], runs.rows[y + 1]):
            if not seen[(y + 1) * stride + x + 1]:
                region, found = runs.owners[run] + 1, walk(labels, stride, x, y, seen, sides[used:])
                if used + found.side_count > len(places):
                    return -1
                for side in range(used, used + found.side_count):
                    places[side] = _place_on(sides[side], swatches[region], swatches, mixture)
                used += found.side_count
                loops[count, 0], loops[count, 1], loops[count, 2] = region, found.is_hole, used
                count += 1
            x = runs.ends[run]
    return count


@inlined
def _place_on(side: Array, swatch: int, swatches: Array, mixture: Mixture) -> complex:
    """Where the edge crosses between the two pixels of a side, by how much of each the region covers."""
    dx, dy = step_of(side[HEADING])
    x, y, offset = side[COLUMN], side[ROW], 0.0
    if side[NEIGHBOUR] != RIM:
        other = swatches[side[NEIGHBOUR]]
        # A line one pixel wide has two sides, which share what it lacks.
        lacking, spilled = share_of(mixture, other, y, x), share_of(mixture, swatch, y - dx, x + dy)
        lacking /= 1 + (share_of(mixture, swatch, y + dx, x - dy) < share_of(mixture, swatch, y, x) < 0.9)
        spilled /= 1 + (
            share_of(mixture, other, y - 2 * dx, x + 2 * dy) < share_of(mixture, other, y - dx, x + dy) < 0.9
        )
        offset = min(max(spilled - lacking, -0.45), 0.45)
    return complex(x + 0.5 + (0.5 + offset) * dy, y + 0.5 - (0.5 + offset) * dx)
