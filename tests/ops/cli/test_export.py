import json
import zipfile
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from tests.clips import number_of, numbered_clip, numbers, read, write_clip
from tests.drawings import frozen_at, rendered
from tests.hosts import until
from tests.pictures import picture


@pytest.fixture
def clip(tmp_path):
    return numbered_clip(tmp_path / "clip.mp4", count=12, beep_at=0.7)


@pytest.fixture
def traced(host, clip):
    """Frames 5 to 8. It has not finished yet."""
    return host.client.trace(clip, start=0.5, end=0.9).id


def beep_s(path):
    with av.open(path) as container:
        return next(frame.time for frame in container.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.2)


def test_a_clip_becomes_an_animated_svg_and_the_user_is_told_of_its_size_and_sound(host, clip):
    done = host.ops("trace", clip, "--end", "0.4", "--flipbook")
    svg = clip.with_suffix(".svg").read_bytes()
    assert [number_of(rendered(frozen_at(svg, Fraction(n, 10)))) for n in range(4)] == [0, 1, 2, 3]
    assert "gzipped" in done.stdout and "sound was dropped" in done.stderr and "heavy" not in done.stderr


def test_the_user_is_told_when_there_is_no_plain_background_to_remove(host, tmp_path):
    Image.fromarray(np.random.default_rng(2).integers(0, 255, (40, 40, 3), np.uint8)).save(tmp_path / "busy.png")
    assert "no plain background" in host.ops("trace", tmp_path / "busy.png", "--remove-background").stderr
    assert "background" not in host.ops("trace", picture(tmp_path / "plain.png", 77), "--remove-background").stderr


def test_the_manifest_of_line_art_says_that_it_has_alpha(host, tmp_path):
    host.ops(
        "trace", picture(tmp_path / "a.png", 78), "--preset", "lineart", "--format", "frames", "-o", tmp_path / "out"
    )
    assert json.loads((tmp_path / "out/manifest.json").read_text())["has_alpha"] is True


def test_the_user_is_told_of_an_animation_too_heavy_for_a_browser(host, tmp_path):
    noise = np.random.default_rng(1).integers(0, 255, (8, 60, 60, 3), np.uint8).repeat(4, 1).repeat(4, 2)
    traced = host.client.trace(write_clip(tmp_path / "a.mp4", list(noise)), format="lottie")
    assert traced.result()["size_bytes"] > limits.SMOOTH_BYTES_A_SECOND
    assert "too heavy" in traced.result()["notes"][0]


@pytest.mark.parametrize("kind", ["mp4", "webm", "gif"])
def test_video_has_the_frames_and_sound_of_the_range_at_any_size(host, clip, traced, tmp_path, kind):
    clip.unlink()
    host.client.export(traced, out := tmp_path / f"out.{kind}", size=256).result()
    frames = read(out)
    assert [(number_of(frame.pixels), frame.t * 10) for frame in frames] == [(5, 0), (6, 1), (7, 2), (8, 3)]
    assert frames[0].pixels.shape == (128, 256, 4)
    assert kind == "gif" or beep_s(out) == pytest.approx(0.2, abs=0.025)


def test_a_bundle_exports_as_its_task_does(host, traced, tmp_path):
    host.ops("export", traced, "-o", bundle := tmp_path / "saved.zip")
    assert json.loads(zipfile.ZipFile(bundle).read("manifest.json"))["start"] == 0.5
    for format in ("svg", "lottie"):
        both = host.client.export(traced, format=format), host.client.export_bundle(bundle, format=format)
        assert host.client.read_output(both[0]) == host.client.read_output(both[1])
    host.ops("export", bundle, "--format", "mp4", "-o", f"{tmp_path}/new/")
    assert numbers(tmp_path / "new/saved.mp4") == [5, 6, 7, 8]
    assert beep_s(tmp_path / "new/saved.mp4") == pytest.approx(0.2, abs=0.025)
    assert b"data:audio/mpeg" in host.client.read_output(host.client.export_bundle(bundle, format="html"))


def test_a_transparent_still_is_white_in_mp4_and_clear_in_webm(host, tmp_path):
    picture = Image.new("RGBA", (33, 17))
    picture.paste("red", (0, 0, 16, 17))
    picture.save(tmp_path / "a.png")
    for name in ("a.mp4", "a.webm"):
        host.client.trace(tmp_path / "a.png", tmp_path / name).result()
    (mp4,), (webm,) = read(tmp_path / "a.mp4"), read(tmp_path / "a.webm")
    assert (mp4.pixels.shape, mp4.duration, mp4.pixels[8, 28].min() > 250) == ((18, 34, 4), 1, True)
    assert (webm.pixels.shape, webm.pixels[8, 4, 3], webm.pixels[8, 28, 3]) == ((17, 33, 4), 255, 0)


def test_an_export_never_replaces_the_input_even_where_it_has_moved(host, clip, traced):
    with pytest.raises(InkreelError, match="output_is_input"):
        host.client.export(traced, clip.rename(clip.with_stem("moved"))).result()


def test_max_bytes_fits_and_names_options_that_give_the_same_drawings(host, tmp_path):
    blocks = np.random.default_rng(1).integers(0, 255, (6, 6, 8, 3), np.uint8).repeat(12, 1).repeat(12, 2)
    clip = write_clip(tmp_path / "a.mp4", list(blocks))
    whole = host.client.trace(clip, format="lottie")
    most_bytes = whole.result()["size_bytes"] // 3
    told = host.ops("trace", clip, "-o", tmp_path / "fit.json", "--max-bytes", most_bytes).stderr
    assert (tmp_path / "fit.json").stat().st_size <= most_bytes
    host.ops("trace", clip, "-o", tmp_path / "same.json", *told.split("it took ")[1].strip(".\n").split())
    later = host.client.read_output(host.client.export(whole.id, format="lottie", max_bytes=most_bytes))
    assert (tmp_path / "fit.json").read_bytes() == (tmp_path / "same.json").read_bytes() == later


def test_max_bytes_out_of_reach_gives_the_smallest_size_and_no_file(host, clip, tmp_path):
    with pytest.raises(InkreelError, match=r"the smallest was [\d,]+ bytes.*too_large"):
        host.client.trace(clip, tmp_path / "a.gif", max_bytes=20).result()
    assert list(tmp_path.iterdir()) == [clip]


@pytest.mark.parametrize(("count", "advice"), [(1, "take a part of it with `crop`"), (3, "take a shorter part")])
def test_max_bytes_out_of_reach_advises_a_shorter_part_only_of_several_frames(host, clip, count, advice):
    assert advice in host.client.trace(clip, format="svg", count=count, max_bytes=20).exception().problem.remedy


def test_frames_are_pngs_with_a_manifest_and_a_rerun_leaves_no_stale_ones(host, clip, tmp_path):
    host.client.frames(clip, out := tmp_path / "out").result()
    host.ops("frames", clip, "-o", out, "--at", "0.3,0.35", "--at", "1.1")
    manifest = json.loads((out / "manifest.json").read_text())
    assert [(*numbers(out / each["file"]), each["t"]) for each in manifest["frames"]] == [(3, 0), (3, 0.05), (11, 0.8)]
    assert (manifest["start"], len(list(out.iterdir()))) == (0.3, 4)


def test_a_poster_and_a_probe(host, clip, tmp_path):
    host.ops("poster", clip, "--at", "0.6", "-o", tmp_path / "poster.png")
    assert numbers(tmp_path / "poster.png") == [6]
    facts = host.json("probe", clip)
    assert [facts[name] for name in ("width", "duration", "rate", "frames", "has_audio")] == [64, 1.2, 10, 12, True]


def test_a_killed_encode_is_marked_leaves_no_file_and_is_redone(own_host, tmp_path):
    client, out = own_host.start().client, tmp_path / "out/long.mp4"
    traced = client.trace(numbered_clip(tmp_path / "clip.mp4", count=4), fps=1000)
    export = client.export(traced.id, out, size=320)
    until(lambda: client.task(export.id).total)
    own_host.kill("exporter")
    assert not out.parent.exists()
    export.result()
    assert "Interrupted" in [type(entry.event).__name__ for entry in client.events()]
    assert numbers(out, max_size=64) == [n // 100 for n in range(400)]
    assert list(out.parent.iterdir()) == [out]
