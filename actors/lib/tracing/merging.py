"""Merges neighbouring parts wherever the error that this adds is worth the outline that it saves.

In each round every part picks its cheapest neighbour, so a change in one place has only local effects.
"""

import numpy as np

from inkreel.actors.lib.tracing.color import dot, minus, plus_scaled, put_tone, squared_distance, tone_at
from inkreel.actors.lib.tracing.compiled import Array, Check, f32, helper, i64, inlined, kernel, u32
from inkreel.actors.lib.tracing.graph import AREA, FIRST, LENGTH, MASS, SECOND, Graph, contracted
from inkreel.actors.lib.tracing.runs import find_root, number_sets

SHAPE_LENGTH = f32(12)  # a shape costs as many bytes as this many pixels of outline
NO_CHOICE = np.iinfo(np.int64).max

# Each round's share of the price, and whether it looks for fringes.
_ROUNDS = ((0.15, False), (0.3, False), (0.5, False), (0.7, True), (1.0, False), (1.0, True), (1.0, True), (1.0, False))
_FAINTEST_COVER = 0.3


def merge(graph: Graph, price: float, masking: float, check: Check) -> tuple[Graph, Array]:
    """The merged graph, and what became of each part. Uses up `graph`.

    `price` is the squared error that one pixel of outline is worth. A fringe may be off the blend of the two
    sides of its edge by `masking` times their contrast.
    """
    steps = []
    for share, fringes in _ROUNDS:
        check()
        count, limit = len(graph.parts), f32(share * price)
        choices, names = np.full(count, NO_CHOICE), np.arange(count, dtype=np.uint32)
        if fringes:
            _absorb_fringes(*graph, limit, masking, np.zeros((count, 2), np.int64), choices, names)
        else:
            _merge_alike(*graph, limit, choices, names)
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
def _cost(parts: Array, a: int, b: int, length: int) -> float:
    mass_a, mass_b = parts[a, MASS], parts[b, MASS]
    error = squared_distance(tone_at(parts, a), tone_at(parts, b)) * mass_a * mass_b
    return error / ((mass_a + mass_b) * (f32(length) + SHAPE_LENGTH))  # type: ignore[no-any-return]


@inlined
def _join(parts: Array, parents: Array, a: int, b: int) -> None:
    mass, tone = parts[a, MASS] + parts[b, MASS], tone_at(parts, a)
    root = min(a, b)
    put_tone(parts, root, plus_scaled(tone, minus(tone_at(parts, b), tone), parts[b, MASS] / mass))
    parts[root, MASS], parts[root, AREA] = mass, parts[a, AREA] + parts[b, AREA]
    parents[max(a, b)] = root


@kernel
def _merge_alike(parts: Array, borders: Array, limit: float, choices: Array, parents: Array) -> None:
    for border in range(1, len(borders)):
        a, b = borders[border, FIRST], borders[border, SECOND]
        cost = _cost(parts, a, b, borders[border, LENGTH])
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
        if (a != b) & (_cost(parts, a, b, borders[border, LENGTH]) < limit):  # either may have grown since
            _join(parts, parents, a, b)


@kernel
def _compact(parts: Array, parents: Array) -> int:
    kept = 0
    for part in range(len(parts)):
        for column in range(6):
            parts[kept, column] = parts[part, column]
        kept += parents[part] == part
    return number_sets(parents, len(parts))


@helper
def rank_neighbours(borders: Array, longest: Array) -> None:
    """For each part, its two longest borders, each as length << 32 | neighbour."""
    for border in range(1, len(borders)):
        for side in range(2):
            part = borders[border, side]
            entry = i64(borders[border, LENGTH]) << 32 | borders[border, 1 - side]
            longest[part, 1] = max(longest[part, 1], min(longest[part, 0], entry))
            longest[part, 0] = max(longest[part, 0], entry)


@inlined
def _fringe_error(parts: Array, longest: Array, part: int, host: int, masking: float) -> float:
    """The error of giving a part to `host`, whose edge then moves to cover the part's pixels only in part."""
    entry = longest[part, 1] if longest[part, 0] & 0xFFFFFFFF == host else longest[part, 0]
    on_edge = min((entry >> 32) / parts[part, AREA], 1.0)
    if on_edge < 0.4:
        return np.inf
    tone = tone_at(parts, host)
    offset, edge = minus(tone_at(parts, part), tone), minus(tone_at(parts, entry & 0xFFFFFFFF), tone)
    contrast, along, whole = dot(edge, edge), dot(offset, edge), dot(offset, offset)
    if not 0 < along < (1 - _FAINTEST_COVER) * contrast:
        return np.inf
    explained = along * along / contrast
    error = max(whole - explained - masking * masking * contrast, 0.0) + (1 - on_edge) * explained
    return (error + 0.002 * whole) * parts[part, MASS]  # type: ignore[no-any-return]


@kernel
def _absorb_fringes(
    parts: Array, borders: Array, limit: float, masking: float, longest: Array, choices: Array, parents: Array
) -> None:
    """Thin parts that are a blend of two neighbours: what is left of soft edges, and faint stretches of lines."""
    rank_neighbours(borders, longest)
    for border in range(1, len(borders)):
        for side in range(2):
            part, host = borders[border, side], borders[border, 1 - side]
            cost = _fringe_error(parts, longest, part, host, masking) / (borders[border, LENGTH] + SHAPE_LENGTH)
            if cost < limit:
                offer(choices, part, cost, host)
    for part in range(len(parts)):
        if choices[part] == NO_CHOICE or parents[part] != part:
            continue
        host = find_root(parents, choices[part] & 0xFFFFFFFF)
        if host != part and _fringe_error(parts, longest, part, choices[part] & 0xFFFFFFFF, masking) < np.inf:
            parts[part, MASS] *= 0.05
            _join(parts, parents, u32(part), host)
            choices[min(part, host)] = NO_CHOICE
