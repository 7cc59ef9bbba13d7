"""Where a video file stops making sense, told from its container's structure.

FFmpeg skips over a hole and stops at a zeroed tail without a word, so a half-downloaded file would pass for a short
clip. Times can't tell: a healthy clip may hold a frame for minutes, or state no duration. But every container is a
chain of parts that each say how long they are, and damage breaks the chain.
"""

import io
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

import numpy as np

from inkreel.actors.lib.media.chunks import boxes, is_four_letter_code
from inkreel.actors.lib.media.reader import Check

# Matroska's elements. A segment holds clusters, and a cluster holds frames.
EBML, SEGMENT, CLUSTER = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75"
IN_SEGMENT = ("114d9b74", "1549a966", "1654ae6b", "1c53bb6b", "1941a469", "1043a770", "1254c367", "1b538667")
IN_CLUSTER = ("e7", "5854", "a7", "ab", "a3", "a0", "af")
ANYWHERE = ("ec", "bf")
MATROSKA_ELEMENTS = {EBML, SEGMENT, CLUSTER, *map(bytes.fromhex, IN_SEGMENT + IN_CLUSTER + ANYWHERE)}

MP4_BOXES = (b"ftyp", b"moov", b"mdat", b"moof")  # those that playing needs
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
ASF_HEADER_BYTES, ASF_DATA_HEADER_BYTES = 65_536, 50
FLV_TAGS = (8, 9, 15, 18)  # sound, picture and two kinds of notes
TRANSPORT_STRIDES = (188, 192, 204)  # from one sync byte to the next
TRANSPORT_PACKET_BYTES, SYNC, SYNCS_IN_A_ROW = 188, b"G", 6
START_CODE, PACK, PROGRAM_END = b"\0\0\1", 0xBA, 0xB9
LONGEST_PROGRAM_PADDING_BYTES = 2400  # a Video CD's sector
PACKETS_AT_A_TIME = 1 << 15


class Flaw(NamedTuple):
    position: int  # of the first part that is not as it should be
    is_cut: bool  # the file ends there


class _Walk:
    def __init__(self, file: BinaryIO, check: Check) -> None:
        self.file, self.check, self.size = file, check, file.seek(0, io.SEEK_END)

    def read(self, at: int, count: int) -> bytes:
        self.check()
        self.file.seek(min(at, self.size))
        return self.file.read(count)

    def chain(self, at: int, end: int, header_bytes: int, length_of: Callable[[bytes], int | None]) -> Flaw | None:
        """Follows parts from `at` to `end`. `length_of` says how far to go from a header, or None if it is none."""
        while at < min(end, self.size):
            header = self.read(at, header_bytes)
            if (length := length_of(header.ljust(header_bytes, b"\0"))) is None:
                return Flaw(at, is_cut=len(header) < header_bytes)
            at += length
        return self.cut_before(max(at, end))

    def cut_before(self, end: int) -> Flaw | None:
        return Flaw(self.size, is_cut=True) if end > self.size else None


def find_flaw(file: BinaryIO, container: str, check: Check = lambda: None) -> Flaw | None:
    """`container` is FFmpeg's name for the format. The file keeps its position, which a demuxer may rely on."""
    position = file.tell()
    try:
        return _FINDERS[container](_Walk(file, check)) if container in _FINDERS else None
    finally:
        file.seek(position)


def _matroska(walk: _Walk) -> Flaw | None:
    """A live recording leaves its length open, and may stop anywhere."""
    start = _element(walk.read(0, 12))
    at = start.header_bytes + (start.content_bytes or 0)
    if (segment := _element(walk.read(at, 12))).kind != SEGMENT:
        return None
    at += segment.header_bytes
    flaw = walk.chain(at, at + segment.content_bytes if segment.content_bytes else walk.size, 12, _element_step)
    return None if flaw and flaw.is_cut and not segment.content_bytes else flaw


class _Element(NamedTuple):
    kind: bytes
    header_bytes: int
    content_bytes: int | None  # None if it was left open


def _element(header: bytes) -> _Element:
    """Both numbers tell their own width by their leading zeros."""
    kind = header[: 9 - int.from_bytes(header[:1]).bit_length()]
    width = 9 - int.from_bytes(header[len(kind) : len(kind) + 1]).bit_length()
    if width > 8:
        return _Element(b"", 0, None)
    all_ones = (1 << 7 * width) - 1
    length = int.from_bytes(header[len(kind) : len(kind) + width]) & all_ones
    return _Element(kind, len(kind) + width, None if length == all_ones else length)


def _element_step(header: bytes) -> int | None:
    kind, header_bytes, content_bytes = _element(header)
    if kind in (SEGMENT, CLUSTER):
        return header_bytes
    return header_bytes + content_bytes if kind in MATROSKA_ELEMENTS and content_bytes is not None else None


def _avi(walk: _Walk) -> Flaw | None:
    """A large file is several RIFF lists in a row. One that was written to a pipe states no length."""
    at = 0
    while (header := walk.read(at, 12)).startswith(b"RIFF"):
        length = int.from_bytes(header[4:8], "little")
        end = at + 8 + length if 0 < length < 2**32 - 1 else walk.size
        if flaw := walk.chain(at + 12, end - 1, 9, _riff_step):
            return flaw
        at = end + end % 2
    return None


def _riff_step(header: bytes) -> int | None:
    # A chunk of odd length is followed by a zero, which some writers leave out.
    padding = 0 if header[0] else 1
    kind, length = header[padding : padding + 4], int.from_bytes(header[padding + 4 : padding + 8], "little")
    return padding + (12 if kind == b"LIST" else 8 + length) if is_four_letter_code(kind) else None


def _mp4(walk: _Walk) -> Flaw | None:
    """Phones append data of their own. Only in a fragmented file, which has no full index, can that hide frames."""
    end, is_fragmented = 0, False
    for box in boxes(walk.file, 0, walk.size):
        walk.check()
        if box.kind in MP4_BOXES and (flaw := walk.cut_before(box.end)):
            return flaw
        end = box.end
        is_fragmented = box.kind == b"moof" or (is_fragmented and box.kind != b"mfra")
    return Flaw(end, is_cut=False) if is_fragmented and walk.read(end, 8) == bytes(8) else None


def _asf(walk: _Walk) -> Flaw | None:
    """Packets are all of one size, and none begins with zeros."""
    header = walk.read(0, ASF_HEADER_BYTES)
    properties = header.partition(ASF_FILE_PROPERTIES)[2]
    declared, count, packet_bytes = (
        int.from_bytes(properties[at : at + n], "little") for at, n in ((24, 8), (40, 8), (76, 4))
    )
    at = int.from_bytes(header[16:24], "little") + ASF_DATA_HEADER_BYTES
    if not packet_bytes:
        return None
    count = count or (walk.size - at) // packet_bytes  # A live stream doesn't know.
    flaw = walk.chain(at, at + count * packet_bytes, 8, lambda start: packet_bytes if any(start) else None)
    return flaw or walk.cut_before(declared)


def _flv(walk: _Walk) -> Flaw | None:
    """Each tag is followed by its length again, which a recording that was stopped may lack."""

    def step(header: bytes) -> int | None:
        is_tag = header[4] & 0x1F in FLV_TAGS and not any(header[12:15])
        return 4 + 11 + int.from_bytes(header[5:8]) if is_tag else None

    return walk.chain(int.from_bytes(walk.read(5, 4)), walk.size - 4, 15, step)


def _ogg(walk: _Walk) -> Flaw | None:
    def step(header: bytes) -> int | None:
        return 27 + header[26] + sum(header[27 : 27 + header[26]]) if header.startswith(b"OggS") else None

    return walk.chain(0, walk.size, 27 + 255, step)


def _ivf(walk: _Walk) -> Flaw | None:
    def step(header: bytes) -> int | None:
        return 12 + int.from_bytes(header[:4], "little") if any(header) else None

    return walk.chain(int.from_bytes(walk.read(6, 2), "little"), walk.size, 12, step)


def _transport(walk: _Walk) -> Flaw | None:
    """MPEG-TS. A recording may begin anywhere, and a cut between two packets looks like its end."""
    head = walk.read(0, 2 * SYNCS_IN_A_ROW * max(TRANSPORT_STRIDES))
    lattices = ((at, stride) for at in range(len(head) // 2) for stride in TRANSPORT_STRIDES)
    found = (each for each in lattices if head[each[0] :: each[1]].startswith(SYNC * SYNCS_IN_A_ROW))
    first, stride = next(found, (0, 0))
    if not stride:
        return None
    for at in range(first, walk.size, stride * PACKETS_AT_A_TIME):
        syncs = np.frombuffer(walk.read(at, stride * PACKETS_AT_A_TIME), np.uint8)[::stride]
        if (lost := np.flatnonzero(syncs != ord(SYNC))).size:
            return Flaw(at + stride * int(lost[0]), is_cut=False)
    last = walk.size - 1 - (walk.size - 1 - first) % stride
    return walk.cut_before(last + TRANSPORT_PACKET_BYTES)


def _program(walk: _Walk) -> Flaw | None:
    """MPEG-PS, which may have a little padding between its packets."""
    at = walk.read(0, 1 << 20).find(START_CODE + bytes([PACK]))
    while at >= 0 and (flaw := walk.chain(at, walk.size, 14, _program_step)):
        following = walk.read(flaw.position, LONGEST_PROGRAM_PADDING_BYTES)
        if (skipped := following.find(START_CODE + bytes([PACK]))) < 0:
            is_padded_end = 0 < len(following) < LONGEST_PROGRAM_PADDING_BYTES
            return None if is_padded_end else flaw
        at = flaw.position + skipped
    return None


def _program_step(header: bytes) -> int | None:
    if not header.startswith(START_CODE) or header[3] < PROGRAM_END:
        return None
    if header[3] == PACK:
        return 14 + (header[13] & 7) if header[4] >> 6 == 1 else 12  # MPEG-2, or MPEG-1
    return 4 if header[3] == PROGRAM_END else 6 + int.from_bytes(header[4:6])


_FINDERS: dict[str, Callable[[_Walk], Flaw | None]] = {
    "matroska": _matroska,
    "avi": _avi,
    "mov": _mp4,
    "asf": _asf,
    "flv": _flv,
    "ogg": _ogg,
    "ivf": _ivf,
    "mpegts": _transport,
    "mpeg": _program,
}
