"""The step that comes before tracing."""

from msgspec.structs import replace

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.dither.detection import Dither, dither_in
from inkreel.actors.lib.tracing.look import Look
from inkreel.schemas.settings import Tracing

_LINGERING_FRAMES = 12


class DitherRemover:
    """For a still, or a clip's frames in turn. Dither is taken to go on for a while, or a clip would flicker."""

    def __init__(self, settings: Tracing) -> None:
        self._is_wanted = settings.preset != "pixel"
        self._dither: Dither | None = None
        self._frames_since = 0

    def step(self, pixels: Array) -> Array:
        """Takes H×W×4 bytes of straight RGBA. Without dither, it gives back the very same array."""
        found = dither_in(pixels) if self._is_wanted else None
        self._frames_since = self._frames_since + 1 if found is None else 0
        if self._frames_since > _LINGERING_FRAMES:
            self._dither = None
        elif found is not None and (self._dither is None or found.steps.max() > self._dither.steps.max()):
            self._dither = found
        if self._dither is None:
            return pixels
        from inkreel.actors.lib.tracing.dither.smoothing import smoothed  # most tracers never need its kernel

        return smoothed(pixels, self._dither.steps)

    def judged(self, look: Look) -> Look:
        """Ordered dither leaves noise along the edges, where too few pixels are alike to average it away."""
        return replace(look, noisy=True) if self._dither and self._dither.is_ordered else look
