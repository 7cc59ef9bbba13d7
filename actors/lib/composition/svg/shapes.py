"""A sprite's shapes as SVG elements, with the tracks of those that change."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.composition.cutting import between, mapped, sampled, zipped
from inkreel.actors.lib.composition.model import ShapeTracks, Sprite, Track, Value, constant
from inkreel.actors.lib.composition.numbers import text
from inkreel.actors.lib.composition.svg.smil import Clock, Times
from inkreel.actors.lib.composition.tracks import packed_color, value_at
from inkreel.actors.lib.composition.trimming import as_path, length_of
from inkreel.actors.lib.drawing.markup import Markup
from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.paths import CLOSE, MOVE, POINT_COUNTS, Path

_LETTERS = "mlqcaz"  # by verb
_TRIM_TOLERANCE = 0.0005  # of the path's length
_INSTANT_S = Fraction(1, 400)

Change = tuple[str, str]  # an attribute with its resting value, and the element that animates it


def elements_of(sprite: Sprite, markup: Markup, clock: Clock) -> bytes:
    pieces, done = [], 0
    for tracks in sorted(sprite.shape_tracks, key=lambda each: each.shape):
        pieces.append(markup.elements(sprite.shapes[done : tracks.shape]) if done < tracks.shape else b"")
        pieces.append(_changing(sprite.shapes[tracks.shape], tracks, markup, clock).encode())
        done = tracks.shape + 1
    rest = sprite.shapes[done:] if done else sprite.shapes
    return b"".join(pieces) + (markup.elements(rest) if rest else b"")


def _changing(shape: Shape, tracks: ShapeTracks, markup: Markup, clock: Clock) -> str:
    """The still element, with the attributes that change replaced, and their animations inside it."""
    shape = as_path(shape) if tracks.trim_start or tracks.trim_end else shape
    still = markup.elements([replace(shape, paint=0xFF) if tracks.color else shape]).decode()
    before, _, closing = still.rpartition("/>")
    groups, _, element = before.rpartition("<")
    changes = list(_changes(shape, tracks, clock))
    for attribute, _ in changes:
        element = re.sub(attribute.partition("=")[0] + '="[^"]*"', "", element) + attribute if attribute else element
    return f"{groups}<{element}>{''.join(each for _, each in changes)}</{element.partition(' ')[0]}>{closing}"


def _changes(shape: Shape, tracks: ShapeTracks, clock: Clock) -> Iterator[Change]:
    if tracks.color:
        role, alphas = "stroke" if shape.stroke else "fill", mapped(tracks.color, lambda rgba: rgba[3:])
        yield clock.attribute(role, mapped(tracks.color, lambda rgba: rgba[:3]), _hex)
        if any(key.value[0] < 255 for key in alphas):
            yield clock.attribute(f"{role}-opacity", alphas, lambda alpha: text(alpha[0] / 255, 3))
    if tracks.width:
        yield clock.attribute("stroke-width", tracks.width, lambda width: text(max(0, width[0]), 1))
    if tracks.nodes and isinstance(shape.geometry, Path):
        yield clock.attribute("d", tracks.nodes, partial(_path_data, shape.geometry.verbs))
    if tracks.trim_start or tracks.trim_end:
        yield from _dashes(length_of(shape), tracks.trim_start or constant(0), tracks.trim_end or constant(1), clock)


def _hex(rgb: Value) -> str:
    return f"#{packed_color(rgb):06x}"


def _path_data(verbs: bytes, nodes: Value) -> str:
    """Every keyframe has the same commands, or browsers would jump between them."""
    points, row = np.rint(nodes).astype(np.int64).reshape(-1, 2), 0
    pen = start = np.zeros(2, np.int64)
    pieces = []
    for previous, verb in pairwise([CLOSE, *verbs]):
        taken, row = points[row : row + POINT_COUNTS[verb]], row + POINT_COUNTS[verb]
        letter = " " if verb == previous and verb not in (MOVE, CLOSE) else _LETTERS[verb]
        pieces.append(letter + " ".join(map(str, (taken - pen).ravel().tolist())))
        pen = start if verb == CLOSE else taken[-1]
        start = pen if verb == MOVE else start
    return "".join(pieces).replace(" -", "-")


def _dashes(length: float, start: Track, end: Track, clock: Clock) -> Iterator[Change]:
    """One dash. The path states its true length, which viewers that ignore `pathLength` go by as well."""
    units = max(1, math.ceil(length))
    if both := zipped(start, end):
        shares = mapped(both, lambda ends: (ends[1] - ends[0],))
    else:
        shares = sampled(lambda t: (value_at(end, t)[0] - value_at(start, t)[0],), [start, end], _TRIM_TOLERANCE)
    yield f' pathLength="{units}"', ""
    yield clock.attribute("stroke-dasharray", shares, lambda dash: f"{text(max(0, dash[0]) * units, 1)} {2 * units}")
    if any(key.value[0] for key in start):
        yield clock.attribute("stroke-dashoffset", start, lambda share: text(-share[0] * units, 1))
    # A dash of no length would still have its caps.
    yield clock.loop.switch("opacity", ("0", "1"), _while_above_zero(shares, clock))


def _while_above_zero(track: Track, clock: Clock) -> list[Times]:
    keys = between(track, clock.first, clock.last)
    spans: list[Times] = []
    for start, end in pairwise(sorted({clock.first, *(key.t for key in keys), clock.last})):
        if value_at(keys, (start + end) / 2)[0] > 0:
            opens = clock.seconds(start) if start > clock.first else Fraction(0)
            if value_at(keys, start)[0] <= 0:
                opens = clock.seconds(start) + min(_INSTANT_S, (clock.seconds(end) - clock.seconds(start)) / 2)
            elif spans and spans[-1][1] == opens:
                opens = spans.pop()[0]
            spans.append((opens, clock.seconds(end) if end < clock.last else clock.loop.length))
    return spans
