from inkreel.actors.lib.canvas import meaning, revisions
from inkreel.actors.lib.canvas.revisions import Revisions


def test_the_cache_stays_near_its_bound_though_each_writer_adds_one_entry(tmp_path, monkeypatch):
    monkeypatch.setattr(revisions, "MAX_REVISION_CACHE_BYTES", 8000)
    for data in (b"%400d" % number for number in range(200)):
        Revisions(tmp_path).keep(meaning.digest(data), data)
    assert 20 <= len(list(tmp_path.iterdir())) < 40
