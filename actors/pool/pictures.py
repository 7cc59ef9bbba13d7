"""Pictures that the pool makes or packs for another actor. Each result is a buffer, which the asker gives up."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from inkreel.actors.lib.drawing.model import Color
from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas.fields import Count, Digest
from inkreel.schemas.settings import Positive


class FrameToRender(Struct, frozen=True):
    """The result holds RGBA rows."""

    drawing: Digest  # or a composition, if there is a `tick`
    width: Positive
    height: Positive
    background: Color
    owner: Count
    tick: float | None = None


class FrameToPack(Struct, frozen=True):
    """The result holds a PNG file."""

    pixels: Buffer  # RGBA rows
    width: Positive
    height: Positive

    def __post_init__(self) -> None:
        if self.pixels.size_bytes != 4 * self.width * self.height:
            raise ValueError("the buffer's length does not match the frame's shape")


def from_pool(work: Work, parts: Iterable[Part]) -> Iterator[memoryview]:
    for buffer in work.map(parts, Buffer):
        content = work.buffers.read(buffer)
        work.buffers.release(buffer)
        yield content
