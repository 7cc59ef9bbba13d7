"""Tells a photograph from artwork, and a compressed picture from a clean one, by a sample of its pixels."""

import numpy as np
from msgspec import Struct

from inkreel.actors.lib.jit.compiled import Array, i64, inlined, kernel
from inkreel.actors.lib.tracing.tones import squared_distance, tone_of

_SAMPLED_ROWS, _SAMPLES_PER_ROW = 40, 320
_SPAN_PX = 12
_FEW_COLORS = 15


class Look(Struct, frozen=True, array_like=True):
    photographic: bool  # shaded and textured throughout, rather than made of shapes
    noisy: bool  # as after lossy compression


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
