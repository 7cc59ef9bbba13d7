"""The sound that goes with a range of a clip, cut to the sample."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby
from typing import IO, Any, BinaryIO, Literal, cast

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from av.packet import Packet
from numpy.typing import NDArray

from inkreel.actors.lib.media.container import decoding, open_container, sound_stream_of
from inkreel.actors.lib.media.reader import Check
from inkreel.actors.lib.media.video import Video

RATE = 48_000
BITS_A_CHANNEL = 80_000
LEAD_IN_S = 0.5  # decoded before the start, because each packet leans on those before it
LARGEST_DRIFT = RATE // 100  # samples; beyond that, silence is added or sound dropped to follow the stamps

Samples = NDArray[np.float32]  # channels × samples


@dataclass(frozen=True)
class Sound:
    file: BinaryIO
    start: Fraction  # on the container's clock
    duration: Fraction
    check: Check = lambda: None

    @classmethod
    def of_clip(cls, file: BinaryIO, start: Fraction, duration: Fraction, check: Check = lambda: None) -> "Sound":
        """`start` counts from the clip's first frame."""
        with closing(Video(file, check)) as video:
            return cls(file, video.timeline.origin_s + start, duration, check)

    def add_to(self, output: OutputContainer, codec: str) -> "Iterator[Packet[Any]]":
        """Adds a stream at once, and gives its packets as they are asked for."""
        with open_container(self.file) as container:
            layout = "mono" if _sound_stream(container).codec_context.channels == 1 else "stereo"
        stream = cast(AudioStream, output.add_stream(codec, rate=RATE, layout=layout))
        stream.codec_context.bit_rate = BITS_A_CHANNEL * stream.codec_context.channels
        return (packet for frame in chain(self._frames(layout), [None]) for packet in stream.encode(frame))

    def write(self, target: IO[bytes], kind: Literal["mp3", "m4a"]) -> None:
        """`target` must be able to seek."""
        container, codec = ("mp3", "libmp3lame") if kind == "mp3" else ("mp4", "aac")
        with av.open(target, "w", format=container) as output:
            for packet in self.add_to(output, codec):
                self.check()
                output.mux(packet)

    def _frames(self, layout: str) -> Iterator[AudioFrame]:
        """Exactly the range, with silence wherever the file has no sound."""
        written, total = 0, round(self.duration * RATE)
        channels = av.AudioLayout(layout).nb_channels
        for position, samples in chain(self._placed(layout), [(total, np.zeros((channels, 0), np.float32))]):
            if written and samples.size and abs(position - written) <= LARGEST_DRIFT:
                position = written
            silence = range(written, min(position, total), RATE)
            gaps = (np.zeros((channels, min(RATE, silence.stop - at)), np.float32) for at in silence)
            for part in chain(gaps, [samples[:, max(0, written - position) : max(0, total - position)]]):
                if part.size:
                    frame = AudioFrame.from_ndarray(np.ascontiguousarray(part), "fltp", layout)
                    frame.sample_rate, frame.time_base, frame.pts = RATE, Fraction(1, RATE), written
                    written += frame.samples
                    yield frame
            if written >= total:
                return

    def _placed(self, layout: str) -> Iterator[tuple[int, Samples]]:
        """Each piece, with the number of its first sample counted from the start."""
        position = -round(self.start * RATE)
        with decoding(), open_container(self.file) as container:
            for _, run in groupby(self._decoded(container), lambda f: (f.format.name, f.layout.name, f.sample_rate)):
                resampler = av.AudioResampler("fltp", layout, RATE)
                for frame in chain.from_iterable(map(resampler.resample, chain(run, [None]))):
                    if frame.pts is not None and frame.time_base:
                        position = round((frame.pts * frame.time_base - self.start) * RATE)
                    yield position, cast(Samples, frame.to_ndarray())
                    position += frame.samples

    def _decoded(self, container: InputContainer) -> Iterator[AudioFrame]:
        stream = _sound_stream(container)
        for packet in container.demux(stream):
            self.check()
            if packet.pts is None or (packet.pts + (packet.duration or 0)) * packet.time_base > self.start - LEAD_IN_S:
                try:
                    yield from stream.decode(packet)
                except av.InvalidDataError:  # a player goes silent for a moment too
                    continue


def _sound_stream(container: InputContainer) -> AudioStream:
    stream = sound_stream_of(container)
    assert stream is not None, "only a file with sound is opened as one"
    return stream
