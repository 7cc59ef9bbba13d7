"""`lineart`: the ink as filled outlines, on no background."""

import numpy as np

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.tracing.emit.shapes import shapes_of
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.presets.ink.pens import pens_of
from inkreel.actors.lib.tracing.presets.ink.separation import ink_of
from inkreel.actors.lib.tracing.segment.runs import label_map, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import segmentation_of_runs
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.actors.lib.tracing.tones import tones_of

_GRAINY_SLACK = 1.6  # on the miss; a closer fit would follow the grain along each stroke


def draw(subject: Subject) -> Drawing:
    ink = ink_of(subject)
    pens, runs = pens_of(ink, subject.settings, subject.scene.colors), ink.runs
    if len(pens.colors) > 1:
        labels = label_map(runs)[1:-1, 1:-1] - 1
        y, x = np.nonzero(labels)
        labels[y, x] += pens.at(y, x)
        runs = runs_of_labels(labels)
    colors = np.append(np.uint32(0), pens.colors)
    # Whatever its colour, ink is outlined as black whose opacity is its cover.
    pixels = np.left_shift(ink.cover, 24, dtype=np.uint32)
    pixels.flags.writeable = False
    regions = segmentation_of_runs(runs, colors)._replace(tones=tones_of(colors & 255))
    style = subject.style()
    if ink.grainy:
        style = style._replace(tolerance=style.tolerance.loosened(_GRAINY_SLACK))
    stack = arrange(regions)
    outlines = outline(pixels, stack, style, subject.check)
    return Drawing(*subject.size, style.scale, shapes_of(outlines, stack, style, subject.check))
