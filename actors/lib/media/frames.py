"""Samples as pixels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from inkreel.actors.lib.media.errors import check_count
from inkreel.actors.lib.media.geometry import Blocks, Pixels, Window
from inkreel.actors.lib.media.sampler import Sample


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: Pixels  # C-contiguous. A repeat shares its array with the frame before, so don't write to it.
    t: Fraction  # seconds from the first frame listed
    duration: Fraction  # 0 for a still
    repeat: bool  # the same source frame as the sample before
    source_t: Fraction  # seconds from the clip's first frame
    touched: Blocks | None = None  # if it is known: where the pixels may differ from those of the frame before


def frames_of(samples: Iterable[Sample], window: Window, reuse: bool) -> Iterator[Frame]:
    """With `reuse`, a frame's pixels last only until the next is drawn from the same source."""
    previous = None
    for count, (frame, start, end) in enumerate(samples, 1):
        check_count(count)
        if previous is None:
            first = start
        if frame is not previous:
            pixels, touched = frame.following(window) if reuse and frame.following else (frame.pixels(window), None)
        yield Frame(pixels, start - first, end - start, frame is previous, start, touched)
        previous = frame
