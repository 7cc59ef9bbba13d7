"""Stills, and animated AVIF, whose frames are whole pictures. Pillow decodes them."""

import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import partial
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from inkreel.actors.lib.media import jpeg, tiff
from inkreel.actors.lib.media.avif import avif_plays
from inkreel.actors.lib.media.chunks import GIF_SIGNATURES
from inkreel.actors.lib.media.delays import Delays
from inkreel.actors.lib.media.errors import check_count, check_page, check_size, damaged, truncated
from inkreel.actors.lib.media.flaws import find_flaw
from inkreel.actors.lib.media.geometry import Orientation, Pixels, Size, Window, blank, resized
from inkreel.actors.lib.media.picture_color import srgb_converter
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.media import MediaInfo

Image.MAX_IMAGE_PIXELS = None  # `check_size` applies our own limit

# Each file goes to one plugin only. Loading them all is slow, and some run other programs.
SIGNATURES = {
    "PNG": (b"\x89PNG",),
    "JPEG": (b"\xff\xd8\xff",),
    "GIF": GIF_SIGNATURES,
    "BMP": (b"BM",),
    "TIFF": tiff.SIGNATURES,
    "JPEG2000": (b"\0\0\0\x0cjP  ", b"\xff\x4f\xff\x51"),
    "PPM": tuple(b"P%d%c" % (kind, space) for kind in range(1, 7) for space in b" \r\n"),
    "PSD": (b"8BPS",),
    "QOI": (b"qoif",),
    "ICO": tuple(b"\0\0\1\0%c\0" % count for count in range(1, 33)),
}
BROKEN_EXIF = (SyntaxError, ValueError, struct.error)  # which browsers ignore too
STRIP_PIXELS = 1 << 18  # converted at a time, so that a large picture is never copied whole
# One resolution over the other. Nearer to 1 they differ by rounding, and beyond any fax's they are not to be believed.
LEAST_STRETCH, MOST_STRETCH = 1.01, 5
LEAST_DPI, MOST_DPI = 10, 20_000  # beyond these, the field holds an aspect ratio or rubbish


def open_picture(file: BinaryIO, head: bytes, check: Check, page: int) -> "Picture | None":
    """None for what PyAV reads, or may read: video, and anything unknown."""
    if not (name := format_of(head)):
        return None
    if name == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
    if name in ("AVIF", "HEIF") and find_flaw(file, "mov"):
        raise truncated()
    with reading():
        pages = tiff.page_indices(file) if name == "TIFF" else [0]
        check_page(page, len(pages))
        image = Image.open(jpeg.with_end_marker(file) if name == "JPEG" else file, formats=[name])
        if index := pages[page - 1]:
            image.info.clear()  # Pillow would keep the first page's colour profile.
            image.seek(index)
        check_size(*image.size)
        return Picture(file, image, head, len(pages), check)


def format_of(head: bytes) -> str | None:
    if head[4:8] == b"ftyp":
        brands = {head[at : at + 4] for at in range(8, min(len(head), int.from_bytes(head[:4])), 4)}
        return "AVIF" if brands & {b"avif", b"avis"} else "HEIF" if brands & {b"heic", b"heix"} else None
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return "WEBP"
    return next((name for name, signatures in SIGNATURES.items() if head.startswith(signatures)), None)


class Picture:
    damage: InkreelError | None = None

    def __init__(self, file: BinaryIO, image: Image.Image, head: bytes, pages: int, check: Check) -> None:
        self._image, self._head = image, head
        self._orientation = _orientation(image)
        self._upright_size = self._orientation.turn(image.size)
        count = getattr(image, "n_frames", 1) if image.format == "AVIF" else 1
        check_count(count)
        self._delays = Delays(self._read_delays(count, check) if count > 1 else [Fraction(0)])
        width, height = _square_size(image) if image.format == "TIFF" else self._upright_size
        check_size(width, height)
        self.info = MediaInfo(
            kind="clip" if count > 1 else "still",
            format=(name := str(image.format).lower().replace("mpo", "jpeg")),
            codec=name,
            width=width,
            height=height,
            duration=str(self._delays.duration if count > 1 else 0),
            rate=str(self._delays.rate) if count > 1 else None,
            frames=max(1, count),
            has_alpha=image.has_transparency_data,
            plays=min(avif_plays(file), limits.MAX_PLAYS) if count > 1 else 0,
            pages=pages,
            dpi=_dpi(image),
        )

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        return self._delays.frames_before(t, inclusive)

    def start_of(self, index: int) -> Fraction:
        return self._delays.start_of(index)

    def entry_point(self, t: Fraction) -> Fraction:
        return Fraction(0)

    def excerpt(self, since: Fraction, until: Fraction, check: Check) -> None:
        """Pillow gives no access to an AVIF's packets."""

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        for index, (start, end) in enumerate(self._delays.spans()):
            check()
            with reading():
                if self.info.kind == "clip":
                    self._image.seek(index)
                self._image.load()
            image = self._image.copy() if self.info.kind == "clip" else self._image
            yield Decoded(start, end, partial(self._pixels, image, check))

    def close(self) -> None:
        self._image.close()

    def _read_delays(self, count: int, check: Check) -> Iterator[Fraction]:
        for index in range(count):
            check()
            self._image.seek(index)
            self._image.load()
            yield Fraction(self._image.info.get("duration", 0))

    def _pixels(self, image: Image.Image, check: Check, window: Window) -> Pixels:
        if self._orientation.turn(image.size) != self._upright_size:
            raise damaged("its picture is not of the size that its header gives")
        upright = blank(self._upright_size)
        stored = self._orientation.stored_view(upright)
        rows = max(1, STRIP_PIXELS // image.width)
        with reading():
            convert = srgb_converter(image, self._head)
        for top in range(0, image.height, rows):
            check()
            with reading():
                strip = convert(image.crop((0, top, image.width, min(image.height, top + rows))))
            stored[top : top + rows] = strip.view(np.uint32)[..., 0]
        return window.cut(resized(upright, window.display))


def _square_size(image: Image.Image) -> Size:
    """A fax has fewer dots to the inch down than across. The coarser side is stretched, so that no dot is lost.

    This is for TIFF alone. Browsers ignore the resolution of other formats, so there it is often left wrong.
    """
    across, down = map(float, image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    tags = image.getexif()
    is_stated = ExifTags.Base.XResolution in tags and ExifTags.Base.YResolution in tags and across > 0 and down > 0
    if not (is_stated and LEAST_STRETCH < max(across / down, down / across) < MOST_STRETCH):
        return image.size
    if Orientation.of_exif(tags.get(ExifTags.Base.Orientation)).swap:
        across, down = down, across
    return round(image.width * max(1, down / across)), round(image.height * max(1, across / down))


def _dpi(image: Image.Image) -> float | None:
    """Of the finer side, to which `_square_size` stretches the other. PNG and BMP store it rounded, by the metre."""
    is_in_header = image.format not in ("JPEG", "MPO") or image.info.get("jfif_unit") in (1, 2)
    with suppress(*BROKEN_EXIF):
        # Pillow makes up 72 for a JPEG whose EXIF gives none.
        if is_in_header or ExifTags.Base.XResolution in image.getexif():
            dpi = round(max(map(float, image.info.get("dpi", (0,)))), 1)
            return dpi if LEAST_DPI <= dpi <= MOST_DPI else None
    return None


def _orientation(image: Image.Image) -> Orientation:
    if image.format == "TIFF":  # Pillow turns these itself
        return Orientation()
    # The PNG plugin's own method decodes the whole picture to look behind it, where browsers don't look.
    with suppress(*BROKEN_EXIF):
        return Orientation.of_exif(Image.Image.getexif(image).get(ExifTags.Base.Orientation))
    return Orientation()


def exif_orientation(exif: bytes) -> object:
    with suppress(*BROKEN_EXIF), warnings.catch_warnings(action="ignore"):
        (tags := Image.Exif()).load(exif)
        return tags.get(ExifTags.Base.Orientation)
    return None


@contextmanager
def reading() -> Iterator[None]:
    """Pillow's plugins report bad data with many kinds of exception."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except UnidentifiedImageError:
        raise damaged("its header can't be read") from None
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError, LookupError, TypeError, struct.error) as error:
        cause = str(error).strip().rstrip(".")
        raise (truncated() if "truncated" in cause.lower() else damaged(cause)) from None
