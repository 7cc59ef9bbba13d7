"""The lineart preset beside potrace."""

import resource
import shutil
import time
from collections.abc import Iterator
from io import BytesIO

import numpy as np
import resvg_py
from PIL import Image, ImageFilter
from skimage.metrics import peak_signal_noise_ratio

from inkreel.ops.bench.bench import Bench, run
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.in_process import vectorize
from inkreel.schemas.errors import InkreelError

_SHEET = 1000  # units a side


def lineart(bench: Bench) -> Iterator[Figure]:
    """CPU time, and PSNR against the drawing that was scanned or photographed. Needs potrace and mkbitmap."""
    if not (shutil.which("potrace") and shutil.which("mkbitmap")):
        raise InkreelError("bench_failed", "This case needs potrace and mkbitmap.", "Install potrace.")
    drawing = _drawing()
    # potrace's best of the settings tried. A scan does better without mkbitmap, and a photo needs its wide filter.
    yield from _beside_potrace(bench, "scan", drawing, _gray(drawing, 1000), "")
    yield from _beside_potrace(bench, "photo", drawing, _photographed(drawing, 3000), "-f 128 -s 1 -t 0.3")


def _beside_potrace(bench: Bench, name: str, drawing: str, gray: Image.Image, how: str) -> Iterator[Figure]:
    gray.save(source := bench.path(".pgm"))
    bitmap, pixels = bench.path(".pbm") if how else source, np.asarray(gray.convert("RGBA"))
    results: dict[str, str] = {}

    def ours() -> float:
        began = time.process_time()
        results["ours"] = vectorize(pixels, preset="lineart")
        return 1000 * (time.process_time() - began)

    def theirs() -> float:
        began = _children_s()
        if how:
            run("mkbitmap", *how.split(), "-o", bitmap, source)
        results["theirs"] = run("potrace", "--svg", "-o", "-", bitmap).decode()
        return 1000 * (_children_s() - began)

    ours()
    own_ms, peer_ms = bench.medians(ours, theirs)
    truth = np.asarray(_gray(drawing, gray.width))
    own_db, peer_db = (peak_signal_noise_ratio(truth, np.asarray(_gray(svg, gray.width))) for svg in results.values())
    peer, size = "mkbitmap and potrace" if how else "potrace", f"{gray.width**2 / 1e6:g} MP"
    yield Figure(f"lineart of a {size} {name}, CPU time", own_ms, "ms", Beside(peer, peer_ms), at_most=1)
    yield Figure(f"lineart of a {size} {name}, PSNR", float(own_db), "dB", Beside(peer, float(peer_db)), at_least=1)


def _children_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _drawing() -> str:
    """Curves and corners from a hairline to a marker's width, and some solid shapes."""
    random, paths = np.random.default_rng(0), []
    for number in range(90):
        x, y = random.uniform(0.1, 0.9, 2) * _SHEET
        steps = " ".join(f"{step:.1f}" for step in random.uniform(-70, 70, 12 if number % 10 else 4))
        pen = f'fill="none" stroke="#000" stroke-width="{1.2 * 6 ** random.random():.1f}"' if number % 10 else ""
        paths.append(f'<path d="M{x:.1f} {y:.1f}{"c" if number % 2 else "l"}{steps}" {pen}/>')
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_SHEET} {_SHEET}">{"".join(paths)}</svg>'


def _gray(svg: str, side: int) -> Image.Image:
    png = resvg_py.svg_to_bytes(svg_string=svg, width=side, background="white", dpi=96, skip_system_fonts=True)
    return Image.open(BytesIO(png)).convert("L")


def _photographed(drawing: str, side: int) -> Image.Image:
    """Soft, grainy, and twice as bright in one corner as in the other."""
    sheet = np.asarray(_gray(drawing, side).filter(ImageFilter.GaussianBlur(1.2))) / 255
    light = 115 + 55 * np.add.outer(*2 * [np.linspace(0, 1, side)])
    grain = np.random.default_rng(0).normal(0, 4, sheet.shape)
    return Image.fromarray(((0.2 + 0.8 * sheet) * light + grain).clip(0, 255).astype(np.uint8))
