"""A damaged clip is refused with the time up to which it is good, and a healthy one never is."""

import io
import re
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from inkreel.actors.lib.media.source import Source
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Sampling
from tests.clips import numbered, numbered_clip, numbers, read, write_clip
from tests.corpus import CORPUS, needs_corpus

COUNT, RATE = 60, 25
NOISE = list(np.random.default_rng(0).integers(0, 256, (COUNT, 32, 64, 3), np.uint8))  # all frames take equal room
FORMS = {
    "a.mkv": {},
    "a.webm": {"codec": "libvpx-vp9", "deadline": "realtime", "b": "2M"},
    "a.avi": {"codec": "mpeg4", "qmax": "3"},
    "h264.avi": {},
    "a.ts": {},
    "a.m2ts": {},
    "a.mp4": {},
    "a.flv": {},
    "a.wmv": {"codec": "wmv2", "bf": "0", "qmax": "3"},
    "a.mpg": {"codec": "mpeg2video", "qmax": "3"},
    "a.ivf": {"codec": "libvpx", "deadline": "realtime", "b": "2M"},
    "a.ogv": {"codec": "libvpx", "deadline": "realtime", "b": "2M"},
    "a.gif": None,
    "a.png": None,
    "a.webp": None,
}
# Each takes the file, and where to begin.
HARMS = {
    "cut": lambda data, at: data[:at],
    "zeroed tail": lambda data, at: data[:at].ljust(len(data), b"\0"),
    "hole": lambda data, at: data[:at] + bytes(len(data) // 5) + data[at + len(data) // 5 :],
    "missing part": lambda data, at: data[:at] + data[at + len(data) // 5 :],
}


@pytest.fixture(scope="module", params=FORMS)
def healthy(request, tmp_path_factory):
    """A file and its frames."""
    path = tmp_path_factory.mktemp("healthy") / request.param
    if (how := FORMS[request.param]) is None:
        first, *rest = (Image.fromarray(picture[..., 0]) for picture in NOISE)
        first.save(path, save_all=True, append_images=rest, duration=1000 // RATE)
    else:
        write_clip(path, NOISE, rate=RATE, **how)
    frames = read(path)
    assert len(frames) == COUNT
    return path, frames


def good_until(path):
    with pytest.raises(InkreelError, match=r"media_(damaged|truncated)") as refusal:
        read(path)
    (end,) = re.findall(r"`end=([\d.]+)`", refusal.value.problem.remedy)
    assert f" {end} s" in refusal.value.problem.message
    return end


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("share", [0.41, 0.63])
def test_damage_is_placed_and_the_part_before_can_be_taken(healthy, tmp_path, harm, share):
    source, frames = healthy
    data = source.read_bytes()
    if harm == "missing part" and source.suffix in (".mp4", ".wmv", ".flv"):  # In these it shows a little late.
        (tmp_path / "harmed").write_bytes(HARMS[harm](data, int(len(data) * share) | 1))
        assert good_until(tmp_path / "harmed")
        return
    (path := tmp_path / "harmed").write_bytes(HARMS[harm](data, int(len(data) * share) | 1))
    end = good_until(path)
    assert share - 0.2 < Fraction(end) * RATE / COUNT < share + 0.1
    taken = read(path, end=end)
    assert sum(frame.duration for frame in taken) == Fraction(end)
    for frame, expected in zip(taken, frames, strict=False):
        assert frame.t == expected.t and np.array_equal(frame.pixels, expected.pixels)
    assert np.array_equal(read(path, at=(str(taken[-1].t),))[0].pixels, taken[-1].pixels)
    with pytest.raises(InkreelError, match=r"media_(damaged|truncated)"):
        read(path, end="2.39")


def test_whole_packets_that_are_missing_from_a_broadcast(tmp_path):
    data = numbered_clip(tmp_path / "a.ts").read_bytes()
    at = len(data) // 188 // 2 * 188
    (tmp_path / "b.ts").write_bytes(data[:at] + data[at + 30 * 188 :])
    assert 1.4 <= float(good_until(tmp_path / "b.ts")) <= 2.1


def test_damage_in_the_first_frame_offers_no_end(tmp_path):
    data = numbered_clip(tmp_path / "a.mkv").read_bytes()
    (tmp_path / "b.mkv").write_bytes(data[: data.index(b"\x1f\x43\xb6\x75") + 40].ljust(len(data), b"\0"))
    with pytest.raises(InkreelError, match="media_damaged") as refusal:
        read(tmp_path / "b.mkv")
    assert "end" not in refusal.value.problem.remedy


class Pipe(io.RawIOBase):
    """A muxer can't go back to write lengths or a duration here."""

    def __init__(self):
        self.data = b""

    def writable(self):
        return True

    def write(self, data):
        self.data += bytes(data)
        return len(data)


def streamed(source, container, **options):
    with av.open(source) as clip, av.open(pipe := Pipe(), "w", format=container, options=options) as output:
        stream = output.add_stream_from_template(clip.streams.video[0])
        for packet in clip.demux():
            if packet.size:
                packet.stream = stream
                output.mux(packet)
    return pipe.data


@pytest.mark.parametrize(
    ("name", "container", "options"),
    [
        ("a.webm", "webm", {}),
        ("a.webm", "webm", {"live": "1"}),
        ("a.avi", "avi", {}),
        ("a.mp4", "flv", {}),
        ("a.wmv", "asf", {}),
        ("a.mp4", "mp4", {"movflags": "frag_keyframe+empty_moov"}),
    ],
)
def test_a_stream_that_states_no_length_is_healthy_until_it_is_zeroed(tmp_path, name, container, options):
    data = streamed(write_clip(tmp_path / name, NOISE[:40], **FORMS[name]), container, **options)
    (path := tmp_path / "streamed").write_bytes(data)
    assert len(read(path)) == 40
    path.write_bytes(HARMS["zeroed tail"](data, len(data) * 3 // 4))
    assert 0 < float(good_until(path)) < 4


def test_a_live_recording_may_stop_anywhere(tmp_path):
    data = streamed(numbered_clip(tmp_path / "a.webm", **FORMS["a.webm"]), "webm", live="1")
    for lost in range(1, 80, 3):
        (tmp_path / "stopped").write_bytes(data[:-lost])
        assert (shown := numbers(tmp_path / "stopped")) == list(range(len(shown))) and len(shown) > 33


@pytest.mark.parametrize("name", ["a.mkv", "a.webm", "a.mp4", "a.ts", "a.avi", "a.flv", "a.wmv"])
def test_frames_that_are_held_for_long_are_no_damage(tmp_path, name):
    stamps = [0, 1, 2, 80, 81, 83, 170, 171]
    path = numbered_clip(tmp_path / name, 8, stamps=stamps, **FORMS[name] | {"bf": "0"})
    assert [frame.t * 10 for frame in read(path)] == stamps


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.avi"])
def test_what_follows_a_whole_file_is_ignored(tmp_path, name):
    path = numbered_clip(tmp_path / name, 9, **FORMS[name])
    path.write_bytes(path.read_bytes() + bytes(5000))
    assert numbers(path) == list(range(9))


def test_a_broadcast_may_begin_and_end_anywhere_and_be_joined(tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (20, 16, 64, 3), np.uint8)
    parts = [
        write_clip(tmp_path / "a.ts", [np.vstack([numbered(n), noise[n]]) for n in range(20)], first=first).read_bytes()
        for first in (10, 30)
    ]
    (tmp_path / "joined").write_bytes(b"".join(parts))
    assert len(read(tmp_path / "joined")) == 40
    for lost in range(1, 12):
        (tmp_path / "recorded").write_bytes(parts[0][lost * 500 : -lost * 188])
        assert len(read(tmp_path / "recorded")) > 4


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize(("sound_s", "duration_s"), [(3, 3), (1, 1), (0.5, 1)])
def test_the_last_frame_is_held_while_there_is_sound(tmp_path, name, sound_s, duration_s):
    with av.open(path := tmp_path / name, "w") as container:
        picture = container.add_stream("libx264", rate=10, width=64, height=32)
        sound = container.add_stream("aac", rate=48_000, layout="mono")
        for number in range(10):
            container.mux(picture.encode(av.VideoFrame.from_ndarray(numbered(number))))
        tone = av.AudioFrame.from_ndarray(np.sin(np.arange(48_000 * sound_s, dtype=np.float32))[None], "fltp", "mono")
        tone.sample_rate, tone.pts = 48_000, 0
        container.mux(picture.encode() + sound.encode(tone) + sound.encode())
    with Source(path) as source:
        assert (source.info.rate, source.info.frames) == ("10", 10)
        *_, last = source.frames(Sampling())
    assert last.t == Fraction(9, 10) and abs(last.t + last.duration - duration_s) <= 0.03 * (duration_s > 1)
    assert numbers(path, start=str(duration_s - Fraction(1, 20))) == [9]


@needs_corpus
def test_no_clip_of_the_corpus_is_taken_for_damaged():
    paths = [
        path for folder in ("video", "video-forms") for path in (CORPUS / folder).iterdir() if path.suffix != ".m4a"
    ]
    assert len(paths) > 25
    for path in paths:
        with Source(path) as source:
            source.check_whole()
