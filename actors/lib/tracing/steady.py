"""The sequential stage of a clip: keeps noise from making still areas shimmer."""

import numpy as np
from blake3 import blake3

from inkreel.actors.lib.tracing.compiled import Array, i32, kernel
from inkreel.schemas.settings import Tracing

HOLD_LEVELS = 6  # no channel of a steadied pixel is ever further than this from the source


class Steadier:
    def __init__(self, settings: Tracing) -> None:
        self.changed = True
        self._held: Array = np.empty((0, 0, 4), np.uint8)

    def step(self, pixels: Array) -> tuple[Array, bytes]:
        """The pixels and palette to trace. The next step overwrites the array."""
        if pixels.shape != self._held.shape:
            self._held, self.changed = pixels.copy(), True
        else:
            source = pixels.view(np.uint32).reshape(-1)
            source.flags.writeable = False
            self.changed = _hold(source, self._held.view(np.uint32).reshape(-1))
        return self._held, b""

    def digest(self) -> bytes:
        return blake3(self._held.tobytes()).digest()


@kernel
def _hold(source: Array, held: Array) -> bool:
    changes = 0
    for i in range(len(source)):
        moved = False
        for shift in range(0, 32, 8):
            moved |= abs(i32(source[i] >> shift & 255) - i32(held[i] >> shift & 255)) > HOLD_LEVELS
        held[i] = source[i] if moved else held[i]
        changes += moved
    return changes > 0
