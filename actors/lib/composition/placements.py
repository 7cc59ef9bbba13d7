"""Sprites in one fixed paint order, which is all that SVG and Lottie have.

A sprite that changes its level has a placement for each, and they all refer to one copy of its shapes: a symbol.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from blake3 import blake3

from inkreel.actors.lib.composition.model import Composition, Pose, Rig, Sprite
from inkreel.actors.lib.composition.stored import packed_shapes

_LONGEST_CEL_S = Fraction(1, 2)
_SYMBOL_BYTES = 400  # stored. A smaller cel is cheaper to repeat than to refer to.

Times = tuple[float, float]


class Placement(NamedTuple):
    sprite: Sprite  # its own spans don't count here
    spans: tuple[tuple[Fraction, Fraction], ...]  # in seconds from the stretch's start
    name: str | None = None  # None for shapes that only stand for a frame or a few
    symbol: bytes | None = None  # if other placements have the same shapes, changing in the same way


class Stretch(NamedTuple):
    """A shot, or the flipbook between two shots. Its times are in seconds."""

    start: Fraction
    end: Fraction
    scale: int
    placements: Iterable[Placement]  # the bottom one first
    tick: Fraction = Fraction(1)
    rigs: Sequence[Rig] = ()
    period: Fraction | None = None


class UniqueNames:
    def __init__(self) -> None:
        self._counts = Counter[str]()

    def new(self, name: str) -> str:
        """No sprite's own name has a full stop."""
        self._counts[name] += 1
        return name if self._counts[name] == 1 else f"{name}.{self._counts[name]}"


def placements_of(
    composition: Composition, tick: Fraction, shared_symbols: Container[bytes], shot: int
) -> list[Placement]:
    """The bottom one first. A tick lasts `tick` seconds, and `shot` tells the composition from others of its clip."""
    from inkreel.actors.lib.composition.naming import described  # loads Numba

    page_size = composition.width * composition.scale, composition.height * composition.scale
    levels = _levels(composition)
    counts = Counter(index for index, _ in levels)
    placements = []
    for index, spans in levels:
        sprite = composition.sprites[index]
        symbol = symbol_of(sprite)
        is_shared = counts[index] > 1 or (symbol in shared_symbols and not sprite.shape_tracks)
        if sprite.shape_tracks:
            symbol += b"%d %d" % (shot, index)
        name = None if is_cel(sprite, tick) else sprite.name or described(sprite.shapes, page_size)
        seconds = tuple((Fraction(start) * tick, Fraction(end) * tick) for start, end in _joined(spans))
        is_worth_sharing = name or len(packed_shapes(sprite.shapes)) > _SYMBOL_BYTES
        placements.append(Placement(sprite, seconds, name, symbol if is_shared and is_worth_sharing else None))
    return placements


def symbol_of(sprite: Sprite) -> bytes:
    return blake3(packed_shapes(sprite.shapes)).digest(16)


def is_cel(sprite: Sprite, tick: Fraction) -> bool:
    """Whether it is only what some frames show, and no object."""
    is_plain = not (sprite.name or sprite.opacity or sprite.shape_tracks)
    is_brief = Fraction(sum(span.end - span.start for span in sprite.spans)) * tick < _LONGEST_CEL_S
    return is_plain and is_brief and sprite.pose == Pose(sprite.pose.anchor)


def _levels(composition: Composition) -> list[tuple[int, list[Times]]]:
    """A sprite's index and its spans, for each level that it needs."""
    length = composition.period or composition.duration
    by_level: dict[tuple[int, int], list[Times]] = defaultdict(list)
    for index, sprite in enumerate(composition.sprites):
        for span in sprite.spans if sprite.shapes else ():
            if (start := max(0, span.start)) < (end := min(length, span.end)):
                by_level[span.level, index].append((start, end))
    levels: list[tuple[int, list[Times]]] = []
    latest: dict[int, int] = {}
    for (_, index), spans in sorted(by_level.items()):
        if index in latest and not any(_overlap(spans, others) for _, others in levels[latest[index] + 1 :]):
            levels[latest[index]][1].extend(spans)
        else:
            latest[index] = len(levels)
            levels.append((index, spans))
    return levels


def _overlap(spans: list[Times], others: list[Times]) -> bool:
    return any(start < other_end and other_start < end for start, end in spans for other_start, other_end in others)


def _joined(spans: Iterable[Times]) -> list[Times]:
    joined: list[Times] = []
    for start, end in sorted(spans):
        joined.append((joined.pop()[0] if joined and joined[-1][1] == start else start, end))
    return joined
