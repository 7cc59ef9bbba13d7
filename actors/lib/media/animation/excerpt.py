"""The subframes of a stretch of an animation, with the canvas that the first is drawn on."""

import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from PIL import Image

from inkreel.actors.lib.media.animation.stage import Stage
from inkreel.actors.lib.media.animation.subframes import Disposal, Subframe
from inkreel.actors.lib.media.geometry import Orientation, Size
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.schemas import limits


class Coded(NamedTuple):
    """One subframe."""

    left: int
    top: int
    size: Size
    disposal: Disposal
    blends: bool
    still: memoryview
    start: Fraction
    end: Fraction

    def subframe(self) -> Subframe:
        delay_ms, still = 1000 * (self.end - self.start), partial(bytes, self.still)
        return Subframe(self.left, self.top, self.size, delay_ms, self.disposal, self.blends, still)


class AnimationExcerpt(Struct, frozen=True):
    format: str
    orientation: Orientation
    size: Size
    canvas: bytes  # RGBA rows, deflated
    subframes: list[Coded]

    @classmethod
    def of(
        cls, stage: Stage, subframes: Iterable[tuple[Subframe, Fraction, Fraction]], check: Check
    ) -> "AnimationExcerpt | None":
        """None if they are too many bytes to send."""
        taken, size_bytes = [], 0
        for each, start, end in subframes:
            check()
            still = memoryview(each.as_still())
            if (size_bytes := size_bytes + len(still)) > limits.MAX_EXCERPT_BYTES:
                return None
            taken.append(Coded(each.left, each.top, each.size, each.disposal, each.blends, still, start, end))
        return cls(stage.format, stage.orientation, stage.canvas.size, zlib.compress(stage.canvas.tobytes(), 1), taken)

    def decode(self, check: Check) -> Iterator[Decoded]:
        stage = Stage(self.format, self.orientation, Image.frombytes("RGBA", self.size, zlib.decompress(self.canvas)))
        for coded in self.subframes:
            check()
            yield stage.draw(coded.subframe(), coded.start, coded.end)
