"""The pool's work that can be computed on any machine: tracing, finding motion, and rendering a frame.

A handler reads its input from the workspace and puts its output there. In between, `compute` needs no disk.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.pool.frames import FrameToTrace
from inkreel.actors.pool.parking import Parking
from inkreel.actors.pool.pictures import FrameToRender
from inkreel.actors.pool.stretches import Consignment, Reached, Stretch
from inkreel.actors.pool.windows import NO_MOTION, Evidence, WindowToSearch, motion_algorithm
from inkreel.actors.worker.handlers import Handler, built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_of
from inkreel.eventlog.store import Store
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import packed
from inkreel.schemas.reels import Cel

if TYPE_CHECKING:
    from inkreel.actors.lib.composition.model import Composition
    from inkreel.actors.pool.runs import Recall

Data = bytes | memoryview

_PARKING = Parking()


class Venue(NamedTuple):
    """What differs between a host's own tracer and a worker elsewhere. None of it changes a drawing."""

    check: Callable[[], None]
    parking: Parking
    turn_s: float  # after which a stretch stops
    recall: "Recall" = lambda key: None
    progress: Callable[[int], None] = lambda done: None


def handlers(computed: Callable[[Work, Data], Data]) -> list[Handler]:
    """`computed` gives what `compute` makes of a unit's input, wherever it has that run."""

    @built_in("trace-frame")
    def trace_frame(work: Work, frame: FrameToTrace) -> str:
        _require(frame.algorithm, ALGORITHM)
        if digest := work.store.recall(frame.key):
            return digest
        digest = work.store.draft(computed(work, work.buffers.read(frame.pixels)))
        work.store.remember(frame.key, digest)
        return digest

    @built_in("trace-window")
    def trace_window(work: Work, stretch: Stretch) -> Reached:
        _require(stretch.algorithm, ALGORITHM)
        traced = msgspec.msgpack.decode(computed(work, work.buffers.read(stretch.window)), type=Consignment)
        digests = list(map(work.store.draft, traced.drawings))
        for key, place in traced.keys.items():
            work.store.remember(key, digests[place])
        cels = [Cel.of([digests[place] for place in layers], t, duration) for t, duration, layers in traced.cels]
        return Reached(cels, traced.end, traced.costs)

    @built_in("find-motion")
    def find_motion(work: Work, window: WindowToSearch) -> str | None:
        """Each result is remembered, so a task that is paused or interrupted goes on from its unfinished windows."""
        _require(window.algorithm, motion_algorithm())
        if not (digest := work.store.recall(key := digest_of(packed(window)))):
            digest = work.store.put(_composition_for(work, window, computed))
            work.store.remember(key, digest)
        return None if digest == digest_of(NO_MOTION) else digest

    @built_in("render-frame")
    def render_frame(work: Work, frame: FrameToRender) -> Buffer:
        return work.buffers.write(frame.owner, computed(work, work.store.read(frame.drawing)))

    return [trace_frame, trace_window, find_motion, render_frame]


def computed_here(work: Work, data: Data) -> Data:
    venue = Venue(work.check, _PARKING, limits.TURN_S, partial(_recalled, work.store), work.progress)
    return compute(work.job.kind, work.job.args, data, venue)


def compute(kind: str, args: bytes, data: Data, venue: Venue) -> Data:
    if kind == "trace-frame":
        return _traced(msgspec.msgpack.decode(args, type=FrameToTrace), data, venue.check)
    if kind == "trace-window":
        return _followed(msgspec.msgpack.decode(args, type=Stretch), data, venue)
    if kind == "find-motion":
        return _searched(msgspec.msgpack.decode(args, type=WindowToSearch), data, venue)
    return _rendered(msgspec.msgpack.decode(args, type=FrameToRender), data)


def _require(asked: str, own: str) -> None:
    if asked != own:
        message = f"A tracer has algorithm {own}, and was asked for {asked}."
        raise InkreelError("algorithm_mismatch", message, "Run `ops stop`, then retry.")


def _composition_for(work: Work, window: WindowToSearch, computed: Callable[[Work, Data], Data]) -> Data:
    from inkreel.actors.lib.media.source import Source

    sampling, read = window.trace.sampling, work.store.read
    with Source(work.store.path(window.trace.source), work.check, threaded=False) as source:
        span = source.span(sampling)
        if span is None or (excerpt := source.excerpt(span, sampling, work.check)) is None:  # it can't travel
            from inkreel.actors.pool.searching import searched

            return searched(window, source.frames(sampling, work.check), read, work.check, work.progress)
    drawings = {digest: read(digest) for digest in {layer for cel in window.cels for layer in cel.layers}}
    return computed(work, packed(Evidence(memoryview(excerpt.pack()), drawings)))


def _recalled(store: Store, key: str) -> bytes | None:
    digest = store.recall(key)
    return store.read(digest) if digest else None


def _traced(frame: FrameToTrace, rows: Data, check: Callable[[], None]) -> Data:
    import numpy as np

    from inkreel.actors.lib.drawing.stored import pack
    from inkreel.actors.lib.tracing.pipeline import trace

    pixels = np.frombuffer(rows, np.uint8).reshape(frame.height, frame.width, 4)
    return pack(trace(pixels, frame.tracing, frame.palette, check))


def _followed(stretch: Stretch, content: Data, venue: Venue) -> Data:
    """A stretch may come without its window's content. If no run is parked for it, the result is empty."""
    from inkreel.actors.pool.runs import Run

    if (run := venue.parking.take(stretch)) is None:
        if not content:
            return b""
        run = Run(stretch, content)
    consignment = run.follow(stretch, venue.turn_s, venue.check, venue.recall)
    if not run.is_over:
        venue.parking.leave(run)
    return msgspec.msgpack.encode(consignment)


def _searched(window: WindowToSearch, data: Data, venue: Venue) -> Data:
    from inkreel.actors.lib.media.excerpt import Excerpt
    from inkreel.actors.pool.searching import searched

    evidence = msgspec.msgpack.decode(data, type=Evidence)
    frames = Excerpt.unpack(evidence.excerpt).frames(venue.check)
    return searched(window, frames, evidence.drawings.__getitem__, venue.check, venue.progress)


def _rendered(frame: FrameToRender, drawing: Data) -> Data:
    from inkreel.actors.lib.composition.playing import render_at
    from inkreel.actors.lib.drawing.raster import render
    from inkreel.actors.lib.drawing.stored import unpack

    if frame.tick is not None:
        return render_at(_composition(bytes(drawing)), frame.tick, (frame.width, frame.height), frame.background).data
    return render(unpack(bytes(drawing)), (frame.width, frame.height), frame.background).data


@lru_cache(1)
def _composition(stored: bytes) -> "Composition":
    """All the frames of a shot are rendered from one."""
    from inkreel.actors.lib.composition.stored import unpack

    return unpack(stored)
