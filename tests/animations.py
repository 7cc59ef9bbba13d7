"""GIF, APNG and WebP files put together by hand, because encoders use few of the ways to place and remove a frame."""

import io
import struct
import zlib
from dataclasses import dataclass

import numpy as np
from PIL import Image


@dataclass
class Tile:
    pixels: np.ndarray  # palette indices for a GIF, and RGBA for the others
    left: int = 0
    top: int = 0
    disposal: int = 0  # as the format numbers them
    blends: bool = True
    delay_ms: int = 100
    clear_index: int | None = None
    palette: bytes = b""  # of 8 colours
    interlaced: bool = False
    lossless: bool = True

    @property
    def size(self):
        return self.pixels.shape[1], self.pixels.shape[0]


def gif(size, tiles, palette, repeats=None, background=0):
    """`palette` has 4 or 8 colours."""
    parts = [b"GIF89a", struct.pack("<HHBBB", *size, 0x80 | len(palette) // 12, background, 0), palette]
    if repeats is not None:
        parts.append(b"!\xff\x0bNETSCAPE2.0" + struct.pack("<BBHx", 3, 1, repeats))
    for tile in tiles:
        flags = tile.disposal << 2 | (tile.clear_index is not None)
        parts.append(b"!\xf9" + struct.pack("<BBHBx", 4, flags, tile.delay_ms // 10, tile.clear_index or 0))
        flags = (0x82 if tile.palette else 0) | tile.interlaced << 6
        parts += [b",", struct.pack("<4HB", tile.left, tile.top, *tile.size, flags), tile.palette, b"\3"]
        rows = tile.pixels
        if tile.interlaced:
            rows = np.concatenate([rows[::8], rows[4::8], rows[2::4], rows[1::2]])
        # A clear code before each pixel keeps every code four bits wide.
        codes = bytes(8 | int(index) << 4 for index in rows.flat) + b"\x09"
        parts += [bytes([len(codes[at : at + 255])]) + codes[at : at + 255] for at in range(0, len(codes), 255)]
        parts.append(b"\0")
    return b"".join(parts) + b";"


def apng(size, tiles, plays=0, fallback=None):
    """`fallback` is a picture for viewers without animation."""

    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    def packed(pixels):
        return zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))

    parts = [b"\x89PNG\r\n\x1a\n", chunk(b"IHDR", struct.pack(">IIBBxxx", *size, 8, 6))]
    parts.append(chunk(b"acTL", struct.pack(">II", len(tiles), plays)))
    if fallback is not None:
        parts.append(chunk(b"IDAT", packed(fallback)))
    numbers = iter(range(3 * len(tiles)))
    for index, tile in enumerate(tiles):
        fields = *tile.size, tile.left, tile.top, tile.delay_ms, 1000, tile.disposal, tile.blends
        parts.append(chunk(b"fcTL", struct.pack(">5I2H2B", next(numbers), *fields)))
        data = packed(tile.pixels)
        for half in (data[:9], data[9:]):
            is_main = not index and fallback is None
            parts.append(chunk(b"IDAT", half) if is_main else chunk(b"fdAT", next(numbers).to_bytes(4) + half))
    return b"".join(parts) + chunk(b"IEND", b"")


def webp(size, tiles, plays=0, background=bytes(4), says_alpha=True):
    """A tile's place must be even."""

    def chunk(kind, content):
        return kind + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)

    def numbers(*values):
        return b"".join(int(value).to_bytes(3, "little") for value in values)

    parts = [b"WEBP", chunk(b"VP8X", bytes([2 | says_alpha << 4, 0, 0, 0]) + numbers(size[0] - 1, size[1] - 1))]
    parts.append(chunk(b"ANIM", background + struct.pack("<H", plays)))
    for tile in tiles:
        Image.fromarray(tile.pixels).save(file := io.BytesIO(), "webp", lossless=tile.lossless, method=0)
        still = file.getvalue()
        header = numbers(tile.left // 2, tile.top // 2, tile.size[0] - 1, tile.size[1] - 1, tile.delay_ms)
        flags = bytes([tile.disposal | (not tile.blends) << 1])
        parts.append(chunk(b"ANMF", header + flags + still[30 if still[12:16] == b"VP8X" else 12 :]))
    return chunk(b"RIFF", b"".join(parts))
