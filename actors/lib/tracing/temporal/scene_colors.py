"""Chooses the colours of a clip whose settings limit their number, and keeps them from one frame to the next."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, u32
from inkreel.actors.lib.tracing.look import Look
from inkreel.actors.lib.tracing.paint.palette import (
    choose_colors,
    hue_places_of,
    most_used,
    nearest,
    nearest_colors,
    parse_colors,
)
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.actors.lib.tracing.tones import premultiplied, tones_of
from inkreel.schemas import limits
from inkreel.schemas.settings import Tracing

_SAMPLES = 16_000
_FLAT_LEVELS = 12  # a pixel that differs more from its diagonal neighbour is probably a blend of two colours
_BLEND_WEIGHT = 0.05  # so that anti-aliasing wins no colour of its own
_BACKGROUND_REACH = 20.0  # a distance between tones, wide enough for compression noise
# Colours are looked at again when their error has left this range of what it was, and replaced when new ones bring it
# down to this share. Without the margins, two sets that fit equally well would take turns.
_ERROR_RANGE = 0.5, 1.25
_CLEARLY_BETTER = 0.85


class SceneColors:
    def __init__(self, settings: Tracing) -> None:
        self._settings = settings
        self._count = settings.colors or (limits.CUT_COLORS if settings.preset == "cut" and not settings.palette else 0)
        self._colors: Array = np.empty(0, np.uint32)
        self._coming: Array = np.empty(0, np.uint32)
        self.error = 0.0  # of the frame that the colours were last chosen or confirmed for

    def resume(self, colors: tuple[int, ...], error: float) -> None:
        self._colors, self.error = np.array(colors, np.uint32), error

    def expect(self, colors: tuple[int, ...]) -> None:
        """When the colours next change, these are taken unless others are clearly better."""
        self._coming = np.array(colors, np.uint32)

    def step(self, pixels: Array, look: Look, cut: bool) -> tuple[int, ...]:
        """The last frame's colours, while they fit this one. None if the settings do not limit their number."""
        if self._count and self._settings.preset in ("lineart", "centerline"):
            from inkreel.actors.lib.tracing.presets.ink.pens import kept_pens  # loads SciPy

            frame = Subject(pixels, premultiplied(pixels), self._settings, Scene(look), clip=True, check=lambda: None)
            self._colors = kept_pens(frame, self._colors)
        elif self._count:
            self._review(pixels, cut)
        return tuple(self._colors.tolist())

    def _review(self, pixels: Array, cut: bool) -> None:
        colors, weights = _sample(pixels, self._settings.remove_background)
        palette = parse_colors(self._settings.palette)
        if len(palette):
            colors = nearest_colors(colors, palette)
        error = _mean_error(colors, weights, self._colors)
        if not cut and _ERROR_RANGE[0] * self.error - 1 <= error <= _ERROR_RANGE[1] * self.error + 1:
            return
        if len(palette):  # unused colours fill any places that are left, for what is too small to be sampled
            fresh = most_used(np.append(colors, palette), np.append(weights, np.zeros(len(palette))), self._count)
        else:
            fresh = choose_colors(colors, weights, self._count)
        fresh_error = _mean_error(colors, weights, fresh)
        if fresh_error < _CLEARLY_BETTER * error:
            self._colors, error = fresh, fresh_error
            if len(self._coming) and _CLEARLY_BETTER * (coming := _mean_error(colors, weights, self._coming)) <= error:
                self._colors, error = self._coming, coming
        self.error = error


def _sample(pixels: Array, remove_background: str) -> tuple[Array, Array]:
    """The colours on a coarse grid, and their weights. A background that will be removed counts as clear."""
    stride = int((pixels.shape[0] * pixels.shape[1] / _SAMPLES) ** 0.5) + 1
    rows, columns = (np.arange(0, side, stride) for side in pixels.shape[:2])
    here, beside = pixels[rows][:, columns], pixels[np.maximum(rows - 1, 0)][:, np.maximum(columns - 1, 0)]
    flat = np.abs(here.astype(np.int16) - beside).max(axis=2) < _FLAT_LEVELS
    colors = np.ascontiguousarray(here).view(">u4").astype(np.uint32)[..., 0]
    clear = colors & 255 < 3
    if remove_background != "none":
        clear |= _background(colors, enclosed=remove_background == "all")
    return np.where(clear, u32(0), colors).reshape(-1), np.where(flat, 1.0, _BLEND_WEIGHT).reshape(-1)


def _background(colors: Array, enclosed: bool) -> Array:
    """The samples that have the usual colour of the border, and are connected to it unless `enclosed` ones count."""
    from scipy import ndimage  # most clips never need SciPy

    tones, border = tones_of(colors), np.ones(colors.shape, bool)
    border[1:-1, 1:-1] = False
    alike: Array = np.linalg.norm(tones - np.median(tones[border], axis=0), axis=2) < _BACKGROUND_REACH
    return alike if enclosed else np.asarray(ndimage.binary_propagation(alike & border, mask=alike))


def _mean_error(colors: Array, weights: Array, choices: Array) -> float:
    errors = nearest(hue_places_of(colors), hue_places_of(np.append(choices, u32(0))))[1]
    return int(np.rint(errors * weights).astype(np.int64).sum()) / len(errors)
