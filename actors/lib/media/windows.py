"""Cuts a clip's samples into windows that can each be decoded without the others.

The cuts depend only on the file and the sampling. They lie at keyframes, so that no frame is decoded for two windows.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

from inkreel.actors.lib.media.reader import Reader
from inkreel.actors.lib.media.sampler import Span
from inkreel.schemas import limits

_MOST_PASSED_FRAMES = 12  # between a sample and the keyframe before the next. With more, seeking beats decoding on.


class Planned(NamedTuple):
    span: Span
    times: list[Fraction]  # when its samples start, as far as the container tells


def windows_of(span: Span, reader: Reader, file_bytes: int) -> Iterator[Planned]:
    most_frames = limits.WINDOW_BYTES * reader.info.frames // file_bytes
    times: list[Fraction] = []
    for t in _sample_times(span, reader):
        if times and (entry := reader.entry_point(t)) > times[-1] and _may_end(times, entry, reader, most_frames):
            yield Planned(Span(times[0], t, span.step), times)
            times = []
        times.append(t)
    yield Planned(Span(times[0], span.end, span.step), times)


def _may_end(times: list[Fraction], entry: Fraction, reader: Reader, most_frames: int) -> bool:
    if len(times) >= limits.WINDOW_FRAMES:
        return True
    first, last, keyframe = (reader.frames_before(t, inclusive=True) for t in (times[0], times[-1], entry))
    return keyframe - first >= most_frames or keyframe - last > _MOST_PASSED_FRAMES


def _sample_times(span: Span, reader: Reader) -> Iterable[Fraction]:
    if span.step:
        yield from span.grid()
        return
    yield span.start
    later = range(reader.frames_before(span.start, inclusive=True), reader.frames_before(span.end, inclusive=False))
    yield from map(reader.start_of, later)
