"""A picture small enough for a tool's result, which common clients refuse above 1 MB."""

import io
from typing import NamedTuple

from inkreel.schemas import limits

_JPEG_QUALITY = 85
_SHRINK_MARGIN = 0.9  # a file's size falls a little more slowly than its area


class Picture(NamedTuple):
    content: bytes
    media_type: str = "image/png"
    size: tuple[int, int] | None = None  # if it had to be made smaller


def fitted(png: bytes) -> Picture:
    """An opaque picture first gives up being lossless. Only then, or to keep transparency, does it lose pixels."""
    if len(png) <= limits.MAX_AGENT_PICTURE_BYTES:
        return Picture(png)
    from PIL import Image

    whole = Image.open(io.BytesIO(png)).convert("RGBA")
    opaque = whole.getchannel("A").getextrema()[0] == 255
    image = whole = whole.convert("RGB") if opaque else whole
    while True:
        image.save(file := io.BytesIO(), "JPEG" if opaque else "PNG", quality=_JPEG_QUALITY, subsampling=0)
        if file.tell() <= limits.MAX_AGENT_PICTURE_BYTES:
            return Picture(
                file.getvalue(), "image/jpeg" if opaque else "image/png", None if image is whole else image.size
            )
        scale = _SHRINK_MARGIN * (limits.MAX_AGENT_PICTURE_BYTES / file.tell()) ** 0.5
        size = max(int(image.width * scale), 1), max(int(image.height * scale), 1)
        image = whole.resize(size, Image.Resampling.LANCZOS)
