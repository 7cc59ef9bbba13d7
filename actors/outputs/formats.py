"""The table of formats that are one file. A writer fills the file, and returns what the user should be told."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, BinaryIO, Literal

from inkreel.actors.lib.drawing.animated import animated_svg
from inkreel.actors.outputs.reel import OpenReel
from inkreel.actors.outputs.stills import needs_a_page, write_still
from inkreel.schemas import limits
from inkreel.schemas.settings import Format, OutputSettings

Notes = list[str]


def write_format(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    """`file` is empty. For video it must have a path as its `name`."""
    writer = write_still if needs_a_page(source.reel, writing) else _WRITERS[writing.format]
    notes = writer(source, writing, file)
    if source.has_sound and writing.format in ("svg", "lottie", "gif"):
        notes.append("The sound was dropped: only html, mp4, webm and bundle outputs keep it.")
    if source.is_clip and writing.loop is not None and writing.format in ("lottie", "mp4", "webm"):
        notes.append(f"`loop` had no effect: {writing.format} holds no play count, so set it in the player.")
    return notes


def _svg(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    if writing.draw_on and source.clip.is_still:
        from inkreel.actors.lib.drawing.draw_on import draw_on_svg

        file.write(draw_on_svg(source.clip.poster, writing.width))
        return []
    unused = ["`draw_on` is for stills, so this clip just plays. Add `at=0` to draw one frame."] * writing.draw_on
    return unused + _write_animation(source, animated_svg(source.clip, writing.width), file)


def _html(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.drawing.player import player

    with _sound_file(source, "mp3") as mp3:
        sound_bytes = os.fstat(mp3.fileno()).st_size * 4 // 3 if mp3 else 0
        return _write_animation(source, player(source.clip, "Inkreel", mp3), file, sound_bytes)


def _lottie(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.drawing.lottie import lottie

    return _write_animation(source, lottie(source.clip, source.work.workspace.temporary), file)


def _bundle(source: OpenReel, writing: OutputSettings, file: BinaryIO) -> Notes:
    from inkreel.actors.lib.drawing.bundle import write_bundle

    with _sound_file(source, "m4a") as m4a:
        write_bundle(file, source.clip, start=source.start, has_alpha=source.has_alpha, m4a=m4a)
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


def _write_animation(source: OpenReel, pieces: Iterable[bytes], file: BinaryIO, sound_bytes: int = 0) -> Notes:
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
    "bundle": _bundle,
    "mp4": _video,
    "webm": _video,
    "gif": _video,
}
