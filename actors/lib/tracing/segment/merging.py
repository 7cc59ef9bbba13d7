"""Merges neighbouring regions wherever the error that this adds is worth the outline that it saves.

In each round every region picks its cheapest neighbour, as in Borůvka's algorithm. Taking the cheapest pair in the
whole picture each time would be slower, and would let a change in one place of a clip alter regions far away.
"""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.segment.components import runs_of_links
from inkreel.actors.lib.tracing.segment.grain import without_grain
from inkreel.actors.lib.tracing.segment.graph import Graph, borders_of, contracted, measure_regions
from inkreel.actors.lib.tracing.segment.joining import SHAPE_COST_PX, compacted
from inkreel.actors.lib.tracing.segment.links import link_pixels
from inkreel.actors.lib.tracing.segment.rounds.alike import merge_alike, merge_along_rows
from inkreel.actors.lib.tracing.segment.rounds.fringes import absorb_fringes
from inkreel.actors.lib.tracing.segment.runs import Runs, renamed
from inkreel.actors.lib.tracing.tuning import FRINGE_ROUND, Style


class Partition(NamedTuple):
    """Regions that have no paint yet."""

    runs: Runs
    graph: Graph


def segment(pixels: Array, style: Style, check: Check) -> Partition:
    """Divides H×W premultiplied pixels into regions."""
    # Within this distance of a neighbour, a lone pixel adds less error than a shape of its own would cost.
    lone_reach_levels = (style.price * SHAPE_COST_PX) ** 0.5
    links = link_pixels(without_grain(pixels) if style.photographic else pixels, style.cell_levels, lone_reach_levels)
    check()
    runs, count = runs_of_links(links, pixels.shape[1])
    check()
    return _merged(runs, measure_regions(pixels, links, runs, count), style, check)


def _merged(runs: Runs, regions: Array, style: Style, check: Check) -> Partition:
    """The first round looks only along rows, which leaves far fewer borders to be found."""
    first_share, *shares = style.rounds
    assert first_share is not FRINGE_ROUND
    check()
    regions, names = compacted(
        regions, merge_along_rows(runs, regions, first_share * style.price, style.settled_area_px)
    )
    runs = renamed(runs, names)
    check()
    graph, renamings = Graph(regions, borders_of(runs, regions, lines=not style.photographic)), []
    for share in shares:
        check()
        if share is FRINGE_ROUND:
            parents = absorb_fringes(graph, style.price, style.masking)
        else:
            parents = merge_alike(graph, share * style.price, style.settled_area_px)
        regions, names = compacted(graph.regions, parents)
        graph = contracted(graph, names, regions)
        renamings.append(names)
    # Runs far outnumber regions, so they are renamed only once.
    names = renamings.pop()
    while renamings:
        names = names.take(renamings.pop())
    return Partition(renamed(runs, names), graph)
