"""Code that is compiled on first use, with a cache that lacks it."""

import shutil

import pytest

from inkreel.actors.lib.jit.cache import COMPILING, cache_folder
from inkreel.actors.lib.tracing.warming import warm_up
from tests.pictures import picture


def test_a_cache_that_cannot_be_written_is_named(own_host, tmp_path):
    own_host.env["XDG_CACHE_HOME"] = str(source := picture(tmp_path / "a.png"))
    assert "[cache_unwritable]" in own_host.ops("trace", source, code=1).stderr


@pytest.fixture
def without_centerline_code(own_host, tmp_path):
    """Warming up leaves these kernels out, so the first task that needs them compiles them."""
    warm_up()
    cache = tmp_path / "cache" / "inkreel" / "kernels" / cache_folder().name
    shutil.copytree(cache_folder(), cache, ignore=shutil.ignore_patterns("skeleton.*", "gauging.*", "*.tmp*"))
    own_host.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    return own_host


def test_compiling_is_announced_and_holds_up_no_cancel(without_centerline_code, tmp_path):
    host, source = without_centerline_code, picture(tmp_path / "a.png")
    host.ops("trace", source, "-o", tmp_path / "plain.svg")
    command = host.popen("trace", source, "--preset", "centerline", "-o", tmp_path / "lines.svg")
    assert command.stderr.readline().strip() == COMPILING
    *_, task = host.client.tasks()
    host.client.cancel(task.id)
    assert "[canceled]" in command.communicate()[1]
    host.client.retry(task.id)
    assert host.client.wait(task.id).execution == "generated"
