"""Numba reads the setting for bounds checks once, so the sweep runs in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.actors.lib.tracing.sweep import assert_detail_pays
from tests.corpus import CORPUS, needs_corpus

SEEDS = 12


@pytest.mark.timeout(600)  # the first run compiles every kernel again, with the checks
def test_no_kernel_leaves_its_arrays_and_more_detail_is_never_worse():
    command = [sys.executable, "-m", "tests.actors.lib.tracing.sweep", "0", str(SEEDS)]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run(command, cwd=Path(__file__).parents[4], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_corpus
@pytest.mark.parametrize(
    "name",
    ["image-hard/glow.png", "image-hard/product-shot.jpg", "image/logo-pencil2d-jpeg.jpg", "image/icon-noto-fox.png"],
)
def test_more_detail_is_never_worse_on_real_pictures(name):
    assert_detail_pays(np.array(Image.open(CORPUS / name).convert("RGBA")), "auto")
