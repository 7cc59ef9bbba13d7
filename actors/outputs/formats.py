"""The table of formats that are one file. A writer fills the file, and returns what the user should be told."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, BinaryIO, Literal

from inkreel.actors.outputs.reel import OpenReel
from inkreel.actors.outputs.stills import needs_a_page, write_still
from inkreel.schemas import limits
from inkreel.schemas.settings import LOTTIE_FORMATS, Format, OutputSettings

Notes = list[str]


def write_format(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    """`file` is empty. For video it must have a path as its `name`."""
    writer = write_still if needs_a_page(source.reel, writing) else _WRITERS[writing.format]
    notes = writer(source, writing, file)
    if source.rate and source.is_clip and not source.reel.shots:
        notes.append("`output_fps` made it no smoother: without objects that move, frames are only repeated.")
    if source.has_sound and writing.format in ("svg", *LOTTIE_FORMATS, "gif"):
        notes.append("The sound was dropped: only html, mp4, webm and bundle outputs keep it.")
    if source.is_clip and writing.loop is not None and writing.format in (*LOTTIE_FORMATS, "mp4", "webm"):
        notes.append(f"`loop` had no effect: {writing.format} holds no play count, so set it in the player.")
    return notes


def _svg(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.composition.svg.document import animated_svg  # loads Numba

    if writing.draw_on and source.clip.is_still:
        from inkreel.actors.lib.drawing.draw_on import draw_on_svg

        file.write(draw_on_svg(source.clip.poster, writing.width))
        return []
    unused = ["`draw_on` is for stills, so this clip just plays. Add `at=0` to draw one frame."] * writing.draw_on
    return unused + _write_animation(source, animated_svg(source.animation, writing.width), file)


def _html(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.composition.svg.player import player

    with _sound_file(source, "mp3") as mp3:
        sound_bytes = os.fstat(mp3.fileno()).st_size * 4 // 3 if mp3 else 0
        return _write_animation(source, player(source.animation, "Inkreel", mp3), file, sound_bytes)


def _lottie(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.composition.lottie.document import lottie

    return _write_animation(source, lottie(source.animation, source.work.workspace.temporary, source.rate), file)


def _dotlottie(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.composition.lottie.document import lottie
    from inkreel.actors.lib.composition.lottie.packages import dotlottie

    pieces = lottie(source.animation, source.work.workspace.temporary, source.rate)
    with dotlottie(file) as member:
        return _write_animation(source, pieces, member)


def _sticker(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.composition.lottie.packages import STICKER_S, sticker, sticker_timing

    file.write(sticker(source.animation))
    length, speed = sticker_timing(source.animation)
    if length < (source.animation.period or source.clip.duration):
        return [
            f"A sticker lasts {STICKER_S} s at most, so the rest was cut. Trace another part with `start` and `end`."
        ]
    return [f"A sticker lasts {STICKER_S} s at most, so it plays {float(speed):.3g} times as fast."] * (speed > 1)


def _bundle(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.composition.bundle import write_bundle

    with _sound_file(source, "m4a") as m4a:
        write_bundle(file, source.animation, start=source.start, has_alpha=source.has_alpha, m4a=m4a)
    return []


def _video(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.outputs.video import write_rendered

    write_rendered(source, writing, file)
    return []


@contextmanager
def _sound_file(source: OpenReel, kind: Literal["mp3", "m4a"]) -> Iterator[IO[bytes] | None]:
    with source.sound() as sound, TemporaryFile(dir=source.work.workspace.temporary) as file:
        if sound:
            sound.write(file, kind)
            file.seek(0)
        yield file if sound else None


def _write_animation(source: OpenReel, pieces: Iterable[bytes], file: IO[bytes], sound_bytes: int = 0) -> Notes:
    """The writers give a piece for each layer, and a browser visits every layer at every tick."""
    sizes = [file.write(piece) for piece in pieces]
    duration_s = max(1.0, float(source.clip.duration))
    smooth_bytes = min(limits.SMOOTH_ANIMATION_BYTES, limits.SMOOTH_BYTES_A_SECOND * duration_s)
    if source.clip.is_still or (sum(sizes) - sound_bytes <= smooth_bytes and len(sizes) <= limits.SMOOTH_LAYERS):
        return []
    return ["This is too heavy for a browser to play smoothly. Add `max_bytes=2MB`, or write an MP4."]


_WRITERS: dict[Format, Callable[[OpenReel, OutputSettings, BinaryIO], Notes]] = {
    "svg": _svg,
    "html": _html,
    "lottie": _lottie,
    "dotlottie": _dotlottie,
    "tgs": _sticker,
    "bundle": _bundle,
    "mp4": _video,
    "webm": _video,
    "gif": _video,
}
