"""The one way in: any picture or clip, as frames that look as they do in a browser or a player."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO, Self

from inkreel.actors.lib.media.animation.player import open_animation
from inkreel.actors.lib.media.errors import READABLE, check_count, check_page, unsupported
from inkreel.actors.lib.media.geometry import Blocks, Pixels, Window
from inkreel.actors.lib.media.picture import open_picture
from inkreel.actors.lib.media.reader import Check, Reader
from inkreel.actors.lib.media.sampler import Sampler
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Sampling

HEAD_BYTES = 16_384  # enough to hold the colour tags of a tiled HEIC


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: Pixels  # C-contiguous. A repeat shares its array with the frame before, so don't write to it.
    t: Fraction  # seconds from the first frame listed
    duration: Fraction  # 0 for a still
    repeat: bool  # the same source frame as the sample before
    source_t: Fraction  # seconds from the clip's first frame
    touched: Blocks | None = None  # if it is known: where the pixels may differ from those of the frame before


class Source:
    """A media file, recognised by its content. Errors don't name the file."""

    def __init__(
        self,
        path: Path,
        check: Check = lambda: None,
        threaded: Callable[[], bool] = lambda: True,
        *,
        page: int | None = None,
    ) -> None:
        """Opening reads through a clip once, and calls `check` as it goes.

        Only a video asks `threaded`. A codec with threads is quicker on idle cores, and uses more processor time.
        `page` is the samplings' `source_page`. It is needed this early because each page has its own size.
        """
        self._page = page or 1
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

        With `reuse`, which one run on a source may have, a frame's pixels last only until the next but one is drawn.
        """
        window, zero = self._window(sampling), Fraction(0)
        if self.info.kind == "still":
            yield Frame(next(self._reader.decode(zero, check)).pixels(window), zero, zero, False, zero)
            return
        previous = None
        for count, (frame, start, end) in enumerate(Sampler(self._reader, sampling).samples(check), 1):
            check_count(count)
            if previous is None:
                first = start
            if frame is not previous:
                pixels, touched = frame.following(window) if reuse and frame.following else (frame.pixels(window), None)
            yield Frame(pixels, start - first, end - start, frame is previous, start, touched)
            previous = frame

    def _window(self, sampling: Sampling) -> Window:
        if (sampling.source_page or 1) != self._page:
            raise ValueError("the source was opened at another page")
        return Window.of((self.info.width, self.info.height), sampling)


def _open(file: BinaryIO, check: Check, threaded: Callable[[], bool], page: int) -> Reader:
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

    return Video(file, check, threaded())
