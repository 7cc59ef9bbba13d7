"""A whole animated SVG. Each sprite is a named group, inside the groups of its rigs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.model import Composition, Value
from inkreel.actors.lib.composition.numbers import text
from inkreel.actors.lib.composition.placements import Placement, Stretch
from inkreel.actors.lib.composition.playing import drawing_at, posed_at, rigs_over
from inkreel.actors.lib.composition.rewriting import unrolled
from inkreel.actors.lib.composition.svg.poses import Opening, groups_of
from inkreel.actors.lib.composition.svg.shapes import elements_of
from inkreel.actors.lib.composition.svg.smil import Clock, Loop
from inkreel.actors.lib.drawing import svg
from inkreel.actors.lib.drawing.markup import Markup


def animated_svg(animation: Animation, width: str | None = None) -> Iterator[bytes]:
    """The file, piece by piece. A clip in which nothing changes gives a still SVG."""
    clip = animation.clip
    if animation.is_still:
        yield svg.write_svg(clip.poster, width)
        return
    period = animation.period
    if period and (clip.plays < 2 or clip.duration % period == 0):
        loop = Loop(period, clip.plays * clip.duration / period)
        stretches = animation.stretches(may_return=True)
    else:
        loop = Loop(clip.duration, Fraction(clip.plays))
        stretches = animation.stretches(may_return=True, rewritten=unrolled)
    yield svg.opening_tag(clip.poster, width)
    content = repr((list(clip.holds()), animation.shots))  # which names drawings and compositions by their digests
    markup = svg.markup_for(clip.poster, content.encode())
    if animation.shots and loop.allows_metronome:
        loop = replace(loop, metronome_id=markup.new_id())
        yield loop.metronome().encode()
    elements = _Elements(markup, loop)
    for stretch in stretches:
        is_finer = stretch.scale != clip.poster.scale
        yield from [f'<g transform="scale({clip.poster.scale / stretch.scale:.9g})">'.encode()] * is_finer
        yield from elements.of(stretch)
        yield from [b"</g>"] * is_finer
    yield svg.CLOSING_TAG


def still_svg(composition: Composition, t: float, width: str | None = None) -> bytes:
    """The picture at one tick."""
    drawing = drawing_at(composition, t)
    markup, elements = svg.markup_for(drawing), []
    for shapes, opacity in posed_at(composition, t):
        opening, closing = _nested((f' opacity="{text(opacity, 3)}"' * (opacity < 1), ""), [])
        elements += [opening, markup.elements(shapes), closing] if shapes else []
    return b"".join([svg.opening_tag(drawing, width), markup.definitions(), *elements, svg.CLOSING_TAG])


class _Elements:
    def __init__(self, markup: Markup, loop: Loop) -> None:
        self._markup, self._loop = markup, loop
        self._symbol_ids: dict[bytes, str] = {}

    def of(self, stretch: Stretch) -> Iterator[bytes]:
        """A piece for each placement. Neighbours in one rig share its groups."""
        ticks = float((stretch.period or stretch.end - stretch.start) / stretch.tick)
        clock = Clock(self._loop, stretch.start, stretch.tick, 0, ticks)
        yield from self._rigged(stretch.placements, 0, stretch, clock)

    def _rigged(self, placements: Iterable[Placement], depth: int, stretch: Stretch, whole: Clock) -> Iterator[bytes]:
        """A rig is written again each time that something lies between its members, but only for while those show."""

        def rig_of(placement: Placement) -> list[int]:
            return list(rigs_over(placement.sprite, stretch.rigs))[::-1][depth : depth + 1]

        for indices, run in groupby(placements, rig_of):
            if not indices:
                for placement in run:
                    shown = self._placed(placement, stretch, whole)
                    yield self._markup.definitions() + shown
                continue
            rig, members = stretch.rigs[indices[0]], list(run)
            groups = groups_of(rig.pose, stretch.scale, self._clock_of(members, stretch))
            opening, closing = _nested(self._named(rig.name), groups)
            pieces = list(self._rigged(members, depth + 1, stretch, whole))
            pieces[0] = opening + pieces[0]
            pieces[-1] += closing
            yield from pieces

    def _clock_of(self, placements: Sequence[Placement], stretch: Stretch) -> Clock:
        """From when any of them first shows until the last is gone."""
        first, last = min(each.spans[0][0] for each in placements), max(each.spans[-1][1] for each in placements)
        return Clock(self._loop, stretch.start, stretch.tick, float(first / stretch.tick), float(last / stretch.tick))

    def _placed(self, placement: Placement, stretch: Stretch, whole: Clock) -> bytes:
        sprite, spans, clock = placement.sprite, placement.spans, self._clock_of([placement], stretch)
        shown = [(stretch.start + start, stretch.start + end) for start, end in spans]
        groups = groups_of(sprite.pose, stretch.scale, clock)
        fading = clock.attribute("opacity", sprite.opacity, _share) if sprite.opacity else ("", "")
        # Firefox animates nothing that is not displayed, so a sprite would come back with a stale pose for a moment.
        if sprite.shape_tracks or any(element for _, element in (*groups, fading)):
            switch = self._loop.switch("visibility", ("hidden", "visible"), shown)
        else:
            switch = self._loop.switch("display", ("none", "inline"), shown)
        changes = [self._named(placement.name), switch, fading]
        own = "".join(attribute for attribute, _ in changes), "".join(element for _, element in changes)
        opening, closing = _nested(own, groups)
        if not placement.symbol:
            return opening + elements_of(sprite, self._markup, clock) + closing
        definition = b""
        if placement.symbol not in self._symbol_ids:
            self._symbol_ids[placement.symbol] = name = self._markup.new_id()
            whole = replace(whole, loop=replace(self._loop, metronome_id=None))  # a copy may not find the metronome
            definition = b'<defs><g id="%b">%b</g></defs>' % (name.encode(), elements_of(sprite, self._markup, whole))
        return definition + opening + f'<use href="#{self._symbol_ids[placement.symbol]}"/>'.encode() + closing

    def _named(self, name: str | None) -> Opening:
        return f' id="{self._markup.label(name)}"' if name else "", ""


def _share(value: Value) -> str:
    return text(value[0], 3)


def _nested(own: Opening, groups: Sequence[Opening]) -> tuple[bytes, bytes]:
    """The opening and closing tags. The outermost group also takes the `own` attributes and animations."""
    (attributes, elements), *inner = groups or [("", "")]
    every = [group for group in [(own[0] + attributes, own[1] + elements), *inner] if any(group)]
    return "".join(f"<g{each}>{inside}" for each, inside in every).encode(), b"</g>" * len(every)
