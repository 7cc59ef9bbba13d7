"""The one way in: any picture or clip, as frames that look as they do in a browser or a player."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, Self

from inkreel.actors.lib.media.animation.player import open_animation
from inkreel.actors.lib.media.errors import READABLE, check_page, unsupported
from inkreel.actors.lib.media.excerpt import Excerpt
from inkreel.actors.lib.media.frames import Frame, frames_of
from inkreel.actors.lib.media.geometry import Window
from inkreel.actors.lib.media.picture import open_picture
from inkreel.actors.lib.media.reader import Check, Reader
from inkreel.actors.lib.media.sampler import Sampler, Span, samples_in
from inkreel.actors.lib.media.windows import Planned, windows_of
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Sampling

HEAD_BYTES = 16_384  # enough to hold the colour tags of a tiled HEIC


class Source:
    """A media file, recognised by its content. Errors don't name the file."""

    def __init__(
        self,
        path: Path,
        check: Check = lambda: None,
        threaded: bool = True,
        *,
        page: int | None = None,
    ) -> None:
        """Opening reads through a clip once, and calls `check` as it goes.

        A `threaded` codec is quicker on idle cores, and uses more processor time.
        `page` is the samplings' `source_page`. It is needed this early because each page has its own size.
        """
        self._page, self._size_bytes = page or 1, path.stat().st_size
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            self._reader = stack.enter_context(closing(_open(file, check, threaded, self._page)))
            check_page(self._page, self._reader.info.pages)
            self._opened = stack.pop_all()
        self.info = self._reader.info

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def check_whole(self) -> None:
        """A damaged clip opens, so that its good part can be taken, and `info` describes only that part."""
        if self._reader.damage:
            raise self._reader.damage

    def plan(self, sampling: Sampling) -> tuple[int, int, int | None]:
        """The frames' width and height, and how many to expect. Only `frames` has the last word on that."""
        expected = 1 if self.info.kind == "still" else Sampler(self._reader, sampling).expected()
        return *self._window(sampling).size, expected

    def frames(self, sampling: Sampling, check: Check = lambda: None, reuse: bool = False) -> Iterator[Frame]:
        """A still is one frame, whatever times are asked for, so that a batch can mix stills and clips.

        With `reuse`, a frame's pixels last only until the next is drawn from this source, and it tells where it differs
        from the last that was.
        """
        window, zero = self._window(sampling), Fraction(0)
        if self.info.kind == "still":
            yield Frame(next(self._reader.decode(zero, check)).pixels(window), zero, zero, False, zero)
        else:
            yield from frames_of(Sampler(self._reader, sampling).samples(check), window, reuse)

    def span(self, sampling: Sampling) -> Span | None:
        """None for a still, and for samples that are picked one by one."""
        return None if self.info.kind == "still" else Sampler(self._reader, sampling).span()

    def windows(self, span: Span) -> Iterator[Planned]:
        return windows_of(span, self._reader, self._size_bytes)

    def frames_in(self, span: Span, sampling: Sampling, check: Check) -> Iterator[Frame]:
        """As `frames` with `reuse`, for a part of the sampling's span."""
        return frames_of(samples_in(span, self._reader, check), self._window(sampling), reuse=True)

    def excerpt(self, span: Span, sampling: Sampling, check: Check) -> Excerpt | None:
        """None if it would be too large, or the format has none. It ends any run of frames."""
        compressed = self._reader.excerpt(span.start, span.end, check)
        return None if compressed is None else Excerpt(span, self._window(sampling), compressed)

    def _window(self, sampling: Sampling) -> Window:
        if (sampling.source_page or 1) != self._page:
            raise ValueError("the source was opened at another page")
        return Window.of((self.info.width, self.info.height), sampling)


def _open(file: BinaryIO, check: Check, threaded: bool, page: int) -> Reader:
    head = file.read(HEAD_BYTES)
    if not head:
        raise InkreelError("media_empty", "The file is empty.", READABLE)
    if head.startswith(b"%PDF") or (head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<") and b"<svg" in head):
        raise unsupported("The file is a PDF or an SVG, and not made of pixels.", "Export it as PNG first.")
    if animation := open_animation(file, head, check):
        return animation
    if picture := open_picture(file, head, check, page):
        return picture
    # PyAV is slow to import, and stills don't need it.
    from inkreel.actors.lib.media.video import Video

    return Video(file, check, threaded)
