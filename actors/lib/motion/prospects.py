"""Tells from a few pairs of neighbouring moments whether a search will beat the flipbook, and in bearable time."""

from statistics import fmean

from msgspec.structs import replace

from inkreel.actors.lib.motion.figures import figures_of
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.tracking.sweeps import carried_into
from inkreel.actors.lib.motion.tuning import Precision

_PAIRS = 5
# Of the bytes that the flipbook spends on a frame's changes, motion must leave less than this share. Clips that got
# smaller left up to 0.5, and those that got larger 0.8 or more.
_MOST_UNEXPLAINED_SHARE = 2 / 3
# With so few figures in a frame, pairs say little (one overlap spoils them), and the search is quick anyway.
_FEW_FIGURES = 12
# The search follows about 500 figures a second on one core. So it may take five times as long as the window plays, and
# a short window counts as a longer one.
_MOST_FIGURES_A_SECOND, _SHORTEST_S = 2500, 4


def is_promising(source: Source, precision: Precision) -> bool:
    count, window = len(source.timing.frames), source.window
    moments = sorted({(2 * pair + 1) * count // (2 * _PAIRS) for pair in range(_PAIRS)} - {0, *source.timing.cuts})
    if not moments:
        return False
    figures = fmean(len(source.traced(moment)) for moment in moments)
    if figures <= _FEW_FIGURES:
        return True
    if figures * count > _MOST_FIGURES_A_SECOND * max(float(window.ticks[-1] / window.rate), _SHORTEST_S):
        return False
    unexplained = sum(_unexplained_bytes(source, moment, precision) for moment in moments)
    return unexplained <= _MOST_UNEXPLAINED_SHARE * sum(_flipbook_bytes(source, moment) for moment in moments)


def _unexplained_bytes(source: Source, moment: int, precision: Precision) -> float:
    return sum(figure.size_bytes for figure in carried_into(source, moment, precision) if figure.trail[0] == moment)


def _flipbook_bytes(source: Source, moment: int) -> float:
    """Of the shapes that the moment before lacks."""
    before, now = (source.window.drawings[source.timing.frames[each][0]] for each in (moment - 1, moment))
    kept = set(before.shapes)
    fresh = replace(now, shapes=tuple(shape for shape in now.shapes if shape not in kept))
    return sum(figure.size_bytes for figure in figures_of(fresh, moment))
