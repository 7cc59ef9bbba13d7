"""A clip as Lottie JSON: shape layers that come and go by their in and out points."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
from msgspec import json

from inkreel.actors.lib.drawing.clip import Clip
from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, Curves, read_curves
from inkreel.actors.lib.drawing.layers import Layer, layers
from inkreel.actors.lib.drawing.model import Linear, Paint, Shape
from inkreel.actors.lib.drawing.spool import Spool

Json = dict[str, object]

VERSION = "5.7.0"
HIGHEST_RATE, UNEVEN_RATE = 120, Fraction(60)
SHAPE_LAYER, NONZERO, ROUND = 4, 1, 2


def lottie(clip: Clip, scratch: Path | None = None) -> Iterator[bytes]:
    """The file, piece by piece."""
    rate = clip.exact_rate if clip.exact_rate <= HIGHEST_RATE else UNEVEN_RATE
    last, page = max(1, math.ceil(clip.duration * rate)), clip.poster

    def frame(t: Fraction) -> float:
        return last if t == clip.duration else math.floor(t * rate * 1000) / 1000

    head = {"v": VERSION, "fr": float(rate), "ip": 0, "op": last, "w": page.width, "h": page.height, "ddd": 0}
    yield json.encode(head | {"assets": [], "layers": []}).removesuffix(b"]}")
    with Spool(scratch) as spool:  # Lottie lists the top layer first
        for index, layer in enumerate(layers(clip, may_return=False), 1):
            start, end = layer.changes
            span = frame(start) if start else 0, frame(end)
            placed = _transform(100 / page.scale) | {"o": _opacity(*span, last)}
            timing = {"ind": index, "ip": span[0], "op": span[1], "st": 0, "sr": 1, "ks": placed}
            spool.add(json.encode(_layer(layer) | timing) + b"," * (index > 1))
        yield from reversed(spool)
    yield b"]}\n"


def _opacity(start: float, end: float, last: int) -> Json:
    """rlottie cuts a layer's in and out points to whole frames, and draws it at both. Held keys hide it there."""
    keys = [(math.floor(start), 0)] * (start % 1 > 0) + [(start, 100)] + [(end, 0)] * (end < last)
    if len(keys) == 1:
        return _fixed(100)
    return {"a": 1, "k": [{"t": t, "s": [percent], "h": 1} for t, percent in keys]}


def _layer(layer: Layer) -> Json:
    curves = read_curves(layer.shapes)
    groups = [
        {"ty": "gr", "it": [*_paths(curves, *span), _style(shape), {"ty": "tr"} | _transform(100)]}
        for shape, span in zip(layer.shapes, pairwise(curves.first.tolist()), strict=True)
    ]
    return {"ty": SHAPE_LAYER, "shapes": groups[::-1]}


def _transform(percent: float) -> Json:
    return {"a": _fixed([0, 0]), "p": _fixed([0, 0]), "s": _fixed([percent] * 2), "r": _fixed(0), "o": _fixed(100)}


def _paths(curves: Curves, first: int, end: int) -> Iterator[Json]:
    points = curves.points[first:end]
    starts, ends, leaving, arriving = (
        part.round().astype(np.int64).tolist()
        for part in (points[:, 0], points[:, 3], points[:, 1] - points[:, 0], points[:, 2] - points[:, 3])
    )
    marks = curves.marks[first:end].tolist()
    for a, b in pairwise([*(index for index, mark in enumerate(marks) if mark & OPENS), len(marks)]):
        is_closed = bool(marks[b - 1] & CLOSES)
        if is_closed and ends[b - 1] == starts[a]:
            path = {"v": starts[a:b], "o": leaving[a:b], "i": [arriving[b - 1], *arriving[a : b - 1]]}
        else:
            path = {"v": [*starts[a:b], ends[b - 1]], "o": [*leaving[a:b], [0, 0]], "i": [[0, 0], *arriving[a:b]]}
        yield {"ty": "sh", "ks": _fixed({"c": is_closed} | path)}


def _style(shape: Shape) -> Json:
    is_flat = isinstance(shape.paint, int)
    if shape.stroke_width:
        line = {"w": _fixed(shape.stroke_width), "lc": ROUND, "lj": ROUND}
        return {"ty": "st" if is_flat else "gs"} | line | _paint(shape.paint)
    return {"ty": "fl" if is_flat else "gf", "r": NONZERO} | _paint(shape.paint)


def _paint(paint: Paint) -> Json:
    if isinstance(paint, int):
        return {"c": _fixed([*_channels(paint), 1]), "o": _fixed(round((paint & 255) / 2.55, 1))}
    ramp = [number for stop in paint.stops for number in (stop.offset, *_channels(stop.color))]
    if any(stop.color & 255 < 255 for stop in paint.stops):
        ramp += [number for stop in paint.stops for number in (stop.offset, round((stop.color & 255) / 255, 3))]
    if isinstance(paint, Linear):
        place = {"t": 1, "s": _fixed([paint.x1, paint.y1]), "e": _fixed([paint.x2, paint.y2])}
    else:
        place = {"t": 2, "s": _fixed([paint.cx, paint.cy]), "e": _fixed([paint.cx + paint.r, paint.cy])}
    return place | {"h": _fixed(0), "a": _fixed(0), "o": _fixed(100), "g": {"p": len(paint.stops), "k": _fixed(ramp)}}


def _channels(color: int) -> list[float]:
    """Rounded up, because lottie-web rounds down on the way back to 8 bits."""
    return [math.ceil((color >> shift & 255) * 1000 / 255) / 1000 for shift in (24, 16, 8)]


def _fixed(value: object) -> Json:
    return {"a": 0, "k": value}
