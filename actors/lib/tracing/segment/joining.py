"""What every round of merging shares: each region's cheapest choice, and making two regions one."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i64, inlined, kernel, u64
from inkreel.actors.lib.tracing.segment.graph import AREA, MASS, REGION_COLUMNS
from inkreel.actors.lib.tracing.segment.sets import number_sets
from inkreel.actors.lib.tracing.tones import minus, plus_scaled, put_tone, tone_at

SHAPE_COST_PX = f32(12)  # a shape takes as many bytes as this length of outline, so a speck must earn its place
NO_CHOICE = np.iinfo(np.int64).max


def new_round(count: int) -> tuple[Array, Array]:
    """The choices and the parents of regions that have neither chosen nor merged yet."""
    return np.full(count, NO_CHOICE), np.arange(count, dtype=np.uint32)


def compacted(regions: Array, parents: Array) -> tuple[Array, Array]:
    """The regions that are left after a round, and each old region's row among them. Uses up both arguments."""
    return regions[: _compact(regions, parents)], parents


@inlined
def _ranked(cost: float) -> int:
    """Positive floats sort as their bits do, so one integer holds a cost above the option that it is for."""
    return i64(np.float32(cost).view(np.int32)) << 32


@inlined
def choice_of(cost: float, option: int) -> int:
    """The lesser of two choices is the cheaper."""
    return _ranked(cost) | option


@inlined
def offer(choices: Array, region: int, cost: float, option: int) -> None:
    """Makes `option`, such as a border's number, the region's choice if it is the cheapest so far."""
    choices[region] = min(choices[region], choice_of(cost, option))


@inlined
def option_of(choice: int) -> int:
    return choice & 0xFFFFFFFF


@inlined
def keep_affordable(choices: Array, limit: float) -> int:
    """Moves the chosen options that cost less than `limit` to the front of `choices`, and returns how many."""
    count, ceiling = 0, _ranked(limit)
    for region in range(len(choices)):
        choice = choices[region]
        choices[u64(count)] = option_of(choice)
        count += choice < ceiling
    return count


@inlined
def join_regions(regions: Array, parents: Array, a: int, b: int) -> None:
    """Makes the earlier of two roots the parent of the other, and gives it the mean tone and the size of both."""
    mass, tone = regions[a, MASS] + regions[b, MASS], tone_at(regions, a)
    root = min(a, b)
    put_tone(regions, root, plus_scaled(tone, minus(tone_at(regions, b), tone), regions[b, MASS] / mass))
    regions[root, MASS], regions[root, AREA] = mass, regions[a, AREA] + regions[b, AREA]
    parents[max(a, b)] = root


@kernel
def _compact(regions: Array, parents: Array) -> int:
    kept = 0
    for region in range(len(regions)):
        for column in range(REGION_COLUMNS):
            regions[kept, column] = regions[region, column]
        kept += parents[region] == region
    return number_sets(parents, len(regions))
