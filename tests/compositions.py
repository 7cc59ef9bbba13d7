"""Compositions that use everything that the model has, and clips that show them."""

from fractions import Fraction
from itertools import count

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.model import (
    HOLD,
    LINEAR,
    Composition,
    Keyframe,
    Pose,
    Rig,
    ShapeTracks,
    Span,
    Sprite,
    constant,
)
from inkreel.actors.lib.composition.playing import drawing_at
from inkreel.actors.lib.drawing.clip import Clip, Showing
from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Shape, Stop
from inkreel.schemas.reels import Shot

SIZE, RATE, TICKS = (320, 240), Fraction(10), 6
RED, BLUE, GREEN, YELLOW, INK, PAPER = 0xD02020FF, 0x2040C0FF, 0x20A060FF, 0xF0C020FF, 0x101010FF, 0xF4F0E8FF
EASE, OVERSHOOT = (0.42, 0, 0.2, 1), (0.3, -0.6, 0.5, 1.7)
ALWAYS = (Span(0, TICKS),)


def track(*keys):
    """Each key is a time, a number or a tuple of them, and perhaps an easing."""
    return tuple(Keyframe(t, tuple(np.ravel(value).tolist()), *easing) for t, value, *easing in keys)


def everything(scale=10, has_skew=True):
    grid = Grid(scale)

    def disc(centre, radius, paint):
        return Shape(grid.circle(centre, radius), paint)

    def box(centre, size, paint):
        return Shape(grid.rectangle(centre, size), paint)

    def blob(bulge):
        pen = grid.pen().move((230, 150)).cubic((260, 150 - bulge), (290, 150), (290, 180)).line((240 - bulge / 2, 200))
        return pen.close().move((255, 165)).line((255, 180)).line((270 + bulge / 8, 175)).close().path()

    ramp = grid.linear((20, 20), (70, 50), [Stop(0, RED), Stop(1, YELLOW)])
    turning = Pose((45, 35), x=track((0, 0, EASE), (5, 60)), rotation=track((-1, 0, OVERSHOOT), (7, 120)))
    bouncing = Pose(
        (150, 40),
        x=track((0, 0), (6, 50)),
        y=track((1, 0, EASE), (3, 30, HOLD), (4, -10, OVERSHOOT), (5.5, 20)),
        scale=track((0, (1, 1), EASE), (5, (1.8, 0.6))),
    )
    slanting = Pose((270, 50), rotation=constant(10), skew=track((0, -30, EASE), (5, 35)) * has_skew)
    curve = grid.pen().move((20, 210)).cubic((50, 150), (90, 250), (120, 200)).line((150, 220)).path()
    drawn = ShapeTracks(0, trim_start=track((2, 0, EASE), (6, 0.5)), trim_end=track((1.2, 0, LINEAR), (4, 1)))
    ring = ShapeTracks(1, width=track((0, 3 * scale), (5, 9 * scale)), trim_end=track((0, 0.3, EASE), (5, 1)))
    tinted = track((0, (208, 32, 32, 255)), (3, (32, 64, 192, 255), HOLD), (4, (32, 160, 96, 140)))
    morphing = ShapeTracks(0, tinted, track((0, blob(0).coordinates, EASE), (5, blob(48).coordinates)))
    badge = [box((0, 0), (30, 30), GREEN), disc((10, 10), 12, INK)]
    sprites = (
        Sprite(None, [box(np.divide(SIZE, 2), SIZE, PAPER)], (Span(0, 2), Span(3, TICKS))),
        Sprite("card", [box((45, 35), (50, 30), ramp)], ALWAYS, turning),
        Sprite(None, [disc((150, 40), 16, BLUE)], (Span(1, TICKS),), bouncing),
        Sprite("slant", [box((270, 50), (36, 50), GREEN)], ALWAYS, slanting),
        Sprite("weaver", [disc((50, 120), 22, RED)], (Span(0, 3, 0), Span(3, TICKS, 2)), rig=1),
        Sprite("post", [box((75, 120), (30, 60), YELLOW)], (Span(0, TICKS, 1),)),
        Sprite("follower", [disc((100, 135), 10, INK)], (Span(0, TICKS, 3),), rig=0),
        Sprite("badge", badge, ALWAYS, Pose(x=constant(190), y=constant(110)), track((0, 1, EASE), (5, 0.2))),
        Sprite("badge", badge, (Span(0, 2), Span(4, TICKS)), Pose(x=track((0, 250), (6, 330)), y=constant(105))),
        Sprite(
            "pen",
            [Shape(curve, INK, grid.stroke(7)), Shape(grid.circle((185, 195), 20), BLUE, grid.stroke(3, "butt"))],
            ALWAYS,
            shape_tracks=(drawn, ring),
        ),
        Sprite("blob", [Shape(blob(0), RED)], (Span(0, 2, 0), Span(2, TICKS, 4)), shape_tracks=(morphing,)),
        *(Sprite(None, [disc((20 + 9 * t, 170), 4 + t, GREEN)], (Span(t, t + 1, 5),)) for t in range(TICKS)),
    )
    sprites = tuple(replace(sprite, shapes=tuple(sprite.shapes)) for sprite in sprites)
    rigs = (
        Rig("pan", Pose(x=track((0, 0, EASE), (6, 30)))),
        Rig("zoom", Pose((50, 110), scale=track((0, (1, 1)), (6, (1.4, 1.4)))), parent=0),
    )
    return Composition(width=SIZE[0], height=SIZE[1], scale=scale, duration=TICKS, sprites=sprites, rigs=rigs)


def looped(composition, duration):
    return replace(composition, duration=duration, period=composition.duration)


def animation_of(*stretches, plays=0):
    """Each is a composition, or a list of drawings for a flipbook. The clip's own frames are what those show."""
    drawings, shots, compositions, names = [], [], {}, map(str, count())
    for stretch in stretches:
        if isinstance(stretch, Composition):
            shots.append(Shot(len(drawings), len(drawings) + stretch.duration, name := next(names)))
            compositions[name] = stretch
            stretch = [drawing_at(stretch, t) for t in range(stretch.duration)]
        drawings += stretch
    frames = [Showing((str(at),), at / RATE, (at + 1) / RATE) for at in range(len(drawings))]
    return Animation(Clip(frames, lambda name: drawings[int(name)], plays=plays), shots, compositions.__getitem__)
