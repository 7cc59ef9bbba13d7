"""What a media file holds, as a player shows it."""

from typing import Literal

from msgspec import Struct

from inkreel.schemas.settings import Exact, Offset, Positive


class MediaInfo(Struct, frozen=True, kw_only=True, omit_defaults=True):
    kind: Literal["still", "clip"]
    format: str
    codec: str
    width: Positive  # upright, in square pixels
    height: Positive
    duration: Exact = "0"  # seconds
    rate: Exact | None = None  # frames a second, on average
    frames: Positive = 1  # as the container counts them; a few codecs show fewer
    has_audio: bool = False
    has_alpha: bool = False
    plays: Offset = 0  # times that a clip asks to be played, 0 for ever
    pages: Positive = 1  # of a TIFF
