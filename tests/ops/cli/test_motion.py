"""A clip of moving artwork, from the command line to objects and keyframes."""

import json
import re
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageDraw

from inkreel.actors.lib.composition.bundle import write_bundle
from inkreel.actors.lib.composition.model import Pose, Span
from inkreel.schemas import limits
from tests.compositions import TICKS, animation_of, everything, track
from tests.conformance.readers import through_thorvg
from tests.hosts import until

SIZE, CRIMSON = (128, 64), (220, 20, 60)


def write_slide(path, places, delay_ms=100):
    """A disc passes a post. It is at each of the `places` in turn."""
    frames = []
    for x in places:
        draw = ImageDraw.Draw(image := Image.new("RGB", (8 * SIZE[0], 8 * SIZE[1]), "ivory"))
        draw.rectangle((480, 400, 543, 479), "navy")
        draw.circle((8 * x, 200), 96, CRIMSON)
        frames.append(image.reduce(8))
    frames[0].save(path, append_images=frames[1:], duration=delay_ms)
    return path


@pytest.fixture(scope="module")
def slide(tmp_path_factory):
    return write_slide(tmp_path_factory.mktemp("slide") / "slide.png", range(20, 110, 6))


def middle_of(pixels, color=CRIMSON):
    return np.nonzero(np.abs(pixels[..., :3].astype(int) - color).max(axis=2) < 60)[1].mean() + 0.5


def test_the_command_reports_objects_and_keyframes_beside_the_sources_size(host, slide, tmp_path):
    line = host.ops("trace", slide, "-o", tmp_path / "a.json").stdout
    assert re.search(r"gzipped\)  from [\d.]+ kB  [23] objects, [2-6] keyframes$", line.strip()), line
    (flipbook,) = host.json("trace", slide, "-o", tmp_path / "b.json", "--flipbook")
    assert "motion" not in flipbook["result"]
    assert (tmp_path / "a.json").stat().st_size < 0.3 * flipbook["result"]["size_bytes"]


def test_a_task_that_wrote_frames_still_exports_as_a_fluid_animation(host, slide, tmp_path):
    (traced,) = host.json("trace", slide, "--format", "frames", "-o", tmp_path / "frames")
    host.ops("export", traced["task"], "-o", tmp_path / "a.mp4", "--fps", "60")
    with av.open(tmp_path / "a.mp4") as video:
        places = [middle_of(frame.to_ndarray(format="rgb24")) for frame in video.decode(video=0)]
    assert len(places) == 90
    assert [b - a for a, b in pairwise(places[:85])] == pytest.approx([1] * 84, abs=0.5)


def test_a_bundle_keeps_the_objects(host, slide, tmp_path):
    (traced,) = host.json("trace", slide, "-o", tmp_path / "a.zip")
    host.ops("export", traced["task"], "-o", tmp_path / "direct.json")
    host.ops("export", tmp_path / "a.zip", "-o", tmp_path / "bundled.json")
    assert (tmp_path / "direct.json").read_bytes() == (tmp_path / "bundled.json").read_bytes()


@pytest.mark.parametrize(("words", "moves"), [((), True), (("--flipbook",), False)])
def test_a_canvas_shows_the_objects(host, slide, tmp_path, words, moves):
    (traced,) = host.json("trace", slide, "--into", tmp_path / "a.drawio", *words)
    assert (b"<animateTransform" in host.client.store.read(host.client.task(traced["task"]).shown.picture)) == moves


def test_recolouring_and_trimming_keep_the_objects(host, slide, tmp_path):
    words = "--recolor", "crimson=lime", "--trim"
    (traced,) = host.json("trace", slide, "-o", output := tmp_path / "a.json", *words)
    assert traced["result"]["motion"]["objects"] <= 3
    size = [json.loads(output.read_text())[side] for side in "wh"]
    assert size == pytest.approx([108, 47], abs=2)
    places = [middle_of(pixels, (0, 255, 0)) for pixels in through_thorvg(output, [0, 10], size)]
    assert places == pytest.approx([12, 72], abs=1.2)


def test_a_size_limit_costs_keyframes_before_frames(host, tmp_path):
    shaky = write_slide(tmp_path / "shaky.png", 20 + 2 * np.arange(40) + np.random.default_rng(0).uniform(0, 1, 40))
    whole = host.json("trace", shaky, "-o", tmp_path / "whole.json")[0]["result"]
    (fitted,) = host.json("trace", shaky, "-o", tmp_path / "fit.json", "--max-bytes", int(0.85 * whole["size_bytes"]))
    assert re.search(r"took `detail=0.5` `motion_tolerance=[\d.]+`\.$", fitted["result"]["notes"][0])
    assert fitted["result"]["motion"]["keyframes"] < whole["motion"]["keyframes"]


def test_windows_share_their_objects_whatever_the_pool_and_a_crash(host, own_host, tmp_path):
    count = limits.MOTION_WINDOW_FRAMES + 2
    long = write_slide(tmp_path / "long.png", np.linspace(16, 112, count), delay_ms=20)
    (traced,) = host.json("trace", long, "-o", tmp_path / "a.svg")
    assert traced["result"]["motion"]["objects"] <= 3
    assert (tmp_path / "a.svg").read_text().count("#dc143c") == 1

    own_host.start(tracers=1)
    task = own_host.ops("trace", long, "-o", tmp_path / "b.svg", "--detach").stdout.strip()
    until(lambda: (now := own_host.client.task(task)).ended or (now.later and now.later.done), 200)
    own_host.kill("tracer")
    own_host.client.wait(task, 200)
    assert (tmp_path / "b.svg").read_bytes() == (tmp_path / "a.svg").read_bytes()


@pytest.mark.parametrize(("at_once", "moves"), [(True, False), (False, True)])
def test_an_svg_is_a_flipbook_where_too_much_would_move_at_once(host, tmp_path, at_once, moves):
    disc = everything().sprites[2]
    disc = replace(disc, pose=Pose(x=track((0, 0), (TICKS, 50))))
    spans = [Span(0, TICKS) if at_once else Span(n % TICKS, n % TICKS + 1) for n in range(limits.SMOOTH_SVG_TRACKS + 1)]
    crowd = replace(everything(), sprites=tuple(replace(disc, spans=(span,)) for span in spans), rigs=())
    with (bundle := tmp_path / "a.zip").open("wb") as file:
        write_bundle(file, animation_of(crowd), start=Fraction(0), has_alpha=True, m4a=None)
    assert ("motion" in host.json("export", bundle, "-o", tmp_path / "a.svg")[0]["result"]) == moves
    assert (b"<animateTransform" in (tmp_path / "a.svg").read_bytes()) == moves
    assert "motion" in host.json("export", bundle, "-o", tmp_path / "a.json")[0]["result"]
