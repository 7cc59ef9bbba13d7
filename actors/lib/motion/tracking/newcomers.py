"""Readies the figures of a frame's own tracing that nothing has replaced, since others will be copies of them."""

from functools import partial

import numpy as np

from inkreel.actors.lib.motion.describing import redescribed
from inkreel.actors.lib.motion.picture.cells import Frame, cells_of
from inkreel.actors.lib.motion.picture.covers import is_hidden
from inkreel.actors.lib.motion.picture.edges import readings_of
from inkreel.actors.lib.motion.picture.verdicts import blame_of, reference_of
from inkreel.actors.lib.motion.tracking.merging import Merged, tidied
from inkreel.actors.lib.motion.tuning import Precision


def readied(frame: Frame, traced: Merged, moment: int, precision: Precision) -> Merged:
    """Their outlines are described anew from the pixels."""
    count, (height, width) = len(traced.stack), frame.pixels.shape
    new = [place for place, figure in enumerate(traced.stack) if figure.trail[0] == moment]
    if not new:
        return traced
    drawn = {}
    for place in new:
        figure, hides = traced.stack[place], partial(is_hidden, frame, traced.stack[place + 1 :])
        outline = redescribed(figure.outline, traced.readings[place].edges, 1, (width, height), precision, hides)
        drawn[place] = figure.reshaped(outline)
    figures = traced.stack + list(drawn.values())
    numbers = {place: number for number, place in enumerate(drawn, count)}
    cells = cells_of(frame, figures)
    reference = reference_of(cells, figures, count, precision.tracking)
    while True:
        order = np.array([numbers.get(place, place) for place in range(count)], np.int64)
        harm, loss, _ = blame_of(cells, reference, order)
        worse = [place for place, number in numbers.items() if harm[number] + loss[place] > reference.limits[place] / 2]
        if not worse:
            break
        numbers = {place: number for place, number in numbers.items() if place not in worse}
    readings = readings_of(cells, figures, order)
    stack = [
        tidied(figures[number], reading) if number in new else figures[number]
        for number, reading in zip(order.tolist(), readings, strict=True)
    ]
    return Merged(stack, readings)
