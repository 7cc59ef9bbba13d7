"""Tracing without a host."""

import os
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL.Image import Image

from inkreel.actors.lib.finishing.lengths import in_pixels
from inkreel.actors.lib.media.deep_grey import depth_reducer
from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.eventlog.files import explain
from inkreel.ops.svg_text import Svg
from inkreel.schemas import limits
from inkreel.schemas.fields import invalid
from inkreel.schemas.options import Options
from inkreel.schemas.settings import FINISHING, OutputSettings, Sampling
from inkreel.schemas.submissions import PathLike


def vectorize(array: ArrayLike | Image | PathLike | bytes, **settings: Any) -> Svg:
    """The SVG for a picture: a file's path or bytes, a Pillow image, or an array.

    An array is H×W grey, or H×W×C with grey and alpha, RGB, or RGBA with straight alpha. Its values are uint8, uint16,
    booleans, or floats from 0 to 1. `settings` are the tracing settings, `width`, `trim`, `outline` and `recolor`.
    A file also takes the sampling settings, and of a clip the first frame that they choose is traced.
    """
    sampling, tracing, writing = Options.of(**settings)
    if writing != OutputSettings(**{name: getattr(writing, name) for name in FINISHING}):
        raise invalid(f"of the output settings, vectorize takes {', '.join(FINISHING)}; give others to its `save`")
    if isinstance(array, str | os.PathLike | bytes):
        pixels, dpi = _decoded(array, sampling)
    elif sampling != Sampling():
        raise invalid("vectorize takes the sampling settings only with a file; crop or scale the array yourself")
    else:
        # A palette's indices would pass for grey.
        colors = depth_reducer(array)(array).convert("RGBA") if isinstance(array, Image) else array
        pixels, dpi = _rgba(np.asarray(colors)), None
    tracing = in_pixels(tracing, writing, pixels.shape[1], dpi, partial(trace, pixels))
    return Svg.of(trace(pixels, tracing), dpi, tracing, writing)


def _decoded(file: PathLike | bytes, sampling: Sampling) -> tuple[np.ndarray, float | None]:
    """The pixels and their resolution."""
    if isinstance(file, bytes):
        with NamedTemporaryFile() as copy:
            Path(copy.name).write_bytes(file)
            return _decoded(copy.name, sampling)
    try:
        with Source(Path(file), page=sampling.source_page) as source:
            pixels = next(source.frames(sampling)).pixels
            return pixels, source.info.dpi_at(sampling, pixels.shape[1])
    except OSError as error:
        raise explain(error) from None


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
