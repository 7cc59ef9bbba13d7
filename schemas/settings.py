"""What a user chooses: which pixels to take, how to trace them, and how to write the result.

Each setting is declared here alone: its type gives the limits, and its `Setting` the words. The command line, the
Python client, HTTP, MCP and the page all take it from there. The same goes for a row of `FORMATS`.
"""

import math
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
    is_still: bool = False  # it holds one picture, even of a clip
    most_bytes: int | None = None  # that the format itself allows


FORMATS = {
    "svg": FileFormat(".svg", "SVG", "for any editor or page"),
    "pdf": FileFormat(".pdf", "PDF", "for print", is_still=True),
    "eps": FileFormat(".eps", "EPS", "for older print and sign programs", is_still=True),
    "dxf": FileFormat(".dxf", "DXF", "for cutters and CAD", is_still=True),
    "png": FileFormat(".png", "PNG", "pixels, at any size", is_still=True),
    "html": FileFormat(".html", "HTML", "a player in one file"),
    "lottie": FileFormat(".json", "Lottie", "for apps"),
    "dotlottie": FileFormat(".lottie", "dotLottie", "Lottie, compressed"),
    "tgs": FileFormat(".tgs", "Telegram sticker", "512 px, up to 3 s", most_bytes=limits.MAX_STICKER_BYTES),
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
STILL_FORMATS = tuple(name for name, format in FORMATS.items() if format.is_still)
MEASURED_FORMATS = ("svg", "pdf", "eps", "dxf")  # they have a size in millimetres
LOTTIE_FORMATS = ("lottie", "dotlottie", "tgs")
ANIMATED_FORMATS = ("svg", "html", *LOTTIE_FORMATS, *VIDEO_FORMATS, "bundle")
FINISHING = ("width", "trim", "outline", "recolor")  # the output settings that change the artwork or its page
MANIFEST = "manifest.json"  # in a folder of frames, and in a bundle

Preset = Literal["auto", "logo", "illustration", "photo", "lineart", "pixel", "centerline", "cut"]
Standard = Literal["360p", "480p", "720p", "1080p", "1440p", "2160p", "4k", "8k"]
_LINES = {"4k": 2160, "8k": 4320}
PIXELS_IN = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 96 / 72}

Color = Annotated[str, Meta(pattern=r"^#[0-9a-f]{6}\Z")]
Length = Annotated[str, Meta(pattern=r"^(?=.*[1-9])\d{1,6}(\.\d{1,6})?(px|mm|cm|in|pt)\Z")]
ColorChange = Annotated[str, Meta(pattern=r"^#[0-9a-f]{6}=(#[0-9a-f]{6}|none)\Z")]
Positive = Annotated[int, Meta(ge=1, le=2**31)]
Offset = Annotated[int, Meta(ge=0, le=2**31)]
# Text such as "1.5" or "30000/1001", because a float can't name a frame's time exactly.
Exact = Annotated[str, Meta(pattern=r"^\d{1,18}(\.\d{1,18}|/[1-9]\d{0,17})?\Z")]


def length_px(length: str, dpi: float | None = None) -> float:
    """In CSS pixels, or in those of a picture with this many to the inch."""
    number, unit = float(length[:-2]), length[-2:]
    return number if unit == "px" else number * PIXELS_IN[unit] * (dpi / PIXELS_IN["in"] if dpi else 1)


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
        Annotated[float, Meta(gt=0, le=limits.MAX_FEATURE_PX)] | Length | None,
        Setting("Smallest", "Leave out anything narrower than this, in pixels or as in 1mm.", "Look", forms.FEATURE),
    ] = None

    @property
    def min_feature_px(self) -> float | None:
        """Whoever knows the picture's real size has replaced a length by now. Any other is at 96 pixels an inch."""
        return length_px(self.min_feature) if isinstance(self.min_feature, str) else self.min_feature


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
            formats=(*MEASURED_FORMATS, "frames"),
        ),
    ] = None
    trim: Annotated[
        bool,
        Setting("Trim", "Make the page the artwork's own bounds.", "Output"),
    ] = False
    outline: Annotated[
        Length | None,
        Setting(
            "Cut line",
            "Add a sticker's cut line this far around the artwork, such as 3mm.",
            "Output",
            forms.LENGTH._replace(example="3mm"),
            formats=MEASURED_FORMATS,
        ),
    ] = None
    recolor: Annotated[
        tuple[ColorChange, ...],
        Meta(max_length=limits.MAX_COLORS),
        Setting("Recolour", "Replace or merge colours. TO may be none.", "Output", forms.COLOR_CHANGES),
    ] = ()
    frame: Annotated[
        Positive | None,
        Setting(
            "Only frame",
            "Write only this frame or page of the result, counted from 1.",
            "Output",
            formats=("svg", *STILL_FORMATS),
        ),
    ] = None
    draw_on: Annotated[
        bool,
        Setting("Draw it on", "A still's SVG replays the picture being drawn.", "Output", formats=("svg",)),
    ] = False
    size: Annotated[
        int | tuple[int, int] | Standard | None,  # msgspec crashes on a bounded int in a union with a tuple
        Setting(
            "Size in pixels",
            "The longer side of a video or PNG, or WxH, 1080p or 4k to fit in.",
            "Output",
            forms.PIXEL_SIZE,
            unset="as traced",
            formats=("png", *VIDEO_FORMATS),
        ),
    ] = None
    max_bytes: Annotated[
        Positive | None,
        Setting(
            "Fit in",
            "Lower precision, detail, size and rate until the file fits, as in 1MB.",
            "Output",
            forms.BYTE_COUNT,
            formats=tuple(name for name, extension in EXTENSIONS.items() if extension),
        ),
    ] = None
    loop: Annotated[
        Annotated[int, Meta(ge=0, le=65_535)] | None,
        Setting("Plays", "Play this many times, or with 0 for ever.", "Output", unset="as the source does"),
    ] = None
    output_fps: Annotated[
        Exact | None,
        Setting(
            "Play at (frames/s)",
            "Give the output this rate. Objects move smoothly between the traced frames.",
            "Output",
            forms.RATE,
            unset="as traced",
            formats=("svg", "html", "lottie", "dotlottie", *VIDEO_FORMATS, "frames"),
        ),
    ] = None
    motion_tolerance: Annotated[
        Annotated[float, Meta(ge=0.25, le=16)] | None,
        Setting(
            "Motion tolerance",
            "Above 1, keyframes and outlines are fewer and less exact.",
            "Output",
            metavar="T",
            unset="1",
            formats=(*ANIMATED_FORMATS, "frames"),
        ),
    ] = None
    flipbook: Annotated[
        bool,
        Setting(
            "Flipbook",
            "Keep a clip's frames as they were traced, and look for no objects.",
            "Output",
            formats=(*ANIMATED_FORMATS, "frames"),
        ),
    ] = False

    def __post_init__(self) -> None:
        sides = (self.size,) if isinstance(self.size, int) else self.size if isinstance(self.size, tuple) else ()
        most = limits.MAX_PNG_SIDE_PX if self.format == "png" else limits.MAX_RENDER_SIDE_PX
        if not all(2 <= side <= most for side in sides):
            raise ValueError(f"`size` must be from 2 to {most} pixels")
        if self.output_fps is not None and not 0 < Fraction(self.output_fps) <= limits.MAX_OUTPUT_RATE:
            raise ValueError(f"`output_fps` must be above 0, and at most {limits.MAX_OUTPUT_RATE}")

    @property
    def most_bytes(self) -> int | None:
        """The user's limit or the format's, whichever is lower."""
        return min(filter(None, (self.max_bytes, FORMATS[self.format].most_bytes)), default=None)

    @property
    def shows_motion(self) -> bool:
        """Whether the file is written from a clip's objects, and not from its traced frames.

        A colour that is removed leaves holes in what it covered, which differ from frame to frame.
        """
        if self.flipbook or self.frame or any(change.endswith("=none") for change in self.recolor):
            return False
        return self.format in ANIMATED_FORMATS or self.output_fps is not None

    @property
    def width_px(self) -> float | None:
        return length_px(self.width) if self.width else None

    def has_real_size(self, tracing: Tracing) -> bool:
        """Whether a scan's resolution sets the size. An SVG is for screens, unless it is for a machine."""
        return self.format in STILL_FORMATS or bool(self.outline) or tracing.preset in ("cut", "centerline")

    def longer_side(self, traced: tuple[int, int]) -> int:
        """In pixels, of a video or a PNG."""
        if isinstance(box := self.size, str):
            lines = _LINES.get(box) or int(box.removesuffix("p"))
            wide = math.ceil(lines * 16 / 9)
            box = (wide, lines) if traced[0] >= traced[1] else (lines, wide)
        if isinstance(box, tuple):
            return max(2, min(max(traced) * most // side for most, side in zip(box, traced, strict=True)))
        return box or (max(traced) if self.format == "png" else min(max(traced), limits.MAX_RENDER_SIDE_PX))
