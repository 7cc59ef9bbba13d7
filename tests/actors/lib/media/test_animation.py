"""Animations are held against Chromium's own decoders, frame by frame."""

import base64
import io
import struct

import numpy as np
import pytest
from PIL import Image

from inkreel.actors.lib.media.source import Source
from inkreel.schemas.settings import Sampling
from tests.animations import Tile, apng, gif, webp
from tests.browser import chromium  # noqa: F401
from tests.clips import numbered, read
from tests.corpus import CORPUS, needs_corpus

MIXES = 150  # for each format
SIZE = (14, 12)
PALETTE = bytes.fromhex("ffffff d02020 2040d0 20a040 f0c000 000000 808080 a020c0")

# Gives the number of plays, and each frame's size and its pixels as a canvas holds them.
DECODE = """async ([encoded, type, most]) => {
    const decoder = new ImageDecoder({data: Uint8Array.from(atob(encoded), c => c.charCodeAt(0)), type});
    await decoder.tracks.ready;
    await decoder.completed;
    const track = decoder.tracks.selectedTrack, frames = [];
    for (let frameIndex = 0; frameIndex < Math.min(most, track.frameCount); frameIndex++) {
        const {image} = await decoder.decode({frameIndex});
        const [width, height] = [image.displayWidth, image.displayHeight];
        const context = new OffscreenCanvas(width, height).getContext("2d", {willReadFrequently: true});
        context.drawImage(image, 0, 0);
        const bytes = Array.from(context.getImageData(0, 0, width, height).data, byte => String.fromCharCode(byte));
        frames.push([height, width, btoa(bytes.join(""))]);
        image.close();
    }
    const plays = Number.isFinite(track.repetitionCount) ? track.repetitionCount + 1 : 0;
    decoder.close();
    return [plays, frames];
}"""


@pytest.fixture(scope="module")
def page(chromium, tmp_path_factory):  # noqa: F811
    """A file counts as a secure context, which the decoder asks for."""
    (path := tmp_path_factory.mktemp("page") / "blank.html").write_text("<!doctype html>")
    (page := chromium.new_page()).goto(path.as_uri())
    return page


def premultiplied(pixels):
    return np.dstack([pixels[..., :3] * (pixels[..., 3:] / 255), pixels[..., 3]])


def assert_as_in_chromium(page, path, most_frames=99):
    """Chromium blends premultiplied bytes, which may lose a level with each frame."""
    with Source(path) as source:
        info = source.info
        ours = [frame.pixels for frame, _ in zip(source.frames(Sampling()), range(most_frames), strict=False)]
    plays, frames = page.evaluate(
        DECODE, [base64.b64encode(path.read_bytes()).decode(), f"image/{info.format}", most_frames]
    )
    theirs = [np.frombuffer(base64.b64decode(data), np.uint8).reshape(*shape, 4) for *shape, data in frames]
    assert [frame.shape for frame in ours] == [frame.shape for frame in theirs], path.name
    for index, (our, their) in enumerate(zip(ours, theirs, strict=True)):
        assert np.abs(premultiplied(our) - premultiplied(their)).max() <= 2 + index, f"{path.name}, frame {index}"
    assert info.has_alpha or all(frame[..., 3].min() == 255 for frame in theirs), path.name
    assert info.kind == "still" or info.plays == plays, path.name


def placed(random, is_whole, step=1, overhang=0):
    """A tile's left, top, and shape."""
    if is_whole:
        return 0, 0, SIZE[::-1]
    left, top = (step * int(random.integers(side // step - 1)) for side in SIZE)
    return left, top, tuple(random.integers(1, room + overhang + 1) for room in (SIZE[1] - top, SIZE[0] - left))


def translucent(random, shape, is_opaque):
    pixels = random.integers(0, 256, (*shape, 4), np.uint8)
    pixels[..., 3] = 255 if is_opaque else random.choice([0, 70, 180, 255], shape)
    return pixels


def mixed_gif(random):
    tiles = []
    for _ in range(random.integers(1, 7)):
        left, top, shape = placed(random, random.random() < 0.35, overhang=3 * (random.random() < 0.2))
        tile = Tile(random.integers(8, size=shape), left, top, int(random.choice([0, 1, 1, 2, 2, 3, 3, 4, 5])))
        tile.clear_index = int(random.integers(8)) if random.random() < 0.5 else None
        tile.palette = random.bytes(24) if random.random() < 0.3 else b""
        tile.interlaced = random.random() < 0.3
        tiles.append(tile)
    palette = PALETTE[: 12 if random.random() < 0.2 else 24]
    return gif(SIZE, tiles, palette, random.choice([None, 0, 1, 4]), int(random.integers(4)))


def mixed_apng(random):
    fallback = translucent(random, SIZE[::-1], True) if random.random() < 0.3 else None
    tiles = []
    for index in range(random.integers(1, 7)):
        left, top, shape = placed(random, random.random() < 0.3 or (not index and fallback is None))
        pixels = translucent(random, shape, random.random() < 0.3)
        tiles.append(Tile(pixels, left, top, int(random.integers(3)), random.random() < 0.6))
    return apng(SIZE, tiles, int(random.choice([0, 1, 3])), fallback)


def mixed_webp(random):
    says_alpha, tiles = random.random() < 0.7, []
    for _ in range(random.integers(1, 7)):
        left, top, shape = placed(random, random.random() < 0.3, step=2)
        pixels = translucent(random, shape, not says_alpha or random.random() < 0.3)
        tile = Tile(pixels, left, top, int(random.integers(2)), random.random() < 0.6, lossless=random.random() < 0.7)
        tiles.append(tile)
    return webp(SIZE, tiles, int(random.choice([0, 1, 3])), random.bytes(4), says_alpha)


@pytest.mark.parametrize("mixed", [mixed_gif, mixed_apng, mixed_webp])
def test_mixes_of_disposal_blending_offsets_and_transparency(page, tmp_path, mixed):
    for seed in range(MIXES):
        (path := tmp_path / f"seed-{seed}").write_bytes(mixed(np.random.default_rng(seed)))
        assert_as_in_chromium(page, path)


@pytest.mark.parametrize(
    ("kind", "mode"), [("png", "P"), ("png", "LA"), ("png", "RGB"), ("gif", "L"), ("gif", "RGBA"), ("webp", "RGBA")]
)
def test_what_an_encoder_writes(page, tmp_path, kind, mode):
    frames = [Image.new("RGBA", (32, 16)) for _ in range(4)]
    for index, frame in enumerate(frames):
        frame.paste((200, 90, 20, 255), (5 * index, 3, 5 * index + 9, 12))
    first, *rest = (frame.convert(mode) for frame in frames)
    first.save(path := tmp_path / f"a.{kind}", save_all=True, append_images=rest, duration=50, loop=2)
    assert_as_in_chromium(page, path)


@pytest.mark.parametrize(("repeats", "lengths", "plays"), [(0, 1, 1), (1, 3, 3), (1, 2.5, 3), (1, None, 0)])
def test_how_often_an_avif_plays(page, tmp_path, repeats, lengths, plays):
    first, *rest = (Image.fromarray(numbered(number)) for number in range(2))
    first.save(file := io.BytesIO(), "avif", append_images=rest, duration=100, speed=10)
    data = bytearray(file.getvalue())
    edits, header = data.index(b"elst") + 4, data.index(b"tkhd") + 4
    data[edits + 3] = repeats
    if lengths:
        struct.pack_into(">Q", data, header + 28, int(lengths * int.from_bytes(data[edits + 8 : edits + 16])))
    (path := tmp_path / "a.avif").write_bytes(data)
    with Source(path) as source:
        assert source.info.plays == plays
    assert_as_in_chromium(page, path)


@needs_corpus
@pytest.mark.parametrize(
    "name", ["video/cartoon-vagabond.gif", "image-forms/animated.webp", "image-forms/animated-apng.png"]
)
def test_real_animations(page, name):
    assert_as_in_chromium(page, CORPUS / name, most_frames=6)


def test_a_gif_that_only_saves_space_with_its_transparent_colour_is_opaque(tmp_path):
    tiles = [Tile(np.full((12, 14), 1), clear_index=0), Tile(np.eye(4, dtype=int) * 2, 2, 2, clear_index=0)]
    (tmp_path / "a").write_bytes(gif(SIZE, tiles, PALETTE))
    with Source(tmp_path / "a") as source:
        assert not source.info.has_alpha


@pytest.mark.parametrize("ending", [b"", b"\0;", b";junk"])
def test_a_gif_may_end_carelessly(tmp_path, ending):
    (tmp_path / "a").write_bytes(gif(SIZE, [Tile(np.full((12, 14), n)) for n in range(3)], PALETTE)[:-1] + ending)
    assert [frame.pixels[0, 0, :3].tobytes() for frame in read(tmp_path / "a")] == [
        PALETTE[at : at + 3] for at in (0, 3, 6)
    ]
