"""Frames between the sequential stage and their drawings. They are committed in order."""

from collections import deque

from inkreel.actors.decoder.blending import Blender
from inkreel.actors.decoder.committed import Committed
from inkreel.actors.decoder.layer import Layer
from inkreel.actors.decoder.steadied import Mark
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.pool.buffers import Buffer, Recycler
from inkreel.actors.pool.frames import FrameToTrace
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas.settings import Tracing

_MAX_MARKS = 4096  # repeats of a frame that is still being traced


class InFlight:
    def __init__(self, work: Work, tracing: Tracing, committed: Committed) -> None:
        self._work, self._tracing, self._committed = work, tracing, committed
        self._buffers = Recycler(work.buffers, work.generation, work.job.window)
        self._blender = Blender(work.store)
        self._marks: deque[Mark] = deque()
        self._delegated: dict[str, tuple[int, Buffer]] = {}  # by key, oldest first
        self._drawings: dict[str, str] = {}  # by key

    def add(self, mark: Mark, layers: list[Layer]) -> None:
        """Waits while there is no credit for another part."""
        work = self._work
        for layer in layers:
            if layer.key in self._delegated or layer.key in self._drawings:
                continue
            if drawing := work.store.recall(layer.key):
                self._drawings[layer.key] = drawing
                continue
            while len(self._delegated) >= work.job.window:
                self._collect_oldest()
            self._delegate(layer)
        self._marks.append(mark)
        self._commit_ready()
        while self._delegated and (len(self._marks) > _MAX_MARKS or self._has_oldest()):
            self._collect_oldest()

    def finish(self) -> None:
        while self._delegated:
            self._collect_oldest()

    def close(self) -> None:
        self._buffers.close()

    def _delegate(self, layer: Layer) -> None:
        buffer = self._buffers.write(layer.pixels.data)
        height, width, _ = layer.pixels.shape
        frame = FrameToTrace(buffer, width, height, layer.palette, self._tracing, ALGORITHM, layer.key, layer.place)
        self._delegated[layer.key] = self._work.delegate(Part("trace-frame", frame, buffer.size_bytes)), buffer

    def _has_oldest(self) -> bool:
        return self._work.has_outcome(next(iter(self._delegated.values()))[0])

    def _collect_oldest(self) -> None:
        index, buffer = self._delegated.pop(key := next(iter(self._delegated)))
        self._drawings[key] = self._work.collect(index, str)
        self._buffers.give_back(buffer)
        self._commit_ready()

    def _commit_ready(self) -> None:
        while self._marks and all(key in self._drawings for key in self._marks[0].keys):
            mark = self._marks.popleft()
            self._committed.add(mark, self._blender.blended([self._drawings[key] for key in mark.keys], mark.probes))
