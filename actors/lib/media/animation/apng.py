"""An APNG's subframes."""

import struct
from fractions import Fraction
from functools import partial
from typing import BinaryIO

from inkreel.actors.lib.media import chunks
from inkreel.actors.lib.media.animation.subframes import Animation, Disposal, Subframe
from inkreel.actors.lib.media.chunks import BrokenError, Chunk, png_chunk
from inkreel.actors.lib.media.errors import check_count
from inkreel.actors.lib.media.reader import Check

DISPOSALS: dict[int, Disposal] = {1: "clear", 2: "restore"}
FRAME_CONTROL = struct.Struct(">4x4I2H2B")
SEQUENCE_BYTES = 4  # a number that precedes the pixels in `fdAT`
DEFAULT_DENOMINATOR = 100
HAS_ALPHA = 4  # a bit of the colour type


def read_apng(file: BinaryIO, check: Check) -> Animation | None:
    """None for a plain PNG. Pixels that come before the first `fcTL` are only for viewers without animation."""
    opening = _opening_chunks(file)
    if len(opening.get(b"acTL", b"")) != 8 or len(header := opening.get(b"IHDR", b"")) != 13:
        return None
    count, plays = struct.unpack(">II", opening[b"acTL"])
    if not count:
        return None
    check_count(count)
    colors = b"".join(png_chunk(kind, content) for kind, content in opening.items() if kind in chunks.PNG_COLOR_CHUNKS)
    animation = Animation("png", struct.unpack_from(">II", header), plays, exif=opening.get(b"eXIf", b""))
    animation.has_translucency = bool(header[9] & HAS_ALPHA) or b"tRNS" in opening
    control, data = b"", list[Chunk]()
    try:
        for chunk in chunks.png_chunks(file):
            check()
            if chunk.kind == b"IDAT":
                data.append(chunk)
                animation.has_fallback = not control
            elif chunk.kind == b"fdAT":
                data.append(chunk._replace(start=min(chunk.end, chunk.start + SEQUENCE_BYTES)))
            elif chunk.kind in (b"fcTL", b"IEND"):
                if control:
                    animation.subframes.append(_subframe(file, control, data, header, colors))
                if len(animation.subframes) == count:
                    return animation
                control, data = chunk.read(file), []
        if control and data:  # The file lacks only its `IEND`, or else decoding will tell.
            animation.subframes.append(_subframe(file, control, data, header, colors))
        if len(animation.subframes) < count:
            raise BrokenError(is_cut=True)
    except BrokenError as error:
        animation.broken = error  # The subframe that the damage began in has not been listed.
    return animation


def _opening_chunks(file: BinaryIO) -> dict[bytes, bytes]:
    """Those before the pixels that bear on an animation."""
    opening = {}
    try:
        for chunk in chunks.png_chunks(file):
            if chunk.kind == b"IDAT":
                break
            if chunk.kind in (b"IHDR", b"acTL", b"eXIf", *chunks.PNG_COLOR_CHUNKS):
                opening[chunk.kind] = chunk.read(file)
    except BrokenError:  # Reading on finds this again, and reports it.
        pass
    return opening


def _subframe(file: BinaryIO, control: bytes, data: list[Chunk], header: bytes, colors: bytes) -> Subframe:
    if len(control) != FRAME_CONTROL.size:
        raise BrokenError(is_cut=False)
    width, height, left, top, numerator, denominator, disposal, blend = FRAME_CONTROL.unpack(control)
    canvas_width, canvas_height = struct.unpack_from(">II", header)
    if not (left < left + width <= canvas_width and top < top + height <= canvas_height):
        raise BrokenError(is_cut=False)
    still = partial(_as_still, file, struct.pack(">II", width, height) + header[8:], colors, data)
    delay_ms = Fraction(1000 * numerator, denominator or DEFAULT_DENOMINATOR)
    return Subframe(left, top, (width, height), delay_ms, DISPOSALS.get(disposal, "keep"), bool(blend), still)


def _as_still(file: BinaryIO, header: bytes, colors: bytes, data: list[Chunk]) -> bytes:
    pixels = png_chunk(b"IDAT", b"".join(chunk.read(file) for chunk in data))
    return chunks.PNG_SIGNATURE + png_chunk(b"IHDR", header) + colors + pixels + png_chunk(b"IEND", b"")
