"""The steps of rebuilding, in order."""

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.tracing.rebuild.checking import leaves_blotches, plugged, stray_layers
from inkreel.actors.lib.tracing.rebuild.emitting import colors_of, drawing_of
from inkreel.actors.lib.tracing.rebuild.figures import Figure, figures_of
from inkreel.actors.lib.tracing.rebuild.fitting import fitted
from inkreel.actors.lib.tracing.rebuild.reading import read
from inkreel.actors.lib.tracing.subject import Subject

_MOST_CHECKS = 3


def rebuilt(subject: Subject) -> Drawing | None:
    """None if the picture is not flat artwork, or is too intricate for the fit to be worth its time."""
    reading = read(subject)
    fit = reading and fitted(reading, subject.slack, subject.check)
    if reading is None or fit is None or leaves_blotches(fit):
        return None
    colors = colors_of(fit)
    plain = [Figure([outline.path.copy() for outline in layer]) for layer in fit.layers]
    figures = figures_of(fit, reading.shown, subject.check)
    for _ in range(_MOST_CHECKS):
        drawing = drawing_of(fit, figures, colors, subject.size, reading.zoom, reading.paints_background)
        if not (strays := stray_layers(drawing, fit, colors[fit.background], reading.zoom)):
            return plugged(drawing, fit, reading.shown, colors, reading.zoom)
        for layer in strays:
            figures[layer] = plain[layer]
    return None
