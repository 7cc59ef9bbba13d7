"""Frames between the sequential stage and their drawings. They are committed in order."""

from collections import deque

from inkreel.actors.buffers import Buffer, Recycler
from inkreel.actors.decoder.committed import Committed
from inkreel.actors.decoder.steadied import Mark
from inkreel.actors.frames import FrameToTrace
from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas.settings import Tracing

_MAX_MARKS = 4096  # repeats of a frame that is still being traced


class InFlight:
    def __init__(self, work: Work, tracing: Tracing, committed: Committed) -> None:
        self._work, self._tracing, self._committed = work, tracing, committed
        self._buffers = Recycler(work.buffers, work.generation)
        self._marks: deque[Mark] = deque()
        self._delegated: dict[str, tuple[int, Buffer]] = {}  # by key
        self._drawings: dict[str, str] = {}  # by key

    def add(self, mark: Mark, pixels: Pixels) -> None:
        """Waits while there is no credit for another frame."""
        work = self._work
        if mark.key not in self._delegated and mark.key not in self._drawings:
            if drawing := work.store.recall(mark.key):
                self._drawings[mark.key] = drawing
            else:
                while len(self._delegated) >= work.job.window:
                    self._commit_oldest()
                self._delegate(mark, pixels)
        self._marks.append(mark)
        while self._marks and (len(self._marks) > _MAX_MARKS or self._has_drawing(self._marks[0])):
            self._commit_oldest()

    def finish(self) -> None:
        while self._marks:
            self._commit_oldest()

    def close(self) -> None:
        self._buffers.close()

    def _delegate(self, mark: Mark, pixels: Pixels) -> None:
        buffer = self._buffers.write(pixels.data)
        height, width, _ = pixels.shape
        frame = FrameToTrace(buffer, width, height, mark.palette, self._tracing, ALGORITHM, mark.key)
        self._delegated[mark.key] = self._work.delegate(Part("trace-frame", frame, buffer.size_bytes)), buffer

    def _has_drawing(self, mark: Mark) -> bool:
        return mark.key in self._drawings or self._work.has_outcome(self._delegated[mark.key][0])

    def _commit_oldest(self) -> None:
        mark = self._marks.popleft()
        if mark.key in self._delegated:
            index, buffer = self._delegated.pop(mark.key)
            self._drawings[mark.key] = self._work.collect(index, str)
            self._buffers.give_back(buffer)
        self._committed.add(mark, self._drawings[mark.key])
