"""A round of merging that gives what is left of soft edges, and the ringing beside strong ones, to a neighbour.

Such a region is far in tone from the neighbours on both sides, so the usual round keeps it. Yet the picture loses
little without it: the outline between those two is later placed between pixels, and paints the same blend.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f64, i64, inlined, kernel, u32
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.segment.graph import AREA, FIRST, LENGTH, MASS, SECOND, Graph
from inkreel.actors.lib.tracing.segment.joining import (
    NO_CHOICE,
    SHAPE_COST_PX,
    join_regions,
    new_round,
    offer,
    option_of,
)
from inkreel.actors.lib.tracing.segment.neighbours import contact_across, length_of, neighbour_of, note_contact
from inkreel.actors.lib.tracing.segment.sets import find_root
from inkreel.actors.lib.tracing.tones import dot, minus, squared_distance, tone_at

_WIDEST_FRINGE_PX = 2.5  # a wider region is a shape of its own
_LARGEST_RIPPLE_AREA_PX = 40  # up to this, a region of any form may be ringing
# The share of a region's pixels that must touch the far side, for it to count as lying along an edge, or as a hairline.
_ALONG_EDGE_SHARE, _HAIRLINE_SHARE = 0.4, 0.9
# A hairline goes unseen beside an edge of this many times its own squared contrast. This share of the edge's hides it.
_HAIRLINE_CONTRAST_RATIO, _HAIRLINE_MASKING = 1.5, 0.2
_DISTANT_MASKING = 0.2  # how much a long fringe's strongest edge hides, which lies along only some of it
# A region goes to a host that covers half of its pixels. One that lies mostly beside the far side is a faint stretch of
# a line, which would break if it went there. The cover needed therefore slides towards the faintest, at this slope.
_FAINTEST_COVER, _COVER_SLOPE = 0.3, 0.4
_COVER_OVERLAP = 0.03  # lets a blend of exactly half and half go to either side
_TIE_BREAK = 0.002  # of the whole error, so that the nearer tone wins where two hosts would cost nothing
_FRINGE_MASS = 0.05  # of its own: a blend must not tint its host

_CONTACTS = 2
_ABSORBED = -1  # in place of a choice


class _Surroundings(NamedTuple):
    contacts: Array  # see `neighbours`
    strongest: Array  # each region's highest squared contrast with a neighbour


def absorb_fringes(graph: Graph, price: float, masking: float) -> Array:
    """Joins each fringe to its best host in `graph.regions`. Returns the regions' parents."""
    count = len(graph.regions)
    around = _Surroundings(np.zeros((count, _CONTACTS), np.int64), np.zeros(count, np.float32))
    choices, parents = new_round(count)
    _survey(graph, around)
    _choose_hosts(graph, around, price, masking, choices)
    _join_hosts(graph.regions, choices, np.zeros(count, bool), parents)
    return parents


@kernel
def _survey(graph: Graph, around: _Surroundings) -> None:
    regions, borders = graph
    for border in range(1, len(borders)):
        contrast = squared_distance(tone_at(regions, borders[border, FIRST]), tone_at(regions, borders[border, SECOND]))
        for end in range(2):
            region = borders[border, end]
            note_contact(around.contacts, _CONTACTS, region, borders[border, 1 - end], borders[border, LENGTH])
            around.strongest[region] = max(around.strongest[region], contrast)


@inlined
def _visible_error(
    regions: Array, around: _Surroundings, region: int, host: int, host_px: int, masking: float
) -> float:
    """The squared error that would show if the region went to `host`, with which it has a border of `host_px`."""
    across = contact_across(around.contacts, region, host)
    across_px, tone, area = length_of(across), tone_at(regions, host), regions[region, AREA]
    offset, edge = minus(tone_at(regions, region), tone), minus(tone_at(regions, neighbour_of(across)), tone)
    contrast, along, whole = dot(edge, edge), dot(offset, edge), dot(offset, offset)
    on_edge, error = min(across_px / area, 1.0), f64(whole)
    slide = _COVER_SLOPE * (across_px - host_px) / (across_px + host_px)
    least_cover = 0.5 - clamp(slide, _FAINTEST_COVER - 0.5, 0.5 - _FAINTEST_COVER)
    if on_edge >= _ALONG_EDGE_SHARE and 0 < along < (1 + _COVER_OVERLAP - least_cover) * contrast:
        error -= on_edge * along * along / contrast  # the outline will paint this much of the blend
    if on_edge >= _HAIRLINE_SHARE and contrast > _HAIRLINE_CONTRAST_RATIO * whole:
        error -= _HAIRLINE_MASKING**2 * contrast
    if area <= _LARGEST_RIPPLE_AREA_PX:
        error -= masking * masking * around.strongest[region]
    elif on_edge >= _ALONG_EDGE_SHARE:
        error -= masking * masking * (contrast + _DISTANT_MASKING * around.strongest[region])
    return (max(error, 0.0) + _TIE_BREAK * whole) * area  # type: ignore[no-any-return]


@kernel
def _choose_hosts(graph: Graph, around: _Surroundings, price: float, masking: float, choices: Array) -> None:
    regions, borders = graph
    for border in range(1, len(borders)):
        for end in range(2):
            region, host, length = borders[border, end], borders[border, 1 - end], borders[border, LENGTH]
            longest_px = length_of(around.contacts[region, 0])
            if regions[region, AREA] > max(_LARGEST_RIPPLE_AREA_PX, _WIDEST_FRINGE_PX * longest_px):
                continue
            cost = _visible_error(regions, around, region, host, i64(length), masking) / (length + SHAPE_COST_PX)
            if cost < price:
                offer(choices, region, cost, host)


@kernel
def _join_hosts(regions: Array, choices: Array, hosting: Array, parents: Array) -> None:
    """A host stays for this round, and an absorbed region hosts none, so no tone is handed along a chain of blends."""
    for region in range(len(regions)):
        host = option_of(choices[region])
        if choices[region] == NO_CHOICE or hosting[region] or choices[host] == _ABSORBED:
            continue
        hosting[host], choices[region] = True, _ABSORBED
        regions[region, MASS] *= _FRINGE_MASS
        join_regions(regions, parents, u32(region), find_root(parents, host))
