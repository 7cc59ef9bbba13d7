"""Half-copied files that would decode without an error, told by the lengths that they declare."""

import io
from typing import BinaryIO

from inkreel.actors.lib.media.errors import truncated

MATROSKA, SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
ASF, ASF_FILE_PROPERTIES = bytes.fromhex("3026b2758e66cf11"), bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
ASF_HEADER_BYTES = 65_536
MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof")
TRANSPORT_PACKETS = {188: 188, 192: 188, 204: 204}  # from one sync byte to the next, and from the last to the end
SYNC, SYNCS_IN_A_ROW = b"G", 6
PACK = b"\0\0\1\xba"
TAIL_BYTES = 256 * 1024


def check_whole(file: BinaryIO) -> None:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    head = file.read(13)
    if head.startswith(MATROSKA):
        declared = _matroska_end(file)
    elif head[4:8] in MP4_BOXES:
        declared = _boxes_end(file, size)
    elif head.startswith(b"RIFF") and head[4:8] != b"\xff" * 4:
        declared = 8 + int.from_bytes(head[4:8], "little")
    elif head.startswith((b"GIF87a", b"GIF89a")):
        declared = _gif_end(file, head)
    elif head.startswith(ASF):
        properties = file.read(ASF_HEADER_BYTES).partition(ASF_FILE_PROPERTIES)[2]
        declared = int.from_bytes(properties[24:32], "little")
    elif head.startswith(PACK):
        declared = size + _program_overrun(_tail(file, size))
    elif any(head[at : at + 1] == SYNC for at in (0, 4)):
        declared = size + _transport_overrun(_tail(file, size))
    else:
        declared = 0
    if declared > size:
        raise truncated()
    file.seek(0)


def _tail(file: BinaryIO, size: int) -> bytes:
    file.seek(max(0, size - TAIL_BYTES))
    return file.read()


def _transport_overrun(tail: bytes) -> int:
    """The bytes that an MPEG-TS file's last packet lacks. A cut between two packets looks like a recording's end."""
    overruns = (
        length - present
        for stride, length in TRANSPORT_PACKETS.items()
        for present in range(1, stride + 1)
        if tail[-present::-stride][:SYNCS_IN_A_ROW] == SYNC * SYNCS_IN_A_ROW
    )
    return min(map(abs, overruns), default=0)


def _program_overrun(tail: bytes) -> int:
    """The same for MPEG-PS, whose packets state their lengths."""
    at = tail.find(PACK)
    while 0 <= at < len(tail):
        header = tail[at : at + 14].ljust(14, b"\0")
        if header.startswith(PACK):
            at += 14 + (header[13] & 7) if header[4] >> 6 == 1 else 12
        elif header.startswith(PACK[:3]) and header[3] > PACK[3]:
            at += 6 + int.from_bytes(header[4:6])
        else:  # padding, or the end code
            at = tail.find(PACK, at)
    return max(0, at - len(tail))


def _matroska_end(file: BinaryIO) -> int:
    file.seek(len(MATROSKA))
    file.seek(_element_length(file), io.SEEK_CUR)
    return _element_length(file) + file.tell() if file.read(4) == SEGMENT else 0


def _element_length(file: BinaryIO) -> int:
    """0 where a live recording left the length open."""
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    if width > 8:
        return 0
    all_ones = (1 << 7 * width) - 1
    length = int.from_bytes(first + file.read(width - 1)) & all_ones
    return 0 if length == all_ones else length


def _boxes_end(file: BinaryIO, size: int) -> int:
    """Phones append data of their own, so only the boxes that playing needs are believed."""
    at = end = 0
    while at + 8 <= size:
        file.seek(at)
        header = file.read(16)
        length = int.from_bytes(header[8:] if header[:4] == b"\0\0\0\1" else header[:4])
        if length < 8:
            break
        at += length
        if header[4:8] in MP4_BOXES:
            end = at
    return end


def _gif_end(file: BinaryIO, head: bytes) -> int:
    def skip_colors(flags: bytes) -> None:
        if flags and flags[0] & 0x80:
            file.seek(6 << (flags[0] & 7), io.SEEK_CUR)

    file.seek(13)
    skip_colors(head[10:11])
    while (block := file.read(1)) in (b"!", b","):
        if block == b",":
            skip_colors(file.read(9)[8:])
        file.read(1)  # an extension's label, or a picture's code size
        while (length := file.read(1)) != b"\0":
            if not length:
                return file.tell() + 1
            file.read(length[0])
    return file.tell()
