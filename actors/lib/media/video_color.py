"""From a video frame's own matrix, range, transfer and primaries to sRGB."""

from typing import cast

from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, Colorspace, ColorTrc, Interpolation, VideoReformatter

from inkreel.actors.lib.media.geometry import Pixels, Size

# Without the last two, the scaler darkens everything by about two levels.
ACCURATE = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
WIDE_GAMUT = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
UNTAGGED = (2, 3)  # the matrix codes "unspecified" and "reserved"
HD_LINES = 720


class Converter:
    """Keeps a scaler for each size, because setting one up for HDR takes a second."""

    def __init__(self) -> None:
        self._scalers: dict[Size, VideoReformatter] = {}

    def __call__(self, frame: VideoFrame, size: Size) -> Pixels:
        matrix = None
        if frame.colorspace in UNTAGGED:
            matrix = Colorspace.ITU709 if frame.height >= HD_LINES else Colorspace.ITU601
        is_mapped = frame.color_trc in HDR or frame.color_primaries in WIDE_GAMUT
        converted = self._scalers.setdefault(size, VideoReformatter()).reformat(
            frame,
            *size,
            "rgba",
            src_colorspace=matrix,
            interpolation=ACCURATE,
            dst_color_trc=ColorTrc.BT709 if is_mapped else None,
            dst_color_primaries=ColorPrimaries.BT709 if is_mapped else None,
        )
        return cast(Pixels, converted.to_ndarray())
