"""Opening a file with PyAV so that it can reach nothing but that file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from inkreel.actors.lib.media.errors import damaged, truncated, unsupported
from inkreel.actors.lib.media.flaws import find_flaw
from inkreel.schemas.errors import InkreelError

if TYPE_CHECKING:
    from av.rational import AVRational

# Self-contained formats only: playlists and scripts such as HLS and concat name other files.
VIDEO_FORMATS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,ivf,h264,hevc,obu,m4v,mxf,dv,nut,yuv4mpegpipe"
SOUND_FORMATS = "mp3,wav,flac,aac,aiff"  # opened only to say that they have no picture
OPTIONS = {"protocol_whitelist": "none", "format_whitelist": f"{VIDEO_FORMATS},{SOUND_FORMATS}"}
# A file that begins like this and doesn't open is damaged, and not of an unknown format.
SIGNATURES = {
    "mov": rb"....(ftyp|moov|mdat)",
    "matroska": rb"\x1a\x45\xdf\xa3",
    "avi": rb"RIFF....AVI ",
    "asf": rb"\x30\x26\xb2\x75",
}
# PyAV 18 refuses a file whose title is not UTF-8 unless told otherwise. PyAV 19 accepts it, and has no such option.
ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


class _Nameless:
    """Hides the file's name, from whose extension FFmpeg would guess."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._file = file.read, file.tell, file

    def seek(self, offset: int, whence: int) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):  # a damaged file can point anywhere
            return -1


def open_container(file: BinaryIO, **options: str) -> InputContainer:
    file.seek(0)
    head = file.read(12)
    file.seek(0)
    try:
        return cast(InputContainer, av.open(_Nameless(file), "r", container_options=OPTIONS | options, **ANY_TAGS))
    except av.FFmpegError:
        if name := next((name for name, signature in SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None):
            flaw = find_flaw(file, name)
            raise truncated() if flaw and flaw.is_cut else damaged("its index is missing or unreadable") from None
        raise unsupported("The file is not a picture or a video in a format that Inkreel reads.") from None


def picture_stream(container: InputContainer) -> VideoStream:
    """The stream that a player would show. Cover art is not one."""
    streams = [stream for stream in container.streams.video if not stream.disposition & Disposition.attached_pic]
    if not streams:
        held = "only sound" if container.streams.audio else "no picture"
        raise InkreelError("media_no_video", f"The file holds {held}.", "Give a picture or a video.")
    stream = max(streams, key=lambda stream: bool(stream.disposition & Disposition.default))
    if stream.codec_context is None:
        raise unsupported("The video's codec is not one that Inkreel decodes.", "Convert it to H.264 or VP9.")
    return stream


def sound_stream_of(container: InputContainer) -> AudioStream | None:
    """The stream that a player would play."""
    streams = (stream for stream in container.streams.audio if stream.codec_context is not None)
    return max(streams, key=lambda stream: bool(stream.disposition & Disposition.default), default=None)


@contextmanager
def decoding() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise damaged(str(error.strerror).lower()) from None


def fraction_of(ratio: "AVRational | int") -> Fraction:
    """PyAV has its own type for ratios since release 19."""
    return Fraction(ratio.numerator, ratio.denominator)
