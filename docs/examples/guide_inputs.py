"""Draws the files that the guide works on, with the flaws that such files come with.

python docs/examples/guide_inputs.py FOLDER
"""

import math
import sys
from io import BytesIO
from pathlib import Path

import numpy as np
import resvg_py
from PIL import Image, ImageFilter

ARTWORK = Path(__file__).with_name("artwork")
ZOOM = 4  # drawn large and reduced, for smooth edges
GIF_FRAMES, GIF_DELAY_MS = 50, 40


def rendered(svg: str, width: int) -> Image.Image:
    png = resvg_py.svg_to_bytes(svg_string=svg, width=ZOOM * width, skip_system_fonts=True)
    return Image.open(BytesIO(png)).convert("RGB").reduce(ZOOM)


def artwork(name: str, width: int) -> Image.Image:
    return rendered((ARTWORK / name).read_text(), width)


def blurred_logo() -> bytes:
    artwork("logo.svg", 350).filter(ImageFilter.GaussianBlur(1.2)).save(jpeg := BytesIO(), "JPEG", quality=75)
    return jpeg.getvalue()


def photographed(sheet: Image.Image) -> Image.Image:
    """On warm paper with grain, under a lamp that stands to the upper left."""
    down, across = np.mgrid[: sheet.height, : sheet.width] / sheet.width
    light = 0.96 - 0.3 * (across**2 + down**2)
    grain = np.random.default_rng(0).normal(0, 3, light.shape)
    pixels = np.asarray(sheet) * light[..., None] * (1, 0.97, 0.9) + grain[..., None]
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def boat(phase: float) -> str:
    """One frame of a loop, in which the sun turns and a boat rocks."""
    swing = math.sin(math.tau * phase)
    rays = "".join(f'<path d="M0-40v-12" transform="rotate({45 * ray})"/>' for ray in range(8))
    return f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 400 300">
      <rect width="400" height="300" fill="#e3f4fb"/>
      <g transform="translate(318 76) rotate({45 * phase})" stroke="#f4a93c" stroke-width="8" stroke-linecap="round">
        {rays}<circle r="27" fill="#f4a93c" stroke="none"/>
      </g>
      <rect y="232" width="400" height="68" fill="#2a7fc1"/>
      <g transform="translate({164 + 24 * swing} 230) rotate({9 * swing})">
        <path d="M-84-14H84L56 26H-56z" fill="#1d3557"/>
        <path d="M-6-162V-26H-76z" fill="#5fd0c3"/><path d="M6-132c34 28 56 64 66 106H6z" fill="#e63946"/>
      </g>
    </svg>"""


def draw_inputs(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "logo.jpg").write_bytes(blurred_logo())
    artwork("whale.svg", 400).save(folder / "whale.png")
    photographed(artwork("sketch.svg", 1200)).save(folder / "sketch.jpg", quality=85)
    first, *others = (rendered(boat(number / GIF_FRAMES), 400) for number in range(GIF_FRAMES))
    first.save(folder / "boat.gif", save_all=True, append_images=others, duration=GIF_DELAY_MS, loop=0)


if __name__ == "__main__":
    draw_inputs(Path(sys.argv[1]))
