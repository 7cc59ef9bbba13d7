"""These check that the benchmarks run and count rightly. None depends on how fast anything is."""

import json
import shutil
import sys

import psutil
import pytest

from inkreel.actors.lib.media.source import Source
from inkreel.ops import vectorize
from inkreel.ops.bench import CASES, case, features, interfaces, peers
from inkreel.ops.bench.bench import Bench, background, is_gone
from inkreel.ops.bench.figures import Beside, Figure, percentile
from inkreel.schemas.settings import Sampling
from tests.hosts import until


@pytest.mark.parametrize(
    ("figure", "met", "said"),
    [
        (Figure("a", 6000, "tasks/s", Beside("peer", 1000), at_least=5), True, "6x peer (1,000); at least 5x: met"),
        (Figure("a", 3, "ms", Beside("floor", 1), at_most=2), False, "3x floor (1); at most 2x: MISSED"),
        (Figure("a", 101, "ms", at_most=100), False, "at most 100: MISSED"),
        (Figure("a", 0, "", at_most=0), True, "at most 0: met"),
        (Figure("a", 3, "ms", Beside("floor", 0)), None, "beside floor (0)"),
    ],
)
def test_a_target_bounds_the_ratio_if_there_is_one_and_otherwise_the_value(figure, met, said):
    assert figure.met is met and str(figure).endswith(said)


def test_a_percentile_is_a_measured_value():
    assert [percentile(range(count, 0, -1), 95) for count in (1, 19, 20, 100)] == [1, 19, 19, 95]


def test_contenders_take_turns(tmp_path):
    times = iter([1, 10, 9, 30, 2, 20])
    assert Bench(tmp_path, runs=3).medians(times.__next__, times.__next__) == [2, 20]


def test_inputs_are_new_at_each_call_and_the_same_in_each_run(tmp_path_factory):
    def pictures():
        inputs = Bench(tmp_path_factory.mktemp("run")).inputs
        return [inputs.picture((64, 48), look).read_bytes() for look in ("flat", "flat", "natural")]

    assert len(set(first := pictures())) == 3 and first == pictures()
    with Source(Bench(tmp_path_factory.mktemp("run")).inputs.clip((320, 180), 6)) as source:
        assert len({frame.pixels.tobytes() for frame in source.frames(Sampling())}) == 6


def test_a_background_program_is_ended_with_its_children(tmp_path):
    code = "import os, signal; os.fork(); signal.pause()"
    with background(sys.executable, "-c", code, cwd=tmp_path) as process:
        (child,) = until(process.children)
    until(lambda: is_gone(child) and is_gone(process))


def test_every_case_says_what_it_measures(own_host):
    assert own_host.json("bench", "--list") == {name: case(name).__doc__ for name in CASES}
    assert all(case(name).__doc__ for name in CASES)


def test_a_case_reports_json_and_leaves_nothing_behind(own_host, tmp_path):
    report = json.loads(own_host.ops("bench", "icon", "--runs", 1, "--scratch", tmp_path, "--json").stdout)
    for figure in (figures := report["cases"]["icon"]["figures"]):
        assert figure["ratio"] == figure["value"] / figure["beside"]["value"]
        assert figure["met"] == (figure["ratio"] <= figure["at_most"])
    assert len(figures) == 2 and not any(tmp_path.iterdir()) and not own_host.client.workspace.has_host()
    commands = (process.info["cmdline"] or () for process in psutil.process_iter(["cmdline"]))
    assert not [command for command in commands if any(str(tmp_path) in word for word in command)]


def test_the_logos_that_stand_for_rebuilding_are_rebuilt(tmp_path):
    inputs = Bench(tmp_path).inputs
    assert all("<circle" in vectorize(logo) for logo in (inputs.emblems(3, 1, 300), inputs.emblems(3, 1, 600, True)))


def test_a_feature_is_timed_for_each_input_beside_its_cpu_time(tmp_path, monkeypatch):
    monkeypatch.setattr(features, "_PHOTO", (160, 120))
    figures = list(features.recolouring(Bench(tmp_path, runs=1)))
    assert len({figure.name for figure in figures}) == 3 * 3 and all(figure.beside.value > 0 for figure in figures)


def test_each_interface_does_each_job(tmp_path, monkeypatch):
    monkeypatch.setattr(interfaces, "_large_jobs", lambda *_: {})
    monkeypatch.setattr(Bench, "medians", lambda _, *turns, runs: [1.0] * len(turns))  # the warm-up has run each
    assert len(list(interfaces.interfaces(Bench(tmp_path)))) == 5 * 4
    assert len(list(tmp_path.glob("*.svg"))) == 2 * 4 and len(list(tmp_path.glob("*/manifest.json"))) == 4
    assert sum('id="new"' in canvas.read_text() for canvas in tmp_path.glob("*.drawio")) == 4


@pytest.mark.skipif(not shutil.which("redis-server"), reason="Redis is not installed")
def test_celery_uses_its_own_redis_whatever_the_environment_names(tmp_path, monkeypatch):
    pytest.importorskip("celery")
    for name in ("CELERY_BROKER_URL", "CELERY_RESULT_BACKEND"):
        monkeypatch.setenv(name, f"redis+socket://{tmp_path}/absent")
    with peers.celery_on_redis(tmp_path) as submit:
        assert submit(7)() == 7
