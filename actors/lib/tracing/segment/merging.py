"""Merges neighbouring parts wherever the error that this adds is worth the outline that it saves.

In each round every part picks its cheapest neighbour, so a change in one place has only local effects.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, f32, i64, inlined, kernel, u64
from inkreel.actors.lib.tracing.segment.fringes import absorb_fringes
from inkreel.actors.lib.tracing.segment.graph import FIRST, LENGTH, MASS, SECOND, Graph, borders_of, contracted
from inkreel.actors.lib.tracing.segment.joining import NO_CHOICE, SHAPE_LENGTH, join_parts, offer
from inkreel.actors.lib.tracing.segment.runs import Runs, find_root, number_sets, renamed
from inkreel.actors.lib.tracing.tones import squared_distance, tone_at
from inkreel.actors.lib.tracing.tuning import FRINGES, Style

_FIRST_LENGTH = 3  # of a border in the first round, which doesn't measure them


def merge(runs: Runs, parts: Array, style: Style, check: Check) -> tuple[Runs, Graph]:
    """Uses up its arguments. The first round looks only along rows, and leaves far fewer borders to be found."""
    check()
    first, *shares = style.rounds
    stiffness, (choices, names) = f32(1 / style.settled_area), _unchosen(len(parts))
    _merge_along_rows(runs.rows, runs.owners, parts, f32(first * style.price), stiffness, choices, names)
    check()
    parts = parts[: _compact(parts, names)]
    runs = renamed(runs, names)
    check()
    graph, steps = Graph(parts, borders_of(runs, parts, lines=not style.photographic)), []
    for share in shares:
        check()
        choices, names = _unchosen(len(graph.parts))
        if share == FRINGES:
            absorb_fringes(graph, style.price, style.masking, choices, names)
        else:
            _merge_alike(*graph, f32(share * style.price), stiffness, choices, names)
        graph = contracted(graph, names, graph.parts[: _compact(graph.parts, names)])
        steps.append(names)
    names = steps.pop()
    while steps:
        names = names.take(steps.pop())
    return renamed(runs, names), graph


def _unchosen(count: int) -> tuple[Array, Array]:
    return np.full(count, NO_CHOICE), np.arange(count, dtype=np.uint32)


@inlined
def _cost(parts: Array, a: int, b: int, length: int, stiffness: float) -> float:
    mass_a, mass_b = parts[a, MASS], parts[b, MASS]
    error = squared_distance(tone_at(parts, a), tone_at(parts, b)) * mass_a * mass_b
    error *= f32(1) + min(mass_a, mass_b) * stiffness
    return error / ((mass_a + mass_b) * (f32(length) + SHAPE_LENGTH))  # type: ignore[no-any-return]


@inlined
def _affordable(choices: Array, limit: float) -> int:
    """Moves what the parts chose, where it costs less than `limit`, to the front of `choices`. Returns how many."""
    wanted, ceiling = 0, i64(np.float32(limit).view(np.int32)) << 32
    for part in range(len(choices)):
        choice = choices[part]
        choices[u64(wanted)] = choice & 0xFFFFFFFF
        wanted += choice < ceiling
    return wanted


@inlined
def _join_if_alike(parts: Array, parents: Array, a: int, b: int, length: int, limit: float, stiffness: float) -> None:
    a, b = find_root(parents, a), find_root(parents, b)
    if (a != b) & (_cost(parts, a, b, length, stiffness) < limit):  # either may have grown since it chose
        join_parts(parts, parents, a, b)


@kernel
def _merge_along_rows(
    rows: Array, owners: Array, parts: Array, limit: float, stiffness: float, choices: Array, parents: Array
) -> None:
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1] - 1):
            a, b = owners[u64(run)], owners[u64(run + 1)]
            cost = _cost(parts, a, b, _FIRST_LENGTH, stiffness) + limit * f32(a == b)
            offer(choices, a, cost, run)
            offer(choices, b, cost, run)
    for run in choices[: _affordable(choices, limit)]:
        _join_if_alike(parts, parents, owners[u64(run)], owners[u64(run + 1)], _FIRST_LENGTH, limit, stiffness)


@kernel
def _merge_alike(parts: Array, borders: Array, limit: float, stiffness: float, choices: Array, parents: Array) -> None:
    for border in range(1, len(borders)):
        a, b = borders[border, FIRST], borders[border, SECOND]
        cost = _cost(parts, a, b, borders[border, LENGTH], stiffness)
        offer(choices, a, cost, border)
        offer(choices, b, cost, border)
    for choice in choices[: _affordable(choices, limit)]:
        a, b, length = borders[u64(choice), FIRST], borders[u64(choice), SECOND], borders[u64(choice), LENGTH]
        _join_if_alike(parts, parents, a, b, length, limit, stiffness)


@kernel
def _compact(parts: Array, parents: Array) -> int:
    kept = 0
    for part in range(len(parts)):
        for column in range(6):
            parts[kept, column] = parts[part, column]
        kept += parents[part] == part
    return number_sets(parents, len(parts))
