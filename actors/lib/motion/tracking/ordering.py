"""One paint order for the whole clip, in which a trail changes its level only where the frames leave no other way."""

import heapq
from collections import defaultdict
from collections.abc import Callable

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.figures import Stack, Trail

Stint = tuple[Trail, int]  # a trail from some moment on, for as long as it keeps its level


class Ordering:
    """Takes the frames in turn, and keeps what must lie over what as a graph without cycles."""

    def __init__(self) -> None:
        self._beneath: dict[Stint, set[Stint]] = {}
        self._current: dict[Trail, Stint] = {}
        self._stints: list[list[Stint]] = []
        self._heights: dict[Stint, list[float]] = defaultdict(list)

    def add(self, stack: Stack, coverings: Array) -> None:
        """`coverings` are rows of the places of an upper and a lower figure."""
        moment = len(self._stints)
        for figure in stack:
            if figure.trail not in self._current:
                self._begin(figure.trail, moment)
        pairs = [(stack[upper], stack[lower]) for upper, lower in coverings.tolist()]
        at = 0
        while at < len(pairs):
            upper, lower = (self._current[figure.trail] for figure in pairs[at])
            if lower in self._beneath[upper] or not self._lies_over(lower, upper):
                self._beneath[upper].add(lower)
                at += 1
                continue
            # A stint that begins now has only this frame's constraints, and those agree with each other.
            older = [figure for figure in pairs[at] if self._current[figure.trail][1] < moment]
            older = older or [figure for figure in stack if self._is_between(figure.trail, lower, upper, moment)]
            self._begin(min(older, key=lambda figure: figure.moments.area).trail, moment)
            self._drop_pairs_of(moment)
            at = 0
        self._stints.append([self._current[figure.trail] for figure in stack])
        for place, stint in enumerate(self._stints[-1]):
            self._heights[stint].append(place / len(stack))

    def levels(self, kin_of: Callable[[Trail], object]) -> list[dict[Trail, int]]:
        """By moment. Where the order is free, trails of one kin are kept together."""
        waiting = {stint: len(beneath) for stint, beneath in self._beneath.items()}
        above: dict[Stint, list[Stint]] = defaultdict(list)
        for upper, beneath in self._beneath.items():
            for lower in beneath:
                above[lower].append(upper)
        ready: list[tuple[float, Stint]] = []
        ready_by_kin: dict[object, list[tuple[float, Stint]]] = defaultdict(list)

        def release(stint: Stint) -> None:
            heights = self._heights[stint] or [0.0]
            for queue in (ready, ready_by_kin[kin_of(stint[0])]):
                heapq.heappush(queue, (sum(heights) / len(heights), stint))

        for stint in [stint for stint, count in waiting.items() if not count]:
            release(stint)
        levels: dict[Stint, int] = {}
        kin: list[tuple[float, Stint]] = []
        while ready:
            _, stint = heapq.heappop(kin or ready)
            if stint not in levels:
                levels[stint], kin = len(levels), ready_by_kin[kin_of(stint[0])]
                for upper in above[stint]:
                    waiting[upper] -= 1
                    if not waiting[upper]:
                        release(upper)
        return [{stint[0]: levels[stint] for stint in stints} for stints in self._stints]

    def _begin(self, trail: Trail, moment: int) -> None:
        self._current[trail] = trail, moment
        self._beneath[trail, moment] = set()

    def _drop_pairs_of(self, moment: int) -> None:
        """Forgets what was noted about the stints that begin now, since some of it is about one that has ended."""
        new = {stint for stint in self._current.values() if stint[1] == moment}
        for stint, beneath in self._beneath.items():
            beneath -= beneath if stint in new else new

    def _is_between(self, trail: Trail, top: Stint, bottom: Stint, moment: int) -> bool:
        stint = self._current[trail]
        return stint[1] < moment and self._lies_over(top, stint) and self._lies_over(stint, bottom)

    def _lies_over(self, upper: Stint, lower: Stint) -> bool:
        reached, frontier = {upper}, [upper]
        while frontier and lower not in reached:
            fresh = self._beneath[frontier.pop()] - reached
            reached |= fresh
            frontier += fresh
        return lower in reached
