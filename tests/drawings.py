"""Small clips of drawings, and resvg as the judge of what an SVG shows."""

import io
from fractions import Fraction

import numpy as np
import resvg_py
from lxml import etree
from PIL import Image

from inkreel.actors.lib.drawing.clip import Clip, Showing
from inkreel.actors.lib.drawing.model import Drawing, Linear, Radial, Shape, Stop, Stroke
from inkreel.actors.lib.drawing.path_data import path_data as write_paths
from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.drawing.stored_as_text import parsed
from inkreel.actors.lib.drawing.svg import write_svg


def shape(data, *look, **named):
    """From path data that is relative after its opening M."""
    return Shape(*parsed(data.encode()).each(), *look, **named)


def data_of(shape):
    return write_paths(Paths.of([shape.geometry])).text.decode()


STOPS = (Stop(0.0, 0xFF0000FF), Stop(0.3, 0xFFFF00FF), Stop(1.0, 0x0000FF80))
EVERY_KIND = (
    shape("M0 0h400v320h-400z", 0x336699FF),
    shape("M30 160c0-150 200-150 200 0s-200 150-200 0zm60-30v60h60v-60z", 0xFFCC00FF),
    shape("M250 40q60-60 120 0t0 120t120 0l-30 100-190-20z", 0x00FF0080),
    shape("M420 10h200v90h-200z", Linear(450, 0, 600, 40, STOPS)),
    shape("M480 180h150v130h-150z", Radial(550, 250, 70, STOPS)),
    shape("M40 290l200-10c50 0 60-90 120-20m30 20h60v-40z", 0xFFFFFFC0, Stroke(24)),
)


def box(x, y, size, color):
    return shape(f"M{10 * x} {10 * y}h{10 * size}v{10 * size}h-{10 * size}z", color)


def drawing_of(shapes):
    return Drawing(64, 32, 10, tuple(shapes))


def clip_of(frames, durations=None):
    drawings = [drawing_of(shapes) for shapes in frames]
    times = np.cumsum([Fraction(0), *(durations or [Fraction(1, 10)] * len(frames))])
    listed = [Showing((str(drawings.index(each)),), *times[at : at + 2]) for at, each in enumerate(drawings)]
    return Clip(listed, lambda key: drawings[int(key)])


def moving_clip(durations=None):
    """Every kind of shape holds still, while a square moves beneath the top one."""
    return clip_of(
        [(*EVERY_KIND[:-1], box(4 + 14 * n, 20, 10, 0x000000FF), EVERY_KIND[-1]) for n in range(4)], durations
    )


def rendered(svg, **size):
    svg = write_svg(svg) if isinstance(svg, Drawing) else svg
    return decoded(bytes(resvg_py.svg_to_bytes(svg_string=svg.decode(), skip_system_fonts=True, **size)))


def decoded(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGBA"))


def over_white(pixels):
    return 255 + (pixels[..., :3] - 255.0) * pixels[..., 3:] / 255


def difference(a, b):
    return np.abs(over_white(a) - over_white(b)).mean()


def frozen_at(svg, t):
    """An animated SVG as SMIL's discrete mode shows it at `t`."""
    root = etree.fromstring(svg)
    for animate in root.findall(".//{*}animate"):
        steps = zip(animate.get("keyTimes").split(";"), animate.get("values").split(";"), strict=True)
        share = t / Fraction(animate.get("dur").removesuffix("s"))
        animate.getparent().set("display", [value for key, value in steps if Fraction(key) <= share][-1])
    return etree.tostring(root)
