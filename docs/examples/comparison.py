"""Makes docs/images/comparison.png. It needs VTracer, which Inkreel does not: `pip install vtracer==1.0.0a4`."""

import re
from io import BytesIO
from pathlib import Path

import resvg_py
import vtracer
from guide_inputs import blurred_logo
from PIL import Image, ImageDraw, ImageFont

from inkreel.ops import vectorize

WIDTH, HEIGHT, GAP, CAPTION = 350, 140, 14, 50
CROP, ZOOM = (78, 36, 87.5, 70), 4


def render(svg: str, width: int) -> Image.Image:
    return Image.open(BytesIO(resvg_py.svg_to_bytes(svg_string=svg, width=width))).convert("RGB")


def main() -> None:
    source = Image.open(BytesIO(jpeg := blurred_logo()))
    results = {
        "Inkreel": vectorize(jpeg),
        "VTracer 1.0.0a4": vtracer.Config().convert_bytes(jpeg),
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
