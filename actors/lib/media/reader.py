"""What the sampler needs from a file, whichever library decodes it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol

from inkreel.actors.lib.media.geometry import Blocks, Pixels, Window
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.media import MediaInfo

Check = Callable[[], object]  # raises to cancel


@dataclass(frozen=True, eq=False)
class Decoded:
    """A source frame, on screen from `start` until `end`. Its pixels cost nothing until they are asked for."""

    start: Fraction
    end: Fraction
    pixels: Callable[[Window], Pixels]
    # In place of `pixels` for frames taken in turn, where that is cheaper. See `Source.frames`.
    following: Callable[[Window], tuple[Pixels, Blocks | None]] | None = None


class Compressed(Protocol):
    """A stretch of a clip as the file stores it, which can be decoded without the file."""

    def decode(self, check: Check) -> Iterator[Decoded]:
        """Its frames, and perhaps some before and after."""


class Footage(Protocol):
    """Times are seconds from the first frame."""

    def entry_point(self, t: Fraction) -> Fraction:
        """Where decoding has to begin in order to reach `t`."""

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        """Every frame from the one on screen at `since`, and perhaps some before. Ends any earlier call's run."""


class Reader(Footage, Protocol):
    info: MediaInfo
    damage: InkreelError | None  # of a clip that is not whole. `info` then describes the part before the damage.

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        """How many frames start before `t`."""

    def start_of(self, index: int) -> Fraction:
        """When that frame starts, as far as the container tells."""

    def excerpt(self, since: Fraction, until: Fraction, check: Check) -> Compressed | None:
        """None if it would be too large, or the format has none. Ends any run of `decode`."""

    def close(self) -> None: ...
