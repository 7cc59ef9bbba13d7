"""A round of merging for flat artwork, which gives what is left of soft edges to the parts beside them."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f64, i64, inlined, kernel, u32
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.segment.graph import AREA, FIRST, LENGTH, MASS, SECOND, Graph
from inkreel.actors.lib.tracing.segment.joining import NO_CHOICE, SHAPE_LENGTH, join_parts, offer
from inkreel.actors.lib.tracing.segment.runs import find_root
from inkreel.actors.lib.tracing.tones import dot, minus, squared_distance, tone_at

_HAIRLINE_MASKING = 0.2
_LARGEST_RIPPLE = 40  # pixels
_FAINTEST_COVER = 0.3


def absorb_fringes(graph: Graph, price: float, masking: float, choices: Array, parents: Array) -> None:
    """Joins parts in `graph.parts` and `parents`. `choices` start as NO_CHOICE."""
    count = len(graph.parts)
    longest, peaks = np.zeros((count, 2), np.int64), np.zeros(count, np.float32)
    _rank_neighbours(graph.borders, graph.parts, longest, peaks)
    _absorb_fringes(*graph, price, masking, longest, peaks, np.zeros(count, bool), choices, parents)


@kernel
def _rank_neighbours(borders: Array, parts: Array, longest: Array, peaks: Array) -> None:
    """For each part, its two longest borders, each as length << 32 | neighbour, and its highest squared contrast."""
    for border in range(1, len(borders)):
        contrast = squared_distance(tone_at(parts, borders[border, FIRST]), tone_at(parts, borders[border, SECOND]))
        for side in range(2):
            part = borders[border, side]
            entry = i64(borders[border, LENGTH]) << 32 | borders[border, 1 - side]
            longest[part, 1] = max(longest[part, 1], min(longest[part, 0], entry))
            longest[part, 0] = max(longest[part, 0], entry)
            peaks[part] = max(peaks[part], contrast)


@inlined
def _other_side(longest: Array, part: int, host: int) -> tuple[int, int]:
    """The neighbour, other than `host`, with the longest border, and that length."""
    entry = longest[part, 1] if longest[part, 0] & 0xFFFFFFFF == host else longest[part, 0]
    return entry & 0xFFFFFFFF, entry >> 32


@inlined
def _fringe_error(
    parts: Array, longest: Array, peaks: Array, part: int, host: int, contact: int, masking: float
) -> float:
    """The error of giving a part to `host`, whose edge then moves to cover the part's pixels only in part."""
    other, length = _other_side(longest, part, host)
    tone, area = tone_at(parts, host), parts[part, AREA]
    offset, edge = minus(tone_at(parts, part), tone), minus(tone_at(parts, other), tone)
    contrast, along, whole = dot(edge, edge), dot(offset, edge), dot(offset, offset)
    on_edge, error = min(length / area, 1.0), f64(whole)
    # A part that lies mostly beside the other side is a faint stretch of a line, and goes on with that line.
    faintest = 0.5 - clamp(0.4 * (length - contact) / (length + contact), _FAINTEST_COVER - 0.5, 0.5 - _FAINTEST_COVER)
    if on_edge >= 0.4 and 0 < along < (1.03 - faintest) * contrast:
        error -= on_edge * along * along / contrast
    if on_edge >= 0.9 and contrast > 1.5 * whole:  # a hairline along an edge between two other parts
        error -= _HAIRLINE_MASKING**2 * contrast
    if area <= _LARGEST_RIPPLE:
        error -= masking * masking * peaks[part]
    elif on_edge >= 0.4:
        error -= masking * masking * (contrast + 0.2 * peaks[part])
    return (max(error, 0.0) + 0.002 * whole) * area  # type: ignore[no-any-return]


@kernel
def _absorb_fringes(
    parts: Array,
    borders: Array,
    price: float,
    masking: float,
    longest: Array,
    peaks: Array,
    needed: Array,
    choices: Array,
    parents: Array,
) -> None:
    """What is left of soft edges, faint stretches of lines, and the ringing beside strong edges."""
    for border in range(1, len(borders)):
        for side in range(2):
            part, host = borders[border, side], borders[border, 1 - side]
            if parts[part, AREA] > max(_LARGEST_RIPPLE, 2.5 * (longest[part, 0] >> 32)):  # too wide to be a fringe
                continue
            cost = _fringe_error(parts, longest, peaks, part, host, i64(borders[border, LENGTH]), masking) / (
                borders[border, LENGTH] + SHAPE_LENGTH
            )
            if cost < price:
                offer(choices, part, cost, host)
    for part in range(len(parts)):
        host = choices[part] & 0xFFFFFFFF
        # A part that stood in for another's colour stays for this round, and one that has gone stands in for none.
        if choices[part] == NO_CHOICE or needed[part] or choices[host] < 0:
            continue
        needed[host], choices[part] = True, -1
        parts[part, MASS] *= 0.05
        join_parts(parts, parents, u32(part), find_root(parents, host))
