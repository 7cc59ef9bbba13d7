"""Pictures as cells hold them: embedded in the style, because draw.io loads no relative link."""

import base64
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, Literal

from lxml import etree

from inkreel.actors.lib.canvas import encoding
from inkreel.actors.lib.canvas.cells import StyleMap
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import MAX_ANIMATION_BYTES, MAX_PICTURE_BYTES, MIB
from inkreel.schemas.settings import PIXELS_IN, Sampling

IMAGE_STYLE: StyleMap = {
    "shape": "image",
    "verticalLabelPosition": "bottom",
    "verticalAlign": "top",
    "aspect": "fixed",
}
LONGEST_SIDE = 480.0  # of a new image cell, unless its picture is smaller
POSTER_SIDE_PX = 960
SVG = "svg+xml"
BROWSER_FORMATS = ("png", "jpeg", "gif", "webp")

Shows = Literal["still", "animation", "poster"]  # what a picture is of its file

_LENGTH = re.compile(r"\s*(\d{1,9}(?:\.\d*)?|\.\d+)(px|pt|mm|cm|in|)\s*\Z")


@dataclass(frozen=True)
class Picture:
    data: bytes
    subtype: str  # of its media type
    width: float
    height: float

    @property
    def base64(self) -> str:
        return base64.b64encode(self.data).decode()

    @property
    def cell_size(self) -> tuple[float, float]:
        scale = min(1.0, LONGEST_SIDE / max(self.width, self.height))
        return self.width * scale, self.height * scale

    @property
    def style(self) -> StyleMap:
        if len(self.data) > MAX_PICTURE_BYTES:
            raise _too_large()
        return {"image": f"data:image/{self.subtype},{self.base64}"}


def load(path: Path) -> tuple[Picture, Shows]:
    """A file as a browser can show it, without the notes that cameras and editors leave in it."""
    with _naming(path):
        if not path.is_file():
            raise InkreelError("input_missing", "There is no such file.", "Check the path.")
        with path.open("rb") as file:
            head = file.read(64)
        if path.suffix.lower() == ".svg" or head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            return _load_svg(path), "still"
        return _load_pixels(path)


def copy_clip(path: Path, target: BinaryIO) -> None:
    """A clip that a cell shows the poster of, without its notes."""
    from inkreel.actors.lib.media.picture import format_of
    from inkreel.actors.lib.media.scrubbing import scrubbed, scrubbed_avif

    with _naming(path), path.open("rb") as source:
        if name := format_of(source.read(64)):
            target.write((scrubbed_avif if name == "AVIF" else scrubbed)(path.read_bytes()))
        else:
            from inkreel.actors.lib.media.video_scrubbing import copy_for_playing

            copy_for_playing(source, target)


def _load_pixels(path: Path) -> tuple[Picture, Shows]:
    # Most commits need no decoder, and these take long to import.
    from PIL import Image

    from inkreel.actors.lib.media.scrubbing import scrubbed
    from inkreel.actors.lib.media.source import Source

    with Source(path) as source:
        source.check_whole()
        info, is_clip = source.info, source.info.kind == "clip"
        room_bytes = MAX_ANIMATION_BYTES if is_clip else MAX_PICTURE_BYTES
        if info.format.lower() in BROWSER_FORMATS and path.stat().st_size <= room_bytes:
            picture = Picture(scrubbed(path.read_bytes()), info.format.lower(), info.width, info.height)
            return picture, "animation" if is_clip else "still"
        pixels = next(source.frames(Sampling(max_size=POSTER_SIDE_PX if is_clip else None))).pixels
    Image.fromarray(pixels).save(png := BytesIO(), "png", compress_level=3)
    return Picture(png.getvalue(), "png", info.width, info.height), "poster" if is_clip else "still"


def _load_svg(path: Path) -> Picture:
    from inkreel.actors.lib.media.scrubbing import scrubbed

    if path.stat().st_size > MAX_PICTURE_BYTES:
        raise _too_large()
    data = scrubbed(encoding.narrow(path.read_bytes())[0])
    try:
        # Illustrator declares entities for its namespaces, so they are allowed here, but none is fetched.
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise InkreelError("media_damaged", f"The SVG is not well-formed ({error.msg}).", "Export it again.") from None
    if etree.QName(root).localname != "svg":
        raise InkreelError("media_unsupported", "The file is XML, but not an SVG picture.", "Use a picture or a clip.")
    view = root.get("viewBox", "").replace(",", " ").split()[2:]
    for lengths in ((root.get("width", ""), root.get("height", "")), view):
        sizes = [float(found[1]) * PIXELS_IN[found[2] or "px"] for found in map(_LENGTH.match, lengths) if found]
        if len(sizes) == 2 and all(sizes):
            return Picture(data, SVG, *sizes)
    return Picture(data, SVG, 300, 150)  # what browsers assume


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InkreelError as error:
        raise InkreelError(error.code, f"{path}: {error.problem.message}", error.problem.remedy) from None
    except OSError as error:
        raise InkreelError("input_unreadable", f"{path}: {error.strerror}.", "Check its permissions.") from None


def _too_large() -> InkreelError:
    return InkreelError(
        "picture_too_large",
        f"The picture takes more than the {MAX_PICTURE_BYTES // MIB} MiB that a cell may hold.",
        "Use a smaller one, or trace with less detail.",
    )
