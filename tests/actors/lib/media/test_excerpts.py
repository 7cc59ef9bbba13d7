"""A window that is sent away compressed gives the very frames that the file does."""

import numpy as np
import pytest
from PIL import Image

from inkreel.actors.lib.media.excerpt import Excerpt
from inkreel.actors.lib.media.source import Source
from inkreel.schemas import limits
from inkreel.schemas.settings import Sampling
from tests.clips import numbered, numbered_clip
from tests.corpus import CORPUS, needs_corpus

FORMS = ["alpha-vp9.webm", "av1.mkv", "edit-list.mp4", "hevc.mp4", "interlaced.h264", "resolution-change.ivf"]
FORMS += ["rotate-90.mov", "sar-2to1.mp4", "start-offset.ts", "vfr-screen.mp4"]
SAMPLINGS = [Sampling(), Sampling(fps="7", start="0.35"), Sampling(count=7, max_size=40)]


@pytest.fixture(autouse=True)
def _short_windows(monkeypatch):
    monkeypatch.setattr(limits, "WINDOW_FRAMES", 5)


def check():
    pass


def described(frames):
    return [(frame.source_t, frame.duration, frame.pixels.shape, hash(frame.pixels.tobytes())) for frame in frames]


def windows_that_match(path, sampling):
    with Source(path) as source:
        whole, windows = described(source.frames(sampling)), list(source.windows(source.span(sampling)))
        sent = [source.excerpt(window.span, sampling, check).pack() for window in windows]
    assert described(frame for packed in sent for frame in Excerpt.unpack(packed).frames(check)) == whole
    return windows


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("clip.mp4", {}),
        ("open-groups.mp4", {"x264-params": "open-gop=1"}),
        ("clip.ts", {"codec": "mpeg2video", "rate": 25}),
        ("clip.avi", {"codec": "mpeg4"}),
    ],
)
def test_video(tmp_path, name, how, sampling):
    assert len(windows_that_match(numbered_clip(tmp_path / name, **how), sampling)) > 1


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_animations_whose_frames_lie_over_earlier_ones(tmp_path, suffix, sampling):
    first, *rest = (Image.fromarray(np.array(numbered(number))) for number in range(20))
    first.save(path := tmp_path / f"clip.{suffix}", save_all=True, append_images=rest, duration=100)
    assert windows_that_match(path, sampling)


@needs_corpus
@pytest.mark.parametrize("name", FORMS)
def test_real_files(name):
    assert windows_that_match(CORPUS / "video-forms" / name, Sampling(end="1", max_size=64))


def test_windows_begin_at_keyframes(tmp_path):
    windows = windows_that_match(numbered_clip(tmp_path / "clip.mp4", 20, sc_threshold="0"), Sampling())
    assert [len(window.times) for window in windows] == [8, 8, 4]
