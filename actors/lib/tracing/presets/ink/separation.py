"""Tells ink from paper, whatever the light, the grain and the pressure on the pen."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.presets.ink.cover import cover_of, inked
from inkreel.actors.lib.tracing.presets.ink.grids import blurred, extremes, most_around, quantiles
from inkreel.actors.lib.tracing.presets.ink.paper import paper_of, with_washes
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.runs import Runs, extents, renamed, rim_lengths, runs_of_labels
from inkreel.actors.lib.tracing.subject import Subject

_CELLS_TO_A_PAPER_CELL = 4
_SAMPLES_ACROSS = 200
_FAINTEST_SHARE = 0.26  # of the usual ink's depth
_FAINTEST_ON_WASH = 0.55
_FAINTEST_DEPTH = 0.06  # of the paper's brightness
_DIMMEST_PAPER = 32  # levels
_GRAINS_DEEP = 4.0
_GRAINY = 0.012  # of the paper's brightness
_SPECKS_ACROSS = 650
_ALONG_EDGE = 1.5  # times the side of a square of the same area
_FAINT_SPECKS = 10  # times the area of a bold one


class Ink(NamedTuple):
    cover: Array  # H×W bytes: how much of each pixel is ink
    runs: Runs  # 1 for ink and 0 for paper, without specks and pinholes
    page: Image.Image  # the picture on the ground that shows its ink
    grainy: bool


def ink_of(subject: Subject, pinholes: float = 0.75) -> Ink:
    """On grainy paper, holes up to `pinholes` times the area of a speck are filled."""
    page = _page(subject.pixels)
    plane, longer = np.asarray(_dark_on_light(page.convert("L"))), max(subject.size)
    grainy = _grain(plane) > _GRAINY
    if grainy:
        plane = blurred(plane, min(max(longer / 2400, 0.3), 3) * subject.slack)
    subject.check()
    cell = max(round(longer**0.5 / 10), 2)
    paper, gain, strengths = _levels(plane, cell, subject.slack)
    cover = cover_of(plane, cell, paper, gain)
    subject.check()
    speck = (max(longer / _SPECKS_ACROSS, 1.6) if grainy else 1.0) * subject.slack
    least_area = (subject.settings.min_feature_px or speck) ** 2
    runs = _without_specks(cover, strengths, cell, least_area, (pinholes if grainy else 0.75) * least_area, grainy)
    return Ink(cover, runs, page, grainy)


def _page(pixels: Array) -> Image.Image:
    """Transparency is white paper, or black if the ink on it is light."""
    picture, stride = Image.fromarray(pixels), max(pixels.shape) // _SAMPLES_ACROSS + 1
    if packed_view(pixels).min() >> 24 == 255:
        return picture
    sample = pixels[::stride, ::stride]
    visible = sample[sample[..., 3] > 127, :3]
    light = 0 < len(visible) < 0.9 * sample[..., 3].size and np.percentile(visible @ (0.3, 0.59, 0.11), 1) > 160
    return Image.alpha_composite(Image.new("RGBA", picture.size, "black" if light else "white"), picture)


def _dark_on_light(gray: Image.Image) -> Image.Image:
    """Chalk on a board is turned over. A dark table around a light sheet is not, nor a dark shape on it."""
    sample = np.asarray(gray.resize([min(side, _SAMPLES_ACROSS) for side in gray.size], Image.Resampling.NEAREST))
    height, width = sample.shape
    rim = np.concatenate([sample[0], sample[-1], sample[:, 0], sample[:, -1]])
    if 4 * np.count_nonzero(rim >= 128) > len(rim):
        return gray
    middle = sample[height // 6 : height - height // 6, width // 6 : width - width // 6]
    darkest, brightest = np.percentile(sample, (0.05, 99.95))
    dark = max(darkest + 0.35 * (brightest - darkest), _DIMMEST_PAPER)
    return ImageOps.invert(gray) if max(np.percentile(rim, 75), np.median(middle)) < min(dark, 128) else gray


def _grain(plane: Array) -> float:
    """The usual difference between nearby pixels, as a share of the paper's brightness."""
    stride = 2 * max(plane.shape) // _SAMPLES_ACROSS + 1
    here, beside = plane[::stride, :-3:stride].astype(np.int16), plane[::stride, 3::stride]
    return quantiles(np.abs(here - beside), 0.5)[0] / max(*quantiles(here, 0.75), 1) if here.size else 0.0


def _levels(plane: Array, cell: int, slack: float) -> tuple[Array, Array, Array]:
    """The paper and gain for `cover_of`, and how near each cell comes to the usual ink's depth.

    A stroke's edge lies halfway down to the darkest ink nearby, so that a faint stroke keeps its width.
    """
    darkest, brightest = extremes(plane, cell)
    coarse = paper_of(extremes(brightest, _CELLS_TO_A_PAPER_CELL)[1])
    paper = _refined(coarse.levels, darkest.shape)
    # The brightest pixels lie above the paper's mean by its grain.
    shares = plane[:: 3 * cell, :: 3 * cell] / paper[::3, ::3]
    low, usual, high = quantiles(np.append(shares[shares > 0.75], np.float32(1)), 0.25, 0.5, 0.75)
    paper *= usual
    depths = 1 - darkest / paper
    if not coarse.sheet.all():
        depths *= _refined(coarse.sheet, darkest.shape) > 0.5
    faintest = max(_FAINTEST_DEPTH, _GRAINS_DEEP * min(usual - low, high - usual) / 0.675 * slack**0.5)
    marked = depths[depths > faintest]
    if not len(marked):
        return paper, np.zeros_like(paper), depths
    # In steps, so that the still parts of a clip come out the same in each frame.
    usual_ink = math.ceil(quantiles(_deeper(marked), 0.75)[0] * 16) / 16
    faintest = min(max(faintest, _FAINTEST_SHARE * slack**0.75 * usual_ink), usual_ink / 2)
    if (washed := with_washes(paper, darkest, brightest, faintest, usual_ink)) is not paper:
        shading = (washed < paper) & (depths < _FAINTEST_ON_WASH * usual_ink)
        paper, depths = washed, (1 - darkest / washed) * ((depths > 0) & ~shading)
    nearby = most_around(depths, 3)
    full = np.clip(nearby, 1.7 * faintest, usual_ink)
    return paper, np.where(nearby > faintest, 255 / (full * paper), 0), nearby / usual_ink


def _deeper(depths: Array) -> Array:
    """The upper of the two classes that differ most, by Otsu's measure."""
    ranked = np.sort(depths)
    below, counts = np.cumsum(ranked - ranked.mean(), dtype=np.float64), np.arange(1, len(ranked) + 1)
    return ranked[np.argmax(below**2 / (counts * (len(ranked) - counts + 1))) :]


def _refined(grid: Array, shape: tuple[int, ...]) -> Array:
    box = (0, 0, shape[1] / _CELLS_TO_A_PAPER_CELL, shape[0] / _CELLS_TO_A_PAPER_CELL)
    return np.array(
        Image.fromarray(grid.astype(np.float32)).resize((shape[1], shape[0]), Image.Resampling.BILINEAR, box)
    )


def _without_specks(
    cover: Array, strengths: Array, cell: int, least_area: float, least_hole: float, photo: bool
) -> Runs:
    """A faint mark must be larger than a bold one to count. In a photo, one along the edge is not on the sheet."""
    runs, origins, _ = connected(runs_of_labels(inked(cover)), np.array([1, 0]))
    rows, peaks = np.arange(len(cover)).repeat(np.diff(runs.rows)), np.zeros(len(origins), np.float32)
    np.maximum.at(peaks, runs.owners, strengths[rows // cell, (runs.ends - 1) // cell])
    needed = np.where(origins, np.interp(peaks, (0.4, 0.7), (_FAINT_SPECKS, 1)) * least_area, least_hole)
    areas = extents(runs, len(origins))[:, 4]
    beside_sheet = photo & (origins > 0) & (rim_lengths(runs, len(origins)) > _ALONG_EDGE * np.sqrt(areas))
    return renamed(runs, origins ^ ((beside_sheet | (areas < needed)) & (len(origins) > 1)))
