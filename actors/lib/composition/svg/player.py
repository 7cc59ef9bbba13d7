"""A clip as one HTML page that holds its picture, its sound and its controls."""

import base64
import html
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files
from typing import IO

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.svg.document import animated_svg

BASE64_CHUNK_BYTES = 3 << 16  # a multiple of three, so that the pieces join


def player(animation: Animation, title: str, mp3: IO[bytes] | None) -> Iterator[bytes]:
    """The file, piece by piece."""
    fields: dict[str, Iterable[bytes]] = {
        "title": [html.escape(title).encode(errors="replace")],
        "duration": [b"%.6f" % float(animation.clip.duration)],
        "plays": [b"%d" % animation.clip.plays],
        "picture": animated_svg(animation),
        "audio": _audio_element(mp3) if mp3 else [],
    }
    template = files(__package__).joinpath("player.html").read_text(encoding="utf-8")
    for index, part in enumerate(re.split(r"\{\{(\w+)\}\}", template)):
        yield from fields[part] if index % 2 else [part.encode()]


def _audio_element(mp3: IO[bytes]) -> Iterator[bytes]:
    yield b'<audio preload="auto" src="data:audio/mpeg;base64,'
    while chunk := mp3.read(BASE64_CHUNK_BYTES):
        yield base64.b64encode(chunk)
    yield b'"></audio>'
