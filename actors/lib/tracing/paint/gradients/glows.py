"""Replaces the bands of soft shadows and glows by ellipses that fade out over the ground.

The ground is the largest area that no edge crosses. It is sampled, and taken as one flat colour or linear gradient.
Where the samples differ most from that, a glow is guessed and fitted, and so on while one explains enough. The result
is kept only if the regions that it would replace are painted about as well by it.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, kernel
from inkreel.actors.lib.tracing.paint.gradients.bands import WIDEST_STEP_LEVELS
from inkreel.actors.lib.tracing.paint.gradients.errors import added_errors
from inkreel.actors.lib.tracing.paint.gradients.layers import (
    OPAQUE_TONE,
    Layer,
    Samples,
    flat_ground,
    graded_ground,
    guessed_glow,
    halves_of,
)
from inkreel.actors.lib.tracing.paint.gradients.refining import refined, residuals_of, stacked
from inkreel.actors.lib.tracing.paint.gradients.shading import Shading, outline_costs
from inkreel.actors.lib.tracing.paint.interiors import is_calm
from inkreel.actors.lib.tracing.paint.ramps import ABOVE, FORM, LINEAR, U_PER_X, U_PER_Y
from inkreel.actors.lib.tracing.paint.steps import are_soft, linked_sets, steps_across
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.graph import AREA, LENGTH
from inkreel.actors.lib.tracing.segment.merging import Partition
from inkreel.actors.lib.tracing.segment.runs import Runs, label_map, runs_of_labels
from inkreel.actors.lib.tracing.tones import put_tone, tone_of

# A ground is worth a look if it fills this share of the picture, and one of its paints this share of it.
_LEAST_GROUND_SHARE, _LEAST_MAIN_SHARE = 0.15, 0.15
_FEWEST_PAINTS = 4  # fewer bands are as simple as a ground with a glow
_LEAST_CALM_SHARE = 1 / 3  # a region with less is an edge or texture, through which the ground must not leak
_SOFTEST_EDGE_LEVELS = 14.0  # nor may it leak across a larger step
_SAMPLES = 10_000  # in the whole picture
_MOST_GLOWS, _MOST_FAILURES = 6, 2
_FAINTEST_PEAK_LEVELS = 8.0  # a smaller difference may be the error of the layers so far
_CORE_SHARE, _FEWEST_CORE_SAMPLES = 0.3, 12  # a glow's core is the connected samples with this share of its peak
# The share of the error around it that a glow may leave, as guessed and as fitted. More, and the shape is no ellipse.
_MOST_GUESSED_ERROR, _MOST_FITTED_ERROR = 0.35, 0.05
# A glow with this much overlap with one that is so many times its size is a piece of that, which the guess missed.
_PIECE_OVERLAP, _PIECE_RATIO = 0.1, 4
_SHAPE_WORTH_PX = 300  # what a second ellipse for one glow must explain, in pixels of outline
_MOST_SPLIT_ERROR = 0.6  # and the share of the error that it may leave
_MOST_LEFT_SHARE = 0.1  # of a glow's samples; bands that are left standing in it look worse than bands alone
_FAINTEST_GLOW_LEVELS = 2.0  # a region that glows change less is plain ground
_MOST_BAND_ERROR = 150  # squared, in each pixel; a region in a glow that is missed by more is something else
_UNSEEN_ERROR = 16  # so much squared error in each pixel is less visible than the steps between bands


def with_glows(
    pixels: Array, partition: Partition, tones: Array, calm_areas: Array, shading: Shading, price: float, check: Check
) -> Shading:
    """Regions that a ground with glows paints well all get its ramp, which is added to those of `shading`."""
    runs, graph = partition
    areas, (ramp_rows, ramps) = graph.regions[:, AREA].copy(), shading
    paints = np.where(ramp_rows > 0, len(areas) + ramp_rows, np.arange(len(areas)))
    smooth, pairs = calm_areas >= _LEAST_CALM_SHARE * areas, graph.borders[1:, :LENGTH]
    soft = smooth[pairs[:, 0]] & smooth[pairs[:, 1]]
    soft[soft] = np.square(tones[pairs[soft, 0]] - tones[pairs[soft, 1]]).sum(axis=1) < WIDEST_STEP_LEVELS**2
    # Most pictures are ruled out by their regions' tones alone, before the borders are measured.
    if _ground(pairs[soft], areas, smooth, paints) is None:
        return shading
    soft &= are_soft(graph.borders, steps_across(pixels, runs, graph.borders), _SOFTEST_EDGE_LEVELS)
    if (in_ground := _ground(pairs[soft], areas, smooth, paints)) is None:
        return shading

    sizes = np.bincount(paints, areas * in_ground)
    spacing = int((pixels.size / _SAMPLES) ** 0.5) + 1
    samples, owners, taken = _sample(pixels, runs, in_ground, spacing)
    if len(owners) < _FEWEST_CORE_SAMPLES:
        return shading
    main = owners[sizes[paints[owners]].argmax()]
    ground = _first_ground(
        samples, sizes[paints[owners]], tones[main], ramps[ramp_rows[main]] if ramp_rows[main] else None
    )
    layers = _add_glows(ground, samples, taken, price * _SHAPE_WORTH_PX / spacing**2, check) if ground else []
    if len(layers) < 2:
        return shading

    added, everywhere = stacked(layers), np.ones(len(areas), np.int64)
    errors = added_errors(pixels, runs, areas, tones, everywhere, added)
    errors -= added_errors(pixels, runs, areas, tones, ramp_rows, ramps)
    glowing = _strengths(residuals_of(layers, samples) - residuals_of(layers[:1], samples)) > _FAINTEST_GLOW_LEVELS
    is_band = np.bincount(owners, np.where(glowing, 1, -1), len(areas)) > 0
    fitting = (
        errors < in_ground * price * outline_costs(graph) + np.where(is_band, _MOST_BAND_ERROR, _UNSEEN_ERROR) * areas
    )
    if tones[main, 3] < OPAQUE_TONE / 2:  # an opaque region must not turn translucent
        fitting &= tones[:, 3] < OPAQUE_TONE - 1
    saved = price * outline_costs(graph)[fitting & (ramp_rows == 0)].sum() / 2 + price * _SHAPE_WORTH_PX * len(
        np.unique(ramp_rows[fitting])
    )
    if not glowing.any() or np.mean(~fitting[owners[glowing]]) > _MOST_LEFT_SHARE or errors[fitting].sum() > saved:
        return shading
    added[1:-1, ABOVE] += len(ramps) - 1
    return Shading(np.where(fitting, len(ramps), ramp_rows), np.vstack([ramps, added[1:]]))


def _ground(links: Array, areas: Array, smooth: Array, paints: Array) -> Array | None:
    """Which regions make up the largest linked set of smooth ones, if that may be a ground with glows."""
    sets = linked_sets(links, len(areas))
    in_ground: Array = smooth & (sets == np.bincount(sets, areas * smooth).argmax())
    sizes = np.bincount(paints, areas * in_ground)
    is_large = sizes.sum() >= _LEAST_GROUND_SHARE * areas.sum() and sizes.max() >= _LEAST_MAIN_SHARE * sizes.sum()
    return in_ground if is_large and np.count_nonzero(sizes) >= _FEWEST_PAINTS else None


def _sample(pixels: Array, runs: Runs, in_ground: Array, spacing: int) -> tuple[Samples, Array, Array]:
    """The ground's calm pixels on a grid, their regions, and a map of the grid that says which places those are."""
    ys, xs = (np.arange(spacing // 2 + 1, side - 1, spacing) for side in pixels.shape)
    owners, tones = np.zeros((len(ys), len(xs)), np.int64), np.zeros((len(ys), len(xs), 4), np.float32)
    taken = np.zeros(owners.shape, bool)
    _read_grid(pixels, runs, in_ground, ys, xs, owners, tones, taken)
    rows, columns = np.nonzero(taken)
    return Samples(np.column_stack([xs[columns], ys[rows]]) + 0.5, tones[taken]), owners[taken], taken


def _first_ground(samples: Samples, sizes: Array, tone: Array, ramp: Array | None) -> Layer | None:
    """It is like the paint with the most area, whose `tone` or `ramp` is given. It must be opaque or clear."""
    main = np.median(samples.tones[sizes == sizes.max()], axis=0)
    if main[3] < OPAQUE_TONE - 1:
        return flat_ground(np.zeros(4), adjustable=False) if main[3] < 2 else None
    if ramp is None:
        return flat_ground(tone, adjustable=False)
    if ramp[FORM] == LINEAR:
        return graded_ground(samples, sizes, ramp[U_PER_X : U_PER_Y + 1])
    return flat_ground(main, adjustable=True)


def _add_glows(ground: Layer, samples: Samples, taken: Array, shape_worth: float, check: Check) -> list[Layer]:
    """The ground and its glows. A second shape for one glow must take `shape_worth` off the samples' squared error."""
    layers, reaches, failures = [ground], list[Array](), 0
    untried = np.ones(len(samples.places), bool)
    while len(layers) <= _MOST_GLOWS and failures < _MOST_FAILURES:
        check()
        before = residuals_of(layers, samples)
        strengths = _strengths(before) * untried
        if strengths.max() < _FAINTEST_PEAK_LEVELS:
            break
        core = _core(strengths, taken)
        untried &= ~core
        found = _fit_glow(layers, samples, before, core) if np.count_nonzero(core) >= _FEWEST_CORE_SAMPLES else None
        if found is None:
            failures += 1
            continue
        more, reach = found
        untried &= ~reach
        if owners := [
            large
            for large in reaches
            if large[reach].mean() > _PIECE_OVERLAP and large.sum() > _PIECE_RATIO * reach.sum()
        ]:
            owners[0] |= reach
        else:
            layers, reaches = more, [*reaches, reach]
    if not reaches:
        return layers
    # The ground was guessed among the glows, and they were fitted to it.
    layers = refined(layers, slice(0, 1), samples)
    for index, reach in reversed(list(enumerate(reaches, 1))):
        check()
        near = samples.where(reach)
        if _error(layers, near) > shape_worth:
            split = refined(
                [*layers[:index], *halves_of(layers[index]), *layers[index + 1 :]], slice(index, index + 2), near
            )
            whole_error = _error(layers, near)
            if _error(split, near) < min(whole_error - shape_worth, _MOST_SPLIT_ERROR * whole_error):
                layers = split
    return refined(layers, slice(0, 1), samples)


def _fit_glow(layers: list[Layer], samples: Samples, before: Array, core: Array) -> tuple[list[Layer], Array] | None:
    """The layers with one more glow, and the samples that it reaches; or None if the core is no glow's."""
    glow, reach = guessed_glow(samples, before, core)
    layers = [*layers, glow]
    near, error = samples.where(reach), np.square(before[reach]).sum()
    if _error(layers, near) > _MOST_GUESSED_ERROR * error:
        return None
    layers = refined(layers, slice(-1, None), near)
    return (layers, reach) if _error(layers, near) < _MOST_FITTED_ERROR * error else None


def _core(strengths: Array, taken: Array) -> Array:
    """Of the samples that are nearly as strong as the strongest, the connected set with the most strength."""
    strong = np.zeros(taken.shape, bool)
    strong[taken] = strengths > _CORE_SHARE * strengths.max()
    components = label_map(connected(runs_of_labels(strong), np.array([1, 0])).runs)[1:-1, 1:-1][taken]
    return np.asarray(components == np.bincount(components, strong[taken] * strengths).argmax())


def _strengths(residuals: Array) -> Array:
    return np.asarray(np.sqrt(np.square(residuals).sum(axis=1)))


def _error(layers: list[Layer], samples: Samples) -> float:
    return float(np.square(residuals_of(layers, samples)).sum())


@kernel
def _read_grid(
    pixels: Array, runs: Runs, wanted: Array, ys: Array, xs: Array, owners: Array, tones: Array, taken: Array
) -> None:
    for row, y in enumerate(ys):
        run = runs.rows[y]
        for column, x in enumerate(xs):
            while runs.ends[run] <= x:
                run += 1
            owners[row, column] = runs.owners[run]
            taken[row, column] = wanted[runs.owners[run]] and is_calm(pixels, x, y)
            put_tone(tones[row], column, tone_of(pixels[y, x]))
