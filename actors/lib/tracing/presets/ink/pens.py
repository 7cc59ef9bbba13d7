"""Which pen drew where. All ink is black unless the settings ask for colours."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.palette import choose_colors, nearest, parse_colors
from inkreel.actors.lib.tracing.presets.colors import leading_colors
from inkreel.actors.lib.tracing.presets.ink.separation import Ink
from inkreel.actors.lib.tracing.subject import Subject
from inkreel.actors.lib.tracing.tones import tones_of

_BLACK = 0x000000FF
_CELLS_ACROSS = 500
_PAPER_REACH, _HUE_REACH = 41, 5  # cells
_SAME_PEN = 45.0  # a distance between hues, as tones
_DARKNESS_WEIGHT = 0.15


class Pens(NamedTuple):
    colors: Array
    chosen: Array  # an index into `colors` for each cell
    cell: int

    def at(self, y: Array, x: Array) -> Array:
        return np.asarray(self.chosen[y // self.cell, x // self.cell])


def pens_of(subject: Subject, ink: Ink) -> Pens:
    """Pens are told apart by hue, since one pen is light or dark by its pressure."""
    settings, one = subject.settings, Pens(np.array([_BLACK], np.uint32), np.zeros((1, 1), np.uint8), max(subject.size))
    if len(settings.palette) == 1:
        return one._replace(colors=parse_colors(settings.palette))
    if not (settings.colors or settings.palette) or ink.cover.max() < 128:
        return one
    cell = max(subject.size) // _CELLS_ACROSS + 1
    weights, seen, paper = _inks_seen(ink, cell)
    inked = weights > 0
    weights, hues = weights[inked], _hues(seen[inked], paper)
    if settings.palette:
        colors = parse_colors(settings.palette)
        channels = colors.astype(">u4").view(np.uint8).reshape(-1, 4)[:, :3]
        unlike_paper = np.abs(channels - paper).max(axis=1) > 24
        keys = _hues(channels, paper)
        if unlike_paper.any():
            colors, keys = colors[unlike_paper], keys[unlike_paper]
        used = np.argsort(-np.bincount(_nearest(hues, keys), weights, len(keys)), kind="stable")[: settings.colors]
        colors, names = colors[used], _nearest(hues, keys[used])
    else:
        keys = choose_colors(hues, weights, settings.colors or 1)
        names = _nearest(hues, leading_colors(keys[_nearest(hues, keys)], weights, _SAME_PEN, len(keys)))
        names = np.unique(names, return_inverse=True)[1]
        sums = np.stack([np.bincount(names, weights * channel) for channel in seen[inked].T], axis=1)
        colors = _packed(sums / np.bincount(names, weights)[:, None])
    chosen = np.zeros(inked.shape, np.uint8)
    chosen[inked] = names
    return Pens(colors, chosen, cell)


def _inks_seen(ink: Ink, cell: int) -> tuple[Array, Array, float]:
    """For each cell, the amount and the colour of the ink around it under white light; and the paper's level."""
    pixels = np.asarray(ink.page)
    shape = ink.cover[::cell, ::cell].shape
    y, x = np.nonzero(ink.cover > 127)
    cells, strengths = y // cell * shape[1] + x // cell, (ink.cover[y, x] / np.float32(255)) ** 8

    def around(values: Array) -> Array:
        sums = np.bincount(cells, values, shape[0] * shape[1]).reshape(shape)
        return np.asarray(ndimage.convolve(sums, np.ones((_HUE_REACH, _HUE_REACH))))

    weights = around(strengths)
    seen = np.stack([around(strengths * channel) for channel in pixels[y, x, :3].T], axis=2) / (
        weights[..., None] + 1e-9
    )
    blank, sample = ink.cover[::cell, ::cell] < 32, pixels[::cell, ::cell, :3]
    usual = np.median(sample[blank], axis=0) if blank.any() else np.full(3, 255.0)
    if usual.mean() < seen[weights > 0].mean():
        return weights, seen, 0.0
    reach, trust = (_PAPER_REACH, _PAPER_REACH, 1), blank[..., None] + 1e-3
    light = ndimage.uniform_filter(np.where(blank[..., None], sample, usual) * trust, reach)
    return weights, 255 * seen / np.maximum(light / ndimage.uniform_filter(trust, reach), 1), 255.0


def _hues(channels: Array, paper: float) -> Array:
    """Each colour as it would be if the pen were pressed hard, with a trace of how dark it really is."""
    depths = np.abs(paper - channels)
    deepest = np.maximum(depths.max(axis=1, keepdims=True), 1)
    return _packed(depths * ((1 - _DARKNESS_WEIGHT) * 255 / deepest + _DARKNESS_WEIGHT))


def _nearest(colors: Array, choices: Array) -> Array:
    return nearest(tones_of(colors), tones_of(choices))[0]


def _packed(channels: Array) -> Array:
    red, green, blue = np.rint(channels).clip(0, 255).astype(np.uint32).T
    return np.asarray(red << 24 | green << 16 | blue << 8 | 255)
