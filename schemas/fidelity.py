"""How closely a result matches its source, and the report that shows it."""

from typing import Annotated

from msgspec import Meta, Struct

from inkreel.schemas import limits
from inkreel.schemas.fields import Count, Digest, Text
from inkreel.schemas.jobs import ColorShare, Destination
from inkreel.schemas.settings import Exact, Settings


class Measure(Settings, frozen=True):
    """Compares the task's reel with its source."""

    moments: Annotated[int, Meta(ge=1, le=limits.MAX_MOMENTS)] = 4  # of a clip, evenly spread over its frames
    panel: Annotated[int, Meta(ge=16, le=limits.MAX_PANEL_PX)] | None = None  # asks for strips; one panel's longer side


class Figures(Struct, frozen=True, kw_only=True):
    psnr: float  # dB, over a black and a white page
    ssim: float  # over a white page
    nodes: Count
    size_bytes: Count  # as a still SVG


class Moment(Figures, frozen=True, kw_only=True):
    frame: int  # counted from 1
    t: Exact
    strip: Digest | None = None  # a PNG of source, result and error, side by side


class Fidelity(Figures, frozen=True, kw_only=True):
    """The figures are means over the moments."""

    width: int
    height: int
    frames: int
    moments: Annotated[tuple[Moment, ...], Meta(min_length=1, max_length=limits.MAX_MOMENTS)]
    palette: tuple[ColorShare, ...] = ()


class Entry(Struct, frozen=True):
    label: Text
    fidelity: Fidelity


class Report(Settings, frozen=True):
    """One entry shows each of its moments. Several show the worst moment of each, in the order given."""

    entries: Annotated[tuple[Entry, ...], Meta(min_length=1, max_length=limits.MAX_REPORT_ENTRIES)]
    left_out: Count = 0
    destination: Destination | None = None
