"""Turns a `min_feature` that is a real length into pixels."""

from collections.abc import Callable

from msgspec.structs import replace

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.schemas import limits
from inkreel.schemas.settings import PIXELS_IN, OutputSettings, Tracing, length_px


def in_pixels(
    tracing: Tracing, writing: OutputSettings, width: float, dpi: float | None, trace: Callable[[Tracing], Drawing]
) -> Tracing:
    """The picture is `width` pixels wide. Its real size is the output's if that is given, and else the scan's.

    The width of a trimmed output is the artwork's, which takes a first `trace` to find.
    """
    if not isinstance(length := tracing.min_feature, str):
        return tracing
    if writing.width_px:
        if writing.trim:
            width = _artwork_width(trace(replace(tracing, min_feature=None)))
        dpi = width / writing.width_px * PIXELS_IN["in"]
    return replace(tracing, min_feature=min(limits.MAX_FEATURE_PX, length_px(length, dpi)))


def _artwork_width(drawing: Drawing) -> float:
    from inkreel.actors.lib.finishing.framing import artwork_bounds  # these load Numba
    from inkreel.actors.lib.finishing.shares import ground_of

    bounds = artwork_bounds(drawing, ground_of(drawing))
    return bounds.size[0] / drawing.scale if bounds else drawing.width
