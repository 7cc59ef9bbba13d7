"""How often an animated AVIF plays, which Pillow doesn't tell."""

import io
import math
from typing import BinaryIO

from inkreel.actors.lib.media.chunks import Chunk, boxes

REPEATS = 1  # an edit list's flag


def avif_plays(file: BinaryIO) -> int:
    """0 for ever. A track that repeats states its whole length, and its edit list the length of one play."""
    whole = Chunk(b"", 0, file.seek(0, io.SEEK_END))
    edits, header = (
        _content(file, whole, b"moov", b"trak", b"edts", b"elst"),
        _content(file, whole, b"moov", b"trak", b"tkhd"),
    )
    if len(edits) < 12 or not header:
        return 0
    if not edits[3] & REPEATS:
        return 1
    # Version 1 of either box has times of eight bytes in place of four.
    once = int.from_bytes(edits[8:16] if edits[0] else edits[8:12])
    total = header[28:36] if header[0] else header[20:24]
    is_endless = not once or not total.strip(b"\xff")
    return 0 if is_endless else math.ceil(int.from_bytes(total) / once)


def _content(file: BinaryIO, box: Chunk | None, *path: bytes) -> bytes:
    for kind in path:
        box = box and next((child for child in boxes(file, box.start, box.end) if child.kind == kind), None)
    return box.read(file, 64) if box else b""
