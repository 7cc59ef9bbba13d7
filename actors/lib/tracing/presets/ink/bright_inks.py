"""Strokes whose colour is strong but whose brightness is near the paper's, such as yellow on white or blue on black."""

import numpy as np
from PIL import Image
from scipy import ndimage

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.presets.ink.grids import most_around

_SAMPLES_ACROSS = 200
_STRONG_LEVELS = 110  # between the channels that differ most and least from the paper. A pastel has under 90.
_DARK_ENOUGH = 0.55  # of that strength. A colour that is darker is found by its brightness alone.
_STROKES_ACROSS = 25  # a wider patch of colour is a fill
_MOST_OUTLINED_SHARE = 0.3  # and so is one that has dark ink along more of its rim


def with_bright_inks(gray: Image.Image, page: Image.Image) -> Image.Image:
    """`gray` is the brightness of the `page`, with dark ink on light paper. Such strokes are made dark in it too."""
    size = [min(side, _SAMPLES_ACROSS) for side in page.size]
    sample, grey = (np.asarray(each.resize(size, Image.Resampling.NEAREST)) for each in (page, gray))
    level = int(np.percentile(grey, 75, method="lower"))
    paper = np.median(sample[grey == level], axis=0).astype(np.int16)
    if not _is_bright_ink(_strength(sample, paper), grey, level).any():
        return gray
    plane, strength = np.asarray(gray), _strength(np.asarray(page), paper)
    marks, count = ndimage.label(is_marked := _is_bright_ink(strength, plane, level), np.ones((3, 3)))
    around = most_around(marks, 3) * ~is_marked
    is_outlined = most_around((plane < level // 2) & ~is_marked, 5)
    rims, outlined = (np.bincount(each, minlength=count + 1) for each in (around[around > 0], around[is_outlined]))
    widths = 2 * np.bincount(marks[is_marked], minlength=count + 1) / rims.clip(1)
    is_stroke = (widths <= max(max(plane.shape) / _STROKES_ACROSS, 12)) & (outlined <= _MOST_OUTLINED_SHARE * rims)
    is_stroke[0] = False
    darkened = (level * (1 - strength.clip(0, 255) / np.float32(255))).astype(np.uint8)
    return Image.fromarray(np.where(most_around(is_stroke[marks], 5), np.minimum(plane, darkened), plane))


def _strength(colors: Array, paper: Array) -> Array:
    red, green, blue = (colors[..., channel] - paper[channel] for channel in range(3))
    return np.asarray(np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue))


def _is_bright_ink(strength: Array, grey: Array, level: int) -> Array:
    return np.asarray((strength > _STRONG_LEVELS) & (level - grey.astype(np.int16) < _DARK_ENOUGH * strength))
