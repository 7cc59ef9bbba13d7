"""MP4, WebM and GIF: the pool renders each drawing at the size asked for, and this thread encodes."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, count, groupby
from pathlib import Path
from typing import BinaryIO

import numpy as np

from inkreel.actors.lib.composition.animation import Moment
from inkreel.actors.lib.drawing.clip import Clip, Key, flattened
from inkreel.actors.lib.media.encode import Shown, write_video
from inkreel.actors.lib.media.geometry import Pixels, Size, scaled
from inkreel.actors.lib.media.gif import write_gif
from inkreel.actors.outputs.reel import OpenReel
from inkreel.actors.pool.pictures import FrameToRender, from_pool
from inkreel.actors.worker.work import Part
from inkreel.schemas.settings import OutputSettings

WHITE, CLEAR = 0xFFFFFFFF, 0
STILL_S = Fraction(1)


def rendered_size(traced: Size, writing: OutputSettings) -> Size:
    width, height = scaled(traced, writing.longer_side(traced))
    return (width + width % 2, height + height % 2) if writing.format == "mp4" else (width, height)


def write_rendered(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> None:
    size, path = rendered_size((source.reel.width, source.reel.height), writing), Path(file.name)
    source.work.require(4 * size[0] * size[1], stream=source.is_clip)
    moments = source.animation.moments(source.rate)
    frames = _rendered(source, moments, size, WHITE if writing.format == "mp4" else CLEAR)
    if writing.format == "gif":
        write_gif(path, frames, size, source.work.check, source.plays)
        return
    first = next(frames)
    # A bundle of 0.2.0 does not say that line art is transparent.
    has_alpha = writing.format == "webm" and (source.has_alpha or bool(first.pixels[..., 3].min() < 128))
    frames = chain([first], frames)
    rate = source.rate or (len(moments) / (source.clip.duration or STILL_S)).limit_denominator(1001)
    with source.sound() as sound:
        write_video(
            path, writing.format, frames, size=size, rate=max(rate, Fraction(1)), has_alpha=has_alpha, sound=sound
        )


def _rendered(source: OpenReel, moments: list[Moment], size: Size, background: int) -> Iterator[Shown]:
    """A drawing that stays for several frames is rendered once. Patches are small, and are painted over it here."""
    work = source.work
    wanted = (
        FrameToRender(name, *size, background, work.generation, tick) for (name, tick), _ in groupby(moments, _base)
    )
    pictures = from_pool(work, (Part("render-frame", frame, 4 * size[0] * size[1]) for frame in wanted))
    done = count()
    for _, run in groupby(moments, _base):
        base = np.frombuffer(next(pictures), np.uint8).reshape(size[1], size[0], 4)
        for patches, showings in groupby(run, lambda moment: () if moment.shot else moment.key[1:]):
            pixels = _patched(base, source.clip, patches) if patches else base
            for moment in showings:
                work.progress(next(done), len(moments))
                yield Shown(pixels, moment.start, moment.end or STILL_S)


def _base(moment: Moment) -> tuple[str, float | None]:
    """What the pool renders: a composition at a tick, or a backdrop."""
    return (moment.shot.composition, moment.tick) if moment.shot else (moment.key[0], None)


def _patched(backdrop: Pixels, clip: Clip, patches: Key) -> Pixels:
    from inkreel.actors.lib.drawing.raster import render_over  # loads Numba

    return render_over(backdrop, flattened(map(clip.patch, patches)))
