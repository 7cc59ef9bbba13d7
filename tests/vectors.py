"""Pictures rendered from SVG, so that a trace can be judged against the truth."""

from io import BytesIO

import numpy as np
import resvg_py
from PIL import Image

from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.tracing.pipeline import draw_regions, trace
from inkreel.actors.lib.tracing.subject import subject_of
from inkreel.schemas.options import Options


def drawn(body, size=(200, 200), ground="white"):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}">{body}</svg>'
    png = resvg_py.svg_to_bytes(svg_string=svg, background=ground, skip_system_fonts=True)
    return np.array(Image.open(BytesIO(png)).convert("RGBA"))


def rendered(drawing, size, view=None):
    """By resvg. `view` is x, y, width and height in the drawing's pixels."""
    box = " ".join(map(str, view or (0, 0, drawing.width, drawing.height)))
    return drawn(f'<svg viewBox="{box}" preserveAspectRatio="none">{write_svg(drawing).decode()}</svg>', size, None)


def compressed(pixels, quality=80):
    Image.fromarray(pixels).convert("RGB").save(file := BytesIO(), "JPEG", quality=quality)
    return np.array(Image.open(file).convert("RGBA"))


def traced(pixels, **settings):
    return trace(pixels, Options.of(**settings).tracing)


def traced_by_regions(pixels, **settings):
    """As a clip's frames are, and artwork that can't be rebuilt."""
    return draw_regions(subject_of(pixels, Options.of(**settings).tracing, b"", lambda: None))


def shown(drawing, zoom=1):
    return rendered(drawing, (drawing.width * zoom, drawing.height * zoom))


def paints(drawing):
    return {shape.paint for shape in drawing.shapes}
