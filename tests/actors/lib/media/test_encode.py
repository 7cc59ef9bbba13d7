import io
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from inkreel.actors.lib.media.encode import Shown, write_video
from inkreel.actors.lib.media.gif import write_gif
from inkreel.actors.lib.media.sound import Sound
from tests.clips import number_of, numbered, numbered_clip, read

SIZE = (64, 32)


def shown(durations, pictures=None):
    times = np.cumsum([Fraction(0), *durations])
    pictures = pictures or [np.dstack([numbered(n), np.full((32, 64), 255, np.uint8)]) for n in range(len(durations))]
    return [Shown(picture, *times[at : at + 2]) for at, picture in enumerate(pictures)]


def write(path, frames, has_alpha=False, sound=None):
    if path.suffix == ".gif":
        write_gif(path, frames, SIZE, lambda: None)
    else:
        write_video(path, path.suffix[1:], frames, size=SIZE, rate=Fraction(25), has_alpha=has_alpha, sound=sound)
    return path


def beep_and_end(file):
    with av.open(file) as container:
        frames = list(container.decode(audio=0))
        begins = frames[0].time if container.streams.video else 0
    wave = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return begins + np.argmax(np.abs(wave) > 0.2) / 48_000, begins + len(wave) / 48_000


@pytest.mark.parametrize("kind", ["mp4", "webm", "gif"])
def test_each_frame_keeps_its_time_and_the_last_its_length(tmp_path, kind):
    durations = [Fraction(centiseconds, 100) for centiseconds in (4, 100, 4, 7, 4, 4, 4, 4, 250)]
    frames = read(write(tmp_path / f"a.{kind}", shown(durations)))
    assert [(number_of(frame.pixels), frame.duration) for frame in frames] == list(enumerate(durations))
    with av.open(tmp_path / f"a.{kind}") as container:
        assert container.duration == sum(durations) * 10**6
    assert write(tmp_path / f"b.{kind}", shown(durations)).read_bytes() == (tmp_path / f"a.{kind}").read_bytes()


@pytest.mark.parametrize("kind", ["mp4", "webm"])
def test_colour_is_tagged_and_comes_back(tmp_path, kind):
    path = write(tmp_path / f"a.{kind}", shown([1], [np.full((32, 64, 4), (200, 30, 90, 255), np.uint8)]))
    with av.open(path) as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_primaries, frame.color_trc, frame.color_range) == (1, 1, 1, 1)
    assert np.abs(read(path)[0].pixels - np.array([200, 30, 90, 255])).max() <= 2


@pytest.mark.parametrize("kind", ["webm", "gif"])
def test_what_was_transparent_stays_so_when_a_shape_moves_on(tmp_path, kind):
    pictures = [np.zeros((32, 64, 4), np.uint8) for _ in range(3)]
    for index, picture in enumerate(pictures):
        picture[:, 20 * index : 20 * index + 20] = (255, 0, 0, 255)
    frames = read(write(tmp_path / f"a.{kind}", shown([1] * 3, pictures), has_alpha=True))
    assert np.abs([frame.pixels[16, 10::20, 3] for frame in frames] - 255 * np.eye(3)).max() <= 2


def test_a_gif_frame_longer_than_the_longest_delay_keeps_its_length(tmp_path):
    with Image.open(write(tmp_path / "a.gif", shown([Fraction(1400), Fraction(1)]))) as gif:
        assert sum(gif.seek(index) or gif.info["duration"] for index in range(gif.n_frames)) == 1_401_000


def test_a_fast_gif_keeps_its_length_with_delays_that_browsers_obey(tmp_path):
    with Image.open(write(tmp_path / "a.gif", shown([Fraction(1, 120)] * 60))) as gif:
        delays = [gif.seek(index) or gif.info["duration"] for index in range(gif.n_frames)]
        assert (min(delays), round(sum(delays), -2), gif.info["loop"]) == (20, 500, 0)


@pytest.mark.parametrize(("name", "first"), [("in.mp4", 0), ("in.mkv", 0), ("in.ts", 70)])
@pytest.mark.parametrize("kind", ["mp4", "webm", "m4a", "mp3"])
def test_sound_begins_at_the_start_and_fills_the_range(tmp_path, kind, name, first):
    with numbered_clip(tmp_path / name, count=20, beep_at=1.5, first=first).open("rb") as source:
        sound = Sound.of_clip(source, Fraction(5, 4), Fraction(1))  # runs past the source's end
        if kind in ("m4a", "mp3"):
            sound.write(file := io.BytesIO(), kind)
            file.seek(0)
        else:
            file = write(tmp_path / f"a.{kind}", shown([Fraction(1, 25)] * 25), sound=sound)
    beep, end = beep_and_end(file)
    assert beep == pytest.approx(0.25, abs=0.004)
    assert end == pytest.approx(1, abs=0.025)


def test_an_mp4_does_not_depend_on_what_memory_held_before(tmp_path):
    frames = shown([Fraction(centiseconds, 100) for centiseconds in (4, 100, 4, 7, 4, 4, 4, 4, 250)])
    random, kept, files = np.random.default_rng(0), [], set()
    for _ in range(200):
        kept.append([random.bytes(int(size)) for size in 2 ** random.uniform(5, 17, 40)][:2])
        files.add(write(tmp_path / "a.mp4", frames).read_bytes())
    assert len(files) == 1
