import pytest

from inkreel.actors.pool.buffers import Buffers
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError


def test_a_reader_keeps_the_bytes_that_it_opened_and_a_later_one_is_refused(tmp_path):
    buffers = Buffers(Workspace(tmp_path))
    early = buffers.read(buffer := buffers.write(1, b"one"))
    buffers.release(buffer)
    with pytest.raises(InkreelError, match="given up"):
        buffers.read(buffer)
    assert early == b"one"
