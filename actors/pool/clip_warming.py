"""Loads the kernels that clips need, so that whichever clip comes first does all the compiling."""

from functools import cache

import numpy as np
from av.video.frame import VideoFrame

from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.media.video_color import Converter
from inkreel.actors.lib.tracing.temporal.patch_matching import Backdrop
from inkreel.actors.lib.tracing.temporal.sequence import Sequence
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas.settings import Tracing

_SIDE_PX = 320  # enough for a patch to pay


@cache
def warm_up() -> None:
    converters = (Converter(), _SIDE_PX), (Converter(), _SIDE_PX - 1)
    sequence = Sequence(Steadier(Tracing()))
    planes = np.full((_SIDE_PX * 3 // 2, _SIDE_PX), 128, np.uint8)
    planes[:64, ::8] = 0
    for change in (np.s_[:0], np.s_[200, 200], np.s_[100:200]):  # a first frame, a patch, and a new backdrop
        planes[change] = 0
        frame = VideoFrame.from_ndarray(planes.copy(), "yuv420p")
        same, scaled = (convert.planar(frame, (side, side)) for convert, side in converters)
        assert same is not None and scaled is not None
        sequence.step(*same.following(frame))
        scaled.following(frame)
    drawing = Drawing(2, 2, 1, (Shape(Path.box(0, 0, 2, 2), 0xFF),))
    Backdrop(drawing).matched(drawing, np.ones((1, 2)), np.ones((1, 2)))
