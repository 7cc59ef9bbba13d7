"""The sequential stage of a clip: keeps noise from making still areas shimmer, and keeps the palette."""

import msgspec
import numpy as np

from inkreel.actors.lib.jit.compiled import Array, u32
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.media.geometry import Blocks, all_blocks, size_of
from inkreel.actors.lib.tracing.look import Look, look_of
from inkreel.actors.lib.tracing.paint.palette import choose_colors, nearest
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.temporal.blocks import renew, rows_of
from inkreel.actors.lib.tracing.tones import tones_of
from inkreel.schemas import limits
from inkreel.schemas.settings import Tracing

# No channel of a steadied pixel is ever further than this from the current source frame.
HOLD_LEVELS = 12
ART_HOLD_LEVELS, CLEAN_HOLD_LEVELS = 10, 4  # the same for artwork, with and without compression noise

_BLOCK_DRIFT, _ART_BLOCK_DRIFT = 4.5, 1.5  # how far a block's mean may lag, in levels
_FRAME_DRIFT = 2 / 3  # how far the frame's may, as a share of that
_CUT_SHARE = 0.9  # of the blocks
_PALETTE_SAMPLES = 16_000
_USUAL_COLORS = {"cut": limits.CUT_COLORS}


class Steadier:
    """Holds pixels until one of them, or the mean of their block, has moved too far; then renews the whole block.

    Renewing single pixels would leave trails, and would stir a slowly drifting area anew in every frame.
    """

    def __init__(self, settings: Tracing, compressed: bool = False) -> None:
        """`compressed` video has ringing that comes and goes at its edges, however clean it looks."""
        self._compressed = compressed
        self.changed = True
        self.renewed = all_blocks((0, 0))
        self._drifts: Array = np.empty(0, np.int32)
        self._distrusted: Blocks | bool = False
        self._checked = 0, 0.0  # the bounds that the held blocks are known to be within
        self._color_count = None if settings.palette else settings.colors or _USUAL_COLORS.get(settings.preset)
        self._exact = settings.preset == "pixel"
        self._held: Array = np.empty((0, 0, 4), np.uint8)
        self._palette = Scene(Look(photographic=False, noisy=False))
        self._palette_error = 0.0

    def step(self, pixels: Array, touched: Blocks | None = None) -> tuple[Array, bytes]:
        """The pixels and palette to trace. The next step overwrites the array.

        Outside `touched`, the pixels are those of the step before.
        """
        first = pixels.shape != self._held.shape
        if first:
            self._held, self.renewed = pixels.copy(), all_blocks(size_of(pixels))
            self._drifts, self._distrusted = np.zeros((*self.renewed.shape, 4), np.int32), False
        else:
            self._renew(pixels, touched)
        self.changed = bool(self.renewed.any())
        if self.changed:
            look = look_of(packed_view(self._held), None if first else self._palette.look)
            self._palette = Scene(look, self._colors(cut=bool(self.renewed.all())))
        return self._held, msgspec.msgpack.encode(self._palette)

    def distrust(self, blocks: Blocks) -> None:
        """The caller has changed these held blocks, within the bounds."""
        self._distrusted = blocks

    @property
    def bounds(self) -> tuple[int, float]:
        """How far a pixel may lag, and how far a block's mean."""
        look = self._palette.look
        art_bound = ART_HOLD_LEVELS if look.noisy or self._compressed else CLEAN_HOLD_LEVELS
        bound = HOLD_LEVELS if look.photographic else art_bound
        return 0 if self._exact else bound, _BLOCK_DRIFT if look.photographic else _ART_BLOCK_DRIFT

    def _renew(self, pixels: Array, touched: Blocks | None) -> None:
        (bound, drift), source = self.bounds, rows_of(pixels)
        if touched is None or self.bounds != self._checked:
            touched = all_blocks(size_of(pixels))
        stale = touched | self._distrusted
        room = np.empty(source.shape[1], np.int16), np.empty(source.shape[1], np.uint8)
        lag = renew(source, rows_of(self._held, writeable=True), stale, bound, drift, room, self._drifts)
        # In a fade or at a cut, blocks that were renewed at different times would show as a chequer.
        if lag > _FRAME_DRIFT * drift * (pixels.size // 4) or np.count_nonzero(stale) >= _CUT_SHARE * stale.size:
            self._held[:], self._drifts[:], stale[:] = pixels, 0, True
        self.renewed, self._checked, self._distrusted = stale, (bound, drift), False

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
