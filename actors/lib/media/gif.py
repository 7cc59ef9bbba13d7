"""Frames into a GIF with one palette, so that colours hold still and only what changes is stored.

FFmpeg chooses the palette and Pillow compresses each frame. What a frame stores, and what it clears afterwards, is
decided here, because that depends on the frame after it, which FFmpeg's encoder does not look at.
"""

import struct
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
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from inkreel.actors.lib.drawing.spool import Spool
from inkreel.actors.lib.media.encode import Shown
from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.actors.lib.media.reader import Check

Indices = NDArray[np.uint8]  # height × width, into the palette

TICK = Fraction(1, 100)
SHORTEST_DELAY, LONGEST_DELAY = 2, 0xFFFF  # in ticks; browsers stretch a shorter one to ten
PALETTE_SIZE = (16, 16)
CLEAR = 255  # the palette entry that FFmpeg keeps transparent
KEEP, ERASE = 1, 2  # disposal methods: what becomes of a frame's rectangle before the next frame is drawn
FULL_GLOBAL_PALETTE, TRAILER = 0xF7, b";"


def write_gif(path: Path, frames: Iterable[Shown], size: Size, check: Check, plays: int = 0) -> None:
    """The palette needs every frame, so they wait on disk for a second pass. With 0 `plays` it loops for ever."""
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
        palette = counter.vpull()
        stored = (np.frombuffer(zlib.decompress(spool[index]), np.uint8) for index in range(len(spool)))
        pictures = (_frame(flat.reshape(size[1], size[0], 4), t) for flat, t in zip(stored, ticks, strict=False))
        delays = [end - start for start, end in pairwise(ticks)]
        with path.open("wb") as file:
            file.write(_header(size, palette, plays))
            for blocks in _frame_blocks(_indexed(pictures, palette, size), delays, size):
                check()
                file.write(blocks)
            file.write(TRAILER)


def _header(size: Size, palette: VideoFrame, plays: int) -> bytes:
    header = struct.pack("<6s2H3B", b"GIF89a", *size, FULL_GLOBAL_PALETTE, CLEAR, 0)
    header += palette.to_ndarray(format="rgba")[..., :3].tobytes()
    if plays == 1:
        return header
    repeats = max(0, plays - 1)  # the block counts the plays after the first, and takes 0 for ever
    return header + struct.pack("<14s2BHB", b"!\xff\x0bNETSCAPE2.0", 3, 1, repeats, 0)


def _frame_blocks(pictures: Iterable[Indices], delays: list[int], size: Size) -> Iterator[bytes]:
    """A transparent pixel in a frame means "unchanged". Only erasing the frame before can make one clear again."""
    canvas = np.full(size[::-1], CLEAR, np.uint8)
    for number, (picture, following) in enumerate(pairwise(chain(pictures, [None]))):
        assert picture is not None
        if not number:
            first = picture
        # Some viewers draw the first frame of the next loop over the last.
        vanishing = (picture != CLEAR) & ((first if following is None else following) == CLEAR)
        changed = picture != canvas
        rows, columns = _box(changed | vanishing) if number else (slice(0, size[1]), slice(0, size[0]))
        disposal, delay = ERASE if vanishing.any() else KEEP, delays[number]
        stored = np.where(changed[rows, columns], picture[rows, columns], np.uint8(CLEAR))
        while delay >= LONGEST_DELAY + SHORTEST_DELAY:
            yield _image(stored, (columns.start, rows.start), LONGEST_DELAY, KEEP)
            delay -= LONGEST_DELAY
        yield _image(stored, (columns.start, rows.start), min(delay, LONGEST_DELAY), disposal)
        canvas[:] = picture
        if disposal == ERASE:
            canvas[rows, columns] = CLEAR


def _box(marked: NDArray[np.bool_]) -> tuple[slice, slice]:
    """The rows and columns that hold every marked pixel. A frame has at least one pixel."""
    rows, columns = np.flatnonzero(marked.any(axis=1)).tolist(), np.flatnonzero(marked.any(axis=0)).tolist()
    return (slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)) if rows else (slice(0, 1), slice(0, 1))


def _image(indices: Indices, corner: tuple[int, int], delay: int, disposal: int) -> bytes:
    options = {"duration": 10 * delay, "disposal": disposal, "transparency": CLEAR}
    pieces = GifImagePlugin.getdata(Image.fromarray(indices), corner, **options)
    blocks = b"".join(pieces)
    pieces.clear()  # Pillow's list would otherwise live until the next full garbage collection
    return blocks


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


def _indexed(pictures: Iterable[VideoFrame], palette: VideoFrame, size: Size) -> Iterator[Indices]:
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
                indices, _ = cast(VideoFrame, sink.pull()).to_ndarray()
                yield indices


def _source(graph: Graph, size: Size, pixel_format: str = "rgba") -> av.filter.context.FilterContext:
    return graph.add("buffer", video_size=f"{size[0]}x{size[1]}", pix_fmt=pixel_format, time_base=str(TICK))


def _frame(pixels: Pixels, tick: int) -> VideoFrame:
    frame = VideoFrame.from_ndarray(pixels, "rgba")
    frame.pts, frame.time_base = tick, TICK
    return frame
