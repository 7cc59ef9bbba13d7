"""Lottie as a dotLottie archive, and as a Telegram sticker."""

import gzip
import math
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import IO, NamedTuple

from msgspec import json

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.lottie.document import head
from inkreel.actors.lib.composition.lottie.layers import PRECOMPOSITION, Layers, Timeline
from inkreel.actors.lib.composition.lottie.properties import transform_of
from inkreel.actors.lib.composition.model import Pose, constant
from inkreel.actors.lib.composition.rewriting import unskewed
from inkreel.actors.lib.drawing.lottie_shapes import Json, fixed
from inkreel.actors.lib.zips import undated_entry

ANIMATION_ID = "animation"
STICKER_SIDE_PX, STICKER_RATE, STICKER_S = 512, Fraction(60), 3
_FASTEST = 2  # times its own speed. A clip that would need more is cut instead.


class StickerTiming(NamedTuple):
    length: Fraction  # the seconds of the clip that are taken
    speed: Fraction


@contextmanager
def dotlottie(file: IO[bytes]) -> Iterator[IO[bytes]]:
    """Gives the place for the Lottie JSON, in an archive of version 2 of the format."""
    manifest = {"version": "2", "generator": "Inkreel", "animations": [{"id": ANIMATION_ID}]}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(undated_entry("manifest.json"), json.encode(manifest))
        with archive.open(undated_entry(f"a/{ANIMATION_ID}.json"), "w") as member:
            yield member


def sticker_timing(animation: Animation) -> StickerTiming:
    """A sticker always loops, so one turn of a loop is all that it needs."""
    length = animation.period or animation.clip.duration
    if length > _FASTEST * STICKER_S:
        return StickerTiming(Fraction(STICKER_S), Fraction(1))
    return StickerTiming(length, max(Fraction(1), length / STICKER_S))


def sticker(animation: Animation) -> bytes:
    """Telegram's player is rlottie, and its rules leave out gradient strokes."""
    clip, (length, speed) = animation.clip, sticker_timing(animation)
    last = max(1, math.ceil(length / speed * STICKER_RATE))
    width, height = clip.poster.width, clip.poster.height
    assets: list[Json] = []
    layers = Layers(Timeline(STICKER_RATE / speed, length, last), (width, height), assets.append, False)
    shown: list[Json] = []
    for stretch in animation.stretches(may_return=False, rewritten=unskewed, until=length):
        shown += layers.of(stretch)
    # As a precomposition the picture is clipped, so what has left it does not show in the margins.
    zoom, middle = STICKER_SIDE_PX / max(width, height), STICKER_SIDE_PX / 2
    shift = constant(middle - width / 2), constant(middle - height / 2)
    placed = transform_of(Pose((width / 2, height / 2), *shift, scale=constant(zoom, zoom))) | {"o": fixed(100)}
    picture = {"ty": PRECOMPOSITION, "nm": "sticker", "ind": 1, "ip": 0, "op": last, "st": 0, "ks": placed}
    picture |= {"refId": layers.asset(shown[::-1]), "w": width, "h": height}
    document = head(STICKER_RATE, last, (STICKER_SIDE_PX, STICKER_SIDE_PX)) | {"assets": assets, "layers": [picture]}
    return gzip.compress(json.encode({"tgs": 1} | document), mtime=0)
