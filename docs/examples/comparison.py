"""Makes docs/images/comparison.png. It needs VTracer, which Inkreel does not: `pip install vtracer==1.0.0a4`."""

import re
from io import BytesIO
from pathlib import Path

import resvg_py
import vtracer
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from inkreel.ops import vectorize

WIDTH, HEIGHT, GAP, CAPTION = 350, 140, 14, 50
CROP, ZOOM = (78, 36, 87.5, 70), 4

LOGO = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">
  <rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>
  <circle cx="68" cy="70" r="54" fill="#1d3557"/><circle cx="90" cy="48" r="11" fill="#ffd166"/>
  <path d="M62 30v54H28z" fill="#fff"/><path d="M68 44c14 12 24 26 30 40H68z" fill="#e63946"/>
  <path d="M36 98q16-10 32 0t32 0" fill="none" stroke="#5fd0c3" stroke-width="6" stroke-linecap="round"/>
  <path d="M138 46h10v18l16-18h13l-21 23l22 25h-13l-17-19v19h-10z" fill="#1d3557"/>
  <path d="M184 46h33v9h-23v10h20v9h-20v11h23v9h-33zM226 46h33v9h-23v10h20v9h-20v11h23v9h-33z" fill="#1d3557"/>
  <path d="M268 46h10v39h22v9h-32z" fill="#1d3557"/><circle cx="315" cy="87" r="7" fill="#e63946"/>
</svg>"""


def render(svg: str, width: int) -> Image.Image:
    return Image.open(BytesIO(resvg_py.svg_to_bytes(svg_string=svg, width=width))).convert("RGB")


def main() -> None:
    render(LOGO, 4 * WIDTH).reduce(4).filter(ImageFilter.GaussianBlur(1.2)).save(jpeg := BytesIO(), "JPEG", quality=75)
    source = Image.open(jpeg)
    results = {
        "Inkreel": vectorize(jpeg.getvalue()),
        "VTracer 1.0.0a4": vtracer.Config().convert_bytes(jpeg.getvalue()),
    }
    columns = [
        (
            "Source",
            f"a blurred JPEG, {WIDTH} x {HEIGHT}",
            lambda width: source.resize((width, width * HEIGHT // WIDTH), Image.Resampling.NEAREST),
        )
    ]
    for name, svg in results.items():
        shapes = len(re.findall("<(?:path|circle|ellipse|rect) ", svg))
        facts = f"default settings, {shapes} shapes, {len(svg) / 1000:.1f} kB"
        columns.append((name, facts, lambda width, svg=svg: render(svg, width)))

    x, y, width, height = (round(ZOOM * number) for number in CROP)
    page = Image.new("RGB", (3 * WIDTH + 4 * GAP, CAPTION + HEIGHT + height + 3 * GAP), "white")
    pen = ImageDraw.Draw(page)
    for place, (name, facts, at_width) in enumerate(columns):
        left = GAP + place * (WIDTH + GAP)
        pen.text((left + WIDTH / 2, GAP), name, "#14213d", ImageFont.load_default(19), "mt")
        pen.text((left + WIDTH / 2, GAP + 24), facts, "#5d636b", ImageFont.load_default(14), "mt")
        page.paste(at_width(WIDTH), (left, GAP + CAPTION))
        page.paste(at_width(ZOOM * WIDTH).crop((x, y, x + width, y + height)), (left, 2 * GAP + CAPTION + HEIGHT))
    page.save(Path(__file__).parents[1] / "images" / "comparison.png", optimize=True)


if __name__ == "__main__":
    main()
