"""Which reader judges which format. A new format joins the suite with a row."""

from collections.abc import Callable
from typing import NamedTuple

from tests.conformance import readers
from tests.conformance.likeness import Tolerance, half_chroma, on_or_off, opaque_video, over_white

VECTOR = Tolerance(levels=40, share=0.0002, mean=1)
RLOTTIE = VECTOR._replace(mean=3)  # it rounds gradients down by a level or two
VIDEO = Tolerance(levels=64, share=0.002, mean=4)
CHROMIUM_VIDEO = VIDEO._replace(mean=13)  # it shows as 243 a pure blue that FFmpeg shows right
FLATTENED = VECTOR._replace(share=0.005)  # at most three translucent shapes are blended in one place
PALETTE = Tolerance(levels=64, share=0.002, mean=7)  # 255 colours are over 6 levels off on a filmed flower


class Row(NamedTuple):
    format: str
    reader: Callable
    tolerance: Tolerance
    as_it_can_hold: Callable = lambda pixels: pixels  # what the format itself takes from a picture
    draw_on: bool = False
    skips: str = ""  # a pattern for the subjects that it can't judge

    def __str__(self):
        return f"{self.format}-{self.reader.__name__}"


ROWS = [
    Row("frames", readers.chromium_frames, VECTOR),
    Row("bundle", readers.librsvg_frames, VECTOR, skips="^motion"),  # its frames are the flipbook's
    Row("svg", readers.chromium_svg, VECTOR),
    Row("svg", readers.firefox_svg, VECTOR, over_white, skips="^(?!motion)"),
    Row("svg", readers.librsvg, VECTOR),
    Row("svg", readers.chromium_draw_on, VECTOR, draw_on=True),
    Row("pdf", readers.pdfium, VECTOR),
    Row("eps", readers.ghostscript, FLATTENED, over_white),
    Row("png", readers.pillow, VECTOR),
    Row("html", readers.chromium_player, VECTOR),
    Row("lottie", readers.lottie_web, VECTOR),
    Row("lottie", readers.thorvg_lottie, VECTOR),
    Row("lottie", readers.rlottie, RLOTTIE, skips="skew"),
    Row("dotlottie", readers.dotlottie_web, VECTOR),
    Row("tgs", readers.rlottie_sticker, RLOTTIE, skips="^(?!motion-)"),  # others would be simplified to fit
    Row("mp4", readers.ffmpeg, VIDEO, opaque_video),
    Row("mp4", readers.chromium_video, CHROMIUM_VIDEO, opaque_video),
    Row("webm", readers.ffmpeg, VIDEO, half_chroma),
    Row("webm", readers.chromium_video, CHROMIUM_VIDEO, half_chroma),
    Row("gif", readers.ffmpeg, PALETTE, on_or_off),
    Row("gif", readers.chromium_gif, PALETTE, on_or_off),
]

# Subjects of the whole corpus that are past their tolerance, each of which has been looked at enlarged.
KNOWN_DIFFERENCES = {
    ("crowd-18", readers.ghostscript): "It has more than three translucent shapes over one another in many places.",
    ("image-forms/cmyk.jpg", readers.lottie_web): "It smooths hatching that is finer than a pixel in its own way.",
    ("image-forms/animated.webp", readers.ghostscript): "It smooths specks of one pixel in its own way.",
    ("image-hard/diagram.png", readers.pdfium): "It draws a level line of under a pixel lighter.",
    ("image-hard/glow.png", readers.pdfium): "It rounds large gradients by one level.",
    **{
        (f"logo-truth/{logo}.svg", reader): "ThorVG snaps a rectangle to whole pixels, which shows at the page's edge."
        for logo in ("django", "pandas")
        for reader in (readers.thorvg_lottie, readers.dotlottie_web)
    },
}
