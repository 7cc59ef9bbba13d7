"""Stills, and the animations that Pillow reads: APNG, WebP and AVIF."""

import struct
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from inkreel.actors.lib.media.errors import check_count, check_size, damaged, truncated
from inkreel.actors.lib.media.geometry import Orientation, Pixels, Window, blank
from inkreel.actors.lib.media.picture_color import srgb_converter
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.schemas.media import MediaInfo

Image.MAX_IMAGE_PIXELS = None  # `check_size` applies our own limit

# Each file goes to one plugin only. Loading them all is slow, and some run other programs.
SIGNATURES = {
    "PNG": (b"\x89PNG",),
    "JPEG": (b"\xff\xd8\xff",),
    "GIF": (b"GIF87a", b"GIF89a"),
    "BMP": (b"BM",),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "JPEG2000": (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"),
    "PPM": tuple(b"P%d%c" % (kind, space) for kind in range(1, 7) for space in b" \r\n"),
    "PSD": (b"8BPS",),
    "QOI": (b"qoif",),
    "ICO": tuple(b"\0\0\1\0%c\0" % count for count in range(1, 33)),
}
ANIMATED = ("PNG", "WEBP", "AVIF")
STRIP_PIXELS = 1 << 18  # converted at a time, so that a large picture is never copied whole
SHORTEST_DELAY_MS, DEFAULT_DELAY_MS = 10, 100  # browsers slow down anything this fast


def open_picture(file: BinaryIO, head: bytes, check: Check) -> "Picture | None":
    """None for what PyAV reads, or may read: video, animated GIF, and anything unknown."""
    if not (name := _format_of(head)):
        return None
    if name == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
    with _reading():
        image = Image.open(file, formats=[name])
        check_size(*image.size)
        return None if name == "GIF" and getattr(image, "is_animated", False) else Picture(image, head, check)


def _format_of(head: bytes) -> str | None:
    if head[4:8] == b"ftyp":
        brands = {head[at : at + 4] for at in range(8, min(len(head), int.from_bytes(head[:4])), 4)}
        return "AVIF" if brands & {b"avif", b"avis"} else "HEIF" if brands & {b"heic", b"heix"} else None
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return "WEBP"
    return next((name for name, signatures in SIGNATURES.items() if head.startswith(signatures)), None)


class Picture:
    def __init__(self, image: Image.Image, head: bytes, check: Check) -> None:
        self._image, self._head = image, head
        self._orientation = _orientation(image)
        # An APNG may open with a picture that is only for viewers without animation.
        self._first = int(image.info.get("default_image", False))
        count = getattr(image, "n_frames", 1) - self._first if image.format in ANIMATED else 1
        check_count(count)
        self._times = self._read_times(count, check) if count > 1 else [Fraction(0)] * 2
        width, height = self._orientation.turn(image.size)
        self.info = MediaInfo(
            kind="clip" if count > 1 else "still",
            format=(name := str(image.format).lower().replace("mpo", "jpeg")),
            codec=name,
            width=width,
            height=height,
            duration=str(self._times[-1]),
            rate=str(count / self._times[-1]) if count > 1 else None,
            frames=max(1, count),
            has_alpha=image.has_transparency_data,
        )

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        return (bisect_right if inclusive else bisect_left)(self._times, t, hi=self.info.frames)

    def entry_point(self, t: Fraction) -> Fraction:
        return Fraction(0)

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        for index in range(self.info.frames):
            check()
            with _reading():
                if self.info.kind == "clip":
                    self._image.seek(self._first + index)
                self._image.load()
            image = self._image.copy() if self.info.kind == "clip" else self._image
            yield Decoded(self._times[index], self._times[index + 1], partial(self._pixels, image, check))

    def close(self) -> None:
        self._image.close()

    def _read_times(self, count: int, check: Check) -> list[Fraction]:
        """When each frame starts, and when the last one ends."""
        times = [Fraction(0)]
        for index in range(count):
            check()
            self._image.seek(self._first + index)
            self._image.load()
            delay = Fraction(self._image.info.get("duration", 0)).limit_denominator(0xFFFF)
            times.append(times[-1] + (delay if delay > SHORTEST_DELAY_MS else Fraction(DEFAULT_DELAY_MS)) / 1000)
        return times

    def _pixels(self, image: Image.Image, check: Check, window: Window) -> Pixels:
        if self._orientation.turn(image.size) != window.display:
            raise damaged("its picture is not of the size that its header gives")
        upright = blank(window.display)
        stored = self._orientation.stored_view(upright)
        rows = max(1, STRIP_PIXELS // image.width)
        with _reading():
            convert = srgb_converter(image, self._head)
        for top in range(0, image.height, rows):
            check()
            with _reading():
                strip = convert(image.crop((0, top, image.width, min(image.height, top + rows))))
            stored[top : top + rows] = strip.view(np.uint32)[..., 0]
        return window.cut(upright)


def _orientation(image: Image.Image) -> Orientation:
    if image.format == "TIFF":  # Pillow turns these itself
        return Orientation()
    try:
        # The PNG plugin's own method decodes the whole picture to look behind it, where browsers don't look.
        return Orientation.of_exif(Image.Image.getexif(image).get(ExifTags.Base.Orientation))
    except (SyntaxError, ValueError, struct.error):  # browsers ignore broken EXIF too
        return Orientation()


@contextmanager
def _reading() -> Iterator[None]:
    """Pillow's plugins report bad data with many kinds of exception."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise damaged("its header can't be read") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, LookupError, TypeError, struct.error) as error:
        cause = str(error).strip().rstrip(".")
        raise (truncated() if "truncated" in cause.lower() else damaged(cause)) from None
