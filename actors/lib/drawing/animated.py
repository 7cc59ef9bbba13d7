"""A clip as one SVG that plays by itself, without script."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from inkreel.actors.lib.drawing import svg
from inkreel.actors.lib.drawing.clip import Clip


def animated_svg(clip: Clip, width: str | None = None) -> Iterator[bytes]:
    """The file, piece by piece. A clip in which nothing changes gives a still SVG."""
    if clip.is_still:
        yield svg.write_svg(clip.poster, width)
        return
    from inkreel.actors.lib.drawing.layers import layers  # loads Numba

    yield svg.opening_tag(clip.poster, width)
    markup = svg.markup_for(clip.poster, repr(list(clip.holds())).encode())  # a key is a digest of its drawing
    for changes, shapes in layers(clip, may_return=True):
        elements = markup.elements(shapes)
        if changes != (Fraction(0), clip.duration):
            # The attribute is what a viewer without animation goes by: it shows the first frame.
            hidden = ' display="none"' if changes[0] else ""
            elements = f"<g{hidden}>{_animation(changes, clip.duration, clip.plays)}".encode() + elements + b"</g>"
        yield markup.definitions() + elements
    yield svg.CLOSING_TAG


@lru_cache(maxsize=1024)
def _animation(changes: tuple[Fraction, ...], duration: Fraction, plays: int) -> str:
    """Every layer runs on the same loop and rounds its times alike, so one appears just as another vanishes."""
    steps = {Fraction(0): "none"} | {t: "none" if index % 2 else "inline" for index, t in enumerate(changes)}
    steps.pop(duration, None)
    digits = len(str(math.ceil(duration * 1000)))
    times = ";".join(f".{int(t / duration * 10**digits):0{digits}}".rstrip("0").rstrip(".") or "0" for t in steps)
    seconds = f"{int(duration * 10**6) / 10**6:.6f}".rstrip("0").rstrip(".")
    repeat = f'repeatCount="{plays}" fill="freeze"' if plays else 'repeatCount="indefinite"'
    return (
        f'<animate attributeName="display" values="{";".join(steps.values())}" keyTimes="{times}" '
        f'calcMode="discrete" dur="{seconds}s" {repeat}/>'
    )
