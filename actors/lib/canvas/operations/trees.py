"""Plans a layered drawing of a directed graph, in which no link passes through a node.

Each node lies one level below the lowest node that leads to it. A spanning tree gives each subtree a band of its own.
A link turns only in the channels between levels, and passes levels in a corridor: an empty band beside the children
of its upper end. Places are (across, along), so that the caller chooses the direction.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

Place = tuple[float, float]

_TRACKS = (0.3, 0.7, 0.2, 0.6, 0.4)  # where in a channel the links outside the tree run. The tree's run at its middle.
_RETURN_SHARE = 0.75  # where across its nodes a link that leads back meets them, clear of the links that lead on


class Link(NamedTuple):
    id: str
    source: str
    target: str


class Route(NamedTuple):
    bends: list[Place]  # from source to target
    leads_back: bool
    is_plain: bool  # it joins neighbouring levels along the middle of their channel


class Tree:
    def __init__(self, sizes: dict[str, Place], links: Sequence[Link], gap: float, level_gap: float) -> None:
        """A cycle is opened at the first of `sizes` that it is reached from. No link may join a node to itself."""
        self._sizes, self._gap, self._level_gap = sizes, gap, level_gap
        order, self._returning = _topological_order(list(sizes), links)
        self._leaving: dict[str, list[Link]] = {node: [] for node in sizes}  # each link, at its upper end
        for link in links:
            self._leaving[self._ends(link)[0]].append(link)
        self._level = dict.fromkeys(sizes, 0)
        for node in order:
            for link in self._leaving[node]:
                lower = self._ends(link)[1]
                self._level[lower] = max(self._level[lower], self._level[node] + 1)
        self._roots = [node for node in sizes if self._level[node] == 0]
        self._branches, self._parent = self._span()
        self._centred: set[tuple[str, str]] = set()  # links into a child that lies in the middle of its parents
        self._middle = self._across()
        self._lengths = [0.0] * (max(self._level.values()) + 1)
        for node, level in self._level.items():
            self._lengths[level] = max(self._lengths[level], sizes[node][1])
        self._tops = starts(self._lengths, level_gap)
        self._tracks_taken: Counter[int] = Counter()
        self.routes = {link.id: self._route(link) for link in links}

    def centre(self, node: str) -> Place:
        level = self._level[node]
        return self._middle[node], self._tops[level] + self._lengths[level] / 2

    def fills_level(self, node: str) -> bool:
        """Whether it reaches from one channel to the next, so that no longer node stands beside it."""
        return self._sizes[node][1] == self._lengths[self._level[node]]

    def _ends(self, link: Link) -> tuple[str, str]:
        """The upper one and the lower one."""
        return (link.target, link.source) if link in self._returning else (link.source, link.target)

    def _span(self) -> tuple[dict[str | Link, list[str | Link]], dict[str, str]]:
        """Each node's children, parents first. A link among them stands for its corridor."""
        branches: dict[str | Link, list[str | Link]] = {}
        parent: dict[str, str] = {}
        queue = list(self._roots)
        for node in queue:
            children = branches[node] = []
            for link in sorted(self._leaving[node], key=self._returning.__contains__):
                lower = self._ends(link)[1]
                if self._level[lower] > self._level[node] + 1:
                    children.append(link)
                    branches[link] = []
                elif lower not in parent:
                    parent[lower] = node
                    children.append(lower)
                    queue.append(lower)
        return branches, parent

    def _across(self) -> dict[str | Link, float]:
        """The middle of each node and corridor. A node is centred in its band."""
        gap = self._gap
        band: dict[str | Link, float] = {}
        brood: dict[str | Link, float] = {}
        for node, children in reversed(self._branches.items()):
            brood[node] = sum(band[child] + gap for child in children) - gap
            band[node] = max(0 if isinstance(node, Link) else self._sizes[node][0], brood[node])
        start: dict[str | Link, float] = {}
        shift: dict[str | Link, float] = {}

        def line_up(siblings: Sequence[str | Link], first: float) -> None:
            for node, offset in zip(siblings, starts([band[node] for node in siblings], gap), strict=False):
                start[node] = first + offset
            for index, node in enumerate(siblings):
                if last := self._last_fellow_parent(siblings, index):
                    apart = start[last] + band[last] / 2 - start[node] - band[node] / 2
                    shift[node] = min(apart / 2, start[last] + band[last] - start[node] - band[node])

        line_up(self._roots, 0)
        for node, children in self._branches.items():
            line_up(children, start[node] + (band[node] - brood[node]) / 2 + shift.get(node, 0))
        return {node: start[node] + band[node] / 2 for node in self._branches}

    def _last_fellow_parent(self, siblings: Sequence[str | Link], index: int) -> str | None:
        """The last of the next siblings that lead only to this one's only child. Their bands have room for it."""
        children, last = self._branches[siblings[index]], None
        for position in range(index + 1, len(siblings) if len(children) == 1 else 0):
            fellow = siblings[position]
            if isinstance(fellow, Link) or self._branches[fellow]:
                break
            if [link.target for link in self._leaving[fellow]] != children:
                break
            self._centred.add((fellow, self._leaving[fellow][0].target))
            last = fellow
        return last

    def _route(self, link: Link) -> Route:
        upper, lower = self._ends(link)
        leads_back = link in self._returning
        is_plain = not leads_back and (self._parent.get(lower) == upper or (upper, lower) in self._centred)
        aside = _RETURN_SHARE - 0.5 if leads_back else 0
        first, last = (self._middle[node] + aside * self._sizes[node][0] for node in (upper, lower))
        along = self._track(self._level[upper], is_plain)
        bends = [(first, along)]
        if link in self._middle:
            bends.append((self._middle[link], along))
            along = self._track(self._level[lower] - 1, is_plain)
            bends.append((self._middle[link], along))
        bends.append((last, along))
        return Route(bends[::-1] if leads_back else bends, leads_back, is_plain)

    def _track(self, level: int, is_plain: bool) -> float:
        """A line along the channel below a level."""
        share = 0.5
        if not is_plain:
            share = _TRACKS[self._tracks_taken[level] % len(_TRACKS)]
            self._tracks_taken[level] += 1
        return self._tops[level] + self._lengths[level] + share * self._level_gap


def starts(sizes: Sequence[float], gap: float) -> list[float]:
    return list(accumulate((size + gap for size in sizes), initial=0.0))


def _topological_order(nodes: list[str], links: Sequence[Link]) -> tuple[list[str], set[Link]]:
    """By depth-first search. Also returns the links that close a cycle, which the order takes as reversed."""
    leaving: dict[str, list[Link]] = {node: [] for node in nodes}
    for link in links:
        leaving[link.source].append(link)
    is_open: dict[str, bool] = {}
    finished, returning = [], set()
    for first in (node for node in nodes if node not in is_open):
        is_open[first], path = True, [(first, iter(leaving[first]))]
        while path:
            node, untried = path[-1]
            if (step := next(untried, None)) is None:
                is_open[node] = False
                finished.append(path.pop()[0])
            elif step.target not in is_open:
                is_open[step.target] = True
                path.append((step.target, iter(leaving[step.target])))
            elif is_open[step.target]:
                returning.add(step)
    return finished[::-1], returning
