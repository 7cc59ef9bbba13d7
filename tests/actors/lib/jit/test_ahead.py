"""Builders compile the listed kernels before they are called."""

import json
from typing import NamedTuple

import numba
import numpy as np
import pytest

from inkreel.actors.lib.jit.ahead.signatures import as_json, from_json
from inkreel.actors.lib.jit.digests import LIBRARIES
from tests.actors.lib.jit.running import run
from tests.hosts import is_gone, until

PRELUDE = f"""
import os, time
from {LIBRARIES}.jit.ahead import builders, listing
from {LIBRARIES}.jit.cache import claim_for, lock_if_free
from {LIBRARIES}.one import sums
os.sched_getaffinity, os.cpu_count = lambda _: [0], lambda: 1
"""


class Scratch(NamedTuple):
    cells: np.ndarray
    count: int


def test_every_kind_of_argument_type_comes_back_from_its_text():
    fields = [("flag", bool), ("at", np.complex128), ("probes", np.int16, (3, 2))]
    records = [np.zeros(2, np.dtype(fields, align=is_aligned)) for is_aligned in (False, True)]
    (frozen := np.zeros((2, 3), np.uint32)).flags.writeable = False
    values = (True, 1, np.float32(1), frozen, frozen.T, frozen[:, ::2], (1, 2), (1, 2.0), Scratch(records[0], 1))
    types = tuple(map(numba.typeof, (*values, *records, Scratch(1, 1))))
    assert from_json(as_json(types)) == types
    assert repr(from_json(as_json(types))) == repr(types)  # which names a kernel's file


@pytest.fixture
def listed(copy):
    """Three kernels in two groups, among entries that are out of date in every way."""
    kernels = (f"@kernel\ndef {name}(number):\n    return number << 1\n" for name in ("early", "called", "related"))
    (copy / "one/sums.py").write_text(f"from {LIBRARIES}.jit.compiled import kernel\n" + "".join(kernels))
    entries = [
        ("first", "sums", "early", ["int64"]),
        ("first", "gone", "early", ["int64"]),
        ("first", "sums", "gone", ["int64"]),
        ("first", "sums", "kernel", ["int64"]),
        ("first", "sums", "early", ["int64", "int64"]),
        ("first", "sums", "early", ["float64"]),
        ("first", "sums", "early", [["named", f"{LIBRARIES}.one.sums:Gone", "int64"]]),
        ("first", "sums", "early", [["array", "int64", 1, "?"]]),
        ("second", "sums", "related", ["int64"]),
        ("second", "sums", "called", ["int64"]),
    ]
    lines = (
        json.dumps({"group": group, "module": f"{LIBRARIES}.one.{module}", "name": name, "types": types})
        for group, module, name, types in entries
    )
    (copy / "jit/ahead/kernels.jsonl").write_text("\n".join(lines))
    return copy


def test_one_call_has_its_group_compiled_and_then_the_rest(listed):
    code = """
print(listing.is_compiled(), sums.called(2))
while not listing.is_compiled():
    time.sleep(0.01)
sums.early.build = sums.related.build = None
print(sums.early(3), sums.related(4), listing.progress()[0])
"""
    assert run(listed, PRELUDE + code).split() == ["False", "4", "6", "8", "3"]
    (early,), (related,) = (listed.parents[2].glob(f"cache/*/*/*/sums.{name}-*") for name in ("early", "related"))
    assert related.stat().st_mtime_ns < early.stat().st_mtime_ns


def test_a_builder_passes_over_what_is_taken_and_ends_with_its_parent(listed):
    code = """
import numba, psutil
with lock_if_free(claim_for(sums.early.path_for((numba.int64,)))):
    builders.compile_in_background()
    builders.compile_in_background()
    while listing.progress()[0] < 2:
        time.sleep(0.01)
    (builder,) = psutil.Process().children()
    print(builder.pid, flush=True)
    os._exit(0)
"""
    builder = int(run(listed, PRELUDE + code))
    until(lambda: is_gone(builder))
    assert not list(listed.parents[2].glob("cache/*/*/*/compiled-*"))


def test_a_builder_that_fails_is_not_waited_for(listed):
    (listed / "jit/ahead/__main__.py").write_text("raise SystemExit('out of luck')")
    code = f"""
from pathlib import Path
from {LIBRARIES}.jit.ahead.builders import compile_all
try:
    compile_all()
except Exception as error:
    print(error.code, Path(error.problem.remedy.split()[1].rstrip(",")).read_text())
"""
    assert run(listed, code).startswith("host_failed out of luck")
