"""Removes what lossy compression leaves along the edges of flat artwork: ringing, and colour that bleeds across.

Such parts have no inside, and a colour that the solid parts nearby explain. Their pixels go to those parts.
"""

import math

import numpy as np

from inkreel.actors.lib.tracing.color import (
    Tone,
    dot,
    light_and_hue,
    minus,
    plus_scaled,
    squared_distance,
    tone_at,
    tone_of,
)
from inkreel.actors.lib.tracing.compiled import Array, f64, helper, i64, inlined, kernel
from inkreel.actors.lib.tracing.graph import AREA, Graph, widths_of
from inkreel.actors.lib.tracing.points import clamp
from inkreel.actors.lib.tracing.runs import Runs, extents, trimmed

_ANCHORS = 3  # solid parts that each other part knows of
_REACH = 3  # borders away
_SOLID_WIDTH_PX, _SOLID_AREA = 3.5, 10
_DISTINCT = 20**2
_RIPPLE, _RIPPLE_SHARE = 16.0, 0.09  # the misfit allowed: a floor, and a share of the edge's contrast
_HUE_WEIGHT = 0.35
_SOFT_EDGE_PX = 2.0


def without_bleed(pixels: Array, runs: Runs, graph: Graph, tones: Array, insides: Array) -> tuple[Runs, Array]:
    """The new runs, and the parts that are gone. Those take the tone of a solid neighbour in `tones`."""
    count, widths = len(tones), widths_of(graph)
    solid = (widths > _SOLID_WIDTH_PX) & (insides >= np.maximum(_SOLID_AREA, graph.parts[:, AREA] / 8))
    anchors, depths = np.full((count, _ANCHORS), -1), np.full((count, _ANCHORS), _REACH + 1)
    anchors[solid, 0], depths[solid, 0] = np.flatnonzero(solid), 0
    sides = np.full((count, 2), -1)
    _explain(graph.borders, tones, widths, anchors, depths, sides)
    gone = sides[:, 0] >= 0
    room = len(runs.ends) + int(extents(runs, count)[gone, 4].sum()) + 1
    split = Runs(np.zeros_like(runs.rows), np.empty(room, np.int32), np.empty(room, np.uint32))
    _share_out(pixels, *runs, tones, sides, *split)
    tones[gone] = tones[sides[gone, 0]]
    return trimmed(split), gone


@helper
def _spread(borders: Array, tones: Array, anchors: Array, depths: Array) -> None:
    for depth in range(_REACH):
        for border in range(1, len(borders)):
            for side in range(2):
                part, other = borders[border, side], borders[border, 1 - side]
                for k in range(_ANCHORS if depths[part, 0] else 0):
                    anchor = anchors[other, k]
                    for slot in range(_ANCHORS if depths[other, k] == depth else 0):
                        if anchors[part, slot] < 0:
                            anchors[part, slot], depths[part, slot] = anchor, depth + 1
                        if squared_distance(tone_at(tones, anchors[part, slot]), tone_at(tones, anchor)) < _DISTINCT:
                            break


@inlined
def _misfit(tone: Tone, a: Tone, b: Tone, soft: bool) -> float:
    """Hue may be any blend of the two sides. Light stays sharp, so only a `soft` part may be a blend in that."""
    (light, hue), (light_step, hue_step) = light_and_hue(minus(tone, a)), light_and_hue(minus(b, a))
    share = clamp(light * light_step / (light_step * light_step + 1e-3), 0.0, 1.0)
    light -= light_step * (share if soft else f64(share > 0.5))
    hue = plus_scaled(hue, hue_step, -clamp(dot(hue, hue_step) / (dot(hue_step, hue_step) + 1e-3), 0.0, 1.0))
    return math.sqrt(3 * light * light + _HUE_WEIGHT * dot(hue, hue))


@kernel
def _explain(borders: Array, tones: Array, widths: Array, anchors: Array, depths: Array, sides: Array) -> None:
    _spread(borders, tones, anchors, depths)
    for part in range(len(tones)):
        least = 1.0
        for i in range(_ANCHORS if depths[part, 0] else 0):
            for k in range(i, _ANCHORS):
                if anchors[part, k] >= 0:
                    a, b = tone_at(tones, anchors[part, i]), tone_at(tones, anchors[part, k])
                    soft = widths[part] <= _SOFT_EDGE_PX and depths[part, k] < _REACH
                    allowed = _RIPPLE + _RIPPLE_SHARE * math.sqrt(squared_distance(a, b))
                    misfit = _misfit(tone_at(tones, part), a, b, soft) / allowed
                    if misfit < least:
                        sides[part, 0], sides[part, 1], least = anchors[part, i], anchors[part, k], misfit


@inlined
def _leans_to_second(pixels: Array, x: int, y: int, a: Tone, b: Tone) -> bool:
    light_step, hue_step = light_and_hue(minus(b, a))
    vote = 0.0
    for dx, dy, weight in ((0, 0, 6), (-1, 0, 1), (1, 0, 1), (0, -1, 1), (0, 1, 1)):
        pixel = pixels[min(max(y + dy, 0), len(pixels) - 1), min(max(x + dx, 0), pixels.shape[1] - 1)]
        light, hue = light_and_hue(minus(tone_of(pixel), a))
        vote += weight * (
            3 * (light - light_step / 2) * light_step + _HUE_WEIGHT * (dot(hue, hue_step) - dot(hue_step, hue_step) / 2)
        )
    return vote > 0


@kernel
def _share_out(
    pixels: Array,
    rows: Array,
    ends: Array,
    owners: Array,
    tones: Array,
    sides: Array,
    new_rows: Array,
    new_ends: Array,
    new_owners: Array,
) -> None:
    made = 0
    for y in range(len(pixels)):
        for run in range(rows[y], rows[y + 1]):
            a, b = sides[owners[run], 0], sides[owners[run], 1]
            if a == b:
                new_ends[made], new_owners[made] = ends[run], i64(owners[run]) if a < 0 else a
                made += 1
                continue
            for x in range(ends[run - 1] * (run > rows[y]), ends[run]):
                second = _leans_to_second(pixels, x, y, tone_at(tones, a), tone_at(tones, b))
                new_ends[made], new_owners[made] = x + 1, b if second else a
                made += 1
        new_rows[y + 1] = made
