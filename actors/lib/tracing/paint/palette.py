"""Limits a picture to given colours, or to a number of them."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.tones import colors_of, squared_distance, tone_at, tones_of
from inkreel.schemas.settings import Tracing

_ROUNDS = 8
_CLEAR = np.zeros(1, np.uint32)


def limited(parts: Segmentation, colors: Array) -> Segmentation:
    return parts._replace(colors=nearest_colors(parts.colors, colors))


def nearest_colors(colors: Array, choices: Array) -> Array:
    """The nearest choice for each colour. Where the choices are all opaque, one under half opaque becomes clear."""
    if len(choices) and np.all(choices & 255 == 255):
        chosen = choices[nearest(tones_of(colors | 255), tones_of(choices))[0]]
        return np.where(colors & 255 < 128, _CLEAR, chosen)
    choices = np.concatenate([_CLEAR, choices])
    return np.asarray(choices[nearest(tones_of(colors), tones_of(choices))[0]])


def most_used(colors: Array, weights: Array, count: int) -> Array:
    """The `count` visible colours with the most weight."""
    colors, names = np.unique(colors, return_inverse=True)
    ranked: Array = colors[np.argsort(-np.bincount(names, weights), kind="stable")]
    return ranked[ranked > 0][:count]


def parse_colors(texts: tuple[str, ...]) -> Array:
    return np.array([int(text[1:], 16) << 8 | 255 for text in texts], np.uint32)


def choose_colors(colors: Array, weights: Array, count: int) -> Array:
    """At most `count` for the visible `colors`, by k-means. One that dominates its cluster is kept exactly."""
    colors, names = np.unique(colors, return_inverse=True)
    colors, weights = colors[colors > 0], np.bincount(names, weights)[colors > 0]
    if len(colors) <= count:
        return colors
    tones = tones_of(colors)
    seeds, errors = [int(weights.argmax())], np.full(len(tones), np.inf)
    while len(seeds) < count:
        errors = np.minimum(errors, nearest(tones, tones[seeds[-1:]])[1])
        seeds.append(int((errors * weights).argmax()))
    centres = tones[seeds]
    for _ in range(_ROUNDS):
        names = nearest(tones, centres)[0]
        totals = np.bincount(names, weights, count)
        means = np.stack([np.bincount(names, weights * tone, count) for tone in tones.T], axis=1)
        centres[totals > 0] = means[totals > 0] / totals[totals > 0, None]
    chosen, dominant = colors_of(centres), weights * 2 > totals[names]
    chosen[names[dominant]] = colors[dominant]
    return np.unique(chosen[chosen > 0])


def nearest(tones: Array, choices: Array) -> tuple[Array, Array]:
    """For each tone, the nearest choice and the squared distance to it."""
    names, errors = np.zeros(len(tones), np.int64), np.full(len(tones), np.inf, np.float32)
    _nearest(np.ascontiguousarray(tones, np.float32), np.ascontiguousarray(choices, np.float32), names, errors)
    return names, errors


@kernel
def _nearest(tones: Array, choices: Array, names: Array, errors: Array) -> None:
    for i in range(len(tones)):
        for choice in range(len(choices)):
            error = squared_distance(tone_at(tones, i), tone_at(choices, choice))
            if error < errors[i]:
                names[i], errors[i] = choice, error


def recolored(parts: Segmentation, settings: Tracing, scene: Scene) -> Segmentation:
    """In the colours that the settings allow."""
    if settings.palette:
        parts = limited(parts, parse_colors(settings.palette))
    if not settings.colors:
        return parts
    if scene.colors:
        return limited(parts, np.array(scene.colors, np.uint32))
    if settings.palette:
        return limited(parts, most_used(parts.colors, parts.areas, settings.colors))
    return limited(parts, choose_colors(parts.colors, np.sqrt(parts.areas), settings.colors))
