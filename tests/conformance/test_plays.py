"""How often and how long each format plays."""

import base64
import json
import subprocess
import zipfile
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from tests.clips import number_of, numbered, numbered_clip
from tests.conformance.readers import Frame, Viewing, chromium_svg, ffmpeg, program

SIZE, DURATION_S = (64, 32), 0.3
# The source's own count, `loop`, and the plays that result. 0 is for ever.
COUNTS = [(1, None, 1), (3, None, 3), (0, None, 0), (0, 2, 2), (1, 0, 0)]


@pytest.fixture(scope="module", params=COUNTS, ids=str)
def looping(request, client, tmp_path_factory):
    """A function that writes a clip of frames 1, 2 and 3 to a file of the given name, and the plays to expect."""
    own, loop, plays = request.param
    folder = tmp_path_factory.mktemp("looping")
    first, *rest = (Image.fromarray(numbered(number)) for number in (1, 2, 3))
    first.save(folder / "in.png", save_all=True, append_images=rest, duration=100, loop=own)
    task = client.trace(folder / "in.png").id

    def write(name, **settings):
        client.export(task, folder / name, loop=loop, **settings).result()
        return folder / name

    return write, plays


def gif_plays(page, gif):
    script = """async data => {
        const decoder = new ImageDecoder({data: Uint8Array.fromBase64(data), type: 'image/gif'});
        await Promise.all([decoder.tracks.ready, decoder.completed]);
        return decoder.tracks.selectedTrack.repetitionCount + 1;
    }"""
    plays = page.evaluate(script, base64.b64encode(gif.read_bytes()).decode())
    return 0 if plays == float("inf") else plays


def test_a_gif_and_one_made_from_a_bundle_keep_the_count(looping, client, open_page):
    write, plays = looping
    bundle = write("a.zip")
    client.export_bundle(bundle, again := bundle.with_name("again.gif")).result()
    assert [gif_plays(open_page(SIZE), gif) for gif in (write("a.gif"), again)] == [plays, plays]
    for folder in (zipfile.Path(bundle), write("frames", format="frames")):
        assert json.loads((folder / "manifest.json").read_text()).get("plays", 0) == plays


def test_an_svg_rests_on_its_last_frame_after_that_many_plays(looping, open_page):
    write, plays = looping
    starts = [Frame(0, loop * DURATION_S, loop * DURATION_S + 0.1) for loop in range(5)]
    shown = chromium_svg(Viewing(write("a.svg"), starts, SIZE, lambda: open_page(SIZE)))
    assert [number_of(pixels) for pixels in shown] == [3 if 0 < plays <= loop else 1 for loop in range(5)]


def test_the_player_stops_after_that_many_plays(looping, open_page):
    write, plays = looping
    page = open_page((400, 200))
    page.emulate_media(reduced_motion="reduce")
    page.goto(write("a.html").as_uri())
    # The page's clock is driven from here, so that counting does not depend on the machine's speed.
    starts = page.evaluate("""() => {
        let next, starts = 1;
        window.requestAnimationFrame = callback => (next = callback, 1);
        window.cancelAnimationFrame = () => next = null;
        document.querySelector('#play').click();
        for (let now = 0; next && starts < 6; now += 70) {
            const before = Number(seek.value);
            next(now);
            starts += Number(seek.value) < before;
        }
        return starts;
    }""")
    assert (starts, page.get_by_label("Loop").is_checked()) == (plays or 6, not plays)


def test_the_last_frame_is_held_while_the_sound_goes_on(client, tmp_path):
    picture, sound = "color=red:size=64x32:rate=10:duration=0.3", "sine=duration=1.5"
    inputs = ["-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound]
    subprocess.run([program("ffmpeg"), "-v", "error", *inputs, tmp_path / "in.mp4"], check=True)
    task = client.trace(tmp_path / "in.mp4").id
    for output in (tmp_path / "a.mp4", tmp_path / "a.webm"):
        client.export(task, output).result()
        with av.open(output) as clip:
            wave = np.concatenate([frame.to_ndarray()[0] for frame in clip.decode(audio=0)])
        with av.open(output) as clip:
            end = max(
                (packet.pts + packet.duration) * packet.time_base for packet in clip.demux(video=0) if packet.size
            )
        assert np.flatnonzero(np.abs(wave) > 0.05)[-1] / 48_000 == pytest.approx(1.5, abs=0.03)
        assert float(end) == pytest.approx(1.5, abs=0.03)
        (last,) = ffmpeg(Viewing(output, [Frame(0, Fraction(14, 10), Fraction(3, 2))], SIZE, None))
        assert last[16, 32, 0] > 240 > 20 > last[16, 32, 1]


@pytest.mark.parametrize("name", ["a.json", "a.mp4", "a.webm"])
def test_a_format_without_a_count_says_that_it_ignores_one(client, tmp_path, name):
    task = client.trace(numbered_clip(tmp_path / "in.mp4", 2)).id
    (note,) = client.export(task, tmp_path / name, loop=2).result()["notes"]
    assert "holds no play count" in note
