import numpy as np
import pytest
from msgspec.structs import replace

from inkreel.actors.lib.composition.continuing import continued
from inkreel.actors.lib.composition.model import Pose, Sprite
from inkreel.actors.lib.composition.playing import render_at
from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Shape
from tests.compositions import ALWAYS, RED, SIZE, everything, track

GRID = Grid(10)


def shot(centre, height=20, paint=RED, corner_radius=0):
    turning = Pose(centre, x=track((0, 0), (6, 30)), rotation=track((0, 0), (6, 50)))
    box = Shape(GRID.rectangle(centre, (60, height), corner_radius), paint)
    return replace(everything(), sprites=(Sprite(None, (box,), ALWAYS, turning),))


def test_an_object_that_goes_on_keeps_its_shapes_and_its_own_motion():
    earlier, later = shot((50, 50)), shot((120.3, 90), height=20.1, paint=RED + 0x01000000)
    joined = continued(earlier, later, lambda: None)
    assert joined.sprites[0].shapes == earlier.sprites[0].shapes
    assert np.abs(render_at(joined, 4, SIZE, 0xFF).astype(int) - render_at(later, 4, SIZE, 0xFF)).max() < 30


@pytest.mark.parametrize("difference", [{"height": 21}, {"paint": RED + 0x10000000}, {"corner_radius": 3}])
def test_one_that_looks_different_does_not(difference):
    later = shot((120, 90), **difference)
    assert continued(shot((50, 50)), later, lambda: None) == later
