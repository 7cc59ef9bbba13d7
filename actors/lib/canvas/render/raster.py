"""The renderer's SVG as PNG."""

import resvg_py

from inkreel.actors.lib.canvas.render.text import fonts
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import MAX_CANVAS_PNG_PIXELS, MAX_CANVAS_PNG_SIDE_PX


def to_png(svg: str, width: int, height: int) -> bytes:
    if width * height > MAX_CANVAS_PNG_PIXELS or max(width, height) > MAX_CANVAS_PNG_SIDE_PX:
        raise InkreelError(
            "render_too_large",
            f"The picture would be {width}×{height} pixels; a PNG may have {MAX_CANVAS_PNG_PIXELS:,} in all "
            f"and {MAX_CANVAS_PNG_SIDE_PX:,} a side.",
            "Lower the scale, set a maximum size, select fewer cells, or render to SVG.",
        )
    # The generic families matter to text inside embedded SVG pictures; labels name their own fonts.
    sans, serif, mono = (fonts.choose(name, False, False).names[0] for name in ("sans-serif", "serif", "monospace"))
    return resvg_py.svg_to_bytes(
        svg_string=svg,
        dpi=96,
        skip_system_fonts=True,
        font_dirs=fonts.font_folders(),
        font_family=serif,
        sans_serif_family=sans,
        serif_family=serif,
        monospace_family=mono,
    )
