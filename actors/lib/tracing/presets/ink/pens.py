"""Which pen drew where. All ink is black unless the settings ask for colours."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.palette import choose_colors, nearest, parse_colors
from inkreel.actors.lib.tracing.presets.colors import leading_colors
from inkreel.actors.lib.tracing.presets.ink.separation import Ink, ink_of
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.actors.lib.tracing.tones import tones_of
from inkreel.schemas.settings import Tracing

_BLACK = "#000000"
_CELLS_ACROSS = 500  # hue is measured in cells, since compression leaves little of it in one pixel
_HUE_REACH_CELLS = 5  # it is averaged over this width, so that a stroke doesn't change pens from cell to cell
_PAPER_REACH_CELLS = 41  # the light's colour is averaged over this
_CORE_POWER = 8  # of a pixel's cover, as its weight; the edges of a stroke are mixed with the paper
_BLANK_COVER = 32  # of 255; a pixel with less shows the paper
_SAME_PEN_LEVELS = 45.0  # closer colours are one pen, pressed more or less hard
_DARKNESS_WEIGHT = 0.15  # of a colour's real depth in its hue, so that a grey pen and a black one can be told apart
_LIKE_PAPER_LEVELS = 24  # a palette's colour this near to the paper's would draw strokes that can't be seen
_CLEARLY_BETTER = 0.7  # of the kept pens' error; without a margin, two pens would take turns in the last place


class Pens(NamedTuple):
    colors: Array
    chosen: Array  # an index into `colors` for each cell
    cell: int

    def at(self, y: Array, x: Array) -> Array:
        return np.asarray(self.chosen[y // self.cell, x // self.cell])


class _Marks(NamedTuple):
    """The cells that have ink near them."""

    inked: Array  # which cells those are
    cell: int
    weights: Array  # how much ink each has
    channels: Array  # its red, green and blue under white light
    hues: Array
    paper: float  # 255 for dark ink, and 0 for chalk


def pens_of(ink: Ink, settings: Tracing, scene_colors: tuple[int, ...]) -> Pens:
    """Pens are told apart by hue, since one pen is light or dark by its pressure. A clip brings its own colours."""
    has_choice = len(settings.palette) > 1 or (settings.colors and not settings.palette)
    if not has_choice or (marks := _marks_of(ink)) is None:
        only = (
            np.array(scene_colors[:1], np.uint32) if scene_colors else parse_colors(settings.palette[:1] or (_BLACK,))
        )
        return Pens(only, np.zeros((1, 1), np.uint8), max(ink.cover.shape))
    colors = np.array(scene_colors, np.uint32) if scene_colors else _choose_pens(marks, settings)
    chosen = np.zeros(marks.inked.shape, np.uint8)
    chosen[marks.inked] = _nearest(marks.hues, _hues(_channels(colors), marks.paper))
    return Pens(colors, chosen, marks.cell)


def kept_pens(frame: Subject, kept: Array) -> Array:
    """The pens for a clip's next frame. Those `kept` so far stay as they are, unless a new one needs their place."""
    settings = frame.settings
    if (marks := _marks_of(ink_of(frame))) is None:
        return kept
    fresh = _choose_pens(marks, settings)
    if not len(kept):
        return fresh
    names, errors = nearest(tones_of(fresh), tones_of(kept))
    is_known = errors < (1 if settings.palette else _SAME_PEN_LEVELS**2)
    # Pens of one hue would share their strokes at random, so a pen that has darkened replaces its paler self.
    new = fresh[~is_known]
    kept_hues, new_hues = (tones_of(_hues(_channels(colors), marks.paper)) for colors in (kept, new))
    staying = nearest(kept_hues, new_hues)[1] >= _SAME_PEN_LEVELS**2
    staying[names[is_known]] = True
    if np.count_nonzero(staying) + len(new) <= (settings.colors or 1):
        return np.append(kept[staying], new)
    fresh = np.unique(np.where(is_known, kept[names], fresh))
    return fresh if _error(marks, fresh) < _CLEARLY_BETTER * _error(marks, kept) else kept


def _marks_of(ink: Ink) -> _Marks | None:
    if ink.cover.max() < 128:
        return None
    cell = max(ink.cover.shape) // _CELLS_ACROSS + 1
    weights, channels, paper = _inks_seen(ink, cell)
    inked = weights > 0
    return _Marks(inked, cell, weights[inked], channels[inked], _hues(channels[inked], paper), paper)


def _choose_pens(marks: _Marks, settings: Tracing) -> Array:
    if settings.palette:
        colors = parse_colors(settings.palette)
        unlike_paper = np.abs(_channels(colors) - marks.paper).max(axis=1) > _LIKE_PAPER_LEVELS
        if unlike_paper.any():
            colors = colors[unlike_paper]
        uses = np.bincount(_nearest(marks.hues, _hues(_channels(colors), marks.paper)), marks.weights, len(colors))
        return np.asarray(colors[np.argsort(-uses, kind="stable")[: settings.colors]])
    hues = choose_colors(marks.hues, marks.weights, settings.colors or 1)
    hues = leading_colors(hues[_nearest(marks.hues, hues)], marks.weights, _SAME_PEN_LEVELS, len(hues))
    names = np.unique(_nearest(marks.hues, hues), return_inverse=True)[1]
    sums = np.stack([np.bincount(names, marks.weights * channel) for channel in marks.channels.T], axis=1)
    return _packed(sums / np.bincount(names, marks.weights)[:, None])


def _error(marks: _Marks, colors: Array) -> float:
    """The weighted squared distance from the ink's hues to the nearest of these pens'."""
    errors = nearest(tones_of(marks.hues), tones_of(_hues(_channels(colors), marks.paper)))[1]
    return float((errors * marks.weights).sum())


def _inks_seen(ink: Ink, cell: int) -> tuple[Array, Array, float]:
    """For each cell, the amount and the colour of the ink around it under white light; and the paper's level."""
    pixels = np.asarray(ink.page)
    shape = ink.cover[::cell, ::cell].shape
    y, x = np.nonzero(ink.cover > 127)
    cells, strengths = y // cell * shape[1] + x // cell, (ink.cover[y, x] / np.float32(255)) ** _CORE_POWER

    def around(values: Array) -> Array:
        sums = np.bincount(cells, values, shape[0] * shape[1]).reshape(shape)
        return np.asarray(ndimage.convolve(sums, np.ones((_HUE_REACH_CELLS, _HUE_REACH_CELLS))))

    weights = around(strengths)
    seen = np.stack([around(strengths * channel) for channel in pixels[y, x, :3].T], axis=2) / (
        weights[..., None] + 1e-9
    )
    blank, sample = ink.cover[::cell, ::cell] < _BLANK_COVER, pixels[::cell, ::cell, :3]
    usual = np.median(sample[blank], axis=0) if blank.any() else np.full(3, 255.0)
    if usual.mean() < seen[weights > 0].mean():
        return weights, seen, 0.0
    reach, trust = (_PAPER_REACH_CELLS, _PAPER_REACH_CELLS, 1), blank[..., None] + 1e-3
    light = ndimage.uniform_filter(np.where(blank[..., None], sample, usual) * trust, reach)
    return weights, 255 * seen / np.maximum(light / ndimage.uniform_filter(trust, reach), 1), 255.0


def _hues(channels: Array, paper: float) -> Array:
    """Each colour as it would be if the pen were pressed hard, with a trace of how dark it really is."""
    depths = np.abs(paper - channels)
    deepest = np.maximum(depths.max(axis=1, keepdims=True), 1)
    return _packed(depths * ((1 - _DARKNESS_WEIGHT) * 255 / deepest + _DARKNESS_WEIGHT))


def _nearest(colors: Array, choices: Array) -> Array:
    return nearest(tones_of(colors), tones_of(choices))[0]


def _channels(colors: Array) -> Array:
    return colors.astype(">u4").view(np.uint8).reshape(-1, 4)[:, :3]


def _packed(channels: Array) -> Array:
    red, green, blue = np.rint(channels).clip(0, 255).astype(np.uint32).T
    return np.asarray(red << 24 | green << 16 | blue << 8 | 255)
