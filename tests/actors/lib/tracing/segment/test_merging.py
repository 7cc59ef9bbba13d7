"""Links and the rounds of merging, each alone."""

import numpy as np
import pytest

from inkreel.actors.lib.tracing.segment.components import runs_of_links
from inkreel.actors.lib.tracing.segment.grain import without_grain
from inkreel.actors.lib.tracing.segment.graph import AREA, MASS, REGION_COLUMNS, Graph, borders_of
from inkreel.actors.lib.tracing.segment.joining import SHAPE_COST_PX, compacted
from inkreel.actors.lib.tracing.segment.links import link_pixels
from inkreel.actors.lib.tracing.segment.rounds.alike import merge_alike
from inkreel.actors.lib.tracing.segment.rounds.fringes import absorb_fringes
from inkreel.actors.lib.tracing.segment.runs import areas_of, label_map, runs_of_labels
from inkreel.actors.lib.tracing.tones import premultiplied, tones_of

HEIGHT = 60


def grey_tones(greys):
    return tones_of(np.array(greys) * 0x01010100 + 255)


def stripes(greys, widths):
    """The graph of upright stripes."""
    runs = runs_of_labels(np.tile(np.arange(len(greys)).repeat(widths), (HEIGHT, 1)))
    regions = np.zeros((len(greys), REGION_COLUMNS), np.float32)
    regions[:, :MASS], regions[:, MASS] = grey_tones(greys), areas_of(runs, len(greys))
    regions[:, AREA] = regions[:, MASS]
    return Graph(regions, borders_of(runs, regions))


def linked(greys):
    """The region of each pixel along a row of a picture of upright stripes."""
    pixels = np.full((9, len(greys), 4), 255, np.uint8)
    pixels[..., :3] = np.array(greys)[:, None]
    runs, _ = runs_of_links(link_pixels(premultiplied(pixels), 4.0, 20.0), len(greys))
    return (label_map(runs)[5, 1:-1] - 1).tolist()


@pytest.mark.parametrize(("mix", "side"), [(60, 0), (190, 1)])
def test_an_anti_aliased_pixel_is_linked_to_the_nearer_side(mix, side):
    assert linked([0, 0, 0, mix, 255, 255, 255]) == [0, 0, 0, side, 1, 1, 1]


def test_a_line_and_the_steps_of_a_gradient_are_no_mixes():
    assert linked([200, 200, 200, 0, 100, 100, 100]) == [0, 0, 0, 1, 2, 2, 2]
    assert linked([0, 40, 80, 120, 160, 200]) == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(("share", "names"), [(0.99, [0, 1]), (1.01, [0, 0])])
def test_two_regions_merge_once_the_outline_saved_is_worth_the_error_added(share, names):
    graph, values = stripes([100, 110], [4, 12]), np.repeat([100, 110], [4 * HEIGHT, 12 * HEIGHT])
    added_error = 3 * np.square(values - values.mean()).sum()
    parents = merge_alike(graph, share * added_error / (HEIGHT + SHAPE_COST_PX), np.inf)
    regions, found = compacted(graph.regions, parents)
    assert found.tolist() == names and regions[:, AREA].sum() == len(values)
    assert np.average(regions[:, 0], weights=regions[:, AREA]) == pytest.approx(values.mean() - 127.5)


def test_a_region_that_has_grown_is_weighed_again():
    graph = stripes([100, 106, 112], [5, 5, 5])
    assert compacted(graph.regions, merge_alike(graph, 300, np.inf))[1].tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    ("middle", "width", "names"),
    [(90, 1, [0, 0, 1]), (160, 1, [0, 1, 1]), (0, 1, [0, 1, 2]), (90, 6, [0, 1, 2])],
    ids=["dark fringe", "light fringe", "line", "band"],
)
def test_only_a_thin_blend_is_absorbed_and_by_the_side_that_covers_more(middle, width, names):
    graph = stripes([60, middle, 200], [20, width, 20])
    regions, found = compacted(graph.regions, absorb_fringes(graph, 45.0, 0.07))
    assert found.tolist() == names
    assert np.abs(regions[[0, -1], :MASS] - grey_tones([60, 200])).max() < 0.2


def test_grain_is_averaged_and_an_edge_is_kept():
    pixels = np.full((20, 30, 4), 255, np.uint8)
    pixels[..., :3] = np.random.default_rng(0).integers(97, 104, (20, 30, 3))
    pixels[:, 15:, :3] += 60
    smooth = without_grain(premultiplied(pixels)).view(np.uint8).reshape(pixels.shape)
    assert smooth[2:-2, 2:13, :3].std() < 0.5 * pixels[2:-2, 2:13, :3].std()
    assert smooth[:, :15, :3].max() < 104 and smooth[:, 15:, :3].min() >= 157 and smooth[..., 3].min() == 255
