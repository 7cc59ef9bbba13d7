"""What is imported into a canvas looks the same, and no longer says where it was taken or by whom."""

import base64
import io
import re
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms
from PIL.PngImagePlugin import PngInfo

from inkreel.actors.lib.canvas import references
from inkreel.actors.lib.canvas.encoding import picture_in
from inkreel.actors.lib.canvas.render.geometry import Box
from inkreel.actors.lib.canvas.render.images import picture
from inkreel.actors.lib.media.source import Source
from tests.canvases import Board, op
from tests.clips import numbered, numbered_clip, read
from tests.corpus import CORPUS, needs_corpus

SECRET = b"Secret-Harbour"
NOISE = np.random.default_rng(0).integers(0, 256, (2, 16, 24, 3), np.uint8)


def photo(path, frames=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 1 if path.suffix == ".avif" else 6
    exif[ExifTags.IFD.GPSInfo] = {
        ExifTags.GPS.GPSLatitude: (10.0, 20.0, 30.0),
        ExifTags.GPS.GPSMapDatum: SECRET.decode(),
    }
    (text := PngInfo()).add_text("Author", SECRET.decode())
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    first, *rest = map(Image.fromarray, NOISE[:frames])
    notes = {"exif": exif.tobytes(), "xmp": b"<x>%s</x>" % SECRET, "comment": SECRET, "pnginfo": text}
    first.save(path, save_all=bool(rest), append_images=rest, icc_profile=profile, loop=3, **notes)
    if path.suffix != ".avif":
        path.write_bytes(path.read_bytes() + SECRET)  # as a phone appends a clip
    return path


def imported(path):
    """What the cell shows, and the media file if there is one."""
    board = Board(path=path.with_name("a.drawio"))
    board.apply(op("import_media", "new", path=str(path)))
    shown = picture_in(re.search(r"image=(data:[^;]+)", board.data.decode())[1])[1]
    for content in board.editor.media.values():
        with references.opened(content) as file:
            return shown, file.read()
    return shown, None


def assert_plays_alike(original, data, tmp_path, **sampling):
    (copy := tmp_path / "copy").write_bytes(data)
    with Source(original) as before, Source(copy) as after:
        assert after.info == before.info
    for before, after in zip(read(original, **sampling), read(copy, **sampling), strict=True):
        assert before.t == after.t and np.array_equal(before.pixels, after.pixels)


@pytest.mark.parametrize(
    ("kind", "frames"),
    [("jpg", 1), ("mpo", 2), ("png", 1), ("webp", 1), ("gif", 1), ("png", 2), ("webp", 2), ("gif", 2), ("avif", 2)],
)
def test_a_picture_keeps_only_what_showing_it_needs(tmp_path, kind, frames):
    path = photo(tmp_path / f"a.{kind}", frames)
    shown, media = imported(path)
    assert path.read_bytes().count(SECRET) > 1 and SECRET not in shown + (media or b"")
    assert_plays_alike(path, media or shown, tmp_path)
    assert Image.open(io.BytesIO(media or shown)).info.get("icc_profile") == Image.open(path).info.get("icc_profile")


def as_svg(data, subtype):
    lines = base64.encodebytes(data).decode().replace("\n", "&#10;")
    image = f'<image width="9" height="9" href="data:image/{subtype};base64,{lines}"/>'
    notes = f'<metadata id="m">{SECRET.decode()}</metadata>'
    return f'<svg xmlns="http://www.w3.org/2000/svg"><metadata/>{image}{notes}</svg>'.encode()


def inside(svg):
    return base64.b64decode(re.search(rb"base64,([^\"]+)", svg)[1].replace(b"&#10;", b""))


def test_so_does_a_photo_inside_an_svg(tmp_path):
    (path := tmp_path / "a.svg").write_bytes(as_svg(as_svg(photo(tmp_path / "a.jpg").read_bytes(), "jpeg"), "svg+xml"))
    shown, _ = imported(path)
    assert SECRET not in shown + inside(shown) + inside(inside(shown))
    assert_plays_alike(tmp_path / "a.jpg", inside(inside(shown)), tmp_path)


@pytest.mark.parametrize("kind", ["jpeg", "png", "webp", "gif"])
def test_a_render_does_not_pass_on_what_another_editor_embedded(tmp_path, kind):
    uri = f"data:image/{kind},{base64.b64encode(photo(tmp_path / f'a.{kind}').read_bytes()).decode()}"
    passed_on = inside(picture(uri, Box(0, 0, 9, 9)).encode())
    assert SECRET not in passed_on and Image.open(io.BytesIO(passed_on)).load()


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv", "a.webm", "a.avi", "a.flv"])
def test_a_video_loses_its_tags(tmp_path, name):
    def tag(stream):
        stream.container.metadata.update(location="+10.5000-020.2500/", comment=SECRET.decode())
        stream.metadata["title"] = SECRET.decode()
        if name in ("a.mp4", "a.mov"):
            stream.set_display_rotation(90)

    how = {"codec": "libvpx"} if name == "a.webm" else {"codec": "mpeg4"} if name == "a.avi" else {"beep_at": 0}
    path = numbered_clip(tmp_path / name, 10, prepare=tag, **how)
    _, media = imported(path)
    assert SECRET in path.read_bytes() and SECRET not in media and b"020.25" not in media
    assert imported(path)[1] == media
    assert_plays_alike(path, media, tmp_path)
    with av.open(io.BytesIO(media)) as copy, av.open(path) as original:
        assert "location" not in copy.metadata
        sounds = [
            [bytes(packet) for packet in clip.demux() if packet.stream.type == "audio"] for clip in (copy, original)
        ]
    assert sounds[0] == sounds[1]


@pytest.mark.parametrize("name", ["a.mov", "a.ts"])
def test_a_video_loses_its_track_of_positions(tmp_path, name):
    with av.open(path := tmp_path / name, "w") as clip:
        video = clip.add_stream("libx264", rate=10, width=64, height=32)
        # PyAV writes no track of data into a MOV, so a second picture stands in for it.
        track = clip.add_data_stream("bin_data") if name == "a.ts" else clip.add_stream("mpeg4", width=16, height=16)
        for number in range(10):
            clip.mux(video.encode(av.VideoFrame.from_ndarray(numbered(number))))
            packet = av.Packet(SECRET)
            packet.stream, packet.time_base, packet.pts, packet.dts = track, Fraction(1, 10), number, number
            clip.mux(packet)
        clip.mux(video.encode())
    _, media = imported(path)
    assert SECRET in path.read_bytes() and SECRET not in media
    assert_plays_alike(path, media, tmp_path)


@needs_corpus
@pytest.mark.parametrize(
    "name", ["hdr-dolby-vision-rotated.mov", "hdr-hlg-hevc.mp4", "edit-list.mp4", "alpha-vp9.webm"]
)
def test_what_phones_record(tmp_path, name):
    (path := tmp_path / name).symlink_to(CORPUS / "video-forms" / name)
    _, media = imported(path)
    with av.open(io.BytesIO(media)) as copy:
        assert not [tag for tag in copy.metadata if re.search("location|model|creation", tag)]
    assert_plays_alike(path, media, tmp_path, max_size=32, count=2)
