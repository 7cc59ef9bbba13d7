"""Colour finding alone, on regions whose tones and neighbours are laid out by hand."""

import numpy as np
import pytest

from inkreel.actors.lib.tracing.paint.flat.evidence import RANK, Leeway, evidence_of, weigh_evidence
from inkreel.actors.lib.tracing.paint.flat.founding import apply_choices, found_swatches, new_choices
from inkreel.actors.lib.tracing.segment.graph import AREA, MASS, REGION_COLUMNS, Graph, borders_of
from inkreel.actors.lib.tracing.segment.runs import areas_of, runs_of_labels
from inkreel.actors.lib.tracing.tones import colors_of, tones_of
from inkreel.actors.lib.tracing.tuning import ARTWORK

WHITE, NAVY, RED = 0xFFFFFFFF, 0x102060FF, 0xD03020FF
HEIGHT, WIDE = 40, 20


def blend(a, b, share_of_b):
    first, second = tones_of(np.array([a, b]))
    return int(colors_of(first + share_of_b * (second - first)))


def found_colors(stripes, trust=1.0):
    """What becomes of upright stripes, each given as a colour and a width."""
    colors, widths = np.array(stripes).T
    runs, count = runs_of_labels(np.tile(np.arange(len(colors)).repeat(widths), (HEIGHT, 1))), len(colors)
    regions, tones = np.zeros((count, REGION_COLUMNS), np.float32), tones_of(colors)
    regions[:, :MASS], regions[:, [MASS, AREA]] = tones, areas_of(runs, count)[:, None]
    calm_areas = (widths - 2).clip(0) * float(HEIGHT)
    evidence = evidence_of(Graph(regions, borders_of(runs, regions)), tones, calm_areas, False)
    leeway = Leeway(ARTWORK.masking, ARTWORK.swatch_reach_levels, lossy=False, trust=trust)
    weigh_evidence(evidence, leeway)
    order, choices = np.argsort(-evidence.traits[:, RANK], kind="stable"), new_choices(count)
    swatches, no_ramps = np.empty((8, 4), np.float32), np.zeros(count, np.int64)
    swatch_count, _ = found_swatches(order, evidence, choices, no_ramps, leeway, 0, swatches)
    apply_choices(order, evidence, choices, swatches[:swatch_count], no_ramps, False)
    return colors_of(tones).tolist()


def test_wide_regions_share_a_swatch_only_if_they_differ_by_noise():
    stripes = [(NAVY, 2 * WIDE), (WHITE, WIDE), (NAVY + 0x01000100, WIDE), (WHITE, WIDE), (NAVY + 0x08080800, WIDE)]
    assert found_colors(stripes) == [NAVY, WHITE, NAVY, WHITE, NAVY + 0x08080800]


@pytest.mark.parametrize(("share", "host"), [(0.3, WHITE), (0.7, NAVY)])
def test_a_fringe_takes_the_colour_that_covers_most_of_it(share, host):
    assert found_colors([(WHITE, WIDE), (blend(WHITE, NAVY, share), 1), (NAVY, WIDE)]) == [WHITE, host, NAVY]


def test_a_faint_stroke_takes_the_swatch_that_it_is_a_blend_of():
    stripes = [(RED, WIDE), (NAVY, WIDE), (WHITE, WIDE), (blend(WHITE, RED, 0.6), 1), (WHITE, WIDE)]
    assert found_colors(stripes) == [RED, NAVY, WHITE, RED, WHITE]
    assert found_colors(stripes, trust=0.0) == [color for color, _ in stripes]


def test_a_stroke_that_no_swatch_explains_founds_its_own():
    stripes = [(NAVY, WIDE), (WHITE, WIDE), (RED, 1), (WHITE, WIDE)]
    assert found_colors(stripes) == [NAVY, WHITE, RED, WHITE]
