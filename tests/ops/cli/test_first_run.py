"""Code that is compiled on first use, with a cache that lacks it."""

import re
import shutil
from contextlib import ExitStack

import numpy as np
import pytest
from PIL import Image

from inkreel.actors.lib.jit.ahead.builders import compile_all
from inkreel.actors.lib.jit.cache import COMPILING, cache_folder
from inkreel.actors.lib.tracing.warming import warm_up
from inkreel.eventlog.files import locked
from tests.pictures import picture


def test_a_cache_that_cannot_be_written_is_named(own_host, tmp_path):
    own_host.env["XDG_CACHE_HOME"] = str(source := picture(tmp_path / "a.png"))
    assert "[cache_unwritable]" in own_host.ops("trace", source, code=1).stderr


@pytest.fixture
def without_sketching_code(own_host, tmp_path):
    """The cache lacks a kernel for photographs, which another process has claimed. Yields a way to end that process."""
    warm_up()
    compile_all()
    cache, lacking = tmp_path / "cache" / "inkreel" / "kernels" / cache_folder().name, "sketching.*"
    shutil.copytree(cache_folder(), cache, ignore=shutil.ignore_patterns(lacking, "compiled-*", "claims", "*.tmp*"))
    own_host.env["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    with ExitStack() as claims:
        for file in cache_folder().glob(lacking):
            (claim := cache / "claims" / file.name).mkdir(parents=True)
            claims.enter_context(locked(claim))
        yield claims.close


def test_compiling_shows_its_progress_and_holds_up_no_other_picture_and_no_cancel(
    own_host, without_sketching_code, tmp_path
):
    own_host.ops("trace", picture(tmp_path / "flat.png"))
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8)).save(tmp_path / "noise.png")
    command = own_host.popen("trace", tmp_path / "noise.png", "--preset", "photo")
    assert command.stderr.readline().strip() == COMPILING
    done, total = map(int, re.fullmatch(r"Compiled (\d+)/(\d+) kernels.\n", command.stderr.readline()).groups())
    assert 0 < done < total
    *_, task = own_host.client.tasks()
    own_host.client.cancel(task.id)
    assert "[canceled]" in command.communicate()[1]
    without_sketching_code()
    own_host.client.retry(task.id)
    assert own_host.client.wait(task.id).execution == "generated"
