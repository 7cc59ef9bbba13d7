"""Finds the cells of pixel art that was enlarged and then smeared, by JPEG, a video codec or a screenshot's scaling."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.paint.palette import nearest
from inkreel.actors.lib.tracing.presets.colors import leading_colors
from inkreel.actors.lib.tracing.presets.smear import is_smeared
from inkreel.actors.lib.tracing.tones import colors_of, tones_of
from inkreel.actors.lib.tracing.transparency import without_hidden_colors
from inkreel.schemas import limits

_SMALLEST_CELL_PX, _FEWEST_CELLS = 2.0, 6  # along the longer side
_SAMPLED_LINES = 400
_TRIALS = 4
_LEAST_REGULARITY = 0.25  # the share of all change that falls in step with the grid
_MOST_RESIDUE = 0.15  # the squared error within cells, over that between neighbouring cells
_BLEND = 0.09
_SAME = 10.0  # a distance between tones


def restored(pixels: Array, slack: float, check: Check) -> Array:
    """One colour to each cell, and no two colours that differ only by noise. Any other picture stays as it is."""
    pixels = without_hidden_colors(pixels)
    packed = packed_view(pixels)
    if max(packed.shape) < _SMALLEST_CELL_PX * _FEWEST_CELLS or _is_clean(packed):
        return pixels
    for blended in (False, True):
        for rows, columns in _grids(pixels, blended):
            check()
            cells = _means(_means(pixels, rows).swapaxes(0, 1), columns).swapaxes(0, 1)
            residue = _residue(pixels, cells, rows, columns)
            between = sum(np.square(np.diff(cells, axis=axis)).sum() for axis in (0, 1)) / (2 * cells.size)
            if residue < _MOST_RESIDUE * between and is_smeared(pixels, cells, rows, columns, residue**0.5):
                reach = slack * max(_SAME, min(1.5 * residue**0.5, 0.2 * between**0.5))
                cells = _snapped(_unblended(cells) if blended else cells, reach)
                return cells.repeat(np.diff(rows), axis=0).repeat(np.diff(columns), axis=1)
    return pixels


def _is_clean(packed: Array) -> bool:
    """Enlarged without loss, each row and column is repeated. At its own size, the art has few colours."""
    repeats = [(lines[1:] == lines[:-1]).all(axis=1) for lines in (packed, packed.T)]
    if all((same[1:] | same[:-1]).all() for same in repeats):
        return True
    return len(np.unique(packed[:: len(packed) // _SAMPLED_LINES + 1])) <= limits.MAX_COLORS


def _grids(pixels: Array, blended: bool) -> Iterator[tuple[Array, Array]]:
    """Where the cells of likely grids begin and end, the coarsest first. Every multiple of the true rate peaks too."""
    changes = [_changes(pixels, blended), _changes(pixels.swapaxes(0, 1), blended)]
    size = 16 << max(pixels.shape).bit_length()
    spectra = [
        np.fft.rfft(change - change.mean(), size) if len(change) else np.zeros(size // 2 + 1) for change in changes
    ]
    strengths = (np.abs(spectra[0]) + np.abs(spectra[1])) / (sum(change.sum() for change in changes) + 1e-9)
    strengths[: _FEWEST_CELLS * size // max(pixels.shape)] = 0
    strong = strengths >= max(0.6 * strengths.max(), _LEAST_REGULARITY)
    peaks = strong & (strengths > np.append(strengths[1:], 0)) & (strengths >= np.append(0, strengths[:-1]))
    for peak in np.flatnonzero(peaks)[:_TRIALS]:
        period = size / peak
        if abs(period - round(period)) * max(pixels.shape) < 0.5 * period:
            period = round(period)
        yield _lines(changes[0], period, blended), _lines(changes[1], period, blended)


def _changes(pixels: Array, blended: bool) -> Array:
    """How much changes between each row and the next. Cells that were blended show only as a change of slope."""
    sample = pixels[:, :: pixels.shape[1] // _SAMPLED_LINES + 1].astype(np.int32)
    if blended:
        sample = np.diff(sample, axis=0, append=sample[-1:])
    return np.asarray(np.square(np.diff(sample, axis=0)).sum(axis=(1, 2)), np.float64)


def _lines(changes: Array, period: float, blended: bool) -> Array:
    length = len(changes) + 1
    turn = np.angle((changes * np.exp(2j * np.pi * np.arange(1, length) / period)).sum()) / (2 * np.pi)
    turn += blended * (0.5 / period - 0.5)  # the slope changes at a cell's middle
    inner = np.rint((np.arange(length / period + 2) + turn) * period).astype(np.int64)
    return np.unique([0, *inner[(inner > 0) & (inner < length)], length])


def _middles(lines: Array) -> Array:
    """Marks the rows that are clear of their cell's blurred rim."""
    sizes = np.diff(lines)
    rims = ((sizes + 1) // 4).repeat(sizes)
    places = np.arange(lines[-1]) - lines[:-1].repeat(sizes)
    return np.asarray((places >= rims) & (places < sizes.repeat(sizes) - rims))


def _means(pixels: Array, lines: Array) -> Array:
    middles = _middles(lines)
    counts = np.add.reduceat(middles, lines[:-1], dtype=np.int64)
    sums = np.add.reduceat(pixels[middles], np.cumsum(counts) - counts, dtype=np.float32)
    return np.asarray(sums / counts[:, None, None].astype(np.float32))


def _residue(pixels: Array, cells: Array, rows: Array, columns: Array) -> float:
    ys, xs = (np.flatnonzero(_middles(lines)) for lines in (rows, columns))
    ys = ys[:: len(ys) // _SAMPLED_LINES + 1]
    expected = cells[np.searchsorted(rows, ys, "right") - 1][:, np.searchsorted(columns, xs, "right") - 1]
    return float(np.square(pixels[ys][:, xs] - expected).mean())


def _unblended(cells: Array) -> Array:
    """Takes back the share of its four neighbours that the middle of each cell holds."""
    return np.asarray(cells - _BLEND * ndimage.laplace(cells, mode="nearest", axes=(0, 1))).clip(0, 255)


def _snapped(cells: Array, reach: float) -> Array:
    colors = np.ascontiguousarray(np.rint(cells), np.uint8).view(">u4").astype(np.uint32).reshape(-1)
    tones = tones_of(colors)
    leaders = leading_colors(colors, np.ones(len(colors)), reach, limits.MAX_COLORS)
    leaders, counts = _recentred(leaders, colors, tones)
    for _ in range(2):
        leaders, counts = _recentred(leading_colors(leaders, counts, 1.3 * reach, limits.MAX_COLORS), colors, tones)
    leaders = leaders[~_are_echoes(tones_of(leaders), counts, reach)]
    names = nearest(tones, tones_of(leaders))[0]
    return leaders[names].astype(">u4").view(np.uint8).reshape(cells.shape)


def _recentred(leaders: Array, colors: Array, tones: Array) -> tuple[Array, Array]:
    """Each at the mean of the cells nearest to it, unless many have exactly its colour; and how many they are."""
    leaders = np.append(leaders, np.uint32(0))
    names = nearest(tones, tones_of(leaders))[0]
    counts, exact = (np.bincount(names, weights, len(leaders)) for weights in (None, colors == leaders[names]))
    means = np.stack([np.bincount(names, tone, len(leaders)) for tone in tones.T], axis=1) / counts.clip(1)[:, None]
    return np.where(5 * exact > counts, leaders, colors_of(means))[counts > 0], counts[counts > 0]


def _are_echoes(tones: Array, counts: Array, reach: float) -> Array:
    """Codecs keep lightness and smear hue. A rare colour as light as a common one near it is only that one, smeared."""
    apart = tones[:, None] - tones
    alike = (np.linalg.norm(apart, axis=2) < 5 * reach) & (np.abs(apart @ (0.3, 0.59, 0.11, 1)) < reach / 2)
    return np.asarray((alike & (counts > 3 * counts[:, None])).any(axis=1))
