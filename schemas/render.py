"""How a page of a canvas is to be drawn, and what the drawing turned out to hold."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas import limits
from inkreel.schemas.fields import Count, Digest
from inkreel.schemas.jobs import Destination
from inkreel.schemas.settings import ColorChange, Exact, Offset, Positive, Settings

Theme = Literal["light", "dark"]
PictureFormat = Literal["svg", "png"]
Side = Annotated[int, Meta(ge=1, le=limits.MAX_CANVAS_PNG_SIDE_PX)]
Bounds = tuple[float, float, float, float]  # x, y, width, height in page units


class RenderOptions(Settings, frozen=True):
    page: str | None = None  # an id or a name; the first page by default
    layers: tuple[str, ...] = ()  # ids or names; the visible layers by default
    select: tuple[str, ...] = ()  # cell ids, drawn with their children and the edges between them
    scale: Annotated[float, Meta(gt=0, le=100)] = 1.0
    max_size: Side | None = None  # lowers the scale until the longer side fits
    padding: Annotated[float, Meta(ge=0, le=10_000)] = 0.0  # page units
    background: str | None = None  # a CSS colour or "none"; the page's own, else the theme's, by default
    theme: Theme = "light"


class Rendered(Struct, frozen=True, kw_only=True):
    """The point (x, y) of the page is at ((x - origin[0]) * scale, (y - origin[1]) * scale) in the picture."""

    page: str
    page_name: str
    width: int
    height: int
    origin: tuple[float, float]
    scale: float
    unknown_shapes: tuple[str, ...]  # shapes and arrowheads that were drawn as stand-ins
    missing_fonts: tuple[str, ...]  # families, and "U+XXXX" for characters that no installed font has
    skipped_images: tuple[str, ...]  # ids of the cells whose picture is linked or damaged
    bounds: dict[str, Bounds] = {}  # every drawn cell, before its own rotation
    routes: dict[str, list[tuple[float, float]]] = {}  # every drawn edge, from source to target


class RenderCanvas(Settings, frozen=True):
    """Draws a stored copy of a canvas. Without a destination the picture goes to the store."""

    canvas: Digest
    options: RenderOptions = RenderOptions()
    format: PictureFormat = "svg"
    destination: Destination | None = None


class RenderedCanvas(Rendered, frozen=True, kw_only=True):
    revision: str
    size_bytes: Count
    file: Digest | None


class RenderResult(Settings, frozen=True):
    """Draws one frame of the task's reel as a PNG in the store."""

    at: Exact = "0"  # seconds
    crop: tuple[Offset, Offset, Positive, Positive] | None = None  # x, y, width, height in the result's pixels
    size: Side = 1024  # the longer side
    background: str = "white"
    recolor: tuple[ColorChange, ...] = ()


class RenderedResult(Struct, frozen=True, kw_only=True):
    width: int
    height: int
    frame: int  # counted from 1
    frames: int
    t: Exact
    file: Digest
