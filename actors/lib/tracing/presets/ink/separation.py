"""Tells ink from paper, whatever the light, the grain and the pressure on the pen."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter, ImageOps
from skimage.filters import threshold_otsu

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.presets.ink.bright_inks import with_bright_inks
from inkreel.actors.lib.tracing.presets.ink.cover import cover_of, inked
from inkreel.actors.lib.tracing.presets.ink.grids import extremes, most_around
from inkreel.actors.lib.tracing.presets.ink.paper import paper_of, with_washes
from inkreel.actors.lib.tracing.segment.components import connected
from inkreel.actors.lib.tracing.segment.runs import Runs, areas_of, renamed, rim_lengths, runs_of_labels
from inkreel.actors.lib.tracing.subject import Subject

_SAMPLES_ACROSS = 200  # for judgements about the whole picture
_LUMA = 0.3, 0.59, 0.11

# Ink on transparency is light if all but a hundredth of it is brighter than this, and it leaves some of the page clear.
_LIGHT_INK_LEVEL, _MOST_INKED_SHARE = 160, 0.9
# A picture is chalk on a board if its rim and middle lie in this lowest share of its range, or below the dimmest paper.
_BOARD_SHARE, _DIMMEST_PAPER_LEVEL = 0.35, 32

_GRAINY_SHARE = 0.012  # of the paper's brightness; with more between nearby pixels, the picture is blurred first
_BLURS_ACROSS, _BLUR_RADII_PX = 2400, (0.3, 3)  # the blur's radius is the longer side over the first, within the second
_CELLS_PER_ROOT_PX = 10  # a cell's side is the root of the longer side over this, which is about a stroke's width
_CELLS_TO_A_PAPER_CELL = 4

_LEAST_PAPER_SHARE = 0.75  # of the paper's level; a darker sample is ink, and says nothing of the grain
_QUARTILE_DEVIATIONS = 0.675  # of a normal distribution
# A mark must be deeper than all of these: a share of the paper's brightness, so many deviations of the grain, and a
# share of the usual ink's depth, which is higher on a wash. Otherwise stains and grain would be traced.
_FAINTEST_DEPTH, _GRAINS_DEEP, _FAINTEST_SHARE, _FAINTEST_ON_WASH = 0.06, 4.0, 0.26, 0.55
_DEPTH_STEPS = 16  # the usual ink's depth is rounded up, so that what is still in a clip comes out alike in each frame
_LEAST_FULL_DEPTHS = 1.7  # of the faintest mark; if less counted as full cover, grain would roughen faint strokes

# A speck's side on grainy paper is the longer side over the first, and at least the second.
_SPECKS_ACROSS, _LEAST_GRAINY_SPECK_PX = 650, 1.6
_PINHOLE_SPECKS = 0.75  # holes in the ink up to this share of a speck's area are filled
_FAINT_STRENGTHS, _FAINT_SPECKS = (0.4, 0.7), 10  # below that share of the usual depth, a mark needs this many specks
_ALONG_RIM_SIDES = 1.5  # a mark with more of the rim, in sides of a square of its area, is the table under the sheet


class _Levels(NamedTuple):
    """Each has a value for each cell."""

    paper: Array
    gain: Array  # the cover that one level below the paper adds, and zero where there is no ink
    strengths: Array  # the deepest ink nearby, as a share of the usual ink's depth


class Ink(NamedTuple):
    cover: Array  # H×W bytes: how much of each pixel is ink
    runs: Runs  # 1 for ink and 0 for paper, without specks and pinholes
    page: Image.Image  # the picture on the ground that shows its ink
    grainy: bool


def ink_of(subject: Subject, pinholes: float = _PINHOLE_SPECKS) -> Ink:
    """Finds the ink. On grainy paper, holes up to `pinholes` times the area of a speck are filled."""
    page, longer, slack = _page(subject.pixels), max(subject.size), subject.slack
    gray = with_bright_inks(_dark_on_light(page.convert("L")), page)
    grainy = _grain(np.asarray(gray)) > _GRAINY_SHARE
    if grainy:
        gray = gray.filter(ImageFilter.BoxBlur(float(np.clip(longer / _BLURS_ACROSS, *_BLUR_RADII_PX)) * slack))
    subject.check()
    plane, cell = np.asarray(gray), max(round(longer**0.5 / _CELLS_PER_ROOT_PX), 2)
    levels = _levels(plane, cell, slack)
    cover = cover_of(plane, cell, levels.paper, levels.gain)
    subject.check()
    speck_px = (max(longer / _SPECKS_ACROSS, _LEAST_GRAINY_SPECK_PX) if grainy else 1.0) * slack
    least_area = (subject.settings.min_feature_px or speck_px) ** 2
    least_hole = (pinholes if grainy else _PINHOLE_SPECKS) * least_area
    return Ink(cover, _without_specks(cover, levels.strengths, cell, least_area, least_hole, grainy), page, grainy)


def _page(pixels: Array) -> Image.Image:
    """Transparency is white paper, or black if the ink on it is light."""
    picture, stride = Image.fromarray(pixels), max(pixels.shape) // _SAMPLES_ACROSS + 1
    if packed_view(pixels).min() >> 24 == 255:
        return picture
    sample = pixels[::stride, ::stride]
    visible = sample[sample[..., 3] > 127, :3]
    is_sparse = 0 < len(visible) < _MOST_INKED_SHARE * sample[..., 3].size
    light = is_sparse and np.percentile(visible @ _LUMA, 1) > _LIGHT_INK_LEVEL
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
    dark = max(darkest + _BOARD_SHARE * (brightest - darkest), _DIMMEST_PAPER_LEVEL)
    return ImageOps.invert(gray) if max(np.percentile(rim, 75), np.median(middle)) < min(dark, 128) else gray


def _grain(plane: Array) -> float:
    """The usual difference between nearby pixels, as a share of the paper's brightness."""
    stride = 2 * max(plane.shape) // _SAMPLES_ACROSS + 1
    here, beside = plane[::stride, :-3:stride].astype(np.int16), plane[::stride, 3::stride]
    return float(np.median(np.abs(here - beside)) / max(np.quantile(here, 0.75), 1)) if here.size else 0.0


def _levels(plane: Array, cell: int, slack: float) -> _Levels:
    """A stroke's edge lies halfway down to the darkest ink nearby, so that a faint stroke keeps its width."""
    darkest, brightest = extremes(plane, cell)
    coarse = paper_of(extremes(brightest, _CELLS_TO_A_PAPER_CELL)[1])
    paper = _refined(coarse.levels, darkest.shape)
    # The brightest pixels lie above the paper's mean by its grain.
    shares = plane[:: 3 * cell, :: 3 * cell] / paper[::3, ::3]
    low, usual, high = np.quantile(np.append(shares[shares > _LEAST_PAPER_SHARE], 1), (0.25, 0.5, 0.75)).tolist()
    paper *= usual
    depths = 1 - darkest / paper
    if not coarse.sheet.all():
        depths *= _refined(coarse.sheet, darkest.shape) > 0.5
    faintest = max(_FAINTEST_DEPTH, _GRAINS_DEEP * min(usual - low, high - usual) / _QUARTILE_DEVIATIONS * slack**0.5)
    marked = depths[depths > faintest]
    if not len(marked):
        return _Levels(paper, np.zeros_like(paper), depths)
    inky = marked[marked >= threshold_otsu(marked.astype(float))]
    usual_ink = math.ceil(np.quantile(inky, 0.75) * _DEPTH_STEPS) / _DEPTH_STEPS
    faintest = min(max(faintest, _FAINTEST_SHARE * slack**0.75 * usual_ink), usual_ink / 2)
    if (washed := with_washes(paper, darkest, brightest, faintest, usual_ink)) is not paper:
        shading = (washed < paper) & (depths < _FAINTEST_ON_WASH * usual_ink)
        paper, depths = washed, (1 - darkest / washed) * ((depths > 0) & ~shading)
    nearby = most_around(depths, 3)
    full = np.clip(nearby, _LEAST_FULL_DEPTHS * faintest, usual_ink)
    return _Levels(paper, np.where(nearby > faintest, 255 / (full * paper), 0), nearby / usual_ink)


def _refined(grid: Array, shape: tuple[int, ...]) -> Array:
    """Interpolates a grid of paper cells to one of cells."""
    box = (0, 0, shape[1] / _CELLS_TO_A_PAPER_CELL, shape[0] / _CELLS_TO_A_PAPER_CELL)
    return np.array(
        Image.fromarray(grid.astype(np.float32)).resize((shape[1], shape[0]), Image.Resampling.BILINEAR, box)
    )


def _without_specks(
    cover: Array, strengths: Array, cell: int, least_area: float, least_hole: float, photo: bool
) -> Runs:
    """A faint mark must be larger than a bold one to count. In a photo, one along the rim is not on the sheet."""
    runs, origins, _ = connected(runs_of_labels(inked(cover)), np.array([1, 0]))
    rows, peaks = np.arange(len(cover)).repeat(np.diff(runs.rows)), np.zeros(len(origins), np.float32)
    np.maximum.at(peaks, runs.owners, strengths[rows // cell, (runs.ends - 1) // cell])
    needed = np.where(origins, np.interp(peaks, _FAINT_STRENGTHS, (_FAINT_SPECKS, 1)) * least_area, least_hole)
    areas = areas_of(runs, len(origins))
    beside_sheet = photo & (origins > 0) & (rim_lengths(runs, len(origins)) > _ALONG_RIM_SIDES * np.sqrt(areas))
    return renamed(runs, origins ^ ((beside_sheet | (areas < needed)) & (len(origins) > 1)))
