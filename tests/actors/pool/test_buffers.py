import pytest

from inkreel.actors.pool import buffers as module
from inkreel.actors.pool.buffers import Buffers, Recycler
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError


@pytest.fixture(params=[0, 8], ids=["written", "mapped"])
def buffers(tmp_path, monkeypatch, request):
    monkeypatch.setattr(module, "_MOST_MAPPINGS", request.param)
    return Buffers(Workspace(tmp_path))


def test_a_file_is_filled_again_under_a_new_name(buffers):
    recycler, files = Recycler(buffers, 1, 2), set()
    for content in (b"one", b"two", b"six"):
        buffer = recycler.write(memoryview(content))
        assert bytes(buffers.read(buffer)) == content
        files.add(buffers.path(buffer).stat().st_ino)
        recycler.give_back(buffer)
    recycler.write(memoryview(b"ten"))
    assert len(files) == 1
    with pytest.raises(InkreelError, match="given up"):
        buffers.read(buffer)


def test_a_late_reader_keeps_the_bytes_that_it_opened(buffers):
    recycler = Recycler(buffers, 1, 2)
    recycler.give_back(recycler.write(memoryview(b"one")))
    late = buffers.read(buffer := recycler.write(memoryview(b"two")))
    recycler.give_back(buffer)
    assert (buffers.read(recycler.write(memoryview(b"six"))), late) == (b"six", b"two")


def test_spares_of_other_sizes_do_not_pile_up(buffers, tmp_path):
    recycler = Recycler(buffers, 1, 2)
    for size in range(1, 9):
        recycler.give_back(recycler.write(memoryview(bytes(size))))
        assert len(list((tmp_path / "buffers").iterdir())) <= 2
    recycler.close()
    assert not any((tmp_path / "buffers").iterdir())
