"""Colours that differ only by noise, brought together."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.palette import nearest
from inkreel.actors.lib.tracing.tones import tones_of


def leading_colors(colors: Array, weights: Array, reach: float, most: int) -> Array:
    """Leader clustering: the heaviest visible colour, then the heaviest beyond `reach` of it, and so on."""
    colors, names = np.unique(colors, return_inverse=True)
    order = np.argsort(-np.bincount(names, weights), kind="stable")
    colors = colors[order[colors[order] > 0]]
    tones, leaders = tones_of(colors), list[int]()
    while len(colors) and len(leaders) < most:
        leaders.append(colors[0])
        beyond = nearest(tones, tones[:1])[1] > reach**2
        colors, tones = colors[beyond], tones[beyond]
    return np.array(leaders, np.uint32)
