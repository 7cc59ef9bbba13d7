"""`lineart`: the ink as filled outlines, on no background."""

import numpy as np

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.tracing.color import tones_of
from inkreel.actors.lib.tracing.modes import Subject
from inkreel.actors.lib.tracing.modes.ink import ink_of
from inkreel.actors.lib.tracing.modes.pens import pens_of
from inkreel.actors.lib.tracing.parts import Parts
from inkreel.actors.lib.tracing.ramps import no_ramps
from inkreel.actors.lib.tracing.regions import arrange
from inkreel.actors.lib.tracing.runs import extents, label_map, runs_of_labels
from inkreel.actors.lib.tracing.shapes import shapes_of

_GRAINY_SLACK = 1.6


def draw(subject: Subject) -> Drawing:
    ink = ink_of(subject)
    pens, runs = pens_of(subject, ink), ink.runs
    if len(pens.colors) > 1:
        labels = label_map(runs)[1:-1, 1:-1] - 1
        y, x = np.nonzero(labels)
        labels[y, x] += pens.at(y, x)
        runs = runs_of_labels(labels)
    colors = np.append(np.uint32(0), pens.colors)
    # Whatever its colour, ink is outlined as black whose opacity is its cover.
    pixels = np.left_shift(ink.cover, 24, dtype=np.uint32)
    pixels.flags.writeable = False
    areas = extents(runs, len(colors))[:, 4]
    parts = Parts(runs, areas, tones_of(colors & 255), colors, np.zeros(len(colors), np.int64), no_ramps())
    style = subject.style()
    if ink.grainy:
        faint, least, most, dense, stress = style.tolerance
        style = style._replace(tolerance=(faint, _GRAINY_SLACK * least, _GRAINY_SLACK * most, dense, stress))
    stacked = subject.settings.layering == "stacked"
    return Drawing(*subject.size, style.scale, shapes_of(pixels, arrange(parts), style, stacked, subject.check))
