"""The numbers by which a picture is traced, from the user's settings and the picture's own look."""

import math
from typing import NamedTuple

from inkreel.actors.lib.tracing.look import Look
from inkreel.schemas.settings import Tracing

_LEAST_SKETCHED_PIXELS = 100_000  # a smaller picture is quick anyway, and likely to be enlarged

# Each round of merging's share of the price. FRINGES marks those that look for fringes instead.
FRINGES = 0.0
_ART_ROUNDS = (0.1, 0.3, 0.6, FRINGES, 1.0, FRINGES, FRINGES, 1.0)
_PHOTO_ROUNDS, _FOOTAGE_ROUNDS = (0.12, 0.35, 1.0, FRINGES, 1.0), (0.12, 0.35, 1.0, 1.0)


class Style(NamedTuple):
    photographic: bool
    gradients: bool
    scale: int  # grid units to a pixel
    price: float  # the squared error that one pixel of outline is worth
    tolerance: tuple[float, float, float, float, float]  # see `edges.Tolerance`
    step: float = 4.0  # colours within this many levels may be one from the start
    masking: float = 0.0  # how far a small part's colour may be off, as a share of the contrast beside it
    ink_reach: float = 0.0  # the tone distance within which large flat regions are of one ink
    settled_area: float = math.inf  # parts that are both larger merge less readily
    lossy: bool = False  # whether to clean up after compression
    rounded_areas: tuple[float, float] = (6, 50)  # in a crowded picture, smaller parts get coarser colours
    rounds: tuple[float, ...] = _ART_ROUNDS
    sketch: tuple[float, float, bool] | None = None  # see `sketching.Miss`; without it, outlines are fitted closely


def style_of(settings: Tracing, look: Look, pixel_count: int, clip: bool) -> Style:
    slack = 2 ** (1 - 2 * settings.detail)
    gradients = not (settings.colors or settings.palette) and settings.layering == "stacked"
    photographic = settings.preset == "photo" or (settings.preset == "auto" and look.photographic)
    small = pixel_count < (20_000 if clip or photographic else 200_000)  # a clip keeps one grid whatever its look
    scale = 10 if small or settings.detail > 0.75 else 4 if settings.detail >= 0.25 else 2
    step = 4.0 * min(slack, 1.0)
    if photographic:
        price, miss = (140 * slack**3, 14 * slack) if clip else (190 * slack**3, 22 * slack)
        style = Style(True, gradients, scale, price, (miss, 0.3 * slack, 1.2 * slack, 150.0, 0.0), step)
        # Large regions and gradients carry a change in one place far away, which shows as shimmer.
        return style._replace(
            gradients=gradients and not clip,
            step=step * 1.6,
            settled_area=120.0 if clip else math.inf,
            rounded_areas=(12, 100) if clip else (20, 200),
            rounds=_FOOTAGE_ROUNDS if clip else _PHOTO_ROUNDS,
            sketch=(miss, 1.3 * slack, not clip) if pixel_count >= _LEAST_SKETCHED_PIXELS else None,
        )
    miss = 0.23 * slack * min(max(pixel_count / 65_536, 1.0), 400.0) ** 0.07
    # Video codecs smooth their own ringing, and JPEG does not.
    price, masking = (45.0, 0.07) if not look.noisy else (120.0, 0.1) if clip else (200.0, 0.17)
    ink_reach = 2.5 if not look.noisy else 4.0 if clip else 7.0
    if settings.preset == "logo":
        price, masking, ink_reach = 2 * price, 1.4 * masking, 1.5 * ink_reach
    tolerance = (22.0 * slack, miss, 4 * miss, 20.0, 6.0 * look.noisy)
    return Style(False, gradients, scale, price * slack**3, tolerance, step, masking, ink_reach, lossy=look.noisy)
