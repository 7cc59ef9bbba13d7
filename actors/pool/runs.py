"""One pass through a clip's window: decoding, steadying and tracing.

Each frame is steadied against those before it. A run therefore always begins at the window's first frame, and passes
those that are not its to trace. That is why the result does not depend on how a window is shared out.
"""

import time
from collections.abc import Callable
from fractions import Fraction

import msgspec

from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.lib.jit.compiled import Check
from inkreel.actors.lib.media.excerpt import Excerpt
from inkreel.actors.lib.media.frames import Frame
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.temporal.blending import Blender
from inkreel.actors.lib.tracing.temporal.layer import Layer
from inkreel.actors.lib.tracing.temporal.patch_tracing import trace_patch
from inkreel.actors.lib.tracing.temporal.sequence import Sequence
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.actors.pool.stretches import Consignment, Costs, Stretch, WindowContent
from inkreel.schemas.settings import Tracing

Recall = Callable[[str], bytes | None]  # the stored drawing that was made for a layer's key before


class Run:
    def __init__(self, stretch: Stretch, content: bytes | memoryview) -> None:
        window = msgspec.msgpack.decode(content, type=WindowContent)
        excerpt = Excerpt.unpack(window.excerpt)
        steadier = Steadier.between(stretch.tracing, stretch.is_lossy, window.opening, window.closing)
        self.window, self.reached, self._end = stretch.window, excerpt.span.start, excerpt.span.end
        self._check = _CurrentCheck()
        self._frames = excerpt.frames(self._check, reuse=True)
        self._sequence, self._blender = Sequence(steadier), Blender()
        self._layers: list[Layer] = []
        self._drawings: dict[str, bytes] = {}  # of the layers of the last frame that was traced, by key

    @property
    def is_over(self) -> bool:
        return self.reached >= self._end

    def follow(self, stretch: Stretch, turn_s: float, check: Check, recall: Recall) -> Consignment:
        """Traces at least one frame, if the stretch has any, and no further one after `turn_s`."""
        self._check.of_unit = check
        since, until, origin = map(Fraction, (stretch.since, stretch.until, stretch.origin))
        packer, costs, turn_end = _Packer(), Costs(), time.monotonic() + turn_s
        while self.reached < until and not (costs.traced and time.monotonic() > turn_end):
            began = time.thread_time()
            if (frame := self._steadied()) is None:
                break
            costs.steadied += 1
            costs.steadying_s += (steadied_at := time.thread_time()) - began
            if frame.source_t >= since:
                layers = self._traced(stretch.tracing, check, recall, packer)
                packer.add_cel(frame.source_t - origin, frame.duration, layers)
                costs.traced += 1
                costs.tracing_s += time.thread_time() - steadied_at
        return Consignment(packer.drawings, packer.cels, packer.keys, str(self.reached), costs)

    def _steadied(self) -> Frame | None:
        if (frame := next(self._frames, None)) is None:
            self.reached = self._end
            return None
        self.reached = frame.source_t + frame.duration
        if not frame.repeat:
            self._layers = self._sequence.step(frame.pixels, frame.touched)
        return frame

    def _traced(self, tracing: Tracing, check: Check, recall: Recall, packer: "_Packer") -> list[bytes]:
        known, self._drawings = self._drawings, {}
        for layer in self._layers:
            if (drawing := known.get(layer.key) or recall(layer.key)) is None:
                packer.add_traced(layer.key, drawing := _drawing_of(layer, tracing, check))
            self._drawings[layer.key] = drawing
        return self._blender.blended(self._layers, [self._drawings[layer.key] for layer in self._layers])


class _CurrentCheck:
    """A run's frames outlive the unit that began them, so they must heed whichever unit follows the run now."""

    of_unit: Check

    def __call__(self) -> None:
        self.of_unit()


class _Packer:
    """Gathers a consignment, in which each drawing stands once."""

    def __init__(self) -> None:
        self.drawings: list[memoryview] = []
        self.cels: list[tuple[str, str, list[int]]] = []
        self.keys: dict[str, int] = {}
        self._places: dict[int, int] = {}  # by the drawing's id, which holds while `drawings` refers to it

    def add_traced(self, key: str, drawing: bytes) -> None:
        self.keys[key] = self._place_of(drawing)

    def add_cel(self, t: Fraction, duration: Fraction, layers: list[bytes]) -> None:
        self.cels.append((str(t), str(duration), list(map(self._place_of, layers))))

    def _place_of(self, drawing: bytes) -> int:
        if id(drawing) not in self._places:
            self._places[id(drawing)] = len(self.drawings)
            self.drawings.append(memoryview(drawing))
        return self._places[id(drawing)]


def _drawing_of(layer: Layer, tracing: Tracing, check: Check) -> bytes:
    if place := layer.place:
        origin, size = (place.left, place.top), (place.width, place.height)
        return pack(trace_patch(layer.pixels, origin, size, tracing, layer.palette, check))
    return pack(trace(layer.pixels, tracing, layer.palette, check))
