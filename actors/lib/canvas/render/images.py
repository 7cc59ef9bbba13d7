"""Pictures inside a canvas. Only those embedded as data are shown; a link is never followed."""

import base64
import io
from fractions import Fraction

from PIL import Image, ImageOps

from inkreel.actors.lib.canvas.encoding import picture_in
from inkreel.actors.lib.canvas.render.geometry import Box
from inkreel.actors.lib.canvas.render.pen import frame, num
from inkreel.actors.lib.media.animation.player import open_animation
from inkreel.actors.lib.media.geometry import Window
from inkreel.actors.lib.media.picture import exif_orientation
from inkreel.actors.lib.media.scrubbing import scrubbed
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import MAX_CANVAS_PNG_PIXELS
from inkreel.schemas.settings import Sampling

_SHOWN_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP")


def picture(uri: str, box: Box, keep_aspect: bool = True, opacity: float = 1.0) -> str | None:
    """An <image> element, or None for a link or for damaged data. Inside one, an SVG can't run script or fetch."""
    if (embedded := picture_in(uri)) is None:
        return None
    subtype, data = embedded
    try:
        kind, data = _vector(data) if subtype == "svg+xml" else _raster(data)
    except (ValueError, OSError, InkreelError, Image.DecompressionBombError):
        return None
    encoded = base64.b64encode(scrubbed(data)).decode()
    fit = "" if keep_aspect else ' preserveAspectRatio="none"'
    fade = f' opacity="{num(opacity)}"' if opacity < 1 else ""
    return f'<image {frame(box)}{fit}{fade} href="data:image/{kind};base64,{encoded}"/>'


def _vector(data: bytes) -> tuple[str, bytes]:
    if b"<svg" not in data:
        raise ValueError("not SVG")
    return "svg+xml", data


def _raster(data: bytes) -> tuple[str, bytes]:
    with Image.open(io.BytesIO(data), formats=(*_SHOWN_AS_THEY_ARE, "BMP", "ICO")) as image:
        if image.width * image.height > MAX_CANVAS_PNG_PIXELS:
            raise ValueError("too large to decode")
        kind = "JPEG" if image.format == "MPO" else image.format or ""
        # Unlike a browser, resvg would show a first frame without its offset, or a picture that stands in for it.
        if (player := open_animation(io.BytesIO(data), data, lambda: None)) and not player.opens_plainly:
            window = Window.of((player.info.width, player.info.height), Sampling())
            return _as_png(Image.fromarray(next(player.decode(Fraction(0), lambda: None)).pixels(window)))
        if kind == "JPEG" and exif_orientation(image.info.get("exif", b"")) not in (None, 1):
            # Browsers turn such a photo upright and resvg doesn't, so it is turned here for both.
            upright = ImageOps.exif_transpose(image)
            upright.save(recoded := io.BytesIO(), "JPEG", quality=95, icc_profile=image.info.get("icc_profile"))
            return "jpeg", recoded.getvalue()
        return (kind.lower(), data) if kind in _SHOWN_AS_THEY_ARE else _as_png(image)


def _as_png(image: Image.Image) -> tuple[str, bytes]:
    image.save(recoded := io.BytesIO(), "PNG")
    return "png", recoded.getvalue()
