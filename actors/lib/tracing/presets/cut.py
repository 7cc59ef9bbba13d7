"""`cut`: opaque shapes that do not overlap, in few colours, with nothing too narrow to cut and weed."""

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.jit.compiled import u32
from inkreel.actors.lib.tracing.adjusting import background_removed
from inkreel.actors.lib.tracing.emit.shapes import shapes_of
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.paint.painting import paint
from inkreel.actors.lib.tracing.paint.palette import choose_colors, nearest_colors, recolored
from inkreel.actors.lib.tracing.presets.colors import leading_colors
from inkreel.actors.lib.tracing.rebuild.restoring import restored
from inkreel.actors.lib.tracing.segment.merging import segment
from inkreel.actors.lib.tracing.segment.necks import opened
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.segment.slivers import without_slivers
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.schemas import limits

# By default the narrowest feature is the longer side over this, and twice that in a photograph, whose specks are many.
_FEATURES_ACROSS, _LEAST_FEATURE_PX = 300, 1.0
_SLIVER_SHARE = 0.9  # of the narrowest feature; widths are estimates, and what is just wide enough must stay
_SAME_SHEET_LEVELS = 26.0  # nobody would buy a second sheet for a colour this near, unless they asked for so many
_AREA_POWER = 0.75  # a colour's weight; below 1, so that a small accent gets its sheet


def draw(subject: Subject) -> Drawing:
    subject = restored(subject)._replace(settings=replace(subject.settings, preset="logo", layering="cutout"))
    pixels, style, check = subject.premultiplied, subject.style(), subject.check
    usual_px = max(max(subject.size) / _FEATURES_ACROSS, _LEAST_FEATURE_PX) * (1 + subject.scene.look.photographic)
    least_width_px = subject.settings.min_feature_px or usual_px * subject.slack
    regions = paint(pixels, segment(pixels, style, check), style, check)
    regions = _in_sheets(background_removed(regions, subject), subject)
    regions, pixels = opened(regions, pixels, least_width_px, check)
    stack = arrange(without_slivers(regions, _SLIVER_SHARE * least_width_px, check))
    return Drawing(*subject.size, style.scale, shapes_of(outline(pixels, stack, style, check), stack, style, check))


def _in_sheets(regions: Segmentation, subject: Subject) -> Segmentation:
    """Makes each region clear or opaque, in one of a few colours."""
    settings, colors = subject.settings, np.where(regions.colors & 255 < 128, u32(0), regions.colors | 255)
    if settings.palette:
        return recolored(regions._replace(colors=colors), settings, subject.scene)
    count = settings.colors or limits.CUT_COLORS
    kept = np.array([color | 255 for color in subject.scene.colors if color & 255 >= 128], np.uint32)
    sheets = kept if len(kept) else choose_colors(colors, regions.areas**_AREA_POWER, count)
    colors = nearest_colors(colors, sheets, by_hue=True)
    reach = 0.0 if settings.colors else _SAME_SHEET_LEVELS * subject.slack
    return regions._replace(colors=nearest_colors(colors, leading_colors(colors, regions.areas, reach, count)))
