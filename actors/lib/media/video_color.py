"""From a video frame's own matrix, range, transfer and primaries to sRGB."""

from functools import partial
from typing import cast

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter
from PIL import Image

from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.actors.lib.media.tone import srgb_table
from inkreel.actors.lib.media.video_planes import PlaneConverter, Weights, from_full_chroma, weights_of
from inkreel.actors.lib.media.video_scaling import ScalingConverter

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
        self._planar: PlaneConverter | ScalingConverter | None = None

    def __call__(self, frame: VideoFrame, size: Size) -> Pixels:
        if planar := self.planar(frame, size):
            return planar.whole(frame)
        assumed = Colorspace.ITU709 if _matrix(frame) == BT709 else Colorspace.ITU601
        space = assumed if frame.colorspace in UNTAGGED else None
        converted = self._scaler.reformat(frame, *size, "rgba", src_colorspace=space, interpolation=ACCURATE)
        pixels = cast(Pixels, converted.to_ndarray())
        # The scaler can map HDR too, but takes seconds to set up and clips the highlights.
        if table := srgb_table(frame.color_primaries, frame.color_trc):
            return np.array(Image.fromarray(pixels).filter(table))
        return pixels

    def planar(self, frame: VideoFrame, size: Size) -> PlaneConverter | ScalingConverter | None:
        """For a frame of the usual kind. Frames of one kind and size in a row get the same converter."""
        name, colors = frame.format.name, (frame.color_primaries, frame.color_trc)
        if (kind := (name, frame.width, frame.height, size, frame.colorspace, frame.color_range, colors)) != self._kind:
            self._kind, self._planar = kind, None
            if name in FULL_CHROMA and _matrix(frame) in RED_AND_BLUE and not srgb_table(*colors):
                weights = weights_of(frame, *RED_AND_BLUE[_matrix(frame)])
                if size == (frame.width, frame.height) and not (size[0] | size[1]) & 1:
                    self._planar = PlaneConverter(frame, weights)
                else:
                    self._planar = ScalingConverter(frame, size, weights, partial(_scaled, self._scaler, size, weights))
        return self._planar


def _scaled(scaler: VideoReformatter, size: Size, weights: Weights, frame: VideoFrame) -> Pixels:
    """The scaler's accurate way to RGB takes longer than decoding. It resamples quickly, so it does just that."""
    full = scaler.reformat(frame, *size, FULL_CHROMA[frame.format.name], interpolation=Interpolation.BICUBIC, threads=1)
    return from_full_chroma(full, weights)


def _matrix(frame: VideoFrame) -> int:
    if frame.colorspace in UNTAGGED:
        return BT709 if frame.height >= HD_LINES else BT601
    return frame.colorspace
