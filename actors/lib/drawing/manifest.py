"""The `manifest.json` of a folder of frames, and of a bundle."""

from fractions import Fraction
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from inkreel.schemas import limits
from inkreel.schemas.reels import Shot
from inkreel.schemas.settings import Exact, Offset, Positive


class Listed(Struct, frozen=True, omit_defaults=True, gc=False):
    file: str
    t: float  # seconds from the first frame listed
    exact_t: Exact
    drawing: str | None = None  # in a bundle: the stored form, from which it is exported
    patches: Annotated[tuple[str, ...], Meta(max_length=limits.MAX_PATCHES)] = ()  # likewise, painted over `drawing`
    digest: str | None = None  # in a folder: BLAKE3 of the file, which shows whether someone has edited it


class Manifest(Struct, frozen=True, kw_only=True, omit_defaults=True):
    version: Literal[1, 2]  # 2 if a frame has patches
    width: Positive
    height: Positive
    duration: float
    exact_duration: Exact
    start: float  # where the first frame lies in the source
    has_alpha: bool = False
    plays: Offset = 0  # 0 for ever
    poster: str | None = None
    audio: str | None = None
    animation: str | None = None  # in a bundle with shots: the animated SVG
    shots: Annotated[tuple[Shot, ...], Meta(max_length=limits.MAX_BUNDLE_DRAWINGS)] = ()
    frames: Annotated[list[Listed], Meta(min_length=1, max_length=limits.MAX_FRAMES)]

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n"


def seconds(t: Fraction) -> float:
    return round(float(t), 6)
