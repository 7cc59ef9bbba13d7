"""What a user chooses: which pixels to take, how to trace them, and how to write the result."""

from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas import limits

Preset = Literal["auto", "logo", "illustration", "photo", "lineart", "pixel", "centerline", "cut"]
Format = Literal["svg", "frames", "bundle", "lottie", "html", "mp4", "webm", "gif"]

MANIFEST = "manifest.json"  # in a folder of frames, and in a bundle
EXTENSIONS: dict[Format, str] = {
    "svg": ".svg",
    "frames": "",
    "bundle": ".zip",
    "lottie": ".json",
    "html": ".html",
    "mp4": ".mp4",
    "webm": ".webm",
    "gif": ".gif",
}
Standard = Literal["360p", "480p", "720p", "1080p", "1440p", "2160p", "4k", "8k"]
VIDEO_FORMATS = ("mp4", "webm", "gif")
PIXELS_IN = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72}

Color = Annotated[str, Meta(pattern=r"^#[0-9a-f]{6}\Z")]
Length = Annotated[str, Meta(pattern=r"^(?=.*[1-9])\d{1,6}(\.\d{1,6})?(px|mm|cm|in|pt)\Z")]
Positive = Annotated[int, Meta(ge=1, le=2**31)]
Offset = Annotated[int, Meta(ge=0, le=2**31)]
# Text such as "1.5" or "30000/1001", because a float can't name a frame's time exactly.
Exact = Annotated[str, Meta(pattern=r"^\d{1,18}(\.\d{1,18}|/[1-9]\d{0,17})?\Z")]


class Settings(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Sampling(Settings, frozen=True):
    """Which frames, and which of their pixels. Times are seconds from the clip's first frame."""

    start: Exact | None = None
    end: Exact | None = None
    fps: Exact | None = None
    count: Annotated[int, Meta(ge=1, le=limits.MAX_FRAMES)] | None = None
    at: Annotated[tuple[Exact, ...], Meta(max_length=10_000)] = ()
    scenes: bool = False
    crop: tuple[Offset, Offset, Positive, Positive] | None = None  # x, y, width, height as displayed
    max_size: Positive | None = None  # the longer side, after the crop
    source_page: Positive | None = None  # of a TIFF with several, counted from 1

    def __post_init__(self) -> None:
        if sum(map(bool, (self.fps, self.count, self.at, self.scenes))) > 1:
            raise ValueError("give only one of fps, count, at and scenes")
        if self.fps is not None and not Fraction(self.fps):
            raise ValueError("fps must be above 0")
        if self.end is not None and Fraction(self.end) <= Fraction(self.start or 0):
            raise ValueError("end must come after start")


class Tracing(Settings, frozen=True):
    """How pixels become a drawing."""

    preset: Preset = "auto"
    colors: Annotated[int, Meta(ge=1, le=limits.MAX_COLORS)] | None = None
    palette: Annotated[tuple[Color, ...], Meta(max_length=limits.MAX_COLORS)] = ()
    detail: Annotated[float, Meta(ge=0, le=1)] = 0.5
    remove_background: Literal["none", "border", "all"] = "none"
    layering: Literal["stacked", "cutout"] = "stacked"
    min_feature: Annotated[float, Meta(gt=0, le=10_000)] | None = None  # pixels


class OutputSettings(Settings, frozen=True):
    """How drawings become a file."""

    format: Format = "svg"
    width: Length | None = None
    draw_on: bool = False
    # A video's longer side, or a box to fit in. msgspec crashes on a bounded int in a union with a tuple.
    size: int | tuple[int, int] | Standard | None = None
    max_bytes: Positive | None = None
    loop: Annotated[int, Meta(ge=0, le=65_535)] | None = None  # plays, 0 for ever; by default the source's

    def __post_init__(self) -> None:
        sides = (self.size,) if isinstance(self.size, int) else self.size if isinstance(self.size, tuple) else ()
        if not all(2 <= side <= limits.MAX_RENDER_SIDE_PX for side in sides):
            raise ValueError(f"size must be from 2 to {limits.MAX_RENDER_SIDE_PX} pixels")
        if self.size and self.format not in VIDEO_FORMATS:
            raise ValueError("size is for mp4, webm and gif; an SVG takes width, or max_size to trace fewer pixels")
        if self.width and self.format not in ("svg", "frames"):
            raise ValueError("width is for svg and frames; a video takes size, as in 1080p")
        if self.draw_on and self.format != "svg":
            raise ValueError("draw_on is for svg")
        if self.max_bytes and self.format == "frames":
            raise ValueError("max_bytes is for one file, and frames are a folder")

    @property
    def width_px(self) -> float | None:
        return float(self.width[:-2]) * PIXELS_IN[self.width[-2:]] if self.width else None
