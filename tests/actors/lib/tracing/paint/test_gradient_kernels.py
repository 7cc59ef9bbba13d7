"""The kernels that find gradients, each on its own."""

import numpy as np
import pytest

from inkreel.actors.lib.tracing.paint.gradients.bands import join_bands
from inkreel.actors.lib.tracing.paint.gradients.layers import OPAQUE_TONE, Samples, flat_ground
from inkreel.actors.lib.tracing.paint.gradients.refining import refined, stacked
from inkreel.actors.lib.tracing.paint.gradients.stops import fit_ramps
from inkreel.actors.lib.tracing.paint.interiors import interiors_of
from inkreel.actors.lib.tracing.paint.ramps import LINEAR, RADIAL, stops_of
from inkreel.actors.lib.tracing.paint.steps import steps_across
from inkreel.actors.lib.tracing.segment.graph import REGION_COLUMNS, Graph, borders_of
from inkreel.actors.lib.tracing.segment.runs import areas_of, runs_of_labels
from inkreel.actors.lib.tracing.tones import premultiplied

Y, X = np.mgrid[:96, :128] + 0.5
PRICE = 45.0


def grey(levels):
    return premultiplied(np.dstack([*3 * [np.rint(levels)], np.full(levels.shape, 255)]).astype(np.uint8))


def banded(labels):
    runs, regions = runs_of_labels(labels), np.zeros((labels.max() + 1, REGION_COLUMNS), np.float32)
    return runs, Graph(regions, borders_of(runs, regions))


@pytest.mark.parametrize(
    ("levels", "form", "aim"),
    [(0.6 * X + 0.8 * Y, LINEAR, (0.6, 0.8)), (((X - 50) ** 2 + (Y - 40) ** 2) / 50, RADIAL, (50 - 64, 40 - 48))],
)
def test_bands_join_into_one_gradient_with_its_direction_or_centre(levels, form, aim):
    runs, graph = banded((levels // 32).astype(int))
    count = len(graph.regions)
    sums = interiors_of(grey(levels), runs, areas_of(runs, count), np.ones(count, bool)).sums
    firsts, forms, aims = join_bands(graph, sums, np.arange(count), PRICE)
    assert not firsts.any()
    assert forms[0] == form
    assert (np.abs(aims[0]) / np.hypot(*aims[0]) if form == LINEAR else aims[0]) == pytest.approx(aim, rel=0.02)


@pytest.mark.parametrize(("positions", "levels"), [((0, 1), (10, 240)), ((0, 0.25, 1), (200, 40, 160))])
def test_a_gradient_gets_just_its_own_stops(positions, levels):
    runs, pixels = runs_of_labels(np.zeros(X.shape, int)), grey(np.interp(X / 128, positions, levels))
    fitted = fit_ramps(pixels, runs, np.array([X.size]), np.array([1]), np.array([LINEAR]), np.array([[1.0, 0]]), PRICE)
    stops = stops_of(fitted.ramps[1])
    assert stops[:, 0] == pytest.approx(positions)
    assert stops[:, 1] + 127.5 == pytest.approx(levels, abs=1)


@pytest.mark.parametrize("along", [X, Y], ids=["across", "down"])
def test_a_step_is_seen_at_an_edge_and_not_on_a_slope(along):
    runs, graph = banded(np.digitize(along, (30, 60)))
    slope, edge = steps_across(grey(2 * np.minimum(along, 50) + 40 * (along > 60)), runs, graph.borders)
    assert (slope, edge) == pytest.approx((0, 40 * 3**0.5), abs=0.5)


def test_a_fit_sees_past_outliers():
    tones = np.tile(np.float32([20, -30, 60, OPAQUE_TONE]), (100, 1))
    tones[::10, :3] = -120
    layers = refined([flat_ground(np.zeros(4), adjustable=True)], slice(1), Samples(np.zeros((100, 2)), tones))
    assert stops_of(stacked(layers)[1])[0, 1:4] == pytest.approx((20, -30, 60), abs=2)
