"""From a video frame's own matrix, range, transfer and primaries to sRGB."""

from typing import cast

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image

from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.actors.lib.media.tone import srgb_table

# Without the last two, the scaler darkens everything by about two levels.
ACCURATE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
UNTAGGED = (2, 3)  # the matrix codes "unspecified" and "reserved"
HD_LINES = 720


class Converter:
    def __init__(self) -> None:
        self._scaler = VideoReformatter()

    def __call__(self, frame: VideoFrame, size: Size) -> Pixels:
        matrix = None
        if frame.colorspace in UNTAGGED:
            matrix = Colorspace.ITU709 if frame.height >= HD_LINES else Colorspace.ITU601
        converted = self._scaler.reformat(frame, *size, "rgba", src_colorspace=matrix, interpolation=ACCURATE)
        pixels = cast(Pixels, converted.to_ndarray())
        # The scaler can map HDR too, but takes seconds to set up and clips the highlights.
        if table := srgb_table(frame.color_primaries, frame.color_trc):
            return np.array(Image.fromarray(pixels).filter(table))
        return pixels
