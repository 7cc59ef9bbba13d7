"""Finds a reel's motion, window by window on the pool, when an animation is first written from it."""

from fractions import Fraction

from msgspec.structs import replace

from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.outputs.motion_windows import FEWEST_FRAMES, windows_of
from inkreel.actors.pool.windows import WindowToSearch, motion_algorithm
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas.reels import Reel, Shot

_USUAL_TOLERANCE = 1.0


def shots_of(work: Work, reel: Reel, tolerance: float | None) -> tuple[Shot, ...]:
    """It may start the unit again, so call it before any other work."""
    if len(reel.cels) < FEWEST_FRAMES or reel.trace.sampling.at or reel.trace.sampling.scenes:
        return ()

    def read(digest: str) -> bytes:
        work.check()
        return work.store.read(digest)

    tolerance = tolerance or _USUAL_TOLERANCE
    if not (windows := list(windows_of(reel, read))):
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


def _search_of(reel: Reel, window: range, tolerance: float) -> WindowToSearch:
    cels, origin = reel.cels[window.start : window.stop], Fraction(reel.source_t)
    start, end = origin + Fraction(cels[0].t), origin + Fraction(cels[-1].t) + Fraction(cels[-1].duration)
    sampling = reel.trace.sampling
    sampling = replace(sampling, start=str(start), end=str(end), count=sampling.count and len(cels))
    return WindowToSearch(replace(reel.trace, sampling=sampling), cels, tolerance, motion_algorithm(), window.start)
