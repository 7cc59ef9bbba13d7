from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from PIL import Image

from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.media.video_color import ACCURATE
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Sampling
from tests.clips import numbered, numbered_clip, numbers, read, write_clip
from tests.corpus import CORPUS, needs_corpus

CORNERS = np.repeat(np.repeat(np.uint8([[0, 80], [160, 240]]), 16, 0), 32, 1)[..., None].repeat(3, 2)


def write_yuv(path, yuv, height, pixel_format="yuv420p", **tags):
    """One flat frame of exactly these values."""
    frame = av.VideoFrame(64, height, pixel_format)
    for plane, value in zip(frame.planes, yuv, strict=True):
        np.frombuffer(plane, np.uint16 if "10" in pixel_format else np.uint8)[:] = value
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", rate=10, options={"qp": "0"})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = 64, height, pixel_format
        for name, value in tags.items():
            setattr(codec, name, value)
        container.mux(stream.encode(frame) + stream.encode())
    return path


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_rotation_and_mirroring(tmp_path, turns, mirrored):
    path = write_clip(
        tmp_path / "a.mp4", [CORNERS], prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored)
    )
    expected = np.rot90(CORNERS, turns)[:, :: -1 if mirrored else 1]
    assert np.abs(read(path)[0].pixels[..., :3] - expected.astype(int)).mean() < 2
    assert np.abs(read(path, crop=(0, 0, 12, 6), max_size=4)[0].pixels[..., 0] - int(expected[0, 0, 0])).max() < 4


@pytest.mark.parametrize(
    ("yuv", "height", "tags", "rgb"),
    [
        ((81, 90, 240), 480, {}, (254, 0, 0)),
        ((63, 102, 240), 720, {}, (255, 1, 0)),
        ((81, 90, 240), 720, {"colorspace": 6}, (254, 0, 0)),
        ((63, 102, 240), 32, {"colorspace": 1}, (255, 1, 0)),
        ((126, 128, 128), 32, {}, (128, 128, 128)),
        ((20, 128, 128), 32, {"color_range": 2}, (20, 20, 20)),
    ],
)
def test_matrix_and_range(tmp_path, yuv, height, tags, rgb):
    assert tuple(read(write_yuv(tmp_path / "a.mp4", yuv, height, **tags))[0].pixels[9, 9]) == (*rgb, 255)


@pytest.mark.parametrize(
    ("transfer", "signal", "grey"),
    [(16, 0.38, 100), (16, 0.58, 218), (16, 0.752, 255), (18, 0.38, 100), (18, 0.75, 218)],
)
def test_hdr_grey_and_white_land_where_they_belong(tmp_path, transfer, signal, grey):
    """ITU-R BT.2408 gives these signals for a grey card (26 nits) and for white paper (203 nits)."""
    tags = {"colorspace": 9, "color_primaries": 9, "color_trc": transfer}
    path = write_yuv(tmp_path / "a.mp4", (round(64 + 876 * signal), 512, 512), 32, "yuv420p10le", **tags)
    assert np.abs(read(path)[0].pixels[9, 9, :3] - np.array(grey)).max() <= 3


@pytest.mark.parametrize("size", [(2, 2), (16, 16), (150, 70)])
@pytest.mark.parametrize("siting", ["left", "center", "topleft"])
def test_converting_what_changed_gives_the_scalers_colours(tmp_path, size, siting):
    random, pictures = np.random.default_rng(0), [np.full((*size[::-1], 3), 99, np.uint8)]
    for _ in range(40):
        pictures.append(pictures[-1].copy())
        top, left = random.integers(size[::-1])
        pictures[-1][top : top + 3, left : left + 3] = random.integers(256, size=3)
    path = write_clip(tmp_path / "a.mp4", pictures, qp="0", chroma_sample_location=siting)
    with av.open(path) as container, Source(path) as source:
        before, shares = None, []
        for frame, stored in zip(source.frames(Sampling(), reuse=True), container.decode(video=0), strict=True):
            errors = np.abs(stored.to_ndarray(format="rgba", interpolation=ACCURATE) - frame.pixels.astype(int))
            assert errors[3:, 3:].max(initial=0) <= 1
            assert errors.max() <= 6  # the scaler shortens its filter at the top and the left
            if before is not None and frame.touched is not None:
                rows, columns = np.nonzero((before != frame.pixels).any(axis=2))
                assert frame.touched[rows // 16, columns // 16].all()
                shares.append(frame.touched.mean())
            before = frame.pixels.copy()
    assert size[0] <= 16 or np.mean(shares) < 0.1


@pytest.mark.parametrize(("size", "max_size"), [((640, 360), 601), ((640, 360), 300), ((639, 359), None)])
@pytest.mark.parametrize("siting", ["left", "center"])
def test_scaling_what_changed_gives_the_scalers_colours(tmp_path, size, max_size, siting):
    random, pictures = np.random.default_rng(0), [np.full((*size[::-1], 3), 99, np.uint8)]
    for _ in range(20):
        pictures.append(pictures[-1].copy())
        top, left = random.integers(size[::-1])
        pictures[-1][top : top + 7, left : left + 7] = random.integers(256, size=3)
    path = write_clip(tmp_path / "a.mkv", pictures, "ffv1", chroma_sample_location=siting)
    with Source(path) as source:
        frames = list(source.frames(Sampling(max_size=max_size), reuse=True))
    for (before, frame), whole in zip(pairwise(frames), read(path, max_size=max_size)[1:], strict=True):
        assert np.abs(frame.pixels - whole.pixels.astype(int)).max() <= 3
        rows, columns = np.nonzero((before.pixels != frame.pixels).any(axis=2))
        assert frame.touched[rows // 16, columns // 16].all() and frame.touched.mean() < 0.06


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_frames_skipped_on_the_way_to_a_start_change_nothing(tmp_path, name):
    noise = np.random.default_rng(1).integers(0, 255, (32, 100, 3), np.uint8)
    path = write_clip(tmp_path / name, [noise[:, x : x + 64].copy() for x in range(30)], g="16", b_strategy="0")
    whole = read(path)
    for index, frame in enumerate(whole):
        assert np.array_equal(read(path, start=str(frame.t), end=str(frame.t + frame.duration))[0].pixels, frame.pixels)
        assert np.array_equal(read(path, at=(str(frame.t), "2.95"))[1].pixels, whole[-1].pixels), index


def test_interlaced_fields_are_not_combed(tmp_path):
    combed = [np.zeros((32, 64, 3), np.uint8) for _ in range(6)]
    for index, picture in enumerate(combed):
        picture[0::2, 10 * index : 10 * index + 5] = picture[1::2, 10 * index + 5 : 10 * index + 10] = 255
    frames = read(write_clip(tmp_path / "a.mp4", combed, **{"x264-params": "tff=1", "crf": "5"}))
    assert [frame.t * 10 for frame in frames] == list(range(6))
    assert np.abs(np.diff(frames[3].pixels[8:24, :, 0].astype(int), axis=0)).mean() < 5


def test_a_change_of_shape_is_letterboxed(tmp_path):
    parts = [write_clip(tmp_path / f"{width}.h264", [numbered(255, (width, 32))] * 2) for width in (64, 32)]
    (tmp_path / "joined").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert [frame.pixels[16, [2, 32, 61], 0].tolist() for frame in read(tmp_path / "joined")[1:3]] == [
        [255, 255, 255],
        [0, 255, 0],
    ]


@pytest.mark.parametrize("name", ["a.mkv", "a.avi"])
def test_tags_need_not_be_utf_8(tmp_path, name):
    path = numbered_clip(tmp_path / name, 3, prepare=lambda stream: stream.metadata.update(title="caf?"))
    path.write_bytes(path.read_bytes().replace(b"caf?", "café".encode("latin-1")))
    assert numbers(path) == [0, 1, 2]


def test_a_gif_keeps_its_delays(tmp_path):
    first, *rest = (Image.fromarray(numbered(number)) for number in range(4))
    first.save(tmp_path / "a.gif", append_images=rest, duration=[40, 0, 70, 3000])
    assert [frame.duration * 1000 for frame in read(tmp_path / "a.gif")] == [40, 100, 70, 3000]
    assert numbers(tmp_path / "a.gif", at=("0.139", "0.14", "3")) == [1, 2, 3]


@pytest.mark.parametrize(
    "name", ["a.mp4", "a.mov", "a.mkv", "a.avi", "a.flv", "a.wmv", "a.ts", "a.m2ts", "a.mpg", "a.vob"]
)
def test_half_a_file_is_refused(tmp_path, name):
    noise = np.random.default_rng(1).integers(0, 255, (20, 32, 64, 3), np.uint8)
    path = write_clip(tmp_path / name, list(noise), "mpeg2video" if name in ("a.mpg", "a.vob") else "libx264", 25)
    assert len(read(path)) == 20
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 99])
    with pytest.raises(InkreelError, match="media_truncated"):
        read(path)


@pytest.mark.parametrize(
    "text", ["#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"]
)
def test_a_playlist_cannot_bring_in_another_file(tmp_path, monkeypatch, text):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "list.m3u8").write_text(text.format(numbered_clip(tmp_path / "other.ts").name))
    with av.open("list.m3u8") as unguarded:
        assert next(unguarded.decode(video=0)).width == 64
    with pytest.raises(InkreelError, match="media_unsupported"):
        Source(tmp_path / "list.m3u8")


@needs_corpus
@pytest.mark.parametrize(
    ("name", "size", "count", "duration"),
    [
        ("rotate-90.mov", (320, 568), 3, 0.1),
        ("start-10s-anamorphic.mp4", (1137, 640), 120, 4),
        ("start-offset.ts", (854, 480), 30, 1),
        ("edit-list.mp4", (704, 576), 12, 12),
        ("vfr-screen.mp4", (644, 296), 362, 12.12),
        ("bt2020-10bit-vp9.webm", (426, 240), 72, 3),
        ("hdr-dolby-vision-rotated.mov", (720, 1280), 4, 0.13),
        ("av1.mkv", (640, 360), 125, 5),
        ("interlaced.h264", (320, 240), 250, 10),
        ("resolution-change.ivf", (640, 360), 500, 20),
        ("odd-161x121.webm", (161, 121), 30, 1),
    ],
)
def test_awkward_video(name, size, count, duration):
    with Source(CORPUS / "video-forms" / name) as source:
        assert (source.info.width, source.info.height) == size
    frames = read(CORPUS / "video-forms" / name, max_size=32)
    assert len({frame.pixels.shape for frame in frames}) == 1
    assert (len(frames), round(sum(frame.duration for frame in frames), 2)) == (count, Fraction(str(duration)))


@needs_corpus
def test_vp9_keeps_its_alpha():
    alpha = read(CORPUS / "video-forms/alpha-vp9.webm", at=("2",))[0].pixels[..., 3]
    assert (np.median(alpha), alpha.max()) == (0, 255)


@needs_corpus
def test_sound_alone_is_named():
    with pytest.raises(InkreelError, match=r"only sound.*media_no_video"):
        Source(CORPUS / "video-forms/audio-only.m4a")
