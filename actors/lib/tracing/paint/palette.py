"""Limits a picture to given colours, or to a number of them."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.tones import colors_of, squared_distance, tone_at, tones_of
from inkreel.schemas.settings import Tracing

_CLEAR = np.zeros(1, np.uint32)
_K_MEANS_ROUNDS = 12

# Most of a picture's variance is light and shade, so by plain error all colours would go to those, and a face would
# take the greys of the wall. Chroma therefore counts this many times. From this much on it counts less and less, as it
# does to the eye, or the shades of one strong colour would take all the places.
_CHROMA_GAIN, _STRONG_CHROMA_LEVELS = 4.0, 15.0
_LUMA = np.array([0.3, 0.59, 0.11], np.float32)
# Colours in one cell of this size together count with this power of their weight, so that a badge holds its own.
_RARITY_CELL_LEVELS, _RARITY_POWER = 48, 0.8
# A wrong colour is noticed soonest in skin. That of all peoples lies in this range of HSV, and counts so many times.
_SKIN_HUE_DEGREES, _SKIN_SATURATIONS, _DARKEST_SKIN_LEVEL, _SKIN_WEIGHT = (10, 42), (0.17, 0.6), 70, 5.0


def recolored(regions: Segmentation, settings: Tracing, scene: Scene) -> Segmentation:
    """Gives the regions the colours that the settings allow. A clip's scene has chosen which, if they are few."""
    colors, kept = regions.colors, np.array(scene.colors, np.uint32)
    if settings.palette:
        colors = nearest_colors(colors, parse_colors(settings.palette))
        if settings.colors:
            colors = nearest_colors(colors, kept if len(kept) else most_used(colors, regions.areas, settings.colors))
    elif settings.colors:
        chosen = kept if len(kept) else choose_colors(colors, np.sqrt(regions.areas), settings.colors)
        colors = nearest_colors(colors, chosen, by_hue=True)
    return regions._replace(colors=colors)


def parse_colors(texts: tuple[str, ...]) -> Array:
    """From #rrggbb."""
    return np.array([int(text[1:], 16) << 8 | 255 for text in texts], np.uint32)


def nearest_colors(colors: Array, choices: Array, by_hue: bool = False) -> Array:
    """The nearest choice for each colour. Where the choices are all opaque, one under half opaque becomes clear.

    `by_hue` measures as `choose_colors` does.
    """
    places_of = hue_places_of if by_hue else tones_of
    if len(choices) and np.all(choices & 255 == 255):
        chosen = choices[nearest(places_of(colors | 255), places_of(choices))[0]]
        return np.where(colors & 255 < 128, _CLEAR, chosen)
    choices = np.concatenate([_CLEAR, choices])
    return np.asarray(choices[nearest(places_of(colors), places_of(choices))[0]])


def most_used(colors: Array, weights: Array, count: int) -> Array:
    """The `count` visible colours with the most weight."""
    colors, names = np.unique(colors, return_inverse=True)
    ranked: Array = colors[np.argsort(-np.bincount(names, weights), kind="stable")]
    return ranked[ranked > 0][:count]


def hue_places_of(colors: Array) -> Array:
    """The colours' tones with their chroma stretched, so that distinct hues lie far apart."""
    tones = tones_of(colors)
    chroma = tones[:, :3] - (tones[:, :3] * _LUMA).sum(axis=1, keepdims=True)
    strengths = np.sqrt(np.square(chroma).sum(axis=1, keepdims=True))
    tones[:, :3] += chroma * (_CHROMA_GAIN / np.sqrt(1 + strengths / _STRONG_CHROMA_LEVELS) - 1)
    return tones


def choose_colors(colors: Array, weights: Array, count: int) -> Array:
    """At most `count` colours for the visible ones given, by k-means. One that dominates its cluster is kept exactly.

    The k-means of SciPy takes no weights, and starts at random.
    """
    colors, names = np.unique(colors, return_inverse=True)
    colors, weights = colors[colors > 0], np.bincount(names, weights)[colors > 0]
    if len(colors) <= count:
        return colors
    places = hue_places_of(colors)
    weights = _favouring_rare(places, weights) * np.where(_is_skin(colors), _SKIN_WEIGHT, 1)
    seeds, errors = [int(weights.argmax())], np.full(len(places), np.inf)
    while len(seeds) < count:
        errors = np.minimum(errors, nearest(places, places[seeds[-1:]])[1])
        seeds.append(int((errors * weights).argmax()))
    centres = places[seeds]
    for _ in range(_K_MEANS_ROUNDS):
        used, names = np.unique(nearest(places, centres)[0], return_inverse=True)
        centres[used] = _means(places, weights, names)
    chosen, dominant = (
        colors_of(_means(tones_of(colors), weights, names)),
        weights * 2 > np.bincount(names, weights)[names],
    )
    chosen[names[dominant]] = colors[dominant]
    return np.unique(chosen[chosen > 0])


def _favouring_rare(places: Array, weights: Array) -> Array:
    cells = np.floor(places / _RARITY_CELL_LEVELS).astype(np.int8).view(np.int32)[:, 0]
    names = np.unique(cells, return_inverse=True)[1]
    return np.asarray(weights * (np.bincount(names, weights)[names] + 1e-9) ** (_RARITY_POWER - 1) + 1e-12)


def _is_skin(colors: Array) -> Array:
    red, green, blue = ((colors >> shift & 255).astype(np.float32) for shift in (24, 16, 8))
    saturations, hues = (red - blue) / (red + 1), 60 * (green - blue) / np.maximum(red - blue, 1)
    return np.asarray(
        (red > _DARKEST_SKIN_LEVEL)
        & (saturations == saturations.clip(*_SKIN_SATURATIONS))
        & (hues == hues.clip(*_SKIN_HUE_DEGREES))
    )


def _means(rows: Array, weights: Array, names: Array) -> Array:
    """The weighted mean of the rows with each name."""
    sums = np.stack([np.bincount(names, weights * column) for column in rows.T], axis=1)
    return np.asarray(sums / np.bincount(names, weights)[:, None])


def nearest(tones: Array, choices: Array) -> tuple[Array, Array]:
    """For each tone, the index of the nearest choice and the squared distance to it."""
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
