"""Small clips whose frames carry their own number, as eight bars."""

from fractions import Fraction

import av
import numpy as np

from inkreel.actors.lib.media.source import Source
from inkreel.schemas.settings import Sampling
from tests.vectors import drawn

SOUND_RATE = 44_100
STAGE = (634, 358)
_CROWD = "".join(
    f'<circle cx="{7 + 14 * (n % 45)}" cy="{170 + 14 * (n // 45)}" r="5" fill="hsl({n % 4 * 90},60%,50%)"/>'
    for n in range(45 * 7)
)


def numbered(number, size=(64, 32)):
    bars = np.repeat([255 * (number >> bit & 1) for bit in range(8)], size[0] // 8).astype(np.uint8)
    return np.ascontiguousarray(np.broadcast_to(bars[None, :, None], (size[1], size[0], 3)))


def number_of(pixels):
    height, width = pixels.shape[:2]
    return sum(int(pixels[height // 2, (2 * bit + 1) * width // 16, 1] > 127) << bit for bit in range(8))


def write_clip(path, pictures, codec="libx264", rate=10, stamps=None, first=0, beep_at=None, prepare=None, **options):
    """`stamps` and `first` count in frames. `beep_at` adds sound that is silent until that many seconds in."""
    with av.open(path, "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as container:
        stream = container.add_stream(codec, rate=rate, options={"g": "8", "bf": "2"} | options)
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        if prepare:
            prepare(stream)
        sound = None if beep_at is None else container.add_stream("aac", rate=SOUND_RATE, layout="mono")
        for index, picture in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24" if picture.shape[2] == 3 else "rgba")
            frame.pts, frame.time_base = first + (stamps[index] if stamps else index), 1 / Fraction(rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            t = np.arange(SOUND_RATE * len(pictures) // rate) / SOUND_RATE
            wave = (0.5 * np.sin(t * 6000) * (t >= beep_at)).astype(np.float32)
            frame = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
            frame.sample_rate, frame.pts = SOUND_RATE, SOUND_RATE * first // rate
            frame.time_base = Fraction(1, SOUND_RATE)
            container.mux(sound.encode(frame) + sound.encode())
    return path


def numbered_clip(path, count=40, **how):
    return write_clip(path, [numbered(number) for number in range(count)], **how)


def staged(body, ground="#9ab"):
    """With so much detail lower down that a small change is traced as a patch."""
    return drawn(body + _CROWD, STAGE, ground)


def staged_clip(path, count):
    """Frame n has a red disc at 40 (n + 1) pixels from the left, until it starts over a little lower."""
    discs = (f'<circle cx="{40 * (n % 15 + 1)}" cy="{60 + n // 15}" r="12" fill="#c21"/>' for n in range(count))
    return write_clip(path, [staged(disc) for disc in discs], qp="0", preset="ultrafast")


def resting_clip(path, count, **how):
    """A disc crosses a grainy slope in the first six frames. After that only the grain changes, as a camera's does."""
    random, (y, x) = np.random.default_rng(0), np.mgrid[:96, :160]

    def picture(number):
        is_disc = np.hypot(x - 20 * min(number + 1, 6), y - 48) < 14
        clean = np.where(is_disc[..., None], (200, 40, 30), np.dstack([x + 40, y + 90, x * 0 + 180]))
        return (clean + random.normal(0, 0.7, clean.shape)).round().astype(np.uint8)

    return write_clip(path, list(map(picture, range(count))), **{"crf": "10", "sc_threshold": "0"} | how)


def read(path, **sampling):
    with Source(path, page=sampling.get("source_page")) as source:
        return list(source.frames(Sampling(**sampling)))


def numbers(path, **sampling):
    return [number_of(frame.pixels) for frame in read(path, **sampling)]
