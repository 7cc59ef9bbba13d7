"""A whole Lottie file."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

from msgspec import json

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.lottie.layers import Layers, Timeline
from inkreel.actors.lib.composition.model import Composition
from inkreel.actors.lib.drawing.clip import Clip, Showing
from inkreel.actors.lib.drawing.lottie_shapes import Json
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.spool import Spool

VERSION = "5.7.0"
HIGHEST_RATE, UNEVEN_RATE = 120, Fraction(60)


def lottie(animation: Animation, scratch: Path | None = None, rate: Fraction | None = None) -> Iterator[bytes]:
    """The file, piece by piece. Players that draw only whole frames draw `rate` of them a second."""
    clip = animation.clip
    rate = rate or (clip.exact_rate if clip.exact_rate <= HIGHEST_RATE else UNEVEN_RATE)
    timeline = Timeline(rate, clip.duration, max(1, math.ceil(clip.duration * rate)))
    size = clip.poster.width, clip.poster.height
    with Spool(scratch) as assets, Spool(scratch) as spool:
        layers = Layers(timeline, size, lambda asset: assets.add(json.encode(asset)), has_gradient_strokes=True)
        for stretch in animation.stretches(may_return=False):
            for layer in layers.of(stretch):
                spool.add(json.encode(layer))
        yield json.encode(head(rate, timeline.last, size)).removesuffix(b"}") + b',"assets":['
        yield from _listed(assets[index] for index in range(len(assets)))
        yield b'],"layers":['
        yield from _listed(reversed(spool))  # Lottie lists the top layer first
    yield b"]}\n"


def lottie_of(composition: Composition, rate: Fraction) -> bytes:
    """One composition as a file, with `rate` ticks a second."""
    page = Drawing(composition.width, composition.height, composition.scale, ())
    clip = Clip([Showing(("",), Fraction(0), composition.duration / rate)], lambda _: page)
    return b"".join(lottie(Animation.of(clip, composition), rate=rate if rate <= HIGHEST_RATE else UNEVEN_RATE))


def head(rate: Fraction, last: int, size: tuple[int, int]) -> Json:
    frame_rate = int(rate) if rate.denominator == 1 else float(rate)
    return {"v": VERSION, "fr": frame_rate, "ip": 0, "op": last, "w": size[0], "h": size[1], "ddd": 0}


def _listed(entries: Iterable[bytes]) -> Iterator[bytes]:
    return (b"," * bool(index) + entry for index, entry in enumerate(entries))
