"""Following shapes from frame to frame, in one paint order that is right for every frame."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter

from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.paths import Path

ELEMENT_BYTES = 300  # what Python needs for one, beside its points
ROOM = 1 << 60  # between the heights of neighbours, when they are spread out


@dataclass(slots=True, eq=False)
class Element:
    shape: Shape
    height: int  # its place in the paint order
    changes: list[int]  # the frames at which it appears and vanishes, in turn


class Lifetimes:
    def __init__(self) -> None:
        self.size_bytes = 0
        self._frame = self._repeats = 0
        self._showing: list[Element] = []
        self._elements: list[Element] = []
        self._latest: dict[Shape, Element] = {}

    def add_frame(self, shapes: Sequence[Shape]) -> None:
        """Shapes that were in the last frame keep their element if the order allows, and then those seen earlier."""
        frame = self._catch_up()
        known = [(index, element) for index, element in enumerate(map(self._latest.get, shapes)) if element]
        staying = _rising([(index, element) for index, element in known if element.changes[-1] == frame])
        for _, element in staying:
            element.changes[-1] += 1
        returning = _rising(_fitting([pair for pair in known if pair[1].changes[-1] < frame], staying))
        for _, element in returning:
            element.changes += (frame, frame + 1)
        self._showing = [element for _, element in staying + returning]
        kept: list[tuple[int, Element | None]] = [(-1, None), *sorted(staying + returning), (len(shapes), None)]
        for (after, below), (before, above) in pairwise(kept):
            if before > after + 1:
                self._insert(shapes[after + 1 : before], below, above)
        self._frame += 1

    def repeat_frame(self) -> None:
        """The last one again, at no cost for each shape."""
        self._repeats += 1

    def in_paint_order(self) -> list[Element]:
        self._catch_up()
        return sorted(self._elements, key=attrgetter("height"))

    def _catch_up(self) -> int:
        if self._repeats:
            self._frame, self._repeats = self._frame + self._repeats, 0
            for element in self._showing:
                element.changes[-1] = self._frame
        return self._frame

    def _insert(self, shapes: Sequence[Shape], below: Element | None, above: Element | None) -> None:
        places = len(shapes) + 1
        if below and above and above.height - below.height < places:
            for rank, element in enumerate(self.in_paint_order()):
                element.height = rank * ROOM
        low = below.height if below else above.height - places * ROOM if above else 0
        step = (above.height - low) // places if above else ROOM
        for place, shape in enumerate(shapes, 1):
            self._latest[shape] = element = Element(shape, low + place * step, [self._frame, self._frame + 1])
            self._elements.append(element)
            self._showing.append(element)
            self.size_bytes += ELEMENT_BYTES + (len(shape.geometry.points) if isinstance(shape.geometry, Path) else 0)


Placed = list[tuple[int, Element]]  # with each one's index in the frame


def _fitting(candidates: Placed, fixed: Placed) -> Placed:
    """Those whose height lies between the heights of the fixed elements on either side of them in the frame."""
    indices = [index for index, _ in fixed]

    def fits(at: int, height: int) -> bool:
        return (at == 0 or fixed[at - 1][1].height < height) and (at == len(fixed) or height < fixed[at][1].height)

    return [(index, element) for index, element in candidates if fits(bisect_left(indices, index), element.height)]


def _rising(placed: Placed) -> Placed:
    """A longest subsequence whose heights rise."""
    tails: list[int] = []
    lengths = []
    for _, element in placed:
        length = bisect_left(tails, element.height)
        tails[length : length + 1] = [element.height]
        lengths.append(length)
    chosen: Placed = []
    for pair, length in zip(reversed(placed), reversed(lengths), strict=True):
        if length == len(tails) - len(chosen) - 1:
            chosen.append(pair)
    return chosen[::-1]
