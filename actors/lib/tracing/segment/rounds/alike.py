"""The usual round of merging, which joins regions of similar tone.

Painting two regions in their common mean adds a squared error that Ward's criterion gives. A merge's cost is that error
for each pixel of outline that the merge saves.
"""

from inkreel.actors.lib.jit.compiled import Array, f32, inlined, kernel, u64
from inkreel.actors.lib.tracing.segment.graph import FIRST, LENGTH, MASS, SECOND, Graph
from inkreel.actors.lib.tracing.segment.joining import (
    NO_CHOICE,
    SHAPE_COST_PX,
    choice_of,
    join_regions,
    keep_affordable,
    new_round,
    offer,
)
from inkreel.actors.lib.tracing.segment.runs import Runs
from inkreel.actors.lib.tracing.segment.sets import find_root
from inkreel.actors.lib.tracing.tones import squared_distance, tone_at

_GUESSED_BORDER_PX = 3  # the first round doesn't measure borders, and its regions are a few pixels each


def merge_alike(graph: Graph, limit: float, settled_area_px: float) -> Array:
    """Joins each region to its cheapest neighbour, if that costs less than `limit`. Returns the regions' parents."""
    choices, parents = new_round(len(graph.regions))
    _merge_across_borders(graph, f32(limit), f32(1 / settled_area_px), choices, parents)
    return parents


def merge_along_rows(runs: Runs, regions: Array, limit: float, settled_area_px: float) -> Array:
    """Does the same without a graph, by taking only the regions to the left and right as neighbours."""
    choices, parents = new_round(len(regions))
    _merge_along_rows(runs, regions, f32(limit), f32(1 / settled_area_px), choices, parents)
    return parents


@inlined
def _cost(regions: Array, a: int, b: int, border_px: int, stiffness: float) -> float:
    """`stiffness` makes the cost grow with the size of the smaller region."""
    mass_a, mass_b = regions[a, MASS], regions[b, MASS]
    error = squared_distance(tone_at(regions, a), tone_at(regions, b)) * mass_a * mass_b
    error *= f32(1) + min(mass_a, mass_b) * stiffness
    return error / ((mass_a + mass_b) * (f32(border_px) + SHAPE_COST_PX))  # type: ignore[no-any-return]


@inlined
def _join_if_alike(
    regions: Array, parents: Array, a: int, b: int, border_px: int, limit: float, stiffness: float
) -> None:
    a, b = find_root(parents, a), find_root(parents, b)
    if (a != b) & (_cost(regions, a, b, border_px, stiffness) < limit):  # either may have grown since it chose
        join_regions(regions, parents, a, b)


@kernel
def _merge_along_rows(
    runs: Runs, regions: Array, limit: float, stiffness: float, choices: Array, parents: Array
) -> None:
    rows, _, owners = runs
    for y in range(len(rows) - 1):
        a, before = owners[rows[y]], NO_CHOICE
        for run in range(rows[y], rows[y + 1] - 1):
            b = owners[u64(run + 1)]
            # A region that lies beside itself is priced out, which is cheaper than a branch.
            choice = choice_of(_cost(regions, a, b, _GUESSED_BORDER_PX, stiffness) + limit * f32(a == b), run)
            choices[a], a, before = min(choices[a], before, choice), b, choice
        choices[a] = min(choices[a], before)
    for run in choices[: keep_affordable(choices, limit)]:
        _join_if_alike(regions, parents, owners[u64(run)], owners[u64(run + 1)], _GUESSED_BORDER_PX, limit, stiffness)


@kernel
def _merge_across_borders(graph: Graph, limit: float, stiffness: float, choices: Array, parents: Array) -> None:
    regions, borders = graph
    for border in range(1, len(borders)):
        a, b = borders[border, FIRST], borders[border, SECOND]
        cost = _cost(regions, a, b, borders[border, LENGTH], stiffness)
        offer(choices, a, cost, border)
        offer(choices, b, cost, border)
    for choice in choices[: keep_affordable(choices, limit)]:
        a, b, length = borders[u64(choice), FIRST], borders[u64(choice), SECOND], borders[u64(choice), LENGTH]
        _join_if_alike(regions, parents, a, b, length, limit, stiffness)
