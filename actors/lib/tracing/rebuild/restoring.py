"""Lets rebuilding help under the settings that it can't meet itself: a palette, fewer colours, cut-out shapes."""

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.tracing.paint.palette import nearest_colors, parse_colors
from inkreel.actors.lib.tracing.rebuild.picture.damage import damage_of
from inkreel.actors.lib.tracing.rebuild.picture.planes import planes_of
from inkreel.actors.lib.tracing.rebuild.stage import rebuilt
from inkreel.actors.lib.tracing.subject import Subject, subject_of
from inkreel.schemas.settings import Tracing

_MOST_PIXELS = 4_000_000  # in a larger picture, a fringe of a pixel or two is too thin to see or to cut


def restored(subject: Subject) -> Subject:
    """A blurred or compressed still of flat artwork, as it was before that. Any other picture stays as it is.

    The region tracer would give the blends along its edges colours of their own, and round its corners.
    """
    if subject.clip or subject.scene.look.photographic or subject.premultiplied.size > _MOST_PIXELS:
        return subject
    if not damage_of(planes_of(subject.premultiplied)).lossy:
        return subject
    drawing = rebuilt(subject._replace(settings=Tracing(detail=subject.settings.detail)))
    return subject_of(render(drawing, subject.size), subject.settings, b"", subject.check) if drawing else subject


def in_palette(drawing: Drawing, palette: tuple[str, ...]) -> Drawing | None:
    """None if two of its colours would become one, since their shapes would then have to be joined."""
    old = ShapeTable.of(drawing.shapes)
    colors = nearest_colors(old.colors, parse_colors(palette))
    if len(np.unique(colors)) < len(np.unique(old.colors)):
        return None
    return replace(drawing, shapes=ShapeTable(old.paths, colors, old.gradients, old.runs, old.primitives))
