"""Frames into a looping GIF with one palette, so that colours hold still and only what changes is stored."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.filter import Graph
from av.video.frame import VideoFrame

from inkreel.actors.lib.drawing.spool import Spool
from inkreel.actors.lib.media.encode import Shown
from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.actors.lib.media.reader import Check

TICK = Fraction(1, 100)
SHORTEST_DELAY, LONGEST_DELAY = 2, 0xFFFF  # in ticks; browsers stretch a shorter one to ten
PALETTE_SIZE = (16, 16)


def write_gif(path: Path, frames: Iterable[Shown], size: Size, check: Check) -> None:
    """The palette needs every frame, so they wait on disk for a second pass."""
    with Spool(path.parent) as spool:
        counter, ticks = Graph(), [0]
        counter.link_nodes(_source(counter, size), counter.add("palettegen"), counter.add("buffersink")).configure()
        for pixels, end in _on_ticks(frames):
            spool.add(zlib.compress(pixels.data, 1))
            counter.vpush(_frame(pixels, ticks[-1]))
            with suppress(BlockingIOError):
                counter.vpull()  # nothing comes yet, but asking makes the filter take the frame
            ticks.append(end)
        counter.vpush(None)
        stored = (np.frombuffer(zlib.decompress(spool[index]), np.uint8) for index in range(len(spool)))
        pictures = (_frame(flat.reshape(size[1], size[0], 4), t) for flat, t in zip(stored, ticks, strict=False))
        with av.open(f"file:{path}", "w", format="gif") as output:
            stream = output.add_stream("gif", width=size[0], height=size[1], pix_fmt="pal8", time_base=TICK)
            for picture, (start, end) in zip(_indexed(pictures, counter.vpull(), size), pairwise(ticks), strict=True):
                check()
                for packet in stream.encode(picture):
                    packet.duration = min(LONGEST_DELAY, end - start)
                    output.mux(packet)


def _on_ticks(frames: Iterable[Shown]) -> Iterator[tuple[Pixels, int]]:
    """Each picture with the tick at which it ends. Above 50 frames a second some have to go."""
    start = 0
    for frame, following in pairwise(chain(frames, [None])):
        assert frame
        end = round(frame.end / TICK)
        if following is None:
            yield frame.pixels, max(end, start + SHORTEST_DELAY)
        elif following.pixels is not frame.pixels and end >= start + SHORTEST_DELAY:
            yield frame.pixels, end
            start = end


def _indexed(pictures: Iterable[VideoFrame], palette: VideoFrame, size: Size) -> Iterator[VideoFrame]:
    graph = Graph()
    sources = _source(graph, size), _source(graph, PALETTE_SIZE, palette.format.name)
    # Dithering would speckle flat colour.
    mapper, sink = graph.add("paletteuse", dither="none", diff_mode="rectangle"), graph.add("buffersink")
    for index, source in enumerate(sources):
        source.link_to(mapper, 0, index)
    mapper.link_to(sink)
    graph.configure()
    palette.pts = 0
    sources[1].push(palette)
    sources[1].push(None)
    for picture in chain(pictures, [None]):
        sources[0].push(picture)
        with suppress(BlockingIOError, EOFError):
            while True:
                yield cast(VideoFrame, sink.pull())


def _source(graph: Graph, size: Size, pixel_format: str = "rgba") -> av.filter.context.FilterContext:
    return graph.add("buffer", video_size=f"{size[0]}x{size[1]}", pix_fmt=pixel_format, time_base=str(TICK))


def _frame(pixels: Pixels, tick: int) -> VideoFrame:
    frame = VideoFrame.from_ndarray(pixels, "rgba")
    frame.pts, frame.time_base = tick, TICK
    return frame
