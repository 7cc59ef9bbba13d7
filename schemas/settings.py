"""What a user chooses: which pixels to take, how to trace them, and how to write the result.

Each setting is declared here alone: its type gives the limits, and its `Setting` the words. The command line, the
Python client, HTTP, MCP and the page all take it from there. The same goes for a row of `FORMATS`.
"""

from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from inkreel.schemas import forms, limits
from inkreel.schemas.forms import Setting


class FileFormat(NamedTuple):
    extension: str  # empty for a folder
    title: str
    purpose: str
    is_video: bool = False


FORMATS = {
    "svg": FileFormat(".svg", "SVG", "for any editor or page"),
    "html": FileFormat(".html", "HTML", "a player in one file"),
    "lottie": FileFormat(".json", "Lottie", "for apps"),
    "mp4": FileFormat(".mp4", "MP4", "video", is_video=True),
    "webm": FileFormat(".webm", "WebM", "video with transparency", is_video=True),
    "gif": FileFormat(".gif", "GIF", "plays anywhere", is_video=True),
    "bundle": FileFormat(".zip", "Bundle", "a zip of SVG frames"),
    "frames": FileFormat("", "Folder of frames", "an SVG file for each frame"),
}
if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[*FORMATS]
EXTENSIONS = {name: format.extension for name, format in FORMATS.items()}
VIDEO_FORMATS = tuple(name for name, format in FORMATS.items() if format.is_video)
MANIFEST = "manifest.json"  # in a folder of frames, and in a bundle

Preset = Literal["auto", "logo", "illustration", "photo", "lineart", "pixel", "centerline", "cut"]
Standard = Literal["360p", "480p", "720p", "1080p", "1440p", "2160p", "4k", "8k"]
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

    start: Annotated[
        Exact | None,
        Setting("From", "Begin here, in seconds or M:SS.", "Clip", forms.TIME, unset="0:00", per_file=True),
    ] = None
    end: Annotated[
        Exact | None,
        Setting("To", "Stop just before here.", "Clip", forms.TIME, unset="the end", per_file=True),
    ] = None
    fps: Annotated[
        Exact | None,
        Setting("Frames/s", "Sample at this rate.", "Clip", forms.RATE, unset="every frame", per_file=True),
    ] = None
    count: Annotated[
        Annotated[int, Meta(ge=1, le=limits.MAX_FRAMES)] | None,
        Setting("How many", "Take this many frames, evenly spread.", "Clip", per_file=True),
    ] = None
    at: Annotated[
        tuple[Exact, ...],
        Meta(max_length=10_000),
        Setting("Only at", "Take the frames at these times. One gives a still.", "Clip", forms.TIMES, per_file=True),
    ] = ()
    scenes: Annotated[
        bool,
        Setting("One a scene", "Take the first frame of each scene.", "Clip", per_file=True),
    ] = False
    crop: Annotated[
        tuple[Offset, Offset, Positive, Positive] | None,
        Setting("Crop", "Take only this rectangle, in displayed pixels.", "Pixels", forms.RECTANGLE, per_file=True),
    ] = None
    max_size: Annotated[
        Positive | None,
        Setting(
            "Longer side", "Scale the longer side down to this, after any crop.", "Pixels", metavar="PX", unset="full"
        ),
    ] = None
    source_page: Annotated[
        Positive | None,
        Setting("TIFF page", "Take only this page of a TIFF, counted from 1.", "Pixels", per_file=True),
    ] = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.fps, self.count, self.at, self.scenes))) > 1:
            raise ValueError("give only one of `fps`, `count`, `at` and `scenes`")
        if self.fps is not None and not Fraction(self.fps):
            raise ValueError("`fps` must be above 0")
        if self.end is not None and Fraction(self.end) <= Fraction(self.start or 0):
            raise ValueError("`end` must come after `start`")


class Tracing(Settings, frozen=True):
    """How pixels become a drawing."""

    preset: Annotated[
        Preset,
        Setting(
            "Preset",
            "What the picture is.",
            "Look",
            titles={
                "auto": "Automatic",
                "lineart": "Line art",
                "pixel": "Pixel art",
                "centerline": "Centre lines",
                "cut": "For cutting",
            },
        ),
    ] = "auto"
    colors: Annotated[
        Annotated[int, Meta(ge=1, le=limits.MAX_COLORS)] | None,
        Setting("Colours", "Use at most this many fills. Fewer give a smaller file.", "Look", unset="auto"),
    ] = None
    palette: Annotated[
        tuple[Color, ...],
        Meta(max_length=limits.MAX_COLORS),
        Setting("Palette", "Use only these CSS colours.", "Look", forms.COLORS),
    ] = ()
    detail: Annotated[
        float,
        Meta(ge=0, le=1),
        Setting("Detail", "From 0, small and smooth, to 1, faithful.", "Look", metavar="D"),
    ] = 0.5
    remove_background: Annotated[
        Literal["none", "border", "all"],
        Setting(
            "Background",
            "Clear the background from the border, or with all in enclosed areas too.",
            "Look",
            titles={"none": "Keep", "border": "Remove from the edges", "all": "Remove everywhere"},
            bare="border",
        ),
    ] = "none"
    layering: Annotated[
        Literal["stacked", "cutout"],
        Setting("Shapes", "With cutout, no shapes overlap.", "Look", titles={"cutout": "Cut out"}),
    ] = "stacked"
    min_feature: Annotated[
        Annotated[float, Meta(gt=0, le=10_000)] | None,
        Setting("Smallest (px)", "Leave out anything narrower than this many pixels.", "Look", metavar="PX"),
    ] = None


class OutputSettings(Settings, frozen=True):
    """How drawings become a file."""

    format: Annotated[
        Format,
        Setting(
            "Format",
            "The kind of file to write.",
            "Output",
            unset="from the output's extension",
            titles={name: format.title for name, format in FORMATS.items()},
        ),
    ] = "svg"
    width: Annotated[
        Length | None,
        Setting(
            "Width",
            "The drawing's width, such as 80mm.",
            "Output",
            forms.LENGTH,
            unset="as traced",
            formats=("svg", "frames"),
        ),
    ] = None
    draw_on: Annotated[
        bool,
        Setting("Draw it on", "A still's SVG replays the picture being drawn.", "Output", formats=("svg",)),
    ] = False
    size: Annotated[
        int | tuple[int, int] | Standard | None,  # msgspec crashes on a bounded int in a union with a tuple
        Setting(
            "Video size",
            "A video's longer side, or WxH, 1080p or 4k to fit in.",
            "Output",
            forms.PIXEL_SIZE,
            unset="as traced",
            formats=VIDEO_FORMATS,
        ),
    ] = None
    max_bytes: Annotated[
        Positive | None,
        Setting(
            "Fit in",
            "Lower detail, size and rate until the file fits, as in 1MB.",
            "Output",
            forms.BYTE_COUNT,
            formats=tuple(name for name, extension in EXTENSIONS.items() if extension),
        ),
    ] = None
    loop: Annotated[
        Annotated[int, Meta(ge=0, le=65_535)] | None,
        Setting("Plays", "Play this many times, or with 0 for ever.", "Output", unset="as the source does"),
    ] = None

    def __post_init__(self) -> None:
        sides = (self.size,) if isinstance(self.size, int) else self.size if isinstance(self.size, tuple) else ()
        if not all(2 <= side <= limits.MAX_RENDER_SIDE_PX for side in sides):
            raise ValueError(f"`size` must be from 2 to {limits.MAX_RENDER_SIDE_PX} pixels")

    @property
    def width_px(self) -> float | None:
        return float(self.width[:-2]) * PIXELS_IN[self.width[-2:]] if self.width else None
