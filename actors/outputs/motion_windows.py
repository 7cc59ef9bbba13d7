"""Divides a reel into the windows in which motion is searched for.

An object that outlasts its window may be stored twice, and its easing is cut in two. So a window ends at a cut if it
can, and else in a pause. The windows depend only on the clip, so the size of the pool never changes the result.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from statistics import median

from inkreel.actors.lib.drawing.clip import read_frame
from inkreel.actors.lib.drawing.stored import unpack
from inkreel.schemas import limits
from inkreel.schemas.reels import Cel, Reel

FEWEST_FRAMES = 3
_FRAMES_LOOKED_AT = 3
_THUMBNAIL_PX = 128, 128

Read = Callable[[str], bytes]


def windows_of(reel: Reel, read: Read) -> Iterator[range]:
    """Those that may show moving artwork. The others are not even decoded."""
    cels, start = reel.cels, 0
    longest = min(limits.MOTION_WINDOW_FRAMES, limits.MOTION_WINDOW_BYTES // (4 * reel.width * reel.height))
    while longest >= FEWEST_FRAMES and (left := len(cels) - start):
        end = start + left // -(-left // longest)  # as if the rest were divided evenly
        if _may_be_artwork(cels[start:end], read):
            if left > longest:
                end = _best_end(cels, range(start + longest // 2 + 1, start + longest + 1), end, read)
            yield range(start, end)
        start = end


def _may_be_artwork(cels: Sequence[Cel], read: Read) -> bool:
    if all(cel.layers == cels[0].layers for cel in cels):
        return False
    looked_at = [cels[(2 * index + 1) * len(cels) // (2 * _FRAMES_LOOKED_AT)] for index in range(_FRAMES_LOOKED_AT)]
    return median(len(unpack(read(cel.drawing)).shapes) for cel in looked_at) <= limits.MOTION_SHAPES


def _best_end(cels: Sequence[Cel], ends: range, even_end: int, read: Read) -> int:
    from inkreel.actors.lib.drawing.raster import render  # loads Numba
    from inkreel.actors.lib.motion.timing import cuts_of, thumbnail_of

    pictured = lru_cache(1)(lambda layers: thumbnail_of(render(read_frame(read, layers), _THUMBNAIL_PX)))
    first = max(0, ends.start - 2)  # a cut is told from fast motion by the steps on both sides of it
    cuts = [first + cut for cut in cuts_of([pictured(cel.layers) for cel in cels[first : ends.stop + 1]])]
    pauses = [end for end in ends if cels[end - 1].layers == cels[end].layers]
    return min([cut for cut in cuts if cut in ends] or pauses or [even_end], key=lambda end: (abs(end - even_end), end))
