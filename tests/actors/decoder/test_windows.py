"""A clip is traced in windows, and nothing in the result tells how many tracers shared them."""

from fractions import Fraction

import av
import pytest

from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from tests.actors.decoder.site import Site
from tests.clips import numbered_clip, read, resting_clip, staged_clip

WINDOW = 8  # frames, which is also how far apart the clips' keyframes are
FRAMES = 4 * WINDOW + 1  # so the last frame is a window of its own


@pytest.fixture(autouse=True)
def _short_windows(monkeypatch):
    monkeypatch.setattr(limits, "WINDOW_FRAMES", WINDOW)


def site_of(folder, clip, frames=FRAMES):
    return Site(folder, clip(folder / "clip.mp4", frames))


@pytest.mark.parametrize(
    "sampling", [{}, {"fps": "7"}, {"fps": "25", "start": "0.55", "end": "1.7"}, {"count": 2}, {"at": ("0.2", "3")}]
)
def test_every_sample_comes_once_and_the_same_from_any_pool(tmp_path, sampling):
    site = site_of(tmp_path, numbered_clip)
    cels, frames = site.cels(**sampling), read(tmp_path / "clip.mp4", **sampling)
    assert [(Fraction(cel.t), Fraction(cel.duration)) for cel in cels] == [(each.t, each.duration) for each in frames]
    assert site.cels(breadth=7, **sampling) == site.cels(breadth=2, parks=False, **sampling) == cels
    assert not any(site.workspace.buffers.iterdir())


def test_patches_are_the_same_when_a_share_begins_among_them(tmp_path):
    site = site_of(tmp_path, staged_clip, WINDOW)
    cels = site.cels()
    assert all(cel.patches for cel in cels[1:])
    assert site.cels(breadth=3) == cels
    assert site.steadied > WINDOW


def test_no_frame_is_decoded_twice_while_there_are_windows_for_all(tmp_path):
    site = site_of(tmp_path, numbered_clip, 4 * WINDOW)
    site.run(breadth=2)
    assert site.steadied == 4 * WINDOW


@pytest.mark.parametrize("colors", [None, 4])
def test_what_is_at_rest_does_not_stir_where_windows_meet(tmp_path, colors):
    cels = site_of(tmp_path, resting_clip).cels(breadth=2, colors=colors)
    frames = read(tmp_path / "clip.mp4")
    assert (frames[WINDOW - 1].pixels != frames[WINDOW].pixels).mean() > 0.2
    assert len({cel.layers for cel in cels[:6]}) == 6
    assert len({cel.layers for cel in cels[WINDOW - 1 :]}) == 1


def test_a_resume_decodes_only_the_windows_that_were_left(tmp_path):
    site = site_of(tmp_path, numbered_clip, 4 * WINDOW)
    undisturbed, stopped = site.run().product.reel, site.run(stop_at=3 * WINDOW + 2).progress
    assert site.run(stopped.checkpoint).product.reel == undisturbed
    assert (site.parts, site.steadied) == (WINDOW - 2, WINDOW)


def test_a_resume_fills_the_gaps_that_several_tracers_left(tmp_path):
    site = site_of(tmp_path, numbered_clip)
    undisturbed, stopped = site.run().product.reel, site.run(stop_at=14, breadth=7).progress
    assert stopped.done >= 7
    assert site.run(stopped.checkpoint, breadth=2).product.reel == undisturbed
    assert site.parts == FRAMES - stopped.done


def test_windows_that_are_too_large_to_send_go_frame_by_frame(tmp_path, monkeypatch):
    site = site_of(tmp_path, numbered_clip)
    cels = site.cels()
    monkeypatch.setattr(limits, "MAX_EXCERPT_BYTES", 10)
    assert site.cels(breadth=2) == cels
    assert set(site.kinds) == {"trace-frame"}


def test_a_clip_that_was_traced_before_is_not_decoded_again_while_its_drawings_are_whole(tmp_path):
    site = site_of(tmp_path, numbered_clip, 4)
    cels = site.cels()
    assert (site.cels(remembers=True), site.parts) == (cels, 0)
    site.store.path(cels[2].drawing).write_bytes(b"rot")
    assert site.cels(remembers=True) == cels
    assert site.store.lease(cels[2].drawing)


def test_any_pool_names_the_first_of_two_damaged_places(tmp_path):
    path = resting_clip(tmp_path / "clip.mp4", FRAMES)
    with av.open(path) as container:
        places = [(packet.pos, packet.size) for packet in container.demux() if packet.size]
    content = bytearray(path.read_bytes())
    for start, size in (places[WINDOW - 2], places[WINDOW + 1]):
        content[start : start + size] = bytes(size)
    path.write_bytes(content)
    with pytest.raises(InkreelError) as refusal:
        read(path)
    assert [Site(tmp_path, path).run(breadth=breadth).problem for breadth in (1, 4)] == [refusal.value.problem] * 2
