"""From pixels to rough shapes in layers, with an account of the damage that the picture has suffered."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.rebuild.layers.borders import RegionMap, region_map
from inkreel.actors.lib.tracing.rebuild.layers.completion import Layer, layers_of
from inkreel.actors.lib.tracing.rebuild.layers.depth import depths_of
from inkreel.actors.lib.tracing.rebuild.layers.stairs import without_stairs
from inkreel.actors.lib.tracing.rebuild.picture.damage import Damage, SoftChroma, damage_of, sharpen_chroma
from inkreel.actors.lib.tracing.rebuild.picture.enlargement import original_of
from inkreel.actors.lib.tracing.rebuild.picture.planes import planes_of, rgba_of, used_planes
from inkreel.actors.lib.tracing.rebuild.picture.swatches import SLOPE, Swatches, find_swatches, relief_of
from inkreel.actors.lib.tracing.rebuild.picture.unmixing import unmixed
from inkreel.actors.lib.tracing.rebuild.suitability import estimated_sides, has_bands, sliver_count
from inkreel.actors.lib.tracing.subject import Subject

_MOST_PIXELS = 17_000_000  # in a larger picture, the region tracer's misses are too small to see
_REDUCED_FROM_PIXELS = (2_100_000, 8_400_000)  # to a half and to a third, at which a hairline still shows
_LEAST_SIDE_PX = 24  # a smaller one is an icon drawn for its pixels
_WORKED_BLUR_PX = 1.1  # a blur twice as wide is narrowed by reducing the picture, which loses nothing
_MOST_BLUR_PX, _MOST_BLUR_SHARE = 3.0, 0.008  # of the longer side; a softer picture was meant to be soft
# Limits on the work, which is about a second's at either. Sides of pixels along borders are counted from both sides.
_MOST_SIDES, _MOST_REGIONS = 70_000, 300
_MOST_ESTIMATED_SIDES = 45_000
_MOST_SLIVERS, _MOST_SEAMS = 12, 50  # more slivers are taken for seams, and still more for real detail
_MOST_ALIASED_SLOPES = 0.01  # of the sides; a picture with fewer blended pixels was not anti-aliased
_LEAST_ALIASED_BORDER = 60  # sides, on average; finer aliased artwork is pixel art
_LEAST_OPAQUE_ALPHA, _MOST_CLEAR_ALPHA = 240, 4
# A swatch with less of the rim is no background to remove. Between the two, the region tracer looks more closely.
_NO_BACKGROUND_RIM_SHARE, _LEAST_REMOVED_RIM_SHARE = 0.4, 0.6
_SPECK_COVER_PER_NOISE_LEVEL = 0.3


class Reading(NamedTuple):
    planes: Array  # those that are used, of the picture at the size at which it is fitted
    zoom: complex  # pixels of the subject to one of these, across and down
    damage: Damage
    is_aliased: bool
    swatches: Swatches
    background: int  # a swatch
    paints_background: bool
    layers: list[Layer]
    shown: Array  # see `layers_of`
    soft_chroma: SoftChroma | None  # as it was before `sharpen_chroma`, if that was called


def read(subject: Subject) -> Reading | None:
    """None if the picture is not flat artwork, or has too much of it."""
    pixels = subject.premultiplied
    factor = 1 + sum(pixels.size > limit for limit in _REDUCED_FROM_PIXELS)
    if pixels.size > _MOST_PIXELS or min(pixels.shape) < _LEAST_SIDE_PX * factor:
        return None
    if estimated_sides(pixels) > _MOST_ESTIMATED_SIDES * math.sqrt(factor):
        return None
    pixels, zoom = _reduced(pixels, factor) if factor > 1 else pixels, complex(factor, factor)
    planes = planes_of(pixels)
    damage = damage_of(planes)
    if damage.blur_variance > max(_MOST_BLUR_PX, _MOST_BLUR_SHARE * max(pixels.shape)) ** 2:
        return None
    subject.check()
    if (original := original_of(pixels, damage.blur_variance > 0)) is not None:
        zoom = complex(subject.size[0] / original.shape[1], subject.size[1] / original.shape[0])
        planes = planes_of(packed_view(original[..., None].view(np.uint8)))
        damage = damage_of(planes)
    if (factor := int(math.sqrt(damage.blur_variance) / _WORKED_BLUR_PX)) > 1 and original is None:
        pixels, zoom = _reduced(pixels, factor), zoom * factor
        planes = planes_of(pixels)
        damage = damage_of(planes)
    reading = _read_planes(planes, zoom, damage, subject)
    # Enlarged pixel art is meant to show its squares.
    return None if reading and reading.is_aliased and original is not None else reading


def _reduced(pixels: Array, factor: int) -> Array:
    picture = Image.frombuffer("CMYK", pixels.shape[::-1], pixels.tobytes())  # four channels, each averaged alone
    return packed_view(np.asarray(picture.reduce(factor)))


def _read_planes(planes: Array, zoom: complex, damage: Damage, subject: Subject) -> Reading | None:
    used = used_planes(planes)
    chroma = sharpen_chroma(planes, damage) if damage.lossy and used > 1 else None
    relief = relief_of(planes, damage)
    subject.check()
    swatches = find_swatches(planes, relief, damage)
    if swatches is None or not 2 <= len(swatches.tones) <= (subject.settings.colors or math.inf):
        return None
    alphas = rgba_of(swatches.tones)[:, 3]
    is_clear = alphas < _MOST_CLEAR_ALPHA
    if not (is_clear | (alphas > _LEAST_OPAQUE_ALPHA)).all():
        return None
    mixture = unmixed(planes, relief, swatches.tones, damage)
    subject.check()
    rim = np.bincount(np.concatenate([*mixture.labels[[0, -1]], *mixture.labels[:, [0, -1]].T]), minlength=len(alphas))
    background, removal = int(is_clear.argmax() if is_clear.any() else rim.argmax()), subject.settings.remove_background
    if rim[background] < _NO_BACKGROUND_RIM_SHARE * rim.sum():
        removal = "none"
    if removal != "none" and rim[background] < _LEAST_REMOVED_RIM_SHARE * rim.sum():
        return None
    least_cover = _SPECK_COVER_PER_NOISE_LEVEL * damage.noise_levels
    for has_seams in (False, True):
        regions = region_map(mixture, swatches.tones, least_cover, has_seams, _MOST_SIDES)
        if regions is None or len(regions.areas) > _MOST_REGIONS or (slivers := sliver_count(regions)) > _MOST_SEAMS:
            return None
        if slivers <= _MOST_SLIVERS:
            break
    else:
        return None
    if not damage.lossy and has_bands(regions, planes, swatches.tones):
        return None
    sides = sum(len(border.places) for border in regions.borders)
    is_aliased = not damage.lossy and int(np.count_nonzero(relief == SLOPE)) < _MOST_ALIASED_SLOPES * sides
    if is_aliased:
        if sides < _LEAST_ALIASED_BORDER * len(regions.borders):
            return None
        regions = _without_stairs(regions)
    ground_depth = math.inf if is_clear.any() or removal == "all" else 1 if removal == "border" else 2
    layers, shown = layers_of(regions, depths_of(regions, background, ground_depth))
    if not layers:
        return None
    paints_background = removal == "none"
    return Reading(
        planes[:used], zoom, damage, is_aliased, swatches, background, paints_background, layers, shown, chroma
    )


def _without_stairs(regions: RegionMap) -> RegionMap:
    borders = []
    for border in regions.borders:
        middles = np.round(2 * border.places) / 2
        borders.append(border._replace(places=without_stairs(middles)))
    return regions._replace(borders=borders)
