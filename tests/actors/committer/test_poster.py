from types import SimpleNamespace

import pytest

from inkreel.actors.exporter.show import show
from inkreel.schemas import limits
from inkreel.schemas.delivery import POSTER_NOTICE, Show
from inkreel.schemas.settings import OutputSettings
from tests.clips import numbered_clip


@pytest.mark.parametrize(("room_bytes", "notice"), [(100_000, ""), (100, POSTER_NOTICE)])
def test_a_traced_clip_past_the_limit_shows_its_poster(host, tmp_path, monkeypatch, room_bytes, notice):
    """The step runs here, where the limit can be lowered."""
    client = host.client
    task = client.wait(client.trace(numbered_clip(tmp_path / "c.mp4", 3)).id)
    work = SimpleNamespace(store=client.store, workspace=client.workspace, job=task, previous=None)
    work.check = work.keep = work.progress = lambda *_: None
    monkeypatch.setattr(limits, "MAX_ANIMATION_BYTES", room_bytes)
    show(work, Show(OutputSettings(flipbook=True)))
    svg = client.store.read(work.shown.picture)
    assert (work.shown.notice, b"<animate" in svg, svg.rstrip().endswith(b"</svg>")) == (notice, not notice, True)
    assert work.shown.bundle
