from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inkreel.actors.lib.media.source import Source
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Sampling
from tests.clips import number_of, numbered, numbered_clip, numbers, read, write_clip

FORMS = {
    "b-frames.mp4": {},
    "open-gop.mp4": {"x264-params": "open-gop=1:scenecut=0:b-adapt=0"},
    "late-start.mp4": {"first": 100},
    "edit-list.mp4": {"first": -3, "count": 43},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "broadcast.ts": {"first": 17},
    "program.mpg": {"codec": "mpeg2video", "qmax": "2"},
    "mpeg4.avi": {"codec": "mpeg4", "qmax": "2"},
    "h264.avi": {},
    "h264.flv": {},
    "bare.h264": {},
}


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return numbered_clip(tmp_path_factory.mktemp("clips") / "clip.mp4")


@pytest.mark.parametrize("name", FORMS)
def test_every_container_gives_the_same_frames_and_times(tmp_path, name):
    path = numbered_clip(tmp_path / name, **FORMS[name]).rename(tmp_path / "nameless")
    hidden = 3 if name == "edit-list.mp4" else 0
    listed = [(number_of(frame.pixels) - hidden, frame.t, frame.duration) for frame in read(path)]
    assert listed == [(index, Fraction(index, 10), Fraction(1, 10)) for index in range(40)]
    for first in (0, 7, 8, 15, 16, 17, 39):
        assert numbers(path, start=f"{first}/10", end=f"{first + 2}/10") == [
            index + hidden for index in (first, first + 1) if index < 40
        ]
    assert numbers(path, count=4) == [index + hidden for index in (0, 10, 20, 30)]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 399), st.integers(1, 450), st.none() | st.fractions(Fraction(1, 2), 30, max_denominator=7))
def test_a_sample_is_the_frame_on_screen_and_the_samples_tile_the_range(clip, start_cs, length_cs, fps):
    start, end = Fraction(start_cs, 100), Fraction(start_cs + length_cs, 100)
    sampling = Sampling(start=str(start), end=str(end), fps=fps and str(fps))
    with Source(clip) as source:
        expected, frames = source.plan(sampling)[2], list(source.frames(sampling))
    shown = [number_of(frame.pixels) for frame in frames]
    assert len(frames) == expected
    assert shown == [int((start + frame.t) * 10) for frame in frames]
    assert [frame.t + frame.duration for frame in frames] == [frame.t for frame in frames[1:]] + [min(end, 4) - start]
    assert [frame.repeat for frame in frames] == [a == b for a, b in zip([None, *shown], shown, strict=False)]


def test_times_are_taken_in_order(clip):
    frames = read(clip, at=("3.99", "0.5", "1/2", "0.59"))
    assert [(number_of(frame.pixels), frame.source_t) for frame in frames] == [
        (5, Fraction("0.5")),
        (5, Fraction("0.59")),
        (39, Fraction("3.99")),
    ]


def test_a_clock_in_milliseconds_neither_doubles_nor_drops_frames(tmp_path):
    path = numbered_clip(tmp_path / "clip.mkv", rate=Fraction(30000, 1001))
    assert numbers(path, fps="30000/1001") == list(range(40))


def test_a_variable_rate_keeps_its_times(tmp_path):
    path = numbered_clip(tmp_path / "clip.mkv", count=4, stamps=[0, 1, 12, 13])
    assert [frame.t * 10 for frame in read(path)] == [0, 1, 12, 13]
    assert numbers(path, fps="2") == [0, 1, 1]


def test_joined_recordings_play_one_after_the_other(tmp_path):
    part = numbered_clip(tmp_path / "part.ts", count=10).read_bytes()
    (tmp_path / "joined").write_bytes(part * 2)
    assert numbers(tmp_path / "joined", start="0.8", end="1.2") == [8, 9, 0, 1]


def test_decoding_begins_at_the_keyframe_before_the_start(tmp_path):
    checks = []
    with Source(numbered_clip(tmp_path / "clip.mp4", count=200)) as source:
        assert len(list(source.frames(Sampling(start="19.9"), lambda: checks.append(None)))) == 1
    assert 1 <= len(checks) <= 10


def test_a_check_cancels_between_samples(clip):
    calls = iter(range(3))
    with Source(clip) as source, pytest.raises(IndexError):
        list(source.frames(Sampling(scenes=True), lambda: [0, 0][next(calls)]))


def test_a_check_cancels_the_opening(clip):
    calls = iter(range(3))
    with pytest.raises(IndexError):
        Source(clip, lambda: [0, 0][next(calls)])


def test_scenes_begin_at_cuts_but_not_in_a_pan_or_a_fade(tmp_path):
    stripes = np.repeat(numbered(0b01100101), 2, axis=1)
    pan = [np.roll(stripes, 3 * step, axis=1) for step in range(12)]
    fade = [np.full_like(stripes, 20 + 10 * step) for step in range(15)]
    path = write_clip(tmp_path / "clip.mp4", pan + fade + [stripes] * 3 + [255 - stripes])
    assert [(frame.t * 10, frame.duration * 10) for frame in read(path, scenes=True)] == [
        (0, 12),
        (12, 15),
        (27, 3),
        (30, 1),
    ]


@pytest.mark.parametrize(
    ("sampling", "code"),
    [
        ({"start": "4"}, "time_outside"),
        ({"at": ("1", "4")}, "time_outside"),
        ({"fps": "1000000"}, "too_many_frames"),
        ({"crop": (60, 0, 5, 5)}, "crop_outside"),
    ],
)
def test_what_the_clip_cannot_give_is_refused_in_the_plan(clip, sampling, code):
    with Source(clip) as source, pytest.raises(InkreelError, match=code):
        source.plan(Sampling(**sampling))


@pytest.mark.parametrize("count", [21, 22, 23, 24])
def test_frames_that_share_a_packet_s_stamp_are_all_counted(tmp_path, count):
    noise = np.random.default_rng(0).integers(0, 256, (count, 16, 64, 3), np.uint8)
    pictures = [np.vstack([numbered(number), noise[number]]) for number in range(count)]
    path = write_clip(tmp_path / "program.mpg", pictures, rate=25, qp="6")
    with Source(path) as source:
        assert (source.info.frames, Fraction(source.info.duration)) == (count, Fraction(count, 25))
    assert [(number_of(frame.pixels[:32]), frame.t) for frame in read(path)] == [
        (number, Fraction(number, 25)) for number in range(count)
    ]
