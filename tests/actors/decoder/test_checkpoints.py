"""A trace that is stopped at an exact frame, and goes on from its checkpoint."""

import os

import pytest
from msgspec.structs import replace

from inkreel.eventlog import syncing
from inkreel.schemas.reels import Checkpoint, Reel
from tests.actors.decoder.site import Site
from tests.clips import numbered_clip, staged_clip

FRAMES, STOPPED_AT = 12, 5


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path, numbered_clip(tmp_path / "clip.mp4", FRAMES))
    site.undisturbed = site.run().product.reel
    site.checkpoint = site.run(stop_at=STOPPED_AT).progress.checkpoint
    return site


def test_a_resume_traces_only_the_rest_and_makes_the_same_reel(site):
    second = site.run(site.checkpoint, stop_at=3).progress
    assert second.done == STOPPED_AT + 3
    assert site.run(second.checkpoint).product.reel == site.undisturbed
    assert (site.parts, site.notes) == (FRAMES - second.done, [])


@pytest.mark.parametrize("stop_at", [None, STOPPED_AT])
def test_drawings_and_then_their_folder_are_synced_before_anything_names_them(tmp_path, monkeypatch, stop_at):
    site, synced = Site(tmp_path, numbered_clip(tmp_path / "clip.mp4", FRAMES)), []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    monkeypatch.setattr(syncing, "_GROUP_FILES", 4)
    finish = site.run(stop_at=stop_at)
    listing, kind = (finish.progress.checkpoint, Checkpoint) if stop_at else (finish.product.reel, Reel)
    assert {site.store.path(cel.drawing).stat().st_ino for cel in site.store.load(listing, kind).cels} <= set(synced)
    assert synced[-1] == site.workspace.store.stat().st_ino


def test_a_resume_between_two_patches_makes_the_same_reel(tmp_path):
    site = Site(tmp_path, staged_clip(tmp_path / "clip.mp4", FRAMES))
    undisturbed = site.run().product.reel
    assert all(cel.patches for cel in site.store.load(undisturbed, Reel).cels[1:])
    for parts in (2, 6):
        assert site.run(site.run(stop_at=parts).progress.checkpoint).product.reel == undisturbed


def altered(**changes):
    return lambda site: site.store.save(replace(site.store.load(site.checkpoint, Checkpoint), **changes))


def with_a_damaged_frame(site):
    site.store.path(site.store.load(site.undisturbed, Reel).cels[2].drawing).write_bytes(b"rot")
    return site.checkpoint


def cut_short(site):
    site.store.path(site.checkpoint).write_bytes(b"")
    return site.checkpoint


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (altered(algorithm="older"), "the tracer has changed"),
        (altered(source="0" * 64), "another input"),
        (altered(state="0" * 64), "decode differently"),
        (altered(earlier="0" * 64), "can't be read"),
        (altered(version=4), "can't be read"),
        (cut_short, "can't be read"),
        (with_a_damaged_frame, "missing or damaged"),
    ],
)
def test_a_checkpoint_that_does_not_verify_starts_over_and_says_why(site, spoil, why):
    assert site.run(spoil(site)).product.reel == site.undisturbed
    assert (site.parts, [why in note for note in site.notes]) == (FRAMES, [True])


def test_an_input_that_has_rotted_since_the_checkpoint_is_named(site):
    path = site.store.path(site.source)
    path.write_bytes(path.read_bytes()[:-1] + b"?")
    assert site.run(site.checkpoint).problem.code == "artifact_damaged"
