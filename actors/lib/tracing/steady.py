"""The sequential stage of a clip: keeps noise from making still areas shimmer, and keeps the palette."""

import msgspec
import numpy as np
from blake3 import blake3

from inkreel.actors.lib.tracing.color import packed_view, tones_of
from inkreel.actors.lib.tracing.compiled import Array, helper, kernel, u32
from inkreel.actors.lib.tracing.palette import choose_colors, nearest
from inkreel.actors.lib.tracing.style import Look, look_of
from inkreel.schemas import limits
from inkreel.schemas.settings import Tracing

# No channel of a steadied pixel is ever further than this from the current source frame.
HOLD_LEVELS = 12
ART_HOLD_LEVELS, CLEAN_HOLD_LEVELS = 10, 4  # the same for artwork, with and without compression noise

_BLOCK_PX = 16
_BLOCK_DRIFT, _ART_BLOCK_DRIFT = 4.5, 1.5  # how far a block's mean may lag, in levels
_FRAME_DRIFT = 2 / 3  # how far the frame's may, as a share of that
_CUT_SHARE = 0.9  # of the blocks
_PALETTE_SAMPLES = 16_000
_USUAL_COLORS = {"cut": limits.CUT_COLORS}


class Palette(msgspec.Struct, frozen=True, array_like=True):
    """What the frames of a scene share."""

    look: Look
    colors: tuple[int, ...] = ()  # chosen only when the settings limit their number

    @staticmethod
    def unpack(packed: bytes) -> "Palette":
        return msgspec.msgpack.decode(packed, type=Palette)


class Steadier:
    """Holds pixels until one of them, or the mean of their block, has moved too far; then renews the whole block.

    Renewing single pixels would leave trails, and would stir a slowly drifting area anew in every frame.
    """

    def __init__(self, settings: Tracing) -> None:
        self.changed = True
        self._color_count = None if settings.palette else settings.colors or _USUAL_COLORS.get(settings.preset)
        self._exact = settings.preset == "pixel"
        self._held: Array = np.empty((0, 0, 4), np.uint8)
        self._palette = Palette(Look(photographic=False, noisy=False))
        self._palette_error = 0.0

    def step(self, pixels: Array) -> tuple[Array, bytes]:
        """The pixels and palette to trace. The next step overwrites the array."""
        first = pixels.shape != self._held.shape
        if first:
            self._held, share = pixels.copy(), 1.0
        else:
            share = self._renew(pixels)
        self.changed = share > 0
        if self.changed:
            look = look_of(packed_view(self._held), None if first else self._palette.look)
            self._palette = Palette(look, self._colors(cut=share >= _CUT_SHARE))
        return self._held, msgspec.msgpack.encode(self._palette)

    def digest(self) -> bytes:
        hasher = blake3(msgspec.msgpack.encode((self._held.shape, self._palette, self._palette_error)))
        return hasher.update(self._held.data.cast("B") if self._held.size else b"").digest()

    def _renew(self, pixels: Array) -> float:
        height, width = pixels.shape[:2]
        look, source = self._palette.look, np.ascontiguousarray(pixels).reshape(height, -1)
        source.flags.writeable = False
        bound = HOLD_LEVELS if look.photographic else ART_HOLD_LEVELS if look.noisy else CLEAN_HOLD_LEVELS
        bound = 0 if self._exact else bound
        drift = _BLOCK_DRIFT if look.photographic else _ART_BLOCK_DRIFT
        stale = np.zeros((-(-height // _BLOCK_PX), -(-width // _BLOCK_PX)), bool)
        room = np.empty(4 * width, np.int16), np.empty(4 * width, np.uint8), np.zeros(4, np.int64)
        return _hold(source, self._held.reshape(height, -1), bound, drift, *room, stale) / stale.size

    def _colors(self, cut: bool) -> tuple[int, ...]:
        """The last frame's, while they fit this one about as well as the one that they were chosen for."""
        kept = self._palette.colors
        if self._color_count is None:
            return kept
        colors, weights = _sample(self._held)
        error = _mean_error(colors, weights, np.array(kept, np.uint32))
        if not cut and self._palette_error / 2 - 1 <= error <= self._palette_error * 1.25 + 1:
            return kept
        fresh = choose_colors(colors, weights, self._color_count)
        fresh_error = _mean_error(colors, weights, fresh)
        better = fresh_error < 0.85 * error
        self._palette_error = fresh_error if better else error
        return tuple(fresh.tolist()) if better else kept


def _sample(pixels: Array) -> tuple[Array, Array]:
    """Colours and weights. A pixel unlike the next one along the diagonal is probably a blend, and counts little."""
    stride = int((pixels.shape[0] * pixels.shape[1] / _PALETTE_SAMPLES) ** 0.5) + 1
    rows, columns = (np.arange(0, side, stride) for side in pixels.shape[:2])
    here, beside = pixels[rows][:, columns], pixels[np.maximum(rows - 1, 0)][:, np.maximum(columns - 1, 0)]
    flat = np.abs(here.astype(np.int16) - beside).max(axis=2) < 12
    colors = np.ascontiguousarray(here).view(">u4").astype(np.uint32).reshape(-1)
    return np.where(colors & 255 < 3, u32(0), colors), np.where(flat, 1.0, 0.05).reshape(-1)


def _mean_error(colors: Array, weights: Array, palette: Array) -> float:
    errors = nearest(tones_of(colors), tones_of(np.append(palette, u32(0))))[1]
    return int(np.rint(errors * weights).astype(np.int64).sum()) / len(errors)


@helper
def _compare(source: Array, held: Array, sums: Array, peaks: Array) -> None:
    for i in range(len(source)):
        sums[i] += np.int16(source[i]) - np.int16(held[i])
        peaks[i] = max(peaks[i], np.uint8(max(source[i], held[i]) - min(source[i], held[i])))


@helper
def _is_stale(sums: Array, peaks: Array, bound: int, most_drift: float, totals: Array) -> bool:
    """Of one block. A block that is kept adds its drift to `totals`."""
    peak = np.uint8(0)
    for i in range(len(peaks)):
        peak = max(peak, peaks[i])
    if peak == 0 or peak > bound:
        return bool(peak)
    red = green = blue = alpha = 0
    for i in range(len(sums) // 4):
        red, green, blue, alpha = (
            red + sums[4 * i],
            green + sums[4 * i + 1],
            blue + sums[4 * i + 2],
            alpha + sums[4 * i + 3],
        )
    for channel, drift in enumerate((red, green, blue, alpha)):
        totals[channel] += drift
    return max(abs(red), abs(green), abs(blue), abs(alpha)) > most_drift * (len(sums) // 4)


@helper
def _copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@kernel
def _hold(
    source: Array, held: Array, bound: int, drift: float, sums: Array, peaks: Array, totals: Array, stale: Array
) -> int:
    """Returns how many blocks it renewed. The pictures are rows of bytes."""
    span, renewed = 4 * _BLOCK_PX, 0
    for band in range(len(stale)):
        top, bottom = band * _BLOCK_PX, min((band + 1) * _BLOCK_PX, len(source))
        for i in range(len(sums)):
            sums[i], peaks[i] = 0, 0
        for y in range(top, bottom):
            _compare(source[y], held[y], sums, peaks)
        for block in range(stale.shape[1]):
            left, right = block * span, (block + 1) * span
            stale[band, block] = _is_stale(sums[left:right], peaks[left:right], bound, drift * (bottom - top), totals)
            renewed += stale[band, block]
    # In a fade or at a cut, blocks that were renewed at different times would show as patches.
    fading = max(abs(totals[0]), abs(totals[1]), abs(totals[2]), abs(totals[3])) > _FRAME_DRIFT * drift * (
        source.size // 4
    )
    everything = fading or renewed >= _CUT_SHARE * stale.size
    for y in range(len(source) if renewed or everything else 0):
        first, flags = 0, stale[y // _BLOCK_PX]
        for block in range(len(flags) + 1):
            if block == len(flags) or not (everything or flags[block]):
                if block > first:
                    _copy(source[y][first * span : block * span], held[y][first * span : block * span])
                first = block + 1
    return stale.size if everything else renewed
