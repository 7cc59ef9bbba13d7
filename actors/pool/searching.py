"""One window of a clip, from its source and its flipbook to a stored composition."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import overload

from inkreel.actors.lib.composition.stored import pack, unpack
from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.drawing.clip import Clip, Showing, common_rate
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import unpack as unpack_drawing
from inkreel.actors.lib.jit.compiled import Check
from inkreel.actors.lib.media.frames import Frame
from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.pool.windows import NO_MOTION, WindowToSearch


def searched(
    job: WindowToSearch,
    sampled: Iterable[Frame],
    read: Callable[[str], bytes],
    check: Check,
    progress: Callable[[int], None],
) -> bytes:
    """`read` gives the stored drawing of a digest. `progress` is told how many of the reel's frames are done."""
    if (frames := _artwork_frames(job, sampled)) is None:
        return NO_MOTION
    from inkreel.actors.lib.motion.analysis import find_motion  # filmed footage is spared the time that this takes

    origin = Fraction(job.cels[0].t)
    starts = [Fraction(cel.t) - origin for cel in job.cels]
    times = [*starts, starts[-1] + Fraction(job.cels[-1].duration)]
    rate = common_rate(times[1:])
    showings = [Showing(cel.layers, *span) for cel, *span in zip(job.cels, times, times[1:], strict=False)]
    drawings = _Drawings(Clip(showings, lambda digest: unpack_drawing(read(digest)), check))
    if frames[0].shape[:2] != (drawings[0].height, drawings[0].width):
        return NO_MOTION
    window = Window(frames, drawings, [int(t * rate) for t in times], rate, job.trace.tracing)
    composition = find_motion(
        window, check, job.tolerance, lambda share: progress(job.first + int(share * len(frames)))
    )
    if composition is None:
        return NO_MOTION
    unpack(stored := pack(composition))  # what can't be read back must not be remembered
    return stored


def _artwork_frames(job: WindowToSearch, sampled: Iterable[Frame]) -> list[Pixels] | None:
    """None for filmed footage, which is nearly always told from its first frame."""
    from inkreel.actors.lib.motion.footage import allows_motion, is_filmed
    from inkreel.actors.lib.tracing.dither.removing import DitherRemover

    if not allows_motion(job.trace.tracing):
        return None
    frames: list[Pixels] = []
    remover = DitherRemover(job.trace.tracing)
    for frame in sampled:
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
