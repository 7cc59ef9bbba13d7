"""A clip as Lottie JSON: shape layers that come and go by their in and out points."""

import math
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

from msgspec import json

from inkreel.actors.lib.drawing.clip import Clip
from inkreel.actors.lib.drawing.layers import layers
from inkreel.actors.lib.drawing.lottie_shapes import Json, fixed, items_of, transform
from inkreel.actors.lib.drawing.spool import Spool

VERSION = "5.7.0"
HIGHEST_RATE, UNEVEN_RATE = 120, Fraction(60)
SHAPE_LAYER = 4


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
            placed = transform(across=1 / page.scale, down=1 / page.scale) | {"o": _opacity(*span, last)}
            timing = {"ind": index, "ip": span[0], "op": span[1], "st": 0, "sr": 1, "ks": placed}
            content = {"ty": SHAPE_LAYER, "shapes": items_of(layer.shapes, page.scale)}
            spool.add(json.encode(content | timing) + b"," * (index > 1))
        yield from reversed(spool)
    yield b"]}\n"


def _opacity(start: float, end: float, last: int) -> Json:
    """rlottie cuts a layer's in and out points to whole frames, and draws it at both. Held keys hide it there."""
    keys = [(math.floor(start), 0)] * (start % 1 > 0) + [(start, 100)] + [(end, 0)] * (end < last)
    if len(keys) == 1:
        return fixed(100)
    return {"a": 1, "k": [{"t": t, "s": [percent], "h": 1} for t, percent in keys]}
