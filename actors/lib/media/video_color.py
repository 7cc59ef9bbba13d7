"""From a video frame's own matrix, range, transfer and primaries to sRGB."""

from typing import cast

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image

from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.actors.lib.media.tone import srgb_table
from inkreel.actors.lib.media.video_planes import PlaneConverter, from_full_chroma, weights_of

# Without the last two, the scaler darkens everything by about two levels.
ACCURATE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
BT709, BT470, BT601 = 1, 5, 6  # matrix codes
UNTAGGED = (2, 3)
HD_LINES = 720
RED_AND_BLUE = {BT709: (0.2126, 0.0722), BT470: (0.299, 0.114), BT601: (0.299, 0.114)}  # their shares of luma
FULL_CHROMA = {"yuv420p": "yuv444p", "yuvj420p": "yuvj444p"}


class Converter:
    def __init__(self) -> None:
        self._scaler = VideoReformatter()
        self._kind: object = None
        self._planar: PlaneConverter | None = None

    def __call__(self, frame: VideoFrame, size: Size) -> Pixels:
        matrix = _matrix(frame)
        if planar := self.planar(frame, size):
            return planar.whole(frame)
        if frame.format.name in FULL_CHROMA and matrix in RED_AND_BLUE:
            # The scaler's accurate way to RGB takes longer than decoding. It resamples quickly, so it does just that.
            wanted = FULL_CHROMA[frame.format.name]
            full = self._scaler.reformat(frame, *size, wanted, interpolation=Interpolation.BICUBIC, threads=1)
            pixels = from_full_chroma(full, weights_of(frame, *RED_AND_BLUE[matrix]))
        else:
            assumed = Colorspace.ITU709 if matrix == BT709 else Colorspace.ITU601
            space = assumed if frame.colorspace in UNTAGGED else None
            converted = self._scaler.reformat(frame, *size, "rgba", src_colorspace=space, interpolation=ACCURATE)
            pixels = cast(Pixels, converted.to_ndarray())
        # The scaler can map HDR too, but takes seconds to set up and clips the highlights.
        if table := srgb_table(frame.color_primaries, frame.color_trc):
            return np.array(Image.fromarray(pixels).filter(table))
        return pixels

    def planar(self, frame: VideoFrame, size: Size) -> PlaneConverter | None:
        """For a frame of the usual kind at its own size. Frames of one kind in a row get the same converter."""
        name, colors = frame.format.name, (frame.color_primaries, frame.color_trc)
        if (kind := (name, frame.width, frame.height, size, frame.colorspace, frame.color_range, colors)) != self._kind:
            self._kind, self._planar = kind, None
            is_even = size == (frame.width, frame.height) and not (size[0] | size[1]) & 1
            if is_even and name in FULL_CHROMA and _matrix(frame) in RED_AND_BLUE and not srgb_table(*colors):
                self._planar = PlaneConverter(frame, weights_of(frame, *RED_AND_BLUE[_matrix(frame)]))
        return self._planar


def _matrix(frame: VideoFrame) -> int:
    if frame.colorspace in UNTAGGED:
        return BT709 if frame.height >= HD_LINES else BT601
    return frame.colorspace
