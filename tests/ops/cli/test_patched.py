"""A clip with patches, through a real host to every kind of output."""

import json
import zipfile
from fractions import Fraction

import numpy as np
import pytest

from inkreel.actors.lib.drawing.stored import unpack
from inkreel.eventlog.reels import files_of
from inkreel.schemas.reels import Reel
from tests.actors.lib.tracing.temporal.test_patches import SLOPE, disc
from tests.clips import read, staged, staged_clip, write_clip
from tests.drawings import frozen_at, rendered
from tests.vectors import paints

FRAMES = 8


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return staged_clip(tmp_path_factory.mktemp("staged") / "clip.mp4", FRAMES)


def reel_of(host, task_id):
    return host.client.store.load(host.client.task(task_id).reel, Reel)


def disc_at(pixels):
    return round(np.nonzero(pixels[60, :, 1] < 90)[0].mean() / 40)


def test_a_patch_on_a_gradient_is_stored_with_the_backdrops_paint(host, tmp_path):
    clip = write_clip(tmp_path / "a.mp4", [staged(SLOPE + disc(x)) for x in (50, 250)], qp="0")
    (traced := host.client.trace(clip)).result()
    backdrop, hole, _ = (unpack(host.client.store.read(layer)) for layer in reel_of(host, traced.id).cels[1].layers)
    assert paints(hole) < paints(backdrop)


def test_every_output_shows_every_frame(host, clip, tmp_path):
    (traced := host.client.trace(clip, tmp_path / "frames", format="frames")).result()
    cels = reel_of(host, traced.id).cels
    assert len({cel.drawing for cel in cels}) == 1
    assert {patch for cel in cels for patch in cel.patches} < set(
        files_of(host.client.store, host.client.task(traced.id))
    )
    for name in ("a.svg", "a.mp4", "a.gif", "a.zip"):
        host.client.export(traced.id, tmp_path / name, flipbook=True).result()
    host.client.export_bundle(tmp_path / "a.zip", tmp_path / "b.svg").result()
    svg, bundle = (tmp_path / "a.svg").read_bytes(), zipfile.ZipFile(tmp_path / "a.zip")
    stills = [path.read_bytes() for path in sorted((tmp_path / "frames").glob("*.svg"))]
    assert svg == (tmp_path / "b.svg").read_bytes() and len(svg) < 1.5 * len(stills[0])
    assert [bundle.read(each["file"]) for each in json.loads(bundle.read("manifest.json"))["frames"]] == stills
    for pictures in (
        map(rendered, stills),
        (rendered(frozen_at(svg, Fraction(index, 10))) for index in range(FRAMES)),
        *((frame.pixels for frame in read(tmp_path / name)) for name in ("a.mp4", "a.gif")),
    ):
        assert list(map(disc_at, pictures)) == list(range(1, FRAMES + 1))
