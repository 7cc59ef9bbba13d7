from types import SimpleNamespace

import pytest

from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.outputs.motion_windows import windows_of
from inkreel.schemas import limits
from inkreel.schemas.reels import Cel
from tests.drawings import box, drawing_of


def windows_for(shapes_at, count):
    drawings = [pack(drawing_of(shapes_at(t))) for t in range(count)]
    cels = [Cel(str(drawings.index(each)), str(t), "1") for t, each in enumerate(drawings)]
    found = windows_of(SimpleNamespace(cels=cels, width=64, height=32), lambda name: drawings[int(name)])
    return [(window.start, window.stop) for window in found]


def sliding(t, ground=0xFFFFFFFF):
    return box(0, 0, 64, ground), box(t, 10, 8, 0xFF0000FF)


@pytest.mark.parametrize(
    ("shapes_at", "windows"),
    [
        (sliding, [(0, 16), (16, 33), (33, 50)]),
        (lambda t: sliding(t, 0xFF if 13 <= t < 32 else 0xFFFFFFFF), [(0, 13), (13, 32), (32, 50)]),
        (lambda t: sliding(t - (t >= 19)), [(0, 19), (19, 34), (34, 50)]),
        (lambda t: sliding(min(t, 30)), [(0, 16), (16, 33)]),
    ],
    ids=["even", "cuts", "pause", "still"],
)
def test_a_window_ends_at_a_cut_or_a_pause_and_a_still_one_is_left_out(shapes_at, windows, monkeypatch):
    monkeypatch.setattr(limits, "MOTION_WINDOW_FRAMES", 20)
    assert windows_for(shapes_at, 50) == windows
