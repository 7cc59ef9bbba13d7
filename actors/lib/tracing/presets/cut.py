"""`cut`: opaque shapes that do not overlap, in few colours, with nothing too narrow to cut and weed."""

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.jit.compiled import u32
from inkreel.actors.lib.tracing.adjusting import background_removed
from inkreel.actors.lib.tracing.emit.shapes import shapes_of
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.paint.painting import paint
from inkreel.actors.lib.tracing.paint.palette import choose_colors, limited, recolored
from inkreel.actors.lib.tracing.presets.colors import leading_colors
from inkreel.actors.lib.tracing.segment.merging import segment
from inkreel.actors.lib.tracing.segment.necks import opened
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.segment.slivers import without_slivers
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.schemas import limits

_FEATURES_ACROSS, _LEAST_FEATURE_PX = 300, 1.0
_SAME_SHEET = 26.0  # a distance between tones


def draw(subject: Subject) -> Drawing:
    subject = subject._replace(settings=replace(subject.settings, preset="logo", layering="cutout"))
    settings, style, check = subject.settings, subject.style(), subject.check
    usual_width = max(max(subject.size) / _FEATURES_ACROSS, _LEAST_FEATURE_PX) * (1 + subject.scene.look.photographic)
    least_width = settings.min_feature_px or usual_width * subject.slack
    pixels = subject.premultiplied
    parts = background_removed(paint(pixels, segment(pixels, style, check), style, check), subject)
    parts = _in_sheets(parts, subject)
    parts, pixels = opened(parts, pixels, least_width, check)
    parts = without_slivers(parts, 0.9 * least_width, check)
    stack = arrange(parts)
    return Drawing(*subject.size, style.scale, shapes_of(outline(pixels, stack, style, check), stack, style, check))


def _in_sheets(parts: Segmentation, subject: Subject) -> Segmentation:
    settings = subject.settings
    parts = parts._replace(colors=np.where(parts.colors & 255 < 128, u32(0), parts.colors | 255))
    if settings.palette:
        return recolored(parts, settings, subject.scene)
    shared = np.array([color | 255 for color in subject.scene.colors if color & 255 >= 128], np.uint32)
    count = settings.colors or limits.CUT_COLORS
    parts = limited(parts, shared if len(shared) else choose_colors(parts.colors, parts.areas**0.75, count))
    reach = 0.0 if settings.colors else _SAME_SHEET * subject.slack
    return limited(parts, leading_colors(parts.colors, parts.areas, reach, count))
