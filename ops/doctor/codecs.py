"""Writes a frame in each format and reads it back, with the code that tasks use.

A library may list a codec and still fail at the first call, as when a new release has renamed an argument.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from importlib import import_module
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
import pillow_heif
from PIL import Image

from inkreel.actors.lib.canvas.render.raster import to_png
from inkreel.actors.lib.media.encode import Shown, write_video
from inkreel.actors.lib.media.gif import write_gif
from inkreel.actors.lib.media.source import Source
from inkreel.schemas.settings import Sampling

_SIDE_PX = 32
_COLOR = (200, 60, 20, 255)
_TOLERANCE_LEVELS = 8  # for lossy codecs
_PIXELS = np.full((_SIDE_PX, _SIDE_PX, 4), _COLOR, np.uint8)
_SHOWN = [Shown(_PIXELS, Fraction(0), Fraction(1))]
_SOUND_RATE = 48_000
_OTHER_LIBRARIES = ("lxml.etree", "scipy.ndimage", "skimage")


def faults() -> Iterator[str]:
    """One line for each format that does not work."""
    with TemporaryDirectory() as folder:
        trials: dict[str, Callable[[], object]] = {
            name: partial(_write_and_read, write, Path(folder, name)) for name, write in _WRITERS.items()
        }
        trials |= {name: partial(_encode_and_decode_sound, *codec) for name, codec in _SOUNDS.items()}
        trials |= {name: partial(import_module, name) for name in _OTHER_LIBRARIES}
        for name, trial in trials.items():
            try:
                trial()
            except Exception as error:
                yield f"{name}: {type(error).__name__}: {error}"


def _write_and_read(write: Callable[[Path], None], path: Path) -> None:
    write(path)
    with Source(path) as source:
        pixels = next(source.frames(Sampling())).pixels
    if pixels.shape != _PIXELS.shape or np.abs(pixels.astype(int) - _PIXELS).max() > _TOLERANCE_LEVELS:
        raise ValueError("the frame came back changed")


def _write_picture(form: str, path: Path) -> None:
    Image.fromarray(_PIXELS).convert("RGB").save(path, form)


def _write_heic(path: Path) -> None:
    pillow_heif.from_pillow(Image.fromarray(_PIXELS)).save(path)


def _write_video(kind: str, path: Path) -> None:
    write_video(path, kind, _SHOWN, size=(_SIDE_PX, _SIDE_PX), rate=Fraction(1), has_alpha=False, sound=None)


def _write_gif(path: Path) -> None:
    write_gif(path, _SHOWN, (_SIDE_PX, _SIDE_PX), lambda: None)


def _render_svg(path: Path) -> None:
    square = f'<rect width="100%" height="100%" fill="rgb{_COLOR[:3]}"/>'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{_SIDE_PX}" height="{_SIDE_PX}">{square}</svg>'
    path.write_bytes(to_png(svg, _SIDE_PX, _SIDE_PX))


def _encode_and_decode_sound(codec: str, container: str) -> None:
    silence = av.AudioFrame.from_ndarray(np.zeros((1, _SOUND_RATE // 10), np.float32), "fltp", "mono")
    silence.sample_rate = _SOUND_RATE
    with av.open(file := BytesIO(), "w", format=container) as output:
        stream = output.add_stream(codec, rate=_SOUND_RATE, layout="mono")
        assert isinstance(stream, av.AudioStream)
        output.mux([*stream.encode(silence), *stream.encode()])
    with av.open(BytesIO(file.getvalue()), "r") as written:
        if not any(frame.samples for frame in written.decode(audio=0)):
            raise ValueError("no sound came back")


_WRITERS: dict[str, Callable[[Path], None]] = {
    **{form: partial(_write_picture, form) for form in ("PNG", "JPEG", "WebP", "AVIF", "TIFF")},
    "HEIC": _write_heic,
    "MP4": partial(_write_video, "mp4"),
    "WebM": partial(_write_video, "webm"),
    "GIF": _write_gif,
    "SVG": _render_svg,
}
_SOUNDS = {"AAC": ("aac", "mp4"), "Opus": ("libopus", "webm"), "MP3": ("libmp3lame", "mp3")}
