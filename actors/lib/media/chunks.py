"""The parts that PNG, RIFF (WebP), GIF and MP4 files are made of, found without decoding anything."""

import io
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
GIF_SIGNATURES = (b"GIF87a", b"GIF89a")
GIF_HEADER_BYTES, GIF_DESCRIPTOR_BYTES = 13, 9
GIF_PICTURE, GIF_EXTENSION, GIF_TRAILER = b",", b"!", b";"
GIF_CONTROL, GIF_APPLICATION = b"!\xf9", b"!\xff"
WEBP_HEADER_BYTES = 12

# What a picture's pixels mean depends on these, and on nothing else but its header.
PNG_COLOR_CHUNKS = (b"PLTE", b"tRNS", b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"sBIT", b"mDCV", b"cLLI")


class Chunk(NamedTuple):
    kind: bytes
    start: int  # of its content, in the file
    end: int

    def read(self, file: BinaryIO, most_bytes: int | None = None) -> bytes:
        file.seek(self.start)
        return file.read(self.end - self.start if most_bytes is None else min(most_bytes, self.end - self.start))


class BrokenError(Exception):
    """The file's structure stops making sense, or the file stops."""

    def __init__(self, *, is_cut: bool) -> None:
        self.is_cut = is_cut


def png_chunks(file: BinaryIO) -> Iterator[Chunk]:
    at, size = len(PNG_SIGNATURE), file.seek(0, io.SEEK_END)
    while at < size:
        file.seek(at)
        header = file.read(8)
        chunk = Chunk(header[4:], at + 8, at + 8 + int.from_bytes(header[:4]))
        if len(header) == 8 and not chunk.kind.isalpha():
            raise BrokenError(is_cut=False)
        if (at := chunk.end + 4) > size:
            raise BrokenError(is_cut=True)
        yield chunk
        if chunk.kind == b"IEND":
            return


def png_chunk(kind: bytes, content: bytes) -> bytes:
    return len(content).to_bytes(4) + kind + content + zlib.crc32(content, zlib.crc32(kind)).to_bytes(4)


def riff_chunks(file: BinaryIO, at: int, end: int) -> Iterator[Chunk]:
    size = file.seek(0, io.SEEK_END)
    while at + 8 <= end:
        file.seek(at)
        header = file.read(8)
        chunk = Chunk(header[:4], at + 8, at + 8 + int.from_bytes(header[4:], "little"))
        if len(header) == 8 and (not is_four_letter_code(chunk.kind) or chunk.end > end):
            raise BrokenError(is_cut=False)
        if chunk.end > size:
            raise BrokenError(is_cut=True)
        yield chunk
        at = chunk.end + (chunk.end - chunk.start) % 2


def riff_chunk(kind: bytes, content: bytes) -> bytes:
    return kind + len(content).to_bytes(4, "little") + content + bytes(len(content) % 2)


def webp_chunks(file: BinaryIO) -> Iterator[Chunk]:
    file.seek(4)
    return riff_chunks(file, WEBP_HEADER_BYTES, 8 + int.from_bytes(file.read(4), "little"))


def is_four_letter_code(code: bytes) -> bool:
    return all(0x20 <= byte < 0x7F for byte in code)


def gif_palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def gif_blocks(file: BinaryIO) -> Iterator[Chunk]:
    """Pictures and extensions. A block's content is all that follows its kind. Many a GIF has no trailer."""
    file.seek(0)
    if len(header := file.read(GIF_HEADER_BYTES)) < GIF_HEADER_BYTES:
        raise BrokenError(is_cut=True)
    at = GIF_HEADER_BYTES + gif_palette_bytes(header[10])
    while True:
        file.seek(at)
        # Some encoders end a block twice.
        kind = file.read(1).strip(b"\0") or file.read(1)
        if kind in (GIF_TRAILER, b""):
            return
        if kind not in (GIF_PICTURE, GIF_EXTENSION):
            raise BrokenError(is_cut=False)
        if kind == GIF_EXTENSION:
            kind += file.read(1)
        start = file.tell()
        if kind == GIF_PICTURE:
            flags = int.from_bytes(file.read(GIF_DESCRIPTOR_BYTES)[8:])
            file.read(gif_palette_bytes(flags) + 1)  # the last byte is the LZW code size
        while (length := file.read(1)) != b"\0":
            if not length:
                raise BrokenError(is_cut=True)
            file.read(length[0])
        yield Chunk(kind, start, at := file.tell())


def boxes(file: BinaryIO, at: int, end: int) -> Iterator[Chunk]:
    """Those of an MP4 or an AVIF, as far as they make sense. The last one may reach past `end`."""
    while at + 8 <= end:
        file.seek(at)
        header = file.read(16)
        length, header_bytes = int.from_bytes(header[:4]), 8
        if length == 1:
            length, header_bytes = int.from_bytes(header[8:]), 16
        if not is_four_letter_code(header[4:8]) or 0 < length < header_bytes:
            return
        yield Chunk(header[4:8], at + header_bytes, at := at + length if length else end)
