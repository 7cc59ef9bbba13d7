"""Code that is compiled on first use, with a cache that lacks it."""

import shutil

import pytest

from inkreel.actors.lib.jit.cache import COMPILING, cache_folder
from inkreel.actors.lib.tracing.warming import warm_up
from tests.clips import numbered_clip
from tests.pictures import picture


def test_a_cache_that_cannot_be_written_is_named(own_host, tmp_path):
    own_host.env["XDG_CACHE_HOME"] = str(source := picture(tmp_path / "a.png"))
    assert "[cache_unwritable]" in own_host.ops("trace", source, code=1).stderr


@pytest.fixture
def without_video_code(own_host, tmp_path):
    warm_up()
    cache = tmp_path / "cache" / "inkreel" / "kernels" / cache_folder().name
    shutil.copytree(cache_folder(), cache, ignore=shutil.ignore_patterns("raster.*", "*.tmp*"))
    own_host.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    return own_host


def test_compiling_is_announced_and_holds_up_no_cancel(without_video_code, tmp_path):
    host, clip = without_video_code, numbered_clip(tmp_path / "in.mp4", count=3)
    host.ops("trace", clip, "-o", tmp_path / "a.zip", "--flipbook")
    command = host.popen("export", tmp_path / "a.zip", "-o", tmp_path / "a.mp4")
    assert command.stderr.readline().strip() == COMPILING
    *_, task = host.client.tasks()
    host.client.cancel(task.id)
    assert "[canceled]" in command.communicate()[1]
    host.client.retry(task.id)
    assert host.client.wait(task.id).execution == "generated"
