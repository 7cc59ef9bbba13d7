"""The usual kind of video, 8-bit 4:2:0, to RGBA. Only the blocks that changed are converted.

The scaler's accurate conversion gives the same colours within a level, and takes longer than decoding.
"""

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, Interpolation

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i32, inlined, kernel, u32, u64
from inkreel.actors.lib.media.geometry import BLOCK_PX, Blocks, Pixels, Size, all_blocks

Planes = tuple[Array, Array, Array]
Weights = tuple[float, ...]
Taps = tuple[float, float, float, float]

_HALO = 2  # chroma samples that the filter reaches to either side
_CHROMA_BLOCK = BLOCK_PX // 2
_STRIDE = 4  # blocks that are converted together, to fill the processor's vectors
# The scaler's bicubic filter for the even and the odd pixel of a sample. They reach back two samples and one.
_CENTRED = (-0.028125, 0.240625, 0.871875, -0.084375), (-0.084375, 0.871875, 0.240625, -0.028125)
_COSITED = (0.0, 0.0, 1.0, 0.0), (-0.075, 0.575, 0.575, -0.075)
MIDDLE = f32(128)


def weights_of(frame: VideoFrame, red: float, blue: float) -> Weights:
    """`red` and `blue` are their shares of luma."""
    is_full_range = frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")
    black, luma, chroma = (0, 1.0, 1.0) if is_full_range else (16, 255 / 219, 255 / 224)
    to_red, to_blue, green = 2 * chroma * (1 - red), 2 * chroma * (1 - blue), 1 - red - blue
    return tuple(map(f32, (luma, 0.5 - black * luma, to_red, to_red * red / green, to_blue * blue / green, to_blue)))


def from_full_chroma(frame: VideoFrame, weights: Weights) -> Pixels:
    pixels = np.empty((frame.height, frame.width, 4), np.uint8)
    _convert_full(planes_of(frame), weights, pixels.view(np.uint32)[..., 0])
    return pixels


class Changes:
    def __init__(self, size: Size) -> None:
        self._size = size
        self._last: Planes | None = None

    def since_last(self, planes: Planes) -> Blocks:
        """The blocks whose luma, or whose chroma with its halo, differs from that of the call before."""
        changed = all_blocks(self._size)
        if self._last is not None:
            _find_changes(planes, self._last, self._size[0], np.empty(BLOCK_PX * changed.shape[1], np.uint8), changed)
        self._last = planes
        return changed


class PlaneConverter:
    """For frames of one even size and one colour space."""

    def __init__(self, like: VideoFrame, weights: Weights) -> None:
        self._size: Size = like.width, like.height
        self._weights, self._changes = weights, Changes(self._size)
        sitings = (_COSITED if cosited else _CENTRED for cosited in is_cosited(like))
        self._taps = tuple((f32(a), f32(b), f32(c), f32(d)) for siting in sitings for a, b, c, d in siting)
        self._pixels = self._blank()
        self._room = np.empty((2, like.width // 2 + 2 * _HALO), np.float32)

    def whole(self, frame: VideoFrame) -> Pixels:
        return self._convert(planes_of(frame), all_blocks(self._size), self._blank())

    def following(self, frame: VideoFrame) -> tuple[Pixels, Blocks]:
        """Its pixels, which the next call overwrites, and the blocks in which they may differ from the last."""
        changed = self._changes.since_last(planes := planes_of(frame))
        return self._convert(planes, changed, self._pixels), changed

    def _blank(self) -> Pixels:
        return np.empty((self._size[1], self._size[0], 4), np.uint8)

    def _convert(self, planes: Planes, wanted: Blocks, pixels: Pixels) -> Pixels:
        pairs = pixels.reshape(len(pixels), -1).view(np.uint64)
        luma = planes[0].view(np.uint16)
        _convert_blocks(luma, planes[1], planes[2], self._taps, self._weights, wanted, self._room, pairs)
        return pixels


def planes_of(frame: VideoFrame) -> Planes:
    """With the padding at the end of each row."""
    y, u, v = (
        np.frombuffer(memoryview(plane).toreadonly(), np.uint8).reshape(plane.height, -1) for plane in frame.planes
    )
    return y, u, v


def is_cosited(frame: VideoFrame) -> tuple[bool, bool]:
    """Across, and down. PyAV doesn't say where a frame's chroma is sited, so the scaler is shown one lone sample."""
    probe = frame.reformat(18 if frame.width == 16 else 16, 16, interpolation=Interpolation.POINT, threads=1)
    chroma = np.frombuffer(memoryview(probe.planes[1]), np.uint8).reshape(8, -1)
    chroma[:], chroma[4, 4] = 0, 255
    spread = planes_of(probe.reformat(format=probe.format.name.replace("420", "444"), threads=1))[1]
    return bool(spread[8, 9] < 0.75 * spread[8, 8]), bool(spread[9, 8] < 0.75 * spread[8, 8])


@inlined
def _level(value: float) -> int:
    return u32(min(i32(255), max(i32(0), i32(value))))


@inlined
def pixel_of(y: float, u: float, v: float, weights: Weights) -> int:
    gain, lift, v_red, v_green, u_green, u_blue = weights
    luma = y * gain + lift
    green = _level(luma - u_green * u - v_green * v)
    return u32(_level(luma + v_red * v) | green << 8 | _level(luma + u_blue * u) << 16 | 255 << 24)


@kernel
def _convert_full(planes: Planes, weights: Weights, packed: Array) -> None:
    for row in range(len(packed)):
        y, u, v, out = planes[0][row], planes[1][row], planes[2][row], packed[row]
        for x in range(len(out)):
            out[x] = pixel_of(f32(y[x]), f32(u[x]) - MIDDLE, f32(v[x]) - MIDDLE, weights)


@inlined
def _filtered(a: float, b: float, c: float, d: float, taps: Taps) -> float:
    return (f32(a) * taps[0] + f32(b) * taps[1]) + (f32(c) * taps[2] + f32(d) * taps[3])


@inlined
def _chroma_row(plane: Array, y: int, left: int, right: int, width: int, taps: Taps, out: Array) -> None:
    """The samples from `left` to `right` with their halo, at the height of the pixels in row `y`."""
    first, last = (y + 1) // 2 - _HALO, len(plane) - 1
    a, b = plane[max(first, 0)], plane[max(first + 1, 0)]
    c, d = plane[min(first + 2, last)], plane[min(first + 3, last)]
    for i in range(right - left):
        x = u64(left + i)
        out[i + _HALO] = _filtered(a[x], b[x], c[x], d[x], taps) - MIDDLE
    for i in (0, 1, right - left + 2, right - left + 3):
        x = u64(min(max(left + i - _HALO, 0), width - 1))
        out[u64(i)] = _filtered(a[x], b[x], c[x], d[x], taps) - MIDDLE


@inlined
def _pixel_row(luma: Array, u: Array, v: Array, even: Taps, odd: Taps, weights: Weights, pairs: Array) -> None:
    for x in range(len(pairs)):
        first_u = _filtered(u[x], u[x + 1], u[x + 2], u[x + 3], even)
        first_v = _filtered(v[x], v[x + 1], v[x + 2], v[x + 3], even)
        second_u = _filtered(u[x + 1], u[x + 2], u[x + 3], u[x + 4], odd)
        second_v = _filtered(v[x + 1], v[x + 2], v[x + 3], v[x + 4], odd)
        first = pixel_of(f32(i32(luma[x] & 255)), first_u, first_v, weights)
        pairs[x] = u64(first) | u64(pixel_of(f32(i32(luma[x] >> 8)), second_u, second_v, weights)) << u64(32)


@kernel
def _convert_blocks(
    luma: Array, u: Array, v: Array, taps: tuple[Taps, ...], weights: Weights, wanted: Blocks, room: Array, pairs: Array
) -> None:
    """`luma` and `pairs` hold two pixels an item, so that they have the columns of the chroma."""
    height, width = pairs.shape
    for band in range(len(wanted)):
        block = 0
        while block < wanted.shape[1]:
            first = block
            while block < wanted.shape[1] and wanted[band, block]:
                block += _STRIDE
            left, right = first * _CHROMA_BLOCK, min(block * _CHROMA_BLOCK, width)
            for y in range(band * BLOCK_PX, min((band + 1) * BLOCK_PX, height) if block > first else 0):
                _chroma_row(u, y, left, right, width, taps[2 + y % 2], room[0])
                _chroma_row(v, y, left, right, width, taps[2 + y % 2], room[1])
                _pixel_row(luma[y][left:], room[0], room[1], taps[0], taps[1], weights, pairs[y][left:right])
            block += 1


@helper
def _add_changes(plane: Array, before: Array, top: int, bottom: int, changes: Array) -> None:
    for y in range(max(top, 0), min(bottom, len(plane))):
        row, old = plane[y], before[y]
        for x in range(len(changes)):
            changes[x] |= row[x] ^ old[x]


@helper
def _clear(changes: Array) -> None:
    for x in range(len(changes)):
        changes[x] = 0


@kernel
def _find_changes(planes: Planes, before: Planes, width: int, changes: Array, changed: Blocks) -> None:
    words, columns = changes.view(np.uint64), changed.shape[1]
    for band in range(len(changed)):
        _clear(changes)
        _add_changes(planes[0], before[0], band * BLOCK_PX, (band + 1) * BLOCK_PX, changes[:width])
        for block in range(columns):
            changed[band, block] = words[2 * block] | words[2 * block + 1] != 0
        _clear(changes)
        top, bottom = band * _CHROMA_BLOCK - _HALO, (band + 1) * _CHROMA_BLOCK + _HALO
        _add_changes(planes[1], before[1], top, bottom, changes[: (width + 1) // 2])
        _add_changes(planes[2], before[2], top, bottom, changes[: (width + 1) // 2])
        for block in range(columns):
            beside = words[max(block - 1, 0)] >> u64(64 - 8 * _HALO) | words[block + 1] << u64(64 - 8 * _HALO)
            changed[band, block] |= words[block] | beside != 0
