"""An animated WebP's subframes."""

from fractions import Fraction
from functools import partial
from typing import BinaryIO

from inkreel.actors.lib.media.animation.subframes import Animation, Disposal, Subframe
from inkreel.actors.lib.media.chunks import BrokenError, Chunk, riff_chunk, riff_chunks, webp_chunks
from inkreel.actors.lib.media.errors import check_count
from inkreel.actors.lib.media.reader import Check

IS_ANIMATED, HAS_ALPHA, HAS_PROFILE = 0x02, 0x10, 0x20  # the file's flags
CLEARS, REPLACES = 1, 2  # a subframe's flags
FRAME_HEADER_BYTES = 16


def read_webp(file: BinaryIO, head: bytes, check: Check) -> Animation | None:
    """None for a still. The background colour that a file names is only a hint, and browsers don't take it."""
    if head[12:16] != b"VP8X" or not int.from_bytes(head[20:21]) & IS_ANIMATED:
        return None
    width, height = _numbers(head[24:30].ljust(6, b"\0"))
    animation, profile = Animation("webp", (width + 1, height + 1), plays=0), b""
    animation.has_translucency = bool(head[20] & HAS_ALPHA)
    try:
        for chunk in webp_chunks(file):
            check()
            if chunk.kind == b"ICCP":
                profile = riff_chunk(chunk.kind, chunk.read(file))
            elif chunk.kind == b"EXIF":
                animation.exif = chunk.read(file)
            elif chunk.kind == b"ANIM":
                animation.plays = int.from_bytes(chunk.read(file, 6)[4:], "little")
            elif chunk.kind == b"ANMF":
                animation.subframes.append(_subframe(file, chunk, profile))
                check_count(len(animation.subframes))
    except BrokenError as error:
        animation.break_off(error)
    return animation


def _subframe(file: BinaryIO, frame: Chunk, profile: bytes) -> Subframe:
    if len(header := frame.read(file, FRAME_HEADER_BYTES)) < FRAME_HEADER_BYTES:
        raise BrokenError(is_cut=False)
    half_left, half_top, last_column, last_row, delay_ms, flags = _numbers(header)
    parts = list(riff_chunks(file, frame.start + FRAME_HEADER_BYTES, frame.end))
    disposal: Disposal = "clear" if flags & CLEARS else "keep"
    still = partial(_as_still, file, parts, header[6:12], profile)
    size = last_column + 1, last_row + 1
    return Subframe(2 * half_left, 2 * half_top, size, Fraction(delay_ms), disposal, not flags & REPLACES, still)


def _as_still(file: BinaryIO, parts: list[Chunk], size: bytes, profile: bytes) -> bytes:
    header = riff_chunk(b"VP8X", bytes([HAS_ALPHA | (HAS_PROFILE if profile else 0), 0, 0, 0]) + size)
    pixels = b"".join(riff_chunk(part.kind, part.read(file)) for part in parts)
    return riff_chunk(b"RIFF", b"WEBP" + header + profile + pixels)


def _numbers(fields: bytes) -> list[int]:
    """WebP's numbers have three bytes."""
    return [int.from_bytes(fields[at : at + 3], "little") for at in range(0, len(fields), 3)]
