"""Gives the regions of flat artwork the few colours that it was drawn in."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.flat.evidence import (
    RANK,
    SOLID_RANK,
    Leeway,
    count_soft_borders,
    evidence_of,
    find_boldest,
    weigh_evidence,
)
from inkreel.actors.lib.tracing.paint.flat.founding import (
    SWATCH,
    apply_choices,
    found_swatches,
    new_choices,
    trust_by_solids,
)
from inkreel.actors.lib.tracing.segment.merging import Partition
from inkreel.actors.lib.tracing.tuning import Style

_MOST_SWATCHES = 64
_SWATCHES_PER_GRADIENT = 3  # a gradient holds so many tones that blends match it by chance as often as they match three

# In a lossy picture, soft borders to a region: trust is whole up to the first, as in flat artwork, and gone from the
# second, as in shaded artwork, whose bands would be flattened. The count of regions is padded for very plain pictures.
_FLAT_SOFT_BORDERS, _SHADED_SOFT_BORDERS, _PADDING_REGIONS = 0.22, 0.42, 20

# The share of the picture that is the calm interior of solid regions. Where there is next to none, few solid colours
# mean a painting with no flat area, and not flat artwork.
_PAINTING_SOLID_SHARE, _FLAT_SOLID_SHARE = 0.1, 0.25

# If small regions found this many swatches, the picture's detail is finer than its pixels. Its blends are then all that
# there is to show, and the swatches are found again with this trust.
_MANY_SMALL_FOUNDERS, _UNRESOLVED_TRUST = 7, 0.3


class Swatched(NamedTuple):
    has_swatch: Array  # for each region
    is_flat: bool  # whether the picture is of few colours


def find_swatches(
    pixels: Array,
    partition: Partition,
    tones: Array,
    calm_areas: Array,
    shaded_rows: Array,
    ramp_rows: Array,
    style: Style,
) -> Swatched:
    """Changes the regions' `tones` to their swatches, and gives a gradient's fringes its place in `ramp_rows`.

    `shaded_rows` are the ramps before glows were found. Bands of a shadow are a sign of shading in what casts it.
    """
    runs, graph = partition
    evidence = evidence_of(graph, tones, calm_areas, style.lossy)
    order = np.argsort(-evidence.traits[:, RANK], kind="stable")
    swatches, extra = np.empty((_MOST_SWATCHES, 4), np.float32), _SWATCHES_PER_GRADIENT * int(shaded_rows.max())
    trust = trust_by_solids(order, evidence, shaded_rows, style.swatch_reach_levels, style.lossy, extra, swatches)
    if style.lossy and trust:
        soft = count_soft_borders(graph.borders, evidence, shaded_rows) / (len(tones) + _PADDING_REGIONS)
        soft *= style.fineness  # finer bands are often too narrow to be counted
        trust *= min(max((_SHADED_SOFT_BORDERS - soft) / (_SHADED_SOFT_BORDERS - _FLAT_SOFT_BORDERS), 0.0), 1.0)
    solid_share = calm_areas[evidence.traits[:, RANK] >= SOLID_RANK].sum() / pixels.size
    trust *= float(np.interp(solid_share, (_PAINTING_SOLID_SHARE, _FLAT_SOLID_SHARE), (0, 1)))
    if trust:
        find_boldest(pixels, runs, evidence, style.lossy)
    choices = new_choices(len(tones))
    for tried in (trust, _UNRESOLVED_TRUST):
        leeway = Leeway(style.masking, style.swatch_reach_levels, style.lossy, tried)
        weigh_evidence(evidence, leeway)
        count, small_founders = found_swatches(order, evidence, choices, ramp_rows, leeway, extra, swatches)
        if style.lossy or small_founders < _MANY_SMALL_FOUNDERS or trust <= _UNRESOLVED_TRUST:
            break
    apply_choices(order, evidence, choices, swatches[:count], ramp_rows, style.lossy)
    return Swatched(has_swatch=choices.best[:, SWATCH] >= 0, is_flat=trust > 0)
