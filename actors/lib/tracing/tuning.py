"""The numbers that steer the tracer: a profile for each kind of picture, and how the settings change it.

All were found by trial on real pictures. A level is one step of an 8-bit channel, and distances between tones are
measured in levels. Numbers that are the same for every picture stand in the module that uses them.
"""

import math
from typing import NamedTuple

from inkreel.actors.lib.tracing.look import Look
from inkreel.actors.lib.tracing.outline.tolerances import SketchTolerance, Tolerance
from inkreel.schemas.settings import Tracing

FRINGE_ROUND = None  # in `Style.rounds`, a round that absorbs fringes


class Style(NamedTuple):
    """A profile, or what `style_of` makes of one for a certain picture."""

    photographic: bool
    # Whether to clean up after lossy compression, whose ringing would otherwise be traced.
    lossy: bool
    gradients: bool
    # Colours in one cell of a lattice this fine are linked from the start. A coarser one would lose faint shapes.
    cell_levels: float
    # The squared error that one pixel of outline is worth. A higher price merges more, and gives fewer shapes.
    price: float
    # Each round of merging's share of the price. Rising shares let the most alike regions find each other first.
    rounds: tuple[float | None, ...]
    # How far a small region's colour may be off, as a share of the contrast beside it, which hides the difference.
    masking: float
    # Wide regions whose tones are this close get one swatch, so that noise doesn't split a colour in two.
    swatch_reach_levels: float
    tolerance: Tolerance
    # Without this, every outline is fitted closely.
    sketch: SketchTolerance | None = None
    # Regions that are both larger merge less readily. In a clip, a vast region shimmers whenever any of it changes.
    settled_area_px: float = math.inf
    # In a crowded picture, regions below these areas get much and slightly coarser colours, which saves bytes.
    rounded_areas_px: tuple[float, float] = (6, 50)
    # Whether shapes run on beneath those above them, rather than being cut out.
    stacked: bool = True
    # How much narrower regions are than by default: 2 at the most detail, and never below 1.
    fineness: float = 1.0
    # Whether shadows and glows become ellipses over the ground. In a clip they would be fitted anew, and shimmer.
    glows: bool = False
    # Grid units to a pixel.
    scale: int = 4


ARTWORK = Style(
    photographic=False,
    lossy=False,
    gradients=True,
    cell_levels=4.0,
    price=45.0,
    rounds=(0.1, 0.3, 0.6, FRINGE_ROUND, 1.0, FRINGE_ROUND, FRINGE_ROUND, 1.0),
    masking=0.07,
    swatch_reach_levels=2.5,
    tolerance=Tolerance(
        miss_levels_px=22.0, least_miss_px=0.23, most_miss_px=0.92, dense_contrast_levels=20.0, luma_stress=0.0
    ),
)
LOSSY_ARTWORK = ARTWORK._replace(
    lossy=True,
    price=200.0,
    masking=0.17,
    swatch_reach_levels=7.0,
    tolerance=ARTWORK.tolerance._replace(luma_stress=6.0),
)
# Video codecs smooth their own ringing, and JPEG does not.
LOSSY_ANIMATION = LOSSY_ARTWORK._replace(price=120.0, masking=0.1, swatch_reach_levels=4.0)
PHOTO = Style(
    photographic=True,
    lossy=False,  # among a photograph's own texture, ringing can't be told apart
    gradients=True,
    cell_levels=6.4,
    price=190.0,
    rounds=(0.12, 0.35, 1.0, FRINGE_ROUND, 1.0),
    masking=0.0,
    swatch_reach_levels=0.0,
    tolerance=Tolerance(
        miss_levels_px=22.0, least_miss_px=0.3, most_miss_px=1.2, dense_contrast_levels=150.0, luma_stress=0.0
    ),
    sketch=SketchTolerance(miss_levels_px=19.0, most_miss_px=1.3, polished=True),
    rounded_areas_px=(20, 200),
)
FOOTAGE = PHOTO._replace(
    gradients=False,  # a gradient carries a change in one place across its whole shape, which shows as shimmer
    price=140.0,
    rounds=(0.3, 1.0, 1.0),
    tolerance=PHOTO.tolerance._replace(miss_levels_px=14.0),
    sketch=SketchTolerance(miss_levels_px=14.0, most_miss_px=1.3, polished=False),
    settled_area_px=120.0,
    rounded_areas_px=(12, 100),
)

# A logo has few colours and no specks, so that preset multiplies the price, the masking and the swatches' reach.
_LOGO_PRICE, _LOGO_MASKING, _LOGO_REACH = 2.0, 1.4, 1.5

# A smaller photograph is likely to be enlarged. A still is then sketched with this share of the miss, and footage is
# fitted closely, which is quick at that size.
_SMALL_PHOTO_AREA_PX, _SMALL_PHOTO_SLACK = 100_000, 0.7

# Larger artwork is seen smaller, so the miss grows with this power of its area, between these two areas.
_MISS_GROWTH, _USUAL_AREA_PX, _LARGEST_AREA_RATIO = 0.07, 65_536, 400.0

# Grid units to a pixel. A coarser grid saves bytes, but its rounding shows once a small picture is enlarged.
_FINE_SCALE, _USUAL_SCALE, _COARSE_SCALE = 10, 4, 2
_FINE_ARTWORK_AREA_PX, _FINE_PHOTO_AREA_PX = 200_000, 20_000
_FINE_DETAIL, _COARSE_DETAIL = 0.75, 0.25


def slack_of(settings: Tracing) -> float:
    """What `detail` multiplies tolerances by: 2 at the least detail, 1 by default, and a half at the most."""
    return float(2 ** (1 - 2 * settings.detail))


def style_of(settings: Tracing, look: Look, area_px: int, clip: bool) -> Style:
    """The profile that suits a picture, adjusted to its size and to the settings."""
    profile, slack = _profile_of(settings, look, clip), slack_of(settings)
    tolerance = profile.tolerance.loosened(slack)._replace(miss_levels_px=profile.tolerance.miss_levels_px * slack)
    if not profile.photographic:
        tolerance = tolerance.loosened(min(max(area_px / _USUAL_AREA_PX, 1.0), _LARGEST_AREA_RATIO) ** _MISS_GROWTH)
    # A clip keeps one grid even if its look changes.
    scale = _scale_of(settings, area_px, _FINE_PHOTO_AREA_PX if clip or profile.photographic else _FINE_ARTWORK_AREA_PX)
    return profile._replace(
        gradients=profile.gradients and settings.layering == "stacked" and not (settings.colors or settings.palette),
        glows=not clip,
        fineness=1 / min(slack, 1.0),
        cell_levels=profile.cell_levels * min(slack, 1.0),
        # More detail gives smaller regions, whose colours would be doubted more unless these shrank with them.
        masking=profile.masking * min(slack, 1.0),
        swatch_reach_levels=profile.swatch_reach_levels * min(slack, 1.0),
        price=profile.price * slack**3,
        tolerance=tolerance,
        sketch=_sketch_of(profile.sketch, slack, area_px, scale),
        stacked=settings.layering == "stacked",
        scale=scale,
    )


def _profile_of(settings: Tracing, look: Look, clip: bool) -> Style:
    if settings.preset == "photo" or (settings.preset == "auto" and look.photographic):
        return FOOTAGE if clip else PHOTO
    profile = ARTWORK if not look.noisy else LOSSY_ANIMATION if clip else LOSSY_ARTWORK
    if settings.preset != "logo":
        return profile
    return profile._replace(
        price=profile.price * _LOGO_PRICE,
        masking=profile.masking * _LOGO_MASKING,
        swatch_reach_levels=profile.swatch_reach_levels * _LOGO_REACH,
    )


def _sketch_of(sketch: SketchTolerance | None, slack: float, area_px: int, scale: int) -> SketchTolerance | None:
    is_small = area_px < _SMALL_PHOTO_AREA_PX
    if sketch is None or (is_small and not sketch.polished):
        return None
    miss_levels_px = sketch.miss_levels_px * slack * (_SMALL_PHOTO_SLACK if is_small else 1)
    return sketch._replace(miss_levels_px=miss_levels_px, most_miss_px=sketch.most_miss_px * slack, scale=scale)


def _scale_of(settings: Tracing, area_px: int, fine_below_px: int) -> int:
    if area_px < fine_below_px or settings.detail > _FINE_DETAIL:
        return _FINE_SCALE
    return _USUAL_SCALE if settings.detail >= _COARSE_DETAIL else _COARSE_SCALE
