"""How a page of a canvas is to be drawn, and what the drawing turned out to hold."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas import limits
from inkreel.schemas.settings import Settings

Theme = Literal["light", "dark"]
Bounds = tuple[float, float, float, float]  # x, y, width, height in page units


class RenderOptions(Settings, frozen=True):
    page: str | None = None  # an id or a name; the first page by default
    layers: tuple[str, ...] = ()  # ids or names; the visible layers by default
    select: tuple[str, ...] = ()  # cell ids, drawn with their children and the edges between them
    scale: Annotated[float, Meta(gt=0, le=100)] = 1.0
    max_size: Annotated[int, Meta(ge=1, le=limits.MAX_CANVAS_PNG_SIDE_PX)] | None = None  # lowers the scale to fit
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
