"""Generated artwork, drawn from SVG so that its edges are smooth: logos, pen drawings and motion graphics."""

import itertools
import math
from collections.abc import Iterator
from io import BytesIO

import numpy as np
import resvg_py
from numpy.random import Generator
from PIL import Image

_COLORS = ("#17324d", "#d1495b", "#edae49", "#00798c", "#66a182", "#8d5a97")
_INKS = ("#202020", "#c02828", "#2048c0")
_CELL = 100  # units a side, for one emblem
_LOOP_FRAMES = 48


def emblems(random: Generator, columns: int, rows: int, width: int) -> Image.Image:
    """A grid of marks on white. Each is five shapes that overlap, one of them white."""
    cells = itertools.product(range(columns), range(rows))
    marks = (
        f'<g transform="translate({_CELL * (x + 0.5)} {_CELL * (y + 0.5)})">{_emblem(random)}</g>' for x, y in cells
    )
    return _rendered("".join(marks), (_CELL * columns, _CELL * rows), width)


def pen_drawing(random: Generator, strokes: int, width: int) -> Image.Image:
    """Curves in three inks, which cross as often in a large drawing as in a small one."""
    side, paths = round(_CELL * math.sqrt(strokes) / 2), []
    for number in range(strokes):
        start, steps = (" ".join(f"{value:.1f}" for value in values) for values in _stroke(random, side))
        paths.append(f'<path d="M{start}c{steps}" stroke="{_INKS[number % 3]}"/>')
    return _rendered(
        f'<g fill="none" stroke-width="2" stroke-linecap="round">{"".join(paths)}</g>', (side, side), width
    )


def motion_graphic(random: Generator, columns: int, rows: int, width: int) -> Iterator[Image.Image]:
    """A grid of marks that slide, turn or swell, each at its own pace, so that the whole never repeats."""
    cells = itertools.product(range(columns), range(rows))
    marks = [(x, y, _emblem(random), random.uniform(0.6, 1.4)) for x, y in cells]
    for frame in itertools.count():
        groups = []
        for number, (x, y, mark, pace) in enumerate(marks):
            swing = math.sin(math.tau * pace * frame / _LOOP_FRAMES)
            move = (f"translate({12 * swing} 0)", f"rotate({40 * swing})", f"scale({1 + 0.2 * swing})")[number % 3]
            groups.append(
                f'<g transform="translate({_CELL * (x + 0.5)} {_CELL * (y + 0.5)}) {move} scale(.8)">{mark}</g>'
            )
        yield _rendered("".join(groups), (_CELL * columns, _CELL * rows), width)


def _emblem(random: Generator) -> str:
    ground, star, dot, line = random.permutation(_COLORS)[:4]
    corners = 2 * int(random.integers(3, 7))
    points = np.exp(1j * (np.arange(corners) * math.tau / corners + random.random())) * np.resize([28, 15], corners)
    outline = " ".join(f"{point.real:.2f},{point.imag - 6:.2f}" for point in points)
    return (
        f'<rect x="-40" y="-40" width="80" height="80" rx="{random.choice([6, 18, 40])}" fill="{ground}"/>'
        f'<polygon points="{outline}" fill="{star}"/><circle cy="-6" r="{random.uniform(5, 9):.1f}" fill="#fff"/>'
        f'<circle cx="30" cy="-28" r="{random.uniform(8, 14):.1f}" fill="{dot}"/>'
        f'<path d="M-18 27q18 {random.uniform(2, 12):.1f} 36 0" fill="none" stroke="{line}" stroke-width="4"/>'
    )


def _stroke(random: Generator, side: int) -> tuple[np.ndarray, np.ndarray]:
    return random.uniform(0.1, 0.9, 2) * side, random.uniform(-60, 60, 12)


def _rendered(body: str, page: tuple[int, int], width: int) -> Image.Image:
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {page[0]} {page[1]}">{body}</svg>'
    png = resvg_py.svg_to_bytes(svg_string=svg, width=width, background="white", skip_system_fonts=True)
    return Image.open(BytesIO(png)).convert("RGB")
