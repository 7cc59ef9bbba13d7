"""Finds a reel's motion, window by window on the pool, when an animation is first written from it.

The windows depend only on the clip, so the result is the same whatever the size of the pool.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from statistics import median

from msgspec.structs import replace

from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.lib.drawing.stored import unpack
from inkreel.actors.pool.windows import WindowToSearch, motion_algorithm
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas import limits
from inkreel.schemas.reels import Cel, Reel, Shot

_USUAL_TOLERANCE = 1.0
_FEWEST_FRAMES = 3
_FRAMES_LOOKED_AT = 3


def shots_of(work: Work, reel: Reel, tolerance: float | None) -> tuple[Shot, ...]:
    """It may start the unit again, so call it before any other work."""
    if len(reel.cels) < _FEWEST_FRAMES or reel.trace.sampling.at or reel.trace.sampling.scenes:
        return ()
    tolerance = tolerance or _USUAL_TOLERANCE
    windows = [window for window in _windows(reel) if _may_be_artwork(work, reel.cels[window.start : window.stop])]
    if not windows:
        return ()
    work.require(4 * reel.width * reel.height, stream=True)
    work.store.verified(reel.trace.source, work.check)
    work.progress(windows[0].start, len(reel.cels))
    parts = (Part("find-motion", _search_of(reel, window, tolerance)) for window in windows)
    shots: list[Shot] = []
    for window, composition in zip(windows, work.map(parts, str | None), strict=True):  # type: ignore[arg-type]
        if composition:
            work.keep(composition)  # for later exports
            if shots and shots[-1].end == window.start:
                composition = _continuing(work, shots[-1].composition, composition)
            shots.append(Shot(window.start, window.stop, composition))
        work.progress(window.stop, len(reel.cels))
    return tuple(shots)


def _continuing(work: Work, earlier: str, later: str) -> str:
    from inkreel.actors.lib.composition.continuing import continued  # loads Numba

    first, second = (compositions.unpack(work.store.read(digest)) for digest in (earlier, later))
    return work.store.put(compositions.pack(continued(first, second, work.check)))


def _windows(reel: Reel) -> Iterator[range]:
    """Of equal length, and as few as the limits allow."""
    count = len(reel.cels)
    longest = min(limits.MOTION_WINDOW_FRAMES, limits.MOTION_WINDOW_BYTES // (4 * reel.width * reel.height))
    if longest >= _FEWEST_FRAMES:
        windows = -(-count // longest)
        yield from (range(*ends) for ends in pairwise(count * index // windows for index in range(windows + 1)))


def _may_be_artwork(work: Work, cels: Sequence[Cel]) -> bool:
    """A window that fails this is not even decoded."""
    if all(cel.layers == cels[0].layers for cel in cels):
        return False
    looked_at = [cels[(2 * index + 1) * len(cels) // (2 * _FRAMES_LOOKED_AT)] for index in range(_FRAMES_LOOKED_AT)]
    work.check()
    return median(len(unpack(work.store.read(cel.drawing)).shapes) for cel in looked_at) <= limits.MOTION_SHAPES


def _search_of(reel: Reel, window: range, tolerance: float) -> WindowToSearch:
    cels, origin = reel.cels[window.start : window.stop], Fraction(reel.source_t)
    start, end = origin + Fraction(cels[0].t), origin + Fraction(cels[-1].t) + Fraction(cels[-1].duration)
    sampling = reel.trace.sampling
    sampling = replace(sampling, start=str(start), end=str(end), count=sampling.count and len(cels))
    return WindowToSearch(replace(reel.trace, sampling=sampling), cels, tolerance, motion_algorithm())
