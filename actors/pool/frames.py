"""The trace of a still, or of a frame that stands alone, as the decoder asks for it and a tracer does it."""

from typing import Annotated

from msgspec import Meta, Struct

from inkreel.actors.pool.buffers import Buffer
from inkreel.schemas import limits
from inkreel.schemas.fields import Digest
from inkreel.schemas.settings import Positive, Tracing


class FrameToTrace(Struct, frozen=True):
    """The result is the stored drawing's digest."""

    pixels: Buffer  # RGBA rows
    width: Positive
    height: Positive
    palette: Annotated[bytes, Meta(max_length=64 * limits.KIB)]
    tracing: Tracing
    algorithm: str
    key: Digest  # stands for all the rest, with the pixels' content in place of their buffer

    def __post_init__(self) -> None:
        if self.pixels.size_bytes != 4 * self.width * self.height:
            raise ValueError("the buffer's length does not match the frame's shape")
