"""A trace's result as it is stored: which drawing shows when."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from inkreel.schemas.fields import Digest
from inkreel.schemas.jobs import Trace
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.settings import Exact, Offset, Positive


class Cel(Struct, frozen=True, array_like=True, gc=False, omit_defaults=True):
    drawing: Digest
    t: Exact  # seconds from the first cel
    duration: Exact
    patches: tuple[Digest, ...] = ()  # drawings that are painted over it

    @classmethod
    def of(cls, layers: Sequence[str], t: str, duration: str) -> "Cel":
        return cls(layers[0], t, duration, tuple(layers[1:]))

    @property
    def layers(self) -> tuple[str, ...]:
        return self.drawing, *self.patches


class Shot(Struct, frozen=True, gc=False):
    """A stored composition, which animations show in the place of the cels from `first` until just before `end`."""

    first: Offset
    end: Positive
    composition: str


class Reel(Struct, frozen=True, kw_only=True):
    """A still is a reel of one cel."""

    version: Literal[1, 2, 3] = 3  # 1 had no patches, and 2 no shots
    trace: Trace
    algorithm: str
    media: MediaInfo
    width: Positive
    height: Positive
    source_t: Exact  # where the first cel lies in the source, and so where the sound begins
    cels: tuple[Cel, ...]
    later_pages: tuple["Reel", ...] = ()  # of a TIFF that was traced for one PDF
    shots: tuple[Shot, ...] = ()  # stored only for a bundle's reel. With a source, they are found when they are needed.

    @property
    def dpi(self) -> float | None:
        return self.media.dpi_at(self.trace.sampling, self.width)


class Checkpoint(Struct, frozen=True, kw_only=True):
    """The cels committed since the checkpoint `earlier`, in the order in which they were finished."""

    version: Literal[1, 2, 3] = 3  # 1 had no patches, and until 3 the cels had no gaps
    earlier: Digest | None
    source: Digest
    algorithm: str
    cels: tuple[Cel, ...]
    state: Digest  # of the code and the libraries that decoded its frames
