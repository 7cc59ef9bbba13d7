"""A GIF's subframes. A still GIF has one, which need not fill the canvas."""

import struct
from fractions import Fraction
from functools import partial
from typing import BinaryIO

from inkreel.actors.lib.media import chunks
from inkreel.actors.lib.media.animation.subframes import Animation, Disposal, Subframe
from inkreel.actors.lib.media.errors import check_count, truncated
from inkreel.actors.lib.media.reader import Check

DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}  # 4 is an early Netscape's way to say 3
LOOPING = (b"\x0bNETSCAPE2.0\3\1", b"\x0bANIMEXTS1.0\3\1")
NO_CONTROL = bytes(5)
INTERLACED, FULL_PALETTE = 0x40, 0x87  # a picture's flags
PALETTE_BYTES = 3 * 256


def read_gif(file: BinaryIO, check: Check) -> Animation:
    file.seek(0)
    if len(header := file.read(chunks.GIF_HEADER_BYTES)) < chunks.GIF_HEADER_BYTES:
        raise truncated()
    width, height, flags = struct.unpack_from("<HHB", header, 6)
    palette = file.read(chunks.gif_palette_bytes(flags))
    animation, control = Animation("gif", (width, height), plays=1), NO_CONTROL
    try:
        for block in chunks.gif_blocks(file):
            check()
            if block.kind == chunks.GIF_CONTROL:
                control = block.read(file, len(NO_CONTROL)).ljust(len(NO_CONTROL), b"\0")
            elif block.kind == chunks.GIF_APPLICATION and (content := block.read(file, 16)).startswith(LOOPING):
                repeats = int.from_bytes(content[14:], "little")
                animation.plays = repeats and repeats + 1
            elif block.kind == chunks.GIF_PICTURE:
                animation.subframes.append(_subframe(file, block, control, palette))
                check_count(len(animation.subframes))
                control = NO_CONTROL
    except chunks.BrokenError as error:
        animation.break_off(error)
    if animation.subframes:  # Browsers make room for the first subframe, and cut off later ones.
        *_, right, bottom = animation.subframes[0].box
        animation.size = max(width, right), max(height, bottom)
    return animation


def _subframe(file: BinaryIO, picture: chunks.Chunk, control: bytes, palette: bytes) -> Subframe:
    left, top, width, height = struct.unpack("<4H", picture.read(file, 8))
    flags, hundredths, clear_index = struct.unpack("<xBHB", control)
    still = partial(_as_still, file, picture, palette, clear_index if flags & 1 else None)
    disposal = DISPOSALS.get(flags >> 2 & 7, "keep")
    return Subframe(left, top, (width, height), Fraction(10 * hundredths), disposal, blends=True, as_still=still)


def _as_still(file: BinaryIO, picture: chunks.Chunk, shared_palette: bytes, clear_index: int | None) -> bytes:
    """The palette is filled up with black, which is what browsers show for an index beyond its end."""
    content = picture.read(file)
    size, flags = content[4:8], content[8]
    data_start = chunks.GIF_DESCRIPTOR_BYTES + chunks.gif_palette_bytes(flags)
    palette = content[chunks.GIF_DESCRIPTOR_BYTES : data_start] or shared_palette
    header = b"GIF89a" + size + bytes([FULL_PALETTE, 0, 0]) + palette.ljust(PALETTE_BYTES, b"\0")
    control = b"" if clear_index is None else chunks.GIF_CONTROL + bytes([4, 1, 0, 0, clear_index, 0])
    descriptor = chunks.GIF_PICTURE + bytes(4) + size + bytes([flags & INTERLACED])
    return header + control + descriptor + content[data_start:] + chunks.GIF_TRAILER
