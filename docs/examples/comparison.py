"""Makes docs/comparison.png. It needs VTracer, which Inkreel does not: `pip install vtracer==1.0.0a4`."""

import math
from io import BytesIO
from pathlib import Path

import numpy as np
import resvg_py
import vtracer
from PIL import Image, ImageDraw, ImageFont

from inkreel.ops import vectorize

SIDE, PANEL, GAP, CAPTION = 280, 350, 14, 50
CROP, ZOOM = (132, 62, 70, 56), 5


def artwork() -> str:
    """A lighthouse badge, with a gradient, translucent beams, sharp points and thin lines."""

    def star(x: float, y: float, size: float) -> str:
        tips = ((size * (0.42 if k % 2 else 1), k * math.pi / 5) for k in range(10))
        points = " ".join(f"{x + r * math.sin(a):.2f},{y - r * math.cos(a):.2f}" for r, a in tips)
        return f'<polygon points="{points}" fill="#ffd166"/>'

    rails = "".join(f"M{x} 104v-11" for x in range(117, 164, 9))
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 280 280">
      <linearGradient id="sky" x2="0" y2="1"><stop stop-color="#1d3557"/><stop offset="1" stop-color="#5fa8d3"/>
      </linearGradient><clipPath id="disc"><circle cx="140" cy="140" r="122"/></clipPath>
      <circle cx="140" cy="140" r="134" fill="#14213d"/><circle cx="140" cy="140" r="124" fill="url(#sky)"/>
      <circle cx="140" cy="140" r="129" fill="none" stroke="#ffd166" stroke-width="1.5"/>
      {star(186, 104, 10)}{star(78, 112, 8)}{star(104, 46, 7)}{star(222, 134, 7)}
      <path d="M140 82L238 62L250 88zM140 82L42 62L30 88z" fill="#fff3c4" opacity=".45" clip-path="url(#disc)"/>
      <path d="M124 108h32l12 108h-56z" fill="#fdf6e3"/>
      <path d="M121.6 130h36.8l2.4 22h-41.6zM116.7 174h46.6l2.5 22h-51.6z" fill="#d6453d"/>
      <path d="M128 72h24v32h-24z" fill="#ffd166"/><path d="M121 72l19-21l19 21zM114 103h52v7h-52z" fill="#d6453d"/>
      <path d="M116 93h47{rails}" fill="none" stroke="#fdf6e3" stroke-width="1.5"/>
      <g clip-path="url(#disc)"><path d="M84 226l20-20l30 4l36-6l28 22z" fill="#14213d"/>
      <path d="M10 222q22-16 44 0t44 0t44 0t44 0t44 0t44 0v60H10z" fill="#2a9d8f"/></g>
    </svg>"""


def render(svg: str, width: int) -> Image.Image:
    return Image.open(BytesIO(resvg_py.svg_to_bytes(svg_string=svg, width=width))).convert("RGBA")


def main() -> None:
    source = render(artwork(), SIDE)
    source.save(png := BytesIO(), "PNG")
    results = {
        "Inkreel": vectorize(np.asarray(source)),
        "VTracer 1.0.0a4": vtracer.Config().convert_bytes(png.getvalue()),
    }
    columns = [
        ("Source", f"{SIDE} x {SIDE} PNG", lambda width: source.resize((width, width), Image.Resampling.NEAREST))
    ]
    for name, svg in results.items():
        facts = f"default settings, {svg.count('<path')} paths, {len(svg) / 1000:.1f} kB"
        columns.append((name, facts, lambda width, svg=svg: render(svg, width)))

    x, y, width, height = (ZOOM * number for number in CROP)
    page = Image.new("RGB", (3 * PANEL + 4 * GAP, CAPTION + SIDE + height + 3 * GAP), "white")
    pen = ImageDraw.Draw(page)
    for place, (name, facts, at_width) in enumerate(columns):
        left = GAP + place * (PANEL + GAP)
        pen.text((left + PANEL / 2, GAP), name, "#14213d", ImageFont.load_default(19), "mt")
        pen.text((left + PANEL / 2, GAP + 24), facts, "#5d636b", ImageFont.load_default(14), "mt")
        page.paste(whole := at_width(SIDE), (left + (PANEL - SIDE) // 2, GAP + CAPTION), whole)
        zoomed = at_width(ZOOM * SIDE).crop((x, y, x + width, y + height))
        page.paste(zoomed, (left, 2 * GAP + CAPTION + SIDE), zoomed)
    page.save(Path(__file__).parents[1] / "comparison.png", optimize=True)


if __name__ == "__main__":
    main()
