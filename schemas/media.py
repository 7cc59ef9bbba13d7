"""What a media file holds, as a player shows it."""

from typing import Literal

from msgspec import Struct

from inkreel.schemas.settings import Exact, Offset, Positive, Sampling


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
    dpi: float | None = None  # if a still states it

    def dpi_at(self, sampling: Sampling, width: int) -> float | None:
        """The resolution of frames that are taken from it at this width."""
        return self.dpi and self.dpi * width / (sampling.crop[2] if sampling.crop else self.width)
