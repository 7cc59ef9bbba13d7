"""A span of a clip, still compressed, in a form that another process or machine can decode."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import msgspec

from inkreel.actors.lib.media.animation.excerpt import AnimationExcerpt
from inkreel.actors.lib.media.frames import Frame, frames_of
from inkreel.actors.lib.media.geometry import Window
from inkreel.actors.lib.media.reader import Check, Compressed, Decoded
from inkreel.actors.lib.media.sampler import Span, samples_in


class _Packed(msgspec.Struct):
    span: Span
    window: Window
    is_video: bool
    compressed: msgspec.Raw


class Excerpt(NamedTuple):
    span: Span
    window: Window
    compressed: Compressed

    @classmethod
    def unpack(cls, packed: bytes | memoryview) -> "Excerpt":
        """It refers to `packed`, and copies no packet."""
        found: _Packed = _decoded(packed, _Packed)
        kind: type = AnimationExcerpt
        if found.is_video:
            from inkreel.actors.lib.media.video_excerpt import VideoExcerpt  # PyAV is slow to import

            kind = VideoExcerpt
        return cls(found.span, found.window, _decoded(found.compressed, kind))

    def pack(self) -> bytes:
        is_video = not isinstance(self.compressed, AnimationExcerpt)
        return _encoded(_Packed(self.span, self.window, is_video, msgspec.Raw(_encoded(self.compressed))))

    def frames(self, check: Check, reuse: bool = False) -> Iterator[Frame]:
        """The same as the file gives for its span."""
        return frames_of(samples_in(self.span, self, check), self.window, reuse)

    def entry_point(self, t: Fraction) -> Fraction:
        return Fraction(0)

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        return self.compressed.decode(check)


def _encoded(value: object) -> bytes:
    """Fractions, the only values that MessagePack lacks, go as text."""
    return msgspec.msgpack.encode(value, enc_hook=str)


def _decoded(packed: bytes | memoryview | msgspec.Raw, kind: type) -> Any:
    return msgspec.msgpack.decode(packed, type=kind, dec_hook=lambda _, text: Fraction(text))
