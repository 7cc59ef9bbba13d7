"""Merges neighbouring parts wherever the error that this adds is worth the outline that it saves.

In each round every part picks its cheapest neighbour, so a change in one place has only local effects.
"""

import numpy as np

from inkreel.actors.lib.tracing.color import squared_distance, tone_at
from inkreel.actors.lib.tracing.compiled import Array, Check, f32, i64, inlined, kernel, u32
from inkreel.actors.lib.tracing.fringes import absorb_fringes
from inkreel.actors.lib.tracing.graph import FIRST, LENGTH, MASS, SECOND, Graph, contracted
from inkreel.actors.lib.tracing.joining import NO_CHOICE, SHAPE_LENGTH, join_parts, offer
from inkreel.actors.lib.tracing.runs import find_root, number_sets

# Each round's share of the price. FRINGES marks those that look for fringes instead.
FRINGES = 0.0
_PLAIN_ROUNDS = (0.2, 0.5, 1.0, 1.0)
_MASKED_ROUNDS = (0.1, 0.3, 0.6, FRINGES, 1.0, FRINGES, FRINGES, 1.0)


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
            absorb_fringes(graph, price, masking, choices, names)
        else:
            _merge_alike(*graph, f32(share * price), f32(1 / settled_area), choices, names)
        graph = contracted(graph, names, graph.parts[: _compact(graph.parts, names)])
        steps.append(names)
    names = steps.pop()
    while steps:
        names = names.take(steps.pop())
    return graph, names


@inlined
def _cost(parts: Array, a: int, b: int, length: int, stiffness: float) -> float:
    mass_a, mass_b = parts[a, MASS], parts[b, MASS]
    error = squared_distance(tone_at(parts, a), tone_at(parts, b)) * mass_a * mass_b
    error *= f32(1) + min(mass_a, mass_b) * stiffness
    return error / ((mass_a + mass_b) * (f32(length) + SHAPE_LENGTH))  # type: ignore[no-any-return]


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
            join_parts(parts, parents, a, b)


@kernel
def _compact(parts: Array, parents: Array) -> int:
    kept = 0
    for part in range(len(parts)):
        for column in range(6):
            parts[kept, column] = parts[part, column]
        kept += parents[part] == part
    return number_sets(parents, len(parts))
