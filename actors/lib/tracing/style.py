"""The numbers by which a picture is traced, from the user's settings and the picture's own look."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from inkreel.actors.lib.tracing.color import squared_distance, tone_of
from inkreel.actors.lib.tracing.compiled import Array, i64, inlined, kernel
from inkreel.schemas.settings import Tracing

_SAMPLED_ROWS, _SAMPLES_PER_ROW = 40, 320
_SPAN_PX = 12
_FEW_COLORS = 15
_LEAST_SKETCHED_PIXELS = 100_000  # a smaller picture is quick anyway, and likely to be enlarged

# Each round of merging's share of the price. FRINGES marks those that look for fringes instead.
FRINGES = 0.0
_ART_ROUNDS = (0.1, 0.3, 0.6, FRINGES, 1.0, FRINGES, FRINGES, 1.0)
_PHOTO_ROUNDS, _FOOTAGE_ROUNDS = (0.12, 0.35, 1.0, FRINGES, 1.0), (0.12, 0.35, 1.0, 1.0)


class Look(Struct, frozen=True, array_like=True):
    photographic: bool  # shaded and textured throughout, rather than made of shapes
    noisy: bool  # as after lossy compression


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


def look_of(pixels: Array, before: Look | None = None) -> Look:
    """From a sample of premultiplied pixels. A clip keeps the look that it had `before` until that is clearly wrong."""
    cells = np.zeros(1 << 15, np.int32)
    visible, edges, wiggles, shades, changes = _survey(pixels, cells)
    photo_bar, noise_bar = (
        (1.0, 1.0) if before is None else (0.75 if kept else 1.3 for kept in (before.photographic, before.noisy))
    )
    # Flat artwork has few colours however badly it is compressed.
    # The commonest is left out: it may be a backdrop.
    counts = np.sort(cells[cells > 0])[-2::-1]
    # Ringing adds some where edges are many.
    varied = int(counts[_FEW_COLORS:].sum()) > photo_bar * (0.36 if shades > 1.5 * changes else 0.46) * int(
        counts.sum()
    )
    shaded = shades > photo_bar * (max(0.2 * visible, 0.6 * changes) if varied else max(0.42 * visible, 2.5 * changes))
    return Look(shaded and wiggles > photo_bar * max(0.02 * visible, 0.5 * edges), wiggles > noise_bar * 0.5 * edges)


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


@inlined
def _apart(row: Array, a: int, b: int) -> float:
    return squared_distance(tone_of(row[a]), tone_of(row[b]))


@kernel
def _survey(pixels: Array, cells: Array) -> tuple[int, int, int, int, int]:
    """Counts samples that are visible, on an edge, or a ripple; then those a shade or a colour from one further on.

    Those in flat areas are also counted by colour, in `cells`.
    """
    height, width = pixels.shape
    visible = edges = wiggles = shades = changes = 0
    for y in range(height // (2 * _SAMPLED_ROWS), height, height // _SAMPLED_ROWS + 1):
        row = pixels[y]
        for x in range(1 + y % 3, width - _SPAN_PX, width // _SAMPLES_PER_ROW + 1):
            green = i64(row[x] >> 8 & 255)
            rise, fall = green - (row[x - 1] >> 8 & 255), green - (row[x + 1] >> 8 & 255)
            far = _apart(row, x, x + _SPAN_PX)
            visible += row[x] > 0
            near = _apart(row, x - 1, x + 1)
            edges += near > 70**2
            cells[row[x] >> 3 & 31 | row[x] >> 6 & 0x3E0 | row[x] >> 9 & 0x7C00] += near < 10**2
            wiggles += (rise * fall > 0) & (max(abs(rise), abs(fall)) < 24) & (abs(rise + fall) > 2)
            shades, changes = shades + ((far > 6**2) & (far <= 70**2)), changes + (far > 70**2)
    return visible, edges, wiggles, shades, changes
