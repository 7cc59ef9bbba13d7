"""Fits layers to samples of a picture by the Levenberg-Marquardt method, with derivatives by finite differences.

SciPy's solver takes longer to load than most pictures take to trace, and then several times as long as this for a fit.
"""

from collections.abc import Sequence

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, kernel
from inkreel.actors.lib.tracing.paint.gradients.layers import Layer, Samples
from inkreel.actors.lib.tracing.paint.ramps import ABOVE, no_ramps, ramp_tone
from inkreel.actors.lib.tracing.tones import dot, minus, plus_scaled, put_tone, tone_at

_OUTLIER_LEVELS = 4.0  # beyond this, a sample's error counts only linearly, so that what no layer explains does no harm
_MOST_SAMPLES = 450  # for one fit; more take longer and give the same layers
_MOST_STEPS, _LEAST_PROGRESS = 16, 0.01  # the fit ends when a step takes less than this share off the error
_NUDGE = 1e-3  # of a parameter, for its derivative; ramps are in single precision
_FIRST_DAMPING, _DAMPINGS = 1e-3, np.array([0.03, 0.3, 3, 30, 300])  # each step tries these multiples of the last


def stacked(layers: Sequence[Layer]) -> Array:
    """A table of ramps whose row 1 is the first layer, with the others over it."""
    ramps = np.vstack([no_ramps(), *(layer.ramps_of(layer.parameters[None]) for layer in layers)])
    ramps[1:-1, ABOVE] = np.arange(2, len(ramps))
    return ramps


def residuals_of(layers: Sequence[Layer], samples: Samples) -> Array:
    """Each sample's tone less that of the layers."""
    residuals = np.empty((1, *samples.tones.shape), np.float32)
    _subtract(stacked(layers)[None], *samples, np.inf, residuals)
    return np.asarray(residuals[0], float)


def refined(layers: Sequence[Layer], free: slice, samples: Samples) -> list[Layer]:
    """The layers, with the parameters of the `free` ones fitted to the samples."""
    layers, samples = list(layers), samples.where(np.s_[:: len(samples.places) // _MOST_SAMPLES | 1])
    indices, ramps = range(len(layers))[free], stacked(layers)
    bounds = np.cumsum([len(layer.parameters) for layer in layers[free]])[:-1]

    def errors_of(trials: Array) -> Array:
        """A row of weighted residuals for each row of parameters."""
        tables, penalties = np.tile(ramps, (len(trials), 1, 1)), []
        for index, parameters in zip(indices, np.hsplit(trials, bounds), strict=True):
            tables[:, index + 1] = layers[index].ramps_of(parameters)
            penalties.append((parameters[:, None] * layers[index].penalties).sum(axis=2))
        tables[..., ABOVE] = ramps[:, ABOVE]
        residuals = np.empty((len(trials), *samples.tones.shape), np.float32)
        _subtract(tables, *samples, _OUTLIER_LEVELS, residuals)
        return np.hstack([residuals.reshape(len(trials), -1), *penalties], dtype=np.float32)

    best, damping = np.concatenate([layer.parameters for layer in layers[free]]), _FIRST_DAMPING
    count = len(best)
    for _ in range(_MOST_STEPS if count else 0):
        errors = errors_of(best + _NUDGE * np.eye(count + 1, count))
        errors[:-1] = (errors[:-1] - errors[-1]) / _NUDGE
        products, steps = np.zeros((count + 1, count + 1)), np.empty((len(_DAMPINGS), count))
        _multiply(np.ascontiguousarray(errors.T), products)
        _solve(
            products, damping * _DAMPINGS * np.trace(products[:-1, :-1]) / count + 1e-9, np.empty_like(products), steps
        )
        totals = np.square(errors_of(best - steps), dtype=float).sum(axis=1)
        chosen = int(np.argmin(np.nan_to_num(totals, nan=np.inf)))
        if totals[chosen] < products[-1, -1]:
            best, damping = best - steps[chosen], damping * _DAMPINGS[chosen]
        if not totals[chosen] < (1 - _LEAST_PROGRESS) * products[-1, -1]:
            break
    for index, parameters in zip(indices, np.split(best, bounds), strict=True):
        layers[index] = layers[index]._replace(parameters=parameters)
    return layers


@kernel
def _subtract(tables: Array, places: Array, tones: Array, outlier: float, residuals: Array) -> None:
    """For each table of ramps. Residuals beyond `outlier` are shrunk, so that their squares grow only linearly."""
    for table in range(len(tables)):
        ramps, out = tables[table], residuals[table]
        for i in range(len(places)):
            residual = minus(tone_at(tones, i), ramp_tone(ramps, 1, places[i, 0], places[i, 1]))
            shrinking = f32(1) / np.sqrt(np.sqrt(f32(1) + dot(residual, residual) / f32(outlier**2)))
            put_tone(out, i, plus_scaled(residual, residual, shrinking - f32(1)))


@kernel
def _multiply(rows: Array, products: Array) -> None:
    """The lower triangle of the columns' products with each other. BLAS rounds differently on each machine."""
    for row in rows:
        for i in range(len(row)):
            if row[i]:
                sums, factor = products[i], row[i]
                for k in range(i + 1):
                    sums[k] += factor * row[k]


@kernel
def _solve(products: Array, dampings: Array, factor: Array, steps: Array) -> None:
    """Solves the damped normal equations, whose right side is the last row of `products`, by Cholesky's method."""
    count = len(products) - 1
    for trial, damping in enumerate(dampings):
        for i in range(count + 1):
            for k in range(min(i + 1, count)):
                rest = products[i, k] + damping * (i == k)
                for j in range(k):
                    rest -= factor[i, j] * factor[k, j]
                factor[i, k] = np.sqrt(max(rest, damping)) if i == k else rest / factor[k, k]
        for i in range(count - 1, -1, -1):
            rest = factor[count, i]
            for k in range(i + 1, count):
                rest -= factor[k, i] * steps[trial, k]
            steps[trial, i] = rest / factor[i, i]
