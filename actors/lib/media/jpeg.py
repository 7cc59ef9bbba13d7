"""JPEG's markers, and the files that have all their pixels but no end marker, as phones' panoramas may."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from PIL import Image

from inkreel.actors.lib.media.chunks import Chunk
from inkreel.actors.lib.media.errors import check_size, truncated

END, SCAN = b"\xff\xd9", b"\xff\xda"
TABLES = (b"\xff\xc4", b"\xff\xcc", b"\xff\xdb", b"\xff\xdd")  # they may stand between scans
RESTARTS = [bytes([0xFF, code]) for code in range(0xD0, 0xD8)]
COEFFICIENTS = 64

_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
# Each is unlike the zeros that a decoder makes up. There are two, because either may read as "no change" by chance.
_FILLERS = (bytes(range(254, 0, -1)), b"\xa5" * 254)


def segments(data: bytes) -> Iterator[Chunk]:
    """The first picture's, each from its marker on. A scan's includes its coded pixels."""
    at, has_scanned = 2, False
    while (marker := _MARKER.search(data, at)) and marker[0] != END:
        is_note = marker[0][1] >= 0xE0
        if has_scanned and not (marker[0] in (SCAN, *TABLES) or is_note):
            return
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        if marker[0] == SCAN:
            following, has_scanned = _MARKER.search(data, at), True
            at = following.start() if following else len(data)
        yield Chunk(marker[0], marker.start(), at)


def with_end_marker(file: BinaryIO) -> BinaryIO:
    """The file, or a mended copy. Refuses a picture that is not whole.

    A decoder paints over what is missing and doesn't say. So the picture is decoded again with filler before the end
    marker, which changes nothing only if all its pixels came before.
    """
    file.seek(-len(END), io.SEEK_END)
    if file.read() == END:
        return file
    file.seek(0)
    data = file.read()
    if any(data.startswith(END, segment.end) for segment in segments(data)):
        return file
    if not (last := _last_scan(data)):
        raise truncated()
    coded = data[: last.end].rstrip(b"\0")  # An unfinished download ends in zeros.
    coded += b"\0" * coded.endswith(b"\xff")  # That zero was part of the pixels.
    pixels = _pixels(coded + END)
    padded = (coded + filler + filler.join(RESTARTS) + filler + END for filler in _FILLERS)
    if any(_pixels(each) != pixels for each in padded):
        raise truncated()
    return io.BytesIO(coded + END)


def _last_scan(data: bytes) -> Chunk | None:
    """The one after which every coefficient of every component is known down to its last bit."""
    with Image.open(io.BytesIO(data), formats=["JPEG"]) as image:
        check_size(*image.size)
        wanted = COEFFICIENTS * len(image.getbands())
    finished: set[tuple[int, int]] = set()
    for scan in (segment for segment in segments(data) if segment.kind == SCAN):
        header = data[scan.start + 4 : scan.start + 2 + int.from_bytes(data[scan.start + 2 : scan.start + 4])]
        components, (first, last, precision) = header[1:-3:2], header[-3:]
        if not precision & 0x0F:
            finished |= {(component, index) for component in components for index in range(first, last + 1)}
        if len(finished) == wanted:
            return scan
    return None


def _pixels(data: bytes) -> bytes:
    with Image.open(io.BytesIO(data), formats=["JPEG"]) as image:
        return image.tobytes()
