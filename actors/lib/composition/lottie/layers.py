"""Stretches of an animation as Lottie layers.

A sprite is a shape layer and a rig is a null layer, which is its parent. Shapes that several layers show, and a loop,
are precompositions among the assets.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import count
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.composition.lottie.items import items_of
from inkreel.actors.lib.composition.lottie.properties import frame_number, opacity_of, transform_of
from inkreel.actors.lib.composition.model import Pose, Sprite, Track
from inkreel.actors.lib.composition.placements import Placement, Stretch, UniqueNames
from inkreel.actors.lib.composition.playing import rigs_over, shapes_at
from inkreel.actors.lib.composition.rewriting import on_coarsest_grid, pose_with_tracks, sprite_with_tracks
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.lottie_shapes import Json

PRECOMPOSITION, NULL, SHAPE = 0, 3, 4
_MARGIN_PX = 2
_OVERSHOOT = 0.5  # of a symbol's size: the room for nodes that ease past their keyframes


class Timeline(NamedTuple):
    rate: Fraction  # Lottie's frames to a second of the clip
    duration: Fraction  # of the clip, in seconds
    last: int  # the frame at which the file ends


class _Symbol(NamedTuple):
    asset: str
    left: int
    top: int
    width: int
    height: int


class Layers:
    def __init__(
        self, timeline: Timeline, size: tuple[int, int], add_asset: Callable[[Json], None], has_gradient_strokes: bool
    ) -> None:
        self._timeline, self._size, self._add_asset = timeline, size, add_asset
        self._has_gradient_strokes = has_gradient_strokes
        self._indices, self._asset_numbers, self._names = count(1), count(), UniqueNames()
        self._symbols: dict[object, _Symbol] = {}

    def of(self, stretch: Stretch) -> Iterator[Json]:
        """The bottom one first."""
        if not (period := stretch.period):
            yield from self._once(stretch)
            return
        name = self._names.new("loop")
        asset = self.asset(list(self._once(stretch._replace(start=Fraction(0), end=period)))[::-1])
        for repeat in range(math.ceil((stretch.end - stretch.start) / period)):
            start = stretch.start + repeat * period
            if (span := (self._frame(start), self._frame(min(stretch.end, start + period))))[0] < self._timeline.last:
                shown = self._layer(PRECOMPOSITION, name, {}, [span]) | {"st": frame_number(span[0])}
                yield shown | {"refId": asset, "w": self._size[0], "h": self._size[1]}

    def asset(self, layers: list[Json]) -> str:
        self._add_asset({"id": (name := f"asset-{next(self._asset_numbers)}"), "layers": layers})
        return name

    def _once(self, stretch: Stretch) -> Iterator[Json]:
        rig_indices: dict[int | None, Json] = {None: {}}
        whole = [(self._frame(stretch.start), self._frame(stretch.end))]
        retimed = self._retiming(stretch)
        for placement in stretch.placements:
            spans = [(self._frame(stretch.start + a), self._frame(stretch.start + b)) for a, b in placement.spans]
            spans = spans if self._timeline.duration else [(0, self._timeline.last)]  # a still
            if spans[0][0] >= self._timeline.last:
                continue
            for index in reversed([at for at in rigs_over(placement.sprite, stretch.rigs) if at not in rig_indices]):
                rig = stretch.rigs[index]
                transform = transform_of(pose_with_tracks(rig.pose, retimed))
                null = self._layer(NULL, self._names.new(rig.name), transform, whole) | rig_indices[rig.parent]
                rig_indices[index] = {"parent": null["ind"]}
                yield null
            placement = placement._replace(sprite=sprite_with_tracks(placement.sprite, retimed))
            yield self._shown(placement, spans, stretch) | rig_indices[placement.sprite.rig]

    def _shown(self, placement: Placement, spans: list[tuple[float, float]], stretch: Stretch) -> Json:
        sprite = placement.sprite
        name = self._names.new(placement.name) if placement.name else f"frame-{math.ceil(frame_number(spans[0][0]))}"
        if not placement.symbol:
            # The flipbook's many shapes use their grid to the full, and would only take time to look through.
            sprite, scale = on_coarsest_grid(sprite, stretch.scale) if sprite.spans else (sprite, stretch.scale)
            layer = self._layer(SHAPE, name, transform_of(sprite.pose, scale), spans, sprite.opacity)
            return layer | {"shapes": items_of(sprite, scale, self._has_gradient_strokes)}
        if (key := (placement.symbol, stretch.scale)) not in self._symbols:
            self._symbols[key] = self._symbol(sprite, name, stretch.scale)
        symbol = self._symbols[key]
        transform = transform_of(sprite.pose, origin=(symbol.left, symbol.top))
        layer = self._layer(PRECOMPOSITION, name, transform, spans, sprite.opacity)
        return layer | {"refId": symbol.asset, "w": symbol.width, "h": symbol.height}

    def _symbol(self, sprite: Sprite, name: str, scale: int) -> _Symbol:
        """Players clip a precomposition to its size, so its shapes are moved to lie inside that."""
        untrimmed = tuple(replace(tracks, trim_start=(), trim_end=()) for tracks in sprite.shape_tracks)
        times = sorted({key.t for tracks in untrimmed for key in (*tracks.nodes, *tracks.width)})
        forms = [shape for t in times for shape in shapes_at(replace(sprite, shape_tracks=untrimmed), t)]
        bounds = bounds_of([*sprite.shapes, *forms]) / scale
        low, high = bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)
        margin = _MARGIN_PX + (high - low) * _OVERSHOOT * bool(times)
        left, top, right, bottom = np.concatenate([np.floor(low - margin), np.ceil(high + margin)]).astype(int).tolist()
        inside = transform_of(Pose(), scale, origin=(-left, -top))
        layer = self._layer(SHAPE, name, inside, [(0, self._timeline.last)])
        asset = self.asset([layer | {"shapes": items_of(sprite, scale, self._has_gradient_strokes)}])
        return _Symbol(asset, left, top, right - left, bottom - top)

    def _layer(
        self, kind: int, name: str, transform: Json, spans: list[tuple[float, float]], opacity: Track = ()
    ) -> Json:
        if kind != NULL:
            transform = transform | {"o": opacity_of(opacity, spans, self._timeline.last)}
        is_flat = {"ddd": 0} if "r" in transform else {}  # rlottie takes a layer for 3D, and would ignore its rotation
        timing = {"ip": frame_number(spans[0][0]), "op": frame_number(spans[-1][1]), "st": 0}
        return {"ty": kind, "nm": name, "ind": next(self._indices)} | is_flat | timing | {"ks": transform}

    def _frame(self, t: Fraction) -> float:
        rate, duration, last = self._timeline
        return max(last, float(t * rate)) if 0 < t == duration else float(t * rate)

    def _retiming(self, stretch: Stretch) -> Callable[[Track], Track]:
        first, step = float(stretch.start * self._timeline.rate), float(stretch.tick * self._timeline.rate)
        return lambda track: tuple(replace(key, t=first + key.t * step) for key in track)
