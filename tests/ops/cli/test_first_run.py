"""Code that is compiled on first use, with a cache that lacks it."""

import shutil
from contextlib import ExitStack

import pytest

from inkreel.actors.lib.jit.cache import COMPILING, cache_folder
from inkreel.eventlog.files import locked
from inkreel.ops import vectorize
from tests.pictures import picture


def test_a_cache_that_cannot_be_written_is_named(own_host, tmp_path):
    own_host.env["XDG_CACHE_HOME"] = str(source := picture(tmp_path / "a.png"))
    assert "[cache_unwritable]" in own_host.ops("trace", source, code=1).stderr


@pytest.fixture
def without_centerline_code(own_host, tmp_path):
    """The cache lacks some kernels, which another process has claimed. Yields a way to end that process."""
    vectorize(picture(tmp_path / "a.png"), preset="centerline")
    cache = tmp_path / "cache" / "inkreel" / "kernels" / cache_folder().name
    shutil.copytree(cache_folder(), cache, ignore=shutil.ignore_patterns("skeleton.*", "claims", "*.tmp*"))
    own_host.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    with ExitStack() as claims:
        for file in cache_folder().glob("skeleton.*"):
            (claim := cache / "claims" / file.name).mkdir(parents=True)
            claims.enter_context(locked(claim))
        yield claims.close


def test_compiling_is_announced_and_holds_up_no_cancel(own_host, without_centerline_code, tmp_path):
    host, source = own_host, tmp_path / "a.png"
    host.ops("trace", source, "-o", tmp_path / "plain.svg")
    command = host.popen("trace", source, "--preset", "centerline", "-o", tmp_path / "lines.svg")
    assert command.stderr.readline().strip() == COMPILING
    *_, task = host.client.tasks()
    host.client.cancel(task.id)
    assert "[canceled]" in command.communicate()[1]
    without_centerline_code()
    host.client.retry(task.id)
    assert host.client.wait(task.id).execution == "generated"
