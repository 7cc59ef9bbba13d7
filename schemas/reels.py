"""A trace's result as it is stored: which drawing shows when."""

from typing import Literal

from msgspec import Struct

from inkreel.schemas.fields import Digest
from inkreel.schemas.jobs import Trace
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.settings import Exact, Positive


class Cel(Struct, frozen=True, array_like=True, gc=False):
    drawing: Digest
    t: Exact  # seconds from the first cel
    duration: Exact


class Reel(Struct, frozen=True, kw_only=True):
    """A still is a reel of one cel."""

    version: Literal[1] = 1
    trace: Trace
    algorithm: str
    media: MediaInfo
    width: Positive
    height: Positive
    source_t: Exact  # where the first cel lies in the source, and so where the sound begins
    cels: tuple[Cel, ...]


class Checkpoint(Struct, frozen=True, kw_only=True):
    """The cels committed since the checkpoint `earlier`."""

    version: Literal[1] = 1
    earlier: Digest | None
    source: Digest
    algorithm: str
    cels: tuple[Cel, ...]
    palette: bytes
    palette_since: int  # the frame at which that palette was chosen
    state: Digest  # of every steadied frame and palette up to the last cel
