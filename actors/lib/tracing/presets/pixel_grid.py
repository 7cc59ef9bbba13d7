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

_SMALLEST_CELL_PX, _FEWEST_CELLS = 2.0, 6  # along the longer side; fewer cells fit some grid by chance
_SAMPLED_LINES = 400
_OVERSAMPLING = 16  # of the spectrum, so that a period is exact enough to stay in step across the picture
# A peak of the spectrum is tried if this share of all change is in step with it, and it has this share of the highest.
_LEAST_REGULARITY, _LEAST_PEAK_SHARE, _TRIALS = 0.25, 0.6, 4
_MOST_RESIDUE = 0.15  # the squared error within cells, over that between neighbouring cells
_BLEND_SHARE = 0.09  # of each neighbour, in the middle of a cell that was enlarged bilinearly

# Colours within reach are one. It is at least the first number, and otherwise so many deviations within cells, but no
# more than this share of the deviation between them, or real colours would merge.
_LEAST_REACH_LEVELS, _REACH_DEVIATIONS, _MOST_REACH_SHARE = 10.0, 1.5, 0.2
_REJOINING_ROUNDS, _REJOINING_REACHES = 2, 1.3  # means that have drifted together are joined again
_EXACT_SHARE = 0.2  # a colour that this share of its cells have exactly is the artist's own
# An echo lies within so many reaches of a colour that is so many times as common, and this close to it in luma.
_ECHO_REACHES, _ECHO_RARITY, _ECHO_LUMA_REACHES, _LUMA = 5, 3, 0.5, (0.3, 0.59, 0.11, 1)


def restored(pixels: Array, slack: float, check: Check) -> Array:
    """Gives each cell one colour, with no two that differ only by noise. Any other picture stays as it is."""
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
                reach = slack * max(
                    _LEAST_REACH_LEVELS, min(_REACH_DEVIATIONS * residue**0.5, _MOST_REACH_SHARE * between**0.5)
                )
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
    size = _OVERSAMPLING << max(pixels.shape).bit_length()
    spectra = [
        np.fft.rfft(change - change.mean(), size) if len(change) else np.zeros(size // 2 + 1) for change in changes
    ]
    strengths = (np.abs(spectra[0]) + np.abs(spectra[1])) / (sum(change.sum() for change in changes) + 1e-9)
    strengths[: _FEWEST_CELLS * size // max(pixels.shape)] = 0
    strong = strengths >= max(_LEAST_PEAK_SHARE * strengths.max(), _LEAST_REGULARITY)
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
    """The rows at which cells of this period begin, in phase with the changes, and then the last row's end."""
    length = len(changes) + 1
    turn = np.angle((changes * np.exp(2j * np.pi * np.arange(1, length) / period)).sum()) / (2 * np.pi)
    turn += blended * (0.5 / period - 0.5)  # the slope changes at a cell's middle
    inner = np.rint((np.arange(length / period + 2) + turn) * period).astype(np.int64)
    return np.unique([0, *inner[(inner > 0) & (inner < length)], length])


def _middles(lines: Array) -> Array:
    """Marks the rows that are clear of their cell's blurred edge."""
    sizes = np.diff(lines)
    margins = ((sizes + 1) // 4).repeat(sizes)
    places = np.arange(lines[-1]) - lines[:-1].repeat(sizes)
    return np.asarray((places >= margins) & (places < sizes.repeat(sizes) - margins))


def _means(pixels: Array, lines: Array) -> Array:
    middles = _middles(lines)
    counts = np.add.reduceat(middles, lines[:-1], dtype=np.int64)
    sums = np.add.reduceat(pixels[middles], np.cumsum(counts) - counts, dtype=np.float32)
    return np.asarray(sums / counts[:, None, None].astype(np.float32))


def _residue(pixels: Array, cells: Array, rows: Array, columns: Array) -> float:
    """The mean squared error of the cells' middles."""
    ys, xs = (np.flatnonzero(_middles(lines)) for lines in (rows, columns))
    ys = ys[:: len(ys) // _SAMPLED_LINES + 1]
    expected = cells[np.searchsorted(rows, ys, "right") - 1][:, np.searchsorted(columns, xs, "right") - 1]
    return float(np.square(pixels[ys][:, xs] - expected).mean())


def _unblended(cells: Array) -> Array:
    """Takes back the share of its four neighbours that the middle of each cell holds."""
    return np.asarray(cells - _BLEND_SHARE * ndimage.laplace(cells, mode="nearest", axes=(0, 1))).clip(0, 255)


def _snapped(cells: Array, reach: float) -> Array:
    """The cells in few colours, by leader clustering."""
    colors = np.ascontiguousarray(np.rint(cells), np.uint8).view(">u4").astype(np.uint32).reshape(-1)
    tones = tones_of(colors)
    leaders = leading_colors(colors, np.ones(len(colors)), reach, limits.MAX_COLORS)
    leaders, counts = _recentred(leaders, colors, tones)
    for _ in range(_REJOINING_ROUNDS):
        leaders = leading_colors(leaders, counts, _REJOINING_REACHES * reach, limits.MAX_COLORS)
        leaders, counts = _recentred(leaders, colors, tones)
    leaders = leaders[~_are_echoes(tones_of(leaders), counts, reach)]
    names = nearest(tones, tones_of(leaders))[0]
    return leaders[names].astype(">u4").view(np.uint8).reshape(cells.shape)


def _recentred(leaders: Array, colors: Array, tones: Array) -> tuple[Array, Array]:
    """Moves each leader to the mean of its cells, unless many have exactly its colour. Also counts those cells."""
    leaders = np.append(leaders, np.uint32(0))
    names = nearest(tones, tones_of(leaders))[0]
    counts, exact = (np.bincount(names, weights, len(leaders)) for weights in (None, colors == leaders[names]))
    means = np.stack([np.bincount(names, tone, len(leaders)) for tone in tones.T], axis=1) / counts.clip(1)[:, None]
    return np.where(exact > _EXACT_SHARE * counts, leaders, colors_of(means))[counts > 0], counts[counts > 0]


def _are_echoes(tones: Array, counts: Array, reach: float) -> Array:
    """Codecs keep lightness and smear hue. A rare colour as light as a common one near it is only that one, smeared."""
    apart = tones[:, None] - tones
    alike = np.linalg.norm(apart, axis=2) < _ECHO_REACHES * reach
    alike &= np.abs(apart @ _LUMA) < _ECHO_LUMA_REACHES * reach
    return np.asarray((alike & (counts > _ECHO_RARITY * counts[:, None])).any(axis=1))
