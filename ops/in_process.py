"""Tracing without a host."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.media.deep_grey import depth_reducer
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.version import is_compiled
from inkreel.actors.lib.tracing.warming import warm_up
from inkreel.schemas import limits
from inkreel.schemas.fields import invalid
from inkreel.schemas.options import Options
from inkreel.schemas.settings import OutputSettings, Sampling


def vectorize(array: ArrayLike | Image, **settings: Any) -> str:
    """The SVG for a picture: H×W grey, or H×W×C with grey and alpha, RGB, or RGBA with straight alpha.

    Values are uint8, uint16, booleans, or floats from 0 to 1. `settings` are the tracing settings, and `width`.
    """
    sampling, tracing, writing = Options.of(**settings)
    if sampling != Sampling() or writing != OutputSettings(width=writing.width):
        raise invalid("vectorize takes the tracing settings and width; crop or scale the array yourself")
    if isinstance(array, Image):  # a palette's indices would pass for grey
        array = depth_reducer(array)(array).convert("RGBA")
    pixels = _rgba(np.asarray(array))
    if not is_compiled():
        warm_up()
    return write_svg(trace(pixels, tracing), writing.width).decode()


def _rgba(array: np.ndarray) -> np.ndarray:
    array = array[..., None] if array.ndim == 2 else array
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or not 0 < array.shape[0] * array.shape[1] <= limits.MAX_PIXELS:
        wanted = f"height × width × 1 to 4 channels, with at most {limits.MAX_PIXELS:,} pixels"
        raise invalid(f"an array of shape {array.shape} is not {wanted}")
    if array.dtype != np.uint8:
        white = 65535 if array.dtype.type is np.uint16 else 1
        if (white == 1 and array.dtype.kind not in "bf") or not (array.min() >= 0 and array.max() <= white):
            raise invalid("pixels must be uint8, uint16, booleans, or floats from 0 to 1")
        array = np.rint(array * np.float32(255 / white)).astype(np.uint8)
    if (channels := array.shape[2]) == 4:
        return np.ascontiguousarray(array)
    pixels = np.empty((*array.shape[:2], 4), np.uint8)
    pixels[..., :3] = array[..., : 3 if channels == 3 else 1]
    pixels[..., 3] = array[..., 1] if channels == 2 else 255
    return pixels
