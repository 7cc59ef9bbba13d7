"""Grey of more than 8 bits, which Pillow would clip to 255 where it should be scaled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

BITS_PER_SAMPLE, PHOTOMETRIC, SAMPLE_FORMAT = 258, 262, 339  # TIFF tags
WHITE_IS_ZERO, UNSIGNED = 0, (1,)
USUAL_WHITES = (1, 2**8 - 1, 2**16 - 1)
DARKEST_LEVELS = 16  # floats that stay below this would be all but black as levels up to 255


def depth_reducer(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """A function to apply to `image`, or to each strip of it. Other modes pass through unchanged."""
    if not image.mode.startswith(("I", "F")):
        return lambda strip: strip
    tags = getattr(image, "tag_v2", {})
    is_unsigned = bool(tags) and tags.get(SAMPLE_FORMAT, UNSIGNED) == UNSIGNED
    is_sixteen_bit = image.mode.startswith("I;16") or (image.mode == "I" and image.format == "PPM")
    bits = tags.get(BITS_PER_SAMPLE, [16 if is_sixteen_bit else 32])[0]
    white = 2**bits - 1 if bits <= 16 else _white_of(_values(image, is_unsigned))
    return partial(_reduced, white, is_unsigned, tags.get(PHOTOMETRIC) == WHITE_IS_ZERO)


def _values(image: Image.Image, is_unsigned: bool) -> NDArray[Any]:
    """Pillow has only signed 32-bit integers."""
    values = np.asarray(image)
    return values.view(np.uint32) if is_unsigned and image.mode == "I" else values


def _white_of(values: NDArray[Any]) -> float:
    """Nobody fills 32 bits. Programs put 8-bit levels there, or 16-bit ones, or fractions of 1, and don't say which."""
    lit = values[(values > 0) & np.isfinite(values)]
    highest = float(lit.max(initial=0))
    # Highlights may go far beyond 1.
    if values.dtype.kind == "f" and (highest < DARKEST_LEVELS or 2 * np.count_nonzero(lit <= 1) > lit.size):
        return 1
    # Sharpening and resampling overshoot white a little.
    overshoot = 1.25 if values.dtype.kind == "f" else 1
    return next((white for white in USUAL_WHITES if highest <= white * overshoot), highest)


def _reduced(white: float, is_unsigned: bool, is_inverted: bool, strip: Image.Image) -> Image.Image:
    values = _values(strip, is_unsigned)
    levels = np.nan_to_num(values * (255 / white)).round().clip(0, 255).astype(np.uint8)
    grey = Image.fromarray(255 - levels if is_inverted else levels)
    if (key := strip.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(values != key))
    return grey
