"""A video with only what playing it needs: the picture and the sound, copied and never coded again.

Phones state where a clip was taken in its tags, and action cameras and drones in a track of its own.
"""

import io
import re
import shutil
from typing import Any, BinaryIO

import av
from av.container import InputContainer, OutputContainer
from av.stream import Stream

from inkreel.actors.lib.media.chunks import Chunk, boxes
from inkreel.actors.lib.media.container import decoding, open_container, picture_stream
from inkreel.actors.lib.media.errors import unsupported
from inkreel.schemas.errors import InkreelError

PLAYING_TAGS = ("alpha_mode", "language")
# Muxers write these, and they say nothing of who made a clip, or where.
PLAIN_TAGS = re.compile(r"encoder|software|duration|bps|number_of_\w+|_statistics_writing_app|_statistics_tags")
REMUXING = {"fflags": "+bitexact", "strict": "experimental"}  # The same video must give the same bytes.

# The MP4 boxes that playing needs: within each of these, those that it lists.
MP4_TREE = {
    b"": (b"ftyp", b"styp", b"moov", b"moof", b"mdat", b"sidx", b"mfra"),
    b"moov": (b"mvhd", b"trak", b"mvex", b"iods", b"cmov"),
    b"trak": (b"tkhd", b"tref", b"tapt", b"edts", b"mdia"),
    b"mdia": (b"mdhd", b"hdlr", b"elng", b"minf"),
    b"moof": (b"mfhd", b"traf"),
}
MP4_DATED = (b"mvhd", b"tkhd", b"mdhd")


def copy_for_playing(source: BinaryIO, target: BinaryIO) -> None:
    """`target` must be empty and able to seek. It gets the source's own format."""
    source.seek(0)
    is_webm = b"webm" in source.read(64)
    with decoding(), open_container(source, ignore_editlist="1") as clip:
        streams = [picture_stream(clip), *clip.streams.audio]
        if clip.format.name.startswith("mov"):
            _copy_mp4(source, target, [(packet.pos or 0, packet.size) for packet in clip.demux(*streams)])
        elif _has_notes(clip, streams):
            _remux(clip, streams, "webm" if is_webm else clip.format.name.split(",")[0], target)
        else:
            source.seek(0)
            shutil.copyfileobj(source, target)


def _copy_mp4(source: BinaryIO, target: BinaryIO, packets: list[tuple[int, int]]) -> None:
    """Leaves zeros in the place of all else, so that the index still holds.

    Phones record in this format, and a muxer would not carry over all that they need, such as Dolby Vision.
    """
    end = _copy_boxes(source, target, Chunk(b"", 0, source.seek(0, io.SEEK_END)))
    for position, size in packets:
        _copy_range(source, target, position, position + size)
    target.truncate(end)


def _copy_boxes(source: BinaryIO, target: BinaryIO, parent: Chunk) -> int:
    """Returns the end of the last one that is needed."""
    at = end = parent.start
    for box in boxes(source, parent.start, parent.end):
        if box.end > parent.end:
            break
        is_needed = box.kind in MP4_TREE[parent.kind]
        is_plain = is_needed and box.kind != b"mdat" and box.kind not in MP4_TREE
        _copy_range(source, target, at, box.end if is_plain else box.start)
        if not is_needed:
            target.seek(at + 4)
            target.write(b"free")
        elif box.kind in MP4_TREE:
            _copy_boxes(source, target, box)
        elif box.kind in MP4_DATED:  # The times of making and of changing follow the version and the flags.
            target.seek(box.start + 4)
            target.write(bytes(16 if box.read(source, 1) == b"\1" else 8))
        at, end = box.end, box.end if is_needed else end
    return end


def _copy_range(source: BinaryIO, target: BinaryIO, start: int, end: int) -> None:
    source.seek(start)
    target.seek(start)
    target.write(source.read(end - start))


def _has_notes(clip: InputContainer, streams: list[Any]) -> bool:
    tags = (tag.lower().removesuffix("-eng") for part in (clip, *streams) for tag in part.metadata)
    has_own_tags = any(tag not in PLAYING_TAGS and not PLAIN_TAGS.fullmatch(tag) for tag in tags)
    return has_own_tags or len(streams) < len(clip.streams) or bool(clip.chapters())


def _remux(clip: InputContainer, streams: list[Any], muxer: str, target: BinaryIO) -> None:
    try:
        with av.open(target, "w", format=muxer, container_options=REMUXING) as output:
            copies = {stream.index: _add_copy(stream, output) for stream in streams}
            for packet in clip.demux(*streams):
                if packet.size:
                    packet.stream = copies[packet.stream.index]
                    output.mux(packet)
    except (av.FFmpegError, ValueError):
        raise _stuck() from None
    with open_container(target) as copy:  # PyAV can't state a shape of pixel that the codec doesn't.
        if (picture_stream(copy).sample_aspect_ratio or 1) != (streams[0].sample_aspect_ratio or 1):
            raise _stuck()


def _add_copy(stream: Stream, output: OutputContainer) -> Stream:
    copy = output.add_stream_from_template(stream, opaque=True)
    copy.metadata.clear()
    copy.metadata.update({tag.lower(): text for tag, text in stream.metadata.items() if tag.lower() in PLAYING_TAGS})
    copy.disposition = stream.disposition
    return copy


def _stuck() -> InkreelError:
    return unsupported("Its tags, which may hold a position, can't be removed.", "Convert it to MP4 first.")
