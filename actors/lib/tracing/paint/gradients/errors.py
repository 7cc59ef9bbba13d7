"""Measures how well paints fit their regions' pixels."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, i64, kernel
from inkreel.actors.lib.tracing.paint.interiors import prefetch_sample, sampled_columns, strides_of
from inkreel.actors.lib.tracing.paint.ramps import ramp_tone
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of
from inkreel.actors.lib.tracing.tones import squared_distance, tone_at, tone_of

# A pixel that lies further than this from both paints, and further than they do from each other, is a blend with a
# neighbour. It would favour whichever paint is nearer to that.
_EDGE_LEVELS = 16


def added_errors(pixels: Array, runs: Runs, areas: Array, tones: Array, ramp_rows: Array, ramps: Array) -> Array:
    """For each region, how much more squared error its ramp has than its flat tone. It is zero without a ramp."""
    errors = np.zeros(len(areas))
    _add_up(pixels, runs, strides_of(areas), np.ascontiguousarray(tones, np.float32), ramp_rows, ramps, errors)
    return errors


@kernel
def _add_up(
    pixels: Array, runs: Runs,
    strides: Array, tones: Array, ramp_rows: Array, ramps: Array, errors: Array,
) -> None:  # fmt: skip
    for y in range(len(runs.rows) - 1):
        for run in range(runs.rows[y], runs.rows[y + 1]):
            region = runs.owners[run]
            if ramp_rows[region] == 0:
                continue
            stride, flat = strides[region], tone_at(tones, region)
            for x in sampled_columns(start_of(runs, y, run), i64(runs.ends[run]), y, pixels.shape[1], stride):
                prefetch_sample(pixels, x, y, stride)
                seen, graded = tone_of(pixels[y, x]), ramp_tone(ramps, ramp_rows[region], x + 0.5, y + 0.5)
                graded_error, flat_error = squared_distance(seen, graded), squared_distance(seen, flat)
                if min(graded_error, flat_error) < max(_EDGE_LEVELS**2, squared_distance(graded, flat)):
                    errors[region] += stride * (graded_error - flat_error)
