"""Keeps noise from making a clip's still areas shimmer, and keeps what the frames of a scene share."""

from typing import NamedTuple

import msgspec
import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.media.geometry import Blocks, all_blocks, size_of
from inkreel.actors.lib.tracing.dither.removing import DitherRemover
from inkreel.actors.lib.tracing.look import Look, look_of
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.temporal.blocks import copy_blocks, find_stale, rows_of
from inkreel.actors.lib.tracing.temporal.scene_colors import SceneColors
from inkreel.actors.lib.tracing.tones import premultiplied
from inkreel.actors.lib.tracing.transparency import without_hidden_colors
from inkreel.schemas.settings import Tracing

# No channel of a steadied pixel is ever further than this from the current source frame.
HOLD_LEVELS = 12
ART_HOLD_LEVELS, CLEAN_HOLD_LEVELS = 10, 4  # the same for artwork, with and without compression noise

# How far a block's mean may lag. A whole block that is off shows sooner than single pixels do, most of all in artwork.
_BLOCK_DRIFT_LEVELS, _ART_BLOCK_DRIFT_LEVELS = 4.5, 1.5
_FRAME_DRIFT_SHARE = 2 / 3  # of that; how far the whole frame's mean may lag
_CUT_SHARE = 0.9  # if so many of the blocks are renewed, the scene has cut, and the rest are renewed too


class Bounds(NamedTuple):
    """How far held pixels may lag behind the source."""

    pixel_levels: int
    mean_levels: float  # of a block


class _Saved(msgspec.Struct):
    """What a `Steadier` carries from one frame to the next."""

    shape: tuple[int, int, int]
    held: memoryview
    scene: Scene
    color_error: float

    @staticmethod
    def unpack(saved: bytes | memoryview) -> "_Saved":
        return msgspec.msgpack.decode(saved, type=_Saved)

    @property
    def pixels(self) -> Array:
        return np.frombuffer(self.held, np.uint8).reshape(self.shape)


class Steadier:
    """Holds pixels until one of them, or the mean of their block, has moved too far; then renews the whole block.

    Renewing single pixels would leave trails, and would stir a slowly drifting area anew in every frame.
    """

    def __init__(self, settings: Tracing, compressed: bool = False) -> None:
        """`compressed` video has ringing that comes and goes at its edges, however clean it looks."""
        self.settings, self._compressed = settings, compressed
        self.changed = True
        self.renewed = all_blocks((0, 0))
        self._drifts: Array = np.empty(0, np.int32)
        self._distrusted: Blocks | bool = False
        self._checked = Bounds(0, 0.0)  # the bounds that the held blocks are known to be within
        self._colors = SceneColors(settings)
        self._dither = DitherRemover(settings)
        self._held: Array = np.empty((0, 0, 4), np.uint8)
        self._coming: Array | None = None
        self._scene = Scene(Look(photographic=False, noisy=False))

    @classmethod
    def between(
        cls, settings: Tracing, compressed: bool, opening: bytes | memoryview, closing: bytes | memoryview
    ) -> "Steadier":
        """For a window of a clip. It begins in one `saved` state, and heads for another. Either may be empty.

        A block that is renewed takes the closing state's pixels, wherever those are near enough. So an area that has
        come to rest is already as the next window will begin, and nothing stirs between the two.
        """
        steadier = cls(settings, compressed)
        if opening:
            state = _Saved.unpack(opening)
            steadier._hold(state.pixels)
            steadier._scene = state.scene
            steadier._colors.resume(state.scene.colors, state.color_error)
        if closing:
            state = _Saved.unpack(closing)
            steadier._coming = state.pixels
            steadier._colors.expect(state.scene.colors)
        return steadier

    def saved(self) -> bytes:
        return msgspec.msgpack.encode(
            _Saved(self._held.shape, self._held.data.cast("B"), self._scene, self._colors.error)
        )

    def step(self, pixels: Array, touched: Blocks | None = None) -> tuple[Array, bytes]:
        """Returns the pixels to trace, and their packed `Scene`. The next step overwrites the array.

        Only opaque video comes with `touched`. Outside those blocks, the pixels are those of the step before.
        """
        if touched is None:
            pixels = self._dither.step(without_hidden_colors(pixels))
        first = pixels.shape != self._held.shape
        if first:
            self._hold(pixels)
        else:
            self._renew(pixels, touched)
        self.changed = bool(self.renewed.any())
        if self.changed:
            visible = premultiplied(self._held) if touched is None else packed_view(self._held)
            look = look_of(visible, None if first else self._scene.look)
            look = self._dither.judged(look)
            self._scene = Scene(look, self._colors.step(self._held, look, cut=bool(self.renewed.all())))
        return self._held, msgspec.msgpack.encode(self._scene)

    def distrust(self, blocks: Blocks) -> None:
        """Has these blocks checked in the next step, because the caller has changed their held pixels."""
        self._distrusted = blocks

    @property
    def bounds(self) -> Bounds:
        look = self._scene.look
        art_bound = ART_HOLD_LEVELS if look.noisy or self._compressed else CLEAN_HOLD_LEVELS
        bound = HOLD_LEVELS if look.photographic else art_bound
        drift = _BLOCK_DRIFT_LEVELS if look.photographic else _ART_BLOCK_DRIFT_LEVELS
        return Bounds(0 if self.settings.preset == "pixel" else bound, drift)

    def _hold(self, pixels: Array) -> None:
        self._held, self.renewed = pixels.copy(), all_blocks(size_of(pixels))
        self._drifts, self._distrusted = np.zeros((*self.renewed.shape, 4), np.int32), False

    def _renew(self, pixels: Array, touched: Blocks | None) -> None:
        bounds, source, held = self.bounds, rows_of(pixels), rows_of(self._held, writeable=True)
        if touched is None or bounds != self._checked:
            touched = all_blocks(size_of(pixels))
        stale = touched | self._distrusted
        most_lag = _FRAME_DRIFT_SHARE * bounds.mean_levels
        lag = self._find_stale(source, rows_of(self._held), stale, bounds) / (pixels.size // 4)
        # In a fade or at a cut, blocks that were renewed at different times would show as a chequer.
        if lag > most_lag or np.count_nonzero(stale) >= _CUT_SHARE * stale.size:
            self._drifts[:], stale[:] = 0, True
        copy_blocks(source, held, stale)
        if self._coming is not None:
            unlike, coming = stale.copy(), rows_of(self._coming)
            self._find_stale(source, coming, unlike, bounds._replace(mean_levels=most_lag))
            copy_blocks(coming, held, stale & ~unlike)
        self.renewed, self._checked, self._distrusted = stale, bounds, False

    def _find_stale(self, source: Array, held: Array, suspects: Blocks, bounds: Bounds) -> int:
        scratch = np.empty(source.shape[1], np.int16), np.empty(source.shape[1], np.uint8)
        return find_stale(source, held, suspects, *bounds, scratch, self._drifts)
