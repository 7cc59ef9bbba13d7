"""What the three formats have in common."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from inkreel.actors.lib.media.chunks import BrokenError
from inkreel.actors.lib.media.geometry import Size

# What becomes of a subframe's rectangle once its time is up: it stays, is cleared, or is put back as it was before.
Disposal = Literal["keep", "clear", "restore"]


@dataclass(frozen=True)
class Subframe:
    left: int
    top: int
    size: Size
    delay_ms: Fraction
    disposal: Disposal
    blends: bool  # otherwise it replaces what is beneath it, alpha included
    as_still: Callable[[], bytes]

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.left + self.size[0], self.top + self.size[1]


@dataclass
class Animation:
    format: Literal["gif", "png", "webp"]
    size: Size
    plays: int  # 0 for ever
    has_translucency: bool = True  # if not, every subframe is opaque
    has_fallback: bool = False  # a picture that only viewers without animation show
    subframes: list[Subframe] = field(default_factory=list)
    exif: bytes = b""
    broken: BrokenError | None = None  # why there are no more subframes, if there should be

    def break_off(self, error: BrokenError) -> None:
        """Damage shows at the first header that it hits, and most likely began in the subframe before."""
        self.broken = error
        if not error.is_cut:
            del self.subframes[-1:]
