"""A composition: sprites, each stored once, and the keyframes that move them.

Time is in ticks from the composition's start. The source's frames begin on whole ticks, so in an evenly timed clip a
tick is a frame. Shapes are in grid units, as in a drawing, and poses are in pixels. Everything is frozen and hashable.

A flipbook is the plainest composition: its sprites have no tracks, and only come and go.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from inkreel.actors.lib.drawing.model import Factor, GroupName, Shape

Tick = Annotated[float, Meta(ge=-(2**40), le=2**40)]
Share = Annotated[float, Meta(ge=0, le=1)]
Index = Annotated[int, Meta(ge=0)]
Easing = tuple[Share, Factor, Share, Factor]  # as in CSS's cubic-bezier(x1, y1, x2, y2), which may overshoot
Value = tuple[Factor, ...]

LINEAR: Easing = (0.0, 0.0, 1.0, 1.0)
HOLD = None


class Keyframe(Struct, frozen=True, array_like=True, gc=False):
    t: Tick
    value: Value
    easing: Easing | None = LINEAR  # of the way to the next keyframe. With HOLD the value stays, and then jumps.


# Keyframes in rising order of time. The value rests before the first and after the last, so a single keyframe is a
# constant. A track without any leaves its property as it is.
Track = tuple[Keyframe, ...]


class Pose(Struct, frozen=True, array_like=True, gc=False):
    """Scales, skews and turns about the anchor, in that order, and then shifts by x and y."""

    anchor: tuple[Factor, Factor] = (0.0, 0.0)
    x: Track = ()
    y: Track = ()
    rotation: Track = ()  # degrees, clockwise on the screen, and not wrapped: 720 is two turns
    scale: Track = ()  # factors across and down
    skew: Track = ()  # degrees, as in SVG's skewX


class Rig(Struct, frozen=True, array_like=True, gc=False):
    """Moves a group of sprites as one, as a camera's pan does. They need not be neighbours in the paint order."""

    name: GroupName
    pose: Pose
    parent: Index | None = None  # an earlier rig, which moves this one


class ShapeTracks(Struct, frozen=True, array_like=True, gc=False):
    """How one of a sprite's shapes changes."""

    shape: Index
    color: Track = ()  # red, green, blue and alpha from 0 to 255, in the place of a flat paint
    nodes: Track = ()  # x and y of each point of its path in turn, in grid units. The path has no arcs.
    width: Track = ()  # of its stroke, in grid units
    trim_start: Track = ()  # shares of the length of a stroked path, which has one subpath
    trim_end: Track = ()  # never less than the start


class Span(Struct, frozen=True, array_like=True, gc=False):
    """A sprite shows from `start` until just before `end`. Higher levels are painted over lower ones."""

    start: Tick
    end: Tick
    level: int = 0


class Sprite(Struct, frozen=True, gc=False):
    """One object. Shapes that no motion explains are sprites too, which last for a frame or a few."""

    name: GroupName | None  # writers describe one without a name by its look, and number those that share one
    shapes: Sequence[Shape]  # in paint order
    spans: tuple[Span, ...]  # in order of time. A change of paint order is a new span at another level.
    pose: Pose = Pose()
    opacity: Track = ()  # from 0 to 1. The sprite fades as a whole, so what its own shapes cover stays hidden.
    shape_tracks: tuple[ShapeTracks, ...] = ()  # at most one for each shape
    rig: Index | None = None


class Composition(Struct, frozen=True, kw_only=True):
    """`width`, `height`, `scale` and `crisp` are those of its drawings."""

    width: int
    height: int
    scale: int
    duration: int  # ticks
    sprites: tuple[Sprite, ...]  # of those on one level, the later is painted over the earlier
    rigs: tuple[Rig, ...] = ()
    period: int | None = None  # a loop: spans and tracks cover this many ticks, which repeat until the end
    crisp: bool = False


def constant(*value: float) -> Track:
    return (Keyframe(0, value),)
