"""Runs every command in the guide, and makes its pictures in docs/images from what they write.

It needs Inkreel's `dev` extra. With a FOLDER, the guide's files stay there to be looked at.

python docs/examples/guide_pictures.py [FOLDER]
"""

import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from io import BytesIO
from pathlib import Path

import ezdxf
import ezdxf.path
import pypdfium2
import resvg_py
from guide_inputs import draw_inputs
from lxml import etree
from PIL import Image, ImageDraw, ImageFont, ImageOps

DOCS = Path(__file__).resolve().parents[1]
JOBS = ("logo", "sticker", "plot", "lottie", "drawio", "programs")
INTERPRETERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}
PANEL_PX, GAP_PX, CAPTION_PX = 440, 32, 44
DRAWN_PX = 2 * PANEL_PX
INK = "#14213d"
PATH_COLORS = ("#e6194b", "#3cb44b", "#4363d8", "#f58231", "#911eb4", "#0aa5b8", "#9a6324")


def follow_guide(folder: Path) -> None:
    draw_inputs(folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "OPS_WORKSPACE": str(folder / "workspace")}
    try:
        for job in JOBS:
            page = (DOCS / "guide" / f"{job}.md").read_text()
            for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
                print(code, end="", flush=True)
                subprocess.run([*INTERPRETERS[language], code], cwd=folder, env=environment, check=True)
    finally:
        subprocess.run(["ops", "stop"], env=environment, check=True)


def rendered(svg: str) -> Image.Image:
    return Image.open(BytesIO(resvg_py.svg_to_bytes(svg_string=svg, width=DRAWN_PX, dpi=96, background="white")))


def shown(path: Path) -> Image.Image:
    match path.suffix:
        case ".svg":
            return rendered(path.read_text())
        case ".pdf":
            page = pypdfium2.PdfDocument(path)[0]
            return page.render(PANEL_PX / page.get_width()).to_pil()
        case ".dxf":
            return rendered(cuts_of(path))
    return Image.open(path)


def cuts_of(path: Path) -> str:
    """A DXF's lines as SVG, in their layers' colours."""
    document, lines = ezdxf.readfile(path), []
    width, height, _ = document.header["$EXTMAX"]
    for entity in document.modelspace():
        points = " ".join(f"{point.x},{height - point.y}" for point in ezdxf.path.make_path(entity).flattening(0.01))
        color = document.layers.get(entity.dxf.layer).dxf.true_color
        lines.append(f'<polyline points="{points}" stroke="#{color:06x}"/>')
    frame = f'viewBox="-1 -1 {width + 2} {height + 2}" fill="none" stroke-width="{width / 180}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>{"".join(lines)}</svg>'


def paths_of(path: Path) -> Image.Image:
    """Each shape of an SVG as a thin line in a colour of its own."""
    root = etree.parse(path).getroot()
    width = float(root.get("viewBox").split()[2])
    for shape, color in zip(root.xpath("//*[@fill]"), itertools.cycle(PATH_COLORS), strict=False):
        is_ground = shape.get("width") == f"{width:g}"
        shape.attrib.update(
            {"fill": "none", "stroke": "none" if is_ground else color, "stroke-width": f"{width / 220}"}
        )
    return rendered(etree.tostring(root, encoding="unicode"))


def save_row(name: str, panels: dict[str, Image.Image]) -> None:
    """Side by side, each under its caption."""
    fitted = [ImageOps.contain(panel.convert("RGB"), (PANEL_PX, PANEL_PX)) for panel in panels.values()]
    height = max(panel.height for panel in fitted)
    page = Image.new("RGB", (len(fitted) * (PANEL_PX + GAP_PX) + GAP_PX, CAPTION_PX + height + 2 * GAP_PX), "white")
    for place, (caption, panel) in enumerate(zip(panels, fitted, strict=True)):
        middle = GAP_PX + place * (PANEL_PX + GAP_PX) + PANEL_PX // 2
        ImageDraw.Draw(page).text((middle, GAP_PX + CAPTION_PX / 2), caption, INK, ImageFont.load_default(24), "ms")
        page.paste(panel, (middle - panel.width // 2, GAP_PX + CAPTION_PX + (height - panel.height) // 2))
    page.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE).save(
        DOCS / "images" / name, optimize=True
    )


def make_pictures(folder: Path) -> None:
    def files(*names: str) -> dict[str, Image.Image]:
        return {name: shown(folder / name) for name in names}

    save_row("logo.png", files("logo.jpg", "logo.svg") | {"Its shapes": paths_of(folder / "logo.svg")})
    save_row("logo-colors.png", files("logo.svg", "dark.svg"))
    save_row("sticker.png", files("whale.png", "sticker.pdf", "vinyl.dxf"))
    save_row("plot.png", files("sketch.jpg", "plot.svg") | {"Its strokes": paths_of(folder / "plot.svg")})
    save_row("drawio.png", files("before.png", "after.png"))
    shutil.copyfile(folder / "boat.svg", DOCS / "images" / "boat.svg")
    jobs = {"A sticker with its cut line": "sticker.pdf", "A sketch on paper, as pen strokes": "plot.svg"}
    results = {caption: shown(folder / name) for caption, name in jobs.items()}
    save_row("overview.png", {"A blurred logo, rebuilt": before_and_after(folder)} | results)


def before_and_after(folder: Path) -> Image.Image:
    before, after = (ImageOps.contain(shown(folder / name), (DRAWN_PX, DRAWN_PX)) for name in ("logo.jpg", "logo.svg"))
    both = Image.new("RGB", (DRAWN_PX, before.height + after.height))
    both.paste(before)
    both.paste(after, (0, before.height))
    return both


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()
        follow_guide(folder)
        make_pictures(folder)
