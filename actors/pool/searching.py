"""One window of a clip, from its source and its flipbook to a stored composition."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from typing import overload

from inkreel.actors.lib.composition.stored import pack, unpack
from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.drawing.clip import Clip, Showing, common_rate
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import unpack as unpack_drawing
from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.pool.windows import WindowToSearch, motion_algorithm
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_of
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import packed

_SEARCHING = threading.Lock()
_NO_MOTION = b"no motion"  # what is stored for a window that stays a flipbook, so that this too is remembered


@built_in("find-motion")
def search_window(work: Work, job: WindowToSearch) -> str | None:
    """Each result is remembered, so a task that is paused or interrupted goes on from its unfinished windows."""
    if job.algorithm != motion_algorithm():
        message = "A tracer finds motion with other code than the exporter expects."
        raise InkreelError("algorithm_mismatch", message, "Run `ops stop`, then retry.")
    if not (digest := work.store.recall(key := digest_of(packed(job)))):
        with _turn(work):
            digest = work.store.put(_searched(work, job))
        work.store.remember(key, digest)
    return None if digest == digest_of(_NO_MOTION) else digest


@contextmanager
def _turn(work: Work) -> Iterator[None]:
    """A cluster's stand-in runs many units at once, and must not hold many windows."""
    while not _SEARCHING.acquire(timeout=limits.PROGRESS_S):
        work.check()
    try:
        yield
    finally:
        _SEARCHING.release()


def _searched(work: Work, job: WindowToSearch) -> bytes:
    if (frames := _artwork_frames(work, job)) is None:
        return _NO_MOTION
    from inkreel.actors.lib.motion.analysis import find_motion  # filmed footage is spared the time that this takes

    origin = Fraction(job.cels[0].t)
    starts = [Fraction(cel.t) - origin for cel in job.cels]
    times = [*starts, starts[-1] + Fraction(job.cels[-1].duration)]
    rate = common_rate(times[1:])
    showings = [Showing(cel.layers, *span) for cel, *span in zip(job.cels, times, times[1:], strict=False)]
    drawings = _Drawings(Clip(showings, lambda digest: unpack_drawing(work.store.read(digest)), work.check))
    if frames[0].shape[:2] != (drawings[0].height, drawings[0].width):
        return _NO_MOTION
    window = Window(frames, drawings, [int(t * rate) for t in times], rate, job.trace.tracing)
    if (composition := find_motion(window, work.check, job.tolerance)) is None:
        return _NO_MOTION
    unpack(stored := pack(composition))  # what can't be read back must not be remembered
    return stored


def _artwork_frames(work: Work, job: WindowToSearch) -> list[Pixels] | None:
    """None for filmed footage, which is nearly always told from its first frame."""
    from inkreel.actors.lib.media.source import Source
    from inkreel.actors.lib.motion.footage import allows_motion, is_filmed
    from inkreel.actors.lib.tracing.dither.removing import DitherRemover

    if not allows_motion(job.trace.tracing):
        return None
    frames: list[Pixels] = []
    remover = DitherRemover(job.trace.tracing)
    with Source(work.store.path(job.trace.source), work.check, threaded=False) as source:
        for frame in source.frames(job.trace.sampling, work.check):
            frames.append(frames[-1] if frame.repeat else remover.step(frame.pixels))
            if len(frames) in (1, len(job.cels) // 2) and is_filmed(frames[-1]):
                return None
    return frames if len(frames) == len(job.cels) else None  # an older release may have sampled it differently


class _Drawings(Sequence[Drawing]):
    def __init__(self, clip: Clip) -> None:
        self._frames, self._load = clip.frames, lru_cache(8)(clip.load)

    def __len__(self) -> int:
        return len(self._frames)

    @overload
    def __getitem__(self, index: int) -> Drawing: ...

    @overload
    def __getitem__(self, index: slice) -> list[Drawing]: ...

    def __getitem__(self, index: int | slice) -> Drawing | list[Drawing]:
        if isinstance(index, slice):
            return [self._load(frame.key) for frame in self._frames[index]]
        return self._load(self._frames[index].key)
