"""Ever smaller settings for `--max-bytes`, and the search for the first that fit."""

import math
from collections.abc import Callable
from fractions import Fraction

from msgspec.structs import replace

from inkreel.schemas.jobs import Trace
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.settings import MEASURED_FORMATS, OutputSettings

LAST_RUNG = 28
DETAIL_RUNGS = 8  # down to none; size and rate begin to fall before that, since coarse shapes look worse
FULL_SIZE_RUNGS = 3
SHRINK, SMALLEST_SIDE_PX = 0.88, 32
RUNGS_A_RATE, LOWEST_RATE = 3, 2
TOLERANCE_RUNGS, LOOSENING, MOST_TOLERANCE = 3, 2, 16
USUAL_SAVING = 0.72  # of the bytes remain after a rung
CLOSE_ENOUGH, AIM, MOST_LIFTS = 0.9, 0.96, 3


def lowered(
    trace: Trace, writing: OutputSettings, media: MediaInfo, rung: int, lift: float = 0
) -> tuple[Trace, OutputSettings]:
    """Rung 0 is what the user asked for. Detail and size are those of `lift` rungs higher, which need not be whole."""
    sampling, beyond = trace.sampling, max(0, rung - lift - FULL_SIZE_RUNGS)
    width, height = sampling.crop[2:] if sampling.crop else (media.width, media.height)
    side = min(max(width, height), sampling.max_size or max(width, height))
    if beyond:
        sampling = replace(sampling, max_size=_shrunk(side, beyond))
        if isinstance(writing.size, int):
            writing = replace(writing, size=_shrunk(writing.size, beyond))
        is_sized = writing.width or writing.trim or (media.dpi and writing.has_real_size(trace.tracing))
        if writing.format in MEASURED_FORMATS and not is_sized:  # it takes the same room on a page
            writing = replace(writing, width=f"{max(1, round(width * side / max(width, height)))}px")
    if media.rate and not (sampling.count or sampling.at or sampling.scenes):
        rate = Fraction(sampling.fps or media.rate)
        # A whole divisor keeps motion even.
        if (divisor := min(1 + rung // RUNGS_A_RATE, int(rate / LOWEST_RATE))) > 1:
            sampling = replace(sampling, fps=str((rate / divisor).limit_denominator(10_000)))
    detail = trace.tracing.detail
    if rung > lift:  # rounding the user's own would cost a new trace
        detail = round(detail * max(0, 1 - (rung - lift) / DETAIL_RUNGS), 3)
    return replace(trace, sampling=sampling, tracing=replace(trace.tracing, detail=detail)), writing


def loosened(
    trace: Trace, writing: OutputSettings, media: MediaInfo, rung: int, lift: float = 0
) -> tuple[Trace, OutputSettings]:
    """The rungs for a clip of objects. Frames cost those little, so keyframes and outlines give way first."""
    usual = writing.motion_tolerance or 1
    tolerance = round(min(MOST_TOLERANCE, usual * LOOSENING ** min(rung - lift, TOLERANCE_RUNGS)), 2)
    writing = replace(writing, motion_tolerance=tolerance) if tolerance != usual else writing
    beyond = max(0, rung - TOLERANCE_RUNGS)
    steps = (LAST_RUNG * beyond) // (LAST_RUNG - TOLERANCE_RUNGS)  # so that the last rung is as low as ever
    return lowered(trace, writing, media, steps, min(lift, steps))


def _shrunk(side: int, rungs: float) -> int:
    return max(min(side, SMALLEST_SIDE_PX), round(side * SHRINK**rungs))


def first_fit(weigh: Callable[[int], int], most_bytes: int) -> int | None:
    """A rung that fits where the one above does not. Each try costs a trace, so it guesses from the sizes so far."""
    over, over_bytes = 0, weigh(0)
    if over_bytes <= most_bytes:
        return 0
    under, saving = LAST_RUNG + 1, math.log(USUAL_SAVING)
    under_bytes = None
    while under - over > 1:
        if under_bytes:
            saving = math.log(under_bytes / over_bytes) / (under - over)
        rung = min(under - 1, over + math.ceil(math.log(most_bytes / over_bytes) / saving))
        if (size_bytes := weigh(rung)) <= most_bytes:
            under, under_bytes = rung, size_bytes
        else:
            saving = min(-0.02, math.log(size_bytes / over_bytes) / (rung - over))
            over, over_bytes = rung, size_bytes
    return under if under_bytes else None


def best_lift(weigh: Callable[[float], int], rung: int, size_bytes: int, most_bytes: int) -> float:
    """Spends what the rung left of the allowance, which is nearly half where the rate has just been halved."""
    under, under_bytes = 0.0, size_bytes
    over, over_bytes, growth = float(rung), None, -math.log(USUAL_SAVING) / 2
    for _ in range(MOST_LIFTS):
        if under_bytes >= CLOSE_ENOUGH * most_bytes or under == over:
            break
        if over_bytes:
            growth = math.log(over_bytes / under_bytes) / (over - under)
        lift = min(over, under + math.log(AIM * most_bytes / under_bytes) / growth)
        if (lifted_bytes := weigh(lift)) > most_bytes:
            over, over_bytes = lift, lifted_bytes
        else:
            growth = max(0.02, math.log(lifted_bytes / under_bytes) / (lift - under))
            under, under_bytes = lift, lifted_bytes
    return under
