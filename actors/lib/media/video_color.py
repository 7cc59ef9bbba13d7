"""From a video frame's own matrix, range, transfer and primaries to sRGB."""

from typing import cast

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Colorspace, Interpolation, VideoReformatter
from PIL import Image

from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.actors.lib.media.tone import srgb_table
from inkreel.actors.lib.tracing.compiled import Array, inlined, kernel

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

    def __call__(self, frame: VideoFrame, size: Size) -> Pixels:
        matrix, assumed = frame.colorspace, None
        if matrix in UNTAGGED:
            matrix, assumed = (BT709, Colorspace.ITU709) if frame.height >= HD_LINES else (BT601, Colorspace.ITU601)
        if frame.format.name in FULL_CHROMA and matrix in RED_AND_BLUE:
            pixels = self._usual(frame, size, matrix)
        else:
            converted = self._scaler.reformat(frame, *size, "rgba", src_colorspace=assumed, interpolation=ACCURATE)
            pixels = cast(Pixels, converted.to_ndarray())
        # The scaler can map HDR too, but takes seconds to set up and clips the highlights.
        if table := srgb_table(frame.color_primaries, frame.color_trc):
            return np.array(Image.fromarray(pixels).filter(table))
        return pixels

    def _usual(self, frame: VideoFrame, size: Size, matrix: int) -> Pixels:
        """The scaler's accurate way to RGB takes longer than decoding. It resamples quickly, so it does just that."""
        wanted = FULL_CHROMA[frame.format.name]
        full = self._scaler.reformat(frame, *size, wanted, interpolation=Interpolation.BICUBIC, threads=1)
        is_full_range = frame.color_range == ColorRange.JPEG or wanted == "yuvj444p"
        black, luma, chroma = (0, 1.0, 1.0) if is_full_range else (16, 255 / 219, 255 / 224)
        red, blue = RED_AND_BLUE[matrix]
        to_red, to_blue, green = 2 * chroma * (1 - red), 2 * chroma * (1 - blue), 1 - red - blue
        weights = (luma, 0.5 - black * luma, to_red, to_red * red / green, to_blue * blue / green, to_blue)
        y, u, v = (np.frombuffer(memoryview(p).toreadonly(), np.uint8).reshape(size[1], -1) for p in full.planes)
        packed = np.empty((size[1], size[0]), np.uint32)
        _to_rgba(y, u, v, np.array(weights, np.float32), packed)
        return packed.view(np.uint8).reshape(size[1], size[0], 4)


@kernel
def _to_rgba(y: Array, u: Array, v: Array, weights: Array, packed: Array) -> None:
    gain, lift, v_red, v_green, u_green, u_blue = weights[0], weights[1], weights[2], weights[3], weights[4], weights[5]
    for row in range(packed.shape[0]):
        for x in range(packed.shape[1]):
            luma = np.float32(y[row, x]) * gain + lift
            cb, cr = np.float32(u[row, x]) - np.float32(128), np.float32(v[row, x]) - np.float32(128)
            green = _level(luma - u_green * cb - v_green * cr)
            packed[row, x] = _level(luma + v_red * cr) | green << 8 | _level(luma + u_blue * cb) << 16 | 255 << 24


@inlined
def _level(value: np.float32) -> np.int32:
    return min(np.int32(255), max(np.int32(0), np.int32(value)))
