"""Merges neighbouring parts wherever the error that this adds is worth the outline that it saves.

In each round every part picks its cheapest neighbour, so a change in one place has only local effects.
"""

import numpy as np

from inkreel.actors.lib.tracing.color import dot, minus, plus_scaled, put_tone, squared_distance, tone_at
from inkreel.actors.lib.tracing.compiled import Array, Check, f32, f64, i64, inlined, kernel, u32
from inkreel.actors.lib.tracing.graph import AREA, FIRST, LENGTH, MASS, SECOND, Graph, contracted
from inkreel.actors.lib.tracing.points import clamp
from inkreel.actors.lib.tracing.runs import find_root, number_sets

SHAPE_LENGTH = f32(12)  # a shape costs as many bytes as this many pixels of outline
NO_CHOICE = np.iinfo(np.int64).max

# Each round's share of the price. FRINGES marks those that look for fringes instead.
FRINGES = 0.0
_PLAIN_ROUNDS = (0.2, 0.5, 1.0, 1.0)
_MASKED_ROUNDS = (0.1, 0.3, 0.6, FRINGES, 1.0, FRINGES, FRINGES, 1.0)
_HAIRLINE_MASKING = 0.3
_LARGEST_RIPPLE = 40  # pixels
_FAINTEST_COVER = 0.3


def merge(graph: Graph, price: float, masking: float, settled_area: float, check: Check) -> tuple[Graph, Array]:
    """The merged graph, and what became of each part. Uses up `graph`.

    `price` is the squared error that one pixel of outline is worth. A fringe may be off the blend of the two
    sides of its edge by `masking` times their contrast. Parts that are both larger than `settled_area` merge
    less readily.
    """
    steps = []
    for share in _MASKED_ROUNDS if masking else _PLAIN_ROUNDS:
        check()
        count = len(graph.parts)
        choices, names = np.full(count, NO_CHOICE), np.arange(count, dtype=np.uint32)
        if share == FRINGES:
            longest, peaks = np.zeros((count, 2), np.int64), np.zeros(count, np.float32)
            rank_neighbours(graph.borders, graph.parts, longest, peaks)
            _absorb_fringes(*graph, price, masking, longest, peaks, np.zeros(count, bool), choices, names)
        else:
            _merge_alike(*graph, f32(share * price), f32(1 / settled_area), choices, names)
        graph = contracted(graph, names, graph.parts[: _compact(graph.parts, names)])
        steps.append(names)
    names = steps.pop()
    while steps:
        names = names.take(steps.pop())
    return graph, names


@inlined
def offer(choices: Array, part: int, cost: float, border: int) -> None:
    """Keeps a part's cheapest border. Positive floats sort as their bits do, so one integer holds both."""
    choices[part] = min(choices[part], i64(np.float32(cost).view(np.int32)) << 32 | border)


@inlined
def _cost(parts: Array, a: int, b: int, length: int, stiffness: float) -> float:
    mass_a, mass_b = parts[a, MASS], parts[b, MASS]
    error = squared_distance(tone_at(parts, a), tone_at(parts, b)) * mass_a * mass_b
    error *= f32(1) + min(mass_a, mass_b) * stiffness
    return error / ((mass_a + mass_b) * (f32(length) + SHAPE_LENGTH))  # type: ignore[no-any-return]


@inlined
def _join(parts: Array, parents: Array, a: int, b: int) -> None:
    mass, tone = parts[a, MASS] + parts[b, MASS], tone_at(parts, a)
    root = min(a, b)
    put_tone(parts, root, plus_scaled(tone, minus(tone_at(parts, b), tone), parts[b, MASS] / mass))
    parts[root, MASS], parts[root, AREA] = mass, parts[a, AREA] + parts[b, AREA]
    parents[max(a, b)] = root


@kernel
def _merge_alike(parts: Array, borders: Array, limit: float, stiffness: float, choices: Array, parents: Array) -> None:
    for border in range(1, len(borders)):
        a, b = borders[border, FIRST], borders[border, SECOND]
        cost = _cost(parts, a, b, borders[border, LENGTH], stiffness)
        offer(choices, a, cost, border)
        offer(choices, b, cost, border)
    wanted, ceiling = 0, i64(np.float32(limit).view(np.int32)) << 32
    for part in range(len(parts)):
        choice = choices[part]
        choices[wanted] = choice & 0xFFFFFFFF
        wanted += choice < ceiling
    for i in range(wanted):
        border = u32(choices[i])
        a, b = find_root(parents, borders[border, FIRST]), find_root(parents, borders[border, SECOND])
        if (a != b) & (_cost(parts, a, b, borders[border, LENGTH], stiffness) < limit):  # either may have grown since
            _join(parts, parents, a, b)


@kernel
def _compact(parts: Array, parents: Array) -> int:
    kept = 0
    for part in range(len(parts)):
        for column in range(6):
            parts[kept, column] = parts[part, column]
        kept += parents[part] == part
    return number_sets(parents, len(parts))


@kernel
def rank_neighbours(borders: Array, parts: Array, longest: Array, peaks: Array) -> None:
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
    if area <= _LARGEST_RIPPLE or on_edge >= 0.4:
        error -= masking * masking * peaks[part]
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
        _join(parts, parents, u32(part), find_root(parents, host))
